//! A slot table's generations as plain data.

use alloc::vec::Vec;
use core::iter;
use core::ops::Range;

#[derive(Clone, Debug, Default)]
pub(crate) struct SlotRecord {
    pub(crate) count: u32,
    pub(crate) origin: u32,
    pub(crate) ceiling: Option<u32>,
    /// Each slot's generation less the origin, but for those in `skipped`. Those past `count` were
    /// cut off.
    steps: Vec<u32>,
    /// Runs of slots that were never used, in rising order.
    skipped: Vec<Range<u32>>,
}

/// The runs of the first `known` slots that lie between the `skipped` ones.
fn between(skipped: &[Range<u32>], known: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = iter::once(0).chain(skipped.iter().map(|run| run.end as usize));
    let ends = skipped.iter().map(|run| run.start as usize).chain([known]);
    starts.zip(ends).map(|(start, end)| start..end)
}

impl SlotRecord {
    /// The slots that have a generation, skipped or not.
    pub(crate) fn known(&self) -> usize {
        self.steps.len() + self.skipped.iter().map(ExactSizeIterator::len).sum::<usize>()
    }

    /// The runs of slots that are not skipped.
    pub(crate) fn recorded(&self) -> impl Iterator<Item = Range<usize>> {
        between(&self.skipped, self.known())
    }

    /// The steps of every known slot.
    pub(crate) fn all_steps(&self) -> impl Iterator<Item = u32> {
        let mut steps = self.steps.iter().copied();
        let mut skipped = self.skipped.iter().peekable();
        (0..self.known()).filter_map(move |slot| {
            skipped.next_if(|run| run.end as usize == slot);
            let is_skipped = skipped.peek().is_some_and(|run| run.start as usize <= slot);
            if is_skipped { Some(0) } else { steps.next() }
        })
    }

    pub(crate) fn reserve_runs(&mut self, runs: usize) {
        self.skipped.reserve(runs.saturating_sub(self.skipped.len()));
    }

    /// Records `generations`, which count from `base`, but for the `unused` runs.
    pub(crate) fn take_steps(
        &mut self,
        generations: &[u32],
        base: u32,
        unused: impl Iterator<Item = Range<u32>>,
    ) {
        self.skipped.clear();
        self.skipped.extend(unused);
        self.skipped.sort_unstable_by_key(|run| run.start);
        self.steps.clear();
        for slots in between(&self.skipped, generations.len()) {
            self.steps.extend(generations[slots].iter().map(|own| own.wrapping_sub(base)));
        }
    }

    /// Writes the generations that are recorded, and leaves those that are skipped.
    pub(super) fn write_generations(&self, generations: &mut Vec<u32>) {
        generations.resize(self.known(), self.origin);
        let mut unwritten = &self.steps[..];
        for slots in self.recorded() {
            let (own, rest) = unwritten.split_at(slots.len());
            for (generation, steps) in generations[slots].iter_mut().zip(own) {
                *generation = steps.wrapping_add(self.origin);
            }
            unwritten = rest;
        }
    }
}

/// Two records of one table may skip different runs.
impl PartialEq for SlotRecord {
    fn eq(&self, other: &Self) -> bool {
        let Self { count, origin, ceiling, steps, skipped } = self;
        let is_same_form = *steps == other.steps && *skipped == other.skipped;
        (*count, *origin, *ceiling) == (other.count, other.origin, other.ceiling)
            && (is_same_form || self.all_steps().eq(other.all_steps()))
    }
}

impl Eq for SlotRecord {}
