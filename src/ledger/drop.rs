//! The hooks that run when a pool is dropped, or a load replaces it.

use core::mem;
use core::panic::Location;

use super::{Ledger, Options, Store};

/// Which of its live and suspended objects a pool has yet to release before it is dropped.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LastReleases {
    /// Those that it built or loaded. The others are copies, whose originals live on in another pool.
    Originals,
    /// A load has replaced the pool, which takes every object out of play.
    All,
    /// They have run or begun to, or a copy has taken the pool's place.
    None,
}

impl Ledger {
    pub(crate) fn set_last_releases(&mut self, which: LastReleases) {
        self.last_releases = which;
    }

    /// Runs the last releases, from the last slot down, if a hook could tell.
    pub(crate) fn run_last_releases(&mut self, store: &mut dyn Store) {
        let which = mem::replace(&mut self.last_releases, LastReleases::None);
        if which != LastReleases::None && self.tables.in_use().has(Options::ORIGINALS) {
            self.tables.common = self.tables.common.without(Options::EVENTS);
            let is_chosen =
                |ledger: &Self, slot| which == LastReleases::All || ledger.is_original(slot);
            self.release_each(is_chosen, store, Location::caller());
        }
    }

    pub(crate) fn run_last_hooks(&mut self, store: &mut dyn Store) {
        self.run_last_releases(store);
        self.tables.stored.run_on_destroy(0, store);
    }
}
