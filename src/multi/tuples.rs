//! Tuples of archetypes, which tell a multi-pool the types that it has forgotten.

use core::any::{TypeId, type_name};

use core::marker::PhantomData;

use super::{MultiPool, unregistered};
use crate::error::ArchetypeError;
use crate::pool::Pool;

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// A tuple of 1 to 8 archetypes, for [`MultiPool::pools_mut`]. It cannot be implemented elsewhere.
pub trait Archetypes: sealed::Sealed {
    /// A tuple with a `&mut Pool` of each archetype.
    type Pools<'a>;

    #[doc(hidden)]
    fn borrow(pools: &mut MultiPool) -> Result<Self::Pools<'_>, ArchetypeError>;
}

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

/// One archetype in the tuple of a copy or a save.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub(crate) archetype: TypeId,
    pub(crate) name: &'static str,
    pub(crate) skipped: bool,
}

impl Member {
    pub(super) fn of<T: 'static>(skipped: bool) -> Self {
        Self { archetype: TypeId::of::<T>(), name: type_name::<T>(), skipped }
    }
}

/// The members of a tuple, nested ones included, with no allocation to list them.
#[derive(Clone, Copy)]
pub(super) struct Members(pub(super) fn(&mut dyn FnMut(Member)));

impl Members {
    pub(super) fn count(self, mut is_counted: impl FnMut(Member) -> bool) -> usize {
        let mut count = 0;
        self.0(&mut |member| count += usize::from(is_counted(member)));
        count
    }

    /// Whether `archetype` is a member that is not skipped.
    pub(super) fn includes(self, archetype: TypeId) -> bool {
        self.count(|member| member.archetype == archetype && !member.skipped) > 0
    }

    fn check_distinct(self) -> Result<(), ArchetypeError> {
        let mut repeated = None;
        self.0(&mut |member| {
            if self.count(|other| other.archetype == member.archetype) > 1 {
                repeated.get_or_insert(member.name);
            }
        });
        repeated.map_or(Ok(()), |archetype| Err(ArchetypeError::Repeated { archetype }))
    }
}

impl MultiPool {
    /// Borrows the pools of up to 8 archetypes at once.
    ///
    /// Cost: a [look-up](Self::pool) for each, and no allocation.
    ///
    /// # Errors
    ///
    /// A type has no pool, or is in the tuple twice.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{MultiPool, Prefab};
    /// # let mut pools = MultiPool::new();
    /// pools.register(Prefab::new("coin", || 5_u32))?;
    /// pools.register(Prefab::new("label", String::new))?;
    ///
    /// let (coins, labels) = pools.pools_mut::<(u32, String)>()?;
    /// labels.spawn_batch(coins.values(), |_, label, value| *label = value.to_string());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pools_mut<A: Archetypes>(&mut self) -> Result<A::Pools<'_>, ArchetypeError> {
        A::borrow(self)
    }

    /// Checks that `members` names every pool, and no type twice.
    pub(super) fn check_covered(&self, members: Members) -> Result<(), ArchetypeError> {
        members.check_distinct()?;
        let is_member = |archetype| members.count(|member| member.archetype == archetype) > 0;
        match self.directory.entries().iter().find(|entry| !is_member(entry.archetype())) {
            Some(entry) => Err(ArchetypeError::LeftOut { archetype: entry.pool.type_name() }),
            None => Ok(()),
        }
    }
}

/// Calls `$implement!` with the given type names, and with each shorter list of them.
macro_rules! for_tuples {
    ($implement:ident:) => {};
    ($implement:ident: $first:ident $($rest:ident)*) => {
        $implement!($first $($rest)*);
        $crate::multi::tuples::for_tuples!($implement: $($rest)*);
    };
    // A copy or a save must name every archetype of a game, so these tuples are long.
    ($implement:ident) => {
        $crate::multi::tuples::for_tuples!($implement:
            T32 T31 T30 T29 T28 T27 T26 T25 T24 T23 T22 T21 T20 T19 T18 T17
            T16 T15 T14 T13 T12 T11 T10 T9 T8 T7 T6 T5 T4 T3 T2 T1);
    };
}
pub(crate) use for_tuples;

fn check_distinct(members: &[Member]) -> Result<(), ArchetypeError> {
    for (position, member) in members.iter().enumerate() {
        if members[..position].iter().any(|earlier| earlier.archetype == member.archetype) {
            return Err(ArchetypeError::Repeated { archetype: member.name });
        }
    }
    Ok(())
}

macro_rules! borrowable {
    ($($T:ident)+) => {
        impl<$($T),+> sealed::Sealed for ($($T,)+) {}

        impl<$($T: 'static),+> Archetypes for ($($T,)+) {
            type Pools<'a> = ($(&'a mut Pool<$T>,)+);

            #[allow(non_snake_case)]
            fn borrow(pools: &mut MultiPool) -> Result<Self::Pools<'_>, ArchetypeError> {
                check_distinct(&[$(Member::of::<$T>(false)),+])?;
                let directory = &mut pools.directory;
                let positions = [$(directory.position(TypeId::of::<$T>()).ok_or_else(unregistered::<$T>)?),+];
                let [$($T),+] = directory.entries_mut().get_disjoint_mut(positions).expect("the types differ");
                Ok(($($T.downcast_mut().ok_or_else(unregistered::<$T>)?,)+))
            }
        }
    };
}

for_tuples!(borrowable: A B C D E F G H);
