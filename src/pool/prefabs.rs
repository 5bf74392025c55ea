//! Several prefabs in one pool.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use super::Pool;
use crate::error::PrefabError;
use crate::handle::Handle;
use crate::ledger::{Growth, Ledger, PrefabIndex};
use crate::prefab::Prefab;
use crate::slots::walk::Walk;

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
    /// The prefab's place, and its tag.
    key: (PrefabIndex, u32),
    archetype: PhantomData<fn() -> T>,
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
        self.key == other.key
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
        self.key.cmp(&other.key)
    }
}

impl<T> Hash for PrefabId<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl<T> fmt::Debug for PrefabId<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PrefabId({}, {:#010x})", self.key.0.get(), self.key.1)
    }
}

/// # Prefabs
///
/// Prefabs of one type share the pool's slots, handles and passes. Each has its own parked objects,
/// limit, age order, hooks and statistics.
impl<T> Pool<T> {
    /// Adds a prefab and prewarms it. If its factory panics, it stays registered with the objects
    /// built so far.
    ///
    /// Cost: O(prewarm) calls of the factory, plus O(slots + prefabs).
    ///
    /// # Errors
    ///
    /// As [`Prefab::build`], or [`PrefabError::Duplicate`]. The pool is unchanged.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Prefab;
    /// let mut enemies = Prefab::new("goblin", || 10).build()?;
    /// let orc = enemies.register(Prefab::new("orc", || 50).prewarm(4))?;
    /// enemies.spawn_from(orc, |_| {})?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn register(&mut self, prefab: Prefab<T>) -> Result<PrefabId<T>, PrefabError> {
        let (settings, recipe) = prefab.into_parts();
        let (index, count) = self.untyped().register(settings)?;
        self.objects.add_recipe(index, recipe);
        self.untyped().build(index, count, Growth::Prewarm);
        Ok(self.id_of(index))
    }

    /// Looks a prefab up by its exact name. Do it once, and keep the id.
    ///
    /// Cost: O(prefabs).
    ///
    /// # Errors
    ///
    /// [`PrefabError::Unknown`], which lists the names that there are.
    ///
    /// # Examples
    ///
    /// ```
    /// let enemies = spawnpool::Prefab::new("goblin", || 10).build()?;
    /// assert!(enemies.prefab("goblin").is_ok());
    /// assert!(enemies.prefab("gobiln").unwrap_err().to_string().contains(r#"["goblin"]"#));
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn prefab(&self, name: &str) -> Result<PrefabId<T>, PrefabError> {
        self.ledger.find_prefab(name).map(|index| self.id_of(index))
    }

    /// Each prefab's id and name, in the order of registration.
    ///
    /// Cost: O(1) for each, and no allocation.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Prefab;
    /// let mut enemies = Prefab::new("orc", || 50).build()?;
    /// let bat = enemies.register(Prefab::new("bat", || 5))?;
    /// assert_eq!(enemies.prefabs().last(), Some((bat, "bat")));
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn prefabs(&self) -> impl ExactSizeIterator<Item = (PrefabId<T>, &str)> + Clone {
        self.ledger.prefabs().map(|index| (self.id_of(index), &**self.ledger.name(index)))
    }

    /// The prefab of a live object.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut enemies = spawnpool::Prefab::new("goblin", || 10).build()?;
    /// let handle = enemies.spawn(|_| {})?;
    /// assert_eq!(enemies.prefab_of(handle), Some(enemies.prefab("goblin")?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn prefab_of(&self, handle: Handle<T>) -> Option<PrefabId<T>> {
        self.contains(handle).then(|| self.id_of(self.ledger.owner(handle.index())))
    }

    /// A prefab's name.
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let orc = enemies.register(spawnpool::Prefab::new("orc", || 50))?;
    /// assert_eq!(enemies.name_of(orc)?, "orc");
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn name_of(&self, prefab: PrefabId<T>) -> Result<&str, PrefabError> {
        Ok(self.ledger.name(self.index_of(prefab)?))
    }

    /// [`iter`](Self::iter) over the objects of one prefab.
    ///
    /// Cost: a [pass](Self::iter) over the whole pool, not only this prefab's objects.
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let orc = enemies.register(spawnpool::Prefab::new("orc", || 50))?;
    /// let handle = enemies.spawn_from(orc, |_| {})?;
    /// assert!(enemies.iter_of(orc)?.eq([(handle, &50)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn iter_of(
        &self,
        prefab: PrefabId<T>,
    ) -> Result<impl DoubleEndedIterator<Item = (Handle<T>, &T)>, PrefabError> {
        Ok(self.iter().filter(only(&self.ledger, self.index_of(prefab)?)))
    }

    /// [`iter_mut`](Self::iter_mut) over the objects of one prefab.
    ///
    /// Cost: a [pass](Self::iter) over the whole pool, not only this prefab's objects.
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let troll = enemies.register(spawnpool::Prefab::new("troll", || 80))?;
    /// for (_, health) in enemies.iter_mut_of(troll)? {
    ///     *health += 1;
    /// }
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn iter_mut_of(
        &mut self,
        prefab: PrefabId<T>,
    ) -> Result<impl DoubleEndedIterator<Item = (Handle<T>, &mut T)>, PrefabError> {
        let (only, live) = (only(&self.ledger, self.index_of(prefab)?), self.len());
        let walk = Walk::new(self.ledger.slots(), self.objects.values_mut(), live);
        Ok(walk.map(|(handle, object)| (handle.typed(), object)).filter(only))
    }

    pub(crate) fn id_of(&self, index: PrefabIndex) -> PrefabId<T> {
        PrefabId {
            key: (index, self.ledger.tag(index).unwrap_or_default()),
            archetype: PhantomData,
        }
    }

    #[inline(always)]
    pub(super) fn find_index(&self, prefab: PrefabId<T>) -> Option<PrefabIndex> {
        let (index, tag) = prefab.key;
        (self.ledger.tag(index) == Some(tag)).then_some(index)
    }

    pub(super) fn index_of(&self, prefab: PrefabId<T>) -> Result<PrefabIndex, PrefabError> {
        self.find_index(prefab).ok_or(PrefabError::ForeignId)
    }
}

/// A filter for a pass, which lets through the objects of one prefab.
fn only<T, Object>(ledger: &Ledger, prefab: PrefabIndex) -> impl Fn(&(Handle<T>, Object)) -> bool {
    move |(handle, _)| ledger.owner(handle.index()) == prefab
}
