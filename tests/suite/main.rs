//! The integration tests, in one binary so that they link once.

mod allocations;
mod api;
mod arena;
mod callers;
mod checkpoints;
mod dormant_prefabs;
mod follow;
mod handles;
mod identity;
mod large;
mod messages;
mod mirrors;
mod multi;
mod named;
mod pool;
mod queues;
mod replay;
mod resources;
mod reusing;
mod scenes;
mod secondary_maps;
mod shrink;
mod side_table;
mod support;
mod suspend;
mod threads;
mod time;
mod tuning;
mod visit;

#[cfg(feature = "serde")]
mod checksums;
#[cfg(feature = "serde")]
mod damaged_saves;
#[cfg(feature = "serde")]
mod differences;
#[cfg(feature = "serde")]
#[path = "../model/src/format_3.rs"]
mod format_3;
#[cfg(feature = "serde")]
mod formats;
#[cfg(feature = "serde")]
mod later_builds;
#[cfg(feature = "serde")]
mod panics;
#[cfg(feature = "serde")]
mod restarts;
#[cfg(feature = "serde")]
mod rewinds;
#[cfg(feature = "serde")]
mod saved_checkpoints;
#[cfg(feature = "serde")]
mod saved_policies;
#[cfg(feature = "serde")]
mod saves;
#[cfg(feature = "serde")]
mod short_handles;
#[cfg(feature = "serde")]
mod skipped_pools;
#[cfg(feature = "serde")]
mod transitions;
#[cfg(feature = "serde")]
mod twins;
#[cfg(feature = "serde")]
mod waiting_types;
