//! The calls that keep two machines in step: finding what has changed, taking a server's handles,
//! and finding a desync.

use std::hint::black_box;

use slotmap::{DefaultKey, SecondaryMap};
use spawnpool::{Arena, Handle, Pool, SideTable};
use support::objects::scatter;

use crate::{Body, Jobs, Map, body, call, full_map, full_pool, prefab, prepared, shuffled};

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

/// Of each hundred objects, 13 change, and two are replaced. The same ones on both sides.
fn churn<S, K: Copy>(
    (store, keys, rng): &mut (S, Vec<K>, fastrand::Rng),
    change: impl Fn(&mut S, K),
    replace: impl Fn(&mut S, K) -> K,
) {
    for key in keys {
        match rng.u8(..100) {
            0..13 => change(store, *key),
            13..15 => *key = replace(store, *key),
            _ => {}
        }
    }
}

/// Lists what came, changed and went since the last tick, and keeps a copy for the next.
pub fn follow<const SEES_ONE_IN: u32>(size: usize) -> Jobs {
    let sees = |own: &Body| SEES_ONE_IN == 1 || scatter(own.id, SEES_ONE_IN) == 0;
    let (pool, map) = (full_pool(prefab("a", size), size), full_map(size));
    let (handles, keys) = (Vec::from_iter(pool.handles()), Vec::from_iter(map.keys()));
    let rng = fastrand::Rng::with_seed(1);
    let ours = prepared(
        size,
        ((pool, handles, rng.clone()), SideTable::new(), Vec::new()),
        |(world, _, news)| {
            news.clear();
            let replace = |pool: &mut Pool<Body>, old| {
                pool.release(old).unwrap();
                pool.spawn(|_| {}).unwrap()
            };
            churn(world, |pool, handle| pool[handle].position[0] += 1.0, replace);
        },
        move |((pool, ..), told, news)| {
            told.follow(pool.iter().filter(|(_, own)| sees(own)), |handle, _, new| {
                news.push((handle, new.copied()))
            });
        },
    );
    let theirs = prepared(
        size,
        ((map, keys, rng.clone()), SecondaryMap::<DefaultKey, Body>::new(), Vec::new()),
        |(world, _, news)| {
            news.clear();
            let replace = |map: &mut Map, old| {
                let same = map.remove(old).unwrap();
                map.insert(same)
            };
            churn(world, |map, key| map[key].position[0] += 1.0, replace);
        },
        move |((map, ..), told, news)| {
            told.retain(|key, _| {
                let stays = map.get(key).is_some_and(sees);
                if !stays {
                    news.push((key, None));
                }
                stays
            });
            for (key, new) in map.iter().filter(|(_, own)| sees(own)) {
                match told.get_mut(key) {
                    Some(old) if old == new => continue,
                    Some(old) => *old = *new,
                    None => _ = told.insert(key, *new),
                }
                news.push((key, Some(*new)));
            }
        },
    );
    // The floor compares two arrays, in which nothing comes or goes.
    let bodies = Vec::from_iter((0..size).map(body));
    let floor = prepared(
        size,
        ((bodies.clone(), Vec::from_iter(0..size), rng), bodies, Vec::new()),
        |(world, _, news)| {
            news.clear();
            let change = |bodies: &mut Vec<Body>, slot: usize| bodies[slot].position[0] += 1.0;
            let replace = |bodies: &mut Vec<Body>, slot| {
                change(bodies, slot);
                slot
            };
            churn(world, change, replace);
        },
        move |((bodies, ..), told, news)| {
            for (slot, (new, old)) in bodies.iter().zip(told).enumerate() {
                if sees(new) && old != new {
                    *old = *new;
                    news.push((slot, Some(*new)));
                }
            }
        },
    );
    vec![ours, theirs, floor]
}
