//! A generational object pool for games and custom engines. Objects are reused in place, so play
//! allocates nothing, and a released object's handle is refused.
//!
//! New here? The [tutorial](manual::tutorial) builds a small game in fifteen minutes.
//!
//! # Live, parked and stale
//!
//! A [`Pool`] builds its objects from a [`Prefab`]: a name, a way to make one, sizes and hooks. An object is
//! *live* from its spawn to its release, and *parked* in between, with its buffers intact. A spawn
//! returns a [`Handle`], which goes *stale* when the object is released. It stays stale even when the
//! same object is live again: only going back to an earlier state or name issues a handle twice.
//! The [glossary](manual::glossary) has these words and the others.
//!
//! ```
//! use spawnpool::{Prefab, Reuse};
//!
//! #[derive(Default)]
//! struct Enemy {
//!     health: u32,
//!     cooldown: u32,
//!     path: Vec<[f32; 2]>,
//! }
//!
//! // Each spawn starts as this, and keeps only the memory of the last one's path.
//! let orc = |old: &mut Enemy| Enemy { health: 50, path: old.path.reuse(16), ..Enemy::default() };
//! let mut enemies = Prefab::reusing("orc", orc)
//!     .prewarm(100) // built now, so that the first 100 spawns allocate nothing
//!     .build()?;
//!
//! let first = enemies.spawn(|enemy| enemy.cooldown = 9)?;
//! enemies[first].path.push([3.0, 4.0]);
//! enemies.release(first)?;
//!
//! let second = enemies.spawn(|enemy| enemy.health = 80)?; // the same slot and buffer
//! assert!(enemies.get(first).is_none());
//! assert_eq!((enemies[second].health, enemies[second].cooldown), (80, 0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For objects whose state must last from one spawn to the next, such as a socket, there is
//! [`Prefab::new`].
//!
//! # A frame
//!
//! | to | call |
//! |---|---|
//! | update every object | [`for_each_mut`](Pool::for_each_mut), [`values_mut`](Pool::values_mut), [`iter_mut`](Pool::iter_mut) |
//! | update, and release some | [`retain`](Pool::retain) |
//! | read others, release any and spawn more on the way | [`visit`](Pool::visit) |
//! | spawn and release from worker threads | [`split_mut`](Pool::split_mut), and a [`Queue`] for each job |
//! | release objects whose time is up | [`advance`](Pool::advance), [`advance_with`](Pool::advance_with) |
//! | tell a renderer what came and went | [`drain_events`](Pool::drain_events) |
//! | give memory back after a spike | [`shrink`](Pool::shrink) |
//! | end a level | [`release_all`](Pool::release_all) |
//!
//! Time is counted in *ticks*, which mean what you like. The crate reads no clock.
//!
//! ```
//! use spawnpool::{Prefab, WhenFull};
//!
//! let mut sparks = Prefab::reusing("spark", |_| 0.0)
//!     .prewarm(64)
//!     .limit(64, WhenFull::RecycleOldest)
//!     .lifetime(30)
//!     .build()?;
//!
//! for _frame in 0..100 {
//!     sparks.spawn_batch(0..3, |_, _, _| {});
//!     sparks.for_each_mut(|_, height| *height += 1.5);
//!     sparks.advance(1, |_, _| {});
//! }
//! assert_eq!((sparks.len(), sparks.stats().grown), (64, 0));
//! # Ok::<(), spawnpool::PrefabError>(())
//! ```
//!
//! # A game
//!
//! Prefabs of one type share a pool, and so one pass. A [`MultiPool`] holds a pool for each type,
//! or *archetype*, and its [`report`](MultiPool::report) shows leaks and the right sizes.
//!
//! ```
//! use spawnpool::{Handle, MultiPool, Prefab};
//!
//! #[derive(Default)]
//! struct Enemy { health: u32 }
//! #[derive(Default)]
//! struct Bullet { target: Handle<Enemy> }
//!
//! let mut pools = MultiPool::new();
//! let goblin = pools.register(Prefab::reusing("goblin", |_| Enemy { health: 1 }).prewarm(32))?;
//! let arrow = pools.register(Prefab::reusing("arrow", |_| Bullet::default()).prewarm(64))?;
//!
//! let target = pools.spawn(goblin, |_| {})?;
//! for _ in 0..2 {
//!     pools.spawn(arrow, |bullet| bullet.target = target)?;
//! }
//!
//! let (enemies, bullets) = pools.pools_mut::<(Enemy, Bullet)>()?;
//! bullets.retain(|_, bullet| {
//!     // The second arrow finds its target gone, and flies on.
//!     let Some(enemy) = enemies.get_mut(bullet.target) else { return true };
//!     enemy.health -= 1;
//!     if enemy.health == 0 {
//!         enemies.release(bullet.target).expect("it was just found");
//!     }
//!     false
//! });
//! assert_eq!((enemies.len(), bullets.len()), (0, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For values with no buffers to keep, an [`Arena`] has the same handles and moves values in and
//! out. Components of your own go in a [`SideTable`], keyed by handle. Level files and scripts, which
//! know no types, have [`spawn_named`](MultiPool::spawn_named) and [`resolve`](MultiPool::resolve).
//!
//! The same calls give the same handles on every run and platform, and go on doing so from a
//! [`Checkpoint`]. That is what replays, saves and [rollback](manual::rollback) need. A client takes a server's handles
//! with [`spawn_at`](Pool::spawn_at).
//!
//! # Features
//!
//! | feature | adds |
//! |---|---|
//! | `std` (default) | `SparseSecondaryMap`. Without it the crate is `no_std`, and needs `alloc` and atomic pointers. |
//! | `serde` | Saves, checksums, a [`Policy`] that can be read from a file, and events and reports that can be sent. It works without `std`. |
//! | `rayon` | Parallel passes. It turns `std` on. |
//!
//! After the tutorial, read [choosing](manual::choosing), and then the [recipes](manual::recipes). The rest of the
//! [manual] is for look-up.

#![no_std]
#![deny(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations)]
#![cfg_attr(docsrs, feature(doc_cfg))]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// The docs list a type's methods in the order of these modules.
pub mod arena;
pub mod pool;
mod multi;
mod queue;
mod checkpoint;
#[cfg(feature = "serde")]
mod save;
#[cfg(feature = "serde")]
mod checksum;

mod error;
mod handle;
mod ledger;
mod passes;
mod policy;
mod prefab;
mod report;
pub mod side_table;
mod slots;
mod support;

#[cfg(feature = "std")]
#[doc(no_inline)]
pub use slotmap::SparseSecondaryMap;

#[doc(inline)]
pub use crate::arena::Arena;
pub use crate::checkpoint::{Checkpoint, CloneArchetypes, MultiCheckpoint};
#[cfg(feature = "serde")]
pub use crate::checksum::{ChecksumArchetypes, Difference, checksum};
#[cfg(feature = "serde")]
pub use crate::error::ChecksumError;
pub use crate::error::{
    ArchetypeError, HandleError, InsertAtError, LoadError, PrefabError, QueueError, ReserveError,
    SpawnAtError, SpawnError, SpawnNamedError,
};
pub use crate::handle::{AnyHandle, Handle, SHORT_HANDLES};
pub use crate::multi::MultiPool;
pub use crate::multi::play::Archetypes;
pub use crate::multi::tuples::{Nested, Skip};
pub use crate::policy::{Cause, Policy, WhenFull};
#[doc(inline)]
pub use crate::pool::Pool;
pub use crate::pool::events::Event;
pub use crate::pool::prefabs::PrefabId;
pub use crate::prefab::{Prefab, Reuse};
pub use crate::queue::Queue;
pub use crate::report::{Report, ReportLine, ReportRow, Stats, peak_overlap};
#[cfg(feature = "serde")]
pub use crate::save::SaveArchetypes;
#[doc(inline)]
pub use crate::side_table::SideTable;
pub use crate::slots::lookup::Others;

/// The tutorial, and pages for look-up. This module exists only in the docs.
#[cfg(any(doc, doctest))]
pub mod manual {
    /// A page's links to other pages name files. These come first, and so take their place.
    macro_rules! page {
        ($file:literal) => {
            concat!(
                "[choosing]: crate::manual::choosing\n",
                "[glossary]: crate::manual::glossary\n",
                "[recipes]: crate::manual::recipes\n",
                "[rollback]: crate::manual::rollback\n",
                "[saves]: crate::manual::saves\n",
                "[upgrading]: crate::manual::upgrading\n\n",
                include_str!(concat!("../docs/", $file)),
            )
        };
    }

    #[cfg(any(feature = "serde", not(doctest)))]
    #[doc = page!("tutorial.md")]
    pub mod tutorial {}
    #[doc = page!("glossary.md")]
    pub mod glossary {}
    #[doc = page!("choosing.md")]
    pub mod choosing {}
    #[doc = page!("recipes.md")]
    pub mod recipes {}
    #[doc = page!("migrating.md")]
    pub mod migrating {}
    #[cfg(any(feature = "serde", not(doctest)))]
    #[doc = page!("saves.md")]
    pub mod saves {}
    #[cfg(any(feature = "serde", not(doctest)))]
    #[doc = page!("rollback.md")]
    pub mod rollback {}
    #[doc = page!("networking.md")]
    pub mod networking {}
    #[doc = page!("guarantees.md")]
    pub mod guarantees {}
    #[doc = page!("upgrading.md")]
    pub mod upgrading {}
    #[cfg(doctest)]
    #[doc = include_str!("../README.md")]
    mod readme {}
}
