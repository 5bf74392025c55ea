//! `SideTable::follow`, on real containers. The model holds it to a map, on any handles.

use std::collections::BTreeMap;

use fastrand::Rng;
use spawnpool::{Arena, Handle, Pool, SHORT_HANDLES, SideTable};

use crate::support::{allocations, numbers, panic_message, spawn};

type Change = (Handle<u32>, Option<u32>, Option<u32>);

fn changes<'a>(
    table: &mut SideTable<u32, u32>,
    source: impl IntoIterator<Item = (Handle<u32>, &'a u32)>,
) -> Vec<Change> {
    let mut changes = Vec::new();
    table.follow(source, |handle, old, new| changes.push((handle, old.copied(), new.copied())));
    changes
}

#[test]
fn the_reports_alone_rebuild_a_filtered_pool_through_any_history() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let mut pool = numbers("unit").build().unwrap();
        let mut checkpoint = pool.checkpoint();
        let (mut table, mut heard) = (SideTable::new(), BTreeMap::new());
        for _ in 0..150 {
            let picked = pool.handles().nth(rng.usize(..=pool.len()));
            match (rng.u8(..14), picked) {
                (0..2, Some(handle)) => pool.release(handle).unwrap(),
                (2..4, Some(handle)) => pool[handle] = rng.u32(..8),
                (4, Some(handle)) => pool.suspend(handle).unwrap(),
                (5, _) => checkpoint = pool.checkpoint(),
                (6, _) => pool.rewind(&checkpoint).unwrap(),
                (7, None) => pool.restart(["a", "b", SHORT_HANDLES][rng.usize(..3)]),
                (8, _) => pool.shrink(),
                _ => _ = spawn(&mut pool, rng.u32(..8)),
            }
            let seen: Vec<_> = match rng.u8(..4) {
                0 => continue,
                1 => checkpoint.iter().collect(),
                _ => pool.iter().filter(|&(_, &value)| value < 6).collect(),
            };
            let changes = changes(&mut table, seen.iter().copied());
            assert!(changes.is_sorted_by_key(|change| change.0.index()));
            for (handle, old, new) in changes {
                assert_ne!(old, new);
                assert_eq!(heard.remove(&handle.index()), old.map(|old| (handle, old)));
                heard.extend(new.map(|new| (handle.index(), (handle, new))));
            }
            assert!(heard.values().map(|one| (one.0, &one.1)).eq(seen.iter().copied()));
            assert!(table.iter().eq(seen));
        }
    }
}

#[test]
fn after_a_rewind_the_newer_handle_goes_before_the_older_comes() {
    let (mut pool, mut table) = (Pool::with_capacity(1), SideTable::new());
    let older = spawn(&mut pool, 1);
    let checkpoint = pool.checkpoint();
    pool.release_all();
    let newer = spawn(&mut pool, 2);
    assert_eq!(changes(&mut table, &pool), [(newer, None, Some(2))]);
    pool.rewind(&checkpoint).unwrap();
    assert_eq!(changes(&mut table, &pool), [(newer, Some(2), None), (older, None, Some(1))]);
}

#[test]
fn a_nan_changes_every_time() {
    let (arena, mut table) = (Arena::from_iter([1.0, f32::NAN]), SideTable::new());
    let counts = [(); 3].map(|()| {
        let mut count = 0;
        table.follow(&arena, |_, _, _| count += 1);
        count
    });
    assert_eq!(counts, [2, 1, 1]);
}

#[test]
fn a_null_repeated_or_unordered_handle_panics_and_loses_no_entry() {
    let arena = Arena::from_iter([1, 2, 3]);
    let [a, b, _] = Vec::from_iter(arena.iter())[..] else { panic!() };
    for source in [[a, (Handle::NULL, &0)], [a, a], [b, a]] {
        let mut table = SideTable::new();
        changes(&mut table, &arena);
        let message = panic_message(|| _ = changes(&mut table, source));
        assert!(message.ends_with("is null or out of order"), "{message}");
        assert!(table.len() >= 2 && table.capacity() < 100);
        changes(&mut table, &arena);
        assert!(table.iter().eq(&arena));
    }
}

#[test]
fn it_reuses_the_table_and_the_buffers_of_changed_values() {
    let mut arena = Arena::from_iter((0..100).map(|_| vec![0_u8; 8]));
    let mut table = SideTable::new();
    table.follow(&arena, |_, _, _| {});
    arena.values_mut().for_each(|buffer| buffer[0] = 1);
    arena.retain(|handle, _| handle.index() % 2 == 0);
    let mut count = 0;
    assert_eq!(allocations(|| table.follow(&arena, |_, _, _| count += 1)), 0);
    assert_eq!(count, 100);
}
