//! Copies of a multi-pool, for rollback.

use alloc::vec::Vec;
use core::any::TypeId;

use super::MultiPool;
use super::directory::Entry;
use super::parts::{Named, Part, Parts};
use super::tuples::{End, Member, Members, Nested, Pair, Skip, Tuple};
use crate::checkpoint::Checkpoint;
use crate::error::ArchetypeError;

/// A tuple of 1 to 32 archetypes, each `Clone` or inside [`Skip`], or [`Nested`] tuples of them, for
/// [`MultiPool::try_clone`] and [`MultiPool::checkpoint`]. It cannot be implemented elsewhere.
pub trait CloneArchetypes: Tuple<List: CloneList> {}

impl<A: Tuple<List: CloneList>> CloneArchetypes for A {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be copied: make it `Clone`, or name it as `Skip<{Self}>`"
)]
pub trait CloneList {
    /// Its parts in nested pairs, which are `PartialEq` and `Debug` where the archetypes are.
    type View<'a>;

    fn each(visit: &mut dyn FnMut(Member));
    fn view(parts: &Parts) -> Self::View<'_>;
}

/// What takes an archetype's `Clone`.
#[derive(Clone, Copy)]
pub(super) struct Copier {
    copy_pool: fn(target: &mut MultiPool, source: &MultiPool),
    pub(super) copy_part: fn(target: &mut Parts, source: &Parts),
    pub(super) take_part: fn(&mut Parts, &MultiPool),
    pub(super) copy_objects: fn(&mut MultiPool, &Parts),
}

impl Members {
    pub(super) fn of_copy<A: CloneArchetypes>() -> Self {
        Self { each: <A::List as CloneList>::each }
    }

    pub(super) fn for_each_copier(self, mut visit: impl FnMut(Copier)) {
        self.for_each(|member| member.copier.into_iter().for_each(&mut visit));
    }
}

fn copy_pool<T: Clone + Send + Sync + 'static>(target: &mut MultiPool, source: &MultiPool) {
    match (target.pool_mut::<T>(), source.pool::<T>()) {
        (Some(pool), Some(original)) => pool.clone_from(original),
        (None, Some(original)) => target.add_pool(Entry::new(original.clone())),
        (_, None) => target.discard(TypeId::of::<T>()),
    }
}

fn take_part<T: Clone + 'static>(parts: &mut Parts, pools: &MultiPool) {
    let part = parts.get_mut::<T>();
    let Some((name, pool)) = pools.named_pool::<T>() else { return *part = Part::NONE };
    let new = || Named { name: name.clone(), state: Checkpoint::empty() };
    let taken = part.pool.get_or_insert_with(new);
    taken.name.clone_from(name);
    pool.checkpoint_into(&mut taken.state);
}

fn copy_objects<T: Clone + 'static>(pools: &mut MultiPool, parts: &Parts) {
    if let (Some(pool), Some(taken)) = (pools.pool_mut::<T>(), &parts.get::<T>().pool) {
        pool.copy_objects(&taken.state);
    }
}

impl<T: Clone + Send + Sync + 'static> CloneList for T {
    type View<'a> = &'a Part<T>;

    fn each(visit: &mut dyn FnMut(Member)) {
        visit(Member::of::<T>(Some(Copier {
            copy_pool: copy_pool::<T>,
            copy_part: |target, source| *target.get_mut::<T>() = source.get::<T>().clone(),
            take_part: take_part::<T>,
            copy_objects: copy_objects::<T>,
        })));
    }

    fn view(parts: &Parts) -> &Part<T> {
        parts.get()
    }
}

impl<T: 'static> CloneList for Skip<T> {
    type View<'a> = ();

    fn each(visit: &mut dyn FnMut(Member)) {
        visit(Member::skipped::<T>());
    }

    fn view(_: &Parts) {}
}

impl<A: Tuple<List: CloneList>> CloneList for Nested<A> {
    type View<'a> = <A::List as CloneList>::View<'a>;

    fn each(visit: &mut dyn FnMut(Member)) {
        A::List::each(visit);
    }

    fn view(parts: &Parts) -> Self::View<'_> {
        A::List::view(parts)
    }
}

impl<Head: CloneList, Tail: CloneList> CloneList for Pair<Head, Tail> {
    type View<'a> = (Head::View<'a>, Tail::View<'a>);

    fn each(visit: &mut dyn FnMut(Member)) {
        Head::each(visit);
        Tail::each(visit);
    }

    fn view(parts: &Parts) -> Self::View<'_> {
        (Head::view(parts), Tail::view(parts))
    }
}

impl CloneList for End {
    type View<'a> = ();

    fn each(_: &mut dyn FnMut(Member)) {}

    fn view(_: &Parts) {}
}

/// # Copies
///
/// A multi-pool is not `Clone`, since its archetypes need not be. These calls take a tuple that
/// names every archetype instead, and may name some that are not registered yet.
impl MultiPool {
    /// A copy of every pool that is not [skipped](Skip), as [`Pool::clone`](crate::Pool::clone)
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

    /// Makes every pool that is not [skipped](Skip) a copy of `source`'s, as
    /// [`Pool::clone_from`](crate::Pool::clone_from) does. Prefabs that `source` lacks are
    /// unregistered. Skipped pools stay as they are. No hook runs.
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
        members.for_each_copier(|copier| (copier.copy_pool)(self, source));
        self.copy_order(source, members);
        self.records_callers = source.records_callers;
        Ok(())
    }

    fn discard(&mut self, archetype: TypeId) {
        if let Some(mut entry) = self.directory.remove(archetype) {
            let (_, store) = entry.pool.parts();
            store.skip_on_destroy();
        }
    }

    /// Takes on `source`'s order of registration, which reports and `release_all` follow.
    fn copy_order(&mut self, source: &Self, members: Members) {
        let is_copied = |id: &&TypeId| members.includes(**id);
        let copied = source.order.iter().filter(is_copied);
        let has_changed = !self.order.iter().filter(is_copied).eq(copied.clone());
        if has_changed {
            let order: Vec<TypeId> =
                copied.chain(self.order.iter().filter(|id| !is_copied(id))).copied().collect();
            self.order = order;
        }
        // The pools that are not copied come last, in the order that they had.
        let place = |id| source.directory.position(id).filter(|_| members.includes(id));
        let places = self.directory.entries().iter().filter_map(|entry| place(entry.archetype()));
        if has_changed || !places.is_sorted() {
            self.directory.sort_by_key(|archetype| place(archetype).unwrap_or(usize::MAX));
        }
    }
}
