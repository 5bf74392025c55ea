//! What the ledger knows of the objects that a pool stores.

use super::Table;
use super::column::Column;
use crate::ledger::PrefabIndex;
use crate::slots::Bitset;

/// A pool stores one object for each slot, and then any that a rewind has left past the end.
///
/// An object in an unloaded slot or past the end is a *leftover*. It counts for no prefab, but its
/// maker reuses it when it grows.
#[derive(Default)]
pub(crate) struct Stock {
    len: usize,
    /// Empty while the pool has only one prefab.
    owners: Column<PrefabIndex>,
    /// Leftovers that only fill their place: a default, or an object whose `on_destroy` has run. No
    /// hook sees one.
    placeholders: Bitset,
}

impl Stock {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The prefab of a slot that has one.
    #[inline]
    pub(crate) fn owner(&self, slot: usize) -> PrefabIndex {
        if slot < self.owners.len() { self.owners[slot] } else { PrefabIndex::ZERO }
    }

    /// The prefab whose object is stored at `slot`, unless that is a placeholder or there is none.
    #[inline]
    pub(crate) fn maker(&self, slot: usize) -> Option<PrefabIndex> {
        (slot < self.len && !self.placeholders.contains(slot)).then(|| self.owner(slot))
    }

    /// Notes what is now stored at `slot`, which may be the next new one.
    #[inline]
    pub(crate) fn set_maker(&mut self, slot: usize, maker: Option<PrefabIndex>) {
        if let Some(owner) = self.owners.get_mut(slot) {
            *owner = maker.unwrap_or(PrefabIndex::ZERO);
        }
        self.placeholders.set(slot, maker.is_none());
        self.len = self.len.max(slot + 1);
    }

    pub(crate) fn swap(&mut self, a: usize, b: usize) {
        let maker_of_a = self.maker(a);
        self.set_maker(a, self.maker(b));
        self.set_maker(b, maker_of_a);
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = len;
    }

    pub(super) fn tables(&mut self) -> [&mut dyn Table; 2] {
        [&mut self.owners, &mut self.placeholders]
    }

    /// Copies what `source` knows of its first `len` objects.
    pub(super) fn copy_from(&mut self, source: &Self, len: usize) {
        self.len = len;
        self.owners.copy_from(&source.owners);
        self.placeholders.copy_from(&source.placeholders);
    }
}
