//! The headline rows of `compare` for owning objects, with a faster allocator under the peers.

use support::objects::Owning;
use support::table::Results;
use support::workloads::HEADLINE;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let mut results = Results::create(env!("CARGO_TARGET_TMPDIR"), "compare_mimalloc");
    results.print_heading("100,000 objects, under mimalloc");
    results.compare::<Owning>(100_000, HEADLINE);
}
