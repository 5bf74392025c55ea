//! What each optional feature costs, and how the costs scale. Prints Markdown tables.
//!
//! A word after `--` picks a section: `cargo bench --all-features --bench features -- expiry`.

mod floors;
mod jobs;
mod timers;

use std::hint::black_box;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use slotmap::{DefaultKey, DenseSlotMap, SlotMap};
use spawnpool::{Handle, MultiPool, Pool, Prefab, PrefabId, WhenFull};
use support::objects::{Birth, Object, Plain};
use support::pools::last_of_eight;
use support::rounds::{Job, figure, interleave};
use support::stores::Store;
use support::table::{Results, is_chosen};
use support::workloads::Workload;

const SIZE: usize = 100_000;

type Section = fn(&mut Results);

/// Times `rows` in turns, and prints each one's speed over the first's.
fn table<const N: usize>(
    results: &mut Results,
    title: &str,
    unit: &str,
    rows: [(&str, Box<dyn Job>); N],
) {
    eprintln!("measuring {title}");
    let (names, mut jobs): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let times = interleave(&mut jobs, Duration::from_secs(5), true);
    let ratios: Vec<f64> = times.iter().map(|own| own.speed_over(&times[0])).collect();
    results.record(title, &names, &times, &ratios);
    println!("\n### {title}\n\n| | ns {unit} | speed over the first row's |\n|---|--:|--:|");
    for ((name, own), ratio) in names.iter().zip(&times).zip(ratios) {
        println!("| {name} | {} | {} |", figure(own.nanos()), figure(ratio));
    }
}

fn job(run: impl FnMut() -> usize + 'static) -> Box<dyn Job> {
    Box::new(run)
}

fn prefab(size: usize) -> Prefab<Plain> {
    Prefab::new("plain", Plain::default).prewarm(size)
}

fn filled<S: Store>(mut store: S, size: usize) -> S {
    for id in 0..size as u32 {
        store.spawn(Birth::of(id));
    }
    store
}

fn options(results: &mut Results) {
    let churn = |prefab: Prefab<Plain>| Workload::Churn.on(prefab.build().unwrap(), SIZE);
    let hooks =
        prefab(SIZE).on_spawn(|body| body.id = 0).on_release(|body, _| body.frames_left = 0);
    let mut two_prefabs = prefab(SIZE).build().unwrap();
    two_prefabs.register(Prefab::new("other", Plain::default)).unwrap();

    let mut ring = prefab(SIZE).limit(SIZE, WhenFull::RecycleOldest).build().unwrap();
    let mut timed = prefab(SIZE).lifetime(100).build().unwrap();
    let rows = [
        ("churn, no options", churn(prefab(SIZE))),
        ("churn, two hooks", churn(hooks)),
        ("churn, two prefabs", Workload::Churn.on(two_prefabs, SIZE)),
        ("churn, with age order", churn(prefab(SIZE).limit(SIZE, WhenFull::RecycleOldest))),
        ("churn, with lifetimes", churn(prefab(SIZE).lifetime(100))),
        (
            "each spawn recycles the oldest",
            job(move || ring.spawn_batch(0..SIZE as u32, |_, body, id| body.refill(Birth::of(id)))),
        ),
        (
            "each object expires",
            job(move || {
                for _ in 0..100 {
                    timed.advance(1, |_, _| {});
                    timed.spawn_batch(0..SIZE as u32 / 100, |_, body, id| {
                        body.refill(Birth::of(id))
                    });
                }
                SIZE
            }),
        ),
    ];
    table(results, "Options, at 100,000 plain objects", "for a spawn and a release", rows);
}

/// A multi-pool of 8 archetypes, of which the workload uses the last.
struct Multi(MultiPool, PrefabId<Plain>);

impl Multi {
    fn pool(&mut self) -> &mut Pool<Plain> {
        self.0.pool_mut().unwrap()
    }
}

impl Store for Multi {
    const NAME: &str = "MultiPool";
    type Key = Handle<Plain>;

    fn sized(capacity: usize) -> Self {
        let (pools, id) = last_of_eight(prefab(capacity));
        Self(pools, id)
    }
    #[inline(always)]
    fn spawn(&mut self, birth: Birth) -> Self::Key {
        self.0.spawn(self.1, |body| body.refill(birth)).unwrap()
    }
    #[inline(always)]
    fn release(&mut self, key: Self::Key) {
        let _ = self.0.release(key);
    }
    fn release_all(&mut self) {
        self.0.release_all();
    }
    fn retain(&mut self, keep: impl FnMut(&mut Plain) -> bool) {
        Store::retain(self.pool(), keep);
    }
    fn bodies(&mut self) -> impl Iterator<Item = &mut Plain> {
        self.pool().values_mut()
    }
    fn sum_ids(&mut self, keys: &[Self::Key]) -> u64 {
        keys.iter().filter_map(|&key| self.0.get(key)).map(|body| u64::from(body.id)).sum()
    }
}

fn multi_pool(results: &mut Results) {
    for (size, title) in
        [(SIZE, "MultiPool, churn at 100,000"), (1_000, "MultiPool, churn at 1,000")]
    {
        let pool = Workload::Churn.on(Pool::<Plain>::sized(size), size);
        let multi = Workload::Churn.on(Multi::sized(size), size);
        table(
            results,
            title,
            "for a spawn and a release",
            [("`Pool`", pool), ("`MultiPool` of 8 archetypes", multi)],
        );
    }
}

/// Each tick, 100 of a million objects end, and as many are spawned.
fn expiry(results: &mut Results) {
    const LIVE: usize = 1_000_000;
    const LIFETIME: u32 = (LIVE / 100) as u32;
    let mut first_lives: Vec<u32> = (0..LIVE as u32).map(|n| 1 + n % LIFETIME).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut first_lives);

    let mut timed = prefab(LIVE).lifetime(LIFETIME.into()).build().unwrap();
    let mut scanned = prefab(LIVE).build().unwrap();
    for life in first_lives {
        let handle = timed.spawn(|_| {}).unwrap();
        timed.expire_after(handle, life.into()).unwrap();
        scanned.spawn(|body| body.frames_left = life).unwrap();
    }
    let advance = move || {
        timed.advance(1, |_, body| body.id += 1);
        timed.spawn_batch(0..100, |_, _, _| {});
        assert_eq!(timed.len(), LIVE);
        1
    };
    let mut now = 0;
    let scan = move || {
        now += 1;
        scanned.retain(|_, body| body.frames_left > now);
        scanned.spawn_batch(0..100, |_, body, _| body.frames_left = now + LIFETIME);
        assert_eq!(scanned.len(), LIVE);
        1
    };
    let rows = [("a scan with `retain`", job(scan)), ("`advance`", job(advance))];
    table(results, "100 of 1,000,000 expire, and are replaced", "a tick", rows);
}

fn copies(results: &mut Results) {
    fn copying<C: Clone + 'static>(source: C) -> Box<dyn Job> {
        let mut copy = source.clone();
        job(move || {
            black_box(&mut copy).clone_from(&source);
            SIZE
        })
    }
    let rows = [
        ("`Vec`", copying((0..SIZE as u32).map(Birth::of).map(Plain::fresh).collect::<Vec<_>>())),
        ("`Pool`", copying(filled(Pool::<Plain>::sized(SIZE), SIZE))),
        ("`Arena`", copying(filled(spawnpool::Arena::<Plain>::sized(SIZE), SIZE))),
        ("`SlotMap`", copying(filled(SlotMap::<DefaultKey, Plain>::sized(SIZE), SIZE))),
    ];
    table(results, "`clone_from` of 100,000 plain objects", "an object", rows);
}

/// 10 live objects in 50,000 slots, of which all or only 10 have been used.
fn checkpoints(results: &mut Results) {
    const SLOTS: usize = 50_000;
    fn with_ten<S: Store>(used: usize) -> S {
        let mut store = filled(S::sized(SLOTS), used);
        store.retain(|body| body.id < 10);
        store
    }
    for (used, title) in
        [(SLOTS, "10 live of 50,000 slots, all used"), (10, "10 live of 50,000 slots, 10 used")]
    {
        let dense: DenseSlotMap<DefaultKey, Plain> = with_ten(used);
        let [cloned, taken, reused, mut rewound] = [(); 4].map(|()| with_ten::<Pool<Plain>>(used));
        let (mut target, past) = (reused.checkpoint(), rewound.checkpoint());
        let rows = [
            ("`DenseSlotMap::clone`", job(move || (drop(black_box(dense.clone())), 1).1)),
            ("`checkpoint`", job(move || (drop(black_box(taken.checkpoint())), 1).1)),
            (
                "`checkpoint_into`",
                job(move || (reused.checkpoint_into(black_box(&mut target)), 1).1),
            ),
            ("`rewind`", job(move || (black_box(&mut rewound).rewind(&past).unwrap(), 1).1)),
            ("`Pool::clone`", job(move || (drop(black_box(cloned.clone())), 1).1)),
        ];
        table(results, title, "a call", rows);
    }
}

fn sparse_pass(results: &mut Results) {
    let pass = |slots: usize| {
        let mut pool = filled(Pool::<Plain>::sized(slots), slots);
        pool.retain(|handle, _| handle.index() % (slots / 100) == 0);
        job(move || {
            black_box(&mut pool).values_mut().for_each(Plain::advance);
            1
        })
    };
    let words = vec![0_u64; 1_000_000 / 64];
    let read_words = job(move || {
        black_box(black_box(&words).iter().position(|&word| word != 0));
        1
    });
    let rows = [
        ("in 10,000 slots", pass(10_000)),
        ("in 100,000 slots", pass(100_000)),
        ("in 1,000,000 slots", pass(1_000_000)),
        ("reading a bit for each of 1,000,000 slots", read_words),
    ];
    table(results, "A pass over 100 live objects", "a pass", rows);
}

fn threads(results: &mut Results) {
    fn heavy(body: &mut Plain) {
        body.id = (0..200).fold(body.id as f32, |x, _| (x + 2.0).sqrt() * 1.5) as u32;
    }
    fn update(pass: impl Fn(&mut Pool<Plain>) + 'static) -> Box<dyn Job> {
        let mut pool = filled(Pool::<Plain>::sized(SIZE), SIZE);
        pool.retain(|_, body| body.frames_left % 2 == 0);
        job(move || {
            pass(&mut pool);
            pool.len()
        })
    }
    let two = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let scoped = |pool: &mut Pool<Plain>| {
        std::thread::scope(|scope| {
            for chunk in pool.split_mut(2) {
                scope.spawn(|| chunk.for_each(|(_, body)| heavy(body)));
            }
        });
    };
    let rows = [
        ("one thread", update(|pool| pool.values_mut().for_each(heavy))),
        (
            "`par_values_mut`, 2 threads",
            update(move |pool| two.install(|| pool.par_values_mut().for_each(heavy))),
        ),
        ("`split_mut`, 2 threads", update(scoped)),
    ];
    table(results, "A heavy update of a half-full pool", "an object", rows);
}

/// Times each spawn of a million on its own, five times over. Taking each one's best time leaves
/// out interrupts, which do not strike the same spawn twice.
fn worst_spawn(results: &mut Results) {
    const SPAWNS: usize = 1_000_000;
    println!(
        "\n### The worst single spawn of 1,000,000\n\n| | µs, with reading the clock |\n|---|--:|"
    );
    for (name, prewarm) in [("prewarmed", SPAWNS), ("growing by 1", 0)] {
        let mut best = vec![f64::INFINITY; SPAWNS];
        for _ in 0..5 {
            let mut pool = prefab(prewarm).build().unwrap();
            for (best, id) in best.iter_mut().zip(0..) {
                let start = Instant::now();
                black_box(Store::spawn(&mut pool, Birth::of(id)));
                *best = best.min(start.elapsed().as_secs_f64() * 1e6);
            }
        }
        let worst = best.into_iter().fold(0.0, f64::max);
        results.record_nanos("The worst single spawn of 1,000,000", [(name, worst * 1e3)]);
        println!("| {name} | {} |", figure(worst));
    }
}

/// Spawn and release are O(1) if these times do not follow the size. All the other objects have
/// deadlines, and every release is checked for being a second one.
fn scaling(results: &mut Results) {
    let replace = |size: usize| {
        let mut pool = prefab(size).lifetime(1).build().unwrap();
        let mut rng = fastrand::Rng::with_seed(1);
        let mut spawn = move |pool: &mut Pool<Plain>| {
            let handle = pool.spawn(|_| {}).unwrap();
            pool.expire_after(handle, rng.u64(..) >> rng.u32(..64)).unwrap();
            handle
        };
        let mut handles: Vec<_> = (0..size).map(|_| spawn(&mut pool)).collect();
        job(move || {
            let some = &mut handles[..1_000];
            for &handle in &*some {
                assert!(pool.release(handle).is_ok() && pool.release(handle).is_err());
            }
            some.fill_with(|| spawn(&mut pool));
            some.len()
        })
    };
    let rows = [
        ("of 1,000", replace(1_000)),
        ("of 50,000", replace(50_000)),
        ("of 1,000,000", replace(1_000_000)),
    ];
    table(results, "Replacing 1,000 objects with random deadlines", "an object", rows);
}

fn main() {
    let sections: &[(&str, Section)] = &[
        ("options", options),
        ("multi_pool", multi_pool),
        ("expiry", expiry),
        ("timers", timers::timers),
        ("copies", copies),
        ("sparse_pass", sparse_pass),
        ("threads", threads),
        ("jobs", jobs::jobs),
        ("worst_spawn", worst_spawn),
        ("checkpoints", checkpoints),
        ("scaling", scaling),
        ("floors", floors::floors),
    ];
    let mut results = Results::create(
        env!("CARGO_TARGET_TMPDIR"),
        "features",
        "speed over the first contender's",
    );
    for (name, run) in sections {
        if is_chosen(name) {
            run(&mut results);
        }
    }
}
