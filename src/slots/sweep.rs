//! The pass behind `retain`, which lets go of the table whenever a slot is rejected.

use core::ops::Range;

use super::walk::handle_at;
use super::{Slots, Word};
use crate::handle::Handle;

/// How far a sweep has come. It takes runs of full words as plain slices.
pub(crate) struct Sweep {
    word: Word,
    run: Range<usize>,
}

impl<C> Slots<C> {
    #[inline]
    pub(crate) fn sweep(&self) -> Sweep {
        Sweep { word: self.live.first_word(), run: 0..0 }
    }

    /// Shows `keep` live slots until it rejects one, and returns that one. The caller may vacate it
    /// and go on, while these loops keep their slices in registers.
    #[inline]
    pub(crate) fn next_rejected<T>(
        &mut self,
        sweep: &mut Sweep,
        mut keep: impl FnMut(Handle<T>, &mut C) -> bool,
    ) -> Option<usize> {
        let (cells, generations) = (&mut self.cells[..], &self.generations[..]);
        let mut rejects = |index, cell: &mut C| !keep(handle_at(generations, index), cell);
        loop {
            // Indices come from what is left of the slice, so that the loop has one pointer to
            // step and no counter.
            let (mut run, end) = (cells[sweep.run.clone()].iter_mut(), sweep.run.end);
            while let Some(cell) = run.next() {
                let index = end - run.len() - 1;
                if rejects(index, cell) {
                    sweep.run.start = index + 1;
                    return Some(index);
                }
            }
            sweep.run = 0..0;
            if let Some(index) = sweep.word.find(|&index| rejects(index, &mut cells[index])) {
                return Some(index);
            }

            sweep.word = self.live.word_after(sweep.word)?;
            if sweep.word.is_full() {
                sweep.run = sweep.word.base..sweep.word.base + self.live.run_len(sweep.word);
                sweep.word = Word::spent(sweep.run.end);
            }
        }
    }
}
