//! Holds the table of transitions in `docs/architecture.md` to the code.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use spawnpool::{Handle, HandleError, Pool, Prefab, Queue};

const PAGE: &str = include_str!("../../docs/architecture.md");
const LIFESPAN: u32 = 1 << 31;

/// Each row's states before and after.
fn documented() -> BTreeSet<(String, String)> {
    let rows = PAGE.lines().skip_while(|line| !line.starts_with("| from | to |")).skip(2);
    let mut transitions = BTreeSet::new();
    for row in rows.take_while(|line| line.starts_with('|')) {
        let cells: Vec<&str> = row.split('|').map(str::trim).collect();
        let [_, from, to, ..] = cells[..] else { panic!("{row} is too short") };
        for from in from.split(", ") {
            transitions.extend(to.split(", ").map(|to| (from.into(), to.into())));
        }
    }
    transitions
}

const SLOTS: usize = 4;

fn handle(ledger: &Value, slot: usize, steps: u32) -> Handle<u32> {
    let generation = (ledger["slots"]["origin"].as_u64().unwrap() as u32).wrapping_add(steps);
    Handle::from_bits(u64::from(generation) << 32 | slot as u64).unwrap_or_default()
}

/// The state of a slot, from the pool's saved `ledger`. A save lists a lent slot as free.
fn state(pool: &Pool<u32>, ledger: &Value, slot: usize) -> String {
    let prefab = &ledger["prefabs"][0];
    let steps = ledger["slots"]["steps"][slot].as_u64().unwrap_or_default() as u32;
    let is_lent =
        pool.try_get(handle(ledger, slot, steps.wrapping_sub(1))) == Err(HandleError::Pending);
    let lists = [
        (&prefab["live"], "Live"),
        (&prefab["suspended"], "Held"),
        (&prefab["retired"], "Retired"),
        (&prefab["free"], if is_lent { "Lent" } else { "Parked" }),
        (&ledger["unloaded"], "Unloaded"),
    ];
    let list = lists.into_iter().find(|(list, _)| list.as_array().unwrap().contains(&json!(slot)));
    list.map_or("Absent", |(_, state)| state).into()
}

/// Makes one call, on a pool so small that every state is soon reached.
fn play(
    pool: &mut Pool<u32>,
    ledger: &Value,
    queues: &mut [Queue<u32, ()>; 1],
    rng: &mut fastrand::Rng,
) {
    let prefab = pool.prefab("a").unwrap();
    let slot = rng.usize(..SLOTS);
    let live = pool.handle_at(slot).unwrap_or_default();
    let nearly_worn_out = handle(ledger, slot, LIFESPAN - rng.u32(..2) * 2 - 1);
    let held = pool
        .suspended()
        .map(|(handle, _)| handle)
        .find(|own| own.index() == slot)
        .unwrap_or_default();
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
    let look = |pool: &Pool<u32>| {
        let ledger = json!(pool)["state"][0].take();
        (std::array::from_fn::<_, SLOTS, _>(|slot| state(pool, &ledger, slot)), ledger)
    };
    let mut before = look(&pool);
    for _ in 0..20_000 {
        play(&mut pool, &before.1, &mut queues, &mut rng);
        pool.check_invariants();
        let (earlier, _) = std::mem::replace(&mut before, look(&pool));
        seen.extend(earlier.into_iter().zip(before.0.clone()).filter(|(from, to)| from != to));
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
