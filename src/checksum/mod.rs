//! Checksums, by which peers learn that their games have drifted apart.

mod differences;
mod hasher;

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::convert::Infallible;

use serde::Serialize;

pub use self::differences::Difference;
use self::hasher::{Failure, Hasher, Kind};
use crate::arena::Arena;
use crate::checkpoint::parts::{Member, Members, Parts, Source};
use crate::checkpoint::{Checkpoint, MultiCheckpoint};
use crate::error::ChecksumError;
use crate::ledger::Ledger;
use crate::multi::MultiPool;
use crate::multi::tuples::Tuple;
use crate::multi::write_list::{EachArchetype, WriteList};
use crate::pool::Pool;
use crate::support::Quoted;

/// A 64-bit checksum of any value, the same on every platform. Use it for what a game keeps beside its
/// pools, such as its random generator, and to combine checksums.
///
/// - Every bit of a float counts, so `0.0` and `-0.0` differ. All NaNs are one.
/// - The entries of a map or a `HashSet` count in any order. So it cannot see the order of an `IndexMap`.
/// - It cannot see which variant of an untagged enum holds a value, since serde does not tell it.
/// - The names of types and fields do not count, and neither does a `#[serde(skip)]` field.
/// - A pool or an arena counts as its whole save. Pass [`Pool::checksum`] or [`Arena::checksum`] instead.
///
/// It finds accidents. It is no defence against a cheat, who can forge one.
///
/// Cost: one pass over the value, and no allocation.
///
/// # Errors
///
/// [`ChecksumError::Serialize`] if the value's `Serialize` fails.
///
/// # Examples
///
/// ```
/// let pool = spawnpool::Pool::<u32>::with_capacity(8);
/// let of_game = |score: u32| spawnpool::checksum(&(pool.checksum()?, score));
/// assert_ne!(of_game(10)?, of_game(11)?);
/// # Ok::<(), spawnpool::ChecksumError>(())
/// ```
pub fn checksum<V: Serialize + ?Sized>(value: &V) -> Result<u64, ChecksumError> {
    Hasher::new()
        .finish_with(value)
        .map_err(|why| ChecksumError::Serialize { reason: why.to_string() })
}

/// # Checksums
impl<T: Serialize> Arena<T> {
    /// A checksum of the live values with their handles, and of the detached handles, for peers to compare.
    /// Values count as [`checksum`] sees them. Vacant slots do not count, so an arena that was restarted
    /// agrees with a new one that plays the same.
    ///
    /// Cost: one pass over the values, and no allocation.
    ///
    /// # Errors
    ///
    /// [`ChecksumError::Serialize`], which names the handle.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Arena;
    /// let (mut used, mut new) = (Arena::from_iter([1, 2, 3]), Arena::named("match 2"));
    /// used.restart("match 2");
    /// used.insert(7);
    /// new.insert(7);
    /// assert_eq!(used.checksum()?, new.checksum()?);
    /// # Ok::<(), spawnpool::ChecksumError>(())
    /// ```
    pub fn checksum(&self) -> Result<u64, ChecksumError> {
        let live = self.iter().map(|(handle, value)| (handle, Some(value)));
        let mut entries = live.chain(self.detached().map(|handle| (handle, None)));
        entries.try_fold(0, |sum: u64, (handle, value)| {
            let explain = |why| ChecksumError::Serialize { reason: format!("{handle}: {why}") };
            let hash = Hasher::new().finish_with(&(handle.to_bits(), value)).map_err(explain)?;
            Ok(sum.wrapping_add(hash))
        })
    }
}

/// # Checksums
impl<T: Serialize> Pool<T> {
    /// A checksum of the game in this pool, for peers to compare. A pool, its checkpoint and its loaded
    /// save agree.
    ///
    /// | it covers | it leaves out |
    /// |---|---|
    /// | live and suspended objects, as [`checksum`] sees them | parked objects, and the order of their reuse |
    /// | their handles, prefabs, deadlines and age order | statistics and events |
    /// | the clock, and policies from [`set_policy`](Self::set_policy) | the policies that prefabs were registered with |
    ///
    /// So a refused spawn does not change it, and another order of reuse shows at the first spawn that
    /// it affects. When two checksums differ, [`Checkpoint::differences`] says where. The
    /// [page on rollback](crate::manual::rollback) shows both in use.
    ///
    /// Cost: O(live and suspended objects + prefabs), plus one read for every 4,096 slots. No allocation.
    ///
    /// # Errors
    ///
    /// [`ChecksumError::Serialize`], which names the object whose `Serialize` failed.
    ///
    /// # Examples
    ///
    /// ```
    /// use spawnpool::Pool;
    ///
    /// let [mut here, mut there] = [8, 1000].map(Pool::<u32>::with_capacity);
    /// here.spawn(|health| *health = 50)?;
    /// assert_ne!(here.checksum()?, there.checksum()?);
    /// there.spawn(|health| *health = 50)?;
    /// assert_eq!(here.checksum()?, there.checksum()?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn checksum(&self) -> Result<u64, ChecksumError> {
        checksum_of_pool(self.ledger(), |slot, _| &self.stored()[slot])
    }
}

impl<T: Serialize> Checkpoint<T> {
    /// The [`Pool::checksum`] of this state, at the same cost.
    ///
    /// # Errors
    ///
    /// [`ChecksumError::Serialize`], or [`ChecksumError::Damaged`].
    ///
    /// # Examples
    ///
    /// ```
    /// let pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// assert_eq!(pool.checkpoint().checksum()?, pool.checksum()?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn checksum(&self) -> Result<u64, ChecksumError> {
        let objects = self.objects();
        checksum_of_pool(self.sound_ledger()?, |_, position| &objects[position])
    }

    /// Everything that the [checksum](Self::checksum) sees differently in `other`. The list is empty
    /// exactly when the checksums agree.
    ///
    /// Each line calls this checkpoint *here*, and the other one *there*. To see which field of an
    /// object differs, [`get`](Self::get) it from both.
    ///
    /// Cost: that of both checksums, and an allocation for each line. If ages are kept, also O(slots + n log n).
    ///
    /// # Errors
    ///
    /// Those of `checksum`, for either checkpoint.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Prefab::new("orc", || 50).build()?;
    /// let orc = pool.spawn(|_| {})?;
    /// let ours = pool.checkpoint();
    /// pool[orc] = 49;
    ///
    /// let differences = ours.differences(&pool.checkpoint())?;
    /// assert_eq!(differences[0].to_string(), format!(r#""orc" {orc}: its value differs"#));
    /// assert_eq!(differences[0].handle(), Some(orc.into()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn differences(&self, other: &Self) -> Result<Vec<Difference>, ChecksumError>
    where
        T: 'static,
    {
        let here = (self.sound_ledger()?, self.object_checksums()?);
        let there = (other.sound_ledger()?, other.object_checksums()?);
        Ok(differences::between(core::any::TypeId::of::<T>(), here, there))
    }

    fn sound_ledger(&self) -> Result<&Ledger, ChecksumError> {
        self.ledger_copy()
            .damage()
            .map_or(Ok(self.ledger_copy().ledger()), |reason| Err(damaged(reason)))
    }

    /// The checksum of each object's value, in slot order.
    fn object_checksums(&self) -> Result<Vec<u64>, ChecksumError> {
        let ledger = self.ledger_copy().ledger();
        let mut checksums = Vec::with_capacity(self.objects().len());
        for (slot, object) in ledger.slots().taken_words().flatten().zip(self.objects()) {
            checksums.push(
                Hasher::new().finish_with(object).map_err(|why| explain(ledger, slot, &why))?,
            );
        }
        Ok(checksums)
    }
}

/// A tuple of 1 to 32 archetypes, each `Serialize` or inside [`Skip`](crate::Skip), or
/// [`Nested`](crate::Nested) tuples of them, for [`MultiPool::checksum`]. Every
/// [`SaveArchetypes`](crate::SaveArchetypes) is one. It cannot be implemented elsewhere.
///
/// # Examples
///
/// ```
/// # use spawnpool::{ChecksumArchetypes, MultiPool};
/// fn agrees<A: ChecksumArchetypes>(pools: &MultiPool, theirs: u64) -> bool {
///     pools.checksum::<A>() == Ok(theirs)
/// }
/// assert!(!agrees::<(u32,)>(&MultiPool::new(), 7));
/// ```
pub trait ChecksumArchetypes: Tuple<List: WriteList> {}

impl<A: Tuple<List: WriteList>> ChecksumArchetypes for A {}

/// # Checksums
impl MultiPool {
    /// One checksum of every pool that `A` does not [skip](crate::Skip), as [`Pool::checksum`] sees it.
    ///
    /// `A` is a tuple that names every archetype, as for a [checkpoint](Self::checkpoint), and each must be
    /// `Serialize` or skipped. Peers must use the same tuple. A type with no pool counts as an empty pool
    /// whose clock is at 0.
    ///
    /// Cost: that of each pool's checksum, plus O(archetypes²) if a type of the tuple has no pool. No allocation.
    ///
    /// # Errors
    ///
    /// [`ChecksumError::Archetype`] if the tuple does not fit the pools, or [`ChecksumError::Serialize`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let before = pools.checksum::<(u32,)>()?;
    /// pools.spawn(coin, |_| {})?;
    /// assert_ne!(pools.checksum::<(u32,)>()?, before);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn checksum<A: ChecksumArchetypes>(&self) -> Result<u64, ChecksumError> {
        members_of::<A::List>().check_cover(self).map_err(ChecksumError::Archetype)?;
        checksum_of_pools::<A::List>(Source::Pools(self))
    }
}

impl<A: ChecksumArchetypes> MultiCheckpoint<A> {
    /// The [`MultiPool::checksum`] of this state, at the same cost.
    ///
    /// # Errors
    ///
    /// [`ChecksumError::Serialize`], or [`ChecksumError::Damaged`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// pools.spawn(coin, |_| {})?;
    /// assert_eq!(pools.checkpoint::<(u32,)>()?.checksum()?, pools.checksum::<(u32,)>()?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn checksum(&self) -> Result<u64, ChecksumError> {
        checksum_of_pools::<A::List>(Source::Checkpoint(self.sound_parts().map_err(damaged)?))
    }

    /// [`Checkpoint::differences`] of each pool, in the order of `A`, at that cost.
    ///
    /// # Errors
    ///
    /// Those of [`checksum`](Self::checksum), for either checkpoint.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let ours = pools.checkpoint::<(u32,)>()?;
    /// let coin = pools.spawn(coin, |_| {})?;
    ///
    /// let differences = ours.differences(&pools.checkpoint()?)?;
    /// assert_eq!(differences[0].to_string(), format!(r#""coin" {coin}: it exists only there"#));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn differences(&self, other: &Self) -> Result<Vec<Difference>, ChecksumError> {
        struct Compare<'a> {
            here: &'a Parts,
            there: &'a Parts,
            found: Vec<Difference>,
        }

        impl EachArchetype for Compare<'_> {
            type Error = ChecksumError;

            fn saved<T: Serialize + 'static>(&mut self) -> Result<(), ChecksumError> {
                self.found.extend(self.here.get::<T>().differences(self.there.get())?);
                Ok(())
            }
        }

        let here = self.sound_parts().map_err(damaged)?;
        let there = other.sound_parts().map_err(damaged)?;
        let mut compare = Compare { here, there, found: Vec::new() };
        A::List::each(&mut compare).map(|()| compare.found)
    }
}

fn checksum_of_pools<L: WriteList>(source: Source<'_>) -> Result<u64, ChecksumError> {
    struct Combine<'a> {
        source: Source<'a>,
        hasher: Hasher,
    }

    impl EachArchetype for Combine<'_> {
        type Error = ChecksumError;

        fn saved<T: Serialize + 'static>(&mut self) -> Result<(), ChecksumError> {
            let of_pool = match self.source {
                Source::Pools(pools) => pools.pool::<T>().map_or(Ok(hash_clock(0)), Pool::checksum),
                Source::Checkpoint(parts) => parts.get::<T>().checksum(),
            };
            self.hasher.add(Kind::Unsigned, of_pool?);
            Ok(())
        }
    }

    let mut combine = Combine { source, hasher: Hasher::new() };
    L::each(&mut combine).map(|()| combine.hasher.finish())
}

/// Hashes each object apart and adds up the results, so that the processor can overlap them.
///
/// `object_at` is given a slot, and the number of objects before it.
fn checksum_of_pool<'a, T: Serialize + 'a>(
    ledger: &Ledger,
    object_at: impl Fn(usize, usize) -> &'a T,
) -> Result<u64, ChecksumError> {
    let mut sum = hash_prefabs(ledger).wrapping_add(hash_clock(ledger.clock()));
    let mut position = 0;
    for word in ledger.slots().taken_words() {
        for slot in word {
            match hash_slot(ledger, slot).finish_with(object_at(slot, position)) {
                Ok(hash) => sum = sum.wrapping_add(hash),
                Err(why) => return Err(explain(ledger, slot, &why)),
            }
            position += 1;
        }
    }
    Ok(sum)
}

/// Begins the hash of a live or suspended object with all that the ledger knows of it.
#[inline]
fn hash_slot(ledger: &Ledger, slot: usize) -> Hasher {
    // It is odd for a live object and even for a suspended one, so it tells them apart too.
    let generation = ledger.slots().generations()[slot];
    let mut hasher = Hasher::new();
    hasher.add(Kind::Unsigned, (u64::from(generation) << 32) + slot as u64);
    hasher.add(Kind::Text, ledger.prefabs()[ledger.owner(slot)].name_hash());
    match ledger.timers().deadline(slot).or_else(|| ledger.timers().paused(slot)) {
        Some(ticks) => hasher.add(Kind::Unsigned, ticks),
        None => hasher.add(Kind::Nothing, 0),
    };
    hasher
}

fn hash_clock(now: u64) -> u64 {
    Hasher::new().add(Kind::Unsigned, now).finish()
}

/// The policies that were set in play, and the age orders. A prefab with neither adds nothing.
fn hash_prefabs(ledger: &Ledger) -> u64 {
    let mut sum = 0_u64;
    for &prefab in ledger.prefabs().order() {
        let state = &ledger.prefabs()[prefab];
        if let Some(policy) = state.policy_in_play() {
            let hash = Hasher::new().finish_with(&(&**state.name(), policy));
            sum = sum.wrapping_add(hash.expect("a policy is plain data"));
        }
        if let Some(by_age) = ledger.ages_unless_rising(prefab) {
            let mut hasher = Hasher::new();
            by_age.for_each(|slot| _ = hasher.add(Kind::Unsigned, slot as u64));
            sum = sum.wrapping_add(hasher.finish());
        }
    }
    sum
}

#[cold]
fn explain(ledger: &Ledger, slot: usize, why: &Failure) -> ChecksumError {
    let prefab = Quoted(ledger.prefabs()[ledger.owner(slot)].name());
    let reason = format!("{prefab} {}: {why}", ledger.slots().taken_handle(slot));
    ChecksumError::Serialize { reason }
}

fn damaged(reason: &str) -> ChecksumError {
    ChecksumError::Damaged { reason: reason.into() }
}

/// The types that `L` names, which is all that is needed to check that it covers a multi-pool.
fn members_of<L: WriteList>() -> Members {
    struct Name<'a>(&'a mut dyn FnMut(Member));

    impl EachArchetype for Name<'_> {
        type Error = Infallible;

        fn saved<T: 'static>(&mut self) -> Result<(), Infallible> {
            self.skipped::<T>();
            Ok(())
        }

        fn skipped<T: 'static>(&mut self) {
            (self.0)(Member::skipped::<T>());
        }
    }

    Members { each: |visit| _ = L::each(&mut Name(visit)) }
}
