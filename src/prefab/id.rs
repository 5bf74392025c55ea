//! Naming a prefab without its name.

use core::fmt;
use core::marker::PhantomData;

use crate::ledger::{PrefabIndex, Prefabs};
use crate::support::by_key::{equal_by, ordered_by};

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

    fn key(&self) -> (PrefabIndex, u32) {
        (self.index, self.tag)
    }
}

equal_by!(PrefabId, Self::key);
ordered_by!(PrefabId, Self::key);

impl<T> fmt::Debug for PrefabId<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PrefabId({}, {:#010x})", self.index.get(), self.tag)
    }
}
