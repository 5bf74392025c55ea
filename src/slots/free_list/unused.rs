//! Runs of slots that have never been used. A checkpoint and a rewind step over them, which is what
//! makes their cost independent of the prewarm size.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;
use core::ops::Range;

use smallvec::SmallVec;

use crate::slots::SlotTable;

/// A run that is shorter costs more to keep than to copy.
const SHORTEST: usize = 16;

/// Slots that follow each other in a list, in rising order with no gap.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Run {
    /// Where in the list the first is.
    position: usize,
    slots: Range<u32>,
}

impl Run {
    fn end(&self) -> usize {
        self.position + self.slots.len()
    }

    /// The run without its first `count` slots.
    fn skip(&self, count: usize) -> Self {
        Self {
            position: self.position + count,
            slots: self.slots.start + count as u32..self.slots.end,
        }
    }

    /// What is left of the run. It is popped in order, so the slots that were used come first.
    fn still_unused(&self, slots: &SlotTable) -> Self {
        let mut unknown = self.slots.clone();
        while !unknown.is_empty() {
            let middle = unknown.start + (unknown.end - unknown.start) / 2;
            if slots.is_unused(middle as usize) {
                unknown.end = middle;
            } else {
                unknown.start = middle + 1;
            }
        }
        self.skip((unknown.start - self.slots.start) as usize)
    }
}

/// Where a free list has had unused runs, from its top down.
///
/// A pop does not update it, so a run may begin with slots that have been used since. It only saves
/// work, so any run may be left out.
pub(super) struct UnusedRuns {
    runs: Vec<Run>,
}

impl UnusedRuns {
    pub(super) const fn new() -> Self {
        Self { runs: Vec::new() }
    }

    pub(super) fn clear(&mut self) {
        self.runs.clear();
    }

    /// The number of runs that end at or before `position`.
    fn count_before(&self, position: usize) -> usize {
        self.runs.partition_point(|run| run.end() <= position)
    }

    /// Makes room for one more run, in a list whose entries before `top` have been popped.
    pub(super) fn try_reserve_one(&mut self, top: usize) -> Result<(), TryReserveError> {
        self.runs.drain(..self.count_before(top));
        self.runs.try_reserve(1)
    }

    pub(super) fn try_reserve_for(&mut self, record: &FreeRecord) -> Result<(), TryReserveError> {
        self.runs.try_reserve(record.unused.len().saturating_sub(self.runs.len()))
    }

    /// Notes an unused slot below all the others. It never allocates.
    #[inline]
    pub(super) fn note(&mut self, position: usize, slot: u32) {
        match self.runs.last_mut() {
            Some(last) if last.end() == position && last.slots.end == slot => last.slots.end += 1,
            _ => {
                self.runs.pop_if(|last| last.slots.len() < SHORTEST);
                if self.runs.len() < self.runs.capacity() {
                    self.runs.push(Run { position, slots: slot..slot + 1 });
                }
            }
        }
    }

    /// Cuts the entry at `position` out of its run, with those before it.
    pub(super) fn forget(&mut self, position: usize) {
        let holder = self.count_before(position);
        if let Some(run) = self.runs.get_mut(holder).filter(|run| run.position <= position) {
            *run = run.skip(position + 1 - run.position);
        }
    }

    /// Forgets the entries from `len` on.
    pub(super) fn truncate(&mut self, len: usize) {
        while self.runs.pop_if(|last| last.position >= len).is_some() {}
        if let Some(last) = self.runs.last_mut() {
            last.slots.end -= last.end().saturating_sub(len) as u32;
        }
    }

    /// Notes that the entries from position `from` on now begin at `to`.
    pub(super) fn move_stack(&mut self, from: usize, to: usize) {
        self.runs.drain(..self.count_before(from));
        for run in &mut self.runs {
            *run = run.skip(from.saturating_sub(run.position));
            run.position = run.position - from + to;
        }
    }

    pub(super) fn copy_from(&mut self, source: &Self, may_allocate: bool) {
        self.runs.clear();
        if may_allocate {
            self.runs.reserve_exact(source.runs.capacity());
        }
        self.runs.extend(source.runs.iter().take(self.runs.capacity()).cloned());
    }

    /// Records `entries` from `top` on.
    pub(super) fn record_into(
        &self,
        entries: &[u32],
        top: usize,
        record: &mut FreeRecord,
        slots: &SlotTable,
    ) {
        let runs = self.runs[self.count_before(top)..].iter().map(|run| run.still_unused(slots));
        // A record that can list every slot has promised not to allocate.
        let most_runs =
            if record.listed.capacity() < entries.len() { usize::MAX } else { record.most_runs() };
        record.unused.clear();
        record.unused.extend(runs.filter(|run| !run.slots.is_empty()).take(most_runs));

        // With room for every slot that has been used, a later record of them allocates nothing.
        let unused: usize = record.unused.iter().map(|run| run.slots.len()).sum();
        record.listed.clear();
        record.listed.reserve(entries.len() - unused);
        let mut copied = top;
        for run in &mut record.unused {
            record.listed.extend_from_slice(&entries[copied..run.position]);
            copied = run.end();
            run.position -= top;
        }
        record.listed.extend_from_slice(&entries[copied..]);
    }

    /// Writes `record` into `entries` from `top` on, as [`FreeList::restore`](super::FreeList::restore)
    /// says.
    pub(super) fn restore(
        &mut self,
        entries: &mut [u32],
        top: usize,
        record: &FreeRecord,
        slots: &mut SlotTable,
        mut rewritten: impl FnMut(Range<u32>),
    ) {
        let placed = |run: &Run| Run { position: top + run.position, slots: run.slots.clone() };
        let mut listed = &record.listed[..];
        let mut written = top;
        for run in record.unused.iter().map(placed) {
            let (before, after) = listed.split_at(run.position - written);
            entries[written..run.position].copy_from_slice(before);
            listed = after;
            written = run.end();

            let kept = self.part_in_place(&run).still_unused(slots);
            let missing = run.slots.start..kept.slots.start;
            for (entry, slot) in entries[run.position..].iter_mut().zip(missing.clone()) {
                *entry = slot;
            }
            slots.reset_unused(missing.clone());
            rewritten(missing);
        }
        entries[written..].copy_from_slice(listed);
        self.runs.clear();
        self.runs.extend(record.unused.iter().map(placed));
    }

    /// The end of `run` that the list has had at the same positions.
    fn part_in_place(&self, run: &Run) -> Run {
        let is_in_line = |own: &&Run| {
            own.position < run.end()
                && own.position.wrapping_sub(own.slots.start as usize)
                    == run.position.wrapping_sub(run.slots.start as usize)
        };
        match self.runs.get(self.count_before(run.end() - 1)).filter(is_in_line) {
            Some(own) => run.skip(own.position.saturating_sub(run.position)),
            None => run.skip(run.slots.len()),
        }
    }
}

/// A free list as plain data.
#[derive(Clone, Debug, Default)]
pub(crate) struct FreeRecord {
    /// The slots that are in no run.
    listed: Vec<u32>,
    /// Their positions count from the top of the list.
    unused: SmallVec<[Run; 1]>,
}

impl FreeRecord {
    /// The record of a list that was read from a save.
    #[cfg(feature = "serde")]
    pub(crate) fn of(slots: &[u32], is_unused: impl Fn(usize) -> bool) -> Self {
        let mut record = Self::default();
        let follows = |&a: &u32, &b: &u32| {
            a.checked_add(1) == Some(b) && is_unused(a as usize) && is_unused(b as usize)
        };
        let mut position = 0;
        for run in slots.chunk_by(follows) {
            if run.len() < SHORTEST {
                record.listed.extend_from_slice(run);
            } else {
                record.unused.push(Run { position, slots: run[0]..run[0] + run.len() as u32 });
            }
            position += run.len();
        }
        record
    }

    /// Adds a slot at the bottom.
    pub(crate) fn push(&mut self, slot: u32) {
        self.listed.push(slot);
    }

    pub(crate) fn len(&self) -> usize {
        self.listed.len() + self.unused().map(|run| run.len()).sum::<usize>()
    }

    /// The runs that it has room for.
    pub(crate) fn most_runs(&self) -> usize {
        self.unused.capacity()
    }

    pub(crate) fn listed(&self) -> &[u32] {
        &self.listed
    }

    pub(crate) fn unused(&self) -> impl Iterator<Item = Range<u32>> {
        self.unused.iter().map(|run| run.slots.clone())
    }

    /// Every slot, the next to be used first.
    pub(crate) fn slots(&self) -> impl Iterator<Item = u32> {
        let mut listed = self.listed.iter().copied();
        let mut runs = self.unused.iter().peekable();
        (0..self.len()).filter_map(move |position| {
            runs.next_if(|run| run.end() == position);
            match runs.peek().filter(|run| run.position <= position) {
                Some(run) => Some(run.slots.start + (position - run.position) as u32),
                None => listed.next(),
            }
        })
    }
}

/// Two records of one list may have found different runs in it.
impl PartialEq for FreeRecord {
    fn eq(&self, other: &Self) -> bool {
        self.listed == other.listed && self.unused == other.unused || self.slots().eq(other.slots())
    }
}

impl Eq for FreeRecord {}
