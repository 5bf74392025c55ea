//! What growing, trimming, shrinking and unloading should do.

use super::{Expected, Object, RETIRED, add};
use crate::probe::Hook;

impl Expected {
    pub(super) fn is_vacant(&self, slot: usize) -> bool {
        !self.is_claimed(slot) && self.steps[slot] != RETIRED
    }

    fn is_claimed(&self, slot: usize) -> bool {
        self.steps[slot] % 2 == 1 || self.is_lent(slot) || self.is_suspended(slot)
    }

    pub(super) fn is_above_ceiling(&self, slot: usize) -> bool {
        self.ceiling.is_some_and(|ceiling| slot >= ceiling)
    }

    pub(super) fn parked_slots(&self, prefab: Option<usize>) -> Vec<usize> {
        let is_parked = |&slot: &usize| {
            let Object { prefab: own, is_unloaded, .. } = self.objects[slot];
            self.is_vacant(slot) && !is_unloaded && prefab.is_none_or(|prefab| prefab == own)
        };
        (0..self.objects.len()).filter(is_parked).collect()
    }

    /// Moves a parked object above the ceiling into the lowest vacant slot there, which it returns.
    pub(super) fn lower(&mut self, slot: usize) -> usize {
        let Some(ceiling) = self.ceiling.filter(|&ceiling| slot >= ceiling) else { return slot };
        self.end_abandoned_loans();
        let lowest = (ceiling..).find(|&slot| self.is_vacant(slot)).unwrap();
        self.objects.swap(slot, lowest);
        self.ceiling = Some(lowest + 1).filter(|&ceiling| ceiling < self.objects.len());
        lowest
    }

    /// Returns the objects built, which include any that only fill retired slots.
    pub(super) fn build(&mut self, prefab: usize, usable: usize) -> u64 {
        let (goal, mut built) = (self.state(prefab).parked.len() + usable, 0);
        while self.state(prefab).parked.len() < goal {
            let unloaded = self.objects.iter().position(|object| object.is_unloaded);
            self.build_at(prefab, unloaded.unwrap_or(self.objects.len()));
            built += 1;
        }
        built
    }

    pub(super) fn build_at(&mut self, prefab: usize, slot: usize) {
        if slot == self.objects.len() {
            let nothing = Object { is_placeholder: true, ..Object::new(prefab) };
            self.objects.push(self.leftovers.pop_front().unwrap_or(nothing));
            self.steps.resize(self.steps.len().max(slot + 1), 0);
        }
        if self.objects[slot].is_placeholder || self.objects[slot].prefab != prefab {
            self.calls.push((Hook::Factory, prefab, 0));
            self.call(Hook::Destroy, slot);
            self.objects[slot].value = 0;
        }
        self.objects[slot] = Object { value: self.objects[slot].value, ..Object::new(prefab) };
        add(&mut self.state(prefab).counts.built, 1);
        if self.steps[slot] != RETIRED {
            let slot = self.lower(slot);
            self.state(prefab).parked.push_back(slot);
        }
    }

    /// Lists an object of the prefab if none is listed and it has one, and says whether one then is.
    pub(super) fn find_parked(&mut self, prefab: usize) -> bool {
        if self.state(prefab).parked.is_empty() {
            self.end_abandoned_loans();
        }
        let set_aside = self.parked_slots(Some(prefab)).first().copied();
        if let Some(set_aside) = set_aside.filter(|_| self.state(prefab).parked.is_empty()) {
            let slot = self.lower(set_aside);
            self.state(prefab).parked.push_front(slot);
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
        self.parked_slots(Some(prefab)).len() + self.taken(prefab)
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

    /// Returns the unloaded slots whose objects have run `on_destroy`, and have yet to be dropped.
    pub(super) fn destroy_leftovers_of(&mut self, prefab: usize) -> Vec<usize> {
        let is_own = |object: &Object| object.prefab == prefab && !object.is_placeholder;
        let mut kept = 0;
        for place in 0..self.leftovers.len() {
            if !is_own(&self.leftovers[place]) {
                self.leftovers.swap(place, kept);
                kept += 1;
            }
        }
        self.leftovers
            .split_off(kept)
            .iter()
            .for_each(|object| self.call_on(Hook::Destroy, object));
        let outdated = Vec::from_iter(
            (0..self.objects.len())
                .filter(|&slot| self.objects[slot].is_unloaded && is_own(&self.objects[slot])),
        );
        outdated.iter().for_each(|&slot| self.call(Hook::Destroy, slot));
        outdated
    }

    pub(super) fn unlist(&mut self, prefab: usize) {
        self.end_abandoned_loans();
        for slot in self.parked_slots(Some(prefab)) {
            self.objects[slot].is_unloaded = true;
            add(&mut self.state(prefab).counts.destroyed, 1);
        }
        self.state(prefab).parked.clear();
    }

    pub fn unload(&mut self, prefab: usize) {
        self.unlist(prefab);
        let unloaded = self.objects.iter_mut().filter(|object| object.is_unloaded);
        let mut destroyed = Vec::new();
        for object in unloaded.chain(&mut self.leftovers) {
            if object.prefab == prefab && !object.is_placeholder {
                destroyed.push(object.clone());
                object.is_placeholder = true;
                self.has_default = true;
            }
        }
        destroyed.iter().for_each(|object| self.call_on(Hook::Destroy, object));
    }

    pub fn trim(&mut self, keep: usize) {
        self.end_abandoned_loans();
        let (mut end, parked) = (self.objects.len(), self.parked_slots(None));
        let lent = self.stats(None).parked - parked.len();
        while end > 0
            && !self.is_claimed(end - 1)
            && (parked.iter().filter(|&&slot| slot < end).count() + lent > keep
                || self.objects[end - 1].is_unloaded)
        {
            end -= 1;
        }
        if end < self.objects.len() {
            self.truncate(end);
        }
    }

    pub fn shrink(&mut self) {
        self.end_abandoned_loans();
        let to_keep = |pool: &Self, prefab: usize| {
            pool.policy(prefab).prewarm.saturating_sub(pool.taken(prefab))
        };
        let Some(&last) = self.steps[..self.objects.len()].last() else {
            return self.destroy_from(0);
        };
        let has_holes = self.objects.iter().any(|object| object.is_unloaded);
        let has_work = self.states.iter().any(|(&n, own)| own.parked.len() > to_keep(self, n))
            || match (self.is_claimed(self.objects.len() - 1), self.ceiling) {
                (true, None) => has_holes,
                (true, Some(_)) => false,
                (false, ceiling) => has_holes || ceiling.is_some() || last == RETIRED,
            };
        if !has_work {
            return self.destroy_from(self.objects.len());
        }
        self.ceiling = Some(0);
        self.states.values_mut().for_each(|own| own.parked.clear());
        for slot in self.parked_slots(None) {
            let prefab = self.objects[slot].prefab;
            if self.state(prefab).parked.len() < to_keep(self, prefab) {
                let slot = self.lower(slot);
                self.state(prefab).parked.push_back(slot);
            }
        }
        let claimed = (0..self.objects.len()).rfind(|&slot| self.is_claimed(slot));
        self.truncate(
            self.ceiling.unwrap_or(self.objects.len()).max(claimed.map_or(0, |last| last + 1)),
        );
    }

    pub(super) fn truncate(&mut self, end: usize) {
        for slot in end..self.objects.len() {
            let Object { prefab, is_unloaded, .. } = self.objects[slot];
            if !is_unloaded {
                self.state(prefab).parked.retain(|&other| other != slot);
                add(&mut self.state(prefab).counts.destroyed, 1);
            }
        }
        self.destroy_from(end);
        let has_holes = self.objects.iter().any(|object| object.is_unloaded);
        let has_spare = |ceiling| has_holes || (ceiling..end).any(|slot| self.is_vacant(slot));
        self.ceiling = self.ceiling.filter(|&ceiling| ceiling < end && has_spare(ceiling));
    }

    pub fn destroy_from(&mut self, first: usize) {
        (first..self.objects.len()).for_each(|slot| self.call(Hook::Destroy, slot));
        self.objects.truncate(first);
        std::mem::take(&mut self.leftovers).iter().for_each(|own| self.call_on(Hook::Destroy, own));
    }

    /// A pool that is copied over keeps the default that it knew.
    pub fn remember_default_of(&mut self, old: &Self) {
        self.has_default |= old.has_default;
    }
}
