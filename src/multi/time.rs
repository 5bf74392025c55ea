//! Expiry across pools.

use core::any::{Any, TypeId};
use core::cmp::{Ordering, Reverse};

use super::directory::{Directory, Entry};
use super::{AnyHandle, MultiPool};
use crate::prefab::Cause;

/// The object that expires next in one pool.
#[derive(Clone, Copy)]
pub(super) struct Due {
    handle: AnyHandle,
    overdue: u64,
}

impl Due {
    fn of(entry: &mut Entry) -> Option<Self> {
        let archetype = entry.archetype();
        let ledger = entry.pool.untyped().into_ledger();
        let raw = ledger.next_due()?;
        let overdue = ledger.now() - ledger.deadline(raw.index())?;
        Some(Self { handle: AnyHandle { raw, archetype }, overdue })
    }

    fn archetype(self) -> TypeId {
        self.handle.archetype
    }

    /// Orders expiry by nothing that a later build of a game could rearrange.
    fn order(self, other: Self, directory: &Directory) -> Ordering {
        let rank = |due: Self| (Reverse(due.overdue), due.handle.raw.index());
        let prefab = |due: Self| {
            let ledger = directory.get(due.archetype())?.pool.ledger();
            Some(ledger.name(ledger.owner(due.handle.raw.index())))
        };
        rank(self).cmp(&rank(other)).then_with(|| prefab(self).cmp(&prefab(other)))
    }
}

/// # Time
impl MultiPool {
    /// [`Pool::advance`](crate::Pool::advance) on every pool at once. Each has a clock of its own.
    ///
    /// `on_expire` sees the longest overdue object first, whichever pool it is in. Ties go to the
    /// lower slot, and then to the prefab whose name sorts first.
    ///
    /// Cost: O(archetypes), and for each object that expires O(pools that have something due).
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32).lifetime(60))?;
    /// pools.spawn(coin, |_| {})?;
    ///
    /// let mut lost = 0;
    /// pools.advance(60, |_, object| lost += object.downcast_ref::<u32>().unwrap_or(&0));
    /// assert_eq!(lost, 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn advance(&mut self, ticks: u64, mut on_expire: impl FnMut(AnyHandle, &mut dyn Any)) {
        self.advance_dyn(ticks, &mut on_expire);
    }

    fn advance_dyn(&mut self, ticks: u64, on_expire: &mut dyn FnMut(AnyHandle, &mut dyn Any)) {
        let Self { directory, due, .. } = self;
        due.clear();
        for entry in directory.entries_mut() {
            entry.pool.untyped().into_ledger().advance(ticks);
            due.extend(Due::of(entry));
        }
        while let Some(first) = (0..due.len()).min_by(|&a, &b| due[a].order(due[b], directory)) {
            let handle = due[first].handle;
            let Some(entry) = directory.get_mut(handle.archetype) else { return };
            on_expire(handle, entry.pool.object_mut(handle.raw));
            entry.pool.untyped().release_slot(handle.raw.index(), Cause::Expired);
            match Due::of(entry) {
                Some(next) => due[first] = next,
                None => _ = due.remove(first),
            }
        }
    }
}
