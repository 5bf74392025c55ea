//! [`Arena`], and its iterators.

/// The lines that open each example of the calls that a pool has too.
macro_rules! example {
    () => {
        " let mut numbers = spawnpool::Arena::<usize>::new();
 let [a, b] = [1, 2].map(|number| numbers.insert(number));"
    };
}

// The docs list the methods in this order, which is the order in which a user meets them.
mod make;
mod insert;
mod remove;
mod drain;
mod access;
mod iter;
mod detach;
mod capacity;
mod mirror;
#[cfg(feature = "serde")]
mod save;

use alloc::vec::Vec;

pub use self::drain::{Drain, IntoIter};
pub use self::iter::{Handles, Iter, IterMut, Values, ValuesMut};
#[cfg(feature = "rayon")]
pub use self::iter::{ParIter, ParIterMut};
use crate::slots::cell::Cell;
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
        let in_state = |state| (0..slots.count()).filter(move |&slot| slots.state(slot) == state);
        let mut listed = free.free().to_vec();
        listed.sort_unstable();
        assert!(in_state(SlotState::Parked).eq(listed.into_iter().map(|slot| slot as usize)));
        assert_eq!([cells.len(), free.slot_count() + slots.unloaded().len()], [slots.count(); 2]);
        assert_eq!(in_state(SlotState::Live).count(), self.len());
        assert_eq!(in_state(SlotState::Held).count(), free.taken() - self.len());
        assert_eq!(in_state(SlotState::Retired).count(), free.retired());
        assert!(cells.capacity() - cells.len() >= *reserved);
        for (slot, cell) in cells.iter().enumerate() {
            assert!(cell.as_ref().map(|filled| filled.handle(slot)) == slots.handle_at(slot));
        }
    }
}
