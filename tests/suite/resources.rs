//! What objects own outside their pool is freed once, and not held after a release.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use spawnpool::{Arena, Handle, MultiPool, Pool, Prefab, Queue, Reuse, WhenFull};

use crate::support::{Log, allocations, numbers, panic_message, spawn};

const NONE: [u32; 0] = [];

fn fail() {
    panic!("in init");
}

/// Hands out texture ids, and panics at one that is freed twice.
#[derive(Clone, Default)]
struct Textures(Arc<(AtomicU32, Mutex<BTreeSet<u32>>)>);

impl Textures {
    fn prefab(&self, name: &str) -> Prefab<u32> {
        let (maker, freer) = (self.clone(), self.clone());
        let make = move || {
            let id = maker.0.0.fetch_add(1, Relaxed);
            maker.0.1.lock().unwrap().insert(id);
            id
        };
        Prefab::new(name, make).on_destroy(move |id| assert!(freer.0.1.lock().unwrap().remove(id)))
    }

    fn in_use(&self) -> Vec<u32> {
        self.0.1.lock().unwrap().iter().copied().collect()
    }
}

#[test]
fn a_copy_frees_only_what_it_has_built_itself() {
    let textures = Textures::default();
    let pool = textures.prefab("a").prewarm(3).build().unwrap();
    let mut copy = pool.clone();
    copy.spawn_batch(0..4, |_, _, _| {});
    copy.release_all();
    copy.trim(1);
    assert_eq!(textures.in_use(), [0, 1, 2]);
    copy.replace_prefab(copy.prefab("a").unwrap(), textures.prefab("a").prewarm(1)).unwrap();
    drop((copy.clone(), copy));
    assert_eq!(textures.in_use(), [0, 1, 2]);
    drop(pool);
    assert_eq!(textures.in_use(), NONE);
}

#[test]
fn each_id_is_freed_once_whatever_is_done_between_copies_in_either_direction() {
    for seed in 0..300 {
        let (textures, mut rng) = (Textures::default(), fastrand::Rng::with_seed(seed));
        let mut pools = [(); 3].map(|()| textures.prefab("a").prewarm(2).build().unwrap());
        for _ in 0..40 {
            rng.shuffle(&mut pools);
            let [pool, other, _] = &mut pools;
            let prefab = pool
                .get_or_register(["a", "b"][rng.usize(..2)], |name| textures.prefab(name))
                .unwrap();
            match rng.u8(..8) {
                0..2 => _ = pool.spawn_batch_from(prefab, 0..3, |_, _, _| {}),
                2 => pool.retain(|_, _| rng.bool()),
                3 => pool.shrink(),
                4 => pool.unload(prefab).unwrap(),
                5 => *pool = other.clone(),
                _ => pool.clone_from(other),
            }
        }
        drop(pools);
        assert_eq!(textures.in_use(), NONE, "seed {seed}");
    }
}

#[test]
fn rolling_back_to_a_copy_keeps_the_ids_that_it_has_and_allocates_nothing() {
    let textures = Textures::default();
    let mut pool = textures.prefab("a").prewarm(2).build().unwrap();
    let mut backup = pool.clone();
    pool.spawn_batch(0..3, |_, _, _| {});
    assert_eq!(allocations(|| (pool.clone_from(&backup), backup.clone_from(&pool)).0), 0);
    drop(backup);
    assert_eq!(textures.in_use(), [0, 1]);
    drop(pool);
    assert_eq!(textures.in_use(), NONE);
}

#[test]
fn copies_of_a_multi_pool_free_each_id_once() {
    let (textures, mut pools) = (Textures::default(), MultiPool::new());
    let before = pools.try_clone::<(u32,)>().unwrap();
    pools.register(textures.prefab("a").prewarm(2)).unwrap();
    let copy = pools.try_clone::<(u32,)>().unwrap();
    pools.try_clone_from::<(u32,)>(&copy).unwrap();
    drop(copy);
    assert_eq!(textures.in_use(), [0, 1]);
    pools.try_clone_from::<(u32,)>(&before).unwrap();
    assert_eq!(textures.in_use(), NONE);
}

#[test]
fn a_drop_releases_the_live_and_suspended_objects_of_every_pool_first() {
    let (log, mut pools) = (Log::default(), MultiPool::new());
    let letters = log.clone();
    pools.register(log.hooked(numbers("a"))).unwrap();
    pools
        .register(Prefab::new("b", || 'b').on_release(move |_, _| letters.push("letter".into())))
        .unwrap();
    pools.spawn_named("b", |_| {}).unwrap();
    let pool = pools.pool_mut().unwrap();
    let [_, resting] = [1, 2].map(|value| spawn(pool, value));
    pool.suspend(resting).unwrap();
    log.take();
    drop(pools.try_clone::<(u32, char)>().unwrap());
    assert_eq!(log.take(), [""; 0]);
    drop(pools);
    assert_eq!(log.take(), ["Released 2", "Released 1", "letter", "destroy 1", "destroy 2"]);
}

#[test]
fn a_hook_that_always_panics_in_a_drop_loses_no_other_drop() {
    let (shared, mut pools) = (Arc::new(()), MultiPool::new());
    let (one, other) = (shared.clone(), shared.clone());
    pools.register(Prefab::new("a", move || one.clone()).on_release(|_, _| panic!("a"))).unwrap();
    pools
        .register(Prefab::new("b", move || [other.clone()]).on_release(|_, _| panic!("b")))
        .unwrap();
    ["a", "a", "b"].into_iter().for_each(|name| _ = pools.spawn_named(name, |_| {}));
    assert_eq!(panic_message(|| drop(pools)), "a");
    assert_eq!(Arc::strong_count(&shared), 1);
}

#[derive(Default)]
struct Holder {
    held: Option<Arc<()>>,
    buffer: Vec<u8>,
}

type Way = fn(&mut Pool<Holder>, Handle<Holder>);

const WAYS: [Way; 11] = [
    |pool, handle| pool.release(handle).unwrap(),
    |pool, _| pool.release_all(),
    |pool, _| pool.retain(|_, holder| holder.held.is_none()),
    |pool, handle| pool.suspend(handle).and_then(|()| pool.release(handle)).unwrap(),
    |pool, _| pool.advance(9, |_, holder| assert!(holder.held.is_some())),
    |pool, _| pool.advance_with(9, |pool, handle| assert!(pool[handle].held.is_some())),
    |pool, _| {
        _ = pool.make_room(pool.prefab("a").unwrap(), |_, holder| assert!(holder.held.is_some()))
    },
    |pool, _| pool.restart("again"),
    |pool, handle| {
        let mut queues = [Queue::new(pool.prefab("a").unwrap(), 0, 1)];
        pool.open_queues(&mut queues).unwrap();
        queues[0].release(handle).unwrap();
        pool.apply_queues(&mut queues, |_, _, ()| {}).unwrap();
    },
    |pool, handle| {
        let held = pool[handle].held.clone();
        pool.try_spawn_with(|_, holder| (holder.held = held, Err(())).1).unwrap_err();
    },
    |pool, handle| {
        let held = pool[handle].held.clone();
        panic_message(|| _ = pool.spawn(|holder| (holder.held = held, fail()).0));
    },
];

#[test]
fn a_released_object_keeps_only_what_make_keeps() {
    for (has_hook, release) in [false, true].into_iter().flat_map(|has| WAYS.map(|way| (has, way)))
    {
        let clean = |old: &mut Holder| Holder { held: None, buffer: old.buffer.reuse(8) };
        let mut prefab =
            Prefab::reusing("a", clean).prewarm(1).limit(1, WhenFull::RecycleOldest).lifetime(5);
        if has_hook {
            prefab = prefab.on_release(|holder, _| assert!(holder.held.is_some()));
        }
        let (mut pool, shared) = (prefab.build().unwrap(), Arc::new(()));
        let handle = pool.spawn(|holder| holder.held = Some(shared.clone())).unwrap();
        let buffer = pool[handle].buffer.as_ptr();
        release(&mut pool, handle);
        assert_eq!((pool.len(), Arc::strong_count(&shared)), (0, 1));
        assert_eq!(
            pool.parked_mut(pool.prefab("a").unwrap()).unwrap().next().unwrap().buffer.as_ptr(),
            buffer
        );
    }
}

#[test]
fn a_default_pool_lets_go_too_also_after_a_panic_in_a_batch_or_a_named_spawn() {
    let (mut pool, shared) = (Pool::<Option<Arc<()>>>::with_capacity(64), Arc::new(()));
    pool.spawn_batch(0..64, |_, held, _| *held = Some(shared.clone()));
    pool.release_all();
    panic_message(|| {
        _ = pool.spawn_batch(0..1, |_, held, _| (*held = Some(shared.clone()), fail()).0)
    });
    let mut pools = MultiPool::new();
    pools.register(Prefab::reusing("a", |_| None::<Arc<()>>)).unwrap();
    panic_message(|| {
        _ = pools.spawn_named("a", |held| {
            (*held.downcast_mut().unwrap() = Some(shared.clone()), fail()).0
        })
    });
    assert_eq!(Arc::strong_count(&shared), 1);
}

#[test]
fn a_type_with_nothing_to_drop_is_not_made_again_at_its_release() {
    let log = Log::default();
    let calls = log.clone();
    let mut pool = Prefab::reusing("a", move |_| (calls.push("make".into()), 0).1).build().unwrap();
    let handle = spawn(&mut pool, 1);
    log.take();
    pool.release(handle).unwrap();
    assert_eq!(log.take(), [""; 0]);
}

#[test]
fn what_is_set_aside_is_found_without_its_handle() {
    let mut pool = numbers("a").build().unwrap();
    pool.record_callers().unwrap();
    let (handles, line) = ([1, 2, 3].map(|value| pool.spawn(|own| *own = value).unwrap()), line!());
    [2, 0].into_iter().for_each(|which| pool.suspend(handles[which]).unwrap());
    pool.release(handles[1]).unwrap();
    assert!(pool.suspended().eq([(handles[0], &1), (handles[2], &3)]));
    let table =
        format!("live or suspended  prefab  spawned at\n{:17}  a       {}:{line}", 2, file!());
    assert!(pool.report().to_string().ends_with(&table), "{}", pool.report());

    let mut arena = Arena::new();
    let [_, away] = ['a', 'b'].map(|letter| arena.insert(letter));
    let reserved = arena.reserve_handle();
    arena.detach(away);
    assert!(arena.detached().eq([away, reserved]));
}

#[derive(Default, educe::Educe)]
#[educe(Clone)]
struct Sharer {
    held: Option<Arc<()>>,
    buffer: Vec<u8>,
}

fn sharers(prewarm: usize) -> Prefab<Sharer> {
    let clean = |old: &mut Sharer| Sharer { held: None, buffer: old.buffer.reuse(8) };
    Prefab::reusing("a", clean).prewarm(prewarm)
}

fn share(pool: &mut Pool<Sharer>, shared: &Arc<()>, count: usize) {
    pool.spawn_batch(0..count, |_, sharer, _| {
        sharer.held = Some(shared.clone());
        sharer.buffer.extend([1; 8]);
    });
}

#[test]
fn a_ring_of_checkpoints_lets_go_of_what_released_objects_held() {
    let pools: [fn(usize) -> Pool<Sharer>; 3] = [
        |prewarm| sharers(prewarm).build().unwrap(),
        Pool::with_capacity,
        |prewarm| {
            let prefab = Prefab::new("a", Sharer::default).on_release(|own, _| own.held = None);
            prefab.prewarm(prewarm).build().unwrap()
        },
    ];
    let endings: [fn(&mut Pool<Sharer>); 4] =
        [|_| {}, Pool::shrink, |pool| pool.trim(0), |pool| pool.restart("again")];
    for (new_pool, end) in pools.into_iter().flat_map(|new| endings.map(|end| (new, end))) {
        for prewarm in [0, 10, 100] {
            let (mut pool, shared) = (new_pool(prewarm), Arc::new(()));
            share(&mut pool, &shared, 100);
            let mut ring = vec![pool.checkpoint(); 8];
            assert_eq!(Arc::strong_count(&shared), 901);
            pool.release_all();
            end(&mut pool);
            ring.iter_mut().for_each(|checkpoint| pool.checkpoint_into(checkpoint));
            assert_eq!(Arc::strong_count(&shared), 1);
        }
    }
}

#[test]
fn a_checkpoint_does_not_outlast_the_resource_of_an_object_that_was_destroyed() {
    let shared = Arc::new(());
    let weak = Arc::downgrade(&shared);
    let mut pool = Prefab::new("a", move || weak.upgrade()).build().unwrap();
    pool.spawn_batch(0..5, |_, _, _| {});
    let mut checkpoint = pool.checkpoint();
    pool.release_all();
    pool.checkpoint_into(&mut checkpoint);
    pool.shrink();
    pool.checkpoint_into(&mut checkpoint);
    assert_eq!(Arc::strong_count(&shared), 1);
}

#[test]
fn whatever_was_rewound_only_the_objects_in_play_hold_anything() {
    for seed in 0..300 {
        let (rng, shared) = (&mut fastrand::Rng::with_seed(seed), Arc::new(()));
        let mut pools = MultiPool::new();
        let empty = pools.checkpoint::<(Sharer,)>().unwrap();
        pools.register(sharers(rng.usize(..9))).unwrap();
        let (mut ring, mut copy) = (vec![empty; 3], pools.try_clone::<(Sharer,)>().unwrap());
        for _ in 0..60 {
            let (pool, past) = (pools.pool_mut().unwrap(), &mut ring[rng.usize(..3)]);
            match rng.u8(..12) {
                0..3 => share(pool, &shared, rng.usize(..9)),
                3 | 4 => pool.retain(|_, _| rng.bool()),
                5 => pool.shrink(),
                6 | 7 => pools.checkpoint_into(past).unwrap(),
                8 => pools.rewind(past).unwrap(),
                9 => pool.rewind(past.of().unwrap()).unwrap(),
                10 => pools.load(past.clone()).unwrap(),
                _ => copy.try_clone_from::<(Sharer,)>(&pools).unwrap(),
            }
            let in_ring: usize =
                ring.iter().map(|past| past.of::<Sharer>().unwrap().iter().count()).sum();
            assert_eq!(
                Arc::strong_count(&shared) - 1,
                pools.len() + copy.len() + in_ring,
                "{seed}"
            );
        }
    }
}

#[test]
fn letting_go_allocates_nothing_in_play_with_rollback() {
    let (mut pool, shared) = (sharers(64).build().unwrap(), Arc::new(()));
    share(&mut pool, &shared, 64);
    let mut ring = vec![pool.checkpoint(); 4];
    let rng = &mut fastrand::Rng::with_seed(1);
    let count = allocations(|| {
        for frame in 0..200 {
            pool.retain(|_, _| rng.bool());
            let count = rng.usize(..=64 - pool.len());
            share(&mut pool, &shared, count);
            pool.checkpoint_into(&mut ring[frame % 4]);
            pool.rewind(&ring[rng.usize(..4)]).unwrap();
        }
    });
    assert_eq!(count, 0);
}

#[test]
fn a_load_over_a_copy_releases_every_object_and_destroys_only_its_own() {
    let (log, mut template) = (Log::default(), MultiPool::new());
    template.register(log.hooked(numbers("a")).prewarm(2)).unwrap();
    let empty = template.checkpoint::<(u32,)>().unwrap();
    spawn(template.pool_mut().unwrap(), 1);
    let (mut one, mut all) =
        (template.pool().unwrap().clone(), template.try_clone::<(u32,)>().unwrap());
    for game in [&mut one, all.pool_mut().unwrap()] {
        let [resting, _] = [2, 3].map(|value| spawn(game, value));
        game.suspend(resting).unwrap();
    }
    log.take();
    let expected = ["Released 3", "Released 2", "Released 1", "destroy 3"];
    one.load(empty.of().unwrap().clone()).unwrap();
    assert_eq!(log.take(), expected);
    all.load(empty).unwrap();
    assert_eq!(log.take(), expected);
}
