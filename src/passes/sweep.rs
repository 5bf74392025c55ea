//! The pass behind `retain`, which lets go of the table whenever a slot is rejected.

use core::ops::Range;

use super::walk::handle_of;
use crate::handle::RawHandle;
use crate::slots::{SlotTable, Word};

/// How far a sweep has come. It takes runs of full words as plain slices.
pub(crate) struct Sweep {
    word: Word,
    run: Range<usize>,
}

impl Sweep {
    #[inline]
    pub(crate) fn new(slots: &SlotTable) -> Self {
        Self { word: slots.live().first_word(), run: 0..0 }
    }

    /// Shows `keep` live slots until it rejects one, and returns that one. The caller may vacate it
    /// and go on, while these loops keep their slices in registers.
    #[inline]
    pub(crate) fn next_rejected<C>(
        &mut self,
        slots: &SlotTable,
        cells: &mut [C],
        mut keep: impl FnMut(RawHandle, &mut C) -> bool,
    ) -> Option<usize> {
        let (live, generations) = (slots.live(), slots.generations());
        let mut rejects = |slot, cell: &mut C| !keep(handle_of(generations, slot), cell);
        loop {
            // Indices come from what is left of the slice, so that the loop has one pointer to
            // step and no counter.
            let (mut run, end) = (cells[self.run.clone()].iter_mut(), self.run.end);
            while let Some(cell) = run.next() {
                let slot = end - run.len() - 1;
                if rejects(slot, cell) {
                    self.run.start = slot + 1;
                    return Some(slot);
                }
            }
            self.run = 0..0;
            if let Some(slot) = self.word.find(|&slot| rejects(slot, &mut cells[slot])) {
                return Some(slot);
            }

            self.word = live.word_after(self.word)?;
            if self.word.is_full() {
                self.run = self.word.base..self.word.base + live.run_len(self.word);
                self.word = Word::spent(self.run.end);
            }
        }
    }
}
