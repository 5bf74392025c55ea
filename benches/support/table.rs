//! The Markdown table of ratios.

use std::time::Duration;

use super::objects::Object;
use super::rounds::{figure, interleave};
use super::workloads::{Workload, contenders};

/// Positions in `contenders`.
const POOL: usize = 0;
const ARENA: usize = 1;
const SLOTMAP: usize = 2;
const ARENA_PEERS: std::ops::Range<usize> = 2..5;

pub fn print_heading(title: &str) {
    let peers = contenders::<super::objects::Plain>().map(|(name, _)| name);
    let columns = peers[SLOTMAP..].join(" | ");
    println!("\n### {title}\n");
    println!("| object | workload | Pool, ns | best arena | {columns} | Arena ÷ SlotMap |");
    println!("|---|---|{}", "--:|".repeat(peers.len() + 1));
}

/// Whether `label` has every word that was given on the command line.
pub fn is_chosen(label: &str) -> bool {
    let mut words = std::env::args().skip(1).filter(|word| !word.starts_with("--"));
    words.all(|word| label.split(' ').any(|part| part == word))
}

pub fn print_rows<O: Object>(size: usize, workloads: &[Workload]) {
    for &workload in workloads {
        let label = format!("{size} {} {workload}", O::NAME);
        if !is_chosen(&label) {
            continue;
        }
        eprintln!("measuring {label}");

        let mut jobs = contenders::<O>().map(|(_, set_up)| set_up(workload, size));
        let digests: Vec<u64> = (jobs.iter_mut())
            .filter_map(|job| {
                job.run();
                job.digest()
            })
            .collect();
        assert!(digests.iter().all(|&digest| digest == digests[0]), "{label}: the stores differ");

        // A million objects do not fit the caches, so warming them would only cost time.
        let budget = Duration::from_millis(if size == 100_000 { 700 } else { 150 });
        let times = interleave(&mut jobs, budget, size < 1_000_000);
        let ratios: Vec<f64> = times.iter().map(|peer| times[POOL].speed_over(peer)).collect();
        let best = ratios[ARENA_PEERS].iter().copied().fold(f64::INFINITY, f64::min);
        let peers: Vec<String> = ratios[SLOTMAP..].iter().copied().map(figure).collect();
        println!(
            "| {} | {workload} | {} | **{}** | {} | {} |",
            O::NAME,
            figure(times[POOL].nanos()),
            figure(best),
            peers.join(" | "),
            figure(times[ARENA].speed_over(&times[SLOTMAP])),
        );
    }
}
