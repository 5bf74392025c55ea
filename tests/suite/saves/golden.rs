//! The files in `tests/golden` were written by the release that fixed their format, and are never
//! written again.

use super::*;

macro_rules! both_formats {
    ($name:literal, |$deserializer:ident| $load:expr) => {
        let $deserializer = &mut serde_json::Deserializer::from_str(include_str!(concat!(
            "../../golden/",
            $name,
            ".json"
        )));
        $load;
        let $deserializer = &mut postcard::Deserializer::from_bytes(include_bytes!(concat!(
            "../../golden/",
            $name,
            ".postcard"
        )));
        $load;
    };
}

fn assert_plays_as(transcript: &str, seen: &[String]) {
    assert_eq!(seen, transcript.lines().collect::<Vec<_>>());
}

#[test]
fn a_multi_pool_of_format_1_loads_and_plays_on() {
    both_formats!("v1-multi-pool", |save| {
        let mut pools = game();
        pools.restore::<Game, _>(save).unwrap();
        assert_plays_as(include_str!("../../golden/v1-multi-pool.txt"), &play(&mut pools, 2, 20));
    });
}

/// Slot 0 is retired, 1 and 3 are live, 2 is free, and 4 was trimmed after one use.
fn assert_next_handles(handles: [Handle<u32>; 3]) {
    assert_eq!(format!("{handles:?}"), "[Handle(2v1003), Handle(4v1003), Handle(5v1001)]");
}

#[test]
fn a_pool_of_format_1_loads_and_plays_on() {
    both_formats!("v1-pool", |save| {
        let mut pool = numbers("goblin").limit(5, WhenFull::RecycleOldest).build().unwrap();
        pool.restore(save).unwrap();
        assert_eq!((values(&pool), pool.now(), pool.stats().retired), (vec![11, 33], 40, 1));
        assert_next_handles([0; 3].map(|value| spawn(&mut pool, value)));
        spawn(&mut pool, 7);
        assert_eq!(values(&pool), [11, 0, 7, 0, 0], "slot 3 was the oldest");
        pool.advance(2, |_, _| {});
        assert_eq!(values(&pool), [0, 7, 0, 0]);
    });
}

#[test]
fn an_arena_of_format_1_loads_and_plays_on() {
    both_formats!("v1-arena", |save| {
        let mut arena = Arena::<u32>::deserialize(save).unwrap();
        assert!(arena.values().eq(&[11, 33]));
        assert_next_handles([0; 3].map(|value| arena.insert(value)));
    });
}

#[test]
fn saves_of_format_1_deserialize_into_checkpoints() {
    both_formats!("v1-multi-pool", |save| {
        let mut pools = game();
        pools.load(MultiCheckpoint::<Game>::deserialize(save).unwrap()).unwrap();
        assert_plays_as(include_str!("../../golden/v1-multi-pool.txt"), &play(&mut pools, 2, 20));
    });
    both_formats!("v1-pool", |save| {
        let checkpoint = Checkpoint::<u32>::deserialize(save).unwrap();
        let written_anew = postcard::to_stdvec(&checkpoint).unwrap();
        let read_again: Checkpoint<u32> = postcard::from_bytes(&written_anew).unwrap();
        assert_eq!(serde_json::json!(read_again), serde_json::json!(checkpoint));
    });
}

/// Slot 4 is live, 1 is unloaded, and 0, 2 and 3 are free, under a ceiling of 2.
fn assert_is_whole(pool: &mut Pool<u32>) {
    assert_eq!((values(pool), pool.stats().parked, pool.slot_count()), (vec![44], 3, 5));
    pool.release_all();
    assert_eq!(pool.stats().parked, 4);
    let mut handles = [0; 5].map(|value| spawn(pool, value).to_string());
    handles.sort();
    assert_eq!(handles, ["0v1003", "1v1003", "2v1003", "3v1003", "4v1003"]);
}

#[test]
fn a_pool_of_format_2_loads_and_plays_on() {
    both_formats!("v2-pool", |save| {
        let mut pool = numbers("goblin").build().unwrap();
        pool.restore(save).unwrap();
        assert_is_whole(&mut pool);
    });
}

#[test]
fn a_multi_pool_of_format_2_loads_and_plays_on() {
    type All = (char, u32);
    let mut pools = MultiPool::new();
    pools.register(numbers("goblin")).unwrap();
    both_formats!("v2-multi-pool", |save| {
        pools.restore::<All, _>(save).unwrap();
        assert_is_whole(pools.pool_mut().unwrap());
    });
    both_formats!("v2-multi-pool", |save| {
        pools.load(MultiCheckpoint::<All>::deserialize(save).unwrap()).unwrap();
        assert_is_whole(pools.pool_mut().unwrap());
    });
}

#[test]
fn an_arena_of_format_2_loads_and_plays_on() {
    both_formats!("v2-arena", |save| {
        let mut arena = Arena::<u32>::deserialize(save).unwrap();
        assert_eq!(arena.remove(arena.handle_at(2).unwrap()), Some(22));
        assert_eq!(
            [0; 3].map(|value| arena.insert(value).to_string()),
            ["0v1003", "1v1003", "2v1003"]
        );
    });
}

fn handle(slot: u64, steps: u64) -> Handle<u32> {
    Handle::from_bits((1000 + steps) << 32 | slot).unwrap()
}

/// The last that slot 0 can have.
fn worn_handle() -> Handle<u32> {
    handle(0, (1 << 31) - 1)
}

/// Slot 1 is live, 3 is free, and 0, 2 and 4 are suspended: 4 as an orc, and 0 in its last use.
fn assert_resumes(pool: &mut Pool<u32>) {
    assert_eq!((values(pool), pool.stats().suspended), (vec![11], 3));
    pool.advance(100, |_, _| {});
    let handles = [worn_handle(), handle(2, 1), handle(4, 3)];
    handles.iter().for_each(|&handle| pool.resume(handle).unwrap());
    assert_eq!(values(pool), [100, 22, 44]);
    assert_eq!(handles.map(|own| pool.ticks_left(own)), [None, Some(5), Some(u64::MAX - 140)]);
    assert_eq!(pool.prefab_of(handles[2]), pool.prefab("orc").ok());
    pool.release_all();
    assert_eq!((pool.stats().retired, spawn(pool, 0)), (1, handle(2, 3)));
}

#[test]
fn pools_of_format_3_load_and_play_on() {
    type All = (char, u32);
    let mut pools = MultiPool::new();
    pools.register(numbers("goblin")).and(pools.register(numbers("orc"))).unwrap();
    both_formats!("v3-pool", |save| {
        pools.pool_mut::<u32>().unwrap().restore(save).unwrap();
        assert_resumes(pools.pool_mut().unwrap());
    });
    both_formats!("v3-multi-pool", |save| {
        pools.restore::<All, _>(save).unwrap();
        assert_resumes(pools.pool_mut().unwrap());
    });
    both_formats!("v3-multi-pool", |save| {
        pools.load(MultiCheckpoint::<All>::deserialize(save).unwrap()).unwrap();
        assert_resumes(pools.pool_mut().unwrap());
    });
}

#[test]
fn arenas_of_formats_3_and_4_load_and_play_on() {
    let assert_reattaches = |mut arena: Arena<u32>| {
        assert_eq!([0; 2].map(|value| arena.insert(value)), [handle(3, 3), handle(4, 1)]);
        assert_eq!(
            [arena.reattach(worn_handle(), 1), arena.reattach(handle(2, 1), 2)],
            [Ok(()); 2]
        );
        assert!(arena.values().eq(&[1, 11, 2, 0, 0]));
    };
    both_formats!("v3-arena", |save| assert_reattaches(Arena::deserialize(save).unwrap()));
    both_formats!("v4-arena", |save| assert_reattaches(Arena::deserialize(save).unwrap()));
}

/// It is the pool of format 3, with a policy that was set in play and a prefab that was replaced.
fn assert_has_policy(pool: &mut Pool<u32>) {
    let Policy { limit, when_full, lifetime, .. } =
        pool.policy_of(pool.prefab("goblin").unwrap()).unwrap();
    assert_eq!((limit, when_full, lifetime), (Some(9), WhenFull::RecycleOldest, Some(30)));
    assert_eq!(pool.policy_of(pool.prefab("orc").unwrap()), Ok(Policy::default()));
    assert_resumes(pool);
}

#[test]
fn pools_of_format_4_load_and_play_on() {
    type All = (char, u32);
    let new_game = || {
        let mut pools = MultiPool::new();
        pools.register(numbers("goblin")).and(pools.register(numbers("orc"))).unwrap();
        pools
    };
    let assert_is_in_the_cave = |mut pools: MultiPool| {
        assert_has_policy(pools.pool_mut().unwrap());
        let rune = pools.register(Prefab::new("rune", || 'a')).unwrap();
        assert_eq!(pools.spawn(rune, |_| {}).unwrap().to_string(), "0v4118994315");
    };
    both_formats!("v4-pool", |save| {
        let mut pools = new_game();
        pools.pool_mut::<u32>().unwrap().restore(save).unwrap();
        assert_has_policy(pools.pool_mut().unwrap());
    });
    both_formats!("v4-multi-pool", |save| {
        let mut pools = new_game();
        pools.restore::<All, _>(save).unwrap();
        assert_is_in_the_cave(pools);
    });
    both_formats!("v4-multi-pool", |save| {
        let mut pools = new_game();
        pools.load(MultiCheckpoint::<All>::deserialize(save).unwrap()).unwrap();
        assert_is_in_the_cave(pools);
    });
}

#[test]
fn a_side_table_of_format_4_loads() {
    both_formats!("v4-side-table", |save| {
        let table = SideTable::<u32, char>::deserialize(save).unwrap();
        assert!(table.iter().eq([(handle(1, 3), &'a')]));
    });
}
