//! The calls that keep two machines in step: taking a server's handles, and finding a desync.

use std::hint::black_box;

use slotmap::{DefaultKey, SecondaryMap};
use spawnpool::{Arena, Handle};

use crate::{Body, Jobs, body, call, full_map, full_pool, prefab, prepared, shuffled};

/// Makes each handle that of its slot's next use.
fn next_uses(handles: &mut [Handle<Body>]) {
    for handle in handles {
        *handle = Handle::from_bits(handle.to_bits().wrapping_add(2 << 32)).unwrap();
    }
}

/// A client takes the handles of a whole world, in no order, into the slots that it has.
fn into_a_secondary_map(size: usize) -> Box<dyn support::rounds::Job> {
    let keys = shuffled(full_map(size).keys());
    let table = SecondaryMap::<DefaultKey, Body>::with_capacity(size);
    prepared(size, table, SecondaryMap::clear, move |table| {
        keys.iter().zip(0..).for_each(|(&key, id)| _ = table.insert(key, body(id)));
    })
}

pub fn spawn_at(size: usize) -> Jobs {
    let pool = full_pool(prefab("a", size), size);
    let (id, handles) = (pool.prefab("a").unwrap(), shuffled(pool.handles()));
    let ours = prepared(
        size,
        (pool, handles),
        |(pool, handles)| {
            pool.release_all();
            next_uses(handles);
        },
        move |(pool, handles)| {
            for (number, &handle) in handles.iter().enumerate() {
                pool.spawn_at(handle, id, |new| *new = body(number)).unwrap();
            }
        },
    );
    vec![ours, into_a_secondary_map(size)]
}

pub fn insert_at(size: usize) -> Jobs {
    let arena = Arena::from_iter((0..size).map(body));
    let handles = shuffled(arena.handles());
    let ours = prepared(
        size,
        (arena, handles),
        |(arena, handles)| {
            arena.clear();
            next_uses(handles);
        },
        |(arena, handles)| {
            for (number, &handle) in handles.iter().enumerate() {
                arena.insert_at(handle, body(number)).unwrap();
            }
        },
    );
    vec![ours, into_a_secondary_map(size)]
}

/// The last object differs, so that `==` has to look at all of them too. It does not say which one it is.
pub fn differences(size: usize) -> Jobs {
    let (mut pool, mut map) = (full_pool(prefab("a", size), size), full_map(size));
    let (earlier, earlier_map) = (pool.checkpoint(), map.clone());
    pool.values_mut().last().unwrap().extra += 1;
    map.values_mut().last().unwrap().extra += 1;
    vec![
        call(size, (earlier, pool.checkpoint()), |(here, there)| {
            assert_eq!(black_box(here.differences(there).unwrap()).len(), 1);
        }),
        call(size, (earlier_map, map), |(here, there)| assert!(!here.iter().eq(there.iter()))),
    ]
}
