//! Naming a prefab without its name.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use crate::ledger::{PrefabIndex, Prefabs};

/// Names a registered prefab, so that spawning from it does no string work.
///
/// It works in the pool that issued it and in that pool's copies, and survives a restore. A pool
/// with other names refuses it. In a save, store the prefab's name instead.
///
/// # Examples
///
/// ```
/// # use spawnpool::{Pool, Prefab, PrefabId};
/// # let mut enemies = Pool::default();
/// let orc: PrefabId<u32> = enemies.register(Prefab::new("orc", || 50))?;
/// assert_eq!(enemies.prefab("orc")?, orc);
/// # Ok::<(), spawnpool::PrefabError>(())
/// ```
pub struct PrefabId<T> {
    index: PrefabIndex,
    tag: u32,
    archetype: PhantomData<fn() -> T>,
}

impl<T> PrefabId<T> {
    pub(crate) fn of(prefabs: &Prefabs, index: PrefabIndex) -> Self {
        Self { index, tag: prefabs[index].tag(), archetype: PhantomData }
    }

    /// Its prefab among `prefabs`, unless it is another pool's.
    #[inline]
    pub(crate) fn find(self, prefabs: &Prefabs) -> Option<PrefabIndex> {
        (prefabs.get(self.index)?.tag() == self.tag).then_some(self.index)
    }

    fn key(self) -> (PrefabIndex, u32) {
        (self.index, self.tag)
    }
}

// Deriving these would demand them of `T` too.
impl<T> Clone for PrefabId<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for PrefabId<T> {}

impl<T> PartialEq for PrefabId<T> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl<T> Eq for PrefabId<T> {}

impl<T> PartialOrd for PrefabId<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for PrefabId<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl<T> Hash for PrefabId<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl<T> fmt::Debug for PrefabId<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PrefabId({}, {:#010x})", self.index.get(), self.tag)
    }
}
