//! [`Pool`], and its iterators.

pub(crate) mod age;
mod copy;
pub(crate) mod events;
mod grow;
pub(crate) mod prefabs;
mod release;
pub(crate) mod report;
mod spawn;
pub(crate) mod stats;
pub(crate) mod stock;
pub(crate) mod time;
pub(crate) mod timers;
mod visit;

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::convert::identity;

use self::age::AgeLinks;
use self::events::Event;
use self::stock::Stocks;
use self::timers::Timers;
use self::visit::Visits;
use crate::access::common_access;
use crate::error::PrefabError;
use crate::handle::Handle;
use crate::prefab::Prefab;
use crate::slots::Slots;
use crate::slots::generation::Origin;

/// Objects that are reused in place, behind handles that are checked.
///
/// A released object is not dropped but *parked* in its slot, buffers and all, until a spawn needs
/// it. Build a pool from a [`Prefab`], and [`register`](Self::register) more if they share the type.
///
/// A pool is `Send` and `Sync` where `T` is.
///
/// # Examples
///
/// ```
/// # use spawnpool::Prefab;
/// let mut labels = Prefab::new("label", || String::with_capacity(16))
///     .prewarm(8)
///     .on_spawn(String::clear)
///     .build()?;
///
/// let first = labels.spawn(|text| text.push_str("+100"))?;
/// labels.release(first)?;
/// let second = labels.spawn(|text| text.push_str("miss"))?; // the same buffer
///
/// assert_eq!(labels.get(first), None);
/// assert_eq!(labels[second], "miss");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Pool<T> {
    /// Every cell holds a valid object: live, parked, or left in a retired slot.
    pub(crate) slots: Slots<T>,
    pub(crate) stocks: Stocks<T>,
    /// The most objects that were live at once, of all prefabs together.
    pub(crate) peak: usize,
    pub(crate) now: u64,
    /// Which of the next three tables span the slots. The others are empty.
    pub(crate) uses: Tables,
    pub(crate) owners: Owners,
    pub(crate) ages: AgeLinks,
    pub(crate) timers: Timers,
    events: Option<VecDeque<Event<T>>>,
    visits: Visits,
    /// Derived from the rest by `choose_paths`.
    fast: FastPaths,
}

/// The optional tables that have an entry for each slot.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tables {
    owners: bool,
    ages: bool,
    pub(crate) timers: bool,
}

impl Tables {
    fn with<T>(self, prefab: &Prefab<T>) -> Self {
        Self {
            ages: self.ages || prefab.policy.recycles(),
            timers: self.timers || prefab.policy.lifetime.is_some(),
            ..self
        }
    }
}

/// Whether a spawn or a release concerns only the slot table and the first free list.
#[derive(Clone, Copy, Default)]
struct FastPaths {
    spawn: bool,
    release: bool,
}

/// The prefab of each slot. It is empty while the pool has only one.
#[derive(Default)]
pub(crate) struct Owners(Vec<u32>);

impl Owners {
    #[inline]
    pub(crate) fn of(&self, index: usize) -> usize {
        self.0.get(index).map_or(0, |&prefab| prefab as usize)
    }

    pub(crate) fn set(&mut self, index: usize, prefab: usize) {
        if let Some(owner) = self.0.get_mut(index) {
            *owner = prefab as u32;
        }
    }
}

impl<T> Prefab<T> {
    /// Makes a pool with this as its first prefab, and prewarms it. The pool takes the prefab's
    /// name, which sets [which handles it refuses](Handle#handles-from-elsewhere).
    ///
    /// Cost: O(prewarm) calls of the factory.
    ///
    /// # Errors
    ///
    /// The settings contradict each other, or ask for more than handles can name or the allocator
    /// can give. The factory has not run.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Prefab, WhenFull};
    /// assert!(Prefab::new("orc", || 0).prewarm(9).limit(8, WhenFull::Reject).build().is_err());
    /// ```
    pub fn build(self) -> Result<Pool<T>, PrefabError> {
        self.check()?;
        let (origin, prewarm) = (Origin::of_name(&self.name), self.policy.prewarm);
        let uses = Tables::default().with(&self);
        let mut pool = Pool::without_slots(Stocks::new(self), origin, uses);
        pool.prewarm_stock(0, prewarm, identity)?;
        Ok(pool)
    }
}

impl<T> Pool<T> {
    /// A pool with `capacity` default objects prewarmed, no limit and no hooks. Its one prefab is
    /// named `"default"`.
    ///
    /// Cost: O(capacity).
    ///
    /// # Panics
    ///
    /// Where [`Prefab::build`] would fail.
    ///
    /// # Examples
    ///
    /// ```
    /// assert_eq!(spawnpool::Pool::<String>::with_capacity(64).stats().parked, 64);
    /// ```
    #[must_use]
    #[track_caller]
    pub fn with_capacity(capacity: usize) -> Self
    where
        T: Default + 'static,
    {
        match Prefab::new("default", T::default).prewarm(capacity).build() {
            Ok(pool) => pool,
            Err(error) => panic!("{error}"),
        }
    }

    fn without_slots(stocks: Stocks<T>, origin: Origin, uses: Tables) -> Self {
        let mut pool = Self {
            slots: Slots::new(origin),
            stocks,
            peak: 0,
            now: 0,
            uses,
            owners: Owners::default(),
            ages: AgeLinks::default(),
            timers: Timers::default(),
            events: None,
            visits: Visits::new(),
            fast: FastPaths::default(),
        };
        pool.choose_paths();
        pool
    }

    #[inline]
    fn live_count(&self) -> usize {
        self.stocks.live()
    }

    #[inline]
    fn look_up(&self, handle: Handle<T>) -> Option<&T> {
        if self.contains(handle) { self.slots.cells.get(handle.index()) } else { None }
    }

    #[inline]
    fn look_up_mut(&mut self, handle: Handle<T>) -> Option<&mut T> {
        if self.contains(handle) { self.slots.cells.get_mut(handle.index()) } else { None }
    }

    /// A pool with this one's prefabs and options, and no slots.
    pub(crate) fn blank(&self) -> Self {
        let origin = Origin::of_name(&self.stocks.first.prefab.name);
        let mut blank = Self::without_slots(self.stocks.blank(), origin, self.uses);
        blank.events =
            self.events.as_ref().map(|events| VecDeque::with_capacity(events.capacity()));
        blank.choose_paths();
        blank
    }

    /// Call this after changing anything that it reads. A path wrongly left off is only slower.
    pub(crate) fn choose_paths(&mut self) {
        let Tables { owners, ages, timers } = self.uses;
        let bare = !(owners || ages || timers || self.events.is_some());
        let first = &self.stocks.first;
        // A save can bring more objects than the limit allows, if some are parked.
        let within_limit = first.free.usable() <= first.prefab.policy.most_live();
        self.fast = FastPaths {
            spawn: bare
                && within_limit
                && first.prefab.on_spawn.is_none()
                && !self.visits.is_running(),
            release: bare && first.prefab.on_release.is_none(),
        };
    }
}

common_access!(
    Pool<T>,
    identity,
    identity,
    "pool",
    "# Examples\n\n```\nlet mut pool = spawnpool::Pool::<usize>::with_capacity(2);
let [a, b] = [1, 2].map(|number| pool.spawn(|object| *object = number).unwrap());\n"
);

/// The same as `Pool::with_capacity(0)`.
impl<T: Default + 'static> Default for Pool<T> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

/// Runs `on_destroy` on every object, live or parked, and no other hook.
impl<T> Drop for Pool<T> {
    fn drop(&mut self) {
        for (index, object) in self.slots.cells.iter_mut().enumerate() {
            self.stocks[self.owners.of(index)].run_on_destroy(object);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::WhenFull;

    fn paths(pool: &Pool<u8>) -> (bool, bool) {
        (pool.fast.spawn, pool.fast.release)
    }

    /// No result shows a path wrongly left off, only the benchmarks.
    #[test]
    fn a_pool_keeps_each_fast_path_that_its_options_allow() {
        let prefab = || Prefab::new("a", || 0).prewarm(2).limit(2, WhenFull::Reject);
        assert_eq!(paths(&prefab().on_spawn(|_| {}).build().unwrap()), (false, true));
        assert_eq!(paths(&prefab().on_release(|_, _| {}).build().unwrap()), (true, false));

        let mut pool = prefab().on_destroy(|_| {}).build().unwrap();
        pool.spawn(|_| {}).unwrap();
        assert!(pool.register(Prefab::new("b", || 0).lifetime(1).prewarm(usize::MAX)).is_err());
        pool.visit(|pool, _| assert_eq!(paths(pool), (false, true)));
        assert_eq!([paths(&pool), paths(&pool.clone())], [(true, true); 2]);
    }
}
