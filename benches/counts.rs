//! Counts instructions and allocations, which unlike times are the same in every run. It needs valgrind.

use std::hint::black_box;

use slotmap::{DefaultKey, SlotMap};
use spawnpool::{Arena, Pool, Prefab, Reuse};
use support::battle::{Armies, Battle, OnNanos, Side};
use support::callgrind::{asked_row, counted, instructions_for_each_object};
use support::objects::{Birth, Plain};
use support::pools::ThreePrefabs;
use support::rounds::median;
use support::stores::Store;
use support::table::is_chosen;
use support::{game, wave};

const SIZE: usize = 10_000;
const FRAMES: usize = 100;

/// Runs `work`, and counts it only if asked.
fn count_if(is_counted: bool, work: &mut dyn FnMut()) {
    if is_counted { counted(work) } else { work() }
}

/// Releases and spawns every other object of a full store, whose peak is therefore behind it.
fn churn<S: Store, const COUNTS_SPAWNS: bool>() -> usize {
    let mut store = <S as Store>::sized(SIZE);
    let births: Vec<_> = (0..SIZE as u32).map(Birth::of).collect();
    let keys: Vec<_> = births.iter().map(|&birth| Store::spawn(&mut store, birth)).collect();
    let store = black_box(&mut store);
    count_if(!COUNTS_SPAWNS, &mut || keys.iter().step_by(2).for_each(|&key| store.release(key)));
    count_if(COUNTS_SPAWNS, &mut || {
        births.iter().step_by(2).for_each(|&birth| _ = black_box(Store::spawn(store, birth)));
    });
    SIZE / 2
}

#[derive(Default)]
struct Enemy {
    body: Plain,
    health: u32,
    path: Vec<[f32; 2]>,
}

fn by_reusing() -> Prefab<Enemy> {
    let orc = |old: &mut Enemy| Enemy { health: 50, path: old.path.reuse(16), ..Enemy::default() };
    Prefab::reusing("orc", orc)
}

fn by_hand() -> Prefab<Enemy> {
    let orc = || Enemy { path: Vec::with_capacity(16), ..Enemy::default() };
    Prefab::new("orc", orc).on_spawn(|enemy| {
        enemy.body = Plain::default();
        enemy.health = 50;
        enemy.path.clear();
    })
}

/// Spawns objects that `prefab` resets, in a pool whose peak is behind it.
fn respawn(prefab: Prefab<Enemy>) -> usize {
    let mut pool = prefab.prewarm(SIZE).build().unwrap();
    for is_counted in [false, true] {
        pool.release_all();
        count_if(is_counted, &mut || {
            (0..SIZE as u32)
                .for_each(|id| _ = black_box(pool.spawn(|new| new.body.id = id).unwrap()));
        });
    }
    SIZE
}

#[derive(PartialEq)]
enum Part {
    Release,
    Spawn,
    For,
    ForEachMut,
    Expiry,
}

/// Counts one part of the battle frame, on a clock of `TICKS` to a frame.
fn battle<const TICKS: u32>(mut battle: Battle<Armies<Plain, true, TICKS>>, part: Part) -> usize {
    let mut total = 0;
    for _ in 0..FRAMES {
        let mut killed = 0;
        count_if(part == Part::Release, &mut || killed = battle.kill_marked());
        count_if(part == Part::Spawn, &mut || battle.spawn_all());
        let pool = &mut battle.side.pool;
        let live = pool.len();
        count_if(part == Part::ForEachMut, &mut || pool.for_each_mut(|_, body| body.advance()));
        count_if(part == Part::For, &mut || {
            for body in pool.values_mut() {
                body.advance();
            }
        });
        count_if(part == Part::Expiry, &mut || pool.advance(TICKS.into(), |_, _| {}));
        total += match part {
            Part::Release => killed,
            Part::Spawn => battle.spawns,
            Part::For | Part::ForEachMut => live,
            Part::Expiry => live - pool.len(),
        };
    }
    total
}

/// Counts whole frames of the game.
fn game_frames(contender: usize) -> usize {
    let (_, set_up) = game::CONTENDERS[contender];
    let (mut game, mut objects) = (set_up(SIZE), 0);
    counted(&mut || objects = (0..FRAMES).map(|_| game.run()).sum());
    objects
}

fn steady<S: Side>() -> Battle<S> {
    Battle::new(SIZE, SIZE)
}

type Map = SlotMap<DefaultKey, Plain>;
/// A name, and work that returns the number of objects that it counted.
type Row = (&'static str, fn() -> usize);

const ROWS: &[Row] = &[
    ("insert, SlotMap", churn::<Map, true>),
    ("remove, SlotMap", churn::<Map, false>),
    ("insert, Arena", churn::<Arena<Plain>, true>),
    ("remove, Arena", churn::<Arena<Plain>, false>),
    ("spawn, no options", churn::<Pool<Plain>, true>),
    ("release, no options", churn::<Pool<Plain>, false>),
    ("spawn, reset by `Prefab::reusing`", || respawn(by_reusing())),
    ("spawn, the same fields reset by a hook", || respawn(by_hand())),
    ("spawn, three prefabs and a hook", churn::<ThreePrefabs<Plain, false>, true>),
    ("release, three prefabs", churn::<ThreePrefabs<Plain, false>, false>),
    ("spawn, with a limit and a lifetime too", churn::<ThreePrefabs<Plain, true>, true>),
    ("release, with a limit and a lifetime too", churn::<ThreePrefabs<Plain, true>, false>),
    ("battle: spawn, with its dice and its deadline", || battle::<1>(steady(), Part::Spawn)),
    ("battle: release", || battle::<1>(steady(), Part::Release)),
    ("battle: expiry", || battle::<1>(steady(), Part::Expiry)),
    ("battle: expiry, in nanoseconds", || battle(steady::<OnNanos<Plain>>(), Part::Expiry)),
    ("battle: a step of `for`", || battle::<1>(steady(), Part::For)),
    ("battle: a step of `for_each_mut`", || battle::<1>(steady(), Part::ForEachMut)),
];

fn main() {
    if let Some(row) = asked_row() {
        let objects =
            ROWS.get(row).map_or_else(|| game_frames(row - ROWS.len()), |(_, work)| work());
        return println!("{objects}");
    }
    println!("| with its loop, and a 32-byte object's own work | instructions |\n|---|--:|");
    let games = game::CONTENDERS.map(|(name, _)| format!("game: {name}"));
    let names = ROWS.iter().map(|(name, _)| name.to_string()).chain(games);
    for (row, name) in names.enumerate().filter(|(_, name)| is_chosen(name)) {
        println!(
            "| {name} | {:.1} |",
            instructions_for_each_object(env!("CARGO_TARGET_TMPDIR"), row)
        );
    }
    if is_chosen("wave") {
        println!("\n| a wave | allocations in the median frame | in the worst |\n|---|--:|--:|");
        for (name, play) in wave::STORES {
            let frames = play(|frame| allocation_counter::measure(frame).count_total as f64);
            let worst = frames.iter().copied().fold(0.0, f64::max);
            println!("| {name} | {} | {worst} |", median(frames));
        }
    }
}
