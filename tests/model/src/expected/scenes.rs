//! What replacing a prefab should do.

use super::{Expected, Object, add};
use crate::ops::Recipe;
use crate::probe::Hook;

impl Expected {
    pub fn replace(&mut self, prefab: usize, recipe: Recipe) {
        if self.is_dormant(prefab) {
            return self.register(prefab, recipe);
        }
        self.release_all(Some(prefab));
        self.unlist(prefab);
        self.truncate(
            self.objects.iter().rposition(|own| !own.is_unloaded).map_or(0, |last| last + 1),
        );
        let outdated = self.destroy_leftovers_of(prefab);
        // What it still has is retired or lent.
        for slot in 0..self.objects.len() {
            if self.objects[slot].prefab == prefab && !self.objects[slot].is_unloaded {
                self.calls.push((Hook::Factory, prefab, 0));
                self.call(Hook::Destroy, slot);
                self.objects[slot] = Object::new(prefab);
                add(&mut self.state(prefab).counts.built, 1);
                add(&mut self.state(prefab).counts.destroyed, 1);
            }
        }
        self.state(prefab).recipe = recipe;
        self.state(prefab).policy = recipe.policy();
        for slot in outdated {
            self.objects[slot] = Object { is_unloaded: true, ..Object::new(prefab) };
            self.call(Hook::Factory, slot);
        }
        self.build(prefab, recipe.policy().prewarm);
    }

    /// The slots of the objects that a prefab's statistics count as parked.
    pub fn parked_or_lent(&self, prefab: usize) -> Vec<usize> {
        let lent = (0..self.objects.len())
            .filter(|&slot| self.is_lent(slot) && self.objects[slot].prefab == prefab);
        let mut slots = Vec::from_iter(lent.chain(self.parked_slots(Some(prefab))));
        slots.sort_unstable();
        slots
    }
}
