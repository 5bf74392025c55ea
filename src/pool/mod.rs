//! [`Pool`], and its iterators.

mod access;
mod callers;
mod checkpoint;
mod copy;
pub(crate) mod events;
mod grow;
mod iter;
mod mirror;
mod objects;
#[cfg(feature = "rayon")]
mod parallel;
mod policy;
mod prefabs;
mod queues;
mod recycle;
mod release;
#[cfg(feature = "serde")]
mod save;
mod scenes;
mod slices;
mod spawn;
mod stats;
mod suspend;
mod time;
mod visit;

pub use self::iter::{Handles, Iter, IterMut, Values, ValuesMut};
use self::objects::Objects;
#[cfg(feature = "rayon")]
#[cfg_attr(docsrs, doc(cfg(feature = "rayon")))]
pub use self::parallel::{ParIter, ParIterMut};
use crate::error::PrefabError;
use crate::ledger::{Ledger, Store};
use crate::prefab::Prefab;

/// Objects that are reused in place, behind handles that are checked.
///
/// A released object is not dropped but *parked* in its slot, buffers and all, until a spawn needs
/// it. Build a pool from a [`Prefab`], and [`register`](Self::register) more if they share the type.
///
/// A pool is `Send` and `Sync` where `T` is.
///
/// # Examples
///
/// ```
/// # use spawnpool::Prefab;
/// let mut labels = Prefab::new("label", || String::with_capacity(16))
///     .prewarm(8)
///     .on_spawn(String::clear)
///     .build()?;
///
/// let first = labels.spawn(|text| text.push_str("+100"))?;
/// labels.release(first)?;
/// let second = labels.spawn(|text| text.push_str("miss"))?; // the same buffer
///
/// assert_eq!(labels.get(first), None);
/// assert_eq!(labels[second], "miss");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Pool<T> {
    ledger: Ledger,
    objects: Objects<T>,
}

impl<T> Prefab<T> {
    /// Makes a pool with this as its first prefab, and prewarms it. The pool takes the prefab's
    /// name, which sets [which handles it refuses](crate::Handle#handles-from-elsewhere).
    ///
    /// Cost: O(prewarm) calls of the factory.
    ///
    /// # Errors
    ///
    /// The settings contradict each other, or ask for more than handles can name or the allocator
    /// can give. The factory has not run.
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

impl<T> Pool<T> {
    /// A pool with `capacity` default objects prewarmed, no limit and no hooks. Its one prefab is
    /// named `"default"`.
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
        match Prefab::new("default", T::default).prewarm(capacity).build() {
            Ok(pool) => pool,
            Err(error) => panic!("{error}"),
        }
    }

    /// Panics unless every invariant holds. It is for this crate's own tests, and takes O(slots) time.
    #[doc(hidden)]
    pub fn check_invariants(&self) {
        self.ledger.check(self.objects.values().len());
    }

    /// A pool that waits for its first prefab.
    #[inline]
    pub(crate) fn without_prefabs() -> Self {
        Self { ledger: Ledger::new(), objects: Objects::new() }
    }

    #[inline]
    pub(crate) fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The pool with its type forgotten.
    #[inline]
    pub(crate) fn parts(&mut self) -> (&mut Ledger, &mut dyn Store) {
        (&mut self.ledger, &mut self.objects)
    }

    /// The object in a slot, live or not.
    #[inline]
    pub(crate) fn object_at(&self, slot: usize) -> &T {
        &self.objects.values()[slot]
    }

    #[inline]
    pub(crate) fn object_at_mut(&mut self, slot: usize) -> &mut T {
        &mut self.objects.values_mut()[slot]
    }
}

/// The same as `Pool::with_capacity(0)`.
impl<T: Default + 'static> Default for Pool<T> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

/// Runs `on_destroy` on every object, live or parked, and no other hook.
impl<T> Drop for Pool<T> {
    fn drop(&mut self) {
        self.ledger.run_on_destroy(0, &mut self.objects);
    }
}
