//! Each archetype registers, spawns, retains, looks up and releases. With `saves`, it is also saved
//! and loaded in JSON.

use std::hint::black_box;

use spawnpool::{MultiPool, Prefab};

/// Each `N` has another size, so that the compiler cannot merge their code.
#[cfg_attr(feature = "saves", derive(serde::Serialize, serde::Deserialize))]
struct Thing<const N: usize> {
    life: u32,
    path: Vec<f32>,
    #[cfg_attr(feature = "saves", serde(skip, default = "zeros"))]
    _rest: [u64; N],
}

fn zeros<const N: usize>() -> [u64; N] {
    [0; N]
}

#[inline(never)]
fn play<const N: usize>(pools: &mut MultiPool, name: &str) -> Option<u32> {
    let factory = || Thing::<N> { life: 0, path: Vec::new(), _rest: zeros() };
    let id = pools.register(Prefab::new(name, factory).prewarm(black_box(8))).ok()?;
    let handle = pools.spawn(id, |thing| thing.life = black_box(3)).ok()?;
    pools.pools_mut::<(Thing<N>,)>().ok()?.0.retain(|_, thing| {
        thing.life -= 1;
        thing.life > 0 && thing.path.is_empty()
    });
    let life = pools.get(handle).map_or(0, |thing| thing.life);
    pools.release(handle).ok()?;
    Some(life)
}

fn main() {
    let mut pools = MultiPool::new();
    macro_rules! play {
        ($([$($n:literal)+])+) => {
            $($(assert_eq!(play::<$n>(&mut pools, stringify!($n)), Some(2));)+)+
            #[cfg(feature = "saves")]
            {
                type All = ($(spawnpool::Nested<($(Thing<$n>,)+)>,)+);
                let json = serde_json::to_string(&pools.snapshot::<All>().unwrap()).unwrap();
                let mut save = serde_json::Deserializer::from_str(black_box(&json));
                pools.restore::<All, _>(&mut save).unwrap();
            }
        };
    }
    #[cfg(not(feature = "fifty"))]
    play!([1]);
    #[cfg(feature = "fifty")]
    play!(
        [1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25]
        [26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50]
    );
}
