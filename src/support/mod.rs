//! Helpers that know nothing of pools.

pub(crate) mod by_key;
pub(crate) mod memory;
pub(crate) mod text;
pub(crate) mod unwind;
