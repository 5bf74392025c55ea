//! Copies of a multi-pool, for rollback.

use alloc::vec::Vec;
use core::any::TypeId;

use self::sealed::{CloneMember, CloneTuple};
use super::MultiPool;
use super::directory::Entry;
use super::parts::{Part, Parts};
use super::tuples::{Member, Members, Nested, Skip, for_tuples};
use crate::error::ArchetypeError;

pub(super) mod sealed {
    use super::{Member, MultiPool, Parts};

    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be copied: make it `Clone`, or name it as `Skip<{Self}>`"
    )]
    pub trait CloneMember {
        /// What a checkpoint holds for it.
        type Parts: Parts;

        fn members(each: &mut dyn FnMut(Member));
        fn copy(target: &mut MultiPool, source: &MultiPool);
    }

    pub trait CloneTuple {
        type Parts: Parts;

        fn members(each: &mut dyn FnMut(Member));
        fn copy(target: &mut MultiPool, source: &MultiPool);
    }
}

/// A tuple of 1 to 32 archetypes, each `Clone` or inside [`Skip`], or [`Nested`] tuples of them, for
/// [`MultiPool::try_clone`] and [`MultiPool::checkpoint`]. It cannot be implemented elsewhere.
pub trait CloneArchetypes: CloneTuple {}

impl<A: CloneTuple> CloneArchetypes for A {}

impl<T: Clone + Send + Sync + 'static> CloneMember for T {
    type Parts = Part<T>;

    fn members(each: &mut dyn FnMut(Member)) {
        each(Member::of::<T>(false));
    }

    fn copy(target: &mut MultiPool, source: &MultiPool) {
        match (target.pool_mut::<T>(), source.pool::<T>()) {
            (Some(pool), Some(original)) => pool.clone_from(original),
            (None, Some(original)) => target.add_pool(Entry::new(original.clone())),
            (_, None) => target.discard(TypeId::of::<T>()),
        }
    }
}

impl<T: 'static> CloneMember for Skip<T> {
    type Parts = ();

    fn members(each: &mut dyn FnMut(Member)) {
        each(Member::of::<T>(true));
    }

    fn copy(_: &mut MultiPool, _: &MultiPool) {}
}

impl<A: CloneTuple> CloneMember for Nested<A> {
    type Parts = A::Parts;

    fn members(each: &mut dyn FnMut(Member)) {
        A::members(each);
    }

    fn copy(target: &mut MultiPool, source: &MultiPool) {
        A::copy(target, source);
    }
}

/// `(A, (B, (C, ())))`. Unlike a long tuple, it has the standard traits.
macro_rules! pairs {
    () => { () };
    ($first:ty $(, $rest:ty)*) => { ($first, pairs!($($rest),*)) };
}

macro_rules! cloneable {
    ($($T:ident)+) => {
        impl<$($T: CloneMember),+> CloneTuple for ($($T,)+) {
            type Parts = pairs!($($T::Parts),+);

            fn members(each: &mut dyn FnMut(Member)) {
                $($T::members(each);)+
            }

            fn copy(target: &mut MultiPool, source: &MultiPool) {
                $($T::copy(target, source);)+
            }
        }
    };
}

for_tuples!(cloneable);

/// # Copies
///
/// A multi-pool is not `Clone`, since its archetypes need not be. These calls take a tuple that
/// names every archetype instead, and may name some that are not registered yet.
impl MultiPool {
    /// A copy of every pool that is not [skipped](Skip), as [`Pool::clone`](crate::Pool::clone)
    /// makes it.
    ///
    /// Cost: O(slots).
    ///
    /// # Errors
    ///
    /// The tuple leaves out a registered archetype, or names one twice.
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
    /// Cost: O(slots), and no allocation where `Pool::clone_from` has none.
    ///
    /// # Errors
    ///
    /// The tuple leaves out an archetype of either multi-pool, or names one twice. Nothing has been
    /// copied.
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
        let members = Members(A::members);
        source.check_covered(members)?;
        self.check_covered(members)?;
        A::copy(self, source);
        self.copy_order(source, members);
        Ok(())
    }

    fn discard(&mut self, archetype: TypeId) {
        if let Some(mut entry) = self.directory.remove(archetype) {
            entry.pool.untyped().skip_on_destroy();
        }
    }

    /// Takes on `source`'s order of registration, which reports and `release_all` follow.
    fn copy_order(&mut self, source: &Self, members: Members) {
        let is_copied = |id: &&TypeId| members.includes(**id);
        let copied = source.order.iter().filter(is_copied);
        if !self.order.iter().filter(is_copied).eq(copied.clone()) {
            let order: Vec<TypeId> =
                copied.chain(self.order.iter().filter(|id| !is_copied(id))).copied().collect();
            self.directory.sort_by_key(|archetype| order.iter().position(|&id| id == archetype));
            self.order = order;
        }
    }
}
