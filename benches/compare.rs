//! Prints `Pool`'s speed as a multiple of each peer's. Progress goes to standard error.
//!
//! Words after `--` pick rows: `cargo bench --bench compare -- 100000 plain churn`.

use support::objects::{Large, Owning, Plain};
use support::table::Results;
use support::workloads::Workload::{Burst, Churn, ColumnFrame, Frame, GameFrame};
use support::workloads::{ALL, HEADLINE};

fn main() {
    let mut results = Results::create(env!("CARGO_TARGET_TMPDIR"), "compare");
    for (size, title, workloads) in [
        (100_000, "100,000 objects", ALL),
        (1_000, "1,000 objects", HEADLINE),
        (10_000, "10,000 objects", HEADLINE),
    ] {
        results.print_heading(title);
        results.compare::<Plain>(size, workloads);
        results.compare::<Plain>(size, &[ColumnFrame]);
        results.compare::<Owning>(size, workloads);
        results.compare::<Large>(size, HEADLINE);
    }
    results.compare_inserts();

    // Setting up a million objects is slow, and a million large ones in each store would take 4 GB.
    results.print_heading("1,000,000 objects");
    let quick: Vec<_> = HEADLINE.iter().copied().filter(|&row| row != GameFrame).collect();
    results.compare::<Plain>(1_000_000, &quick);
    results.compare::<Owning>(1_000_000, &[Frame, Burst, Churn]);
}
