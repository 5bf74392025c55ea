//! A heap of slots in a slice, with the lowest first.
//!
//! A node has eight children and there are fewer than 2³² slots, so it is at most eleven deep.

const CHILDREN: usize = 8;

/// Puts `slot` in a heap whose last entry is new.
pub(super) fn insert_last(heap: &mut [u32], slot: u32) {
    let mut hole = heap.len() - 1;
    while hole > 0 && heap[parent(hole)] > slot {
        heap[hole] = heap[parent(hole)];
        hole = parent(hole);
    }
    heap[hole] = slot;
}

/// Puts `slot` in place of the lowest. An empty heap stays empty.
pub(super) fn replace_lowest(heap: &mut [u32], slot: u32) {
    let mut hole = 0;
    while let Some(child) = lowest_child(heap, hole).filter(|&child| heap[child] < slot) {
        heap[hole] = heap[child];
        hole = child;
    }
    if let Some(entry) = heap.get_mut(hole) {
        *entry = slot;
    }
}

pub(super) fn check(heap: &[u32]) {
    assert!(
        (1..heap.len()).all(|node| heap[parent(node)] < heap[node]),
        "the heap is out of order"
    );
}

fn parent(node: usize) -> usize {
    (node - 1) / CHILDREN
}

fn lowest_child(heap: &[u32], node: usize) -> Option<usize> {
    let first = node.checked_mul(CHILDREN)? + 1;
    (first..heap.len()).take(CHILDREN).min_by_key(|&child| heap[child])
}
