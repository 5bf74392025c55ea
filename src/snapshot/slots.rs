//! The saved slot table, and the check that a save's lists agree with it.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::ops::Range;

use serde::{Deserialize, Serialize};

use crate::slots::SlotRecord;
use crate::slots::generation::LIFESPAN;

/// What is wrong with a save.
pub(crate) type Damage = String;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Slots", deny_unknown_fields)]
pub(crate) struct SavedSlots {
    count: u32,
    origin: u32,
    /// Each slot's generation less the origin, which is a much shorter number.
    steps: Vec<u32>,
}

/// The field `spare`: the vacant slots that are on no free list. The lists of a save end in those above the ceiling.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Spare {
    pub(crate) ceiling: Option<u32>,
    pub(crate) unloaded: Vec<u32>,
}

impl Spare {
    /// Whether format 1 can do without it.
    pub(crate) fn is_empty(&self) -> bool {
        self.ceiling.is_none() && self.unloaded.is_empty()
    }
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

impl SavedSlots {
    pub(crate) fn new(record: &SlotRecord) -> Self {
        Self { count: record.count, origin: record.origin, steps: record.all_steps().collect() }
    }

    /// A record that leaves out the `unused` runs.
    pub(crate) fn to_record(
        &self,
        unused: impl Iterator<Item = Range<u32>>,
        ceiling: Option<u32>,
    ) -> SlotRecord {
        let mut record = SlotRecord::default();
        record.count = self.count;
        record.origin = self.origin;
        record.ceiling = ceiling.filter(|&slot| slot < self.count);
        record.take_steps(&self.steps, 0, unused);
        record
    }

    pub(crate) fn is_unused(&self, slot: usize) -> bool {
        self.steps[slot] == 0
    }

    pub(crate) fn state(&self, slot: u32) -> Result<State, Damage> {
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
            let may_be_held = actual != State::Live && !self.is_unused(slot as usize);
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

/// The slots of one arena or one prefab, for [`SavedSlots::audit`].
pub(crate) fn listed<'a, T>(
    live: &'a [(u32, T)],
    free: &'a [u32],
    retired: &'a [u32],
) -> impl Iterator<Item = (u32, State)> {
    let live = live.iter().map(|&(slot, _)| (slot, State::Live));
    let free = free.iter().map(|&slot| (slot, State::Free));
    live.chain(free).chain(retired.iter().map(|&slot| (slot, State::Retired)))
}
