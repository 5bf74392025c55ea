//! Borrowing several pools at once.

use core::any::{TypeId, type_name};

use super::tuples::{Tuple, for_tuples};
use super::{MultiPool, unregistered};
use crate::error::ArchetypeError;
use crate::pool::Pool;

/// A tuple of 1 to 8 archetypes, for [`MultiPool::pools_mut`]. It cannot be implemented elsewhere.
pub trait Archetypes: Tuple {
    /// A tuple with a `&mut Pool` of each archetype.
    type Pools<'a>;

    #[doc(hidden)]
    fn borrow(pools: &mut MultiPool) -> Result<Self::Pools<'_>, ArchetypeError>;
}

impl MultiPool {
    /// Borrows the pools of up to 8 archetypes at once.
    ///
    /// Cost: a [look-up](Self::pool) for each, and no allocation.
    ///
    /// # Errors
    ///
    /// [`ArchetypeError::Unregistered`] if a type has no pool, or [`ArchetypeError::Repeated`] if
    /// the tuple names one twice.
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
}

fn check_distinct(types: &[(TypeId, &'static str)]) -> Result<(), ArchetypeError> {
    for (position, &(id, archetype)) in types.iter().enumerate() {
        if types[..position].iter().any(|&(earlier, _)| earlier == id) {
            return Err(ArchetypeError::Repeated { archetype });
        }
    }
    Ok(())
}

macro_rules! borrowable {
    ($($T:ident)+) => {
        impl<$($T: 'static),+> Archetypes for ($($T,)+) {
            type Pools<'a> = ($(&'a mut Pool<$T>,)+);

            #[allow(non_snake_case)]
            fn borrow(pools: &mut MultiPool) -> Result<Self::Pools<'_>, ArchetypeError> {
                check_distinct(&[$((TypeId::of::<$T>(), type_name::<$T>())),+])?;
                let directory = &mut pools.directory;
                let positions = [$(directory.position(TypeId::of::<$T>()).ok_or_else(unregistered::<$T>)?),+];
                let [$($T),+] = directory.entries_mut().get_disjoint_mut(positions).expect("the types differ");
                Ok(($($T.downcast_mut().ok_or_else(unregistered::<$T>)?,)+))
            }
        }
    };
}

for_tuples!(borrowable: A B C D E F G H);
