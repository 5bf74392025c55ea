//! Changing a prefab's policy. Objects may have to be recycled between the two steps.

use super::tables::PrefabTables;
use super::{Ledger, Options, PrefabIndex};
use crate::error::PrefabError;
use crate::prefab::Policy;

impl Ledger {
    /// Does all of a change that can be refused, and puts the objects in age order if it needs that.
    pub(crate) fn prepare_policy(
        &mut self,
        index: PrefabIndex,
        policy: Policy,
    ) -> Result<(), PrefabError> {
        let (prefab, live) = (self.name(index).clone(), self.prefabs[index.get()].free.taken());
        policy.check(&prefab)?;
        if live > policy.most_live() && !policy.recycles() {
            return Err(PrefabError::LimitBelowLive { prefab, live, limit: policy.most_live() });
        }
        let needed = PrefabTables::new(&policy, Options::NONE).options();
        self.use_tables(needed).map_err(|reason| PrefabError::NoRoom { prefab, reason })?;

        let tables = &mut self.prefabs[index.get()].tables;
        if policy.recycles() && !tables.options().has(Options::AGE_ORDER) {
            tables.turn_on(Options::AGE_ORDER);
            for slot in self.slots.live().runs().flatten() {
                if self.tables.owner(slot) == index {
                    self.tables.push_newest(tables, slot);
                }
            }
        }
        Ok(())
    }

    /// Takes on a prepared policy, or returns the oldest slot if that must be recycled first.
    pub(crate) fn try_set_policy(&mut self, index: PrefabIndex, policy: Policy) -> Option<usize> {
        let state = &mut self.prefabs[index.get()];
        if state.free.taken() > policy.most_live() {
            return state.tables.oldest();
        }
        state.set_policy(policy);
        None
    }
}
