//! Holds the table of transitions in `docs/architecture.md` to the code.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::generation::LIFESPAN;
use crate::handle::RawHandle;
use crate::{Handle, Pool, Prefab, Queue};

const PAGE: &str = include_str!("../../docs/architecture.md");
const SOURCES: [&str; 3] = [
    include_str!("table.rs"),
    include_str!("../ledger/grow.rs"),
    include_str!("../ledger/shrink.rs"),
];

/// Each row's states before and after. It checks that the row's method exists.
fn documented() -> BTreeSet<(String, String)> {
    let rows = PAGE.lines().skip_while(|line| !line.starts_with("| from | to |")).skip(2);
    let mut transitions = BTreeSet::new();
    for row in rows.take_while(|line| line.starts_with('|')) {
        let cells: Vec<&str> = row.split('|').map(str::trim).collect();
        let [_, from, to, method, ..] = cells[..] else { panic!("{row} is too short") };
        let definition = format!("fn {}(", method.trim_matches('`').rsplit("::").next().unwrap());
        assert!(SOURCES.iter().any(|source| source.contains(&definition)), "there is no {method}");
        for from in from.split(", ") {
            transitions.extend(to.split(", ").map(|to| (from.into(), to.into())));
        }
    }
    transitions
}

const SLOTS: usize = 4;

/// Makes one call, on a pool so small that every state is soon reached.
fn play(pool: &mut Pool<u32>, queues: &mut [Queue<u32, ()>; 1], rng: &mut fastrand::Rng) {
    let prefab = pool.prefab("a").unwrap();
    let slot = rng.usize(..SLOTS);
    let live = pool.handle_at(slot).unwrap_or_default();
    let last_uses = pool.ledger().slots().origin().wrapping_add(LIFESPAN - rng.u32(..2) * 2 - 1);
    let nearly_worn_out = Handle::from_bits(u64::from(last_uses) << 32 | slot as u64).unwrap();
    let held = pool.ledger().slots().holder(slot).map(RawHandle::typed).unwrap_or_default();
    match rng.u8(..18) {
        0..3 if pool.len() + pool.stats().suspended < SLOTS => _ = pool.spawn(|_| {}),
        3..6 => _ = pool.release(live),
        6 => pool.shrink(),
        7 => pool.trim(0),
        8 => pool.unload(prefab).unwrap(),
        9 => pool.refill().unwrap(),
        10 => pool.open_queues(queues).unwrap(),
        11 => _ = queues[0].spawn(()),
        12 => _ = pool.apply_queues(queues, |_, _, ()| {}),
        13 => _ = pool.spawn_at(nearly_worn_out, prefab, |_| {}),
        14 if rng.u8(..4) == 0 && pool.stats().suspended == 0 => pool.restart("a"),
        15 => _ = pool.suspend(live),
        16 | 17 => _ = pool.resume(held),
        _ => {}
    }
}

#[test]
fn the_table_has_the_transitions_that_play_makes() {
    let documented = documented();
    let mut seen = BTreeSet::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut pool = Prefab::new("a", || 0).prewarm(2).build().unwrap();
    let mut queues = [Queue::new(pool.prefab("a").unwrap(), 1, 0)];
    let states = |pool: &Pool<u32>| -> [String; SLOTS] {
        core::array::from_fn(|slot| format!("{:?}", pool.ledger().slots().state(slot)))
    };
    for _ in 0..50_000 {
        let before = states(&pool);
        play(&mut pool, &mut queues, &mut rng);
        pool.check_invariants();
        seen.extend(before.into_iter().zip(states(&pool)).filter(|(from, to)| from != to));
    }
    let unseen: Vec<_> = documented.difference(&seen).collect();
    assert!(unseen.is_empty(), "no call makes {unseen:?}");

    // A call may pass through `Parked`, as a spawn does when it has to grow.
    let is_step = |from: &str, to: &str| documented.contains(&(from.into(), to.into()));
    for (from, to) in &seen {
        let is_two_steps = is_step(from, "Parked") && is_step("Parked", to);
        assert!(is_step(from, to) || is_two_steps, "the table has no way from {from} to {to}");
    }
}
