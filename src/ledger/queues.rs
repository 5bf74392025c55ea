//! The slots that a pool lends to queues, so that other threads can know a spawn's handle at once.

use alloc::collections::{TryReserveError, VecDeque};
use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;
use core::mem;
use core::sync::atomic::{AtomicUsize, Ordering};

use super::size::Growth;
use super::{Awake, Caller, Ledger, Options, PrefabIndex, Prefabs, Spawned, Store};
use crate::error::ReserveError;
use crate::handle::RawHandle;
use crate::slots::{FreeList, SlotState, SlotTable};

/// Counts for all pools. While it stands still, no pool has to look through its loans for abandoned ones.
static DROPPED_QUEUES: AtomicUsize = AtomicUsize::new(0);

#[derive(Default)]
struct QueueIdentity;

impl Drop for QueueIdentity {
    fn drop(&mut self) {
        DROPPED_QUEUES.fetch_add(1, Ordering::Release);
    }
}

/// A queue's side of its loan.
pub(crate) struct Share {
    size: usize,
    /// The loan holds a `Weak` to this, by which it tells its queue and learns that it was dropped.
    identity: Arc<QueueIdentity>,
    /// The loan's place, while the queue is open.
    loan: Option<usize>,
    /// The handles that have yet to be given out, the next first.
    handles: VecDeque<RawHandle>,
}

impl Share {
    pub(crate) fn new(size: usize) -> Result<Self, TryReserveError> {
        let mut handles = VecDeque::new();
        handles.try_reserve_exact(size)?;
        Ok(Self { size, identity: Arc::default(), loan: None, handles })
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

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
    queue: Option<Weak<QueueIdentity>>,
    prefab: Awake,
    /// Its place among the loans. The table of positions has it for each slot that is lent.
    place: u32,
    /// These include any that a mirror's spawn has since taken away.
    slots: Vec<u32>,
}

impl Loan {
    #[inline]
    fn add(&mut self, slot: usize, positions: &mut [u32]) {
        self.slots.push(slot as u32);
        positions[slot] = self.place;
    }

    /// Takes up to `most` slots from the top of `free`, and gives their handles to `share`.
    // Out of line, the compiler knows that its arguments do not overlap, and keeps their counts in registers.
    #[inline(never)]
    fn borrow(
        &mut self,
        most: usize,
        slots: &mut SlotTable,
        free: &mut FreeList,
        positions: &mut [u32],
        share: &mut Share,
    ) {
        for _ in 0..most {
            let Some(slot) = free.pop() else { break };
            if let Some(handle) = slots.lend(slot, free) {
                self.add(slot, positions);
                share.handles.push_back(handle);
            }
        }
    }

    fn is_abandoned(&self) -> bool {
        self.queue.as_ref().is_some_and(|queue| queue.strong_count() == 0)
    }

    fn still_has(&self, slot: u32, slots: &SlotTable, positions: &[u32]) -> bool {
        slots.lent().contains(slot as usize) && positions[slot as usize] == self.place
    }

    /// Puts its slots back on top of `free`.
    fn give_back(&self, slots: &mut SlotTable, free: &mut FreeList, positions: &[u32]) {
        for &slot in self.slots.iter().rev() {
            if self.still_has(slot, slots, positions) {
                slots.give_back(slot as usize, free);
            }
        }
    }
}

/// Every lent slot is in one of these, except while its queue is being applied.
#[derive(Default)]
pub(super) struct Loans {
    all: Vec<Loan>,
    /// Every loan before this place is open.
    first_unused: usize,
    /// [`DROPPED_QUEUES`], when it last looked for abandoned loans.
    drops_seen: usize,
}

impl Loans {
    /// Opens `share`, with no slots yet.
    fn begin(&mut self, share: &mut Share, prefab: Awake) -> Result<(), TryReserveError> {
        let is_open = |loan: &&Loan| loan.queue.is_some();
        self.first_unused += self.all[self.first_unused..].iter().take_while(is_open).count();
        let place = self.first_unused;
        if place == self.all.len() {
            self.all.try_reserve(1)?;
            self.all.push(Loan { place: place as u32, ..Loan::default() });
        }
        let loan = &mut self.all[place];
        loan.slots.try_reserve_exact(share.size)?;
        loan.queue = Some(Arc::downgrade(&share.identity));
        loan.prefab = prefab;
        share.loan = Some(place);
        Ok(())
    }

    fn of(&mut self, share: &Share) -> &mut Loan {
        &mut self.all[share.loan.expect("the queue is open")]
    }

    fn end(&mut self, place: usize) {
        self.all[place].queue = None;
        self.all[place].slots.clear();
        self.first_unused = self.first_unused.min(place);
    }

    /// Gives back the slots of the chosen loans at the bottom of their lists, in the order of the loans. There
    /// it makes no difference to any handle how soon a dropped queue is noticed.
    fn give_back_last(
        &self,
        is_chosen: impl Fn(&Loan) -> bool,
        slots: &mut SlotTable,
        prefabs: &mut Prefabs,
        positions: &[u32],
    ) {
        let with_slots = || self.all.iter().filter(|loan| !loan.slots.is_empty());
        for loan in with_slots().rev().filter(|loan| is_chosen(loan)) {
            let state = &mut prefabs[loan.prefab];
            let listed = state.free.free().len();
            loan.give_back(slots, &mut state.free, positions);
            state.given_back += state.free.free().len() - listed;
        }
        // This shifts a whole list, so it is done once for each.
        for loan in with_slots() {
            let state = &mut prefabs[loan.prefab];
            state.free.move_top_to_bottom(mem::take(&mut state.given_back));
        }
    }

    /// Ends every loan of a state that is being replaced.
    pub(super) fn end_all(&mut self) {
        (0..self.all.len()).for_each(|place| self.end(place));
    }
}

/// A queue whose slots are back in the pool, and whose spawns are being played.
#[must_use = "the queue must be closed, or lent its slots again"]
pub(crate) struct ApplyingQueue {
    prefab: Awake,
}

impl ApplyingQueue {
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
        let spawned =
            may_spawn.then(|| ledger.spawn_in_slot(prefab, handle, store, caller).ok()).flatten();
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
                free.move_to_top(slot, &mut ledger.tables.positions);
                free.pop_known();
                ledger.slots.skip_to(handle);
                ledger.slots.lend(slot, free);
                ledger.loans.of(share).add(slot, &mut ledger.tables.positions);
            }
        }
    }

    /// Closes the queue, whose share was `overdrawn` by that many spawns.
    pub(crate) fn close(self, ledger: &mut Ledger, share: &mut Share, overdrawn: usize) {
        ledger.count_rejections(self.prefab, overdrawn);
        ledger.loans.end(share.loan.take().expect("the queue is open"));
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
        self.use_tables(Options::POSITIONS)?;
        let refused = ReserveError::OutOfMemory { requested: share.size() };
        self.slots
            .start_lending()
            .and_then(|()| self.loans.begin(share, prefab))
            .map_err(|_| refused)?;
        while share.handles_left() < share.size() {
            self.ensure_parked(prefab, store)?;
            // Each slot moves down first if it can, or a share could go on using high slots for ever.
            let top = self.prefabs[prefab].free.peek().expect("one is parked");
            self.move_to_lowest_unloaded(prefab.index(), top, store);
            let most = if self.slots.unloaded().len() > 0 {
                1
            } else {
                share.size() - share.handles_left()
            };

            let free = &mut self.prefabs[prefab].free;
            self.loans.of(share).borrow(
                most,
                &mut self.slots,
                free,
                &mut self.tables.positions,
                share,
            );
        }
        Ok(())
    }

    /// Begins to apply a queue that this ledger has opened. Its slots go back on top of their list,
    /// and later spawns may have the handles that it did not give out.
    pub(crate) fn begin_applying(&mut self, share: &mut Share) -> ApplyingQueue {
        let Self { slots, prefabs, tables, loans, .. } = self;
        let loan = loans.of(share);
        let free = &mut prefabs[loan.prefab].free;
        loan.give_back(slots, free, &tables.positions);
        // So that each spawn finds its slot at once, whatever releases come before it.
        free.note_positions(loan.slots.len() - share.handles_left(), &mut tables.positions);
        loan.slots.clear();
        for unseen in share.handles.drain(..) {
            if slots.is_just_past(unseen) {
                slots.skip_to(unseen);
            }
        }
        ApplyingQueue { prefab: loan.prefab }
    }

    /// Whether `share` was opened here, and the state that opened it has not been replaced.
    pub(crate) fn has_opened(&self, share: &Share) -> bool {
        let queue = share.loan.and_then(|place| self.loans.all.get(place)?.queue.as_ref());
        queue.is_some_and(|queue| queue.as_ptr() == Arc::as_ptr(&share.identity))
    }

    /// Counts the `spawns` of a queue as rejected, if this ledger has it open.
    pub(crate) fn reject_unapplied(&mut self, share: &Share, spawns: usize) {
        if self.has_opened(share) {
            let prefab = self.loans.of(share).prefab;
            self.count_rejections(prefab, spawns);
        }
    }

    /// Takes back what dropped queues held.
    pub(crate) fn end_abandoned_loans(&mut self) {
        let Self { slots, prefabs, tables, loans, .. } = self;
        let drops = DROPPED_QUEUES.load(Ordering::Acquire);
        if mem::replace(&mut loans.drops_seen, drops) == drops {
            return;
        }
        // Another thread may drop a queue at any moment, so each is asked only once.
        for loan in loans.all.iter_mut().filter(|loan| loan.is_abandoned()) {
            loan.queue = None;
        }
        loans.give_back_last(|loan| loan.queue.is_none(), slots, prefabs, &tables.positions);
        for place in 0..loans.all.len() {
            if loans.all[place].queue.is_none() {
                loans.end(place);
            }
        }
    }

    /// Whether the queue that a slot is lent to has been dropped.
    pub(super) fn is_abandoned(&self, slot: usize) -> bool {
        self.loans.all[self.tables.positions[slot] as usize].is_abandoned()
    }

    /// Gives back every lent slot in a copy of this ledger, to which no queue belongs.
    pub(super) fn give_back_in_copy(&self, slots: &mut SlotTable, prefabs: &mut Prefabs) {
        if self.slots.lent().len() > 0 {
            self.loans.give_back_last(|_| true, slots, prefabs, &self.tables.positions);
        }
    }

    /// The lent slots with their loans' prefabs, in the order in which they would be given back.
    pub(super) fn lent_slots(&self) -> impl Iterator<Item = (PrefabIndex, u32)> {
        self.loans.all.iter().flat_map(move |loan| {
            let is_lent =
                move |&slot: &u32| loan.still_has(slot, &self.slots, &self.tables.positions);
            loan.slots.iter().copied().filter(is_lent).map(|slot| (loan.prefab.index(), slot))
        })
    }
}
