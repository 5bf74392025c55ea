//! A slot table as plain data, and the checked way back.

use alloc::vec::Vec;
use core::ops::Range;

use super::SlotTable;
use super::generation::Origin;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SlotRecord {
    pub(crate) count: u32,
    pub(crate) origin: u32,
    /// Each slot's generation less the origin, but for those in `skipped`. Those past `count` were
    /// truncated.
    pub(crate) steps: Vec<u32>,
    /// Slots that were never used, in rising order. Leaving them out is what makes a checkpoint's
    /// cost independent of the prewarm size.
    pub(crate) skipped: Vec<Range<u32>>,
    pub(crate) ceiling: Option<u32>,
}

pub(crate) fn widen(slots: &Range<u32>) -> Range<usize> {
    slots.start as usize..slots.end as usize
}

impl SlotRecord {
    /// The slots that have a generation, skipped or not.
    pub(crate) fn known(&self) -> usize {
        self.steps.len() + self.skipped.iter().map(ExactSizeIterator::len).sum::<usize>()
    }
}

/// The runs of the first `known` slots that lie between the `skipped` ones.
pub(crate) fn between(skipped: &[Range<u32>], known: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = [0].into_iter().chain(skipped.iter().map(|run| run.end as usize));
    let ends = skipped.iter().map(|run| run.start as usize).chain([known]);
    starts.zip(ends).map(|(start, end)| start..end)
}

impl SlotTable {
    pub(crate) fn is_unused(&self, slot: usize) -> bool {
        self.generations[slot] == self.origin.first()
    }

    pub(crate) fn origin(&self) -> u32 {
        self.origin.first()
    }

    /// Fills all of `record` but `skipped`, which it goes by.
    pub(crate) fn record_into(&self, record: &mut SlotRecord) {
        let SlotRecord { count, origin, steps, skipped, ceiling } = record;
        (*count, *origin) = (self.count as u32, self.origin.first());
        *ceiling = self.ceiling().map(|slot| slot as u32);
        steps.clear();
        for slots in between(skipped, self.generations.len()) {
            steps.extend(self.generations[slots].iter().map(|&own| self.origin.steps_to(own)));
        }
    }

    pub(crate) fn mark_unused(&mut self, slots: Range<u32>) {
        self.generations[widen(&slots)].fill(self.origin.first());
    }

    /// Takes on an audited record, in which `live` are the live slots. The slots that it skips keep
    /// any generation that they had.
    pub(crate) fn restore(&mut self, record: &SlotRecord, live: impl Iterator<Item = u32>) {
        let Self { generations, live: live_bits, count, ceiling: _, origin, max_gap: _ } = self;
        (*count, *origin) = (record.count as usize, Origin::new(record.origin));
        generations.resize(record.known(), record.origin);
        let mut rest = &record.steps[..];
        for slots in between(&record.skipped, generations.len()) {
            let steps;
            (steps, rest) = rest.split_at(slots.len());
            for (generation, steps) in generations[slots].iter_mut().zip(steps) {
                *generation = steps.wrapping_add(record.origin);
            }
        }

        live_bits.clear_from(0);
        live_bits.resize(*count);
        live.for_each(|slot| live_bits.insert(slot as usize));
        self.set_ceiling(record.ceiling.map(|slot| slot as usize));
    }
}
