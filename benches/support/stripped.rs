//! A pool's arrays with nothing around them: no options, limit, counts, retirement or panic guards.

use super::objects::{Birth, Object, Plain};
use super::stores::Store;

pub struct Stripped {
    objects: Vec<Plain>,
    generations: Vec<u32>,
    live: Vec<u64>,
    free: Vec<u32>,
}

impl Stripped {
    fn live_slots(&self) -> Vec<u32> {
        (0..self.objects.len() as u32)
            .filter(|&slot| self.generations[slot as usize] % 2 == 1)
            .collect()
    }
}

/// Only spawns and releases are tuned, since only churn and bursts are measured.
impl Store for Stripped {
    const NAME: &str = "stripped";
    type Key = (u32, u32);

    fn sized(capacity: usize) -> Self {
        Self {
            objects: vec![Plain::default(); capacity],
            generations: vec![0; capacity],
            live: vec![0; capacity.div_ceil(64)],
            free: (0..capacity as u32).rev().collect(),
        }
    }
    #[inline(always)]
    fn spawn(&mut self, birth: Birth) -> (u32, u32) {
        let slot = self.free.pop().unwrap() as usize;
        let generation = self.generations[slot] | 1;
        self.generations[slot] = generation;
        self.live[slot / 64] |= 1 << (slot % 64);
        self.objects[slot].refill(birth);
        (slot as u32, generation)
    }
    #[inline(always)]
    fn release(&mut self, (slot, generation): (u32, u32)) {
        if let Some(own) = self.generations.get_mut(slot as usize).filter(|own| **own == generation)
        {
            *own = generation.wrapping_add(1);
            self.live[slot as usize / 64] ^= 1 << (slot % 64);
            self.free.push(slot);
        }
    }
    fn release_all(&mut self) {
        self.generations.iter_mut().for_each(|own| *own = own.wrapping_add(1) & !1);
        self.live.fill(0);
        self.free.clear();
        self.free.extend((0..self.objects.len() as u32).rev());
    }
    fn retain(&mut self, mut keep: impl FnMut(&mut Plain) -> bool) {
        for slot in self.live_slots() {
            if !keep(&mut self.objects[slot as usize]) {
                self.release((slot, self.generations[slot as usize]));
            }
        }
    }
    fn bodies(&mut self) -> impl Iterator<Item = &mut Plain> {
        let slots = self.objects.iter_mut().zip(&self.generations);
        slots.filter(|(_, generation)| *generation % 2 == 1).map(|(object, _)| object)
    }
    fn sum_ids(&mut self, keys: &[(u32, u32)]) -> u64 {
        let live = keys
            .iter()
            .filter(|&&(slot, generation)| self.generations[slot as usize] == generation);
        live.map(|&(slot, _)| u64::from(self.objects[slot as usize].id)).sum()
    }
}
