//! Saves. `docs/saves.md` defines the format, which every later release must go on reading.
//!
//! A load has three steps: read the input into plain data, audit that, and only then build from it.

mod arena;
mod audit;
mod envelope;
pub(crate) mod multi;
mod pool;
mod scalars;
