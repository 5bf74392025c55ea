//! A pool's prefabs: their ids, counts, sizes and policies.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use core::panic::Location;

use super::Pool;
use crate::error::{PrefabError, ReserveError};
use crate::handle::Handle;
use crate::ledger::{PrefabIndex, Prefabs};
use crate::passes::walk::WalkMut;
use crate::policy::Policy;
use crate::prefab::Prefab;
use crate::report::{Report, Stats};
use crate::slots::SlotState;
use crate::support::{equal_by, ordered_by};

/// # Prefabs
///
/// Prefabs of one type share the pool's slots, handles and passes. Each has its own parked objects,
/// limit, age order, hooks and statistics.
impl<T> Pool<T> {
    /// Adds a prefab and prewarms it. If its factory panics, it stays registered with the objects
    /// built so far.
    ///
    /// Cost: O(prewarm) calls of the factory, plus O(slots + prefabs).
    ///
    /// # Errors
    ///
    /// As [`Prefab::build`], or [`PrefabError::Duplicate`]. The pool is unchanged.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Prefab;
    /// let mut enemies = Prefab::new("goblin", || 10).build()?;
    /// let orc = enemies.register(Prefab::new("orc", || 50).prewarm(4))?;
    /// enemies.spawn_from(orc, |_| {})?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn register(&mut self, prefab: Prefab<T>) -> Result<PrefabId<T>, PrefabError> {
        self.add_prefab(prefab, false)
    }

    fn add_prefab(
        &mut self,
        prefab: Prefab<T>,
        is_replacement: bool,
    ) -> Result<PrefabId<T>, PrefabError> {
        let (settings, recipe) = prefab.into_parts();
        let registration = self.ledger.register(settings, &mut self.objects)?;
        if is_replacement {
            registration.note_replacement(&mut self.ledger);
        }
        let index = registration.prefab();
        let _earlier_recipe = self.objects.set_recipe(index, recipe);
        registration.prewarm(&mut self.ledger, &mut self.objects)?;
        Ok(self.id_of(index))
    }

    /// Looks a prefab up, and at its first use registers the one that `make` returns for the name.
    ///
    /// Use this in a game that rolls back. After a [`rewind`](Self::rewind) to before the first
    /// use, it registers the prefab again, where [`prefab`](Self::prefab) would still find the name.
    ///
    /// Cost: O(1) and no allocation, or that of [`register`](Self::register).
    ///
    /// # Errors
    ///
    /// [`PrefabError::Misnamed`] if `make` gives its prefab another name, or as `register`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Prefab;
    /// let mut effects = Prefab::new("spark", || 0.0).build()?;
    /// for effect in ["smoke", "fire", "smoke"] {
    ///     let id = effects.get_or_register(effect, |name| Prefab::new(name, || 0.0).prewarm(8))?;
    ///     effects.spawn_from(id, |age| *age = 0.0)?;
    /// }
    /// assert_eq!(effects.prefabs().len(), 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn get_or_register(
        &mut self,
        name: &str,
        make: impl FnOnce(&str) -> Prefab<T>,
    ) -> Result<PrefabId<T>, PrefabError> {
        match self.ledger.prefabs().registered(name) {
            Some(index) => Ok(self.id_of(index)),
            None => self.register(Prefab::made_for(name, make)?),
        }
    }

    /// Looks a prefab up by its exact name. Do it once, and keep the id.
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// [`PrefabError::Unknown`], which lists the names that there are.
    ///
    /// # Examples
    ///
    /// ```
    /// let enemies = spawnpool::Prefab::new("goblin", || 10).build()?;
    /// assert!(enemies.prefab("goblin").is_ok());
    /// assert!(enemies.prefab("gobiln").unwrap_err().to_string().contains(r#"["goblin"]"#));
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn prefab(&self, name: &str) -> Result<PrefabId<T>, PrefabError> {
        let prefabs = self.ledger.prefabs();
        prefabs.position(name).map(|index| self.id_of(index)).ok_or_else(|| prefabs.unknown(name))
    }

    /// Each prefab's id and name, in the order of registration.
    ///
    /// Cost: O(1) for each, and no allocation.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Prefab;
    /// let mut enemies = Prefab::new("orc", || 50).build()?;
    /// let bat = enemies.register(Prefab::new("bat", || 5))?;
    /// assert_eq!(enemies.prefabs().last(), Some((bat, "bat")));
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn prefabs(&self) -> impl ExactSizeIterator<Item = (PrefabId<T>, &str)> + Clone {
        let prefabs = self.ledger.prefabs();
        prefabs.order().iter().map(|&index| (self.id_of(index), &**prefabs[index].name()))
    }

    /// The prefab of a live object.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut enemies = spawnpool::Prefab::new("goblin", || 10).build()?;
    /// let handle = enemies.spawn(|_| {})?;
    /// assert_eq!(enemies.prefab_of(handle), Some(enemies.prefab("goblin")?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn prefab_of(&self, handle: Handle<T>) -> Option<PrefabId<T>> {
        self.contains(handle).then(|| self.id_of(self.ledger.owner(handle.index())))
    }

    /// A prefab's name.
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let orc = enemies.register(spawnpool::Prefab::new("orc", || 50))?;
    /// assert_eq!(enemies.name_of(orc)?, "orc");
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn name_of(&self, prefab: PrefabId<T>) -> Result<&str, PrefabError> {
        Ok(self.ledger.prefabs()[self.index_of(prefab)?].name())
    }

    /// [`iter`](Self::iter) over the objects of one prefab.
    ///
    /// Cost: O(this prefab's objects), plus a short scan for every 64 slots that have a live object.
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let orc = enemies.register(spawnpool::Prefab::new("orc", || 50))?;
    /// let handle = enemies.spawn_from(orc, |_| {})?;
    /// assert!(enemies.iter_of(orc)?.eq([(handle, &50)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn iter_of(
        &self,
        prefab: PrefabId<T>,
    ) -> Result<impl DoubleEndedIterator<Item = (Handle<T>, &T)>, PrefabError> {
        Ok(self.ledger.live_of(self.index_of(prefab)?).map(|slot| self.entry(slot)))
    }

    /// [`iter_mut`](Self::iter_mut) over the objects of one prefab.
    ///
    /// Cost: a [pass](Self::iter) over the whole pool, not only this prefab's objects.
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let troll = enemies.register(spawnpool::Prefab::new("troll", || 80))?;
    /// for (_, health) in enemies.iter_mut_of(troll)? {
    ///     *health += 1;
    /// }
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn iter_mut_of(
        &mut self,
        prefab: PrefabId<T>,
    ) -> Result<impl DoubleEndedIterator<Item = (Handle<T>, &mut T)>, PrefabError> {
        let (ledger, prefab) = (&self.ledger, self.index_of(prefab)?);
        let live = self.len();
        let walk = WalkMut::new(self.ledger.slots(), self.objects.values_mut(), live);
        let own = walk.filter(move |(handle, _)| ledger.owner(handle.index()) == prefab);
        Ok(own.map(|(handle, object)| (handle.typed(), object)))
    }

    fn id_of(&self, index: PrefabIndex) -> PrefabId<T> {
        PrefabId::of(self.ledger.prefabs(), index)
    }

    pub(crate) fn index_of(&self, prefab: PrefabId<T>) -> Result<PrefabIndex, PrefabError> {
        prefab.find(self.ledger.prefabs()).ok_or(PrefabError::ForeignId)
    }
}

/// # Statistics
impl<T> Pool<T> {
    /// The counts of all prefabs together.
    ///
    /// Cost: O(prefabs).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// pool.spawn(|_| {})?;
    /// assert_eq!((pool.stats().live, pool.stats().parked), (1, 7));
    /// # Ok::<(), spawnpool::SpawnError>(())
    /// ```
    #[must_use]
    #[doc(alias = "CountActive", alias = "CountInactive", alias = "CountAll")]
    pub fn stats(&self) -> Stats {
        self.ledger.prefabs().stats()
    }

    /// The counts of one prefab.
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let orc = enemies.register(spawnpool::Prefab::new("orc", || 50).prewarm(4))?;
    /// assert_eq!(enemies.stats_of(orc)?.built, 4);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn stats_of(&self, prefab: PrefabId<T>) -> Result<Stats, PrefabError> {
        Ok(self.ledger.prefabs()[self.index_of(prefab)?].stats())
    }

    /// The settings and the counts of each prefab.
    ///
    /// Cost: O(prefabs), and one allocation. After [`record_callers`](Self::record_callers) it also
    /// passes over the live objects, and allocates for each line.
    ///
    /// # Examples
    ///
    /// ```
    /// let sparks = spawnpool::Prefab::new("spark", || 0).prewarm(64).build()?;
    /// assert_eq!(sparks.report().rows[0].stats.parked, 64);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    #[must_use]
    pub fn report(&self) -> Report {
        let rows = self.ledger.prefabs().in_order().map(|state| state.report_row());
        Report::new(rows.collect(), self.ledger.report_lines().collect())
    }
}

/// # Finding a leak, or a use after release
impl<T> Pool<T> {
    /// From now on, records the line of your program that spawns each object, and the line that
    /// releases it. This works in release builds and without `std`.
    ///
    /// - The [`report`](Self::report) then lists the live and suspended objects by the line that spawned
    ///   them, so a leak is its top row.
    /// - Indexing with a stale handle then panics with the line that released the object, and why.
    /// - [`spawned_at`](Self::spawned_at) and [`released_at`](Self::released_at) give the lines.
    ///
    /// If a helper of yours spawns for its callers, mark it `#[track_caller]` to get their lines.
    /// Call the pool's methods directly: one that is passed as a function, as in
    /// `for_each(Pool::release_all)`, has no line of yours to record.
    ///
    /// A copy of the pool has the lines too. Checkpoints and saves do not, so a rewind or a load
    /// forgets them, and recording goes on.
    ///
    /// Cost: one table of 24 bytes a slot, which grows with the pool and which `shrink` leaves. A
    /// rewind clears it, in O(slots).
    ///
    /// # Errors
    ///
    /// [`ReserveError::OutOfMemory`]. The pool is unchanged.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut sparks = spawnpool::Pool::<u32>::with_capacity(8);
    /// sparks.record_callers()?;
    /// for _ in 0..3 {
    ///     sparks.spawn(|_| {})?; // never released
    /// }
    /// let leak = &sparks.report().lines[0];
    /// assert_eq!((leak.live, leak.line), (3, line!() - 3));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "leak")]
    pub fn record_callers(&mut self) -> Result<(), ReserveError> {
        self.ledger.record_callers()
    }

    /// The line that spawned a live or suspended object. For a spawn from a queue, it is the line
    /// of [`apply_queues`](Self::apply_queues).
    ///
    /// It is `None` if the object was spawned before [`record_callers`](Self::record_callers), or
    /// before the last rewind or load.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// pool.record_callers()?;
    /// let handle = pool.spawn(|_| {})?;
    /// assert_eq!(pool.spawned_at(handle).map(|at| at.line()), Some(line!() - 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn spawned_at(&self, handle: Handle<T>) -> Option<&'static Location<'static>> {
        self.ledger.spawned_at(handle.raw)
    }

    /// The line that released a stale handle. For an object that expired, it is the line of the
    /// [`advance`](Self::advance). For one that was recycled, it is the line of the spawn that needed
    /// its place.
    ///
    /// A slot remembers only its last release, so this is `None` once a later object in the same
    /// slot has been released. It is also `None` for a release before
    /// [`record_callers`](Self::record_callers), or before the last rewind, load or restart.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// pool.record_callers()?;
    /// let handle = pool.spawn(|_| {})?;
    /// pool.release(handle)?;
    /// assert_eq!(pool.released_at(handle).map(|at| at.line()), Some(line!() - 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn released_at(&self, handle: Handle<T>) -> Option<&'static Location<'static>> {
        self.ledger.released_at(handle.raw)
    }
}

/// # Size
impl<T> Pool<T> {
    /// Builds exactly `count` more objects of the first prefab. Call it in slices behind a loading
    /// screen: the handles are the same as if they had been built at once.
    ///
    /// Cost: O(count) calls of the factory, amortized.
    ///
    /// # Errors
    ///
    /// [`PrefabError::PrewarmAboveLimit`] or [`PrefabError::NoRoom`]. No object has been built.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<String>::default();
    /// for _frame in 0..10 {
    ///     pool.prewarm(100)?;
    /// }
    /// assert_eq!(pool.stats().parked, 1000);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn prewarm(&mut self, count: usize) -> Result<(), PrefabError> {
        self.ledger.prewarm(self.ledger.prefabs().first(), count, &mut self.objects)
    }

    /// [`prewarm`](Self::prewarm) for any prefab, at the same cost.
    ///
    /// # Errors
    ///
    /// As `prewarm`, or [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut enemies = spawnpool::Pool::default();
    /// let orc = enemies.register(spawnpool::Prefab::new("orc", || 50))?;
    /// enemies.prewarm_of(orc, 20)?;
    /// assert_eq!(enemies.stats_of(orc)?.parked, 20);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn prewarm_of(&mut self, prefab: PrefabId<T>, count: usize) -> Result<(), PrefabError> {
        self.ledger.prewarm(self.index_of(prefab)?, count, &mut self.objects)
    }

    /// Builds each prefab up to its prewarm size again, as after a load, a [`trim`](Self::trim) or an
    /// [`unload`](Self::unload). Live objects count towards it.
    ///
    /// Cost: O(prefabs), and a call of the factory for each object.
    ///
    /// # Errors
    ///
    /// [`PrefabError::NoRoom`]. The prefabs before that one have been refilled.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<String>::with_capacity(100);
    /// pool.trim(0);
    /// pool.refill()?;
    /// assert_eq!(pool.stats().parked, 100);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn refill(&mut self) -> Result<(), PrefabError> {
        self.ledger.refill(&mut self.objects)
    }

    /// Gives memory back after a spike. Each prefab keeps its prewarm size, and its other parked objects
    /// are destroyed. No handle changes.
    ///
    /// A live object keeps its slot, so the pool cannot get shorter than its last live object. This call
    /// therefore also steers later spawns into the lowest slots. Call it again once the high slots have
    /// been released. It changes later handles, so peers in lockstep must call it on the same frame.
    ///
    /// A slot below a live object cannot be empty. A `T::default()` takes the destroyed object's place if
    /// the pool has a [reusing](crate::Prefab::reusing) prefab. If not, that object runs `on_destroy` now,
    /// and is dropped when its slot is used again or cut off.
    ///
    /// Four bytes stay for each slot that is cut off, so that its old handles stay stale. The event queue
    /// goes back to the capacity that you asked for.
    ///
    /// Compare [`shrink`, `unload` and `trim`](crate::manual::choosing#giving-memory-back).
    ///
    /// Cost: O(slots), or O(prefabs) if there is nothing to do. If it moves an object, or cannot cut off
    /// every spare slot yet, the pool takes 8 more bytes a slot from then on.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut sparks = spawnpool::Prefab::new("spark", || 0).prewarm(10).build()?;
    /// sparks.spawn_batch(0..1000, |_, spark, n| *spark = n);
    /// sparks.retain(|_, spark| *spark == 999);
    /// sparks.shrink(); // the last slot is still live
    ///
    /// sparks.release_all();
    /// sparks.spawn(|_| {})?;
    /// sparks.shrink();
    /// assert_eq!((sparks.len(), sparks.slot_count()), (1, 10));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "maxSize")]
    pub fn shrink(&mut self) {
        self.ledger.shrink(&mut self.objects);
    }

    /// Destroys every parked object of one prefab, wherever it lies, as when a level's assets go.
    ///
    /// A slot cannot be empty, so a `T::default()` takes each object's place: make that cheap. No hook
    /// or pass ever sees one. The next prefab to grow builds its objects in those slots, or
    /// [`shrink`](Self::shrink) removes them.
    ///
    /// Compare [`shrink`, `unload` and `trim`](crate::manual::choosing#giving-memory-back).
    ///
    /// Cost: O(slots). The first call allocates 8 bytes a slot.
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`], or [`PrefabError::NoRoom`] for those bytes. Nothing has changed.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Prefab;
    /// let mut plants = Prefab::new("tree", || vec![0_u8; 1024]).prewarm(500).build()?;
    /// let cactus = plants.register(Prefab::new("cactus", || vec![0; 64]))?;
    /// plants.spawn_from(cactus, |_| {})?;
    ///
    /// plants.unload(plants.prefab("tree")?)?;
    /// assert_eq!((plants.stats().parked, plants.stats().destroyed), (0, 500));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "Clear")]
    pub fn unload(&mut self, prefab: PrefabId<T>) -> Result<(), PrefabError>
    where
        T: Default,
    {
        let prefab = self.index_of(prefab)?;
        self.objects.default = Some(T::default);
        self.ledger.unload(prefab, &mut self.objects)
    }

    /// Destroys parked objects from the last slot down, and gives back their memory. It stops when only
    /// `keep` objects are parked in all, or when it comes to a slot that is in use.
    ///
    /// It moves nothing, so one live object in a high slot keeps all the slots before it. It also ignores
    /// prewarm sizes. In play, prefer [`shrink`](Self::shrink).
    ///
    /// Compare [`shrink`, `unload` and `trim`](crate::manual::choosing#giving-memory-back).
    ///
    /// Cost: O(slots).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<String>::with_capacity(1000);
    /// pool.trim(10);
    /// assert_eq!((pool.stats().parked, pool.stats().destroyed), (10, 990));
    /// ```
    pub fn trim(&mut self, keep: usize) {
        self.ledger.trim(keep, &mut self.objects);
    }
}

/// # Changing scenes
impl<T> Pool<T> {
    /// Gives a prefab a new factory, new hooks and a new policy, as when the next level has its own
    /// kind of crate. `prefab` must have the same name. It does three things:
    ///
    /// 1. It releases the old objects and destroys them, with the old hooks. Their handles go stale.
    /// 2. It prewarms the new prefab, in the slots that this frees.
    /// 3. It drops the old closures, and the assets that they hold, unless a copy of the pool still
    ///    shares them.
    ///
    /// The id stays valid, the counts go on, and an open queue spawns the new objects. Checkpoints
    /// hold no closures, so [`rewind`](Self::rewind) refuses one from before this call: `load` it instead.
    ///
    /// If an old hook or the new factory panics, the pool has one prefab or the other, with fewer
    /// objects and none of the other's.
    ///
    /// Cost: O(slots), and a call of the factory for each object of the prewarm. A slot cannot be
    /// empty, so under [`Prefab::new`] each further slot that is freed below another prefab's also gets a
    /// new object. The prefab grows into those later, or [`shrink`](Self::shrink) removes them.
    ///
    /// # Errors
    ///
    /// [`PrefabError::Misnamed`], [`PrefabError::ForeignId`], or an error of [`Prefab::build`].
    /// Nothing has changed.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Prefab;
    /// let mut props = Prefab::new("crate", || "wooden").prewarm(8).build()?;
    /// let id = props.prefab("crate")?;
    /// let old = props.spawn_from(id, |_| {})?;
    ///
    /// props.replace_prefab(id, Prefab::new("crate", || "steel").prewarm(8))?;
    /// let new = props.spawn_from(id, |_| {})?;
    /// assert_eq!((props.get(old), props[new], props.slot_count()), (None, "steel", 8));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn replace_prefab(
        &mut self,
        id: PrefabId<T>,
        prefab: Prefab<T>,
    ) -> Result<(), PrefabError> {
        let caller = Location::caller();
        let index = self.index_of(id)?;
        let prefab = Prefab::made_for(self.name_of(id)?, |_| prefab)?;
        let Some(awake) = self.ledger.prefabs().awake(index) else {
            return self.add_prefab(prefab, true).map(drop);
        };
        let Self { ledger, objects } = self;
        let (settings, recipe) = prefab.into_parts();
        let replacement = ledger.replace(awake, settings, objects, caller)?;
        let (mut old_objects, old_recipe) = objects.rebuild(index, recipe, replacement.kept());
        let is_original =
            Vec::from_iter(replacement.kept().iter().map(|&slot| ledger.is_original(slot)));
        let registration = replacement.commit(ledger);
        for (object, _) in
            old_objects.iter_mut().zip(is_original).filter(|&(_, is_original)| is_original)
        {
            old_recipe.destroy(object);
        }
        registration.prewarm(ledger, objects)
    }

    /// A prefab's parked objects, in slot order: those that [`Stats::parked`](crate::Stats::parked)
    /// counts. Use it to create or free their resources with a context that no hook can hold.
    ///
    /// Cost: O(slots).
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// let mut meshes = spawnpool::Prefab::new("mesh", || None).prewarm(3).build()?;
    /// let mut gpu_buffers = 0..;
    /// for buffer in meshes.parked_mut(meshes.prefab("mesh")?)? {
    ///     *buffer = gpu_buffers.next();
    /// }
    /// let mesh = meshes.spawn(|_| {})?;
    /// assert_eq!(meshes[mesh], Some(0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn parked_mut(
        &mut self,
        id: PrefabId<T>,
    ) -> Result<impl Iterator<Item = &mut T>, PrefabError> {
        let prefab = self.index_of(id)?;
        let Self { ledger, objects } = self;
        let is_parked = move |slot| {
            let state = ledger.slots().state(slot);
            matches!(state, SlotState::Parked | SlotState::Lent) && ledger.owner(slot) == prefab
        };
        let slots = objects.values_mut().iter_mut().enumerate();
        Ok(slots.filter_map(move |(slot, object)| is_parked(slot).then_some(object)))
    }
}

/// # Live tuning
impl<T> Pool<T> {
    /// A prefab's sizes, overflow rule and lifetime, as they are now.
    ///
    /// Cost: O(1).
    ///
    /// # Errors
    ///
    /// [`PrefabError::ForeignId`].
    ///
    /// # Examples
    ///
    /// ```
    /// let sparks = spawnpool::Prefab::new("spark", || 0).lifetime(30).build()?;
    /// assert_eq!(sparks.policy_of(sparks.prefab("spark")?)?.lifetime, Some(30));
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn policy_of(&self, prefab: PrefabId<T>) -> Result<Policy, PrefabError> {
        Ok(*self.ledger.prefabs()[self.index_of(prefab)?].policy())
    }

    /// Gives a prefab another policy.
    ///
    /// What you set here is state: a checkpoint or a save carries it, and a rewind or a load brings it
    /// back. If none had been set, those bring back the policy that the prefab is registered with.
    ///
    /// - If `policy` recycles and its limit is below the live count, the oldest objects go at once.
    /// - A prefab that may start to recycle in play needs [`keep_age_order`](Prefab::keep_age_order).
    /// - A new lifetime applies to new spawns.
    /// - Nothing is built or destroyed: [`refill`](Self::refill) and [`shrink`](Self::shrink) go
    ///   to the new prewarm size.
    /// - A prefab that a [rewind](Self::rewind) took back is first registered again, with its registered
    ///   prewarm. The pool is then the same as one that never mispredicted.
    ///
    /// Cost: O(1), and a release for each object that is recycled. The first use of age order or of
    /// a lifetime is O(slots), and allocates its table.
    ///
    /// # Errors
    ///
    /// [`PrefabError::LimitBelowLive`] if the prefab has more objects than the new limit allows and
    /// cannot recycle them. [`PrefabError::NoAgeOrder`] if `policy` recycles, more than one object is
    /// live, and their ages were not kept. [`PrefabError::ForeignId`], or an error of [`Prefab::build`].
    /// Nothing has changed.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Prefab, WhenFull};
    /// let mut decals = Prefab::new("decal", || 0).limit(8, WhenFull::RecycleOldest).build()?;
    /// decals.spawn_batch(0..8, |_, decal, n| *decal = n);
    ///
    /// let decal = decals.prefab("decal")?;
    /// let before = decals.checkpoint();
    /// let mut low_detail = decals.policy_of(decal)?;
    /// low_detail.limit = Some(2);
    /// decals.set_policy(decal, low_detail)?;
    /// assert!(decals.values().eq(&[6, 7]));
    ///
    /// decals.rewind(&before)?;
    /// assert_eq!((decals.len(), decals.policy_of(decal)?.limit), (8, Some(8)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn set_policy(&mut self, prefab: PrefabId<T>, policy: Policy) -> Result<(), PrefabError> {
        let caller = Location::caller();
        self.ledger.set_policy(self.index_of(prefab)?, policy, &mut self.objects, caller)
    }
}

/// Names a registered prefab, so that spawning from it does no string work.
///
/// It works in the pool that issued it and in that pool's copies, and survives a restore. A pool
/// with other names refuses it. In a save, store the prefab's name instead.
///
/// # Examples
///
/// ```
/// # use spawnpool::{Pool, Prefab, PrefabId};
/// # let mut enemies = Pool::default();
/// let orc: PrefabId<u32> = enemies.register(Prefab::new("orc", || 50))?;
/// assert_eq!(enemies.prefab("orc")?, orc);
/// # Ok::<(), spawnpool::PrefabError>(())
/// ```
pub struct PrefabId<T> {
    index: PrefabIndex,
    tag: u32,
    archetype: PhantomData<fn() -> T>,
}

impl<T> PrefabId<T> {
    pub(crate) fn of(prefabs: &Prefabs, index: PrefabIndex) -> Self {
        Self { index, tag: prefabs[index].tag(), archetype: PhantomData }
    }

    /// Its prefab among `prefabs`, unless it is another pool's.
    pub(super) fn find(self, prefabs: &Prefabs) -> Option<PrefabIndex> {
        (prefabs.get(self.index)?.tag() == self.tag).then_some(self.index)
    }

    fn key(&self) -> (PrefabIndex, u32) {
        (self.index, self.tag)
    }
}

equal_by!(PrefabId, Self::key);
ordered_by!(PrefabId, Self::key);

impl<T> fmt::Debug for PrefabId<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PrefabId({}, {:#010x})", self.index.get(), self.tag)
    }
}
