//! A game with rollback on each store, phase by phase, and then a checkpoint and a rewind alone.
//!
//! `game`, `copies` or `scenery` after `--` picks one part.

mod copies;
mod peer;
mod rules;
mod scenery;
mod stores;

use support::rounds::{figure, median};
use support::table::{Results, is_chosen};

use self::peer::{Cycle, PHASES, Peer};
use self::rules::Stores;
use self::stores::{Dense, Peaks, Pools, Sparse, Sum};

const ROUNDS: usize = 11;

type Contender = (&'static str, Box<dyn FnMut() -> Cycle>);
/// A heading, and what it measures of a cycle.
type Column = (&'static str, fn(&Cycle) -> f64);

const TOTALS: [Column; 3] = [
    ("whole frame", |cycle| cycle.phases.iter().sum()),
    ("save and restore", |cycle| cycle.phases[1] + cycle.phases[2]),
    ("between waves", |cycle| cycle.between_waves),
];

fn contender(name: &'static str, stores: impl Stores + 'static) -> Contender {
    let mut peer = Peer::new(stores);
    // The first cycle fills the ring.
    peer.play_cycle();
    (name, Box::new(move || peer.play_cycle()))
}

fn find_peaks() -> Peaks {
    let mut rehearsal = Peer::new(Pools::new(Peaks::default()));
    (0..=ROUNDS).for_each(|_| _ = rehearsal.play_cycle());
    rehearsal.stores.peaks()
}

fn game(results: &mut Results) {
    let peaks = find_peaks();
    let mut contenders = [
        contender("MultiPool", Pools::new(peaks)),
        contender("SlotMap, postcard and CRC-32", Sparse::new(peaks, Sum::Crc)),
        contender("DenseSlotMap, postcard and CRC-32", Dense::new(peaks, Sum::Crc)),
        contender("SlotMap, our checksum", Sparse::new(peaks, Sum::Ours)),
        contender("DenseSlotMap, our checksum", Dense::new(peaks, Sum::Ours)),
    ];
    let rounds = [(); ROUNDS].map(|()| contenders.each_mut().map(|(_, play)| play()));
    for round in &rounds {
        assert!(round.iter().all(|own| own.score == round[0].score), "the stores differ");
    }
    let [fewest, most] = rounds[0][0].units;
    println!("\n### From {fewest} units to {most}, in µs a frame\n\n{peaks:?}\n");
    let headings = TOTALS.map(|(name, _)| format!("our speed over it: {name}")).join(" | ");
    println!("| | {} | {headings} |\n|---|{}", PHASES.join(" | "), "--:|".repeat(7));
    for (own, (name, _)) in contenders.iter().enumerate() {
        let mut cells = Vec::new();
        let mut add = |column: &str, micros: &dyn Fn(&Cycle) -> f64| {
            let time = median(rounds.iter().map(|round| micros(&round[own])).collect());
            let ratios = rounds.iter().map(|round| micros(&round[own]) / micros(&round[0]));
            let ratio = median(ratios.collect());
            results.record_one(&format!("game, {column}"), name, time * 1e3, 1.0 / ratio);
            cells.push(figure(if PHASES.contains(&column) { time } else { ratio }));
        };
        PHASES
            .iter()
            .zip(0..)
            .for_each(|(column, phase)| add(column, &|cycle| cycle.phases[phase]));
        TOTALS.iter().for_each(|(column, micros)| add(column, micros));
        println!("| {name} | {} |", cells.join(" | "));
    }
}

fn main() {
    let ratio = "speed over the first contender's";
    let mut results = Results::create(env!("CARGO_TARGET_TMPDIR"), "rollback", ratio);
    if is_chosen("game") {
        game(&mut results);
    }
    if is_chosen("copies") {
        copies::compare(&mut results);
    }
    if is_chosen("scenery") {
        scenery::compare(&mut results);
    }
}
