//! What a handle is, and what it can reach.

use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;

use slotmap::{Key, KeyData};
use spawnpool::{AnyHandle, Arena, Handle, HandleError, Pool, PrefabId};

use crate::support::{numbers, spawn};

#[test]
fn a_handle_is_a_plain_value_of_eight_bytes_whatever_it_names() {
    fn plain<H: Copy + Send + Sync + Ord + std::hash::Hash + Unpin>() -> usize {
        size_of::<H>()
    }
    assert_eq!(plain::<Handle<Rc<f32>>>(), 8);
    assert_eq!(plain::<Option<Handle<Rc<f32>>>>(), 8);
    assert_eq!(plain::<PrefabId<Rc<f32>>>(), 8);
}

#[test]
fn the_null_handle_is_the_default_and_is_refused() {
    let mut pool = Pool::with_capacity(1);
    assert!(!spawn(&mut pool, 1).is_null());
    assert_eq!(Handle::<u32>::default(), Handle::NULL);
    assert_eq!(Handle::<u32>::from_bits(Handle::<u32>::NULL.to_bits()), Some(Handle::NULL));
    assert_eq!(pool.release(Handle::NULL), Err(HandleError::Null));
}

#[test]
fn no_bits_reach_a_parked_or_unused_slot() {
    let mut pool = Pool::with_capacity(4);
    let [parked, live] = [1, 2].map(|value| spawn(&mut pool, value));
    pool.release(parked).unwrap();

    let generation = (live.to_bits() >> 32) as u32;
    let generations =
        (-4..=4).map(|step| generation.wrapping_add_signed(step)).chain([0, 1, u32::MAX]);
    for generation in generations {
        for index in [0, 1, 2, 3, 4, 64, u32::MAX - 1, u32::MAX] {
            let bits = u64::from(generation) << 32 | u64::from(index);
            let decoded = Handle::from_bits(bits);
            assert_eq!(
                decoded.and_then(|handle| pool.get(handle)).is_some(),
                bits == live.to_bits()
            );
            assert!(decoded.is_none_or(|handle| handle.to_bits() == bits));
            // slotmap makes any bits a key, by rounding the generation up to odd.
            assert_ne!(pool.get(KeyData::from_ffi(bits).into()), Some(&1));
        }
    }
    assert_eq!(Handle::<u32>::from_bits(0), None);
    assert_eq!(Handle::<u32>::from_bits(u64::MAX), None);
}

#[test]
fn a_handle_from_a_differently_named_container_is_refused() {
    let mut pools: Vec<_> =
        (0..200).map(|n| numbers(&format!("pool {n}")).build().unwrap()).collect();
    let handles: Vec<_> = pools.iter_mut().map(|pool| spawn(pool, 0)).collect();
    for (pool, own) in pools.iter().zip(&handles) {
        assert!(handles.iter().all(|handle| pool.contains(*handle) == (handle == own)));
    }
    assert_eq!(pools[0].release(handles[1]), Err(HandleError::Foreign));
}

/// Replays and network peers rely on these, so no release may change them.
#[test]
fn a_name_gives_the_same_handles_on_every_run() {
    let first = |name| format!("{:?}", Arena::named(name).insert(()));
    assert_eq!(
        [first(""), first("bullet"), first("火")],
        ["Handle(0v4173042377)", "Handle(0v2580281609)", "Handle(0v2735990351)"]
    );
    assert_eq!(format!("{:?}", spawn(&mut numbers("bullet").build().unwrap(), 0)), first("bullet"));
}

#[test]
fn handles_behave_as_their_key_data() {
    let hasher = RandomState::new();
    let keys =
        [0, 1, 5 << 32, 3 << 32 | 1, 0xffff_fffe, 0xffff_ffff, u64::MAX].map(KeyData::from_ffi);
    for a in keys {
        let handle = Handle::<u32>::from(a);
        assert_eq!((handle.data(), hasher.hash_one(handle)), (a, hasher.hash_one(a)));
        assert_eq!(handle.is_null(), Key::is_null(&handle));
        for b in keys {
            assert_eq!(
                (handle.partial_cmp(&b.into()), handle == b.into()),
                (a.partial_cmp(&b), a == b)
            );
        }
    }
    assert_eq!(<Handle<u32> as Key>::null(), Handle::NULL);
}

#[test]
fn a_key_is_one_slot_further_and_only_the_null_handle_is_a_null_key() {
    let handle = |index: u32| Handle::<u32>::from_bits(5 << 32 | u64::from(index)).unwrap();
    assert_eq!(format!("{:?} {:?}", handle(0).data(), handle(7).data()), "1v5 8v5");
    let last_slot = handle(u32::MAX - 2);
    assert!([handle(0), handle(1), last_slot, Handle::NULL].is_sorted_by(|a, b| a < b));
    for handle in [handle(0), last_slot, handle(u32::MAX - 1)] {
        assert_eq!((Handle::from(handle.data()), Key::is_null(&handle)), (handle, false));
    }
    let past_the_last = Arena::<()>::new().try_reserve(u32::MAX as usize);
    assert!(matches!(past_the_last, Err(spawnpool::ReserveError::TooManySlots { .. })));
}

#[test]
fn a_handle_survives_a_double() {
    let mut arena = Arena::new();
    for value in 0..10_000 {
        let number = arena.insert(value).to_f64().unwrap();
        assert!(number.fract() == 0.0 && number < 2_f64.powi(53));
        assert_eq!(arena[Handle::from_f64(number).unwrap()], value);
    }
    let handle = |index: u64, generation: u64| Handle::<()>::from_bits(generation << 32 | index);
    let (slots, top) = (1 << 21, 2_f64.powi(53));
    for (index, generation, number) in [
        (0, 1, 2_097_152.0),
        (3, 1, 12_884_901_888.0),
        (3, 3, 15_032_385_536.0),
        (slots - 1, u32::MAX.into(), top - 2_097_153.0),
    ] {
        assert_eq!(handle(index, generation).unwrap().to_f64(), Some(number));
        assert_eq!(Handle::from_f64(number), handle(index, generation));
        let stored_by_an_earlier_release = (generation << 21 | index) as f64;
        assert_eq!(Handle::from_f64(stored_by_an_earlier_release), handle(index, generation));
    }
    assert_eq!([handle(slots, 1).unwrap().to_f64(), Handle::<()>::NULL.to_f64()], [None; 2]);

    let valid = slots as f64;
    let others = [0.0, -0.0, 0.5, -valid, valid + 0.5, top, top + valid, 1e300];
    for number in others.into_iter().chain([f64::NAN, f64::INFINITY, f64::NEG_INFINITY]) {
        assert_eq!(Handle::<()>::from_f64(number), None, "{number}");
    }
}

#[test]
fn a_double_that_is_rounded_to_14_digits_reaches_its_own_object_or_none() {
    let as_luajit_prints = |handle: Handle<_>| format!("{:.13e}", handle.to_f64().unwrap());
    let through_text = |handle| Handle::from_f64(as_luajit_prints(handle).parse().unwrap());
    for name in ["", "orc", "bullet"] {
        let mut arena = Arena::named(name);
        let stale = Vec::from_iter((0..40_000).map(|value| arena.insert(value)));
        arena.clear();
        arena.extend(0..40_000);
        for (handle, &value) in &arena {
            let found = through_text(handle).and_then(|read| arena.get(read));
            assert!(found == Some(&value) || (found.is_none() && handle.index() > 23_000));
        }
        assert!(stale.into_iter().filter_map(through_text).all(|read| !arena.contains(read)));
    }
}

#[test]
fn a_handle_shows_its_slot_and_generation() {
    let handle = Handle::<u32>::from_bits(17 << 32 | 3).unwrap();
    assert_eq!(format!("{handle} {} {}", handle.generation(), Handle::<u32>::NULL), "3v17 17 null");
}

#[test]
fn handles_are_components_of_a_hecs_world() {
    let (mut trails, mut world) = (Pool::with_capacity(2), hecs::World::new());
    let [kept, orphaned] = [1, 2].map(|value| world.spawn((spawn(&mut trails, value),)));
    trails.release(*world.get::<&Handle<u32>>(orphaned).unwrap()).unwrap();
    spawn(&mut trails, 3);

    let query = world.query_mut::<(hecs::Entity, &Handle<u32>)>();
    let found: Vec<_> = query
        .into_iter()
        .filter_map(|(entity, &trail)| Some((entity, *trails.get(trail)?)))
        .collect();
    assert_eq!(found, [(kept, 1)]);
}

#[test]
fn an_erased_handle_keeps_its_type() {
    let handle = Arena::new().insert(1_u32);
    let any = AnyHandle::from(handle);
    assert_eq!((any.is::<u32>(), any.is::<i32>()), (true, false));
    assert_eq!((any.downcast(), any.downcast::<i32>()), (Some(handle), None));
    assert_ne!(any, Arena::new().insert(1_i32).into());
}

#[test]
fn handles_and_ids_compare_clone_and_hash_by_what_they_name() {
    fn check<K: Clone + Ord + std::hash::Hash + std::fmt::Debug>([a, b]: [K; 2]) {
        let hasher = RandomState::new();
        assert!(a != b && a.clone() == a && a.partial_cmp(&b) == Some(b.cmp(&a).reverse()));
        assert_ne!(hasher.hash_one(a), hasher.hash_one(b));
    }
    let mut pool = numbers("a").build().unwrap();
    let handles = [0, 1].map(|value| spawn(&mut pool, value));
    check(handles);
    let hasher = RandomState::new();
    let [a, b] = handles.map(|handle| hasher.hash_one(AnyHandle::from(handle)));
    assert_ne!(a, b);
    check([pool.prefab("a").unwrap(), pool.register(numbers("b")).unwrap()]);
}

#[test]
fn any_handles_are_ordered_and_shown_as_their_handles() {
    use spawnpool::AnyHandle;
    let handles =
        [(0, 1), (0, u32::MAX), (1, 1), (1, 3), (7, 1), (u32::MAX, 1)].map(|(index, uses)| {
            Handle::<u8>::from_bits(u64::from(uses) << 32 | u64::from(index)).unwrap()
        });
    assert!(handles.is_sorted());
    for pair in handles.windows(2) {
        let [low, high] = [pair[0], pair[1]];
        assert!(AnyHandle::from(low) < high.cast::<char>().into());
        assert!(AnyHandle::from(low.cast::<char>()) < high.into());
        assert!(AnyHandle::from(low).cmp(&low.cast::<char>().into()).is_ne());
        assert_eq!(AnyHandle::from(high).to_string(), high.to_string());
    }
}
