//! [`MultiPool`]: one pool for each archetype.

// The docs list the methods in this order, which is the order in which a user meets them.
mod registry;
mod spawn;
mod access;
pub(crate) mod borrow;
mod visit;
mod time;
mod report;
mod size;
mod dynamic;
pub(crate) mod checkpoint;
pub(crate) mod copy;
#[cfg(feature = "serde")]
pub(crate) mod save;

mod any_handle;
mod directory;
mod erased;
mod parts;
#[cfg(feature = "serde")]
mod read;
pub(crate) mod tuples;
#[cfg(feature = "serde")]
mod write;

use alloc::vec::Vec;
use core::any::{TypeId, type_name};
use core::fmt;

pub use self::any_handle::AnyHandle;
use self::directory::{Directory, Entry};
use self::time::Due;
use crate::error::ArchetypeError;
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
pub struct MultiPool {
    directory: Directory,
    /// The archetype of each prefab, in the order of registration. It lags if prefabs are added to
    /// a borrowed pool, so read it through `registration_order`.
    order: Vec<TypeId>,
    /// Room for `advance` to list every pool, so that it need not allocate.
    due: Vec<Due>,
    /// Whether a new pool is to record its callers.
    records_callers: bool,
}

impl MultiPool {
    fn add_pool(&mut self, entry: Entry) {
        self.directory.push(entry);
        self.due.reserve(self.directory.entries().len());
    }
}

fn unregistered<T>() -> ArchetypeError {
    ArchetypeError::Unregistered { archetype: type_name::<T>() }
}

impl Default for MultiPool {
    fn default() -> Self {
        Self::new()
    }
}

/// Shows the number of live objects of each archetype.
impl fmt::Debug for MultiPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pools = self
            .directory
            .entries()
            .iter()
            .filter(|entry| !entry.is_dormant())
            .map(|entry| &entry.pool);
        f.debug_map().entries(pools.map(|pool| (pool.type_name(), pool.ledger().len()))).finish()
    }
}
