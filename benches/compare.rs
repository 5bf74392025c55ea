//! Prints `Pool`'s speed as a multiple of each peer's. Progress goes to standard error.
//!
//! Words after `--` pick rows: `cargo bench --bench compare -- 100000 plain churn`.

use support::battle::Style;
use support::objects::{Large, Owning, Plain};
use support::table::Results;
use support::workloads::Workload::{Battle, Burst, Churn, ColumnFrame, For, Frame, Get};
use support::workloads::{ALL, HEADLINE};

fn main() {
    let mut results =
        Results::create(env!("CARGO_TARGET_TMPDIR"), "compare", "our speed over this contender's");
    for (size, title, workloads) in [
        (100_000, "100,000 objects", ALL),
        (1_000, "1,000 objects", HEADLINE),
        (10_000, "10,000 objects", HEADLINE),
    ] {
        results.print_heading(title);
        results.compare::<Plain>(size, workloads);
        results
            .compare::<Plain>(size, &[Battle(Style::Nanos), Battle(Style::Columns), ColumnFrame]);
        results.compare::<Owning>(size, workloads);
        results.compare::<Large>(size, HEADLINE);
    }
    results.compare_inserts();
    support::wave::print_times(&mut results, "the system's allocator");

    // Setting up a million objects is slow, and a million large ones in each store would take 4 GB.
    results.print_heading("1,000,000 objects");
    results.compare::<Plain>(1_000_000, &[Frame, Burst, Churn, Get, For(50)]);
    results.compare::<Owning>(1_000_000, &[Frame, Burst, Churn]);
}
