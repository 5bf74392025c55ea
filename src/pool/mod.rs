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
mod access;
mod time;
pub(crate) mod prefabs;
pub(crate) mod events;
mod mirror;
mod restart;
mod objects;

pub use self::access::{Handles, Iter, IterMut, Values, ValuesMut};
#[cfg(feature = "rayon")]
pub use self::access::{ParIter, ParIterMut};
use self::objects::Objects;
use crate::ledger::Ledger;

/// Objects that are reused in place, behind handles that are checked.
///
/// A released object is not dropped but *parked* in its slot, buffers and all, until a spawn needs
/// it. Build a pool from a [`Prefab`](crate::Prefab), and [`register`](Self::register) more if they share the type.
///
/// Most games need only these calls:
///
/// | to | call |
/// |---|---|
/// | make a pool | [`Prefab::reusing`](crate::Prefab::reusing), [`Prefab::build`](crate::Prefab::build) |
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
