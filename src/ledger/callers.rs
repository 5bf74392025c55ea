//! Which lines of the program spawned and released the objects.

use alloc::collections::BTreeMap;

use super::{Caller, Ledger, Options, PrefabIndex};
use crate::error::ReserveError;
use crate::handle::RawHandle;
use crate::lookup::cannot_index;
use crate::prefab::Cause;
use crate::text::Printable;

/// A prefab, and the file and the line that spawned from it.
type Spawner = (PrefabIndex, &'static str, u32);

impl Ledger {
    pub(crate) fn record_callers(&mut self) -> Result<(), ReserveError> {
        self.use_tables(Options::CALLERS)?;
        self.prefabs.iter_mut().for_each(|state| state.turn_on(Options::CALLERS));
        Ok(())
    }

    pub(crate) fn spawned_at(&self, handle: RawHandle) -> Option<Caller> {
        let is_spawned = self.slots.contains(handle) || self.slots.is_held(handle);
        self.tables.callers.spawn_of(handle.index()).filter(|_| is_spawned)
    }

    pub(crate) fn released_at(&self, handle: RawHandle) -> Option<Caller> {
        self.tables.callers.release_of(handle).map(|release| release.caller)
    }

    /// How many of the live objects each line has spawned.
    pub(crate) fn live_by_spawner(&self) -> BTreeMap<Spawner, usize> {
        let mut counts = BTreeMap::new();
        if self.tables.in_use().has(Options::CALLERS) {
            for slot in self.slots.live().runs().flatten() {
                if let Some(caller) = self.tables.callers.spawn_of(slot) {
                    *counts.entry((self.owner(slot), caller.file(), caller.line())).or_default() +=
                        1;
                }
            }
        }
        counts
    }

    /// Panics for a handle that is not live, and says who released it if that is known.
    #[cold]
    #[inline(never)]
    #[track_caller]
    pub(crate) fn cannot_index(&self, handle: RawHandle) -> ! {
        let error = self.why_refused(handle);
        let Some(release) = self.tables.callers.release_of(handle) else {
            cannot_index(handle, error)
        };
        let cause = match release.cause {
            Cause::Released => "released",
            Cause::Expired => "expired",
            Cause::Recycled => "recycled",
        };
        let file = Printable(release.caller.file());
        let line = release.caller.line();
        cannot_index(handle, format_args!("{error}, released at {file}:{line} ({cause})"))
    }
}
