//! Whether a record fits a pool's prefabs, and making that of an earlier build fit.

use alloc::vec::Vec;
use core::mem;

use super::{PrefabRecord, Record};
use crate::error::LoadError;
use crate::ledger::prefab::PrefabState;
use crate::ledger::{PrefabIndex, Prefabs};
use crate::prefab::Policy;

/// A way to take on a record.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Way {
    /// It must replay exactly.
    Rewind,
    /// It may be from another build, with lower limits and fewer prefabs.
    Load,
}

impl Record {
    /// Checks that `prefabs` has each of the record's, with a limit that its objects fit.
    pub(crate) fn check_fit(&self, prefabs: &Prefabs, way: Way) -> Result<(), LoadError> {
        for (place, own) in self.prefabs.iter().enumerate() {
            let (prefab, live) = (|| own.name.clone(), own.taken());
            let state = match prefabs.find_near(&own.name, place) {
                Ok(index) => &prefabs[index],
                Err(_) if way == Way::Load && live == 0 => continue,
                Err(unknown) => return Err(LoadError::Prefab(unknown)),
            };
            if way == Way::Rewind && state.replacements > own.replacements {
                return Err(LoadError::Replaced { prefab: prefab() });
            }
            let policy = self.policy_in_play(own, state).unwrap_or(*state.registered_policy());
            let limit = policy.most_live();
            let must_stay =
                if way == Way::Load && policy.recycles() { own.suspended.len() } else { live };
            if must_stay > limit {
                return Err(LoadError::OverLimit { prefab: prefab(), live, limit });
            }
        }
        Ok(())
    }

    /// The policy that `state` is to have in place of its registered one, once it has taken on `own`.
    pub(super) fn policy_in_play(&self, own: &PrefabRecord, state: &PrefabState) -> Option<Policy> {
        if self.lacks_policies.0 { state.policy_in_play() } else { own.policy }
    }

    /// Which of `prefabs` is at `place` in a record that fits them.
    pub(super) fn prefab_at(&self, place: usize, prefabs: &Prefabs) -> PrefabIndex {
        prefabs.find_near(&self.prefabs[place].name, place).expect("the record fits")
    }

    /// Leaves out the prefabs that `prefabs` lacks, which have no objects. Their slots keep their
    /// generations, so that their handles stay stale.
    pub(crate) fn drop_unknown(&mut self, prefabs: &Prefabs) {
        let mut gone = Vec::new();
        for own in mem::take(&mut self.prefabs) {
            let is_known = prefabs.find_near(&own.name, self.prefabs.len()).is_ok();
            if is_known { self.prefabs.push(own) } else { gone.push(own) }
        }
        if gone.is_empty() {
            return;
        }
        let Some(heir) = self.prefabs.first_mut() else {
            self.slots.count = 0;
            self.peak = 0;
            return self.unloaded.clear();
        };
        for own in gone {
            heir.retired.extend(own.retired);
            self.unloaded.extend(own.free);
        }
        heir.retired.sort_unstable();
        self.unloaded.sort_unstable();
        while self.unloaded.pop_if(|last| *last + 1 == self.slots.count).is_some() {
            self.slots.count -= 1;
        }
    }
}
