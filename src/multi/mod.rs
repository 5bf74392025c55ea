//! [`MultiPool`]: one pool for each archetype, and what concerns them all: their name, size and report.

// The docs list the methods in this order, which is the order in which a user meets them.
mod registry;
pub(crate) mod play;
mod time;
pub(crate) mod directory;
pub(crate) mod tuples;
#[cfg(feature = "serde")]
pub(crate) mod write_list;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::{TypeId, type_name};
use core::fmt;
use core::panic::Location;

use self::directory::{Directory, Entry};
use self::time::DuePools;
use crate::error::{ArchetypeError, PrefabError, ReserveError};
use crate::handle::{Origin, RawHandle, SHORT_HANDLES, hash_name};
use crate::ledger::{Lineage, PrefabIndex, Sequence};
use crate::policy::Policy;
use crate::report::Report;
use crate::slots::SlotRecord;

/// One [`Pool`](crate::Pool) for each *archetype*, or Rust type, with prefab names that are unique across them.
///
/// | to | call |
/// |---|---|
/// | add a kind of object | [`register`](Self::register) |
/// | bring an object into play, or take it out | [`spawn`](Self::spawn), [`release`](Self::release) |
/// | spawn by a name from a file | [`spawn_named`](Self::spawn_named) |
/// | reach an object | [`get`](Self::get), [`get_mut`](Self::get_mut), `pools[handle]` |
/// | use one type's [`Pool`](crate::Pool), for a pass or any other call | [`pool_mut`](Self::pool_mut) |
/// | use several pools at once | [`pools_mut`](Self::pools_mut) |
/// | move every clock on | [`advance`](Self::advance) |
/// | find the right sizes, or a leak | [`report`](Self::report), [`record_callers`](Self::record_callers) |
/// | save the game, and load it | [`checkpoint`](Self::checkpoint), [`load`](Self::load) |
///
/// Each call that takes a handle first looks its pool up, so borrow the pool for a hot loop.
///
/// Archetypes must be `Send + Sync`, so a multi-pool always is.
///
/// # Examples
///
/// ```
/// # use spawnpool::{Handle, MultiPool, Prefab};
/// #[derive(Default)]
/// struct Enemy { health: u32 }
/// #[derive(Default)]
/// struct Bullet { target: Handle<Enemy> }
///
/// let mut pools = MultiPool::new();
/// let orc = pools.register(Prefab::new("orc", Enemy::default).prewarm(16))?;
/// let arrow = pools.register(Prefab::new("arrow", Bullet::default).prewarm(64))?;
///
/// let target = pools.spawn(orc, |enemy| enemy.health = 50)?;
/// let shot = pools.spawn(arrow, |bullet| bullet.target = target)?;
/// pools.release(target)?;
/// assert!(pools.get(pools[shot].target).is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct MultiPool {
    pub(crate) directory: Directory,
    /// `None` until the first registration.
    sequence: Option<Arc<Sequence>>,
    due: DuePools,
    /// Whether a new pool is to record its callers.
    records_callers: bool,
    pub(crate) naming: Naming,
}

impl MultiPool {
    pub(crate) fn add_pool(&mut self, entry: Entry) {
        self.directory.push(entry);
        self.due.reserve(self.directory.entries().len());
    }

    /// Puts the prefabs of the pools that `is_moved` picks after all others, in the order that they have.
    pub(crate) fn move_to_end(&mut self, is_moved: impl Fn(TypeId) -> bool) {
        for (pool, prefab) in self.registration_order() {
            let entry = &mut self.directory.entries_mut()[pool];
            if is_moved(entry.archetype()) {
                entry.ledger_mut().renumber(prefab);
            }
        }
    }

    /// Copies what `source` has beside its pools, once those are copied.
    pub(crate) fn copy_settings(&mut self, source: &Self) {
        self.records_callers = source.records_callers;
        self.naming.copy_from(&source.naming);
        self.hand_out_lineage();
        let Some(theirs) = &source.sequence else { return };
        let sequence = self.sequence.get_or_insert_with(|| theirs.clone());
        sequence.catch_up(theirs);
        for entry in self.directory.entries_mut() {
            entry.added_at =
                source.directory.get(entry.archetype()).map_or(entry.added_at, |own| own.added_at);
            entry.ledger_mut().join(sequence.clone());
        }
    }
}

fn unregistered<T>() -> ArchetypeError {
    ArchetypeError::Unregistered { archetype: type_name::<T>() }
}

/// Shows the number of live objects of each archetype.
impl fmt::Debug for MultiPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pools = self.directory.in_order().into_iter().map(|entry| &entry.pool);
        f.debug_map().entries(pools.map(|pool| (pool.type_name(), pool.ledger().len()))).finish()
    }
}

/// What the skipped pools are named after. A load must give them a name that they have not had, or a
/// handle from before it could reach an object from after.
#[derive(Clone, Copy, Default)]
pub(crate) struct SkippedPoolName {
    /// A checksum of the save that was last read. It tells runs of the game apart, since a save that
    /// holds a handle differs from the one that was loaded before that handle was issued.
    digest: u32,
    /// The loads that have led here. It tells them apart within a run, even if they are of equal saves.
    loads: u32,
}

impl SkippedPoolName {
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
    lineage: Lineage,
    /// The archetypes that the last load skipped, which take their seed from `skipped_name` instead.
    skipped: Vec<TypeId>,
    skipped_name: SkippedPoolName,
    /// What skipped pools had issued as short handles, before a load renamed them. Others issue the same bits.
    former_short: Vec<SlotRecord>,
}

impl Naming {
    pub(crate) fn lineage(&self) -> &Lineage {
        &self.lineage
    }

    fn lineage_for(&self, archetype: TypeId) -> Lineage {
        let of_skipped = || Lineage { seed: self.skipped_name.seed(), ..Lineage::default() };
        if self.skipped.contains(&archetype) { of_skipped() } else { self.lineage.clone() }
    }

    pub(crate) fn skipped_name(&self) -> SkippedPoolName {
        self.skipped_name
    }

    fn copy_from(&mut self, source: &Self) {
        self.lineage.clone_from(&source.lineage);
        self.skipped.clone_from(&source.skipped);
        self.former_short.clone_from(&source.former_short);
        // The skipped pools may have stayed as they are, so their count of loads must not go back.
        self.skipped_name = SkippedPoolName {
            loads: self.skipped_name.loads.max(source.skipped_name.loads),
            ..source.skipped_name
        };
    }
}

impl MultiPool {
    /// [Restarts](crate::Pool::restart) every pool, under a mix of `name` and the pool's own. Call it for a new
    /// match or a new run of a server, with a name of its own. To end a level, call
    /// [`release_all`](Self::release_all).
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
    /// pools.restart("match 2");
    /// let recruit = pools.spawn(orc, |_| {})?;
    /// assert!(recruit.index() == veteran.index() && !pools.contains(veteran));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn restart(&mut self, name: &str) {
        let caller = Location::caller();
        // Each step is taken for all pools before the next for any, so that a panic in a hook leaves
        // none under another name than the rest.
        self.directory
            .parts()
            .for_each(|(ledger, store)| ledger.release_for_restart(store, caller));
        self.naming.lineage = Lineage { seed: hash_name(0, name), ..Lineage::default() };
        self.naming.skipped.clear();
        self.naming.former_short.clear();
        self.hand_out_lineage();
        self.directory.parts().for_each(|(ledger, _)| ledger.restart(ledger.seeded_origin()));
        for (ledger, store) in self.directory.parts() {
            ledger.resize_as_new(store);
        }
    }

    /// Takes on the lineage of a checkpoint that it has gone back to.
    pub(crate) fn take_lineage(&mut self, lineage: &Lineage) {
        self.naming.lineage.clone_from(lineage);
        self.hand_out_lineage();
    }

    /// Gives the `skipped` pools a name that no handle in a checkpoint of `skipped_name` has. They
    /// must have no objects.
    pub(crate) fn rename_skipped(&mut self, skipped: Vec<TypeId>, skipped_name: SkippedPoolName) {
        self.naming.skipped_name = SkippedPoolName {
            loads: self.naming.skipped_name.loads.max(skipped_name.loads).wrapping_add(1),
            ..skipped_name
        };
        self.naming.skipped = skipped;
        self.hand_out_lineage();
        for entry in self.directory.entries_mut() {
            if self.naming.skipped.contains(&entry.archetype()) {
                let ledger = entry.ledger_mut();
                if ledger.slots().origin() == Origin::of_name(SHORT_HANDLES).first() {
                    self.naming.former_short.push(ledger.slots().to_record());
                }
                ledger.rename(ledger.seeded_origin());
            }
        }
    }

    /// Whether `handle` is from a pool that a load has renamed, or that waits to be registered.
    fn was_issued_before_load(&self, handle: RawHandle) -> bool {
        let pools = self.directory.entries().iter().map(|entry| entry.pool.ledger());
        let waiting = self.naming.lineage.waiting.unclaimed(pools).map(|pool| &pool.slots);
        waiting.chain(&self.naming.former_short).any(|slots| slots.has_issued(handle))
    }

    fn hand_out_lineage(&mut self) {
        for entry in self.directory.entries_mut() {
            let lineage = self.naming.lineage_for(entry.archetype());
            entry.ledger_mut().set_lineage(lineage);
        }
    }
}

/// # Size and live tuning
impl MultiPool {
    /// [`Pool::shrink`](crate::Pool::shrink) on every pool.
    ///
    /// Compare [`shrink`, `unload` and `trim`](crate::manual::choosing#giving-memory-back).
    ///
    /// Cost: O(prefabs), plus O(slots) for each pool that has something to give back.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32).prewarm(2).grow_by(99))?;
    /// (0..3).for_each(|_| _ = pools.spawn(coin, |_| {}));
    /// pools.release_all();
    /// pools.shrink();
    /// assert_eq!(pools.report().rows[0].stats.parked, 2);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn shrink(&mut self) {
        self.directory.parts().for_each(|(ledger, store)| ledger.shrink(store));
    }

    /// [`Pool::trim`](crate::Pool::trim) on every pool, each down to `keep` parked objects.
    ///
    /// Compare [`shrink`, `unload` and `trim`](crate::manual::choosing#giving-memory-back).
    ///
    /// Cost: O(slots) of all pools.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// // A change of scene.
    /// pools.release_all();
    /// pools.trim(0);
    /// assert_eq!(pools.report().rows[0].stats.destroyed, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn trim(&mut self, keep: usize) {
        self.directory.parts().for_each(|(ledger, store)| ledger.trim(keep, store));
    }

    /// [`Pool::refill`](crate::Pool::refill) on every pool.
    ///
    /// Cost: O(prefabs), and a call of the factory for each object.
    ///
    /// # Errors
    ///
    /// [`PrefabError::NoRoom`]. The prefabs before that one have been refilled.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32).prewarm(8))?;
    /// pools.trim(0);
    /// pools.refill()?;
    /// assert_eq!(pools.report().rows[0].stats.parked, 8);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn refill(&mut self) -> Result<(), PrefabError> {
        self.directory.parts().try_for_each(|(ledger, store)| ledger.refill(store))
    }

    /// [`Pool::unload`](crate::Pool::unload) for the prefab called `name`. It needs the prefab's type,
    /// since a `T::default()` takes the place of each object.
    ///
    /// Compare [`shrink`, `unload` and `trim`](crate::manual::choosing#giving-memory-back).
    ///
    /// Cost: O(archetypes) more than `Pool::unload`.
    ///
    /// # Errors
    ///
    /// [`PrefabError::Unknown`], [`PrefabError::WrongArchetype`] or [`PrefabError::NoRoom`]. Nothing
    /// has changed.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32).prewarm(8))?;
    /// pools.unload::<u32>("coin")?;
    /// assert_eq!(pools.report().rows[0].stats.destroyed, 8);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn unload<T: Default + 'static>(&mut self, name: &str) -> Result<(), PrefabError> {
        let prefab = self.prefab::<T>(name)?;
        self.pool_mut().expect("the prefab was found in it").unload(prefab)
    }

    /// The policy of the prefab called `name`, of whatever type.
    ///
    /// Cost: O(archetypes).
    ///
    /// # Errors
    ///
    /// [`PrefabError::Unknown`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32).lifetime(600))?;
    /// assert_eq!(pools.policy_of("coin")?.lifetime, Some(600));
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn policy_of(&self, name: &str) -> Result<Policy, PrefabError> {
        let (pool, prefab) = self.locate(name)?;
        Ok(*self.directory.entries()[pool].prefabs()[prefab].policy())
    }

    /// [`Pool::set_policy`](crate::Pool::set_policy) for the prefab called `name`, of whatever type.
    ///
    /// Cost: O(archetypes) more than `Pool::set_policy`.
    ///
    /// # Errors
    ///
    /// As `Pool::set_policy`, or [`PrefabError::Unknown`]. Nothing has changed.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let mut from_file = spawnpool::Policy::default();
    /// from_file.lifetime = Some(600);
    /// pools.set_policy("coin", from_file)?;
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    #[track_caller]
    pub fn set_policy(&mut self, name: &str, policy: Policy) -> Result<(), PrefabError> {
        let caller = Location::caller();
        let (pool, prefab) = self.locate(name)?;
        let (ledger, store) = self.directory.entries_mut()[pool].pool.parts();
        ledger.set_policy(prefab, policy, store, caller)
    }
}

/// # Reports
impl MultiPool {
    /// The settings and the counts of every prefab, in the order of registration.
    ///
    /// Cost: that of [`Pool::report`](crate::Pool::report) for each pool.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let leaks = pools.report().rows.into_iter().filter(|row| row.stats.live > 0);
    /// assert_eq!(leaks.count(), 0);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    #[must_use]
    pub fn report(&self) -> Report {
        let entries = self.directory.entries();
        let row =
            |(pool, prefab): (usize, PrefabIndex)| entries[pool].prefabs()[prefab].report_row();
        let rows = self.registration_order().into_iter().map(row);
        let pools = self.directory.in_order().into_iter();
        Report::new(
            rows.collect(),
            pools.flat_map(|entry| entry.pool.ledger().report_lines()).collect(),
        )
    }

    /// [`Pool::record_callers`](crate::Pool::record_callers) on every pool, and on those that are made later. To ask about one
    /// handle, borrow its [`pool`](Self::pool).
    ///
    /// Cost: that of `Pool::record_callers` for each pool.
    ///
    /// # Errors
    ///
    /// [`ReserveError::OutOfMemory`]. The pools before that one are recording.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pools = spawnpool::MultiPool::new();
    /// pools.record_callers()?;
    /// let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// pools.spawn(coin, |_| {})?;
    /// assert_eq!(pools.report().lines[0].line, line!() - 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn record_callers(&mut self) -> Result<(), ReserveError> {
        self.directory.parts().try_for_each(|(ledger, _)| ledger.record_callers())?;
        self.records_callers = true;
        Ok(())
    }
}
