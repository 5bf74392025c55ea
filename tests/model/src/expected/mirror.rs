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
    ) -> Result<Option<u32>, SpawnAtError<u64>> {
        // A refusal changes nothing, not even a prefab that is dormant.
        let mut awake = self.clone();
        awake.wake(prefab);
        awake.admit(prefab, handle)?;
        *self = awake;
        self.end_abandoned_loans();
        self.give_back(handle as u32 as usize);
        Ok(self.place(prefab, handle, value))
    }

    fn admit(&self, prefab: usize, handle: u64) -> Result<(), SpawnAtError<u64>> {
        if self.is_pending(handle) {
            return Err(SpawnAtError::Occupied { holder: handle });
        }
        let (slot, steps) =
            (handle as u32 as usize, ((handle >> 32) as u32).wrapping_sub(self.origin));
        let (current, gap) =
            (self.steps.get(slot).copied().unwrap_or(0), slot.saturating_sub(self.objects.len()));
        match slot {
            0xffff_ffff => return Err(SpawnAtError::Null),
            _ if steps > RETIRED || slot == 0xffff_fffe => return Err(SpawnAtError::Foreign),
            _ if self.is_suspended(slot) && steps < current - 1 => return Err(SpawnAtError::Stale),
            _ if self.is_suspended(slot) => {
                return Err(SpawnAtError::Occupied { holder: self.suspended_handle(slot) });
            }
            _ if current == RETIRED => return Err(SpawnAtError::Retired),
            _ if steps < current => return Err(SpawnAtError::Stale),
            _ if current % 2 == 1 => {
                return Err(SpawnAtError::Occupied { holder: self.handle(slot) });
            }
            _ if gap > MAX_GAP => return Err(SpawnAtError::TooFar { gap, max_gap: MAX_GAP }),
            _ => {}
        }
        if self.refuses(prefab) {
            let limit = self.policy(prefab).limit.unwrap();
            return Err(SpawnAtError::Full { prefab: NAMES[prefab].into(), limit });
        }
        Ok(())
    }

    /// Spawns at a handle that will not be refused.
    pub(super) fn place(&mut self, prefab: usize, handle: u64, value: u32) -> Option<u32> {
        let slot = handle as u32 as usize;
        for new in self.objects.len()..=slot {
            let maker = if new == slot { prefab } else { self.prefabs[0] };
            self.build_at(maker, new);
            add(&mut self.state(maker).counts.grown, 1);
        }
        self.recycle_if_full(prefab);
        let takes_over = !self.find_parked(prefab) && !self.objects[slot].is_unloaded;
        if !takes_over {
            self.ensure_parked(prefab);
        }

        if takes_over {
            let loser = self.state(self.objects[slot].prefab);
            loser
                .parked
                .swap_remove_back(loser.parked.iter().position(|&own| own == slot).unwrap());
            self.count_destroyed(self.objects[slot].prefab);
            self.build_at(prefab, slot);
            add(&mut self.state(prefab).counts.grown, 1);
        }
        self.make_next(prefab, slot);
        self.steps[slot] = ((handle >> 32) as u32).wrapping_sub(self.origin) - 1;
        let (issued, found) = self.spawn(prefab, value, true).unwrap();
        assert_eq!(issued, handle);
        found
    }
}
