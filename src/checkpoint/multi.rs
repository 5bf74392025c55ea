//! Checkpoints and copies of a multi-pool.

use core::fmt;
use core::marker::PhantomData;
use core::panic::{RefUnwindSafe, UnwindSafe};

use super::Checkpoint;
use super::parts::{CloneArchetypes, CloneList, Members, Part, Parts};
use crate::error::{ArchetypeError, LoadError};
use crate::ledger::copy::{INTERRUPTED, LedgerCopy, RestoreKind};
use crate::multi::MultiPool;
use crate::multi::directory::Entry;
use crate::multi::tuples::Tuple;
use crate::report::Stats;
use crate::support::finally;

/// A [`Checkpoint`] of each pool of a [`MultiPool`] that the tuple `A` does not
/// [skip](crate::Skip). It is `PartialEq`, `Debug`, `Serialize` and `Deserialize` where those
/// archetypes are. Taking one and rewinding need `Clone`, and reading one from a save and loading it
/// do not.
///
/// When it is deserialized, it matches the save's first pool to the first type of `A`, the second to the
/// second, and so on. So add new archetypes at the end of `A`. If the order has to change, read the save
/// with `MultiPool::restore`, which matches pools by name.
///
/// # Examples
///
/// ```
/// # use spawnpool::{MultiCheckpoint, MultiPool, Prefab};
/// let mut pools = MultiPool::new();
/// let coin = pools.register(Prefab::new("coin", || 5_u32))?;
/// let confirmed: MultiCheckpoint<(u32,)> = pools.checkpoint()?;
///
/// pools.spawn(coin, |_| {})?;
/// pools.rewind(&confirmed)?;
/// assert!(pools.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct MultiCheckpoint<A> {
    parts: Parts,
    /// A panic ended the call that was taking it, so its parts may be of different moments.
    is_interrupted: bool,
    archetypes: PhantomData<fn() -> A>,
}

// The parts are plain data behind a trait object, which hides that.
impl<A> UnwindSafe for MultiCheckpoint<A> {}
impl<A> RefUnwindSafe for MultiCheckpoint<A> {}

impl<A> MultiCheckpoint<A> {
    /// The checkpoint of one archetype, which is empty if that had no pool. It is `None` if `A` skips
    /// `T` or does not name it, or if a panic interrupted the taking of this checkpoint.
    ///
    /// Cost: O(archetypes).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let coin = pools.spawn(coin, |_| {})?;
    /// let earlier = pools.checkpoint::<(u32,)>()?;
    /// assert_eq!(earlier.of().and_then(|coins| coins.get(coin)), Some(&5));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn of<T: 'static>(&self) -> Option<&Checkpoint<T>> {
        self.parts.find().filter(|_| !self.is_interrupted)
    }

    /// [`Checkpoint::prefabs`] of each pool, in the order of `A`.
    ///
    /// Cost: O(archetypes), and O(1) for each prefab.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("smoke", || 0_u32))?;
    /// assert!(pools.checkpoint::<(u32,)>()?.prefabs().map(|(name, _)| name).eq(["smoke"]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn prefabs(&self) -> impl Iterator<Item = (&str, Stats)> {
        self.ledger_copies().flat_map(LedgerCopy::prefabs)
    }

    /// The sum of each pool's [`Checkpoint::slot_count`].
    ///
    /// Cost: O(archetypes).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("smoke", || 0_u32).prewarm(9))?;
    /// assert_eq!(pools.checkpoint::<(u32,)>()?.slot_count(), 9);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn slot_count(&self) -> usize {
        self.ledger_copies().map(|ledger_copy| ledger_copy.ledger().slots().count()).sum()
    }

    pub(crate) fn new(parts: Parts) -> Self {
        Self { parts, is_interrupted: false, archetypes: PhantomData }
    }

    /// Its parts, unless one is damaged or a panic left them of different moments.
    #[cfg(feature = "serde")]
    pub(crate) fn sound_parts(&self) -> Result<&Parts, &str> {
        let damage = self.is_interrupted.then_some(INTERRUPTED);
        damage
            .or_else(|| self.ledger_copies().find_map(LedgerCopy::damage))
            .map_or(Ok(&self.parts), Err)
    }

    fn ledger_copies(&self) -> impl Iterator<Item = &LedgerCopy> {
        self.parts.iter().map(Part::ledger_copy)
    }

    /// Checks that it is whole, and that its tuple names every pool.
    fn check_cover(&self, pools: &MultiPool) -> Result<(), LoadError> {
        self.parts.members.check_cover(pools).map_err(LoadError::Archetype)?;
        if self.is_interrupted {
            return Err(LoadError::Damaged { reason: INTERRUPTED.into() });
        }
        Ok(())
    }
}

/// # Checkpoints
///
/// Each does what the call of the same name on [`Pool`](crate::Pool) does, at that cost plus
/// O(archetypes), for every pool that the tuple does not [skip](crate::Skip). The tuple must name
/// every archetype once, and may name some that are not registered yet, which makes that O(archetypes²).
impl MultiPool {
    /// The state of the pools as plain data.
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// # Errors
    ///
    /// [`ArchetypeError::LeftOut`] if the tuple lacks a registered type, or
    /// [`ArchetypeError::Repeated`] if it names one twice.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// assert!(pools.checkpoint::<(u32, char)>().is_ok());
    /// assert!(pools.checkpoint::<(char,)>().is_err());
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn checkpoint<A: CloneArchetypes>(&self) -> Result<MultiCheckpoint<A>, ArchetypeError> {
        let mut checkpoint = MultiCheckpoint::default();
        self.checkpoint_into(&mut checkpoint).map(|()| checkpoint)
    }

    /// [`checkpoint`](Self::checkpoint) over an earlier one, whose memory it reuses.
    ///
    /// # Errors
    ///
    /// [`ArchetypeError::LeftOut`] if the tuple lacks a registered type, or
    /// [`ArchetypeError::Repeated`] if it names one twice. The earlier checkpoint is unchanged.
    ///
    /// # Examples
    ///
    /// ```
    /// # let pools = spawnpool::MultiPool::new();
    /// let mut latest = pools.checkpoint::<(u32,)>()?;
    /// pools.checkpoint_into(&mut latest)?;
    /// # Ok::<(), spawnpool::ArchetypeError>(())
    /// ```
    pub fn checkpoint_into<A: CloneArchetypes>(
        &self,
        checkpoint: &mut MultiCheckpoint<A>,
    ) -> Result<(), ArchetypeError> {
        let members = Members::of_copy::<A>();
        members.check_cover(self)?;
        checkpoint.is_interrupted = true;
        members.zip_copiers(checkpoint.parts.iter_mut(), |copier, part| {
            (copier.take_part)(&mut **part, self)
        });
        checkpoint.parts.lineage.clone_from(self.naming.lineage());
        checkpoint.parts.skipped_name = self.naming.skipped_name();
        checkpoint.is_interrupted = false;
        Ok(())
    }

    /// Goes back to a checkpoint in place, all or nothing, and runs no hook. Skipped pools stay as they are.
    /// A type that was registered since keeps its pool, with no objects and no prefabs.
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// # Errors
    ///
    /// [`LoadError::Archetype`] if the tuple does not fit the pools, or an error of
    /// [`Pool::rewind`](crate::Pool::rewind). Every pool is as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let confirmed = pools.checkpoint::<(u32,)>()?;
    /// let predicted = pools.spawn(coin, |_| {})?;
    /// pools.rewind(&confirmed)?;
    /// assert_eq!(pools.spawn(coin, |_| {})?, predicted);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rewind<A: CloneArchetypes>(
        &mut self,
        checkpoint: &MultiCheckpoint<A>,
    ) -> Result<(), LoadError> {
        checkpoint.check_cover(self)?;
        let parts = &checkpoint.parts;
        parts.check_fit(self, RestoreKind::Rewind)?;
        // Each step is taken for all pools before the next for any, so that neither a refusal nor a
        // panic leaves some pools in the past and some in the present.
        for part in parts.iter() {
            if let Some(entry) = self.directory.get_mut(part.archetype()) {
                let (ledger, store) = entry.pool.parts();
                ledger.build_missing_objects(part.ledger_copy(), store)?;
            }
        }
        let clean = |pools: &mut Self| {
            for part in parts.iter() {
                if let Some(entry) = pools.directory.get_mut(part.archetype()) {
                    let (ledger, store) = entry.pool.parts();
                    ledger.clean_objects_missing_from(part.ledger_copy(), store);
                }
            }
        };
        let go_back = |pools: &mut Self| {
            for part in parts.iter() {
                if let Some(entry) = pools.directory.get_mut(part.archetype()) {
                    let (ledger, store) = entry.pool.parts();
                    ledger.rewind(part.ledger_copy(), store);
                }
            }
            pools.take_lineage(&parts.lineage);
        };
        finally(self, clean, go_back);
        Members::of_copy::<A>()
            .zip_copiers(parts.iter(), |copier, part| (copier.copy_objects)(self, part));
        Ok(())
    }

    /// Replaces the pools' state with a checkpoint, all or nothing. A pool that it lacks starts
    /// afresh, prewarmed.
    ///
    /// A skipped pool releases its objects and takes a new name, so every saved handle into it is refused.
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// # Errors
    ///
    /// [`LoadError::Archetype`] if the tuple does not fit the pools, or an error of
    /// [`Pool::load`](crate::Pool::load). Every pool is as it was.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// let saved = pools.checkpoint::<(u32,)>()?;
    /// pools.release_all();
    /// pools.load(saved)?;
    /// assert_eq!(pools[handle], 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn load<A>(&mut self, checkpoint: MultiCheckpoint<A>) -> Result<(), LoadError> {
        checkpoint.check_cover(self)?;
        checkpoint.parts.load(self)
    }
}

/// What a checkpoint of `A` is compared and printed as.
type View<'a, A> = <<A as Tuple>::List as CloneList>::View<'a>;

/// The state of a new multi-pool, for [`MultiPool::checkpoint_into`] to fill.
impl<A: CloneArchetypes> Default for MultiCheckpoint<A> {
    fn default() -> Self {
        Self::new(Members::of_copy::<A>().new_parts())
    }
}

impl<A: CloneArchetypes> Clone for MultiCheckpoint<A> {
    fn clone(&self) -> Self {
        let mut parts = self.parts.members.new_parts();
        parts.lineage = self.parts.lineage.clone();
        parts.skipped_name = self.parts.skipped_name;
        let pairs = parts.iter_mut().zip(self.parts.iter());
        Members::of_copy::<A>()
            .zip_copiers(pairs, |copier, (copy, part)| *copy = (copier.clone_part)(part));
        Self { parts, ..*self }
    }
}

impl<A: CloneArchetypes> PartialEq for MultiCheckpoint<A>
where
    for<'a> View<'a, A>: PartialEq,
{
    fn eq(&self, other: &Self) -> bool {
        self.is_interrupted == other.is_interrupted
            && self.parts.lineage.seed == other.parts.lineage.seed
            && self.parts.waiting() == other.parts.waiting()
            && A::List::view(&self.parts) == A::List::view(&other.parts)
    }
}

impl<A: CloneArchetypes> Eq for MultiCheckpoint<A> where for<'a> View<'a, A>: Eq {}

impl<A: CloneArchetypes> fmt::Debug for MultiCheckpoint<A>
where
    for<'a> View<'a, A>: fmt::Debug,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MultiCheckpoint").field(&A::List::view(&self.parts)).finish()
    }
}

/// # Copies
///
/// A multi-pool is not `Clone`, since its archetypes need not be. These calls take a tuple that
/// names every archetype instead, and may name some that are not registered yet.
impl MultiPool {
    /// A copy of every pool that is not [skipped](crate::Skip), as [`Pool::clone`](crate::Pool::clone)
    /// makes it.
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// Cost: O(slots).
    ///
    /// # Errors
    ///
    /// [`ArchetypeError::LeftOut`] if the tuple lacks a registered type, or
    /// [`ArchetypeError::Repeated`] if it names one twice.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// let copy = pools.try_clone::<(u32,)>()?;
    /// assert_eq!(copy[handle], 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn try_clone<A: CloneArchetypes>(&self) -> Result<Self, ArchetypeError> {
        let mut copy = Self::new();
        copy.try_clone_from::<A>(self)?;
        Ok(copy)
    }

    /// Makes every pool that is not [skipped](crate::Skip) a copy of `source`'s, as
    /// [`Pool::clone_from`](crate::Pool::clone_from) does. Prefabs that `source` lacks are
    /// unregistered. Skipped pools stay as they are. The only hook is `on_destroy`, for the objects that were
    /// built here and that `source` has no copy of.
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// Cost: O(slots), and no allocation where `Pool::clone_from` has none.
    ///
    /// # Errors
    ///
    /// [`ArchetypeError::LeftOut`] if the tuple lacks a type of either multi-pool, or
    /// [`ArchetypeError::Repeated`] if it names one twice. Nothing has been copied.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// type State = (u32,);
    /// let confirmed = pools.try_clone::<State>()?;
    /// pools.release(handle)?;
    ///
    /// pools.try_clone_from::<State>(&confirmed)?;
    /// assert!(pools.contains(handle));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn try_clone_from<A: CloneArchetypes>(
        &mut self,
        source: &Self,
    ) -> Result<(), ArchetypeError> {
        let members = Members::of_copy::<A>();
        members.check_cover(source)?;
        members.check_cover(self)?;
        let mut is_same_order = true;
        members.for_each(|member| {
            let [own, theirs] = [&*self, source].map(|pools| {
                pools.directory.get(member.archetype).into_iter().flat_map(Entry::registrations)
            });
            is_same_order &= member.copier.is_none() || own.eq(theirs);
        });
        members.for_each(|member| {
            member.copier.into_iter().for_each(|own| (own.copy_pool)(self, source))
        });
        self.copy_settings(source);
        if !is_same_order {
            self.move_to_end(|archetype| !members.includes(archetype));
        }
        Ok(())
    }
}
