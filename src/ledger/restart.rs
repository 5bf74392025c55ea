//! Starting over under another name.

use super::{Caller, Ledger, Store};
use crate::slots::generation::{Origin, hash_name};

impl Ledger {
    /// Sets what a multi-pool mixes into this pool's name, when it next takes one.
    pub(crate) fn set_seed(&mut self, seed: u32) {
        self.seed = seed;
    }

    pub(crate) fn seed(&self) -> u32 {
        self.seed
    }

    /// Where the generations start in a pool whose first prefab is called `name`.
    pub(super) fn origin_for(&self, name: &str) -> Origin {
        Origin::new(hash_name(self.seed, name))
    }

    /// Releases everything, and forgets the lines that were recorded before.
    pub(crate) fn wind_up(&mut self, store: &mut dyn Store, caller: Caller) {
        self.tables.callers.clear();
        self.release_all(None, store, caller);
    }

    /// Makes every slot as new under `origin`. None may be live or suspended.
    pub(crate) fn rename(&mut self, origin: Origin) {
        // Handles that are issued again must not inherit the lines of their namesakes.
        if origin.first() == self.slots.origin() {
            self.tables.callers.clear();
        }
        self.loans.void();
        self.slots.restart(origin);
        self.prefabs.iter_mut().for_each(|state| state.free.reset(0, 0, []));
        self.list_parked_from(0);
    }

    pub(crate) fn rename_by_seed(&mut self) {
        self.rename(self.origin_for(self.prefabs[self.prefabs.first()].name()));
    }

    /// Gives each prefab of a pool that was just renamed the slots that it has in a new pool.
    #[track_caller]
    pub(crate) fn resize_as_new(&mut self, store: &mut dyn Store) {
        if self.has_surplus() || self.slots.unloaded().len() > 0 {
            self.shrink(store);
            // This forgets the slots that were cut off, which a new pool never had.
            self.slots.restart(Origin::new(self.slots.origin()));
        }
        if let Err(error) = self.refill(store) {
            panic!("cannot restart the pool: {error}");
        }
        self.list_as_new();
        self.sort_objects(store);
        self.list_as_new();
    }

    fn list_as_new(&mut self) {
        let mut start = 0;
        for place in 0..self.prefabs.order().len() {
            let prefab = self.prefabs.at(place);
            let end = start + self.prefabs[prefab].policy().prewarm as u32;
            self.prefabs[prefab].free.reset(0, 0, start..end);
            start = end;
        }
    }
}
