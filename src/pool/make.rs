//! Making a pool.

use super::Pool;
use crate::error::PrefabError;
use crate::prefab::Prefab;

impl<T> Prefab<T> {
    /// Makes a pool with this as its first prefab, and prewarms it. The pool takes the prefab's
    /// name, which sets [which handles it refuses](crate::Handle#handles-from-elsewhere).
    ///
    /// Cost: O(prewarm) calls of the factory.
    ///
    /// # Errors
    ///
    /// [`PrefabError::PrewarmAboveLimit`], [`PrefabError::ZeroBatch`] or
    /// [`PrefabError::RecycleWithoutLimit`] if the settings cannot work. [`PrefabError::NoRoom`] if
    /// a size is too large. The factory has not run.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Prefab, WhenFull};
    /// assert!(Prefab::new("orc", || 0).prewarm(9).limit(8, WhenFull::Reject).build().is_err());
    /// ```
    pub fn build(self) -> Result<Pool<T>, PrefabError> {
        let mut pool = Pool::without_prefabs();
        pool.register(self)?;
        Ok(pool)
    }
}

/// # Making a pool
///
/// Most pools come from [`Prefab::build`], which takes a factory, sizes and hooks.
impl<T> Pool<T> {
    /// A pool of `capacity` prewarmed objects, each of which starts as `T::default()` at every spawn.
    /// Its one prefab is named `"default"`, and has no limit and no hooks.
    ///
    /// It keeps no buffers. For objects that own some, use [`Prefab::reusing`].
    ///
    /// Cost: O(capacity).
    ///
    /// # Panics
    ///
    /// Where [`Prefab::build`] would fail.
    ///
    /// # Examples
    ///
    /// ```
    /// assert_eq!(spawnpool::Pool::<String>::with_capacity(64).stats().parked, 64);
    /// ```
    #[must_use]
    #[track_caller]
    pub fn with_capacity(capacity: usize) -> Self
    where
        T: Default + 'static,
    {
        let prefab = Prefab::new("default", T::default).renewed_by(|object| *object = T::default());
        match prefab.prewarm(capacity).build() {
            Ok(pool) => pool,
            Err(error) => panic!("{error}"),
        }
    }
}

/// The same as `Pool::with_capacity(0)`.
impl<T: Default + 'static> Default for Pool<T> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}
