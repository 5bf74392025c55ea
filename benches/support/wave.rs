//! The worst frame: a battle of owning objects, with a sudden wave of ten times the usual spawns.

use std::ops::Range;
use std::time::Instant;

use slotmap::{DefaultKey, DenseSlotMap, SlotMap};

use super::battle::{Armies, Battle, Side};
use super::objects::Owning;
use super::rounds::{Job, figure, median};
use super::stores::AndSpares;
use super::table::{Results, is_chosen};

const SIZE: usize = 10_000;
const FRAMES: usize = 2_000;
/// Late, so that the median is a frame from before it. The last of its objects dies before the end.
const WAVE: Range<usize> = 1_800..1_810;
const REPEATS: usize = 15;

/// Plays a frame, and says what it cost.
pub type Meter = fn(&mut dyn FnMut()) -> f64;

/// The cost of each frame. Every store has room for the wave from the start.
fn play<S: Side>(meter: Meter) -> Vec<f64> {
    let mut battle = Battle::<S>::new(SIZE, 2 * SIZE);
    let usual = battle.spawns;
    let frame = |frame| {
        battle.spawns = if WAVE.contains(&frame) { 10 * usual } else { usual };
        meter(&mut || _ = battle.run())
    };
    (0..FRAMES).map(frame).collect()
}

type Player = fn(Meter) -> Vec<f64>;

pub const STORES: [(&str, Player); 6] = [
    ("`Pool`", play::<Armies<Owning, true>>),
    ("`Vec`", play::<Vec<Owning>>),
    ("`SlotMap`", play::<SlotMap<DefaultKey, Owning>>),
    ("`DenseSlotMap`", play::<DenseSlotMap<DefaultKey, Owning>>),
    ("`DenseSlotMap` and spares", play::<AndSpares<DenseSlotMap<DefaultKey, Owning>, Owning>>),
    ("`SlotMap` and spares", play::<AndSpares<SlotMap<DefaultKey, Owning>, Owning>>),
];

fn micros(frame: &mut dyn FnMut()) -> f64 {
    let start = Instant::now();
    frame();
    start.elapsed().as_secs_f64() * 1e6
}

/// A frame's time is its median over the repeats. That leaves out interrupts, which do not strike
/// the same frame twice, and keeps what the store and the allocator do.
pub fn print_times(results: &mut Results, allocator: &str) {
    if !is_chosen("wave") {
        return;
    }
    let repeats: Vec<_> = (0..REPEATS).map(|_| STORES.map(|(_, play)| play(micros))).collect();
    println!(
        "\n### A wave, under {allocator}\n\n| | median µs | 99.9th percentile µs |\n|---|--:|--:|"
    );
    for (store, (name, _)) in STORES.iter().enumerate() {
        let typical =
            |frame: usize| median(repeats.iter().map(|repeat| repeat[store][frame]).collect());
        let mut frames: Vec<f64> = (0..FRAMES).map(typical).collect();
        frames.sort_by(f64::total_cmp);
        let [middle, worst] = [FRAMES / 2, FRAMES * 999 / 1000].map(|rank| frames[rank]);
        println!("| {name} | {} | {} |", figure(middle), figure(worst));
        results.record_nanos("wave, median frame", [(name, middle * 1e3)]);
        results.record_nanos("wave, 99.9th percentile", [(name, worst * 1e3)]);
    }
}
