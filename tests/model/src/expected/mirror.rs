//! What a spawn at a given handle should do.

use spawnpool::SpawnAtError;

use super::{Expected, RETIRED, add};
use crate::ops::{MAX_GAP, NAMES};

impl Expected {
    /// Returns the value that `init` finds.
    pub fn spawn_at(
        &mut self,
        prefab: usize,
        handle: u64,
        value: u32,
    ) -> Result<u32, SpawnAtError<u64>> {
        let (slot, steps) =
            (handle as u32 as usize, ((handle >> 32) as u32).wrapping_sub(self.origin));
        let (current, gap) =
            (self.steps.get(slot).copied().unwrap_or(0), slot.saturating_sub(self.objects.len()));
        match slot {
            0xffff_ffff => return Err(SpawnAtError::Null),
            _ if steps > RETIRED || slot == 0xffff_fffe => return Err(SpawnAtError::Foreign),
            _ if current == RETIRED => return Err(SpawnAtError::Retired),
            _ if steps < current => return Err(SpawnAtError::Stale),
            _ if current % 2 == 1 => {
                return Err(SpawnAtError::Occupied { holder: self.handle(slot) });
            }
            _ if gap > MAX_GAP => return Err(SpawnAtError::TooFar { gap, max_gap: MAX_GAP }),
            _ => self.wake(prefab),
        }
        if self.refuses(prefab) {
            let limit = self.policy(prefab).limit.unwrap();
            return Err(SpawnAtError::Full { prefab: NAMES[prefab].into(), limit });
        }
        self.recall_loans();
        Ok(self.place(prefab, handle, value))
    }

    /// Spawns at a handle that will not be refused.
    pub(super) fn place(&mut self, prefab: usize, handle: u64, value: u32) -> u32 {
        let slot = handle as u32 as usize;
        for new in self.objects.len()..=slot {
            self.build_at(prefab, new);
            add(&mut self.state(prefab).counts.grown, 1);
        }
        if self.is_full(prefab) {
            self.recycle(self.states[&prefab].oldest_first[0]);
        }
        self.ensure_parked(prefab);

        if let Some(ceiling) = self.ceiling.take_if(|ceiling| slot >= *ceiling) {
            for spare in (ceiling..self.objects.len()).rev() {
                if self.is_vacant(spare) && !self.objects[spare].is_unloaded {
                    self.state(self.objects[spare].prefab).parked.push_front(spare);
                }
            }
        }
        // The prefab's next slot and this one trade places, in whichever lists they are.
        let top = self.state(prefab).parked[0];
        for entry in self.states.values_mut().flat_map(|state| &mut state.parked) {
            *entry = if *entry == slot {
                top
            } else if *entry == top {
                slot
            } else {
                *entry
            };
        }
        if self.objects[slot].is_unloaded || self.objects[slot].prefab != prefab {
            self.objects.swap(slot, top);
        }
        self.steps[slot] = ((handle >> 32) as u32).wrapping_sub(self.origin) - 1;
        let (issued, found) = self.spawn(prefab, value, true).unwrap();
        assert_eq!(issued, handle);
        found
    }
}
