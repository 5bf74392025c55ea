//! A checkpoint and a rewind of 32-byte objects, beside two calls of `DenseSlotMap::clone_from`.
//!
//! The rewinds go to two states in turn, which differ in one object of a hundred.

use std::hint::black_box;
use std::time::Duration;

use slotmap::{DefaultKey, DenseSlotMap};
use spawnpool::{Pool, Prefab, WhenFull};
use support::objects::{Plain, scatter};
use support::rounds::{Job, figure, interleave};
use support::table::Results;

type SetUp = fn(usize) -> Pool<Plain>;

fn prefab(name: &str, size: usize) -> Prefab<Plain> {
    Prefab::new(name, Plain::default).prewarm(size)
}

const POOLS: [(&str, SetUp); 5] = [
    ("plain", |size| prefab("a", size).build().unwrap()),
    ("plain, with half of the slots parked", |size| {
        let mut pool = prefab("a", 2 * size).build().unwrap();
        pool.spawn_batch(0..2 * size, |_, _, _| {});
        let mut handles = Vec::from_iter(pool.handles());
        fastrand::Rng::with_seed(1).shuffle(&mut handles);
        handles[size..].iter().for_each(|&handle| pool.release(handle).unwrap());
        pool
    }),
    ("four prefabs", |size| {
        let mut pool = prefab("a", size / 4).build().unwrap();
        ["b", "c", "d"].into_iter().for_each(|name| _ = pool.register(prefab(name, size / 4)));
        pool
    }),
    ("timers and a recycling limit", |size| {
        prefab("a", size).lifetime(100).limit(size, WhenFull::RecycleOldest).build().unwrap()
    }),
    ("events on", |size| {
        let mut pool = prefab("a", size).build().unwrap();
        pool.record_events(4 * size).unwrap();
        pool
    }),
];

fn on_pool(mut pool: Pool<Plain>, size: usize) -> Box<dyn Job> {
    let prefabs = Vec::from_iter(pool.prefabs().map(|(id, _)| id));
    let states = [0, 1].map(|round| {
        pool.retain(|handle, _| scatter(handle.index() as u32, 100) != round);
        for &id in &prefabs {
            let parked = pool.stats_of(id).unwrap().parked.min(size - pool.len());
            pool.spawn_batch_from(id, 0..parked, |_, _, _| {}).unwrap();
        }
        pool.checkpoint()
    });
    assert_eq!(pool.len(), size);
    let mut taken = pool.checkpoint();
    Box::new(move || {
        for state in &states {
            pool.checkpoint_into(black_box(&mut taken));
            black_box(&mut pool).rewind(state).unwrap();
            black_box(pool.drain_events().count());
        }
        states.len()
    })
}

fn on_dense(size: usize) -> Box<dyn Job> {
    let mut map = DenseSlotMap::<DefaultKey, Plain>::new();
    (0..size).for_each(|_| _ = map.insert(Plain::default()));
    let (states, mut taken) = ([map.clone(), map.clone()], map.clone());
    Box::new(move || {
        for state in &states {
            black_box(&mut taken).clone_from(&map);
            black_box(&mut map).clone_from(state);
        }
        states.len()
    })
}

pub fn compare(results: &mut Results) {
    for size in [1_000, 50_000] {
        let mut names = vec!["DenseSlotMap"];
        let mut jobs = vec![on_dense(size)];
        for (name, set_up) in POOLS {
            names.push(name);
            jobs.push(on_pool(set_up(size), size));
        }
        let times = interleave(&mut jobs, Duration::from_secs(4), true);
        let ratios = Vec::from_iter(times.iter().map(|own| own.speed_over(&times[0])));
        results.record(&format!("{size} a checkpoint and a rewind"), &names, &times, &ratios);
        println!("\n### A checkpoint and a rewind of {size}\n\n| | ns | speed |\n|---|--:|--:|");
        for ((name, own), ratio) in names.iter().zip(&times).zip(ratios) {
            println!("| {name} | {} | {} |", figure(own.nanos()), figure(ratio));
        }
    }
}
