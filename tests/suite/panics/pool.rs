//! Panics in the calls of a pool.

use super::*;

/// The calls that may leave a pool with fewer objects.
const RESIZING: [Call<Pool<Bomb>>; 10] = [
    ("clone_from an earlier copy, once objects have been built and moved", |pool| {
        let copy = pool.clone();
        pool.spawn_batch(items(4), |_, _, ()| {});
        pool.retain(|handle, _| handle.index() == 3);
        pool.shrink();
        pool.clone_from(&copy);
    }),
    ("restart", |pool| {
        pool.restart("again");
        pool.spawn(|_| trip()).unwrap();
    }),
    ("spawn_at over another prefab's object", |pool| {
        let id = pool.get_or_register("c", |name| (trip(), hooked(name)).1).unwrap();
        let first = pool.handles().next().unwrap().to_bits();
        pool.spawn_at(Handle::from_bits(first + 4).unwrap(), id, |_| trip()).unwrap();
    }),
    ("register again after a rewind", |pool| {
        pool.unload(pool.prefab("a").unwrap()).unwrap();
        let before = pool.checkpoint();
        pool.register(hooked("c").prewarm(5)).unwrap();
        pool.rewind(&before).unwrap();
        pool.register(hooked("c").prewarm(1)).unwrap();
    }),
    ("spawn_at", |pool| {
        let (id, first) = (pool.prefab("a").unwrap(), pool.handles().next().unwrap().to_bits());
        for slot in [5, 9] {
            pool.spawn_at(Handle::from_bits(first + slot).unwrap(), id, |_| trip()).unwrap();
        }
    }),
    ("checkpoint and rewind", |pool| {
        let mut checkpoint = pool.checkpoint();
        pool.spawn_batch(items(4), |_, _, ()| {});
        pool.rewind(&checkpoint).unwrap();
        pool.spawn_batch(items(4), |_, _, ()| {});
        pool.checkpoint_into(&mut checkpoint);
        pool.release_all();
        pool.spawn(|_| {}).unwrap();
        pool.unload(pool.prefab("a").unwrap()).unwrap();
        pool.shrink();
        pool.rewind(&checkpoint).unwrap();
    }),
    ("load", |pool| pool.load(pool.checkpoint()).unwrap()),
    ("shrink", |pool| {
        tune(pool, |policy| policy.prewarm = 2);
        pool.shrink();
        pool.release_all();
        pool.spawn_batch(items(3), |_, _, ()| trip());
        pool.shrink();
    }),
    ("unload and refill", |pool| {
        pool.unload(pool.prefab("a").unwrap()).unwrap();
        reload(pool);
        pool.refill().unwrap();
    }),
    ("set_policy and spawn_evicting", |pool| {
        if pool.oldest_first(pool.prefab("a").unwrap()).is_err() {
            let kept = pool.handles().next();
            pool.retain(|handle, _| Some(handle) == kept);
        }
        tune(pool, |policy| {
            (policy.prewarm, policy.limit, policy.when_full) = (0, Some(2), WhenFull::RecycleOldest)
        });
        let rank = |handle, _: &_| (trip(), Some(handle)).1;
        pool.spawn_evicting(pool.prefab("a").unwrap(), rank, |_| trip()).unwrap();
        tune(pool, |policy| policy.limit = Some(8));
    }),
];

#[test]
fn a_pool_survives_a_panic_at_every_point() {
    let calls: [Call<Pool<Bomb>>; 15] = [
        ("a reusing prefab", |pool| {
            let id = pool.register(Prefab::reusing("c", |_| Bomb::new()).prewarm(1)).unwrap();
            pool.spawn_batch_from(id, items(2), |_, _, ()| trip()).unwrap();
            pool.release_all();
            pool.spawn_from(id, |_| trip()).unwrap();
        }),
        ("make_room", |pool| {
            let id = pool.register(hooked("c").limit(1, WhenFull::RecycleOldest)).unwrap();
            pool.spawn_from(id, |_| {}).unwrap();
            assert_eq!(pool.make_room(id, |_, _| trip()), Ok(true));
        }),
        ("spawn", |pool| (0..8).for_each(|_| _ = pool.spawn(|_| trip()))),
        ("failing init", |pool| {
            _ = pool.try_spawn_with(|_, _| {
                trip();
                Err(())
            })
        }),
        ("spawn_batch", |pool| _ = pool.spawn_batch(items(8), |_, _, ()| trip())),
        ("prewarm", |pool| pool.prewarm(3).unwrap()),
        ("register", |pool| _ = pool.register(hooked("c").prewarm(3).lifetime(1))),
        ("for_each_mut", |pool| pool.for_each_mut(|_, _| trip())),
        ("retain", |pool| pool.retain(|handle, _| (trip(), handle.index() == 2).1)),
        ("advance", |pool| {
            pool.expire_after(pool.handles().next().unwrap(), 1).unwrap();
            pool.advance(5, |_, _| trip());
        }),
        ("advance_with", |pool| {
            pool.expire_after(pool.handles().next().unwrap(), 1).unwrap();
            pool.advance_with(5, |pool, _| _ = pool.spawn(|_| trip()));
        }),
        ("visit", |pool| {
            pool.visit(|pool, handle| {
                pool.spawn(|_| trip()).unwrap();
                pool.visit(|_, _| trip());
                pool.release(handle).unwrap();
            });
        }),
        ("iter_mut", |pool| pool.iter_mut().for_each(|_| trip())),
        ("clone", |pool| drop(pool.clone())),
        ("restore", |pool| reload(pool)),
    ];
    for bare in [true, false] {
        for (name, call) in calls {
            at_every_point(name, || pool(bare), call, |pool| check_pool(pool, 6));
        }
        at_every_point("trim", || pool(bare), |pool| pool.trim(0), |pool| check_pool(pool, 4));
        for (name, call) in RESIZING {
            at_every_point(name, || pool(bare), call, |pool| check_pool(pool, 1));
        }
        at_every_point("drop", || Some(pool(bare)), |pool| *pool = None, |_| {});
    }
}

#[test]
fn a_pool_with_suspended_objects_survives_a_panic_at_every_point() {
    let set_up = || {
        let mut pool = pool(false);
        [0, 3].into_iter().for_each(|slot| pool.suspend(pool.handle_at(slot).unwrap()).unwrap());
        pool
    };
    let calls: [Call<Pool<Bomb>>; 6] = [
        ("suspend, resume and release", |pool| {
            pool.visit(|pool, handle| {
                pool.suspend(handle).unwrap();
                trip();
                pool.resume(handle).and(pool.suspend(handle)).unwrap();
                pool.release(handle).unwrap();
            });
        }),
        ("release_all", Pool::release_all),
        ("restart", |pool| pool.restart("again")),
        ("restore", reload),
        ("clone_from", |pool| pool.clone_from(&pool.clone())),
        ("rewind", |pool| {
            let checkpoint = pool.checkpoint();
            pool.release_all();
            pool.rewind(&checkpoint).unwrap();
        }),
    ];
    for (name, call) in calls {
        at_every_point(name, set_up, call, |pool| check_pool(pool, 6));
    }
}

#[test]
fn replacing_a_prefab_survives_a_panic_at_every_point() {
    for bare in [true, false] {
        let set_up = || {
            let mut pool = pool(bare);
            let mut queues = vec![Queue::<_, ()>::new(pool.prefab("a").unwrap(), 1, 0)];
            pool.record_callers().unwrap();
            pool.open_queues(&mut queues).unwrap();
            pool.suspend(pool.handle_at(2).unwrap()).unwrap();
            (pool, queues)
        };
        let replace = |(pool, _): &mut (Pool<Bomb>, _)| {
            let id = pool.prefab("a").unwrap();
            pool.parked_mut(id).unwrap().for_each(|_| trip());
            // Dropping this closure runs the caller's code too.
            let assets = Bomb::new();
            let holding = hooked("a").on_spawn(move |_| _ = &assets);
            pool.replace_prefab(id, holding.prewarm(2).keep_age_order()).unwrap();
            pool.replace_prefab(id, Prefab::new("a", Bomb::new).prewarm(7)).unwrap();
        };
        at_every_point("replace_prefab", set_up, replace, |(pool, queues)| {
            queues.clear();
            check_pool(pool, 1);
        });
    }
}

#[test]
fn a_batch_that_takes_whole_words_survives_a_panic_at_every_point() {
    let set_up =
        || hooked("a").prewarm(70).limit(70, WhenFull::RecycleOldest).lifetime(5).build().unwrap();
    let (seen, finished) = (RefCell::new(Vec::new()), Cell::new(0));
    let batch = |pool: &mut Pool<Bomb>| {
        pool.spawn_batch(items(66), |handle, _, ()| {
            seen.borrow_mut().push(handle);
            trip();
            finished.set(finished.get() + 1);
        });
    };
    at_every_point("spawn_batch", set_up, batch, |pool| {
        let (seen, finished) = (seen.take(), finished.take());
        assert!(pool.handles().eq(seen[..finished].iter().copied()));
        assert_eq!(pool.stats().peak, finished);
        assert!(!seen.contains(&pool.spawn(|_| {}).unwrap()));
        check_pool(pool, 70);
    });
}

#[test]
fn queues_survive_a_panic_at_every_point_and_their_handles_name_nothing_else() {
    let (promised, finished) = (RefCell::new(Vec::new()), RefCell::new(Vec::new()));
    let init = |handle, _: &mut Bomb, _: Bomb| (trip(), finished.borrow_mut().push(handle)).1;
    for (bare, is_resumed) in [(true, true), (true, false), (false, true), (false, false)] {
        let set_up = || {
            let pool = pool(bare);
            let queues = [(); 2].map(|()| Queue::new(pool.prefab("a").unwrap(), 4, 1));
            (pool, Vec::from(queues))
        };
        let frame = |(pool, queues): &mut (Pool<Bomb>, Vec<Queue<Bomb, Bomb>>)| {
            pool.open_queues(queues).unwrap();
            for queue in &mut *queues {
                (0..3).for_each(|_| promised.borrow_mut().push(queue.spawn(Bomb::new()).unwrap()));
                queue.release(pool.handles().next().unwrap()).unwrap();
            }
            pool.apply_queues(queues, init).unwrap();
        };
        at_every_point("queues", set_up, frame, |(pool, queues)| {
            pool.check_invariants();
            if is_resumed {
                // Neither a shrink nor other spawns take the slots of the spawns that are left.
                pool.shrink();
                pool.spawn_batch(0..4, |_, _, _| {});
                pool.apply_queues(queues, init).unwrap();
            }
            queues.clear();
            let (promised, finished) = (promised.take(), finished.take());
            assert!(!is_resumed || finished.len() + 1 >= promised.len());
            assert!(promised.iter().all(|&one| finished.contains(&one) || !pool.contains(one)));
            check_pool(pool, 6);
            assert!(promised.iter().all(|&one| !pool.contains(one)));
        });
    }
}

/// These run none of the caller's code unless the pool has hooks.
#[test]
fn a_pool_survives_a_panic_in_any_hook() {
    let calls: [Call<Pool<Bomb>>; 3] = [
        ("release", |pool| pool.release(pool.handles().next().unwrap()).unwrap()),
        ("release_all", Pool::release_all),
        ("release_all_of", |pool| pool.release_all_of(pool.prefab("a").unwrap()).unwrap()),
    ];
    for (name, call) in calls {
        at_every_point(name, || pool(false), call, |pool| check_pool(pool, 6));
    }
}

#[test]
fn a_pool_survives_a_panic_at_every_point_of_clone_from() {
    for (bare, extra, larger) in [(true, 2, 0), (true, 2, 1), (false, 2, 0), (false, 0, 1)] {
        let set_up = || {
            let mut pair = [pool(bare), pool(false)];
            pair[larger].prewarm(extra).unwrap();
            pair[1].spawn(|_| {}).unwrap();
            pair
        };
        at_every_point(
            "clone_from",
            set_up,
            |[pool, source]| pool.clone_from(source),
            |[pool, _]| check_pool(pool, 6),
        );
    }
}

#[test]
fn a_handle_that_a_panicking_init_saw_is_stale_for_good() {
    let (mut pool, mut arena, seen) =
        (Pool::<u32>::with_capacity(1), Arena::<u32>::new(), RefCell::new(Vec::new()));
    let fail = |handle: Handle<u32>| -> u32 {
        seen.borrow_mut().push(handle);
        resume_unwind(Box::new(()))
    };
    assert!(
        catch_unwind(AssertUnwindSafe(|| pool.spawn_with(|handle, _| _ = fail(handle)))).is_err()
    );
    assert!(catch_unwind(AssertUnwindSafe(|| arena.insert_with(fail))).is_err());
    for (new, old) in [pool.spawn(|_| {}).unwrap(), arena.insert(0)].into_iter().zip(seen.take()) {
        assert!(new != old && new.index() == old.index());
    }
}

#[test]
fn a_handle_that_no_one_saw_before_on_spawn_panicked_is_issued_after_all() {
    let [mut pool, mut untroubled] = [(); 2].map(|()| hooked("a").prewarm(1).build().unwrap());
    FUSE.set(Some(0));
    assert!(catch_unwind(AssertUnwindSafe(|| pool.spawn(|_| {}))).is_err());
    assert_eq!(pool.spawn(|_| {}), untroubled.spawn(|_| {}));
}

#[test]
fn a_panic_during_set_policy_leaves_the_old_policy_whole() {
    let mut pool = hooked("a").build().unwrap();
    let id = pool.prefab("a").unwrap();
    pool.spawn(|_| {}).unwrap();
    let mut ring = Policy::default();
    (ring.limit, ring.when_full) = (Some(0), WhenFull::RecycleOldest);
    FUSE.set(Some(0));
    assert!(catch_unwind(AssertUnwindSafe(|| pool.set_policy(id, ring))).is_err());
    assert!(pool.policy_of(id) == Ok(Policy::default()) && pool.oldest_first(id).is_err());
}

#[test]
fn a_checkpoint_that_a_panic_interrupted_is_refused_until_it_is_taken_again() {
    let mut pools = MultiPool::new();
    pools.register(hooked("a")).and(pools.register(Prefab::new("b", || 0_u8))).unwrap();
    *pools.pool_mut().unwrap() = pool(true);
    let mut pool = pool(true);
    let (mut one, mut all) = (pool.checkpoint(), pools.checkpoint::<(u8, Bomb)>().unwrap());
    FUSE.set(Some(0));
    assert!(catch_unwind(AssertUnwindSafe(|| pool.checkpoint_into(&mut one))).is_err());
    FUSE.set(Some(0));
    assert!(catch_unwind(AssertUnwindSafe(|| pools.checkpoint_into(&mut all))).is_err());

    let refusals =
        [pool.rewind(&one), pool.load(one.clone()), pools.rewind(&all), pools.load(all.clone())];
    assert!(refusals.iter().all(|own| own.as_ref().unwrap_err().to_string().contains("a panic")));
    assert!(serde_json::to_string(&one).is_err() && serde_json::to_string(&all).is_err());
    assert_eq!((pool.len(), pools.len()), (3, 3));
    pool.checkpoint_into(&mut one);
    pools.checkpoint_into(&mut all).unwrap();
    assert_eq!([pool.rewind(&one), pools.rewind(&all)], [Ok(()), Ok(())]);
}
