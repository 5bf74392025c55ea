//! Which queue has which lent slots.

use alloc::collections::{TryReserveError, VecDeque};
use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;

use super::{PrefabIndex, Prefabs};
use crate::handle::RawHandle;
use crate::slots::SlotTable;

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
    prefab: PrefabIndex,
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
    pub(super) fn begin(
        &mut self,
        share: &mut Share,
        prefab: PrefabIndex,
    ) -> Result<(), TryReserveError> {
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
    pub(super) fn add(&mut self, share: &mut Share, handle: RawHandle) {
        self.add_slot(share, handle.index());
        share.handles.push_back(handle);
    }

    pub(super) fn add_slot(&mut self, share: &Share, slot: usize) {
        self.of(share).slots.push(slot as u32);
    }

    /// Puts the share's slots back on top of their list, and lets later spawns have the handles that
    /// it did not give out. A slot above the ceiling cannot be listed, so it stays lent for its spawn.
    /// Returns the prefab.
    pub(super) fn repay(
        &mut self,
        share: &mut Share,
        slots: &mut SlotTable,
        prefabs: &mut Prefabs,
    ) -> PrefabIndex {
        let loan = self.of(share);
        let free = &mut prefabs[loan.prefab].free;
        for slot in loan.slots.drain(..).rev().map(|slot| slot as usize) {
            if !slots.is_above_ceiling(slot) {
                slots.give_back(slot, free);
            }
        }
        for unseen in share.handles.drain(..) {
            if slots.is_pending(unseen) {
                slots.give_back(unseen.index(), free);
            }
            if slots.is_just_past(unseen) {
                slots.skip_to(unseen);
            }
        }
        loan.prefab
    }

    pub(super) fn end(&mut self, share: &mut Share) {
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
        self.all.iter().flat_map(|loan| loan.slots.iter().map(|&slot| (loan.prefab, slot)))
    }
}
