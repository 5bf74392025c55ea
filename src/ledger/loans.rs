//! Lending slots to queues, and playing their spawns.

use alloc::collections::{TryReserveError, VecDeque};
use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;

use super::grow::Growth;
use super::{Awake, Caller, Ledger, Options, PrefabIndex, Prefabs, Spawned, Store};
use crate::error::ReserveError;
use crate::handle::RawHandle;
use crate::slots::{SlotState, SlotTable};

/// A queue's side of its loan.
pub(crate) struct Share {
    size: usize,
    /// The loan holds a `Weak` to this, by which it tells its queue and learns that it was dropped.
    identity: Arc<()>,
    /// The loan's place, while the queue is open.
    loan: Option<usize>,
    /// The handles that have yet to be given out, the next first.
    handles: VecDeque<RawHandle>,
}

impl Share {
    pub(crate) fn new(size: usize) -> Self {
        Self { size, identity: Arc::default(), loan: None, handles: VecDeque::with_capacity(size) }
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        self.loan.is_some()
    }

    pub(crate) fn handles_left(&self) -> usize {
        self.handles.len()
    }

    #[inline]
    pub(crate) fn next_handle(&mut self) -> Option<RawHandle> {
        self.handles.pop_front()
    }

    /// Leaves it as a new share is. To its pool, one that was open has been dropped.
    pub(crate) fn reset(&mut self) {
        if self.loan.take().is_some() {
            self.identity = Arc::default();
        }
        self.handles.clear();
    }
}

/// A pool's side of a loan. One that has ended is kept for its buffer.
#[derive(Default)]
struct Loan {
    queue: Option<Weak<()>>,
    prefab: Awake,
    slots: Vec<u32>,
}

impl Loan {
    fn end(&mut self) {
        self.queue = None;
        self.slots.clear();
    }

    fn is_abandoned(&self) -> bool {
        self.queue.as_ref().is_some_and(|queue| queue.strong_count() == 0)
    }

    /// Gives its slots back at the bottom of their list, so that it makes no difference to any
    /// handle how soon a dropped queue is noticed.
    fn give_back_last(&self, slots: &mut SlotTable, prefabs: &mut Prefabs) {
        if self.slots.is_empty() {
            return;
        }
        let free = &mut prefabs[self.prefab].free;
        let listed = free.free().len();
        self.slots.iter().rev().for_each(|&slot| slots.give_back(slot as usize, free));
        free.sink(free.free().len() - listed);
    }
}

/// Every lent slot is in one of these, except while its queue is being applied.
#[derive(Default)]
pub(crate) struct Loans {
    all: Vec<Loan>,
}

impl Loans {
    /// Opens `share`, with no slots yet.
    fn begin(&mut self, share: &mut Share, prefab: Awake) -> Result<(), TryReserveError> {
        let place = self.all.iter().take_while(|loan| loan.queue.is_some()).count();
        if place == self.all.len() {
            self.all.try_reserve(1)?;
            self.all.push(Loan::default());
        }
        let loan = &mut self.all[place];
        loan.slots.try_reserve_exact(share.size)?;
        loan.queue = Some(Arc::downgrade(&share.identity));
        loan.prefab = prefab;
        share.loan = Some(place);
        Ok(())
    }

    /// Whether `share` was opened here, and the state that opened it has not been replaced.
    pub(crate) fn has(&self, share: &Share) -> bool {
        let queue = share.loan.and_then(|place| self.all.get(place)?.queue.as_ref());
        queue.is_some_and(|queue| queue.as_ptr() == Arc::as_ptr(&share.identity))
    }

    fn of(&mut self, share: &Share) -> &mut Loan {
        &mut self.all[share.loan.expect("the queue is open")]
    }

    /// Adds a handle for the queue to give out.
    fn add(&mut self, share: &mut Share, handle: RawHandle) {
        self.add_slot(share, handle.index());
        share.handles.push_back(handle);
    }

    fn add_slot(&mut self, share: &Share, slot: usize) {
        self.of(share).slots.push(slot as u32);
    }

    /// Puts the share's slots back on top of their list, and lets later spawns have the handles that
    /// it did not give out. Returns the prefab.
    fn repay(&mut self, share: &mut Share, slots: &mut SlotTable, prefabs: &mut Prefabs) -> Awake {
        let loan = self.of(share);
        let free = &mut prefabs[loan.prefab].free;
        loan.slots.drain(..).rev().for_each(|slot| slots.give_back(slot as usize, free));
        for unseen in share.handles.drain(..) {
            if slots.is_just_past(unseen) {
                slots.skip_to(unseen);
            }
        }
        loan.prefab
    }

    fn end(&mut self, share: &mut Share) {
        self.of(share).end();
        share.loan = None;
    }

    /// Ends the loans to queues that were dropped.
    pub(super) fn end_abandoned(&mut self, slots: &mut SlotTable, prefabs: &mut Prefabs) {
        for loan in self.all.iter_mut().filter(|loan| loan.is_abandoned()) {
            loan.give_back_last(slots, prefabs);
            loan.end();
        }
    }

    /// Takes one slot away from the queue that has it.
    pub(super) fn forfeit(&mut self, slot: usize, slots: &mut SlotTable, prefabs: &mut Prefabs) {
        if let Some(loan) = self.all.iter_mut().find(|loan| loan.slots.contains(&(slot as u32))) {
            loan.slots.retain(|&own| own as usize != slot);
            slots.give_back(slot, &mut prefabs[loan.prefab].free);
        }
    }

    /// Whether a queue that still exists has `slot`.
    pub(super) fn is_open_on(&self, slot: usize) -> bool {
        self.all.iter().any(|loan| !loan.is_abandoned() && loan.slots.contains(&(slot as u32)))
    }

    /// Ends every loan of a state that is being replaced.
    pub(super) fn void(&mut self) {
        self.all.iter_mut().for_each(Loan::end);
    }

    /// Gives back every lent slot in a copy of the pool, to which no queue belongs.
    pub(super) fn give_back_in_copy(&self, slots: &mut SlotTable, prefabs: &mut Prefabs) {
        self.all.iter().for_each(|loan| loan.give_back_last(slots, prefabs));
    }

    /// The lent slots with their prefabs, in the order in which they would be given back.
    pub(super) fn slots(&self) -> impl Iterator<Item = (PrefabIndex, u32)> {
        self.all.iter().flat_map(|loan| loan.slots.iter().map(|&slot| (loan.prefab.index(), slot)))
    }
}

/// A queue whose slots are back in the pool, and whose spawns are being played.
#[must_use = "the queue must be closed, or lent its slots again"]
pub(crate) struct Repaid {
    prefab: Awake,
}

impl Repaid {
    pub(crate) fn prefab(&self) -> PrefabIndex {
        self.prefab.index()
    }

    /// Spawns at a handle that the queue gave out, or counts a rejection.
    pub(crate) fn spawn(
        &self,
        ledger: &mut Ledger,
        handle: RawHandle,
        store: &mut dyn Store,
        caller: Caller,
    ) -> Option<Spawned> {
        let prefab = self.prefab;
        // A `spawn_at` may have taken the slot from the queue.
        let may_spawn = ledger.slots.is_just_past(handle) && !ledger.prefabs[prefab].refuses();
        let spawned = may_spawn.then(|| ledger.place(prefab, handle, store, caller).ok()).flatten();
        if spawned.is_none() {
            ledger.count_rejections(prefab, 1);
        }
        spawned
    }

    /// Lends the queue the slots of the spawns that a panic has left unplayed.
    pub(crate) fn lend_again(
        &self,
        ledger: &mut Ledger,
        share: &Share,
        promised: impl Iterator<Item = RawHandle>,
    ) {
        for handle in promised {
            let slot = handle.index();
            let is_own = ledger.slots.state(slot) == SlotState::Parked
                && ledger.owner(slot) == self.prefab();
            if is_own && ledger.slots.is_just_past(handle) {
                let free = &mut ledger.prefabs[self.prefab].free;
                free.raise(slot, &mut ledger.tables.positions);
                free.pop_known();
                ledger.slots.skip_to(handle);
                ledger.slots.lend(slot, free);
                ledger.loans.add_slot(share, slot);
            }
        }
    }

    /// Closes the queue, whose share was `overdrawn` by that many spawns.
    pub(crate) fn close(self, ledger: &mut Ledger, share: &mut Share, overdrawn: usize) {
        ledger.count_rejections(self.prefab, overdrawn);
        ledger.loans.end(share);
    }
}

impl Ledger {
    /// Opens a queue, and gives it its handles.
    pub(crate) fn lend(
        &mut self,
        prefab: PrefabIndex,
        share: &mut Share,
        store: &mut dyn Store,
    ) -> Result<(), ReserveError> {
        let prefab = self.wake(prefab, store)?;
        let state = &self.prefabs[prefab];
        let prewarm = state.policy().prewarm;
        let missing = prewarm.saturating_add(share.size()).saturating_sub(state.free.usable());
        // Shares come on top of the prewarm size. A prefab with less was trimmed on purpose.
        if missing > 0 && state.free.usable() + state.free.lent() >= prewarm {
            self.grow(prefab, missing, Growth::Prewarm, store)?;
        }
        // Applying must not allocate, so its table is made now.
        if !self.tables.in_use().has(Options::POSITIONS) {
            self.use_tables(Options::POSITIONS)?;
        }
        let refused = ReserveError::OutOfMemory { requested: share.size() };
        self.slots
            .start_lending()
            .and_then(|()| self.loans.begin(share, prefab))
            .map_err(|_| refused)?;
        while share.handles_left() < share.size() {
            self.ensure_parked(prefab, store)?;
            // Or a share could go on using the same high slots for ever.
            if let Some(slot) = self.prefabs[prefab].free.peek() {
                self.lower(prefab.index(), slot, store);
            }
            let free = &mut self.prefabs[prefab].free;
            if let Some(handle) = free.pop().and_then(|slot| self.slots.lend(slot, free)) {
                self.loans.add(share, handle);
            }
        }
        Ok(())
    }

    /// Begins to apply a queue that this ledger has opened.
    pub(crate) fn repay(&mut self, share: &mut Share) -> Repaid {
        Repaid { prefab: self.loans.repay(share, &mut self.slots, &mut self.prefabs) }
    }

    /// Takes back what dropped queues held.
    pub(crate) fn end_abandoned_loans(&mut self) {
        self.loans.end_abandoned(&mut self.slots, &mut self.prefabs);
    }
}
