//! Every public item of the first release, used as a program may use it.

use std::any::Any;
use std::cell::Cell;
use std::convert::Infallible;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::iter::FusedIterator;
use std::ops::IndexMut;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::rc::Rc;
use std::sync::Arc;

use spawnpool::{
    AnyHandle, ArchetypeError, Archetypes, Arena, Cause, CloneArchetypes, Event, Handle,
    HandleError, MultiPool, Policy, Pool, Prefab, PrefabError, PrefabId, Report, ReportRow,
    ReserveError, Skip, SpawnError, Stats, WhenFull, arena, peak_overlap, pool,
};

/// Compiles only if each type has all the traits.
macro_rules! have {
    ([$($traits:tt)*] $($type:ty),+) => {
        const _: () = {
            const fn has<X: $($traits)*>() {}
            $(has::<$type>();)+
        };
    };
}

pub(super) use have;

/// Neither `Send`, `Sync`, `Clone`, `Unpin` nor unwind safe.
pub(super) type Awkward = (Rc<Cell<u8>>, &'static mut u8, std::marker::PhantomPinned);

have!([Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug + 'static]
    Handle<Awkward>, PrefabId<Awkward>, Event<Awkward>, AnyHandle, Arena<u8>, Skip<u8>, Policy,
    WhenFull, Cause, Stats, Report, ReportRow, HandleError, ReserveError, PrefabError, SpawnError,
    ArchetypeError, arena::IntoIter<u8>, arena::Iter<'static, u8>, arena::Values<'static, u8>,
    arena::Handles<'static, u8>, pool::Iter<'static, u8>, pool::Values<'static, u8>,
    pool::Handles<'static, u8>);
have!([Send + Sync + Unpin + RefUnwindSafe + Debug + ExactSizeIterator + FusedIterator]
    arena::Iter<u8>, arena::IterMut<u8>, arena::Values<u8>, arena::ValuesMut<u8>,
    arena::Handles<u8>, arena::Drain<u8>, arena::IntoIter<u8>, pool::Iter<u8>, pool::IterMut<u8>,
    pool::Values<u8>, pool::ValuesMut<u8>, pool::Handles<u8>);
have!([Send + Sync + Unpin + Debug] Pool<u8>, pool::Pool<u8>, MultiPool, Prefab<Awkward>);
have!([Send] Pool<Cell<u8>>, Arena<Cell<u8>>, pool::IterMut<Cell<u8>>, arena::ValuesMut<Cell<u8>>);
have!([Clone + Debug + Unpin]
    arena::Iter<Awkward>, arena::Values<Awkward>, arena::Handles<Awkward>, pool::Iter<Awkward>,
    pool::Values<Awkward>, pool::Handles<Awkward>);
have!([Copy + Ord + Hash] Handle<Awkward>, PrefabId<Awkward>);
have!([Copy + Eq + Hash]
    AnyHandle, Policy, WhenFull, Cause, Stats, HandleError, ReserveError, ArchetypeError);
have!([Copy + Eq] Event<Awkward>);
have!([Clone + Eq] Report, ReportRow, PrefabError, SpawnError<u8>);
have!([Default] Handle<Awkward>, Arena<Awkward>, Pool<u8>, MultiPool, Policy, WhenFull, Stats);
have!([Error] HandleError, ReserveError, PrefabError, SpawnError<Infallible>, ArchetypeError);
have!([Display] Report);
have!([slotmap::Key + Into<AnyHandle>] Handle<Awkward>);
have!([IndexMut<Handle<u8>, Output = u8>] Arena<u8>, Pool<u8>, MultiPool);
have!([Clone] Arena<u8>, Pool<u8>);
have!([Extend<u8> + FromIterator<u8> + IntoIterator<IntoIter = arena::IntoIter<u8>>]
    arena::Arena<u8>);
have!([IntoIterator<Item = (Handle<u8>, &'static u8)>] &Arena<u8>, &Pool<u8>);
have!([IntoIterator<Item = (Handle<u8>, &'static mut u8)>] &mut Arena<u8>, &mut Pool<u8>);
have!([Archetypes](Awkward,), (u8, u8, u8, u8, u8, u8, u8, u8));
have!([CloneArchetypes](u8,), (u8, Skip<Awkward>), ((u8, u16),), Longest);
have!([slotmap::Key] Handle<u8>);
#[cfg(feature = "std")]
have!([Default] spawnpool::SparseSecondaryMap<Handle<u8>, u8>);

#[rustfmt::skip]
type Longest = (
    u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8,
    u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8,
);

#[test]
fn constants_and_variance() {
    fn shorten<'a>(arena: Arena<&'static str>, handle: Handle<&'static str>) -> Option<&'a str> {
        let (mut arena, handle): (Arena<&'a str>, Handle<&'a str>) = (arena, handle);
        arena.remove(handle)
    }
    static ARENAS: [Arena<u8>; 2] = [Arena::new(), Arena::named("a")];
    const NULL: (bool, usize, u64) =
        (Handle::<u8>::NULL.is_null(), Handle::<u8>::NULL.index(), Handle::<u8>::NULL.to_bits());

    let mut arena = Arena::new();
    let handle = arena.insert("a");
    assert_eq!(shorten(arena, handle), Some("a"));
    assert!(ARENAS.iter().all(Arena::is_empty));
    assert_eq!(NULL, (true, u32::MAX as usize, 0x1_ffff_ffff));
    assert_eq!(Handle::<u8>::from_bits(NULL.2), Some(Handle::NULL));
    assert_eq!(peak_overlap([0..2, 1..3]), 2);

    // A container may outlive what its values borrow, as a `Vec` may.
    let mut outliving = Arena::new();
    let text = String::from("b");
    outliving.insert(&text);
}

#[test]
fn exhaustive_enums_and_public_fields() {
    let describe = |event: Event<u8>| match event {
        Event::Spawned { handle } => (handle, 0),
        Event::Released { handle, cause: Cause::Released } => (handle, 1),
        Event::Released { handle, cause: Cause::Expired } => (handle, 2),
        Event::Released { handle, cause: Cause::Recycled } => (handle, 3),
    };
    let handle = Handle::NULL;
    assert_eq!(describe(Event::Released { handle, cause: Cause::Recycled }), (handle, 3));

    let Report { rows, .. } = Pool::<u8>::with_capacity(2).report();
    let ReportRow { prefab, policy, stats, .. } = rows[0].clone();
    let Policy { prewarm, grow_by, limit, when_full, lifetime, .. } = policy;
    let rejects = match when_full {
        WhenFull::Reject => true,
        WhenFull::RecycleOldest => false,
    };
    assert_eq!((prefab, prewarm, grow_by), (Arc::from("default"), 2_usize, 1_usize));
    assert_eq!((limit, lifetime, rejects), (None::<usize>, None::<u64>, true));
    let Stats { live, parked, peak, retired, built, grown, destroyed, recycled, rejected, .. } =
        stats;
    assert_eq!([live, parked, peak, retired], [0_usize, 2, 0, 0]);
    assert_eq!([built, grown, destroyed, recycled, rejected], [2_u64, 0, 0, 0, 0]);
}

#[test]
fn every_error_can_be_built() {
    let (name, requested, archetype) = (|| Arc::<str>::from("a"), 1_usize, "A");
    let reason = ReserveError::OutOfMemory { requested };
    let errors: [&dyn Error; 24] = [
        &HandleError::Null,
        &HandleError::Stale,
        &HandleError::Foreign,
        &HandleError::Repeated,
        &HandleError::Unregistered,
        &reason,
        &ReserveError::TooManySlots { requested },
        &PrefabError::PrewarmAboveLimit { prefab: name(), prewarm: requested, limit: requested },
        &PrefabError::ZeroBatch { prefab: name() },
        &PrefabError::RecycleWithoutLimit { prefab: name() },
        &PrefabError::NoRoom { prefab: name(), reason },
        &PrefabError::Duplicate { prefab: name() },
        &PrefabError::Unknown { prefab: name(), known: vec![name()] },
        &PrefabError::WrongArchetype { prefab: name(), requested: archetype, actual: archetype },
        &PrefabError::Misnamed { prefab: name(), actual: name() },
        &PrefabError::ForeignId,
        &SpawnError::<u8>::Full { prefab: name(), limit: requested },
        &SpawnError::<u8>::NoRoom { prefab: name(), reason },
        &SpawnError::<u8>::ForeignId,
        &SpawnError::Init(1),
        &ArchetypeError::Unregistered { archetype },
        &ArchetypeError::Repeated { archetype },
        &ArchetypeError::LeftOut { archetype },
        &ArchetypeError::NameClash { archetype },
    ];
    assert!(errors.iter().all(|error| !error.to_string().is_empty()));
}

/// The calls that both containers have, on one in which `$a` and `$b` name 1 and 2.
macro_rules! common_calls {
    ($module:ident, $container:ident, $a:ident, $b:ident) => {
        assert_eq!(($container.len(), $container.is_empty()), (2_usize, false));
        assert_eq!(($container.contains($a), $container.get($a)), (true, Some(&1)));
        assert_eq!($container.get_mut($b), Some(&mut 2));
        assert_eq!($container.get_disjoint_mut::<2>([$a, $a]), Err(HandleError::Repeated));
        assert_eq!($module::Iter::next(&mut $container.iter()), Some(($a, &1)));
        assert_eq!($module::IterMut::next(&mut $container.iter_mut()), Some(($a, &mut 1)));
        assert_eq!($module::Values::next(&mut $container.values()), Some(&1));
        assert_eq!($module::ValuesMut::next(&mut $container.values_mut()), Some(&mut 1));
        assert_eq!($module::Handles::next(&mut $container.handles()), Some($a));
        assert_eq!(shareable($container.split(2)).map($module::Iter::count).len(), 2);
        assert_eq!(shareable($container.split_mut(2)).map($module::IterMut::count).len(), 2);
        #[cfg(feature = "rayon")]
        {
            use rayon::iter::ParallelIterator;
            assert_eq!($container.par_iter().max(), Some(($b, &2)));
            assert_eq!($container.par_iter_mut().max(), Some(($b, &mut 2)));
            assert_eq!($container.par_values().max(), Some(&2));
            assert_eq!($container.par_values_mut().max(), Some(&mut 2));
        }
        $container.retain(|handle, number: &mut u8| handle == $a && *number == 1);
        assert_eq!($container.len(), 1);
    };
}

/// An `impl Trait` shows its auto traits too.
fn shareable<X: Send + Sync + Unpin>(value: X) -> X {
    value
}

#[test]
fn the_calls_of_an_arena() {
    let mut arena = Arena::<u8>::with_capacity(1_usize);
    let (a, b) = (arena.insert(1), arena.insert_with(|_: Handle<u8>| 2));
    assert_eq!(arena.try_insert_with::<char>(|_| Err('e')), Err('e'));
    common_calls!(arena, arena, a, b);
    arena.reserve(5_usize);
    assert_eq!(arena.try_reserve(6_usize), Ok::<(), ReserveError>(()));
    arena.shrink_to_fit();
    assert_eq!((arena.capacity(), arena.remove(b)), (1_usize, None));
    assert_eq!(arena::Drain::next(&mut arena.drain()), Some((a, 1)));
    arena.clear();
}

#[test]
fn the_calls_of_a_pool() -> Result<(), Box<dyn Error>> {
    let prefab = Prefab::new(String::from("a"), || 0_u8)
        .policy(Policy::default())
        .prewarm(1_usize)
        .grow_by(2_usize)
        .limit(9_usize, WhenFull::Reject)
        .lifetime(5_u64)
        .on_spawn(|_: &mut u8| {})
        .on_release(|_: &mut u8, _: Cause| {})
        .on_destroy(|_: &mut u8| {});
    let mut pool: Pool<u8> = prefab.build()?;
    let (a, b) = (pool.spawn(|n| *n = 1)?, pool.spawn_with(|_, n| *n = 2)?);
    common_calls!(pool, pool, a, b);

    let id: PrefabId<u8> = pool.register(Prefab::new("b", || 0))?;
    assert_eq!((pool.prefab("b")?, pool.name_of(id)?, pool.prefab_of(b)), (id, "b", None));
    assert_eq!(
        [pool.prewarm(1), pool.prewarm_of(id, 1), pool.release_all_of(id)],
        [const { Ok(()) }; 3]
    );
    assert_eq!([pool.record_events(1), pool.reserve_timers()], [Ok(()); 2]);
    let handle = pool.spawn_from(id, |_| {})?;
    pool.spawn_from_with(id, |_, _| {})?;
    assert_eq!(pool.try_spawn_with::<u8>(|_, _| Err(1)), Err(SpawnError::Init(1)));
    assert_eq!(pool.try_spawn_from_with::<u8>(id, |_, _| Err(1)), Err(SpawnError::Init(1)));
    assert_eq!(pool.spawn_batch::<[u8; 1]>([1], |_, _, _| {}), 1_usize);
    assert_eq!(pool.spawn_batch_from::<[u8; 1]>(id, [1], |_, _, _| {})?, 1_usize);
    assert_eq!(shareable(pool.iter_of(id)?).count(), 3);
    assert_eq!(shareable(pool.iter_mut_of(id)?).count(), 3);
    assert_eq!(pool.next_event(), Some(Event::Spawned { handle }));
    assert_eq!(shareable(pool.drain_events()).count(), 3);

    assert_eq!([pool.cancel_expiry(a), pool.expire_after(a, 3), pool.release(handle)], [Ok(()); 3]);
    pool.advance(1_u64, |_: Handle<u8>, _: &mut u8| {});
    pool.visit(|_: &mut Pool<u8>, _: Handle<u8>| {});
    assert_eq!((pool.now(), pool.ticks_left(a)), (1_u64, Some(2_u64)));
    pool.release_all();
    pool.trim(0_usize);
    assert_eq!((pool.stats().parked, pool.stats_of(id)?.parked), (0, 0));
    Ok(())
}

#[test]
fn the_calls_of_a_multi_pool() -> Result<(), Box<dyn Error>> {
    let mut pools = MultiPool::new();
    let id = pools.register::<u8>(Prefab::new("a", || 1))?;
    assert_eq!(pools.get_or_register::<u8>("a", |name| Prefab::new(name, || 2))?, id);
    assert_eq!(pools.prefab::<u8>("a")?, id);
    let handle = pools.spawn::<u8>(id, |_| {})?;
    let any = AnyHandle::from(handle);
    assert_eq!((any.is::<u8>(), any.downcast::<u8>()), (true, Some(handle)));
    assert!(pools.contains::<u8>(handle) && pools.contains_any(any) && !pools.is_empty());
    assert_eq!(pools.get::<u8>(handle), Some(&1));
    assert_eq!(pools.get_mut::<u8>(handle), Some(&mut 1));
    assert_eq!(pools.pool::<u8>().map(Pool::len), Some(pools.len()));
    assert!(pools.pool_mut::<u8>().is_some());
    let (_,): <(u8,) as Archetypes>::Pools<'_> = pools.pools_mut::<(u8,)>()?;
    pools.advance(1_u64, |_: AnyHandle, _: &mut dyn Any| {});
    pools.visit::<u8>(|_: &mut MultiPool, _| {})?;

    let copy = pools.try_clone::<(u8,)>()?;
    assert_eq!(
        [pools.release::<u8>(handle), pools.release_any(any)],
        [Ok(()), Err(HandleError::Stale)]
    );
    pools.release_all();
    pools.trim(0_usize);
    pools.try_clone_from::<(u8,)>(&copy)?;
    assert_eq!(pools.report(), copy.report());
    Ok(())
}

#[cfg(feature = "serde")]
#[test]
fn the_calls_that_save() -> Result<(), Box<dyn Error>> {
    use serde::Serialize;
    use serde::de::DeserializeOwned;
    use serde_json::{Value, to_value};

    have!([Serialize + DeserializeOwned] Handle<Awkward>, Arena<u8>, Policy, WhenFull);
    have!([spawnpool::SaveArchetypes](u8,), (u8, Skip<Awkward>), ((u8, u16),), Longest);

    let (mut pool, mut pools) = (Pool::<u8>::with_capacity(1), MultiPool::new());
    pools.register(Prefab::new("a", || 0_u8))?;
    pool.restore::<Value>(to_value(shareable(pool.snapshot()))?)?;
    let save = to_value(shareable(pools.snapshot::<(u8,)>()?))?;
    pools.restore::<(u8,), Value>(save)?;
    assert_eq!(pool.stats().parked, 1);

    // A policy's binary form has no room for another field.
    assert_eq!(postcard::to_stdvec(&Policy::default())?, [0, 1, 0, 0, 0]);
    Ok(())
}
