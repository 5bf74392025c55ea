//! Which stored objects a pool has built, and which are only copies of another pool's.
//!
//! A copy holds the same texture id or physics body as its original, so only the original may get the
//! hooks that free them. A `clone_from` can bring a pool copies of its own objects, which must then
//! count as originals again. So each object has a serial number, which its copies share.

use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::{AtomicUsize, Ordering};

use super::Table;
use super::column::Column;
use crate::support::memory::front;

/// The numbers are unique across pools, and affect nothing but which hooks run.
static NEXT_NUMBER: AtomicUsize = AtomicUsize::new(0);

/// An object's number, and in the lowest bit whether this is its original.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Serial(usize);

impl Serial {
    fn is_original(self) -> bool {
        self.0 % 2 == 1
    }

    fn as_original(self) -> Self {
        Self(self.0 | 1)
    }

    fn as_copy(self) -> Self {
        Self(self.0 & !1)
    }
}

/// The originals that a copy is going to put in other slots, sorted.
#[derive(Default)]
pub(crate) struct Moved(Vec<Serial>);

/// It is empty unless a prefab has `on_release` or `on_destroy`. A filler has the default.
#[derive(Default)]
pub(super) struct Originals {
    serials: Column<Serial>,
}

impl Originals {
    pub(super) fn table(&mut self) -> &mut dyn Table {
        &mut self.serials
    }

    pub(super) fn has(&self, slot: usize) -> bool {
        self.serials.get(slot).is_some_and(|serial| serial.is_original())
    }

    pub(super) fn note_built(&mut self, slots: Range<usize>) {
        if let Some(serials) = self.serials.get_mut(slots) {
            let first = NEXT_NUMBER.fetch_add(serials.len(), Ordering::Relaxed);
            for (count, serial) in (1..).zip(serials) {
                *serial = Serial(first.wrapping_add(count) << 1).as_original();
            }
        }
    }

    pub(super) fn forget(&mut self, slot: usize) {
        self.serials.get_mut(slot).into_iter().for_each(|serial| *serial = Serial::default());
    }

    pub(super) fn swap(&mut self, a: usize, b: usize) {
        if !self.serials.is_empty() {
            self.serials.swap(a, b);
        }
    }

    /// The first step of copying the first `len` objects of `source` over these `stored` ones. It shows
    /// `destroy` the slot of each original that will be gone, and returns those that will be in other slots.
    pub(super) fn give_way_to(
        &mut self,
        stored: usize,
        source: &Self,
        len: usize,
        mut destroy: impl FnMut(usize),
    ) -> Moved {
        let theirs = front(&source.serials, len);
        let mut elsewhere: Option<Vec<Serial>> = None;
        let mut moved = Vec::new();
        for slot in 0..stored.min(self.serials.len()) {
            let own = self.serials[slot];
            if !own.is_original()
                || theirs.get(slot).is_some_and(|other| other.as_original() == own)
            {
                continue;
            }
            let elsewhere = elsewhere.get_or_insert_with(|| self.out_of_place(theirs));
            self.forget(slot);
            if elsewhere.binary_search(&own).is_ok() { moved.push(own) } else { destroy(slot) }
        }
        moved.sort_unstable();
        Moved(moved)
    }

    /// Those of `theirs` that are not in the same slot here, sorted. In ordinary play there are none.
    fn out_of_place(&self, theirs: &[Serial]) -> Vec<Serial> {
        let differing = theirs.iter().enumerate().filter(|&(slot, other)| {
            self.serials.get(slot).is_none_or(|own| own.as_copy() != other.as_copy())
        });
        let mut serials = Vec::from_iter(differing.map(|(_, other)| other.as_original()));
        serials.sort_unstable();
        serials
    }

    /// The second step, once the objects are copied.
    pub(super) fn copy_from(&mut self, source: &Self, Moved(moved): &Moved) {
        self.serials.resize(source.serials.len());
        for (own, theirs) in self.serials.iter_mut().zip(source.serials.iter()) {
            let original = theirs.as_original();
            let is_own = *own == original || moved.binary_search(&original).is_ok();
            *own = if is_own { original } else { theirs.as_copy() };
        }
    }
}
