//! Reaching the live objects: look-ups and passes.

use core::convert::identity;
use core::iter::FusedIterator;
use core::mem;
use core::ops::{Index, IndexMut};

use super::Pool;
use crate::error::HandleError;
use crate::handle::{Handle, RawHandle};
use crate::passes::passes;
use crate::passes::walk::take_front;
use crate::slots::SlotTable;
use crate::slots::lookup::{Others, borrow_disjoint, look_ups};

/// # Look-ups
impl<T> Pool<T> {
    /// The number of live objects.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// assert_eq!(pool.len(), 2);
    /// ```
    #[must_use]
    pub fn len(&self) -> usize {
        self.ledger.len()
    }

    /// The object that `handle` names, or `None` if it is not live.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// assert_eq!(pool.get(a), Some(&1));
    /// ```
    #[must_use]
    pub fn get(&self, handle: Handle<T>) -> Option<&T> {
        if self.contains(handle) { self.objects.values().get(handle.index()) } else { None }
    }

    /// The object that `handle` names, mutably, or `None` if it is not live.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// if let Some(number) = pool.get_mut(a) {
    ///     *number += 10;
    /// }
    /// assert_eq!(pool[a], 11);
    /// ```
    #[must_use]
    pub fn get_mut(&mut self, handle: Handle<T>) -> Option<&mut T> {
        if self.contains(handle) { self.objects.values_mut().get_mut(handle.index()) } else { None }
    }

    /// Borrows one object mutably, together with all the [`Others`].
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// [`HandleError::Stale`], or the other [`HandleError`] that says why the handle is not live.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// let (first, others) = pool.get_with_others(a)?;
    /// for (_, other) in others.iter() {
    ///     *first += other;
    /// }
    /// assert_eq!(pool[a], 3);
    /// # Ok::<(), spawnpool::HandleError>(())
    /// ```
    pub fn get_with_others(
        &mut self,
        handle: Handle<T>,
    ) -> Result<(&mut T, Others<'_, T>), HandleError> {
        let slot = self.ledger.find(handle.raw)?;
        Ok(Others::among_objects(self.ledger.slots(), self.objects.values_mut(), slot))
    }

    /// Borrows several objects mutably at once.
    ///
    /// Cost: O(N²), to compare the handles.
    ///
    /// # Errors
    ///
    /// [`HandleError::Repeated`] if a handle is given twice, or why one is not live.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pool = spawnpool::Pool::<usize>::with_capacity(2);
    /// let [a, b] = [1, 2].map(|number| pool.spawn(|new| *new = number).unwrap());
    /// let [first, second] = pool.get_disjoint_mut([a, b]).unwrap();
    /// std::mem::swap(first, second);
    /// assert_eq!(pool[a], 2);
    /// ```
    pub fn get_disjoint_mut<const N: usize>(
        &mut self,
        handles: [Handle<T>; N],
    ) -> Result<[&mut T; N], HandleError> {
        let find = |handle| self.ledger.find(handle);
        borrow_disjoint(self.objects.values_mut(), handles, find)
    }

    pub(super) fn slots(&self) -> &SlotTable {
        self.ledger.slots()
    }

    fn why_refused(&self, handle: RawHandle) -> HandleError {
        self.ledger.why_refused(handle)
    }
}

look_ups!(Pool, example!());

/// Panics if the handle is not live, showing the handle and why it was refused. After
/// [`record_callers`](Pool::record_callers), it also shows the line that released the object.
impl<T> Index<Handle<T>> for Pool<T> {
    type Output = T;

    #[track_caller]
    fn index(&self, handle: Handle<T>) -> &T {
        match self.get(handle) {
            Some(object) => object,
            None => self.ledger.cannot_index(handle.raw),
        }
    }
}

impl<T> IndexMut<Handle<T>> for Pool<T> {
    #[track_caller]
    fn index_mut(&mut self, handle: Handle<T>) -> &mut T {
        if !self.contains(handle) {
            self.ledger.cannot_index(handle.raw);
        }
        &mut self.objects.values_mut()[handle.index()]
    }
}

passes!(Pool, T, identity, identity, example!());

impl<T> Pool<T> {
    /// Calls `visitor` with the whole pool and the handle of each live object, in slot order.
    ///
    /// The visitor may read other objects, release any and spawn more, and each change takes effect
    /// at once. The visit skips an object that is released or suspended before its turn. It also skips
    /// an object that is spawned or resumed during the visit, even in a reused slot.
    ///
    /// - A nested visit follows the same rules, and skips whatever was spawned since the outermost
    ///   one began.
    /// - A panic ends the visit, and keeps the changes made so far.
    /// - Replacing the pool, by assignment, `clone_from` or `restore`, ends the visit.
    ///
    /// Cost: a [pass](Self::iter), and no allocation. [`retain`](Self::retain) is faster, where
    /// each object decides only its own fate.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut slimes = spawnpool::Pool::<u32>::with_capacity(8);
    /// slimes.spawn(|size| *size = 4)?;
    ///
    /// slimes.visit(|slimes, slime| {
    ///     let half = slimes[slime] / 2;
    ///     slimes.release(slime).unwrap();
    ///     slimes.spawn_batch(0..2, |_, size, _| *size = half);
    /// });
    /// assert!(slimes.values().eq(&[2, 2]));
    /// # Ok::<(), spawnpool::SpawnError>(())
    /// ```
    ///
    /// # A spawn that recycles the object being visited
    ///
    /// At a recycling limit, the oldest may be the one in your hands, and indexing with its handle then panics.
    /// Finish with it before you spawn, or protect it:
    ///
    /// ```
    /// use spawnpool::{Prefab, WhenFull};
    ///
    /// let mut flames = Prefab::new("flame", || 0).limit(2, WhenFull::RecycleOldest).build()?;
    /// let flame = flames.prefab("flame")?;
    /// flames.spawn_batch([8, 2], |_, heat, start| *heat = start);
    ///
    /// flames.visit(|flames, parent| {
    ///     let half = flames[parent] / 2;
    ///     // Of equal ranks the oldest goes, and `None` is spared.
    ///     let any_other = |handle, _: &_| (handle != parent).then_some(());
    ///     if flames.spawn_evicting(flame, any_other, |heat| *heat = half).is_ok() {
    ///         flames[parent] -= half;
    ///     }
    /// });
    /// assert!(flames.values().eq(&[4, 4]));
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn visit(&mut self, mut visitor: impl FnMut(&mut Self, Handle<T>)) {
        let (visit, mut ahead) = self.ledger.begin_visit();
        while let Some(slot) = self.ledger.next_to_visit(&visit, &mut ahead) {
            if let Some(handle) = self.handle_at(slot) {
                visitor(self, handle);
            }
        }
    }

    fn walk(&self) -> Walk<'_, T> {
        Walk::new(self.ledger.slots(), self.objects.values(), self.len())
    }

    fn walk_mut(&mut self) -> WalkMut<'_, T> {
        let live = self.len();
        WalkMut::new(self.ledger.slots(), self.objects.values_mut(), live)
    }
}

/// # Slices
///
/// A `Pool<()>` gives handles, limits and lifetimes to arrays of your own. Size them by
/// [`slot_count`](Self::slot_count), and use each run of slots as a range of those arrays.
impl<T> Pool<T> {
    /// Each unbroken run of live objects, with the slot of its first, in slot order. No run is
    /// empty, and no two touch.
    ///
    /// Cost: O(runs), plus one read for every 64 live objects and every 4,096 slots.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u8>::with_capacity(4);
    /// pool.spawn_batch(1..=4, |_, object, number| *object = number);
    /// pool.retain(|_, number| *number != 2);
    ///
    /// let mut buffer = vec![0; pool.slot_count()];
    /// for (first, run) in pool.slices() {
    ///     buffer[first..][..run.len()].copy_from_slice(run);
    /// }
    /// assert_eq!(buffer, [1, 0, 3, 4]);
    /// ```
    pub fn slices(&self) -> impl FusedIterator<Item = (usize, &[T])> + Clone {
        let objects = self.objects.values();
        self.ledger.slots().live().runs().map(move |run| (run.start, &objects[run]))
    }

    /// [`slices`](Self::slices), mutably, at the same cost.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u8>::with_capacity(4);
    /// pool.spawn_batch(0..3, |_, _, _| {});
    /// pool.slices_mut().for_each(|(_, run)| run.fill(7));
    /// assert!(pool.values().eq(&[7, 7, 7]));
    /// ```
    pub fn slices_mut(&mut self) -> impl FusedIterator<Item = (usize, &mut [T])> {
        let mut rest = self.objects.values_mut();
        let mut rest_start = 0;
        self.ledger.slots().live().runs().map(move |run| {
            take_front(&mut rest, run.start - mem::replace(&mut rest_start, run.end));
            (run.start, take_front(&mut rest, run.len()))
        })
    }
}
