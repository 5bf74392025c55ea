//! The headline rows of `compare` for owning objects, with a faster allocator under the peers.

use support::objects::Owning;
use support::table::{print_heading, print_rows};
use support::workloads::HEADLINE;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    print_heading("100,000 objects, under mimalloc");
    print_rows::<Owning>(100_000, HEADLINE);
}
