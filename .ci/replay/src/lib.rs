//! A seeded script whose handles and checksums must be the same on every platform.

use spawnpool::{Arena, Handle, MultiPool, Prefab, WhenFull};

/// Plays the script for `seed`.
#[unsafe(no_mangle)]
pub extern "C" fn checksum(seed: u32) -> u64 {
    let (mut state, mut sum) = (seed, 0_u64);
    let mut below = |range: u32| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) % range
    };
    let mut record = |bits: u64| sum = sum.wrapping_mul(1_000_003).wrapping_add(bits);

    let (mut pools, mut arena) = (MultiPool::new(), Arena::named("arena"));
    let ring = Prefab::new("ring", || 0_u32).prewarm(50).limit(200, WhenFull::RecycleOldest);
    let ring = pools.register(ring).unwrap();
    let timed = pools.register(Prefab::new("火", || 0_u32).grow_by(7).lifetime(30)).unwrap();
    let other = pools.register(Prefab::new("other", || ()).lifetime(20)).unwrap();

    for _ in 0..20_000 {
        match below(100) {
            0..30 => record(pools.spawn(ring, |_| {}).unwrap().to_bits()),
            30..50 => record(pools.spawn(timed, |_| {}).unwrap().to_bits()),
            50..60 => record(pools.spawn(other, |()| {}).unwrap().to_bits()),
            60..80 => record(arena.insert(()).to_bits()),
            80..96 => {
                pools.advance(1, |any, _| record(any.downcast::<u32>().map_or(0, Handle::to_bits)))
            }
            96 => arena.retain(|_, ()| below(4) != 0),
            97 => {
                pools.trim(3);
                let policy = pools.policy_of("火").unwrap();
                pools.set_policy("火", policy).unwrap();
                record(pools.checksum::<(u32, ())>().unwrap());
                record(checksum_of_values(below(1000)));
            }
            _ => {
                let visitor = |pools: &mut MultiPool, handle: Handle<u32>| {
                    record(handle.to_bits());
                    if below(20) == 0 {
                        pools.release(handle).unwrap();
                    }
                };
                pools.visit(visitor).unwrap();
            }
        }
    }
    sum
}

/// Each kind of value that platforms might hash differently. The sign of this NaN is up to the processor.
fn checksum_of_values(number: u32) -> u64 {
    let nan = std::hint::black_box(0.0_f32) / std::hint::black_box(0.0);
    let map = std::collections::BTreeMap::from([(number, "火 and more"), (number + 1, "")]);
    let sizes = (number as usize, -(number as isize), u128::from(number) << 70);
    spawnpool::checksum(&(nan, f64::from(nan), number as f32 / 7.0, sizes, vec![number; 3], map))
        .unwrap()
}
