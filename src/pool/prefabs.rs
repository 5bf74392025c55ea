//! Several prefabs in one pool.

use core::cmp::Ordering;
use core::convert::identity;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use super::{Owners, Pool, Tables};
use crate::error::PrefabError;
use crate::handle::Handle;
use crate::prefab::Prefab;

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
    /// The stock's position, and its tag.
    key: (u32, u32),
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
        write!(f, "PrefabId({}, {:#010x})", self.key.0, self.key.1)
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
    /// As [`Prefab::build`], or the name is taken. The pool is unchanged.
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
        prefab.check()?;
        if self.stocks.position(&prefab.name).is_some() {
            return Err(PrefabError::Duplicate { prefab: prefab.name });
        }
        let (stock, prewarm, used) = (self.stocks.len(), prefab.policy.prewarm, self.uses);
        self.stocks.first.counters.peak = self.stock_stats(0).peak;
        self.uses = Tables { owners: true, ..used.with(&prefab) };
        self.stocks.push(prefab);

        let end = self.reserve_prewarm(stock, prewarm, identity).inspect_err(|_| {
            self.uses = used;
            if !used.owners {
                self.owners = Owners::default();
            }
            self.stocks.pop();
        })?;
        self.choose_paths();
        self.build_until(stock, end);
        Ok(self.id_of(stock))
    }

    /// Looks a prefab up by its exact name. Do it once, and keep the id.
    ///
    /// Cost: O(prefabs).
    ///
    /// # Errors
    ///
    /// No prefab has the name. The error lists the names that there are.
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
        self.find_prefab(name).ok_or_else(|| PrefabError::Unknown {
            prefab: name.into(),
            known: self.stocks.iter().map(|stock| stock.prefab.name.clone()).collect(),
        })
    }

    pub(crate) fn find_prefab(&self, name: &str) -> Option<PrefabId<T>> {
        self.stocks.position(name).map(|stock| self.id_of(stock))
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
        self.contains(handle).then(|| self.id_of(self.owners.of(handle.index())))
    }

    /// A prefab's name.
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// `prefab` is from another pool.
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
        Ok(&self.stocks[self.stock_of(prefab)?].prefab.name)
    }

    /// [`iter`](Self::iter) over the objects of one prefab.
    ///
    /// Cost: a pass over all prefabs.
    ///
    /// # Errors
    ///
    /// `prefab` is from another pool.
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
    ) -> Result<impl Iterator<Item = (Handle<T>, &T)>, PrefabError> {
        Ok(self.iter().filter(self.owners.only(self.stock_of(prefab)?)))
    }

    /// [`iter_mut`](Self::iter_mut) over the objects of one prefab.
    ///
    /// Cost: a pass over all prefabs.
    ///
    /// # Errors
    ///
    /// `prefab` is from another pool.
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
    ) -> Result<impl Iterator<Item = (Handle<T>, &mut T)>, PrefabError> {
        let only = self.owners.only(self.stock_of(prefab)?);
        Ok(super::IterMut(self.slots.walk_mut(self.stocks.live())).filter(only))
    }

    pub(crate) fn id_of(&self, stock: usize) -> PrefabId<T> {
        PrefabId { key: (stock as u32, self.stocks[stock].tag), archetype: PhantomData }
    }

    #[inline]
    pub(super) fn find_stock(&self, prefab: PrefabId<T>) -> Option<usize> {
        let (stock, tag) = (prefab.key.0 as usize, prefab.key.1);
        (stock < self.stocks.len() && self.stocks[stock].tag == tag).then_some(stock)
    }

    pub(crate) fn stock_of(&self, prefab: PrefabId<T>) -> Result<usize, PrefabError> {
        self.find_stock(prefab).ok_or(PrefabError::ForeignId)
    }
}

impl Owners {
    /// A filter for a pass, which lets through the objects of one prefab.
    fn only<T, Object>(&self, stock: usize) -> impl Fn(&(Handle<T>, Object)) -> bool {
        move |(handle, _)| self.of(handle.index()) == stock
    }
}
