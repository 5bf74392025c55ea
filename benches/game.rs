//! Three small real games on each store. `steady`, `waves` or `archetypes` after `--` picks one.

use std::time::Duration;

use support::game::archetypes::{Dense, Game, Pools, Sparse, World};
use support::game::waves::{self, CYCLE, Cycle};
use support::game::{CONTENDERS, OURS};
use support::rounds::{Job, figure, interleave, median};
use support::table::{Results, assert_same_work, is_chosen};

const CYCLES: usize = 31;

fn main() {
    let folder = env!("CARGO_TARGET_TMPDIR");
    if is_chosen("steady") {
        steady(&mut Results::create(folder, "game", "speed over the fastest peer's"));
    }
    if is_chosen("waves") {
        in_waves(&mut Results::create(folder, "waves", "Pool's speed over it"));
    }
    if is_chosen("archetypes") {
        of_six_types(&mut Results::create(folder, "archetypes", "MultiPool's speed over it"));
    }
}

fn of_six_types(results: &mut Results) {
    let names = ["MultiPool", "SlotMaps", "DenseSlotMaps", "MultiPool, each pool advanced alone"];
    for size in [50, 1_500, 20_000] {
        let ours = Game::<Pools>::new(size);
        let live = ours.world.object_count();
        let mut jobs: [Box<dyn Job>; 4] = [
            Box::new(ours),
            Box::new(Game::<Sparse>::new(size)),
            Box::new(Game::<Dense>::new(size)),
            Box::new(Game::<Pools<false>>::new(size)),
        ];
        assert_same_work("the game of six types", &mut jobs);
        let times = interleave(&mut jobs, Duration::from_secs(4), true);
        let ratios = Vec::from_iter(times.iter().map(|peer| times[0].speed_over(peer)));
        results.record(&format!("{size} six types"), &names, &times, &ratios);
        println!(
            "\n### {live} objects of six types\n\n| | ns a frame | our speed over it |\n|---|--:|--:|"
        );
        for ((name, own), ratio) in names.iter().zip(&times).zip(ratios) {
            println!("| {name} | {} | {} |", figure(own.nanos()), figure(ratio));
        }
    }
}

fn in_waves(results: &mut Results) {
    let mean_frame = |cycle: &Cycle| cycle.frames.iter().sum::<f64>() / CYCLE as f64;
    for size in [1_800, 17_000] {
        let mut games = waves::CONTENDERS.map(|(_, set_up)| set_up(size));
        games.iter_mut().for_each(|play| _ = play());
        let rounds = [(); CYCLES].map(|()| games.each_mut().map(|play| play()));
        assert!(rounds[CYCLES - 1].iter().all(|own| own.drawn == rounds[CYCLES - 1][0].drawn));
        // A frame's median over the cycles leaves out interrupts.
        let worst_frame = |own: usize| {
            let typical = |frame: usize| {
                median(rounds.iter().map(|round| round[own].frames[frame]).collect())
            };
            (0..CYCLE).map(typical).fold(0.0, f64::max)
        };
        println!("\n### Waves of up to {} objects\n", rounds[0][0].peak);
        println!("| | ns a frame | our speed over it | ns in the worst frame | our speed there |");
        println!("|---|--:|--:|--:|--:|");
        for (own, (name, _)) in waves::CONTENDERS.into_iter().enumerate() {
            let nanos = median(rounds.iter().map(|round| mean_frame(&round[own])).collect());
            let ratios = rounds.iter().map(|round| mean_frame(&round[own]) / mean_frame(&round[0]));
            let (ratio, worst) = (median(ratios.collect()), worst_frame(own));
            let worst_ratio = worst / worst_frame(0);
            results.record_one(&format!("{size} the whole cycle"), name, nanos, ratio);
            results.record_one(&format!("{size} the worst frame"), name, worst, worst_ratio);
            println!("| {name} | {} |", [nanos, ratio, worst, worst_ratio].map(figure).join(" | "));
        }
    }
}

fn steady(results: &mut Results) {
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
