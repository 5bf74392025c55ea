//! What a checksum should see.

use std::collections::{BTreeMap, BTreeSet};

use spawnpool::Policy;

use super::Expected;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InPlay {
    pub handle: u64,
    prefab: usize,
    pub value: u32,
    pub is_suspended: bool,
    /// Its deadline, or the ticks that it has left if it is suspended.
    timer: Option<u64>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Game {
    pub objects: BTreeSet<InPlay>,
    /// Prefabs and live handles. A prefab that keeps no ages has them in slot order.
    pub oldest_first: Vec<(usize, u64)>,
    pub clock: u64,
    pub policies: BTreeMap<usize, Policy>,
}

impl Expected {
    pub fn game(&self) -> Game {
        let describe = |slot: usize, handle, is_suspended, timer| {
            let object = &self.objects[slot];
            InPlay { handle, prefab: object.prefab, value: object.value, is_suspended, timer }
        };
        let mut game = Game::default();
        for slot in self.live() {
            game.objects.insert(describe(
                slot,
                self.handle(slot),
                false,
                self.objects[slot].deadline,
            ));
        }
        for (&slot, &ticks_left) in &self.suspended {
            game.objects.insert(describe(slot, self.suspended_handle(slot), true, ticks_left));
        }
        for prefab in BTreeSet::from_iter(self.prefabs.iter().copied()) {
            let mut slots = self.states[&prefab].oldest_first.clone();
            if self.oldest_first(prefab).is_none() {
                slots.sort_unstable();
            }
            game.oldest_first.extend(slots.into_iter().map(|slot| (prefab, self.handle(slot))));
            game.policies.extend(self.states[&prefab].tuned.map(|policy| (prefab, policy)));
            game.clock = self.now;
        }
        game
    }
}
