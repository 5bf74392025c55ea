//! The check that a save agrees with itself. None of it depends on the type of the objects.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::handle::LIFESPAN;
use crate::ledger::record::{PrefabRecord, Record, Tick};
use crate::slots::SlotRecord;
use crate::support::Quoted;

/// What is wrong with a save.
pub(crate) type Damage = String;

/// The field `spare`: the vacant slots that are on no free list.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Spare {
    /// The free slots from here on were used last. An arena unloads them, and a pool leaves them listed.
    pub(crate) ceiling: Option<u32>,
    pub(crate) unloaded: Vec<u32>,
}

/// The list that a slot is in. Its generation shows which, except that it cannot show `Held`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
    Live,
    Held,
    Free,
    Retired,
}

impl State {
    fn after(steps: u32) -> Self {
        match steps {
            LIFESPAN => Self::Retired,
            _ if steps % 2 == 1 => Self::Live,
            _ => Self::Free,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Held => "held",
            Self::Free => "free",
            Self::Retired => "retired",
        }
    }
}

impl SlotRecord {
    fn state(&self, slot: u32) -> Result<State, Damage> {
        match self.steps.get(slot as usize) {
            Some(&steps) if slot < self.count => Ok(State::after(steps)),
            _ => Err(format!("slot {slot} is out of range: there are {}", self.count)),
        }
    }

    /// Checks that `listed` has each slot exactly once, in the state that its generation shows.
    pub(crate) fn audit(&self, listed: impl Iterator<Item = (u32, State)>) -> Result<(), Damage> {
        let Self { count, origin, steps } = self;
        if origin % 2 == 1 {
            return Err(format!("the origin is {origin}, and must be even"));
        }
        if let Some(slot) = steps.iter().position(|&steps| steps > LIFESPAN) {
            return Err(format!("the generation of slot {slot} is past retirement"));
        }
        // From here on `count` is bounded by the size of the input.
        let Some(trimmed) = steps.get(*count as usize..) else {
            return Err(format!("counts disagree: {count} slots, but {} generations", steps.len()));
        };
        if trimmed.iter().any(|&steps| State::after(steps) == State::Live) {
            return Err(format!("counts disagree: {count} slots, but a later one is live"));
        }

        let mut seen = vec![false; *count as usize];
        for (slot, claimed) in listed {
            let actual = self.state(slot)?;
            // A held slot is one step past a handle, and so may look free or retired.
            let may_be_held = actual != State::Live && steps[slot as usize] > 0;
            if actual != claimed && !(claimed == State::Held && may_be_held) {
                return Err(format!(
                    "slot {slot} is {}, but on a {} list",
                    actual.name(),
                    claimed.name()
                ));
            }
            if core::mem::replace(&mut seen[slot as usize], true) {
                return Err(format!("slot {slot} is listed twice"));
            }
        }
        match seen.iter().position(|seen| !seen) {
            Some(slot) => {
                Err(format!("counts disagree: {count} slots, but slot {slot} is in no list"))
            }
            None => Ok(()),
        }
    }
}

impl PrefabRecord {
    fn audit(&self, pool_peak: u32) -> Result<(), Damage> {
        // Limits and peaks count the suspended objects as live.
        let (name, live, peak) = (Quoted(&self.name), self.taken(), self.peak);
        if live > peak as usize || peak > pool_peak {
            return Err(format!(
                "counts disagree: prefab {name} has {live} live objects and a peak of {peak}, \
                 and its pool has a peak of {pool_peak}"
            ));
        }
        if !self.suspended.is_sorted() {
            return Err(format!("the suspended slots of prefab {name} are out of order"));
        }
        self.policy.map_or(Ok(()), |policy| policy.check(&self.name)).map_err(|why| why.to_string())
    }

    fn listed(&self) -> impl Iterator<Item = (u32, State)> {
        let lists = [
            (&self.live, State::Live),
            (&self.free, State::Free),
            (&self.retired, State::Retired),
            (&self.suspended, State::Held),
        ];
        lists.into_iter().flat_map(|(slots, state)| slots.iter().map(move |&slot| (slot, state)))
    }
}

impl Record {
    /// Checks a record that was saved with that many `objects`.
    pub(crate) fn audit(&self, objects: usize) -> Result<(), Damage> {
        let mut names = BTreeSet::new();
        for prefab in &self.prefabs {
            if !names.insert(&prefab.name) {
                return Err(format!("prefab {} is listed twice", Quoted(&prefab.name)));
            }
            prefab.audit(self.peak)?;
        }
        let listed = self.prefabs.iter().flat_map(PrefabRecord::listed);
        self.slots.audit(listed.chain(self.unloaded.iter().map(|&slot| (slot, State::Free))))?;

        let (live, peak) = (self.object_count(), self.peak);
        if live > peak as usize {
            return Err(format!("counts disagree: {live} live objects, but a peak of {peak}"));
        }
        let (slots, Tick(now)) = (self.slots.count, self.now);
        if self.prefabs.is_empty() && (slots, peak, now) != (0, 0, 0) {
            return Err(format!(
                "counts disagree: no prefabs, but {slots} slots, a peak of {peak} and a clock at {now}"
            ));
        }
        if live != objects {
            return Err(format!("counts disagree: {live} slots in use, but {objects} objects"));
        }
        self.audit_timers()
    }

    fn audit_timers(&self) -> Result<(), Damage> {
        for &(slot, _) in &self.timers {
            if self.slots.state(slot)? != State::Live {
                return Err(format!("slot {slot} has a timer, but is not live"));
            }
        }
        let suspended = BTreeSet::from_iter(self.suspended());
        if let Some((slot, _)) = self.paused.iter().find(|(slot, _)| !suspended.contains(slot)) {
            return Err(format!("slot {slot} has a paused timer, but is not suspended"));
        }
        let mut is_timed = vec![false; self.slots.count as usize];
        for &(slot, _) in self.timers.iter().chain(&self.paused) {
            if core::mem::replace(&mut is_timed[slot as usize], true) {
                return Err(format!("slot {slot} has two timers"));
            }
        }
        Ok(())
    }
}
