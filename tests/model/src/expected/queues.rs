//! What lending slots to queues should do.

use super::{Expected, RETIRED};

/// Parked slots that a queue holds.
#[derive(Clone, Debug)]
pub struct Loan {
    /// The number of the opening, or `None` once the queue has been dropped.
    opening: Option<u32>,
    prefab: usize,
    slots: Vec<usize>,
}

impl Expected {
    pub(super) fn is_lent(&self, slot: usize) -> bool {
        self.loans.iter().flatten().any(|loan| loan.slots.contains(&slot))
    }

    /// Whether a queue that is still open has the handle.
    pub(super) fn is_pending(&self, handle: u64) -> bool {
        let mut open = self.loans.iter().flatten().filter(|loan| loan.opening.is_some());
        self.untouched(handle).is_some_and(|slot| open.any(|loan| loan.slots.contains(&slot)))
    }

    /// Takes a slot from its queue if it is lent, and lists it.
    pub(super) fn give_back(&mut self, slot: usize) {
        if self.is_lent(slot) {
            self.loans.iter_mut().flatten().for_each(|loan| loan.slots.retain(|&own| own != slot));
            self.state(self.objects[slot].prefab).parked.push_front(slot);
        }
    }

    fn loan(&mut self, opening: u32) -> Option<&mut Option<Loan>> {
        self.loans.iter_mut().find(|loan| loan.as_ref().is_some_and(|l| l.opening == Some(opening)))
    }

    pub fn has_loan(&mut self, opening: u32) -> bool {
        self.loan(opening).is_some()
    }

    /// Returns the handles of the share.
    pub fn lend(&mut self, opening: u32, prefab: usize, share: usize) -> Vec<u64> {
        self.wake(prefab);
        let (prewarm, stats) = (self.policy(prefab).prewarm, self.stats(Some(prefab)));
        if self.taken(prefab) + stats.parked >= prewarm {
            self.build(prefab, (prewarm + share).saturating_sub(self.usable(prefab)));
        }
        let place = self.loans.iter().take_while(|loan| loan.is_some()).count();
        self.loans.resize(self.loans.len().max(place + 1), None);
        self.loans[place] = Some(Loan { opening: Some(opening), prefab, slots: Vec::new() });
        let mut handles = Vec::new();
        while handles.len() < share {
            self.ensure_parked(prefab);
            let slot = self.take_parked(prefab);
            self.steps[slot] += 2;
            if self.steps[slot] != RETIRED {
                handles.push(self.handle(slot).wrapping_sub(1 << 32));
                self.loans[place].as_mut().unwrap().slots.push(slot);
            }
        }
        handles
    }

    /// The slot of a lent handle, unless it has been used since.
    fn untouched(&self, handle: u64) -> Option<usize> {
        let slot = handle as u32 as usize;
        (slot < self.steps.len() && self.handle(slot) == handle.wrapping_add(1 << 32))
            .then_some(slot)
    }

    pub fn repay(&mut self, opening: u32, unseen: &[u64]) {
        let slots = self.loan(opening).unwrap().as_ref().unwrap().slots.clone();
        for slot in slots.into_iter().rev() {
            self.give_back(slot);
        }
        for slot in Vec::from_iter(unseen.iter().filter_map(|&handle| self.untouched(handle))) {
            self.steps[slot] -= 2;
        }
    }

    pub fn end_loan(&mut self, opening: u32) {
        assert_eq!(self.loan(opening).unwrap().take().unwrap().slots, [0_usize; 0]);
    }

    /// Returns the value that `init` finds, or `None` if the spawn is rejected.
    pub fn spawn_lent(&mut self, prefab: usize, handle: u64, value: u32) -> Option<Option<u32>> {
        if self.untouched(handle).is_none() || self.refuses(prefab) {
            self.reject(prefab);
            return None;
        }
        // It was issued when the queue gave it out.
        self.ever_issued.remove(&handle);
        Some(self.place(prefab, handle, value))
    }

    pub fn abandon(&mut self, opening: u32) {
        if let Some(Some(loan)) = self.loan(opening) {
            loan.opening = None;
        }
    }

    pub fn end_abandoned_loans(&mut self) {
        for place in 0..self.loans.len() {
            if let Some(loan) = self.loans[place].take_if(|loan| loan.opening.is_none()) {
                self.state(loan.prefab).parked.extend(loan.slots);
            }
        }
    }

    /// What a copy or a save does.
    pub fn void_loans(&mut self) {
        self.loans.iter_mut().flatten().for_each(|loan| loan.opening = None);
        self.end_abandoned_loans();
        self.loans.clear();
    }
}
