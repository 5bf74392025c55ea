//! What a pool keeps for each of its prefabs.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::iter;
use core::ops::{Index, IndexMut};

use super::age::AgeOrder;
use crate::prefab::{Cause, Prefab};
use crate::slots::generation::hash_name;
use crate::slots::{FreeList, Slots};

/// A prefab and its share of the pool.
pub(crate) struct Stock<T> {
    /// Shared with copies of the pool, since closures cannot be cloned.
    pub(crate) prefab: Arc<Prefab<T>>,
    /// A hash of the pool's name and the prefab's, by which a foreign `PrefabId` is told.
    pub(crate) tag: u32,
    pub(crate) free: FreeList,
    pub(crate) by_age: AgeOrder,
    /// The slots that hold its objects: live, parked and retired.
    pub(crate) slots: usize,
    pub(crate) counters: Counters,
}

/// The statistics that cannot be derived.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counters {
    /// Falls behind the pool's own peak while this is the only prefab.
    pub(crate) peak: usize,
    pub(crate) grown: u64,
    pub(crate) destroyed: u64,
    pub(crate) recycled: u64,
    pub(crate) rejected: u64,
}

/// Adds one to a counter, which a save may have set to anything.
#[inline]
pub(crate) fn count(counter: &mut u64) {
    *counter = counter.saturating_add(1);
}

impl<T> Stock<T> {
    fn new(prefab: Arc<Prefab<T>>, tag: u32) -> Self {
        let (free, by_age, counters) = (FreeList::new(), AgeOrder::EMPTY, Counters::default());
        Self { prefab, tag, free, by_age, slots: 0, counters }
    }

    fn blank(&self) -> Self {
        Self::new(self.prefab.clone(), self.tag)
    }

    #[inline]
    pub(crate) fn run_on_release(&self, object: &mut T, cause: Cause) {
        if let Some(hook) = &self.prefab.on_release {
            hook(object, cause);
        }
    }

    pub(crate) fn run_on_destroy(&self, object: &mut T) {
        if let Some(hook) = &self.prefab.on_destroy {
            hook(object);
        }
    }
}

/// A pool's stocks, in the order of registration. There is always a first, and the fast paths reach
/// it with no test of length or of where it is stored.
pub(crate) struct Stocks<T> {
    pub(crate) first: Stock<T>,
    rest: Vec<Stock<T>>,
    /// The live objects of `rest`. The first's are left out, so that the fast paths count nothing.
    rest_live: usize,
}

impl<T> Stocks<T> {
    pub(crate) fn new(first: Prefab<T>) -> Self {
        let tag = hash_name(0, &first.name);
        Self { first: Stock::new(Arc::new(first), tag), rest: Vec::new(), rest_live: 0 }
    }

    /// The same prefabs, with no objects.
    pub(crate) fn blank(&self) -> Self {
        Self {
            first: self.first.blank(),
            rest: self.rest.iter().map(Stock::blank).collect(),
            rest_live: 0,
        }
    }

    pub(crate) fn push(&mut self, prefab: Prefab<T>) {
        let tag = hash_name(self.first.tag, &prefab.name);
        self.rest.push(Stock::new(Arc::new(prefab), tag));
    }

    pub(crate) fn pop(&mut self) {
        self.rest.pop();
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        1 + self.rest.len()
    }

    #[inline]
    pub(crate) fn live(&self) -> usize {
        self.first.free.taken() + self.rest_live
    }

    /// Pops a stock's next free slot, which it must have. Only the first's may be popped directly.
    #[inline]
    pub(crate) fn take(&mut self, stock: usize) {
        self[stock].free.pop();
        self.rest_live += usize::from(stock != 0);
    }

    /// Vacates a slot that came from [`take`](Self::take).
    #[inline]
    pub(crate) fn give_back(&mut self, stock: usize, slots: &mut Slots<T>, index: usize) {
        slots.vacate(index, &mut self[stock].free);
        self.rest_live -= usize::from(stock != 0);
    }

    /// Call this after replacing free lists.
    pub(crate) fn recount(&mut self) {
        self.rest_live = self.rest.iter().map(|stock| stock.free.taken()).sum();
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Stock<T>> {
        iter::once(&self.first).chain(&self.rest)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Stock<T>> {
        iter::once(&mut self.first).chain(&mut self.rest)
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.iter().position(|stock| *stock.prefab.name == *name)
    }

    /// Becomes a copy of `source`. If the prefabs differ, it returns the old ones, since dropping
    /// their closures is the caller's code.
    pub(crate) fn copy_from(&mut self, source: &Self) -> Option<Self> {
        let prefab = |stock: &Stock<T>| Arc::as_ptr(&stock.prefab);
        let same_prefabs = self.iter().map(prefab).eq(source.iter().map(prefab));
        let replaced = (!same_prefabs).then(|| core::mem::replace(self, source.blank()));
        for (stock, source) in self.iter_mut().zip(source.iter()) {
            stock.free.copy_from(&source.free);
            (stock.by_age, stock.slots, stock.counters) =
                (source.by_age, source.slots, source.counters);
        }
        self.recount();
        replaced
    }
}

impl<T> Index<usize> for Stocks<T> {
    type Output = Stock<T>;

    #[inline]
    fn index(&self, index: usize) -> &Stock<T> {
        if index == 0 { &self.first } else { &self.rest[index - 1] }
    }
}

impl<T> IndexMut<usize> for Stocks<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut Stock<T> {
        if index == 0 { &mut self.first } else { &mut self.rest[index - 1] }
    }
}
