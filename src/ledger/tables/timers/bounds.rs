//! A tree of lower bounds over the blocks of timers, by which the earliest deadline is found.
//!
//! It has eight children to a node and at most 2²⁶ leaves, so it is never more than nine deep.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;

use crate::slots::Word;
use crate::support::memory::{Room, copy_table, shrink_to};

/// The children of a node fill one cache line.
const CHILDREN: usize = 8;

/// The bound of a block with no timer.
pub(super) const NEVER: u64 = u64::MAX;

/// The bound for a deadline. `u64::MAX` is a deadline like any other, so it is rounded down.
#[inline]
pub(super) fn bound_of(deadline: u64) -> u64 {
    deadline.min(NEVER - 1)
}

/// Node 0 is the root, and the children of node `n` start at `n * CHILDREN + 1`. No node is above
/// any of its children.
#[derive(Default)]
pub(super) struct Bounds {
    nodes: Vec<u64>,
    first_leaf: usize,
}

#[derive(Debug, PartialEq)]
struct Shape {
    first_leaf: usize,
    len: usize,
}

/// The shape of a tree over `blocks` blocks.
fn shape(blocks: usize) -> Shape {
    if blocks == 0 {
        return Shape { first_leaf: 0, len: 0 };
    }
    let mut first_leaf = 1;
    let mut width = CHILDREN;
    while width < blocks {
        first_leaf += width;
        width *= CHILDREN;
    }
    Shape { first_leaf, len: first_leaf + blocks.next_multiple_of(CHILDREN) }
}

impl Bounds {
    /// No timer is earlier than this.
    #[inline]
    pub(super) fn earliest(&self) -> u64 {
        self.nodes.first().copied().unwrap_or(NEVER)
    }

    pub(super) fn of(&self, block: usize) -> u64 {
        self.nodes[self.first_leaf + block]
    }

    /// Takes in a new deadline of `block`.
    #[inline]
    pub(super) fn include(&mut self, block: usize, deadline: u64) {
        let leaf = self.first_leaf + block;
        if bound_of(deadline) < self.nodes[leaf] {
            self.lower(leaf, bound_of(deadline));
        }
    }

    #[inline(never)]
    fn lower(&mut self, mut node: usize, bound: u64) {
        while bound < self.nodes[node] {
            self.nodes[node] = bound;
            node = node.saturating_sub(1) / CHILDREN;
        }
    }

    /// Calls `renew`, in order, on each block whose bound is at most `bound`, for its new one.
    pub(super) fn sweep(&mut self, bound: u64, renew: &mut impl FnMut(usize) -> u64) {
        self.sweep_under(0, bound, renew);
    }

    fn sweep_under(&mut self, node: usize, bound: u64, renew: &mut impl FnMut(usize) -> u64) {
        let base = node * CHILDREN + 1;
        // A mask, so that which children are due costs no mispredicted branch.
        let bits =
            self.children(node).iter().rev().fold(0, |bits, &b| bits * 2 + u64::from(b <= bound));
        for child in (Word { base, bits }) {
            match child.checked_sub(self.first_leaf) {
                Some(block) => self.nodes[child] = renew(block),
                None => self.sweep_under(child, bound, renew),
            }
        }
        self.tighten(node);
    }

    #[inline]
    fn children(&self, node: usize) -> &[u64; CHILDREN] {
        let children = self.nodes.get(node * CHILDREN + 1..).and_then(<[u64]>::first_chunk);
        children.unwrap_or(&[NEVER; CHILDREN])
    }

    #[inline]
    fn tighten(&mut self, node: usize) {
        self.nodes[node] = self.children(node).iter().copied().fold(NEVER, u64::min);
    }

    pub(super) fn try_reserve(&mut self, blocks: Room) -> Result<(), TryReserveError> {
        blocks.map(|blocks| shape(blocks).len).reserve(&mut self.nodes)
    }

    /// Goes from `before` blocks to `after`. Growth rebuilds the tree only when it gains a level.
    pub(super) fn resize(&mut self, before: usize, after: usize) {
        let Shape { first_leaf, len } = shape(after);
        self.nodes.resize(len.max(self.nodes.len()), NEVER);
        if first_leaf != self.first_leaf || after < before {
            let kept = before.min(after);
            self.nodes.copy_within(self.first_leaf..self.first_leaf + kept, first_leaf);
            self.nodes.truncate(len);
            self.nodes[first_leaf + kept..].fill(NEVER);
            self.first_leaf = first_leaf;
            (0..first_leaf).rev().for_each(|node| self.tighten(node));
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        shrink_to(&mut self.nodes, 0);
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        copy_table(&mut self.nodes, &source.nodes);
        self.first_leaf = source.first_leaf;
    }

    pub(super) fn check(&self, blocks: usize) {
        assert_eq!(Shape { first_leaf: self.first_leaf, len: self.nodes.len() }, shape(blocks));
        for node in 0..self.first_leaf {
            assert!(self.children(node).iter().all(|&child| self.nodes[node] <= child));
        }
    }
}
