//! The same work, stripped: the most that any pool of this layout could gain.

use std::hint::black_box;

use slotmap::{DefaultKey, SlotMap};
use spawnpool::Pool;
use support::battle::{Armies, Battle};
use support::inserts;
use support::objects::{Birth, Object, Plain};
use support::pools::ThreePrefabs;
use support::rounds::Job;
use support::stores::Store;
use support::stripped::Stripped;
use support::table::Results;
use support::workloads::Workload;

use crate::{SIZE, job, table};

pub fn floors(results: &mut Results) {
    holes(results);
    churn(results);
    plain_burst(results);
    battle(results);
    new_arena(results);
}

fn on<S: Store>(workload: Workload) -> Box<dyn Job> {
    workload.on(S::sized(SIZE), SIZE)
}

fn holes(results: &mut Results) {
    let mut bodies: Vec<_> = (0..SIZE as u32).map(Birth::of).map(Plain::fresh).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let live: Vec<u32> = (0..SIZE as u32).filter(|_| rng.bool()).collect();
    let listed = job(move || {
        let bodies = black_box(&mut bodies[..]);
        live.iter().for_each(|&index| bodies[index as usize].advance());
        live.len()
    });
    let rows = [
        ("`SlotMap`", on::<SlotMap<DefaultKey, Plain>>(Workload::For(50))),
        ("no container", listed),
        ("`Pool`", on::<Pool<Plain>>(Workload::For(50))),
    ];
    table(results, "Half-full plain pass, beside a ready list of indices", "an object", rows);
}

fn churn(results: &mut Results) {
    let rows = [
        ("`SlotMap`", on::<SlotMap<DefaultKey, Plain>>(Workload::Churn)),
        ("the arrays alone", on::<Stripped>(Workload::Churn)),
        ("`Pool`", on::<Pool<Plain>>(Workload::Churn)),
        ("three prefabs and a hook", on::<ThreePrefabs<Plain, false>>(Workload::Churn)),
    ];
    table(results, "Plain churn, beside a pool's arrays alone", "an object", rows);
}

fn plain_burst(results: &mut Results) {
    let rows = [
        ("`SlotMap`", on::<SlotMap<DefaultKey, Plain>>(Workload::Burst)),
        ("the arrays alone", on::<Stripped>(Workload::Burst)),
        ("`Pool`", on::<Pool<Plain>>(Workload::Burst)),
    ];
    table(results, "Plain burst, beside a pool's arrays alone", "an object", rows);
}

/// The pool's pass alone, over the holes that the battle has left, is the most that its bookkeeping could give.
fn battle(results: &mut Results) {
    for (size, title) in [(1_000, "1,000"), (10_000, "10,000"), (100_000, "100,000")] {
        let mut pool = Battle::<Armies<Plain, true>>::new(size, size).side.pool;
        let pass = job(move || {
            black_box(&mut pool).for_each_mut(|_, body| body.advance());
            pool.len()
        });
        let rows: [(&str, Box<dyn Job>); 3] = [
            ("`SlotMap`", Box::new(Battle::<SlotMap<DefaultKey, Plain>>::new(size, size))),
            ("the pool's pass alone", pass),
            ("`Pool`", Box::new(Battle::<Armies<Plain, true>>::new(size, size))),
        ];
        table(
            results,
            &format!("Plain battle at {title}, beside its pass alone"),
            "an object",
            rows,
        );
    }
}

fn new_arena(results: &mut Results) {
    let arrays = job(|| {
        let (mut cells, mut generations, mut free) = (Vec::new(), Vec::new(), Vec::new());
        for number in 0..inserts::COUNT {
            cells.push((1_u32, number));
            generations.push(1_u32);
            free.push(0_u32);
        }
        black_box((cells, generations, free));
        inserts::COUNT
    });
    let mut contenders = inserts::contenders(false).into_iter().map(|(_, job)| job);
    let (arena, slotmap) = (contenders.next().unwrap(), contenders.next().unwrap());
    let rows = [("`SlotMap`", slotmap), ("pushing on three `Vec`s", arrays), ("`Arena`", arena)];
    table(results, "Inserts into a new arena, beside its arrays alone", "an insert", rows);
}
