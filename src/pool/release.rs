//! Parking live objects.

use super::Pool;
use super::events::Event;
use super::prefabs::PrefabId;
use crate::error::{HandleError, PrefabError};
use crate::handle::Handle;
use crate::prefab::Cause;

/// # Releasing
impl<T> Pool<T> {
    /// Parks an object with its own prefab, makes its handle stale, and runs `on_release`.
    ///
    /// Cost: O(1), and no allocation. A deadline adds O(log timers).
    ///
    /// # Errors
    ///
    /// The handle is not live, and the error says why. No hook has run.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(1);
    /// let handle = pool.spawn(|_| {})?;
    /// assert!(pool.release(handle).is_ok());
    /// assert!(pool.release(handle).is_err());
    /// # Ok::<(), spawnpool::SpawnError>(())
    /// ```
    #[inline]
    pub fn release(&mut self, handle: Handle<T>) -> Result<(), HandleError> {
        let index = self.slots.find(handle.raw)?;
        self.release_at(index, Cause::Released);
        Ok(())
    }

    /// Releases every live object. It goes from the last slot down, so that the next spawns fill
    /// the pool from the front.
    ///
    /// Cost: a [pass](Self::iter), and a release for each object. A pool with one prefab and no
    /// `on_release`, age order, timers or events releases 64 at a time.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// pool.spawn_batch(0..8, |_, _, _| {});
    /// pool.release_all();
    /// assert_eq!(pool.stats().parked, 8);
    /// ```
    pub fn release_all(&mut self) {
        if self.fast.release {
            self.slots.vacate_all(&mut self.stocks.first.free);
        } else {
            self.release_from_last(None);
        }
    }

    /// [`release_all`](Self::release_all) for the objects of one prefab.
    ///
    /// Cost: a [pass](Self::iter) over all prefabs, and a release for each of its objects.
    ///
    /// # Errors
    ///
    /// `prefab` is from another pool.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let ghost = enemies.register(spawnpool::Prefab::new("ghost", || 5))?;
    /// enemies.spawn_from(ghost, |_| {})?;
    /// enemies.release_all_of(ghost)?;
    /// assert!(enemies.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn release_all_of(&mut self, prefab: PrefabId<T>) -> Result<(), PrefabError> {
        self.release_from_last(Some(self.stock_of(prefab)?));
        Ok(())
    }

    fn release_from_last(&mut self, only: Option<usize>) {
        let mut end = self.slots.count();
        while let Some(word) = self.slots.live().previous_word(end) {
            end = word.base;
            for index in word.rev() {
                if only.is_none_or(|stock| stock == self.owners.of(index)) {
                    self.release_at(index, Cause::Released);
                }
            }
        }
    }

    /// Shows `keep` each live object once, in slot order, and at once releases those for which it
    /// returns `false`.
    ///
    /// Cost: a [pass](Self::iter), and a release for each object that goes.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut fuses = spawnpool::Pool::<u32>::with_capacity(8);
    /// fuses.spawn_batch([1, 5], |_, frames, n| *frames = n);
    /// fuses.retain(|_, frames| {
    ///     *frames -= 1;
    ///     *frames > 0
    /// });
    /// assert!(fuses.values().eq(&[4]));
    /// ```
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(Handle<T>, &mut T) -> bool) {
        let mut sweep = self.slots.sweep();
        while let Some(index) = self.slots.next_rejected(&mut sweep, &mut keep) {
            self.release_at(index, Cause::Released);
        }
    }

    /// Every release of a single object.
    #[inline]
    pub(super) fn release_at(&mut self, index: usize, cause: Cause) {
        if self.fast.release {
            self.slots.vacate(index, &mut self.stocks.first.free);
        } else {
            self.release_with_books(index, cause);
        }
    }

    #[inline(never)]
    fn release_with_books(&mut self, index: usize, cause: Cause) {
        self.record(Event::Released { handle: self.slots.handle(index), cause });
        self.timers.cancel(index);
        let owner = self.owners.of(index);
        let stock = &mut self.stocks[owner];
        if stock.prefab.policy.recycles() {
            self.ages.unlink(&mut stock.by_age, index);
        }
        self.stocks.give_back(owner, &mut self.slots, index);
        // Last, so that a panic in it finds the release complete.
        self.stocks[owner].run_on_release(&mut self.slots.cells[index], cause);
    }
}
