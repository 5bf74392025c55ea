//! What the benchmarks share: the objects, the stores, the workloads and the timing.

// Each benchmark uses a part.
#![allow(dead_code)]

pub mod objects;
pub mod rounds;
pub mod stores;
pub mod table;
pub mod workloads;
