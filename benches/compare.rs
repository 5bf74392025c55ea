//! Prints `Pool`'s speed as a multiple of each peer's. Progress goes to standard error.
//!
//! Words after `--` pick rows: `cargo bench --bench compare -- 100000 plain churn`.

use support::objects::{Large, Owning, Plain};
use support::table::{print_heading, print_rows};
use support::workloads::Workload::{Burst, Churn, Frame};
use support::workloads::{ALL, HEADLINE};

fn main() {
    for (size, title, workloads) in [
        (100_000, "100,000 objects", ALL),
        (1_000, "1,000 objects", HEADLINE),
        (10_000, "10,000 objects", HEADLINE),
        (1_000_000, "1,000,000 objects", HEADLINE),
    ] {
        print_heading(title);
        print_rows::<Plain>(size, workloads);
        // Setting up a million owning objects is slow, so they get the rows that allocate.
        print_rows::<Owning>(
            size,
            if size < 1_000_000 { workloads } else { &[Frame, Burst, Churn] },
        );
        // Twelve stores of a million large objects would take 4 GB.
        if size < 1_000_000 {
            print_rows::<Large>(size, HEADLINE);
        }
    }
}
