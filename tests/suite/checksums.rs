//! What a checksum sees, and what it does not.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Debug;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;
use spawnpool::{Checkpoint, ChecksumError, MultiPool, Pool, Prefab, Skip, WhenFull, checksum};

use crate::support::{allocations, numbers, panic_message, spawn, tune};

fn sum(value: impl Serialize) -> u64 {
    checksum(&value).unwrap()
}

/// Neither the checksums nor their halves may repeat more than chance allows.
fn assert_all_differ<X: Debug>(values: impl IntoIterator<Item = X>, sum: impl Fn(&X) -> u64) {
    let mut seen = HashMap::new();
    for value in values {
        let earlier = seen.insert(sum(&value), value);
        assert!(earlier.is_none(), "{earlier:?} collides");
    }
    let by_chance = seen.len().pow(2) >> 33;
    for shift in [0, 32] {
        let halves = HashSet::<u32>::from_iter(seen.keys().map(|sum| (sum >> shift) as u32));
        assert!(seen.len() - halves.len() <= 2 * by_chance + 4, "a half is badly mixed");
    }
}

struct Shown(&'static [&'static str]);

impl Serialize for Shown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl std::fmt::Display for Shown {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|piece| f.write_str(piece))
    }
}

/// It has an age order that is not the slots', timers, a suspended object and a policy.
fn busy_pool() -> Pool<u32> {
    let mut pool = numbers("a").limit(3, WhenFull::RecycleOldest).lifetime(9).build().unwrap();
    let other = pool.register(numbers("b")).unwrap();
    (1..=4).for_each(|value| _ = spawn(&mut pool, value));
    let resting = pool.spawn_from(other, |value| *value = 5).unwrap();
    pool.expire_after(resting, 1 << 40).and_then(|()| pool.suspend(resting)).unwrap();
    pool.advance(2, |_, _| {});
    tune(&mut pool, |policy| policy.lifetime = Some(7));
    pool
}

#[test]
fn checksums_are_pinned() {
    let map = BTreeMap::from([('a', -1_i128), ('火', 2)]);
    let value =
        (true, 1.5_f32, -0.0_f64, usize::MAX as u8, "nine bytes", Some(()), vec![1_u16, 2], map);
    let mut pools = MultiPool::new();
    pools.register(numbers("a")).unwrap();
    *pools.pool_mut().unwrap() = busy_pool();
    let sums =
        [sum(value), busy_pool().checksum().unwrap(), pools.checksum::<(u32, char)>().unwrap()];
    assert_eq!(format!("{sums:016x?}"), "[9ca9c7cd38a6b052, 2079ddbe095bca2a, a374b847d571a9dc]");
}

#[test]
fn a_change_of_one_bit_or_two_never_collides() {
    let mut rng = fastrand::Rng::with_seed(1);
    for start in [[0; 6], [u64::MAX; 6], [1, 2, 3, 4, 5, 6], [(); 6].map(|()| rng.u64(..))] {
        let flip = |mut words: [u64; 6], bit: usize| {
            words[bit / 64] ^= 1 << (bit % 64);
            words
        };
        let with = |a| (0..a).map(move |b| flip(flip(start, a), b)).chain([flip(start, a)]);
        assert_all_differ((0..6 * 64).flat_map(with).chain([start]), |words| sum(words));
    }
}

#[test]
fn small_changes_to_two_objects_never_cancel() {
    let pool = std::cell::RefCell::new(Pool::<f32>::with_capacity(12));
    pool.borrow_mut().spawn_batch(0..12, |_, _, _| {});
    let pairs = (0..12 * 32).flat_map(|a| (0..=a).map(move |b| [a, b]));
    assert_all_differ(pairs, |&[a, b]| {
        let mut bits = [2.0_f32.to_bits(); 12];
        bits[a / 32] ^= 1 << (a % 32);
        bits[b / 32] ^= u32::from(a != b) << (b % 32);
        let mut pool = pool.borrow_mut();
        pool.values_mut().zip(bits).for_each(|(value, bits)| *value = f32::from_bits(bits));
        pool.checksum().unwrap()
    });
}

#[test]
fn swaps_never_collide() {
    let swapped = |a, b| {
        let mut values = Vec::from_iter(0..100_u32);
        values.swap(a, b);
        values
    };
    let swaps = || (0..100).flat_map(|a| (0..a).map(move |b| swapped(a, b))).chain([swapped(0, 0)]);
    assert_all_differ(swaps(), |values| sum(values));
    assert_all_differ(swaps(), |values| sum(BTreeMap::from_iter(values.iter().enumerate())));
    assert_all_differ(swaps(), |values| {
        let mut pool = Pool::<u32>::with_capacity(100);
        pool.spawn_batch(values, |_, object, value| *object = *value);
        pool.checksum().unwrap()
    });
}

#[test]
fn where_a_list_or_a_field_ends_counts() {
    #[derive(Serialize)]
    struct Sparse {
        #[serde(skip_serializing_if = "Option::is_none")]
        a: Option<u8>,
        #[serde(skip_serializing_if = "Option::is_none")]
        b: Option<u8>,
    }
    assert_ne!(sum((vec![1, 2], vec![3])), sum((vec![1], vec![2, 3])));
    assert_ne!(sum(([1, 2], [3])), sum(([1], [2, 3])));
    assert_ne!(sum(("ab", "c")), sum(("a", "bc")));
    assert_ne!(sum((vec![0_u32; 0], Some(0_u32))), sum((vec![0_u32], None::<u32>)));
    assert_ne!(sum(Sparse { a: Some(1), b: None }), sum(Sparse { a: None, b: Some(1) }));
    let untagged = json!([
        null,
        0,
        -0.0,
        false,
        "",
        "\0",
        [],
        {},
        [[]],
        [null],
        [null, 1],
        [1, null],
        [[], []]
    ]);
    assert_all_differ(untagged.as_array().unwrap(), |value| sum(value));
    assert_all_differ((0..40).map(|len| "\0".repeat(len)), |text| sum(text));
}

#[test]
fn every_bit_of_a_float_counts_and_all_nans_are_one() {
    assert_all_differ([0.0, -0.0, -5.0, -80.0, 0.1, f64::INFINITY, f64::NAN], |value| sum(value));
    assert_eq!(sum(f32::NAN), sum(-f32::from_bits(0x7f80_0001)));
    assert_eq!(sum(f64::NAN), sum(-f64::from_bits(0x7ff0_0000_0000_0001)));
}

#[test]
fn a_map_counts_in_any_order_and_a_text_in_any_pieces() {
    let entries = || (0..50).map(|key| (key, key * key));
    assert_eq!(sum(HashMap::<u32, u32>::from_iter(entries())), sum(BTreeMap::from_iter(entries())));
    assert_eq!(sum(Shown(&["a te", "", "xt in three pie", "ces"])), sum("a text in three pieces"));
}

#[test]
fn a_pool_its_checkpoint_and_its_loaded_save_agree_and_allocate_nothing() {
    let (pool, mut loaded) = (busy_pool(), busy_pool());
    let checkpoint = pool.checkpoint();
    let read = Checkpoint::<u32>::deserialize(json!(pool)).unwrap();
    loaded.release_all();
    loaded.load(read.clone()).unwrap();
    let map = HashMap::from([(1, Shown(&["text"]))]);
    let count = allocations(|| {
        let sums = [checkpoint.checksum(), read.checksum(), loaded.checksum()];
        assert!(sums.iter().all(|sum| *sum == pool.checksum()));
        sum(&map);
    });
    assert_eq!(count, 0);
}

#[test]
fn parked_slots_counts_events_and_skipped_pools_are_left_out() {
    let [plain, busy] = [false, true].map(|is_busy| {
        let mut pools = MultiPool::new();
        let prewarm = if is_busy { 1000 } else { 0 };
        pools.register(numbers("a").limit(1, WhenFull::Reject)).unwrap();
        pools.spawn_named("a", |_| {}).unwrap();
        if is_busy {
            pools.register(numbers("unused").prewarm(prewarm)).unwrap();
            pools.register(Prefab::new("spark", || 'a')).unwrap();
            pools.pool_mut::<u32>().unwrap().record_events(8).unwrap();
            pools.spawn_named("spark", |_| {}).unwrap();
            pools.spawn_named("a", |_| {}).unwrap_err();
        }
        pools.checksum::<(u32, Skip<char>)>().unwrap()
    });
    assert_eq!(plain, busy);
}

#[test]
fn another_order_of_reuse_shows_at_the_first_spawn() {
    let mut pools = [[0, 1], [1, 0]].map(|order| {
        let mut pool = numbers("a").build().unwrap();
        let handles = [0, 0].map(|value| spawn(&mut pool, value));
        order.into_iter().for_each(|which| pool.release(handles[which]).unwrap());
        pool
    });
    assert_eq!(pools[0].checksum(), pools[1].checksum());
    pools.iter_mut().for_each(|pool| _ = spawn(pool, 0));
    assert_ne!(pools[0].checksum(), pools[1].checksum());
}

#[derive(Default, Deserialize)]
struct Awkward;

impl Clone for Awkward {
    fn clone(&self) -> Self {
        panic!("no clone")
    }
}

impl Serialize for Awkward {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom("the lock is poisoned"))
    }
}

#[test]
fn each_error_names_its_cause() {
    let text = |result: Result<u64, ChecksumError>| result.unwrap_err().to_string();
    assert_eq!(text(checksum(&Awkward)), "cannot serialize: the lock is poisoned");

    let mut pools = MultiPool::new();
    let id = pools.register(Prefab::new("lock", || Awkward)).unwrap();
    let mut all = pools.checkpoint::<(Awkward,)>().unwrap();
    let mut one = pools.pool::<Awkward>().unwrap().checkpoint();
    let sound = one.clone();
    let handle = pools.spawn(id, |_| {}).unwrap();
    assert_eq!(
        text(pools.checksum::<(Awkward,)>()),
        format!(r#"cannot serialize: "lock" {handle}: the lock is poisoned"#)
    );
    assert!(
        text(pools.checksum::<(u8,)>()).contains("Awkward` has a pool but is not in the tuple")
    );

    panic_message(|| _ = pools.checkpoint_into(&mut all));
    panic_message(|| pools.pool().unwrap().checkpoint_into(&mut one));
    for result in [all.checksum(), one.checksum(), sound.differences(&one).map(|_| 0)] {
        assert!(text(result).starts_with("a panic interrupted"));
    }
    assert!(all.of::<Awkward>().is_none() && one.get(handle).is_none() && one.iter().count() == 0);
}

#[test]
fn a_damaged_checkpoint_reads_as_empty_and_has_no_checksum() {
    let pool = busy_pool();
    let mut save = json!(pool);
    save["state"][1] = json!([1]);
    let damaged = Checkpoint::<u32>::deserialize(save).unwrap();
    assert!(pool.handles().all(|handle| damaged.get(handle).is_none()));
    assert_eq!(damaged.iter().count(), 0);
    let reason = "counts disagree: 4 slots in use, but 1 objects".into();
    assert_eq!(damaged.checksum(), Err(ChecksumError::Damaged { reason }));
}

#[test]
fn a_save_with_no_skip_serializes_each_object_once() {
    thread_local!(static WRITES: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    #[derive(Deserialize)]
    struct Counted;
    impl Serialize for Counted {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            WRITES.set(WRITES.get() + 1);
            serializer.serialize_unit()
        }
    }
    let mut pools = MultiPool::new();
    pools.register(Prefab::new("a", || Counted)).unwrap();
    pools.spawn_named("a", |_| {}).unwrap();
    postcard::to_stdvec(&pools.snapshot::<(Counted,)>().unwrap()).unwrap();
    assert_eq!(WRITES.get(), 1);
}

#[test]
fn a_hash_set_counts_in_any_order_and_a_list_of_them_does_not() {
    type Brown = hashbrown::HashSet<u32, std::hash::RandomState>;
    assert_eq!(
        sum(HashSet::<u32>::from_iter(0..99)),
        sum(HashSet::<u32>::from_iter((0..99).rev()))
    );
    assert_eq!(sum(Brown::from_iter(0..99)), sum(Brown::from_iter((0..99).rev())));
    assert_all_differ([vec![], vec![0], vec![1], vec![0, 1], vec![0, 3], vec![1, 2]], |items| {
        sum(HashSet::<&u32>::from_iter(items))
    });
    let [one, two] = [1, 2].map(|item| HashSet::from([item]));
    assert_ne!(sum(&[&one, &two][..]), sum(&[&two, &one][..]));
    assert_ne!(sum(&[one.clone(), two.clone()][..]), sum(&[two.clone(), one.clone()][..]));
    assert_ne!(sum(vec![&one, &two]), sum(vec![&two, &one]));

    let [mut pool, mut loaded] = [1, 1].map(Pool::<HashSet<u32>>::with_capacity);
    pool.spawn(|seen| seen.extend(0..99)).unwrap();
    loaded.restore(serde_json::json!(pool)).unwrap();
    assert_eq!(loaded.checksum(), pool.checksum());
    assert_eq!(loaded.checkpoint().differences(&pool.checkpoint()), Ok(Vec::new()));
}

#[test]
fn a_restarted_pool_agrees_with_a_new_peer_whatever_its_clock_was() {
    let [veteran, newcomer] = [100, 0].map(|frames| {
        let mut pool = numbers("a").lifetime(5).build().unwrap();
        let mut pools = MultiPool::new();
        pools.register(numbers("a").lifetime(5)).unwrap();
        pool.advance(frames, |_, _| {});
        pools.advance(frames, |_, _| {});
        pool.restart("match 2");
        pools.restart("match 2");
        spawn(&mut pool, 1);
        pools.spawn_named("a", |_| {}).unwrap();
        (pool.now(), pool.checksum(), pools.checksum::<(u32,)>())
    });
    assert_eq!((veteran.0, veteran), (0, newcomer));
}

#[test]
fn an_arenas_checksum_covers_values_and_handles_and_no_vacant_slot() {
    use spawnpool::Arena;
    type Subject = Arena<Option<u8>>;
    let play = |mut arena: Subject| {
        let [a, b, _] = [Some(1), None, Some(3)].map(|value| arena.insert(value));
        let mut sums = vec![arena.checksum().unwrap()];
        let steps: [&dyn Fn(&mut Subject); 5] = [
            &|arena| arena[a] = Some(2),
            &|arena| _ = arena.detach(b),
            &|arena| arena.forget(b).unwrap(),
            &|arena| _ = arena.insert(None),
            &|arena| _ = arena.reserve_handle(),
        ];
        for step in steps {
            step(&mut arena);
            sums.push(arena.checksum().unwrap());
            let loaded: Subject =
                postcard::from_bytes(&postcard::to_stdvec(&arena).unwrap()).unwrap();
            assert_eq!(
                crate::support::allocations(|| assert_eq!(loaded.checksum(), arena.checksum())),
                0
            );
        }
        sums
    };
    let mut used = Arena::from_iter([Some(0); 100]);
    used.restart("match");
    let sums = play(Arena::named("match"));
    assert_eq!(play(used), sums);
    assert_eq!(std::collections::BTreeSet::from_iter(&sums).len(), sums.len());

    let cell = std::cell::RefCell::new(1);
    let _borrow = cell.borrow_mut();
    let mut arena = Arena::named(spawnpool::SHORT_HANDLES);
    arena.insert(&cell);
    assert!(arena.checksum().unwrap_err().to_string().starts_with("cannot serialize: 0v1: "));
}
