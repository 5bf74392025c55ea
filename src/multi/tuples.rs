//! Tuples of archetypes, which tell a multi-pool the types that it has forgotten.
//!
//! [`Tuple`] turns a tuple into a list of [`Pair`]s. Each thing that an archetype may be able to do
//! has one trait over such lists: `CloneList`, `WriteList` and `ReadList`. The traits and types here
//! are `pub` only because a public trait names them, and nothing outside the crate can.

use core::marker::PhantomData;

#[cfg(feature = "serde")]
use serde::Serialize;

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

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved: make it `Serialize` and `Deserialize`, or name it as `Skip<{Self}>`"
)]
#[cfg(feature = "serde")]
pub trait WriteList {
    /// The archetypes that are not skipped.
    const PLACES: usize = 0;
    const SKIPS_ANY: bool = false;

    fn each<V: EachArchetype>(_: &mut V) -> Result<(), V::Error> {
        Ok(())
    }
}

/// Something to do with each archetype of a [`WriteList`].
#[cfg(feature = "serde")]
pub trait EachArchetype {
    type Error;

    fn saved<T: Serialize + 'static>(&mut self) -> Result<(), Self::Error>;

    fn skipped<T: 'static>(&mut self) {}
}

#[cfg(feature = "serde")]
impl<T: Serialize + 'static> WriteList for T {
    const PLACES: usize = 1;

    fn each<V: EachArchetype>(visitor: &mut V) -> Result<(), V::Error> {
        visitor.saved::<T>()
    }
}

#[cfg(feature = "serde")]
impl<T: 'static> WriteList for Skip<T> {
    const SKIPS_ANY: bool = true;

    fn each<V: EachArchetype>(visitor: &mut V) -> Result<(), V::Error> {
        visitor.skipped::<T>();
        Ok(())
    }
}

#[cfg(feature = "serde")]
impl WriteList for End {}

#[cfg(feature = "serde")]
impl<A: Tuple<List: WriteList>> WriteList for Nested<A> {
    const PLACES: usize = A::List::PLACES;
    const SKIPS_ANY: bool = A::List::SKIPS_ANY;

    fn each<V: EachArchetype>(visitor: &mut V) -> Result<(), V::Error> {
        A::List::each(visitor)
    }
}

#[cfg(feature = "serde")]
impl<Head: WriteList, Tail: WriteList> WriteList for Pair<Head, Tail> {
    const PLACES: usize = Head::PLACES + Tail::PLACES;
    const SKIPS_ANY: bool = Head::SKIPS_ANY || Tail::SKIPS_ANY;

    fn each<V: EachArchetype>(visitor: &mut V) -> Result<(), V::Error> {
        Head::each(visitor)?;
        Tail::each(visitor)
    }
}
