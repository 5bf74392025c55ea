//! [`Arena`], and its iterators.

// The docs list the methods in this order, which is the order in which a user meets them.
mod make;
mod insert;
mod remove;
mod drain;
mod access;
mod iter;
#[cfg(feature = "rayon")]
mod parallel;
mod detach;
mod capacity;
mod copy;
#[cfg(feature = "serde")]
mod save;
mod mirror;

use alloc::vec::Vec;

pub use self::drain::{Drain, IntoIter};
pub use self::iter::{Handles, Iter, IterMut, Values, ValuesMut};
#[cfg(feature = "rayon")]
#[cfg_attr(docsrs, doc(cfg(feature = "rayon")))]
pub use self::parallel::{ParIter, ParIterMut};
use crate::cell::Cell;
use crate::slots::{FreeList, SlotState, SlotTable};

/// Values that move in and out, behind handles that are checked: the container for things with no
/// buffers worth keeping. A [`Pool`](crate::Pool) reuses its objects instead.
///
/// | to | call |
/// |---|---|
/// | make an arena | [`new`](Self::new), or [`named`](Self::named) to refuse other arenas' handles |
/// | store a value | [`insert`](Self::insert) |
/// | take it out | [`remove`](Self::remove) |
/// | reach a value that may be gone | [`get`](Self::get), [`get_mut`](Self::get_mut) |
/// | change several at once | [`get_disjoint_mut`](Self::get_disjoint_mut), [`get_with_others`](Self::get_with_others) |
/// | update every value | [`values_mut`](Self::values_mut), [`iter_mut`](Self::iter_mut) |
/// | update every value, and drop some | [`retain`](Self::retain) |
/// | take a value out, and put it back under the same handle | [`detach`](Self::detach), [`reattach`](Self::reattach) |
///
/// # Examples
///
/// ```
/// # use spawnpool::Arena;
/// let mut towers = Arena::new();
/// let cannon = towers.insert("cannon");
/// assert_eq!(towers.remove(cannon), Some("cannon"));
///
/// let laser = towers.insert("laser"); // takes the same slot
/// assert_eq!(towers.get(cannon), None);
/// assert_eq!(towers[laser], "laser");
/// ```
#[doc(alias = "SlotMap")]
pub struct Arena<T> {
    slots: SlotTable,
    free: FreeList,
    /// One for each slot.
    cells: Vec<Cell<T>>,
    /// The slots that can be added without allocating.
    reserved: usize,
    /// Where in `free` each slot may be. It is empty until `insert_at` needs it.
    positions: Vec<u32>,
}

impl<T> Arena<T> {
    /// Panics unless every invariant holds. It is for this crate's own tests, and takes O(slots) time.
    #[doc(hidden)]
    pub fn check_invariants(&self) {
        let Self { slots, free, cells, reserved, positions: _ } = self;
        slots.check();
        free.check(slots);
        let in_state = |state| (0..slots.count()).filter(move |&slot| slots.state(slot) == state);
        for (list, state) in
            [(free.free(), SlotState::Parked), (free.set_aside(), SlotState::SetAside)]
        {
            let mut listed = list.to_vec();
            listed.sort_unstable();
            assert!(in_state(state).eq(listed.into_iter().map(|slot| slot as usize)), "{state:?}");
        }
        assert_eq!([cells.len(), free.slot_count()], [slots.count(); 2]);
        assert_eq!(in_state(SlotState::Live).count(), self.len());
        assert_eq!(in_state(SlotState::Held).count(), free.taken() - self.len());
        assert_eq!(in_state(SlotState::Retired).count(), free.retired());
        assert!(cells.capacity() - cells.len() >= *reserved);
        for (slot, cell) in cells.iter().enumerate() {
            assert!(cell.as_ref().map(|filled| filled.handle(slot)) == slots.handle_at(slot));
        }
    }
}
