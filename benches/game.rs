//! Prints the speed of a small real game on each store, over that of the fastest peer.

use std::time::Duration;

use support::game::{CONTENDERS, OURS};
use support::rounds::{figure, interleave};
use support::table::{Results, assert_same_work};

fn main() {
    let mut results =
        Results::create(env!("CARGO_TARGET_TMPDIR"), "game", "speed over the fastest peer's");
    let names = CONTENDERS.map(|(name, _)| name);
    for size in [1_000, 10_000] {
        let mut jobs = CONTENDERS.map(|(_, set_up)| set_up(size));
        assert_same_work("the game", &mut jobs);
        println!(
            "\n### {} live objects\n\n| | ns an object | speed |\n|---|--:|--:|",
            jobs[0].run()
        );
        let times = interleave(&mut jobs, Duration::from_secs(8), true);
        let fastest = times[OURS..].iter().min_by(|a, b| a.nanos().total_cmp(&b.nanos())).unwrap();
        let ratios: Vec<f64> = times.iter().map(|own| own.speed_over(fastest)).collect();
        results.record(&format!("{size} game"), &names, &times, &ratios);
        for ((name, own), ratio) in names.iter().zip(&times).zip(ratios) {
            println!("| {name} | {} | {} |", figure(own.nanos()), figure(ratio));
        }
    }
}
