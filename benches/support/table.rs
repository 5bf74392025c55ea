//! The results: a few ratios of each row as Markdown, and all of them in a CSV file.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use super::inserts;
use super::objects::Object;
use super::rounds::{Job, Times, figure, interleave};
use super::workloads::{Contender, Workload, contenders};

const ARENAS: [&str; 3] = ["SlotMap", "DenseSlotMap", "thunderdome"];
const WITH_SPARES: [&str; 2] = ["SlotMap and spares", "DenseSlotMap and spares"];
const PRINTED: [&str; 3] = ["SlotMap", "DenseSlotMap", "Vec"];

/// Whether `label` has every word that was given on the command line.
pub fn is_chosen(label: &str) -> bool {
    let mut words = std::env::args().skip(1).filter(|word| !word.starts_with("--"));
    words.all(|word| label.split(' ').any(|part| part == word))
}

/// Runs each job once, and checks that they then hold the same objects.
pub fn assert_same_work(label: &str, jobs: &mut [Box<dyn Job>]) {
    jobs.iter_mut().for_each(|job| _ = job.run());
    let digests: Vec<u64> = jobs.iter_mut().filter_map(|job| job.digest()).collect();
    assert!(digests.iter().all(|&digest| digest == digests[0]), "{label}: the stores differ");
}

pub struct Results(File);

impl Results {
    /// Starts `name.csv` in `folder`, or `name-debug.csv` in a debug build. `ratio` heads its last column.
    pub fn create(folder: &str, name: &str, ratio: &str) -> Self {
        let build = if cfg!(debug_assertions) { "-debug" } else { "" };
        let path = Path::new(folder).join(format!("{name}{build}.csv"));
        eprintln!("writing {}", path.display());
        let mut file = File::create(path).unwrap();
        writeln!(file, "row,contender,ns,{ratio}").unwrap();
        Self(file)
    }

    pub fn record(&mut self, row: &str, names: &[&str], times: &[Times], ratios: &[f64]) {
        for ((name, own), &ratio) in names.iter().zip(times).zip(ratios) {
            self.record_one(row, name, own.nanos(), ratio);
        }
    }

    pub fn record_one(&mut self, row: &str, name: &str, nanos: f64, ratio: f64) {
        writeln!(self.0, "\"{row}\",\"{name}\",{},{}", figure(nanos), figure(ratio)).unwrap();
    }

    /// Records times that have no ratio.
    pub fn record_nanos<const N: usize>(&mut self, row: &str, times: [(&str, f64); N]) {
        for (name, nanos) in times {
            writeln!(self.0, "\"{row}\",\"{name}\",{},", figure(nanos)).unwrap();
        }
    }

    pub fn print_heading(&self, title: &str) {
        println!("\n### {title}\n");
        println!("| object | workload | ns | best arena | with spares | {} |", PRINTED.join(" | "));
        println!("|---|---|{}", "--:|".repeat(PRINTED.len() + 3));
    }

    pub fn compare<O: Object>(&mut self, size: usize, workloads: &[Workload]) {
        for &workload in workloads {
            let set_up = |(name, set_up): Contender| (name, set_up(size));
            let jobs = || contenders::<O>(workload).into_iter().map(set_up).collect();
            self.measure(size, O::NAME, &workload.to_string(), jobs);
        }
    }

    pub fn compare_inserts(&mut self) {
        for (workload, emptied) in [("into a new Arena", false), ("into an emptied Arena", true)] {
            self.measure(inserts::COUNT, "usize", workload, || inserts::contenders(emptied));
        }
    }

    fn measure(
        &mut self,
        size: usize,
        object: &str,
        workload: &str,
        set_up: impl FnOnce() -> Vec<(&'static str, Box<dyn Job>)>,
    ) {
        let label = format!("{size} {object} {workload}");
        if !is_chosen(&label) {
            return;
        }
        eprintln!("measuring {label}");
        let (names, mut jobs): (Vec<_>, Vec<_>) = set_up().into_iter().unzip();
        assert_same_work(&label, &mut jobs);

        // A million objects do not fit the caches, so warming them would only cost time.
        let budget = Duration::from_millis(if size == 100_000 { 1000 } else { 500 });
        let times = interleave(&mut jobs, budget, size < 1_000_000);
        let ratios: Vec<f64> = times.iter().map(|peer| times[0].speed_over(peer)).collect();
        self.record(&label, &names, &times, &ratios);
        let over_best = |peers: &[&str]| {
            let ratios = names.iter().zip(&ratios).filter(|(name, _)| peers.contains(name));
            ratios.map(|(_, &ratio)| ratio).reduce(f64::min).map_or_else(String::new, figure)
        };
        println!(
            "| {object} | {workload} | {} | {} | {} | {} |",
            figure(times[0].nanos()),
            over_best(&ARENAS),
            over_best(&WITH_SPARES),
            PRINTED.map(|peer| over_best(&[peer])).join(" | ")
        );
    }
}
