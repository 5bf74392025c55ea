//! The headline rows of `compare` for owning objects, with a faster allocator under the peers.

use support::objects::Owning;
use support::table::Results;
use support::workloads::HEADLINE;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let mut results = Results::create(
        env!("CARGO_TARGET_TMPDIR"),
        "compare_mimalloc",
        "our speed over this contender's",
    );
    for (size, title) in [(1_000, "1,000"), (10_000, "10,000"), (100_000, "100,000")] {
        results.print_heading(&format!("{title} objects, under mimalloc"));
        results.compare::<Owning>(size, HEADLINE);
    }
    support::wave::print_times(&mut results, "mimalloc");
}
