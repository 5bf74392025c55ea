//! A pool's prefabs: which there are, which are registered, and in what order.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::{Index, IndexMut};
use core::sync::atomic::{AtomicUsize, Ordering};

use hashbrown::HashTable;

use super::prefab::{Peak, PrefabState};
use crate::error::PrefabError;
use crate::handle::{RawHandle, hash_name, long_hash_name};
use crate::report::Stats;
use crate::support::copy_table;

/// A prefab's place among all that its pool has ever had. It never changes, so ids can hold it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PrefabIndex(u32);

impl PrefabIndex {
    pub(super) const ZERO: Self = Self(0);

    /// Memory runs out long before 2³² prefabs, each of which allocates.
    fn new(position: usize) -> Self {
        Self(position as u32)
    }

    pub(crate) fn get(self) -> usize {
        let Self(position) = self;
        position as usize
    }
}

/// A prefab that is not dormant. Whatever gives a prefab objects, or counts against it, takes one of
/// these, so no path can forget to [wake](super::Ledger::wake) it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Awake(PrefabIndex);

impl Awake {
    pub(super) fn index(self) -> PrefabIndex {
        let Self(index) = self;
        index
    }
}

/// Numbers the registrations of a multi-pool. Its pools share it, since a prefab can wake while its
/// pool is borrowed.
#[derive(Default)]
pub(crate) struct Sequence(AtomicUsize);

impl Sequence {
    fn next(&self) -> usize {
        self.0.fetch_add(1, Ordering::Relaxed)
    }

    /// Makes its numbers follow those that `other` has given.
    pub(crate) fn catch_up(&self, other: &Self) {
        self.0.fetch_max(other.next(), Ordering::Relaxed);
    }
}

/// `clone_from`, without its two atomic operations if both have the same value already.
fn share<X>(own: &mut Option<Arc<X>>, source: &Option<Arc<X>>) {
    if own.as_ref().map(Arc::as_ptr) != source.as_ref().map(Arc::as_ptr) {
        own.clone_from(source);
    }
}

/// The live and suspended objects of all prefabs together.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    taken: usize,
    peak: Peak,
}

impl Totals {
    pub(super) const fn new(taken: usize, peak: usize) -> Self {
        Self { taken, peak: Peak::of(peak) }
    }

    pub(super) fn note_spawns(&mut self, count: usize, last: RawHandle) {
        self.taken += count;
        self.peak.note_spawn(self.taken, last);
    }

    pub(super) fn note_releases(&mut self, count: usize) {
        self.taken -= count;
    }

    pub(super) fn note_abort(&mut self, handle: RawHandle) {
        self.note_releases(1);
        self.peak.note_abort(handle);
    }
}

/// A table picks its place by the low bits of a hash, and the best bits of a name's are the high ones.
fn spread(hash: u64) -> u64 {
    hash ^ hash >> 32
}

/// A rewind takes back the registrations that were made since its checkpoint. Those prefabs are
/// *dormant*: their ids and names still find them, but they have no objects and are not in `order`.
/// One that is used again joins the end of `order`, as a new registration would.
#[derive(Default)]
pub(crate) struct Prefabs {
    states: Vec<PrefabState>,
    /// Copies share it until one of them adds a prefab. One that was read from a save has none.
    by_name: Option<Arc<HashTable<PrefabIndex>>>,
    /// The registered prefabs. It has room for all.
    order: Vec<PrefabIndex>,
    /// The first of `order`, or of the last one that had any.
    first: PrefabIndex,
    /// Whether `order` has ever been other than 0, 1, 2 and so on. That takes a rewind: register a and b,
    /// rewind past both, and use b first. Until then, a checkpoint with another order is surely from
    /// another build, and this build's order must win. From then on it may be this pool's own.
    was_reordered: bool,
    /// Kept only while there are several states, so that a lone prefab counts each spawn once.
    totals: Totals,
    pub(super) sequence: Option<Arc<Sequence>>,
}

impl Prefabs {
    pub(crate) fn get(&self, prefab: PrefabIndex) -> Option<&PrefabState> {
        self.states.get(prefab.get())
    }

    /// The registered prefabs, in the order of registration.
    pub(crate) fn order(&self) -> &[PrefabIndex] {
        &self.order
    }

    /// The states of the registered prefabs, in that order.
    pub(crate) fn in_order(&self) -> impl ExactSizeIterator<Item = &PrefabState> {
        self.order.iter().map(|&prefab| &self[prefab])
    }

    /// The prefab of the calls that name none.
    pub(crate) fn first(&self) -> PrefabIndex {
        self.first
    }

    /// A prefab's place in the [`order`](Self::order), unless it is dormant.
    pub(crate) fn place(&self, prefab: PrefabIndex) -> Option<usize> {
        self[prefab].place.map(|place| place as usize)
    }

    pub(super) fn is_dormant(&self, prefab: PrefabIndex) -> bool {
        self.place(prefab).is_none()
    }

    pub(crate) fn awake(&self, prefab: PrefabIndex) -> Option<Awake> {
        self.place(prefab).map(|_| Awake(prefab))
    }

    /// The prefab at `place` in the order.
    pub(super) fn at(&self, place: usize) -> Awake {
        Awake(self.order[place])
    }

    /// Every prefab, the dormant ones too.
    pub(super) fn all(&self) -> impl ExactSizeIterator<Item = PrefabIndex> + use<> {
        (0..self.states.len()).map(PrefabIndex::new)
    }

    /// The prefab called `name`, dormant or not.
    pub(crate) fn position(&self, name: &str) -> Option<PrefabIndex> {
        self.position_by_hash(name, long_hash_name(0, name))
    }

    pub(crate) fn position_by_hash(&self, name: &str, hash: u64) -> Option<PrefabIndex> {
        self.by_name.as_ref()?.find(spread(hash), |&prefab| **self[prefab].name() == *name).copied()
    }

    pub(crate) fn registered(&self, name: &str) -> Option<PrefabIndex> {
        self.position(name).filter(|&prefab| !self.is_dormant(prefab))
    }

    pub(crate) fn unknown(&self, name: &str) -> PrefabError {
        let known = self.in_order().map(|state| state.name().clone()).collect();
        PrefabError::Unknown { prefab: name.into(), known }
    }

    /// The prefab that has the name of `theirs` in `other`.
    #[inline(always)]
    pub(super) fn namesake(&self, other: &Self, theirs: PrefabIndex) -> Option<PrefabIndex> {
        let state = &other[theirs];
        let has_same_index = self.get(theirs).is_some_and(|own| own.is_same_as(state));
        if has_same_index {
            Some(theirs)
        } else {
            self.position_by_hash(state.name(), state.name_hash())
        }
    }

    fn totals(&self) -> Totals {
        match &self.states[..] {
            [only] => Totals::new(only.free.taken(), only.peak()),
            _ => self.totals,
        }
    }

    /// The objects of all prefabs that are live or suspended.
    pub(super) fn taken(&self) -> usize {
        self.totals().taken
    }

    pub(crate) fn peak(&self) -> usize {
        self.totals().peak.get()
    }

    pub(crate) fn stats(&self) -> Stats {
        Stats::sum(self.states.iter().map(PrefabState::stats), self.peak())
    }

    /// A prefab, and the totals that it must keep up if the pool has others.
    pub(super) fn with_totals(&mut self, prefab: PrefabIndex) -> (&mut PrefabState, &mut Totals) {
        (&mut self.states[prefab.get()], &mut self.totals)
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut PrefabState> {
        self.states.iter_mut()
    }

    /// The tag of a prefab called `name`.
    pub(super) fn tag_for(&self, name: &str) -> u32 {
        let new = || hash_name(self.states.first().map_or(0, PrefabState::tag), name);
        self.position(name).map_or_else(new, |own| self[own].tag())
    }

    /// Adds a prefab, or puts it in place of the one of its name, which has no objects. A new one
    /// starts dormant.
    pub(super) fn put(&mut self, mut state: PrefabState) -> PrefabIndex {
        if let Some(own) = self.position(state.name()) {
            state.take_identity_of(&self[own]);
            self[own] = state;
            return own;
        }
        let prefab = self.push(state);
        let hash_of = |prefab: &PrefabIndex| spread(self.states[prefab.get()].name_hash());
        Arc::make_mut(self.by_name.get_or_insert_default()).insert_unique(
            hash_of(&prefab),
            prefab,
            hash_of,
        );
        prefab
    }

    /// Adds a dormant prefab, which cannot be found by its name.
    pub(super) fn push(&mut self, state: PrefabState) -> PrefabIndex {
        self.totals = self.totals();
        self.states.push(state);
        self.order.reserve(self.states.len() - self.order.len());
        PrefabIndex::new(self.states.len() - 1)
    }

    /// Puts a dormant prefab at the end of the order.
    pub(super) fn add_to_order(&mut self, prefab: PrefabIndex) -> Awake {
        self.renumber(prefab);
        self.was_reordered |= prefab.get() != self.order.len();
        self.order.push(prefab);
        self.note_place(self.order.len() - 1);
        Awake(prefab)
    }

    /// Makes a prefab the latest of its multi-pool.
    pub(super) fn renumber(&mut self, prefab: PrefabIndex) {
        self[prefab].registered_at = self.sequence.as_deref().map_or(0, Sequence::next);
    }

    /// Makes the namesakes of those that `past` had registered the registered ones.
    pub(super) fn take_order(&mut self, past: &Self) {
        let namesakes = past.order.iter().map(|&theirs| self.namesake(past, theirs));
        if namesakes.eq(self.order.iter().copied().map(Some)) {
            return;
        }
        self.order.resize(past.order.len(), PrefabIndex::ZERO);
        for (place, &theirs) in past.order.iter().enumerate() {
            self.order[place] = self.namesake(past, theirs).expect("the checkpoint fits");
        }
        // The first prefab is the one that `spawn` makes, so the order matters. A checkpoint of this pool
        // must bring its order back. A save of another build must not, or `spawn` would make another
        // prefab than this build registered first. Indexes rise with registration, so unless a rewind has
        // ever upset that, sorting leaves the first kind as it is and puts the second right.
        if !self.was_reordered {
            self.order.sort_unstable();
        }
        self.note_places();
    }

    /// Whether a load must keep the saved `order`, since it may be one that this pool has had.
    ///
    /// A load of the pool's own checkpoint must give what a rewind to it gives. A load of another build's
    /// save must not change the prefab that `spawn` makes. A save does not say which it is, so this goes by
    /// what matters, the first prefab: it may only become one that `spawn` has made here before.
    pub(super) fn may_have_had(&self, order: &[PrefabIndex]) -> bool {
        self.was_reordered && order.first().is_some_and(|&first| self[first].has_been_first)
    }

    /// Puts first the prefabs that `earlier` had registered, in its order.
    pub(super) fn follow_order_of(&mut self, earlier: &Self) {
        self.order.sort_by_key(|&prefab| earlier.place(prefab).unwrap_or(usize::MAX));
        for &prefab in earlier.order() {
            self[prefab].registered_at = earlier[prefab].registered_at;
        }
        self.was_reordered = earlier.was_reordered || !self.order.is_sorted();
        self.note_places();
    }

    fn note_places(&mut self) {
        self.states.iter_mut().for_each(|state| state.place = None);
        (0..self.order.len()).for_each(|place| self.note_place(place));
    }

    fn note_place(&mut self, place: usize) {
        let prefab = self.order[place];
        self[prefab].place = Some(place as u32);
        self[prefab].has_been_first |= place == 0;
        self.first = self.order[0];
    }

    pub(super) fn set_totals(&mut self, totals: Totals) {
        self.totals = totals;
    }

    /// Empties the free lists. Handles may now repeat, so each peak forgets which one raised it.
    pub(super) fn restart(&mut self) {
        self.totals = Totals::new(0, self.peak());
        for state in &mut self.states {
            state.free.reset(0, 0, []);
            state.set_peak(state.peak());
        }
    }

    /// The same prefabs, with no objects.
    pub(super) fn emptied(&self) -> Self {
        let mut emptied = Self::default();
        emptied.states = self.states.iter().map(PrefabState::emptied).collect();
        emptied.copy_order_from(self);
        emptied
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.states.resize_with(source.states.len(), PrefabState::default);
        self.states.iter_mut().zip(&source.states).for_each(|(own, source)| own.copy_from(source));
        self.copy_order_from(source);
        self.totals = source.totals;
    }

    fn copy_order_from(&mut self, source: &Self) {
        let Self { states, by_name, order, first, was_reordered, totals: _, sequence } = self;
        share(by_name, &source.by_name);
        share(sequence, &source.sequence);
        order.reserve(states.len().saturating_sub(order.len()));
        copy_table(order, &source.order);
        *first = source.first;
        *was_reordered = source.was_reordered;
    }
}

impl From<Awake> for PrefabIndex {
    #[inline]
    fn from(prefab: Awake) -> Self {
        prefab.index()
    }
}

impl<I: Into<PrefabIndex>> Index<I> for Prefabs {
    type Output = PrefabState;

    fn index(&self, prefab: I) -> &PrefabState {
        &self.states[prefab.into().get()]
    }
}

impl<I: Into<PrefabIndex>> IndexMut<I> for Prefabs {
    fn index_mut(&mut self, prefab: I) -> &mut PrefabState {
        &mut self.states[prefab.into().get()]
    }
}
