//! The strongest pool that a user can write by hand: generations beside objects that stay in place.

use super::objects::{Birth, Object, Plain};
use super::stores::Store;

struct Slot<O> {
    /// Odd while live.
    generation: u32,
    object: O,
}

pub struct HandWritten<O> {
    slots: Vec<Slot<O>>,
    free: Vec<u32>,
    /// No slot from here on is live or on the list, so passes stop here.
    used: usize,
}

impl<O: Object> Store for HandWritten<O> {
    const NAME: &str = "hand-written";
    type Key = (u32, u32);

    fn sized(capacity: usize) -> Self {
        let slots = (0..capacity).map(|_| Slot { generation: 0, object: O::spare() }).collect();
        Self { slots, free: Vec::with_capacity(capacity), used: 0 }
    }
    #[inline(always)]
    fn spawn(&mut self, birth: Birth) -> (u32, u32) {
        let index = self.free.pop().unwrap_or_else(|| {
            self.used += 1;
            self.used as u32 - 1
        });
        let slot = &mut self.slots[index as usize];
        slot.generation = slot.generation.wrapping_add(1);
        slot.object.refill(birth);
        (index, slot.generation)
    }
    #[inline(always)]
    fn release(&mut self, (index, generation): (u32, u32)) {
        let slot = self.slots.get_mut(index as usize);
        if let Some(slot) = slot.filter(|slot| slot.generation == generation) {
            slot.generation = generation.wrapping_add(1);
            self.free.push(index);
        }
    }
    fn release_all(&mut self) {
        for slot in &mut self.slots[..self.used] {
            slot.generation = slot.generation.wrapping_add(slot.generation % 2);
        }
        self.free.clear();
        self.used = 0;
    }
    fn retain(&mut self, mut keep: impl FnMut(&mut Plain) -> bool) {
        for (slot, index) in self.slots[..self.used].iter_mut().zip(0..) {
            if slot.generation % 2 == 1 && !keep(slot.object.body_mut()) {
                slot.generation = slot.generation.wrapping_add(1);
                self.free.push(index);
            }
        }
    }
    fn bodies(&mut self) -> impl Iterator<Item = &mut Plain> {
        let live = self.slots[..self.used].iter_mut().filter(|slot| slot.generation % 2 == 1);
        live.map(|slot| slot.object.body_mut())
    }
    fn sum_ids(&mut self, keys: &[(u32, u32)]) -> u64 {
        let get = |&(index, generation): &(u32, u32)| {
            self.slots.get(index as usize).filter(|slot| slot.generation == generation)
        };
        keys.iter().filter_map(get).map(|slot| u64::from(slot.object.body().id)).sum()
    }
}
