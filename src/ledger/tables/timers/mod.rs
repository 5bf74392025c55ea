//! Deadlines by slot, under a tree of lower bounds.
//!
//! Setting one writes its slot and lowers the bounds above it. Cancelling one writes its slot and
//! leaves the bounds too low, which costs one scan of its block when that time comes. When the clock
//! moves, one sweep of the tree queues the slots that are due, in slot order. If their deadlines can
//! differ, the queue is then sorted.

mod block;
mod bounds;
mod key;

use alloc::collections::TryReserveError;
use alloc::vec::Vec;

use self::block::{Block, Exact};
use self::bounds::{Bounds, NEVER, bound_of};
use super::Table;
use crate::slots::{SlotTable, WORD, Word};
use crate::support::memory::{Room, copy_table, shrink_to};

#[derive(Default)]
pub(crate) struct Timers {
    now: u64,
    blocks: Vec<Block>,
    /// One for each block. Apart from them, so that near deadlines never bring it into the cache.
    exact: Vec<Exact>,
    bounds: Bounds,
    /// Every queued slot is in it from `queue_start` on. Those whose timer was since set or
    /// cancelled are skipped. It has room for every slot.
    queue: Vec<u32>,
    queue_start: usize,
}

impl Timers {
    #[inline]
    pub(crate) fn now(&self) -> u64 {
        self.now
    }

    #[inline]
    pub(crate) fn deadline(&self, slot: usize) -> Option<u64> {
        self.blocks.get(slot / WORD)?.deadline(slot, &self.exact[slot / WORD])
    }

    pub(crate) fn ticks_left(&self, slot: usize) -> Option<u64> {
        self.deadline(slot).map(|deadline| deadline.saturating_sub(self.now))
    }

    /// Stops a slot's timer, with `ticks_left` to go.
    pub(crate) fn pause(&mut self, slot: usize, ticks_left: u64) {
        self.blocks[slot / WORD].pause(slot, ticks_left, &mut self.exact[slot / WORD]);
    }

    /// The ticks that a stopped timer has left.
    pub(crate) fn paused(&self, slot: usize) -> Option<u64> {
        self.blocks.get(slot / WORD)?.paused(slot, &self.exact[slot / WORD])
    }

    #[inline]
    pub(crate) fn set_after(&mut self, slot: usize, ticks: u64) {
        self.set(slot, self.now.saturating_add(ticks));
    }

    #[inline]
    pub(crate) fn set(&mut self, slot: usize, deadline: u64) {
        self.bounds.include(slot / WORD, deadline);
        if !self.blocks[slot / WORD].set_near(slot, deadline) {
            self.set_any(slot, deadline);
        }
    }

    /// Sets a deadline that may be far from its block's base, or before it. The bounds include it.
    #[inline(never)]
    fn set_any(&mut self, slot: usize, deadline: u64) {
        let number = slot / WORD;
        let block = &mut self.blocks[number];
        let exact = &mut self.exact[number];
        let base = self.now.min(self.bounds.of(number));
        // Keys are the finer the nearer the base is. Moving it up takes a pass over the block, so
        // that waits until it has fallen behind by more than this timer's length.
        if base < block.base() || base - block.base() > deadline - base {
            block.rebase(base, exact);
        }
        block.set(slot, deadline, exact);
    }

    #[inline]
    pub(crate) fn cancel(&mut self, slot: usize) {
        if let Some(block) = self.blocks.get_mut(slot / WORD) {
            block.cancel(slot);
        }
    }

    /// Cancels every timer, all of which are on live or held slots, and sets the clock.
    pub(crate) fn reset(&mut self, slots: &SlotTable, now: u64) {
        self.now = now;
        if !self.blocks.is_empty() {
            slots
                .live()
                .runs()
                .flatten()
                .chain(slots.held().iter())
                .for_each(|slot| self.cancel(slot));
        }
        self.queue.clear();
        self.queue_start = 0;
    }

    /// Moves the clock on, and queues what is then due. Returns the length of the queue.
    #[inline]
    pub(crate) fn advance(&mut self, ticks: u64) -> usize {
        self.now = self.now.saturating_add(ticks);
        if !self.queue.is_empty() {
            self.unqueue();
        }
        if self.bounds.earliest() <= bound_of(self.now) {
            self.queue_due();
        }
        self.queue.len()
    }

    fn queue_due(&mut self) {
        let Self { now, blocks, exact, bounds, queue, queue_start: _ } = self;
        let may_differ = bounds.earliest() < *now;
        bounds.sweep(bound_of(*now), &mut |number| {
            let block = &mut blocks[number];
            let due = block.find_due(*now, &exact[number]);
            for slot in (Word { base: number * WORD, bits: due.bits }) {
                block.mark_queued(slot);
                queue.push(slot as u32);
            }
            due.bound
        });
        if may_differ {
            self.sort_queue();
        }
    }

    fn sort_queue(&mut self) {
        // With each deadline written out, a comparison is two loads.
        for slot in self.queue.iter().map(|&slot| slot as usize) {
            let deadline = self.deadline(slot).unwrap_or_default();
            self.exact[slot / WORD][slot % WORD] = deadline;
        }
        let exact = self.exact.as_flattened();
        self.queue.sort_unstable_by_key(|&slot| {
            u128::from(exact[slot as usize]) << 32 | u128::from(slot)
        });
    }

    /// The slots that the last [`advance`](Self::advance) queued, in the order of expiry.
    #[inline]
    pub(crate) fn due(&self) -> &[u32] {
        &self.queue
    }

    /// Cancels the timers of the first `count` of those.
    pub(crate) fn cancel_due(&mut self, count: usize) {
        for &slot in &self.queue[..count] {
            self.blocks[slot as usize / WORD].cancel(slot as usize);
        }
        self.queue_start = count;
    }

    /// Takes back the slots that were queued and never released, as when `on_expire` panics.
    fn unqueue(&mut self) {
        while let Some(slot) = self.next_due() {
            self.set(slot, self.deadline(slot).unwrap_or_default());
        }
        self.queue.clear();
        self.queue_start = 0;
    }

    #[inline]
    pub(crate) fn is_queued(&self, slot: usize) -> bool {
        self.blocks.get(slot / WORD).is_some_and(|block| block.is_queued(slot))
    }

    /// The first slot in the queue. It stays there until its timer is set or cancelled.
    #[inline]
    pub(crate) fn next_due(&mut self) -> Option<usize> {
        loop {
            let slot = *self.queue.get(self.queue_start)? as usize;
            if self.is_queued(slot) {
                return Some(slot);
            }
            self.queue_start += 1;
        }
    }

    /// A copy is not in the middle of an `advance`, so it has nothing queued.
    pub(super) fn copy_from(&mut self, source: &Self) {
        let Self { now, blocks, exact, bounds, queue, queue_start } = self;
        *now = source.now;
        copy_table(blocks, &source.blocks);
        copy_table(exact, &source.exact);
        bounds.copy_from(&source.bounds);
        queue.clear();
        queue.reserve_exact(blocks.len() * WORD);
        queue.extend_from_slice(&source.queue[source.queue_start..]);
        *queue_start = 0;
        self.unqueue();
    }

    pub(super) fn check(&self) {
        self.bounds.check(self.blocks.len());
        assert!(self.queue.capacity() >= self.blocks.len() * WORD);
        for (number, block) in self.blocks.iter().enumerate() {
            block.check(self.bounds.of(number), &self.exact[number]);
        }
        let queue = self.queue[self.queue_start..].iter().map(|&slot| slot as usize);
        let queue: Vec<_> = queue.filter(|&slot| self.is_queued(slot)).collect();
        let queued = (0..self.blocks.len() * WORD).filter(|&slot| self.is_queued(slot));
        assert_eq!(queue.len(), queued.count(), "a queued slot is not in the queue");
        assert!(queue.iter().map(|&slot| (self.deadline(slot), slot)).is_sorted_by(|a, b| a < b));
    }
}

impl Table for Timers {
    fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError> {
        let blocks = room.map(|slots| slots.div_ceil(WORD));
        blocks.reserve(&mut self.exact)?;
        blocks.map(|blocks| blocks.saturating_mul(WORD)).reserve(&mut self.queue)?;
        blocks.reserve(&mut self.blocks)?;
        self.bounds.try_reserve(blocks)
    }

    fn resize(&mut self, slots: usize) {
        let blocks = slots.div_ceil(WORD);
        if blocks != self.blocks.len() {
            self.bounds.resize(self.blocks.len(), blocks);
            self.blocks.resize(blocks, Block::EMPTY);
            self.exact.resize(blocks, [NEVER; WORD]);
        }
    }

    fn shrink_to_fit(&mut self) {
        let Self { now: _, blocks, exact, bounds, queue, queue_start } = self;
        shrink_to(blocks, 0);
        shrink_to(exact, 0);
        bounds.shrink_to_fit();
        queue.drain(..core::mem::take(queue_start));
        queue.retain(|&slot| (slot as usize) < blocks.len() * WORD);
        shrink_to(queue, blocks.len() * WORD);
    }
}
