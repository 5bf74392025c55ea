//! What the benchmarks share: the objects, the stores, the workloads and the timing.

pub mod objects;
pub mod rounds;
pub mod stores;
pub mod table;
pub mod workloads;
