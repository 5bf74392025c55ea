//! A pool's bookkeeping. It never sees an object, so it is compiled once.
//!
//! The ledger has four parts, each of which guards its own state. Its methods are the operations
//! that span them, and each is whole: it leaves the ledger sound, and calls on the [`Store`] for
//! whatever the objects need.

mod callers;
mod check;
mod grow;
mod loans;
mod placed;
mod play;
mod prefab;
mod prefabs;
pub(crate) mod record;
mod replace;
mod restore;
mod shrink;
mod store;
mod suspend;
mod tables;

use self::loans::Loans;
pub(crate) use self::loans::Share;
pub(crate) use self::placed::Repaid;
pub(crate) use self::play::{Abort, Refusal, Spawned};
pub(crate) use self::prefabs::{PrefabIndex, Prefabs};
pub(crate) use self::store::Store;
pub(crate) use self::tables::{ByAge, Caller, Cursor, RawEvent};
use self::tables::{Options, Tables, Timers};
use crate::error::HandleError;
use crate::handle::RawHandle;
use crate::slots::SlotTable;
use crate::slots::generation::Origin;

pub(crate) struct Ledger {
    slots: SlotTable,
    prefabs: Prefabs,
    tables: Tables,
    loans: Loans,
}

impl Ledger {
    /// A ledger that waits for its first prefab, whose name it will take.
    pub(crate) fn new() -> Self {
        let slots = SlotTable::new(Origin::new(0));
        Self { slots, prefabs: Prefabs::new(), tables: Tables::new(), loans: Loans::default() }
    }

    /// Objects that are left over past the last slot are not copied.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        let Self { slots, prefabs, tables, loans } = self;
        slots.copy_from(&source.slots);
        prefabs.copy_from(&source.prefabs);
        tables.copy_from(&source.tables, slots.count());
        loans.void();
        source.loans.give_back_in_copy(slots, prefabs);
    }

    #[inline]
    pub(crate) fn slots(&self) -> &SlotTable {
        &self.slots
    }

    #[inline]
    pub(crate) fn prefabs(&self) -> &Prefabs {
        &self.prefabs
    }

    #[inline]
    pub(crate) fn timers(&self) -> &Timers {
        &self.tables.timers
    }

    pub(crate) fn loans(&self) -> &Loans {
        &self.loans
    }

    /// The number of live objects.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.prefabs.taken() - self.slots.held().len()
    }

    /// The prefab of a slot that has one.
    #[inline]
    pub(crate) fn owner(&self, slot: usize) -> PrefabIndex {
        self.tables.stock.owner(slot)
    }

    /// The slot of a live handle.
    #[inline]
    pub(crate) fn find(&self, handle: RawHandle) -> Result<usize, HandleError> {
        if self.slots.contains(handle) { Ok(handle.index()) } else { Err(self.why_refused(handle)) }
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn why_refused(&self, handle: RawHandle) -> HandleError {
        match self.slots.why_refused(handle) {
            // The slot stays lent until something notices that its queue was dropped.
            HandleError::Pending if !self.loans.is_open_on(handle.index()) => HandleError::Stale,
            HandleError::Detached => HandleError::Suspended,
            error => error,
        }
    }

    /// A prefab's live slots, if it keeps age order.
    pub(crate) fn oldest_first(&self, prefab: PrefabIndex) -> Option<ByAge<'_>> {
        let state = &self.prefabs[prefab];
        let by_age = || self.tables.ages.oldest_first(state.by_age, state.live());
        state.options().has(Options::AGE_ORDER).then(by_age)
    }
}
