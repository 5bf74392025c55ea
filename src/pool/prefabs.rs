//! Several prefabs in one pool.

use super::Pool;
use crate::error::PrefabError;
use crate::handle::Handle;
use crate::ledger::PrefabIndex;
use crate::passes::walk::WalkMut;
use crate::prefab::{Prefab, PrefabId};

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
        self.add_prefab(prefab, false)
    }

    pub(super) fn add_prefab(
        &mut self,
        prefab: Prefab<T>,
        is_replacement: bool,
    ) -> Result<PrefabId<T>, PrefabError> {
        let (settings, recipe) = prefab.into_parts();
        let registration = self.ledger.register(settings, &mut self.objects)?;
        if is_replacement {
            registration.note_replacement(&mut self.ledger);
        }
        let index = registration.prefab();
        let _earlier_recipe = self.objects.set_recipe(index, recipe);
        registration.prewarm(&mut self.ledger, &mut self.objects)?;
        Ok(self.id_of(index))
    }

    /// Looks a prefab up, and at its first use registers the one that `make` returns for the name.
    ///
    /// Use this in a game that rolls back. After a [`rewind`](Self::rewind) to before the first
    /// use, it registers the prefab again, where [`prefab`](Self::prefab) would still find the name.
    ///
    /// Cost: O(1) and no allocation, or that of [`register`](Self::register).
    ///
    /// # Errors
    ///
    /// [`PrefabError::Misnamed`] if `make` gives its prefab another name, or as `register`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Prefab;
    /// let mut effects = Prefab::new("spark", || 0.0).build()?;
    /// for effect in ["smoke", "fire", "smoke"] {
    ///     let id = effects.get_or_register(effect, |name| Prefab::new(name, || 0.0).prewarm(8))?;
    ///     effects.spawn_from(id, |age| *age = 0.0)?;
    /// }
    /// assert_eq!(effects.prefabs().len(), 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn get_or_register(
        &mut self,
        name: &str,
        make: impl FnOnce(&str) -> Prefab<T>,
    ) -> Result<PrefabId<T>, PrefabError> {
        match self.ledger.prefabs().registered(name) {
            Some(index) => Ok(self.id_of(index)),
            None => self.register(Prefab::made_for(name, make)?),
        }
    }

    /// Looks a prefab up by its exact name. Do it once, and keep the id.
    ///
    /// Cost: O(1).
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
        self.ledger.prefabs().find(name).map(|index| self.id_of(index))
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
        let prefabs = self.ledger.prefabs();
        prefabs.order().iter().map(|&index| (self.id_of(index), &**prefabs[index].name()))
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
        Ok(self.ledger.prefabs()[self.index_of(prefab)?].name())
    }

    /// [`iter`](Self::iter) over the objects of one prefab.
    ///
    /// Cost: O(this prefab's objects), plus a short scan for every 64 slots that have a live object.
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
        Ok(self.ledger.live_of(self.index_of(prefab)?).map(|slot| self.entry(slot)))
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
        let (ledger, prefab) = (&self.ledger, self.index_of(prefab)?);
        let live = self.len();
        let walk = WalkMut::new(self.ledger.slots(), self.objects.values_mut(), live);
        let own = walk.filter(move |(handle, _)| ledger.owner(handle.index()) == prefab);
        Ok(own.map(|(handle, object)| (handle.typed(), object)))
    }

    pub(crate) fn id_of(&self, index: PrefabIndex) -> PrefabId<T> {
        PrefabId::of(self.ledger.prefabs(), index)
    }

    pub(crate) fn index_of(&self, prefab: PrefabId<T>) -> Result<PrefabIndex, PrefabError> {
        prefab.find(self.ledger.prefabs()).ok_or(PrefabError::ForeignId)
    }
}
