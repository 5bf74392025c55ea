//! [`Pool`], and its iterators.

/// The lines that open each example of the calls that an arena has too.
macro_rules! example {
    () => {
        " let mut numbers = spawnpool::Pool::<usize>::with_capacity(2);
 let [a, b] = [1, 2].map(|number| numbers.spawn(|new| *new = number).unwrap());"
    };
}

// The docs list the methods in this order, which is the order in which a user meets them.
mod make;
pub(crate) mod spawn;
mod release;
mod access;
mod iter;
mod time;
mod prefabs;
mod recycle;
mod suspend;
mod report;
pub(crate) mod events;
mod size;
mod tuning;
mod mirror;

mod objects;

pub use self::iter::{Handles, Iter, IterMut, Values, ValuesMut};
#[cfg(feature = "rayon")]
pub use self::iter::{ParIter, ParIterMut};
use self::objects::Objects;
use crate::ledger::{Ledger, Store};
#[cfg(doc)]
use crate::prefab::Prefab;

/// Objects that are reused in place, behind handles that are checked.
///
/// A released object is not dropped but *parked* in its slot, buffers and all, until a spawn needs
/// it. Build a pool from a [`Prefab`], and [`register`](Self::register) more if they share the type.
///
/// Most games need only these calls:
///
/// | to | call |
/// |---|---|
/// | make a pool | [`Prefab::reusing`], [`Prefab::build`] |
/// | bring an object into play | [`spawn`](Self::spawn) |
/// | take it out of play | [`release`](Self::release) |
/// | reach an object that may be gone | [`get`](Self::get), [`get_mut`](Self::get_mut) |
/// | reach one that you know is live | `pool[handle]` |
/// | update every object | [`values_mut`](Self::values_mut), [`iter_mut`](Self::iter_mut) |
/// | update every object, and release some | [`retain`](Self::retain) |
/// | spawn and release during a pass | [`visit`](Self::visit) |
/// | release objects when their time is up | [`expire_after`](Self::expire_after), [`advance`](Self::advance) |
/// | add another kind of object | [`register`](Self::register), [`spawn_from`](Self::spawn_from) |
/// | end a level | [`release_all`](Self::release_all) |
/// | find the right sizes, or a leak | [`report`](Self::report), [`record_callers`](Self::record_callers) |
///
/// A pool is `Send` and `Sync` where `T` is.
///
/// # Examples
///
/// ```
/// # use spawnpool::{Prefab, Reuse};
/// let mut labels = Prefab::reusing("label", |old: &mut String| old.reuse(16)).prewarm(8).build()?;
///
/// let first = labels.spawn(|text| text.push_str("+100"))?;
/// labels.release(first)?;
/// let second = labels.spawn(|text| text.push_str("miss"))?; // the same buffer
///
/// assert_eq!(labels.get(first), None);
/// assert_eq!(labels[second], "miss");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "ObjectPool")]
pub struct Pool<T> {
    ledger: Ledger,
    objects: Objects<T>,
}

impl<T> Pool<T> {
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

    pub(crate) fn ledger_mut(&mut self) -> &mut Ledger {
        &mut self.ledger
    }

    /// The pool with its type forgotten.
    #[inline]
    pub(crate) fn parts(&mut self) -> (&mut Ledger, &mut dyn Store) {
        (&mut self.ledger, &mut self.objects)
    }

    /// An object for each slot, live or not.
    #[inline]
    pub(crate) fn stored(&self) -> &[T] {
        self.objects.values()
    }

    #[inline]
    pub(crate) fn stored_mut(&mut self) -> &mut [T] {
        self.objects.values_mut()
    }
}

/// Releases the live and suspended objects, and then runs `on_destroy` on every object. The objects that
/// `clone` made get neither hook. If a hook panics, the other objects are still dropped.
impl<T> Drop for Pool<T> {
    fn drop(&mut self) {
        self.ledger.run_last_hooks(&mut self.objects);
    }
}
