//! The integration tests, in one binary so that they link once.

mod allocations;
mod arena;
mod handles;
mod large;
mod messages;
mod multi;
mod pool;
mod released;
mod support;
mod threads;
mod time;
mod visit;

mod damaged_saves;
mod model;
mod panics;
mod properties;
mod saves;
