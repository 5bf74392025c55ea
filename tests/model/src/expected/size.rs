//! What growing, trimming, shrinking, unloading and replacing should do.

use serde_json::Value;

use super::saves::{prefab_of, slots_in};
use super::{Expected, Object, RETIRED, add};
use crate::ops::Recipe;
use crate::probe::Hook;

impl Expected {
    fn is_claimed(&self, slot: usize) -> bool {
        self.steps[slot] % 2 == 1 || self.is_lent(slot) || self.is_suspended(slot)
    }

    fn is_vacant(&self, slot: usize) -> bool {
        !self.is_claimed(slot) && self.steps[slot] != RETIRED
    }

    pub fn has_unloaded(&self) -> bool {
        self.objects.iter().any(|object| object.is_unloaded)
    }

    /// Takes the pool's word, from its save, for which vacant slots each prefab has. It must have as
    /// many as here.
    pub fn adopt(&mut self, state: &Value) {
        let count = state["slots"]["count"].as_u64().unwrap() as usize;
        assert!((count..self.objects.len()).all(|slot| !self.is_claimed(slot)));
        let steps = slots_in(&state["slots"]["steps"]);
        assert!(steps.into_iter().eq(self.steps.iter().map(|&steps| steps as usize)));
        self.objects.truncate(count);
        for slot in 0..count {
            self.objects[slot].is_unloaded = self.is_vacant(slot);
        }
        for saved in state["prefabs"].as_array().unwrap() {
            let prefab = prefab_of(saved);
            let mut free = slots_in(&saved["free"]);
            free.retain(|&slot| !self.is_lent(slot));
            assert_eq!(free.len(), self.states[&prefab].parked.len());
            for &slot in &free {
                assert!(self.objects[slot].is_unloaded, "slot {slot} is not vacant");
                self.objects[slot] = Object::new(prefab);
            }
            self.state(prefab).parked = free.into();
        }
    }

    /// Pops the prefab's next slot. While slots are open, that is any vacant one that the pool chose.
    pub(super) fn take_parked(&mut self, prefab: usize) -> usize {
        if let Some(slot) = self.chosen.pop_front().filter(|_| self.slots_are_open) {
            assert!(self.is_vacant(slot), "slot {slot} is not vacant");
            self.make_next(prefab, slot);
            self.objects[slot].is_known = false;
        }
        self.state(prefab).parked.pop_front().unwrap()
    }

    /// The prefab's next slot and a vacant one trade places, in whichever lists they are.
    pub(super) fn make_next(&mut self, prefab: usize, slot: usize) {
        let top = self.state(prefab).parked[0];
        for entry in self.states.values_mut().flat_map(|state| &mut state.parked) {
            if *entry == slot || *entry == top {
                *entry ^= slot ^ top;
            }
        }
        if self.objects[slot].is_unloaded || self.objects[slot].prefab != prefab {
            self.objects.swap(slot, top);
        }
        self.objects[slot].is_known &= !self.slots_are_open;
    }

    pub(super) fn count_built(&mut self, prefab: usize) {
        add(&mut self.state(prefab).counts.built, 1);
        self.call(Hook::Factory, prefab, 0);
    }

    pub(super) fn count_destroyed(&mut self, prefab: usize) {
        add(&mut self.state(prefab).counts.destroyed, 1);
        self.call(Hook::Destroy, prefab, 0);
    }

    /// Returns the objects built, which include any that only fill retired slots.
    pub(super) fn build(&mut self, prefab: usize, usable: usize) -> u64 {
        let goal = self.state(prefab).parked.len() + usable;
        let mut built = 0;
        while self.state(prefab).parked.len() < goal {
            let unloaded = self.objects.iter().position(|object| object.is_unloaded);
            self.build_at(prefab, unloaded.unwrap_or(self.objects.len()));
            built += 1;
        }
        built
    }

    pub(super) fn build_at(&mut self, prefab: usize, slot: usize) {
        self.objects.resize(self.objects.len().max(slot + 1), Object::new(prefab));
        self.steps.resize(self.steps.len().max(slot + 1), 0);
        self.objects[slot] = Object { is_known: !self.has_leftovers, ..Object::new(prefab) };
        self.count_built(prefab);
        if self.steps[slot] != RETIRED {
            self.state(prefab).parked.push_back(slot);
        }
    }

    pub(super) fn find_parked(&mut self, prefab: usize) -> bool {
        if self.state(prefab).parked.is_empty() {
            self.end_abandoned_loans();
        }
        !self.state(prefab).parked.is_empty()
    }

    pub(super) fn ensure_parked(&mut self, prefab: usize) {
        if self.find_parked(prefab) {
            return;
        }
        let built = self.build(prefab, self.policy(prefab).grow_by.min(self.room(prefab)).max(1));
        add(&mut self.state(prefab).counts.grown, built);
    }

    pub(super) fn usable(&self, prefab: usize) -> usize {
        self.states[&prefab].parked.len() + self.taken(prefab)
    }

    /// The objects that a prefab may still build.
    fn room(&self, prefab: usize) -> usize {
        self.policy(prefab).limit.unwrap_or(usize::MAX).saturating_sub(self.usable(prefab))
    }

    pub fn prewarm(&mut self, prefab: usize, count: usize) -> bool {
        self.wake(prefab);
        self.end_abandoned_loans();
        let fits = count <= self.room(prefab);
        if fits {
            self.build(prefab, count);
        }
        fits
    }

    pub fn refill(&mut self) {
        self.end_abandoned_loans();
        for prefab in self.prefabs.clone() {
            let stats = self.stats(Some(prefab));
            self.build(
                prefab,
                self.policy(prefab).prewarm.saturating_sub(self.taken(prefab) + stats.parked),
            );
        }
    }

    /// Destroys all but `keep` of a prefab's parked objects, and returns whether there were more.
    fn destroy_parked(&mut self, prefab: usize, keep: usize) -> bool {
        let parked = &mut self.state(prefab).parked;
        let surplus = parked.split_off(keep.min(parked.len()));
        for &slot in &surplus {
            self.objects[slot].is_unloaded = true;
            self.count_destroyed(prefab);
        }
        !surplus.is_empty()
    }

    pub fn unload(&mut self, prefab: usize) {
        self.end_abandoned_loans();
        self.destroy_parked(prefab, 0);
    }

    pub fn trim(&mut self, keep: usize) {
        self.end_abandoned_loans();
        while let Some(&Object { prefab, is_unloaded, .. }) = self.objects.last() {
            let last = self.objects.len() - 1;
            if self.is_claimed(last) || !is_unloaded && self.stats(None).parked <= keep {
                break;
            }
            self.objects.pop();
            if !is_unloaded {
                self.state(prefab).parked.retain(|&other| other != last);
                self.count_destroyed(prefab);
            }
        }
    }

    /// `state` is the pool's save after its own shrink, unless it has no prefab.
    pub fn shrink(&mut self, state: Option<&Value>) {
        self.has_leftovers &= self.has_unloaded();
        let Some(state) = state else { return };
        self.end_abandoned_loans();
        let mut has_changed = self.has_unloaded();
        for prefab in self.prefabs.clone() {
            let keep = self.policy(prefab).prewarm.saturating_sub(self.taken(prefab));
            has_changed |= self.destroy_parked(prefab, keep);
        }
        for slot in state["slots"]["count"].as_u64().unwrap() as usize..self.objects.len() {
            if self.steps[slot] == RETIRED {
                self.count_destroyed(self.objects[slot].prefab);
                has_changed = true;
            }
        }
        if has_changed {
            self.adopt(state);
        }
        let is_held_up =
            self.objects.len().checked_sub(1).is_some_and(|last| self.is_claimed(last));
        assert!(
            is_held_up || !self.has_unloaded(),
            "only a slot that is in use keeps the pool long"
        );
    }

    /// `state` is the pool's save after its own replacement.
    pub fn replace(&mut self, prefab: usize, recipe: Recipe, state: &Value) {
        if self.is_dormant(prefab) {
            self.register(prefab, recipe);
            return self.state(prefab).note_replacement();
        }
        self.release_all(Some(prefab));
        self.unload(prefab);
        // What it still has is retired or lent.
        for slot in 0..self.objects.len() {
            if self.objects[slot].prefab == prefab && !self.objects[slot].is_unloaded {
                self.objects[slot] = Object::new(prefab);
                self.count_built(prefab);
                self.count_destroyed(prefab);
            }
        }
        self.state(prefab).recipe = recipe;
        self.state(prefab).tuned = None;
        self.state(prefab).note_replacement();
        self.build(prefab, recipe.policy().prewarm);
        self.adopt(state);
        self.has_leftovers |= self.has_unloaded();
        self.had_leftovers |= self.has_leftovers;
    }

    /// The slots of the objects that a prefab's statistics count as parked.
    pub fn parked_or_lent(&self, prefab: usize) -> Vec<usize> {
        let is_parked = |&slot: &usize| {
            self.states[&prefab].parked.contains(&slot)
                || self.is_lent(slot) && self.objects[slot].prefab == prefab
        };
        (0..self.objects.len()).filter(is_parked).collect()
    }

    /// What dropping the pool does.
    pub fn destroy_all(&mut self) {
        self.release_all(None);
        self.has_dropped_copies |= self.may_have_copies;
        for object in std::mem::take(&mut self.objects).iter().filter(|own| !own.is_unloaded) {
            self.call(Hook::Destroy, object.prefab, 0);
        }
    }
}
