//! The ledger's part in queues: parked slots that are lent out, and on no free list meanwhile.
//!
//! A slot is lent with its next handle *skipped*, as if that had been spawned and released. So
//! whatever becomes of the loan, no other spawn can be given that handle.

use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;

use super::{Ledger, Options, PrefabIndex};
use crate::error::ReserveError;
use crate::handle::RawHandle;

/// Says which queue a loan is to, and whether that queue still exists.
#[derive(Default)]
pub(crate) struct Borrower(Arc<()>);

/// One that has ended is kept for its buffer.
#[derive(Default)]
pub(super) struct Loan {
    borrower: Option<Weak<()>>,
    prefab: PrefabIndex,
    slots: Vec<u32>,
}

impl Loan {
    /// A copy over the pool may take its prefab away, but never the first.
    fn end(&mut self) {
        (self.borrower, self.prefab) = (None, PrefabIndex::FIRST);
        self.slots.clear();
    }

    fn is_abandoned(&self) -> bool {
        self.borrower.as_ref().is_some_and(|borrower| borrower.strong_count() == 0)
    }

    fn is_to(&self, borrower: &Borrower) -> bool {
        self.borrower.as_ref().is_some_and(|own| own.as_ptr() == Arc::as_ptr(&borrower.0))
    }
}

/// A loan's place in the ledger.
#[derive(Clone, Copy)]
pub(crate) struct LoanIndex(usize);

impl Ledger {
    /// Begins a loan of up to `share` slots, with none yet.
    pub(crate) fn begin_loan(
        &mut self,
        borrower: &Borrower,
        prefab: PrefabIndex,
        share: usize,
    ) -> Result<LoanIndex, ReserveError> {
        self.ensure_tables(Options::MIRROR)?;
        let refused = |_| ReserveError::OutOfMemory { requested: share };
        let place = self.loans.iter().take_while(|loan| loan.borrower.is_some()).count();
        if place == self.loans.len() {
            self.loans.try_reserve(1).map_err(refused)?;
            self.loans.push(Loan::default());
        }
        let loan = &mut self.loans[place];
        loan.slots.try_reserve_exact(share).map_err(refused)?;
        (loan.borrower, loan.prefab) = (Some(Arc::downgrade(&borrower.0)), prefab);
        Ok(LoanIndex(place))
    }

    /// The objects to build so that a loan of `share` leaves the prefab its prewarm size. A prefab
    /// that has less than that was trimmed on purpose, and gets none.
    pub(crate) fn missing_for_loan(&self, prefab: PrefabIndex, share: usize) -> usize {
        let state = &self.prefabs[prefab.get()];
        let (usable, prewarm) = (state.free.usable(), state.policy().prewarm);
        if usable + state.lent < prewarm {
            return 0;
        }
        prewarm.saturating_add(share).saturating_sub(usable)
    }

    /// Adds the next free slot to a loan, and returns its handle. `None` means that the prefab has
    /// [no slot](Self::need_slot) on its list.
    pub(crate) fn lend(&mut self, loan: LoanIndex) -> Option<RawHandle> {
        let Loan { prefab, slots, .. } = &mut self.loans[loan.0];
        let handle = self.prefabs[prefab.get()].lend(&mut self.slots)?;
        slots.push(handle.index() as u32);
        Some(handle)
    }

    pub(crate) fn has_loan(&self, loan: LoanIndex, borrower: &Borrower) -> bool {
        self.loans.get(loan.0).is_some_and(|loan| loan.is_to(borrower))
    }

    /// Puts a loan's slots back on top of their list, and lets later spawns have the `unseen` handles.
    pub(crate) fn repay(&mut self, loan: LoanIndex, unseen: impl Iterator<Item = RawHandle>) {
        let Loan { prefab, slots, .. } = &mut self.loans[loan.0];
        self.prefabs[prefab.get()].take_back(slots);
        slots.clear();
        for handle in unseen {
            if self.slots.was_last_skipped(handle) {
                self.slots.skip_to(handle);
            }
        }
    }

    /// It must have been repaid.
    pub(crate) fn end_loan(&mut self, loan: LoanIndex) {
        self.loans[loan.0].end();
    }

    /// Puts every lent slot at the bottom of its list, where a queue that is still open finds it
    /// unless another spawn gets there first.
    pub(crate) fn recall_loans(&mut self) {
        for Loan { prefab, slots, .. } in &mut self.loans {
            self.prefabs[prefab.get()].take_back_last(slots, &self.slots);
            slots.clear();
        }
    }

    pub(super) fn has_abandoned_loans(&self) -> bool {
        self.loans.iter().any(Loan::is_abandoned)
    }

    /// Ends the loans to queues that were dropped. Their slots go to the bottom, so it makes no
    /// difference to any handle how soon this is called.
    pub(crate) fn end_abandoned_loans(&mut self) {
        for loan in self.loans.iter_mut().filter(|loan| loan.is_abandoned()) {
            self.prefabs[loan.prefab.get()].take_back_last(&loan.slots, &self.slots);
            loan.end();
        }
    }

    /// Ends every loan of a state that is being replaced.
    pub(super) fn void_loans(&mut self) {
        self.loans.iter_mut().for_each(Loan::end);
    }

    /// For a copy of `source`, to which no queue belongs.
    pub(super) fn recall_loans_of(&mut self, source: &Self) {
        for Loan { prefab, slots, .. } in &source.loans {
            self.prefabs[prefab.get()].take_back_last(slots, &self.slots);
        }
    }

    /// A prefab's lent slots, in the order in which a recall would list them.
    pub(super) fn lent(&self, prefab: PrefabIndex) -> impl Iterator<Item = u32> {
        let own = self.loans.iter().filter(move |loan| loan.prefab == prefab);
        own.flat_map(|loan| &loan.slots).copied()
    }
}
