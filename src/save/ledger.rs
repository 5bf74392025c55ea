//! A pool's bookkeeping in a save, and the check that it agrees with itself. None of it depends on
//! the type of the objects, so it is compiled once.

use alloc::collections::BTreeSet;
use alloc::string::ToString;
use alloc::{format, vec};

use super::audit::{Damage, State};
use crate::ledger::record::{PrefabRecord, Record};
use crate::support::text::Quoted;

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
        let mut is_suspended = vec![false; self.slots.count as usize];
        self.suspended().for_each(|slot| is_suspended[slot as usize] = true);
        for &(slot, _) in &self.paused {
            if is_suspended.get(slot as usize) != Some(&true) {
                return Err(format!("slot {slot} has a paused timer, but is not suspended"));
            }
        }
        let mut is_timed = vec![false; is_suspended.len()];
        for &(slot, _) in self.timers.iter().chain(&self.paused) {
            if core::mem::replace(&mut is_timed[slot as usize], true) {
                return Err(format!("slot {slot} has two timers"));
            }
        }
        Ok(())
    }
}
