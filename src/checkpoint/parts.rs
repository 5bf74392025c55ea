//! The archetypes that a tuple names, and what a multi-pool's checkpoint holds for each.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{Any, TypeId, type_name};
use core::mem;
use core::panic::Location;

use super::Checkpoint;
use crate::error::{ArchetypeError, LoadError, PrefabError};
use crate::ledger::copy::{LedgerCopy, RestoreKind};
use crate::ledger::record::Record;
use crate::ledger::{LastReleases, Lineage, Prefabs};
use crate::multi::directory::{Entry, release_before_drop};
use crate::multi::tuples::{End, Nested, Pair, Skip, Tuple};
use crate::multi::{MultiPool, SkippedPoolName};

/// One archetype in a list.
#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "nothing outside the crate can name it")]
pub struct Member {
    pub(super) archetype: TypeId,
    name: &'static str,
    /// Makes its part of a checkpoint, with no pool in it. `None` if it is skipped.
    new_part: Option<fn() -> Box<dyn Part>>,
    /// It has one if it is from a `CloneList`, and not skipped.
    pub(super) copier: Option<Copier>,
}

impl Member {
    pub(crate) fn skipped<T: 'static>() -> Self {
        Self { archetype: TypeId::of::<T>(), name: type_name::<T>(), new_part: None, copier: None }
    }

    fn is_skipped(self) -> bool {
        self.new_part.is_none()
    }

    pub(crate) fn of<T: Send + Sync + 'static>(copier: Option<Copier>) -> Self {
        Self {
            new_part: Some(|| Box::new(Checkpoint::<T>::default())),
            copier,
            ..Self::skipped::<T>()
        }
    }
}

/// The members of a list, nested ones included, with no allocation to list them.
#[derive(Clone, Copy)]
pub(crate) struct Members {
    pub(crate) each: fn(&mut dyn FnMut(Member)),
}

impl Members {
    pub(super) fn for_each(self, mut visit: impl FnMut(Member)) {
        (self.each)(&mut visit);
    }

    /// An empty part for each that is not skipped.
    pub(crate) fn new_parts(self) -> Parts {
        let mut parts = Vec::new();
        self.for_each(|member| parts.extend(member.new_part.map(|new| new())));
        let skipped_name = SkippedPoolName::default();
        Parts { parts, members: self, lineage: Lineage::default(), skipped_name }
    }

    /// An empty part for the one at `place`, among those that are not skipped.
    #[cfg(feature = "serde")]
    pub(crate) fn new_part(self, place: usize) -> Box<dyn Part> {
        let mut makers = Vec::new();
        self.for_each(|member| makers.extend(member.new_part));
        makers[place]()
    }

    fn count(self, mut is_counted: impl FnMut(Member) -> bool) -> usize {
        let mut count = 0;
        self.for_each(|member| count += usize::from(is_counted(member)));
        count
    }

    /// Whether `archetype` is a member that is not skipped.
    pub(crate) fn includes(self, archetype: TypeId) -> bool {
        self.count(|member| member.archetype == archetype && !member.is_skipped()) > 0
    }

    /// Checks that it names every pool, and no type twice.
    pub(crate) fn check_cover(self, pools: &MultiPool) -> Result<(), ArchetypeError> {
        // Usually each member has a pool of its own, and that takes only one pass to tell.
        let mut positions = 0_u128;
        let mut members = 0;
        self.for_each(|member| {
            let position = pools.directory.position(member.archetype);
            positions |= position.and_then(|own| 1_u128.checked_shl(own as u32)).unwrap_or(0);
            members += 1;
        });
        if [members, pools.directory.entries().len()] == [positions.count_ones() as usize; 2] {
            return Ok(());
        }
        let mentions = |archetype| self.count(|member| member.archetype == archetype);
        let mut repeated = None;
        self.for_each(|member| {
            if mentions(member.archetype) > 1 {
                repeated.get_or_insert(member.name);
            }
        });
        if let Some(archetype) = repeated {
            return Err(ArchetypeError::Repeated { archetype });
        }
        let mut entries = pools.directory.entries().iter();
        match entries.find(|entry| mentions(entry.archetype()) == 0 && !entry.is_dormant()) {
            Some(entry) => Err(ArchetypeError::LeftOut { archetype: entry.pool.type_name() }),
            None => Ok(()),
        }
    }
}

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
pub(crate) struct Copier {
    pub(super) copy_pool: fn(target: &mut MultiPool, source: &MultiPool),
    pub(super) clone_part: fn(&dyn Any) -> Box<dyn Part>,
    pub(super) take_part: fn(&mut dyn Any, &MultiPool),
    pub(super) copy_objects: fn(&mut MultiPool, &dyn Any),
}

impl Members {
    pub(super) fn of_copy<A: CloneArchetypes>() -> Self {
        Self { each: <A::List as CloneList>::each }
    }

    /// Shows `visit` the copier of each member that is not skipped, with the next of `parts`.
    pub(super) fn zip_copiers<P>(
        self,
        mut parts: impl Iterator<Item = P>,
        mut visit: impl FnMut(Copier, P),
    ) {
        self.for_each(|member| {
            if let Some(copier) = member.copier {
                visit(copier, parts.next().expect(HAS_OWN_PART));
            }
        });
    }
}

fn copy_pool<T: Clone + Send + Sync + 'static>(target: &mut MultiPool, source: &MultiPool) {
    match (target.pool_mut::<T>(), source.pool::<T>()) {
        (Some(pool), Some(original)) => pool.clone_from(original),
        (None, Some(original)) => target.add_pool(Entry::new(original.clone())),
        (_, None) => target.directory.discard(TypeId::of::<T>()),
    }
}

const HAS_OWN_PART: &str = "a part goes with the copier of its own member";

fn clone_part<T: Clone + Send + Sync + 'static>(part: &dyn Any) -> Box<dyn Part> {
    Box::new(part.downcast_ref::<Checkpoint<T>>().expect(HAS_OWN_PART).clone())
}

fn take_part<T: Clone + Send + Sync + 'static>(part: &mut dyn Any, pools: &MultiPool) {
    let part: &mut Checkpoint<T> = part.downcast_mut().expect(HAS_OWN_PART);
    match pools.pool() {
        Some(pool) => pool.checkpoint_into(part),
        None => part.clear(),
    }
}

fn copy_objects<T: Clone + 'static>(pools: &mut MultiPool, part: &dyn Any) {
    let part: &Checkpoint<T> = part.downcast_ref().expect(HAS_OWN_PART);
    if let Some(pool) = pools.pool_mut() {
        part.copy_objects_to(pool.stored_mut());
    }
}

impl<T: Clone + Send + Sync + 'static> CloneList for T {
    type View<'a> = &'a Checkpoint<T>;

    fn each(visit: &mut dyn FnMut(Member)) {
        visit(Member::of::<T>(Some(Copier {
            copy_pool: copy_pool::<T>,
            clone_part: clone_part::<T>,
            take_part: take_part::<T>,
            copy_objects: copy_objects::<T>,
        })));
    }

    fn view(parts: &Parts) -> &Checkpoint<T> {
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

/// All that can be done with a checkpoint without `Clone` or serde. A type that had no pool has an
/// empty one.
pub(crate) trait Part: Any + Send + Sync {
    fn archetype(&self) -> TypeId;
    fn ledger_copy(&self) -> &LedgerCopy;
    fn clear(&mut self);
    /// [`MultiPool::prefab`] for its type, without the id.
    fn look_up(&self, pools: &MultiPool, name: &str) -> Result<(), PrefabError>;
    #[cfg(feature = "serde")]
    fn complete(&mut self, parsed: super::ParsedPool);
    /// A new pool in this state. `None` if the type has no pool.
    fn into_pool(
        self: Box<Self>,
        pools: &MultiPool,
        lineage: Lineage,
    ) -> Result<Option<Entry>, LoadError>;
}

impl<T: Send + Sync + 'static> Part for Checkpoint<T> {
    fn archetype(&self) -> TypeId {
        TypeId::of::<T>()
    }

    fn ledger_copy(&self) -> &LedgerCopy {
        self.ledger_copy()
    }

    fn clear(&mut self) {
        self.ledger_copy.clear();
        self.objects.clear();
    }

    #[cfg(feature = "serde")]
    fn complete(&mut self, parsed: super::ParsedPool) {
        self.complete(parsed);
    }

    fn look_up(&self, pools: &MultiPool, name: &str) -> Result<(), PrefabError> {
        pools.prefab::<T>(name).map(drop)
    }

    fn into_pool(
        self: Box<Self>,
        pools: &MultiPool,
        lineage: Lineage,
    ) -> Result<Option<Entry>, LoadError> {
        pools.pool::<T>().map(|pool| pool.loaded(*self, lineage).map(Entry::new)).transpose()
    }
}

/// A part for each member of a tuple that is not skipped.
#[expect(missing_debug_implementations, reason = "nothing outside the crate can name it")]
pub struct Parts {
    parts: Vec<Box<dyn Part>>,
    pub(crate) members: Members,
    /// The multi-pool's.
    pub(crate) lineage: Lineage,
    pub(crate) skipped_name: SkippedPoolName,
}

impl Parts {
    /// Puts `part` in place of the one of its archetype.
    #[cfg(feature = "serde")]
    pub(crate) fn put(&mut self, part: Box<dyn Part>) {
        let own = self.parts.iter_mut().find(|own| own.archetype() == part.archetype());
        *own.expect("each member has a part") = part;
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &dyn Part> + Clone {
        self.parts.iter().map(|part| &**part)
    }

    pub(super) fn find<T: 'static>(&self) -> Option<&Checkpoint<T>> {
        self.iter().find_map(|part| (part as &dyn Any).downcast_ref())
    }

    pub(crate) fn get<T: 'static>(&self) -> &Checkpoint<T> {
        self.find().expect("each member has a part")
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Box<dyn Part>> {
        self.parts.iter_mut()
    }

    /// The pools that still wait for one of their prefabs to be registered.
    pub(crate) fn waiting(&self) -> Vec<&Record> {
        let ledgers = self.iter().map(|part| part.ledger_copy().ledger());
        self.lineage.waiting.unclaimed(ledgers).collect()
    }

    pub(super) fn check_fit(&self, pools: &MultiPool, kind: RestoreKind) -> Result<(), LoadError> {
        for part in self.iter() {
            let copy = part.ledger_copy();
            let prefabs = pools.directory.get(part.archetype()).map(Entry::prefabs);
            // The multi-pool's error is the better one: it knows the other types' names.
            if let Some((name, stats)) = copy.first_unless_in(prefabs) {
                match part.look_up(pools, name) {
                    Err(PrefabError::Unknown { .. })
                        if kind == RestoreKind::Load && stats.live + stats.suspended == 0 => {}
                    found => found.map_err(LoadError::Prefab)?,
                }
            }
            match prefabs {
                Some(prefabs) => copy.check_fit(prefabs, kind)?,
                None => copy.check_fit(&Prefabs::default(), kind)?,
            }
        }
        Ok(())
    }

    /// Replaces the pools, all or nothing, in the order of the parts.
    #[track_caller]
    pub(crate) fn load(self, pools: &mut MultiPool) -> Result<(), LoadError> {
        self.check_fit(pools, RestoreKind::Load)?;
        // Those that were claimed are out of date, and their pools may be about to wait again.
        let mut lineage = Lineage { seed: self.lineage.seed, ..Lineage::default() };
        self.waiting().into_iter().for_each(|pool| lineage.waiting.add(pool.clone()));
        let Self { mut parts, members, skipped_name, .. } = self;
        for part in &mut parts {
            let entry = pools.directory.get(part.archetype());
            if !entry.is_some_and(|entry| part.ledger_copy().has_heir_in(entry.prefabs())) {
                lineage.waiting.add(Record::of(part.ledger_copy().ledger()));
                part.clear();
            }
        }
        let into_pool = |part: Box<dyn Part>| part.into_pool(pools, lineage.clone()).transpose();
        let loaded = parts.into_iter().filter_map(into_pool);
        let mut others: Vec<Entry> = loaded.collect::<Result<_, _>>()?;
        let caller = Location::caller();
        let mut skipped = Vec::new();
        members.for_each(|member| skipped.extend(member.is_skipped().then_some(member.archetype)));
        for &archetype in &skipped {
            if let Some(entry) = pools.directory.get_mut(archetype) {
                let (ledger, store) = entry.pool.parts();
                ledger.release_for_restart(store, caller);
            }
        }

        // All are in place before any hook of the old ones can panic.
        for other in &mut others {
            if let Some(entry) = pools.directory.get_mut(other.archetype()) {
                mem::swap(&mut entry.pool, &mut other.pool);
                other.ledger_mut().set_last_releases(LastReleases::All);
            }
        }
        pools.take_lineage(&lineage);
        pools.rename_skipped(skipped, skipped_name);
        release_before_drop(&mut others);
        Ok(())
    }
}

/// What is being saved or summed up.
#[cfg(feature = "serde")]
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Pools(&'a MultiPool),
    Checkpoint(&'a Parts),
}
