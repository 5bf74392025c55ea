//! [`MultiPool`]: one pool for each archetype.

// The docs list the methods in this order, which is the order in which a user meets them.
mod registry;
mod spawn;
mod access;
pub(crate) mod borrow;
mod time;
mod size;
pub(crate) mod naming;
mod dynamic;

pub(crate) mod directory;
pub(crate) mod tuples;
#[cfg(feature = "serde")]
pub(crate) mod saved_types;

use alloc::vec::Vec;
use core::any::{TypeId, type_name};
use core::fmt;

use self::directory::{Directory, Entry};
use self::naming::Naming;
use self::time::Due;
use crate::error::ArchetypeError;
use crate::handle::AnyHandle;
use crate::ledger::image::Image;
use crate::ledger::{Ledger, Sequence};
#[cfg(doc)]
use crate::pool::Pool;

/// One [`Pool`] for each *archetype*, or Rust type, with prefab names that are unique across them.
///
/// | to | call |
/// |---|---|
/// | add a kind of object | [`register`](Self::register) |
/// | bring an object into play, or take it out | [`spawn`](Self::spawn), [`release`](Self::release) |
/// | spawn by a name from a file | [`spawn_named`](Self::spawn_named) |
/// | reach an object | [`get`](Self::get), [`get_mut`](Self::get_mut), `pools[handle]` |
/// | use one type's [`Pool`], for a pass or any other call | [`pool_mut`](Self::pool_mut) |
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
    sequence: Option<Sequence>,
    /// Room for `advance` to list every pool, so that it need not allocate.
    due: Vec<Due>,
    /// Whether a new pool is to record its callers.
    records_callers: bool,
    pub(crate) naming: Naming,
    /// The generations that a save had for types with no pool here. Their pools will go on from these.
    pub(crate) unclaimed: Vec<(TypeId, Image)>,
}

impl MultiPool {
    pub(crate) fn add_pool(&mut self, entry: Entry) {
        self.unclaimed.retain(|(archetype, _)| *archetype != entry.archetype());
        self.directory.push(entry);
        self.due.reserve(self.directory.entries().len());
    }

    /// The generations of a type that has no pool, if a save had any.
    pub(crate) fn unclaimed(&self, archetype: TypeId) -> Option<&Ledger> {
        self.unclaimed.iter().find(|(own, _)| *own == archetype).map(|(_, image)| image.ledger())
    }

    /// Keeps the generations of `image` for a type that has no pool.
    pub(crate) fn set_unclaimed(&mut self, archetype: TypeId, image: &Image) {
        self.unclaimed.retain(|(own, _)| *own != archetype);
        self.unclaimed.extend(image.only_generations().map(|kept| (archetype, kept)));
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
        self.unclaimed.clone_from(&source.unclaimed);
        self.unclaimed.retain(|(archetype, _)| self.directory.position(*archetype).is_none());
        self.hand_out_seeds();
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
