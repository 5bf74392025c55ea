//! A generational object pool for games.

#![no_std]
#![deny(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations)]
#![cfg_attr(docsrs, feature(doc_cfg))]

extern crate alloc;

mod access;
pub mod arena;
mod error;
mod handle;
mod multi;
#[cfg(feature = "rayon")]
mod parallel;
pub mod pool;
mod prefab;
mod sizing;
mod slots;
#[cfg(feature = "serde")]
mod snapshot;
mod unwind;

#[doc(no_inline)]
pub use slotmap::SecondaryMap;
#[cfg(feature = "std")]
#[cfg_attr(docsrs, doc(cfg(feature = "std")))]
#[doc(no_inline)]
pub use slotmap::SparseSecondaryMap;

#[doc(inline)]
pub use crate::arena::Arena;
pub use crate::error::{ArchetypeError, HandleError, PrefabError, ReserveError, SpawnError};
pub use crate::handle::Handle;
pub use crate::multi::copy::CloneArchetypes;
pub use crate::multi::tuples::{Archetypes, Skip};
pub use crate::multi::{AnyHandle, MultiPool};
#[doc(inline)]
pub use crate::pool::Pool;
pub use crate::pool::events::Event;
pub use crate::pool::prefabs::PrefabId;
pub use crate::pool::report::{Report, ReportRow};
pub use crate::pool::stats::Stats;
pub use crate::prefab::{Cause, Policy, Prefab, WhenFull};
pub use crate::sizing::peak_overlap;
#[cfg(feature = "serde")]
pub use crate::snapshot::multi::SaveArchetypes;
