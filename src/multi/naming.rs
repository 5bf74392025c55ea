//! What a multi-pool mixes into the names of its pools, and so into their handles.

use alloc::vec::Vec;
use core::any::TypeId;
use core::panic::Location;

use super::MultiPool;
#[cfg(doc)]
use crate::pool::Pool;
use crate::slots::generation::hash_name;

/// What the skipped pools are named after. A load must give them a name that they have not had, or a
/// handle from before it could reach an object from after.
#[derive(Clone, Copy, Default)]
pub(crate) struct Salt {
    /// A checksum of the save that was last read. It tells runs of the game apart, since a save that
    /// holds a handle differs from the one that was loaded before that handle was issued.
    digest: u32,
    /// The loads that have led here. It tells them apart within a run, even if they are of equal saves.
    loads: u32,
}

impl Salt {
    #[cfg(feature = "serde")]
    pub(crate) fn of_save(digest: u32) -> Self {
        Self { digest, loads: 0 }
    }

    fn seed(self) -> u32 {
        hash_name(hash_name(self.digest, "save") ^ self.loads, "load")
    }
}

#[derive(Default)]
pub(crate) struct Naming {
    /// A hash of the name of the last restart, or 0 before any.
    seed: u32,
    /// The archetypes that the last load skipped, which take their seed from `salt` instead.
    skipped: Vec<TypeId>,
    salt: Salt,
}

impl Naming {
    pub(crate) fn seed(&self) -> u32 {
        self.seed
    }

    pub(super) fn seed_for(&self, archetype: TypeId) -> u32 {
        if self.skipped.contains(&archetype) { self.salt.seed() } else { self.seed }
    }

    pub(crate) fn salt(&self) -> Salt {
        self.salt
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.seed = source.seed;
        self.skipped.clone_from(&source.skipped);
        // The skipped pools may have stayed as they are, so their count of loads must not go back.
        self.salt = Salt { loads: self.salt.loads.max(source.salt.loads), ..source.salt };
    }
}

impl MultiPool {
    /// [Restarts](Pool::restart) every pool, under a mix of `name` and the pool's own. Call it to end
    /// a level or a match, or when a server has restarted.
    ///
    /// Pools that are registered later get the name too, and checkpoints and saves keep it. With a new
    /// name every earlier handle is refused. With one that was used before, handles repeat.
    ///
    /// Cost: that of each pool's restart.
    ///
    /// # Panics
    ///
    /// There is no memory for a prefab's prewarm size.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// let orc = pools.register(spawnpool::Prefab::new("orc", || 0_u32))?;
    /// let veteran = pools.spawn(orc, |_| {})?;
    /// pools.restart("level 2");
    /// let recruit = pools.spawn(orc, |_| {})?;
    /// assert!(recruit.index() == veteran.index() && !pools.contains(veteran));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn restart(&mut self, name: &str) {
        let caller = Location::caller();
        // Each step is taken for all pools before the next for any, so that a panic in a hook leaves
        // none under another name than the rest.
        self.directory.parts().for_each(|(ledger, store)| ledger.wind_up(store, caller));
        self.naming.seed = hash_name(0, name);
        self.naming.skipped.clear();
        self.unclaimed.clear();
        self.hand_out_seeds();
        self.directory.parts().for_each(|(ledger, _)| ledger.rename_by_seed());
        for (ledger, store) in self.directory.parts() {
            ledger.resize_as_new(store);
        }
    }

    /// Takes on the seed of a checkpoint that it has gone back to.
    pub(crate) fn take_seed(&mut self, seed: u32) {
        self.naming.seed = seed;
        self.hand_out_seeds();
    }

    /// Gives the `skipped` pools a name that no handle in a checkpoint of `salt` has. They
    /// must have no objects.
    pub(crate) fn rename_skipped(&mut self, skipped: Vec<TypeId>, salt: Salt) {
        self.naming.salt =
            Salt { loads: self.naming.salt.loads.max(salt.loads).wrapping_add(1), ..salt };
        self.naming.skipped = skipped;
        self.hand_out_seeds();
        for entry in self.directory.entries_mut() {
            if self.naming.skipped.contains(&entry.archetype()) {
                entry.ledger_mut().rename_by_seed();
            }
        }
    }

    pub(super) fn hand_out_seeds(&mut self) {
        for entry in self.directory.entries_mut() {
            let seed = self.naming.seed_for(entry.archetype());
            entry.ledger_mut().set_seed(seed);
        }
    }
}
