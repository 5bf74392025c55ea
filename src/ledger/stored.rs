//! What the ledger knows of the objects that a pool stores.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::{AtomicUsize, Ordering};

use super::numbers::Numbers;
use super::{PrefabIndex, Store};
use crate::slots::{Bitset, SlotTable, WORD, Word, bits_where};
use crate::support::{Table, copy_table, finally, front};

/// A pool stores one object for each slot, and then any that a rewind has left past the end.
///
/// An object in an unloaded slot or past the end counts for no prefab. It is a *leftover*, which its
/// maker reuses when it grows, or a *filler*, which no hook sees: a default, or a destroyed object.
#[derive(Default)]
pub(super) struct StoredObjects {
    len: usize,
    /// Empty while the pool has only one prefab. A filler has the owner of what it replaced.
    owners: Vec<PrefabIndex>,
    fillers: Bitset,
    originals: Originals,
    pub(super) numbers: Numbers,
    /// By prefab, its objects and its leftovers.
    counts: Vec<usize>,
    /// It changes whenever an object ceases to be stored, so a checkpoint can tell that some have.
    departures: usize,
}

impl StoredObjects {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The prefab of a slot that has one.
    pub(super) fn owner(&self, slot: usize) -> PrefabIndex {
        if slot < self.owners.len() { self.owners[slot] } else { PrefabIndex::ZERO }
    }

    /// The slots of `word` that belong to `prefab`.
    pub(super) fn owned_by(&self, prefab: PrefabIndex, word: Word) -> Word {
        let bits = match self.owners.get(word.base..).and_then(<[_]>::first_chunk::<WORD>) {
            Some(owners) => bits_where(|slot| owners[slot] == prefab),
            None => bits_where(|slot| self.owner(word.base + slot) == prefab),
        };
        Word { bits: word.bits & bits, ..word }
    }

    /// The prefab whose object is stored at `slot`, unless that is a filler or there is none.
    #[inline]
    pub(super) fn maker(&self, slot: usize) -> Option<PrefabIndex> {
        (slot < self.len && !self.fillers.contains(slot)).then(|| self.owner(slot))
    }

    /// The [`maker`](Self::maker) whose hooks an object gets at its end. A copy gets none.
    pub(super) fn maker_of_original(&self, slot: usize) -> Option<PrefabIndex> {
        self.maker(slot).filter(|_| self.originals.has(slot))
    }

    /// The number of objects whose maker is `prefab`.
    pub(super) fn count_of(&self, prefab: PrefabIndex) -> usize {
        self.counts[prefab.get()]
    }

    pub(super) fn set_prefab_count(&mut self, prefabs: usize) {
        self.counts.resize(prefabs, 0);
    }

    /// Notes that a new object is stored at `slot`, which may be the next new one. `None` is a filler.
    #[inline]
    pub(super) fn set_maker(&mut self, slot: usize, maker: Option<PrefabIndex>) {
        self.uncount(slot);
        if let Some(maker) = maker {
            self.counts[maker.get()] += 1;
            self.set_owner(slot, maker);
            self.originals.note_built(slot..slot + 1);
            self.numbers.note_built(slot..slot + 1);
        } else {
            self.originals.forget(slot);
        }
        self.fillers.set(slot, maker.is_none());
        self.len = self.len.max(slot + 1);
    }

    /// Notes that `count` objects of `maker` are now stored after the others.
    pub(super) fn push(&mut self, maker: PrefabIndex, count: usize) {
        let slots = self.len..self.len + count;
        self.fillers.clear_from(slots.start);
        self.counts[maker.get()] += count;
        self.len = slots.end;
        self.originals.note_built(slots.clone());
        self.numbers.note_built(slots.clone());
        self.owners.get_mut(slots).unwrap_or_default().fill(maker);
    }

    #[inline]
    fn uncount(&mut self, slot: usize) {
        if let Some(maker) = self.maker(slot) {
            self.counts[maker.get()] -= 1;
            self.note_departure();
        }
    }

    fn note_departure(&mut self) {
        self.departures = self.departures.wrapping_add(1);
    }

    /// Whether any object has gone since `earlier` [copied its owners](Self::copy_owners).
    pub(super) fn has_lost_any_since(&self, earlier: &Self) -> bool {
        self.departures != earlier.departures
    }

    /// Makes two stored objects trade places.
    pub(super) fn swap(&mut self, a: usize, b: usize, store: &mut dyn Store) {
        if a == b {
            return;
        }
        if !self.owners.is_empty() {
            self.owners.swap(a, b);
        }
        let a_is_filler = self.fillers.contains(a);
        self.fillers.set(a, self.fillers.contains(b));
        self.fillers.set(b, a_is_filler);
        self.originals.swap(a, b);
        self.numbers.swap(a, b);
        store.swap(a, b);
    }

    /// Makes a filler of an object that counts for no prefab. It is dropped if a default can replace it.
    pub(super) fn destroy(&mut self, slot: usize, store: &mut dyn Store) {
        let maker = self.maker_of_original(slot);
        self.set_maker(slot, None);
        if let Some(maker) = maker {
            store.run_on_destroy(slot, maker);
        }
        store.put_default(slot);
    }

    /// Runs `on_destroy` on the objects from `first` on.
    pub(super) fn run_on_destroy(&self, first: usize, store: &mut dyn Store) {
        for slot in first..self.len {
            if let Some(maker) = self.maker_of_original(slot) {
                store.run_on_destroy(slot, maker);
            }
        }
    }

    /// Destroys and drops the objects from `end` on. If a hook panics, the rest are only dropped.
    pub(super) fn destroy_from(&mut self, end: usize, store: &mut dyn Store) {
        let drop_them = |(stored, store): &mut (&mut Self, &mut dyn Store)| {
            stored.truncate(end);
            store.truncate(end);
        };
        finally(
            &mut (self, store),
            |(stored, store)| stored.run_on_destroy(end, *store),
            drop_them,
        );
    }

    fn truncate(&mut self, len: usize) {
        for slot in len..self.len {
            self.uncount(slot);
            self.originals.forget(slot);
        }
        self.len = len;
    }

    pub(super) fn tables(&mut self) -> [&mut dyn Table; 4] {
        [&mut self.owners, &mut self.fillers, &mut self.originals.serials, &mut self.numbers]
    }

    /// Destroys the originals that are not among the first `len` objects of `source`.
    pub(super) fn destroy_missing_from(
        &mut self,
        source: &Self,
        len: usize,
        store: &mut dyn Store,
    ) -> Moved {
        let owner = |slot| self.owners.get(slot).copied().unwrap_or_default();
        let destroy = |slot| store.run_on_destroy(slot, owner(slot));
        self.originals.destroy_missing_from(self.len, &source.originals, len, destroy)
    }

    /// Copies what `source` knows of its first `len` objects.
    pub(super) fn copy_from(&mut self, source: &Self, len: usize, moved: &Moved) {
        self.originals.copy_from(&source.originals, moved);
        self.numbers.copy_from(&source.numbers, len);
        self.len = source.len;
        copy_table(&mut self.owners, front(&source.owners, source.len));
        self.fillers.copy_from(&source.fillers);
        self.counts.clone_from(&source.counts);
        self.truncate(len);
        self.note_departure();
    }

    /// Copies what a checkpoint keeps: chiefly, which prefab each of the first `slots` slots belongs to.
    pub(super) fn copy_owners(&mut self, source: &Self, slots: usize) {
        copy_table(&mut self.owners, front(&source.owners, slots));
        self.departures = source.departures;
    }

    /// Notes the prefab of a slot, where no object is stored.
    pub(super) fn set_owner(&mut self, slot: usize, owner: PrefabIndex) {
        self.owners.get_mut(slot).into_iter().for_each(|own| *own = owner);
    }

    /// Whether each slot of `slots` that is in use stores an object of its owner in `wanted`.
    pub(super) fn is_sorted_as(&self, wanted: &Self, slots: &SlotTable) -> bool {
        let is_unloaded =
            |word: Word| word.bits & !slots.unloaded().bits().bits_around(word.base) == 0;
        let mut fillers = self.fillers.words().take_while(|word| word.base < slots.count());
        let [own, theirs] = [self, wanted].map(|stored| front(&stored.owners, slots.count()));
        // With no early exit, this compiles to vector comparisons.
        let differ = own.iter().zip(theirs).fold(false, |any, (a, b)| any | (a != b));
        own.len() == theirs.len() && !differ && fillers.all(is_unloaded)
    }

    /// The same prefabs, with no objects.
    pub(super) fn emptied(&self) -> Self {
        let counts = alloc::vec![0; self.counts.len()];
        Self { counts, departures: self.departures.wrapping_add(1), ..Self::default() }
    }

    pub(super) fn check(&self) {
        let mut counts = self.emptied().counts;
        (0..self.len).filter_map(|slot| self.maker(slot)).for_each(|own| counts[own.get()] += 1);
        assert_eq!(counts, self.counts);
        let identity = |slot| Some((self.maker(slot)?, self.numbers.of(slot)));
        let identities = BTreeSet::from_iter((0..self.len).filter_map(identity));
        assert_eq!(identities.len(), counts.iter().sum(), "two objects have one number");
    }
}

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

/// Which stored objects a pool has built, and which are only copies of another pool's.
///
/// A copy holds the same texture id or physics body as its original, so only the original may get the
/// hooks that free them. A `clone_from` can bring a pool copies of its own objects, which must then
/// count as originals again. So each object has a serial number, which its copies share.
///
/// It is empty unless a prefab has `on_release` or `on_destroy`. A filler has the default.
#[derive(Default)]
struct Originals {
    serials: Vec<Serial>,
}

impl Originals {
    fn has(&self, slot: usize) -> bool {
        self.serials.get(slot).is_some_and(|serial| serial.is_original())
    }

    fn note_built(&mut self, slots: Range<usize>) {
        if let Some(serials) = self.serials.get_mut(slots) {
            let first = NEXT_NUMBER.fetch_add(serials.len(), Ordering::Relaxed);
            for (count, serial) in (1..).zip(serials) {
                *serial = Serial(first.wrapping_add(count) << 1).as_original();
            }
        }
    }

    fn forget(&mut self, slot: usize) {
        self.serials.get_mut(slot).into_iter().for_each(|serial| *serial = Serial::default());
    }

    fn swap(&mut self, a: usize, b: usize) {
        if !self.serials.is_empty() {
            self.serials.swap(a, b);
        }
    }

    /// The first step of copying the first `len` objects of `source` over these `stored` ones. It shows
    /// `destroy` the slot of each original that will be gone, and returns those that will be in other slots.
    fn destroy_missing_from(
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
    fn copy_from(&mut self, source: &Self, Moved(moved): &Moved) {
        self.serials.resize(source.serials.len(), Serial::default());
        for (own, theirs) in self.serials.iter_mut().zip(source.serials.iter()) {
            let original = theirs.as_original();
            let is_own = *own == original || moved.binary_search(&original).is_ok();
            *own = if is_own { original } else { theirs.as_copy() };
        }
    }
}
