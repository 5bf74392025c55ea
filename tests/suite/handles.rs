//! What a handle is, and what it can reach.

use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;

use slotmap::{Key, KeyData};
use spawnpool::{AnyHandle, Arena, Handle, HandleError, Pool, PrefabId, SecondaryMap};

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
    let keys = [0, 1, 5 << 32, 3 << 32 | 1, u64::from(u32::MAX), u64::MAX].map(KeyData::from_ffi);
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

macro_rules! follows_a_reused_slot {
    ($map:expr) => {
        let (mut pool, mut sprites) = (Pool::with_capacity(1), $map);
        let old = spawn(&mut pool, 1);
        sprites.insert(old, "rat");
        pool.release(old).unwrap();
        let new = spawn(&mut pool, 2);
        assert_eq!(sprites.get(new), None);

        sprites.insert(new, "bat");
        sprites.insert(old, "ghost");
        assert_eq!((sprites.get(old), sprites.get(new)), (None, Some(&"bat")));
        assert!(sprites.keys().eq([new]));
    };
}

#[test]
fn a_secondary_map_follows_a_reused_slot() {
    follows_a_reused_slot!(SecondaryMap::new());
}

#[cfg(feature = "std")]
#[test]
fn a_sparse_secondary_map_follows_a_reused_slot() {
    follows_a_reused_slot!(spawnpool::SparseSecondaryMap::new());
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
