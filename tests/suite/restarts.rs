//! What a restart starts again, and what it keeps.

use serde_json::json;
use spawnpool::{MultiPool, Prefab};

use crate::support::{numbers, spawn};

#[test]
fn a_restart_gives_each_pool_its_own_handles_also_those_registered_later() {
    let level = |name, has_letters| {
        let mut pools = MultiPool::new();
        pools.register(numbers("a")).unwrap();
        if has_letters {
            pools.register(Prefab::new("b", || 'b')).unwrap();
        }
        pools.restart(name);
        pools
    };
    let spawn_both = |pools: &mut MultiPool| {
        pools.get_or_register("b", |name| Prefab::new(name, || 'b')).unwrap();
        ["a", "b"].map(|name| pools.spawn_named(name, |_| {}).unwrap())
    };
    let mut early = level("cave", true);
    let [number, letter] = spawn_both(&mut early);
    assert_ne!(number.to_bits(), letter.to_bits());
    assert_eq!(early.resolve(letter.to_bits()), Some(letter));

    let (mut late, mut rewound, mut loaded) =
        (level("cave", false), level("sea", false), level("sky", false));
    assert_eq!(
        spawn_both(&mut level("sea", true)).map(|own| [number, letter].contains(&own)),
        [false; 2]
    );
    rewound.rewind(&late.checkpoint::<(u32, char)>().unwrap()).unwrap();
    loaded.restore::<(u32, char), _>(json!(late.snapshot::<(u32, char)>().unwrap())).unwrap();
    for pools in [&mut late, &mut rewound, &mut loaded] {
        assert_eq!(spawn_both(pools), [number, letter]);
    }
}

#[test]
fn a_failed_spawn_at_a_handle_from_before_a_restart_leaves_the_peaks_alone() {
    let mut pool = numbers("a").prewarm(2).build().unwrap();
    let other = pool.register(numbers("b").prewarm(2)).unwrap();
    pool.restart("x");
    spawn(&mut pool, 1);
    let raised_the_peak = pool.spawn_from(other, |_| {}).unwrap();
    pool.release(raised_the_peak).unwrap();
    spawn(&mut pool, 2);
    pool.restart("x");
    pool.try_spawn_from_with(other, |_, _| Err(())).unwrap_err();
    assert_eq!((pool.stats().peak, pool.stats_of(other).unwrap().peak), (2, 1));
    pool.restore(json!(pool)).unwrap();
}
