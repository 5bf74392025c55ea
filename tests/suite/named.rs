//! Objects by name and by number.

use spawnpool::{Handle, MultiPool, Prefab, SpawnError, SpawnNamedError, WhenFull};

use crate::support::numbers;

fn level() -> MultiPool {
    let mut pools = MultiPool::new();
    pools.register(numbers("coin").limit(1, WhenFull::Reject)).unwrap();
    pools.register(Prefab::new("sign", String::new).on_spawn(|text| text.push('>'))).unwrap();
    pools
}

#[test]
fn an_object_is_spawned_read_and_changed_with_no_type_in_its_handle() {
    let mut pools = level();
    let write = |object: &mut dyn std::any::Any| object.downcast_mut::<String>().unwrap().push('a');
    let sign = pools.spawn_named("sign", write).unwrap();
    write(pools.get_any_mut(sign).unwrap());
    assert_eq!(pools.get_any(sign).unwrap().downcast_ref::<String>().unwrap(), ">aa");
    pools.release_any(sign).unwrap();
    assert!(pools.get_any(sign).is_none() && pools.get_any_mut(sign).is_none());
    assert!(pools.get_any(Handle::<char>::NULL.into()).is_none());
}

#[test]
fn a_spawn_by_name_says_why_it_failed() {
    let mut pools = level();
    let unknown = pools.spawn_named("con", |_| {}).unwrap_err().to_string();
    assert!(unknown.contains(r#""con""#) && unknown.contains(r#"["coin", "sign"]"#), "{unknown}");
    pools.spawn_named("coin", |_| {}).unwrap();
    let full = SpawnError::Full { prefab: "coin".into(), limit: 1 };
    assert_eq!(pools.spawn_named("coin", |_| {}), Err(SpawnNamedError::Refused(full)));
}

#[test]
fn bits_resolve_to_their_own_live_object_or_to_nothing() {
    let mut pools = level();
    let [coin, sign] = ["coin", "sign"].map(|name| pools.spawn_named(name, |_| {}).unwrap());
    assert_eq!([coin, sign].map(|any| pools.resolve(any.to_bits())), [Some(coin), Some(sign)]);
    pools.release_any(coin).unwrap();
    pools.spawn_named("coin", |_| {}).unwrap();
    for bits in [coin.to_bits(), sign.to_bits() + 1, 0, u64::MAX, Handle::<u32>::NULL.to_bits()] {
        assert_eq!(pools.resolve(bits), None);
    }
}

#[test]
fn bits_that_two_pools_have_issued_resolve_to_nothing() {
    let mut pools = level();
    *pools.pool_mut().unwrap() = Prefab::new("coin", String::new).build().unwrap();
    let coin = pools.pool_mut::<u32>().unwrap().spawn(|_| {}).unwrap();
    assert_eq!(pools.resolve(coin.to_bits()), Some(coin.into()));
    assert_eq!(pools.pool_mut::<String>().unwrap().spawn(|_| {}), Ok(coin.cast()));
    assert_eq!(pools.resolve(coin.to_bits()), None);
    pools.release(coin).unwrap();
    assert_eq!(pools.resolve(coin.to_bits()), None);
}

#[cfg(feature = "serde")]
#[test]
fn bits_survive_a_save_into_a_build_with_other_types() {
    let mut pools = level();
    let coin = pools.spawn_named("coin", |_| {}).unwrap();
    let json = serde_json::to_string(&pools.snapshot::<(u32, String)>().unwrap()).unwrap();

    let mut later = MultiPool::new();
    later.register(Prefab::new("sign", String::new)).unwrap();
    later.register(Prefab::new("coin", || 1_u64)).unwrap();
    later.restore::<(u64, String), _>(&mut serde_json::Deserializer::from_str(&json)).unwrap();
    let found = later.get_any(later.resolve(coin.to_bits()).unwrap()).unwrap();
    assert_eq!(found.downcast_ref(), Some(&0_u64));
}

#[test]
fn a_pool_lists_its_prefabs() {
    let mut pool = numbers("b").build().unwrap();
    let ids = [pool.prefab("b").unwrap(), pool.register(numbers("a")).unwrap()];
    assert!(pool.prefabs().eq(ids.into_iter().zip(["b", "a"])));
}
