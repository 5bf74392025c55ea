//! What the benchmarks share: the objects, the stores, the workloads and the timing.

pub mod battle;
pub mod callgrind;
pub mod game;
pub mod hand_written;
pub mod inserts;
pub mod objects;
pub mod pools;
pub mod rounds;
pub mod stores;
pub mod stripped;
pub mod table;
pub mod wave;
pub mod workloads;
