//! Tuples of archetypes, which tell a multi-pool the types that it has forgotten.
//!
//! [`Tuple`] turns a tuple into a list of [`Pair`]s. Each thing that an archetype may be able to do
//! has one trait over such lists: `CloneList`, `WriteList` and `ReadList`. The traits and types here
//! are `pub` only because a public trait names them, and nothing outside the crate can.

use core::marker::PhantomData;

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
