//! A plainly correct model of the containers, and interpreters that hold the real ones to it.
//!
//! The property tests and the fuzz targets both drive this crate. It uses the public API alone: a
//! slot is brought near retirement by editing a save.

pub mod arena;
pub mod damage;
mod expected;
mod format_3;
mod interpreter;
mod ops;
mod probe;
#[cfg(test)]
mod properties;
pub mod side_table;
mod subject;

pub use interpreter::{Container, play};
pub use ops::{Op, Setup};
