//! The pass behind `retain`, which lets go of the table whenever a slot is rejected.

use core::ops::Range;

use super::walk::handle_of;
use crate::handle::RawHandle;
use crate::slots::{SlotTable, Word};

/// How far a sweep has come.
pub(crate) struct Sweep {
    run: Range<usize>,
    /// The live slots that follow `run` in its word.
    word: Word,
}

impl Sweep {
    #[inline]
    pub(crate) fn new(slots: &SlotTable) -> Self {
        Self { run: 0..0, word: slots.live().word_at_or_after(0) }
    }

    /// Shows `keep` live slots until it rejects one, and returns that one. The caller may vacate it
    /// and go on, while these loops keep their slices in registers.
    // A `&mut F` that was passed as an `FnMut` itself would be called through code that is not inlined.
    #[inline]
    pub(crate) fn next_rejected<C>(
        &mut self,
        slots: &SlotTable,
        cells: &mut [C],
        keep: &mut impl FnMut(RawHandle, &mut C) -> bool,
    ) -> Option<usize> {
        let generations = slots.generations();
        loop {
            let mut slot = self.run.start;
            #[expect(clippy::explicit_counter_loop, reason = "a zip has a second end to test")]
            for cell in &mut cells[self.run.clone()] {
                if !keep(handle_of(generations, slot), cell) {
                    self.run.start = slot + 1;
                    return Some(slot);
                }
                slot += 1;
            }
            if self.word.bits == 0 {
                self.word = slots.live().word_after(self.word)?;
            }
            self.run = self.word.take_run()?;
        }
    }
}
