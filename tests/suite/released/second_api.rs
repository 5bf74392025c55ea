//! Every public item that the second release added, used as a program may use it.

use std::any::Any;
use std::cell::Cell;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::iter::FusedIterator;
use std::ops::IndexMut;
use std::panic::{RefUnwindSafe, UnwindSafe};

use spawnpool::{
    AnyHandle, Arena, Checkpoint, CloneArchetypes, Handle, InsertAtError, LoadError,
    MultiCheckpoint, MultiPool, Nested, Policy, Pool, Prefab, PrefabError, PrefabId, Queue,
    QueueError, ReserveError, SideTable, Skip, SpawnAtError, SpawnError, SpawnNamedError, Stats,
    arena, pool, side_table,
};

use super::api::{Awkward, have};

type Outcome = Result<(), Box<dyn Error>>;
type All = (u8, Skip<Awkward>, Nested<(char,)>);

have!([Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug + 'static]
    SideTable<Awkward, u8>, Checkpoint<u8>, MultiCheckpoint<All>, Nested<(u8,)>, Queue<Awkward, u8>,
    InsertAtError<u8>, LoadError, QueueError, SpawnAtError<Handle<Awkward>>, SpawnNamedError);
have!([Clone + Eq] SideTable<Awkward, u8>, Checkpoint<u8>, MultiCheckpoint<All>);
have!([Send] Checkpoint<Cell<u8>>, Queue<Awkward, Cell<u8>>, SideTable<Awkward, Cell<u8>>);
have!([Error + Clone + Eq] LoadError, QueueError, SpawnAtError<Handle<Awkward>>, SpawnNamedError);
have!([Error] InsertAtError<Awkward>);
have!([Copy + Hash] QueueError);
have!([Display] Handle<Awkward>);
have!([Default + IndexMut<Handle<u8>, Output = char> + Extend<(Handle<u8>, char)>
    + FromIterator<(Handle<u8>, char)> + IntoIterator<IntoIter = side_table::IntoIter<u8, char>>]
    SideTable<u8, char>);
have!([Send + Sync + Debug + DoubleEndedIterator + ExactSizeIterator + FusedIterator]
    side_table::Iter<Awkward, u8>, side_table::IterMut<Awkward, u8>,
    side_table::IntoIter<Awkward, u8>, arena::Iter<u8>, arena::IterMut<u8>, arena::Values<u8>,
    arena::ValuesMut<u8>, arena::Handles<u8>, arena::Drain<u8>, arena::IntoIter<u8>, pool::Iter<u8>,
    pool::IterMut<u8>, pool::Values<u8>, pool::ValuesMut<u8>, pool::Handles<u8>);
#[cfg(feature = "serde")]
have!([serde::Serialize + serde::de::DeserializeOwned]
    Checkpoint<u8>, MultiCheckpoint<All>, SideTable<Awkward, u8>);
#[cfg(feature = "serde")]
have!([serde::Serialize] Pool<u8>);
#[cfg(feature = "rayon")]
have!([rayon::iter::IndexedParallelIterator + Debug]
    pool::ParIter<u8>, pool::ParIterMut<u8>, arena::ParIter<u8>, arena::ParIterMut<u8>);
#[cfg(feature = "rayon")]
have!([rayon::iter::IntoParallelIterator] &Pool<u8>, &mut Pool<u8>, &Arena<u8>, &mut Arena<u8>);

/// A game's own generic code needs no bound but the released one.
struct History<A: CloneArchetypes>(MultiCheckpoint<A>);

impl<A: CloneArchetypes> History<A> {
    fn replay(&mut self, pools: &mut MultiPool) -> Outcome {
        fn share(_: &(impl Send + Sync)) {}
        share(&self.0);
        pools.checkpoint_into::<A>(&mut self.0)?;
        pools.rewind::<A>(&self.0)?;
        Ok(pools.load::<A>(self.0.clone())?)
    }
}

#[test]
fn a_pools_calls_keep_their_signatures() -> Outcome {
    let mut pool: Pool<u8> = Prefab::new("a", || 0).prewarm(4).keep_age_order().build()?;
    let (id, name): (PrefabId<u8>, &str) = pool.prefabs().clone().next().unwrap();
    assert_eq!((name, pool.prefabs().len(), pool.slot_count()), ("a", 1, 4));
    let policy: Policy = pool.policy_of(id)?;
    pool.set_policy(id, policy)?;
    let first = pool.spawn_evicting::<u8>(id, |_: Handle<u8>, &n: &u8| Some(n), |n| *n = 1)?;
    assert_eq!(pool.handle_at(0), Some(first));
    assert!(pool.oldest_first(id)?.clone().rev().eq(pool.iter_of(id)?.rev()));
    pool.slices_mut().for_each(|(_, run): (usize, &mut [u8])| run.fill(2));
    assert!(pool.slices().clone().eq([(0, &[2][..])]));

    let mut checkpoint: Checkpoint<u8> = pool.checkpoint();
    pool.checkpoint_into(&mut checkpoint);
    let listed: Vec<(&str, Stats)> = checkpoint.prefabs().collect();
    assert_eq!((listed.len(), checkpoint.prefabs().len(), checkpoint.slot_count()), (1, 1, 4));
    pool.advance_with(1, |_: &mut Pool<u8>, _: Handle<u8>| {});
    pool.stop_recording_events();
    pool.unload(id)?;
    pool.shrink();
    pool.refill()?;
    pool.rewind(&checkpoint)?;
    pool.load(checkpoint)?;

    let mut queues = [Queue::<u8, char>::new(id, 1, 1)];
    pool.open_queues::<char>(&mut queues)?;
    let second: Handle<u8> = queues[0].spawn('x')?;
    queues[0].release(first)?;
    assert_eq!(pool.apply_queues(&mut queues, |_: Handle<u8>, _: &mut u8, _: char| {}), Ok(0));

    let mut mirror = Prefab::new("a", || 0).build()?;
    mirror.set_max_gap(1);
    mirror.spawn_at(second, id, |n: &mut u8| *n = 3)?;
    assert_eq!(mirror[second], 3);
    Ok(())
}

#[test]
fn a_multi_pools_calls_keep_their_signatures() -> Outcome {
    let mut pools = MultiPool::new();
    pools.register(Prefab::new("a", || 0_u8))?;
    let any: AnyHandle = pools.spawn_named("a", |_: &mut dyn Any| {})?;
    assert_eq!(pools.resolve(any.to_bits()), Some(any));
    assert!(
        pools.get_any(any).is_some_and(<dyn Any>::is::<u8>) && pools.get_any_mut(any).is_some()
    );
    pools.set_policy("a", Policy::default())?;
    pools.advance_with(1, |_: &mut MultiPool, _: AnyHandle| {});
    pools.shrink();
    pools.refill()?;
    let mut history = History(pools.checkpoint::<All>()?);
    history.replay(&mut pools)?;
    assert_eq!((history.0.prefabs().count(), history.0.slot_count()), (1, 1));
    Ok(())
}

#[test]
fn an_arenas_a_handles_and_a_side_tables_calls_keep_their_signatures() -> Outcome {
    const EMPTY: SideTable<u8, char> = SideTable::new();
    const CAST: Handle<char> = Handle::<u8>::NULL.cast::<char>();
    const _: u32 = CAST.generation();

    let handle = Arena::new().insert(1_u8);
    assert_eq!(handle.to_f64().and_then(Handle::from_f64), Some(handle));
    let mut arena = Arena::new();
    arena.set_max_gap(0);
    arena.insert_at(handle, 2)?;
    let InsertAtError { reason, value, .. } = arena.insert_at(handle, 3).unwrap_err();
    assert_eq!((reason, value), (SpawnAtError::Occupied { holder: handle }, 3));
    arena.shrink();
    assert_eq!((arena.slot_count(), arena.handle_at(0)), (1, Some(handle)));
    assert!(arena.extract_if(|_: Handle<u8>, _: &mut u8| true).eq([(handle, 2)]));

    let mut table = SideTable::<u8, char>::with_capacity(2);
    assert_eq!((table.capacity(), table.insert(handle, 'a')), (2, Ok(None)));
    assert_eq!(table.get_or_insert_with(handle, || 'b').copied(), table.get(handle).copied());
    assert!(table.contains(handle) && table.get_mut(handle).is_some());
    assert_eq!(table.handles().clone().rev().len(), table.values().clone().rev().len());
    assert_eq!(table.values_mut().rev().len(), 1);
    assert_eq!(table.iter_mut().len(), 1);
    assert_eq!((&table).into_iter().clone().len(), (&mut table).into_iter().len());
    assert_eq!((table.iter().len(), table.len(), table.clone().drain().rev().len()), (1, 1, 1));
    table.retain(|_: Handle<u8>, _: &mut char| true);
    assert_eq!(table.remove(handle), Some('a'));
    table.clear();
    table.shrink_to_fit();
    assert!(table.is_empty() && table == EMPTY);
    Ok(())
}

#[test]
fn every_error_can_be_built() {
    let (name, no_room) = (|| "a".into(), ReserveError::OutOfMemory { requested: 1 });
    let left_out = spawnpool::ArchetypeError::LeftOut { archetype: "u8" };
    let refusals: [SpawnAtError<Handle<u8>>; 9] = [
        SpawnAtError::Null,
        SpawnAtError::Stale,
        SpawnAtError::Foreign,
        SpawnAtError::Retired,
        SpawnAtError::Occupied { holder: Handle::NULL },
        SpawnAtError::TooFar { gap: 2, max_gap: 1 },
        SpawnAtError::Full { prefab: name(), limit: 1 },
        SpawnAtError::NoRoom(no_room),
        SpawnAtError::ForeignId,
    ];
    let errors: [&dyn Error; 13] = [
        &PrefabError::LimitBelowLive { prefab: name(), live: 2, limit: 1 },
        &PrefabError::NoAgeOrder { prefab: name() },
        &LoadError::Damaged { reason: "why".into() },
        &LoadError::Prefab(PrefabError::ForeignId),
        &LoadError::OverLimit { prefab: name(), live: 2, limit: 1 },
        &LoadError::Archetype(left_out),
        &LoadError::NoRoom(no_room),
        &QueueError::Closed,
        &QueueError::ShareUsedUp { spawns: 1 },
        &QueueError::TooManyReleases { releases: 1 },
        &QueueError::Foreign,
        &SpawnNamedError::Unknown(PrefabError::ForeignId),
        &SpawnNamedError::Refused(SpawnError::ForeignId),
    ];
    assert!(refusals.iter().all(|refusal| !refusal.to_string().is_empty()));
    assert!(errors.iter().all(|error| !error.to_string().is_empty()));
}
