//! The calls of a multi-pool.

use super::*;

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
fn the_calls_by_name_and_by_tuple() -> Outcome {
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
