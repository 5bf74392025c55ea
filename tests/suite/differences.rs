//! Reading a past state, and finding what two states disagree on.

use spawnpool::{Checkpoint, Handle, MultiCheckpoint, MultiPool, Pool, Prefab, Skip, WhenFull};

use crate::support::{allocations, numbers, spawn, tune};

/// A hundred objects that keep their ages, with the value of their slot.
fn hundred() -> (Pool<u32>, Vec<Handle<u32>>) {
    let mut pool = numbers("a").keep_age_order().build().unwrap();
    let handles = (0..100).map(|value| spawn(&mut pool, value)).collect();
    (pool, handles)
}

/// The lines for a peer that has made `change`, whose checkpoint comes as bytes.
fn lines_after(change: impl FnOnce(&mut Pool<u32>, Handle<u32>)) -> Vec<String> {
    let ((ours, handles), (mut theirs, _)) = (hundred(), hundred());
    change(&mut theirs, handles[7]);
    let sent: Checkpoint<u32> =
        postcard::from_bytes(&postcard::to_stdvec(&theirs).unwrap()).unwrap();
    let differences = ours.checkpoint().differences(&sent).unwrap();
    assert_eq!(differences.is_empty(), ours.checksum() == sent.checksum());
    let lines = differences.iter().map(|difference| {
        assert!(difference.handle().is_none_or(|handle| handle == handles[7].into()));
        difference.to_string().replace(&handles[7].to_string(), "H")
    });
    lines.collect()
}

#[test]
fn each_kind_of_difference_is_one_plain_line() {
    assert_eq!(lines_after(|pool, _| pool.prewarm(9).unwrap()), [""; 0]);
    assert_eq!(lines_after(|pool, own| pool[own] = 0), [r#""a" H: its value differs"#]);
    assert_eq!(
        lines_after(|pool, own| pool.release(own).unwrap()),
        [r#""a" H: it exists only here"#]
    );
    assert_eq!(
        lines_after(|pool, own| pool.expire_after(own, 9).unwrap()),
        [r#""a" H: its deadline is none here, and 9 there"#]
    );
    assert_eq!(
        lines_after(|pool, own| pool.suspend(own).unwrap()),
        [r#""a" H: it is live here, and suspended there"#]
    );
    assert_eq!(
        lines_after(|pool, _| pool.advance(3, |_, _| {})),
        [r#""a": its pool's clock is 0 here, and 3 there"#]
    );
    assert_eq!(
        lines_after(|pool, _| tune(pool, |_| {})),
        [r#""a": its policy was set only there"#]
    );
}

#[test]
fn one_object_out_of_place_by_age_is_listed_alone() {
    assert_eq!(
        lines_after(|pool, own| pool.suspend(own).and_then(|()| pool.resume(own)).unwrap()),
        [r#""a" H: its place by age is 7 here, and 99 there"#]
    );
}

#[test]
fn suspended_objects_and_policies_are_compared_field_by_field() {
    let [here, there] = [1_u32, 2].map(|number| {
        let mut pool = numbers("a").lifetime(number.into()).build().unwrap();
        let handle = spawn(&mut pool, number);
        pool.suspend(handle).unwrap();
        tune(&mut pool, |policy| policy.limit = (number == 1).then_some(64));
        pool.checkpoint()
    });
    let lines = Vec::from_iter(here.differences(&there).unwrap().iter().map(ToString::to_string));
    let endings = [
        "its policy differs: its limit is 64 here, and none there; its lifetime is 1 here, and 2 there",
        "its value differs",
        "the time left on its timer is 1 here, and 2 there",
    ];
    assert_eq!(Vec::from_iter(lines.iter().map(|line| line.split_once(": ").unwrap().1)), endings);
}

#[test]
fn a_past_state_is_read_with_no_rewind() {
    type All = (u32, i8, Skip<char>);
    let mut pools = MultiPool::new();
    let ring = pools.register(numbers("a\n").limit(200, WhenFull::RecycleOldest)).unwrap();
    pools.register(Prefab::new("spark", || 'a')).unwrap();
    let handles = Vec::from_iter((0..300).map(|n| pools.spawn(ring, |own| *own = n).unwrap()));
    pools.release(handles[150]).unwrap();
    pools.pool_mut().unwrap().suspend(handles[151]).unwrap();
    let (then, taken) = (pools.pool::<u32>().unwrap().clone(), pools.checkpoint::<All>().unwrap());
    let sent: MultiCheckpoint<All> =
        postcard::from_bytes(&postcard::to_stdvec(&taken).unwrap()).unwrap();
    pools[handles[299]] = 0;

    for past in [&taken, &sent] {
        let numbers = past.of::<u32>().unwrap();
        assert!(numbers.iter().eq(then.iter()));
        assert!(
            handles.iter().chain(&[Handle::NULL]).all(|&own| numbers.get(own) == then.get(own))
        );
        assert_eq!(past.of::<i8>().unwrap().iter().count(), 0);
        assert!(past.of::<char>().is_none() && past.of::<u64>().is_none());
        let differences = past.differences(&pools.checkpoint().unwrap()).unwrap();
        let lines = Vec::from_iter(differences.iter().map(ToString::to_string));
        assert_eq!(lines, [format!(r#""a\n" {}: its value differs"#, handles[299])]);
    }
}

#[test]
fn no_line_names_two_equal_places() {
    let in_order = |order: &[usize]| {
        let mut pool = numbers("a").keep_age_order().build().unwrap();
        let handles = Vec::from_iter(order.iter().map(|_| spawn(&mut pool, 0)));
        for &next in order {
            pool.suspend(handles[next]).and(pool.resume(handles[next])).unwrap();
        }
        pool.checkpoint()
    };
    let places = |here: &[usize], there: &[usize]| {
        let differences = in_order(here).differences(&in_order(there)).unwrap();
        Vec::from_iter(differences.iter().map(|line| {
            let line = line.to_string();
            let (_, places) = line.split_once("its place by age is ").unwrap();
            let (here, there) = places.split_once(" here, and ").unwrap();
            [here, there.trim_end_matches(" there")].map(|place| place.parse::<usize>().unwrap())
        }))
    };
    assert_eq!(places(&[0, 1, 2], &[2, 1, 0]), [[0, 2], [2, 0]]);
    let (rng, mut orders) = (&mut fastrand::Rng::with_seed(1), [[0, 1, 2, 3, 4, 5]; 2]);
    for _ in 0..500 {
        orders.iter_mut().for_each(|order| rng.shuffle(order));
        let lines = places(&orders[0], &orders[1]);
        assert_eq!(lines.is_empty(), orders[0] == orders[1]);
        assert!(lines.iter().all(|[here, there]| here != there), "{orders:?}");
    }
}

#[test]
fn equal_objects_cost_no_allocation() {
    let [few, many] = [10, 10_000].map(|size| {
        let mut pool = numbers("a").lifetime(9).build().unwrap();
        pool.spawn_batch(0..size, |_, _, _| {});
        let earlier = pool.checkpoint();
        *pool.values_mut().next().unwrap() = 1;
        let later = pool.checkpoint();
        allocations(|| assert_eq!(earlier.differences(&later).unwrap().len(), 1))
    });
    assert_eq!(few, many);
}
