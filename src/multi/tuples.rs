//! Tuples of archetypes, which tell a multi-pool the types that it has forgotten.
//!
//! [`Tuple`] turns a tuple into a list of [`Pair`]s. Each thing that an archetype may be able to do
//! has one trait over such lists: `CloneList`, `WriteList` and `ReadList`. The traits and types here
//! are `pub` only because a public trait names them, and nothing outside the crate can.

use alloc::boxed::Box;
use core::any::{TypeId, type_name};
use core::marker::PhantomData;

use super::MultiPool;
use super::copy::Copier;
use super::parts::{ErasedPart, Part};
use crate::error::ArchetypeError;

/// Stands for `T` in the tuple of a copy or a save, to leave its pool out on purpose: sounds,
/// particles, or anything else that is not `Clone` or not worth saving.
///
/// # Examples
///
/// ```
/// # use spawnpool::{MultiPool, Prefab, Skip};
/// struct Sound; // not `Clone`
///
/// let mut pools = MultiPool::new();
/// pools.register(Prefab::new("coin", || 5_u32))?;
/// pools.register(Prefab::new("chime", || Sound))?;
///
/// assert!(pools.try_clone::<(u32,)>().is_err());
/// assert!(pools.try_clone::<(u32, Skip<Sound>)>().is_ok());
/// # Ok::<(), spawnpool::PrefabError>(())
/// ```
// It must never be `Clone` or `Serialize`: that is how it is told from an archetype.
#[derive(Debug)]
pub struct Skip<T>(PhantomData<T>);

/// Stands for all the archetypes of the tuple `A` in the tuple of a copy, a checkpoint or a save, so
/// that one can name more than 32. A plain tuple there is an archetype itself.
///
/// # Examples
///
/// ```
/// # use spawnpool::{MultiPool, Nested, Prefab, Skip};
/// type Effects = (f32, Skip<String>);
/// type Everything = (u32, Nested<Effects>);
///
/// let mut pools = MultiPool::new();
/// pools.register(Prefab::new("spark", || 1.0_f32))?;
/// assert!(pools.try_clone::<Everything>().is_ok());
/// # Ok::<(), spawnpool::PrefabError>(())
/// ```
// As `Skip`, it must never be `Clone` or `Serialize`.
#[derive(Debug)]
pub struct Nested<A>(PhantomData<A>);

/// A list of archetypes. As `Skip`, it must never be `Clone` or `Serialize`.
#[derive(Debug)]
pub struct Pair<Head, Tail>(PhantomData<(Head, Tail)>);

/// The empty list.
#[derive(Debug)]
pub enum End {}

pub trait Tuple {
    type List;
}

/// Calls `$implement!` with the given type names, and with each shorter list of them.
macro_rules! for_tuples {
    ($implement:ident:) => {};
    ($implement:ident: $first:ident $($rest:ident)*) => {
        $implement!($first $($rest)*);
        for_tuples!($implement: $($rest)*);
    };
}
pub(super) use for_tuples;

macro_rules! list {
    () => { End };
    ($first:ident $($rest:ident)*) => { Pair<$first, list!($($rest)*)> };
}

macro_rules! tuple {
    ($($T:ident)+) => {
        impl<$($T),+> Tuple for ($($T,)+) {
            type List = list!($($T)+);
        }
    };
}

// A copy or a save must name every archetype of a game, so these tuples are long.
for_tuples!(tuple:
    T32 T31 T30 T29 T28 T27 T26 T25 T24 T23 T22 T21 T20 T19 T18 T17
    T16 T15 T14 T13 T12 T11 T10 T9 T8 T7 T6 T5 T4 T3 T2 T1);

/// One archetype in a list.
#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "nothing outside the crate can name it")]
pub struct Member {
    pub(super) archetype: TypeId,
    name: &'static str,
    /// Makes its part of a checkpoint, with no pool in it. `None` if it is skipped.
    pub(super) new_part: Option<fn() -> Box<dyn ErasedPart>>,
    /// It has one if it is from a `CloneList`, and not skipped.
    pub(super) copier: Option<Copier>,
}

impl Member {
    pub(super) fn skipped<T: 'static>() -> Self {
        Self { archetype: TypeId::of::<T>(), name: type_name::<T>(), new_part: None, copier: None }
    }

    pub(super) fn of<T: Send + Sync + 'static>(copier: Option<Copier>) -> Self {
        Self { new_part: Some(|| Box::new(Part::<T>::NONE)), copier, ..Self::skipped::<T>() }
    }
}

/// The members of a list, nested ones included, with no allocation to list them.
#[derive(Clone, Copy)]
pub(super) struct Members {
    pub(super) each: fn(&mut dyn FnMut(Member)),
}

impl Members {
    pub(super) fn for_each(self, mut visit: impl FnMut(Member)) {
        (self.each)(&mut visit);
    }

    fn count(self, mut is_counted: impl FnMut(Member) -> bool) -> usize {
        let mut count = 0;
        self.for_each(|member| count += usize::from(is_counted(member)));
        count
    }

    /// Whether `archetype` is a member that is not skipped.
    pub(super) fn includes(self, archetype: TypeId) -> bool {
        self.count(|member| member.archetype == archetype && member.new_part.is_some()) > 0
    }

    /// Checks that it names every pool, and no type twice.
    pub(super) fn check_cover(self, pools: &MultiPool) -> Result<(), ArchetypeError> {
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
