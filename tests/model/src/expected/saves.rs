//! What a load should do.

use serde_json::Value;
use spawnpool::{Cause, Policy, WhenFull};

use super::{Expected, Object, PrefabModel, RETIRED, add};
use crate::ops::NAMES;
use crate::probe::Hook;

pub(super) fn prefab_of(saved: &Value) -> usize {
    NAMES.iter().position(|name| saved["name"] == *name).unwrap()
}

pub fn slots_in(list: &Value) -> Vec<usize> {
    list.as_array().unwrap().iter().map(|slot| slot.as_u64().unwrap() as usize).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Rewind,
    /// Of a checkpoint, whose pools go by their places.
    Load,
    /// Of bytes, whose pools go by their prefabs' names.
    Restore,
}

impl Expected {
    /// Whether this pool's prefabs and limits allow it to take on `saved`.
    pub fn can_take(&self, saved: &Self, way: Way) -> bool {
        saved.prefabs.iter().all(|&prefab| {
            let (theirs, taken) = (&saved.states[&prefab], saved.taken(prefab));
            let Some(own) = self.states.get(&prefab) else {
                return way != Way::Rewind && taken == 0;
            };
            let policy = theirs.tuned.unwrap_or(own.recipe.policy());
            let recycles = way != Way::Rewind && policy.when_full == WhenFull::RecycleOldest;
            let must_stay = taken - if recycles { theirs.oldest_first.len() } else { 0 };
            policy.limit.is_none_or(|limit| must_stay <= limit)
                && (way != Way::Rewind || !own.was_replaced_since(theirs))
        })
    }

    /// Whether this pool of a multi-pool takes on the generations of `saved`, which fits.
    pub fn takes(&self, saved: &Self, way: Way) -> bool {
        saved.prefabs.iter().any(|prefab| self.known.contains(prefab))
            || way == Way::Load && !self.prefabs.is_empty()
    }

    /// The handles of the live and the suspended objects in `slots`.
    fn holders(&self, slots: impl Iterator<Item = usize>) -> Vec<u64> {
        let holder = |slot| match self.is_suspended(slot) {
            true => Some(self.suspended_handle(slot)),
            false => (self.steps[slot] % 2 == 1).then(|| self.handle(slot)),
        };
        slots.filter_map(holder).collect()
    }

    /// Records the events that take a reader from `earlier` to this, which `saved` has listed.
    fn announce(&mut self, earlier: &Self, saved: Option<&Self>, way: Way) {
        let before = earlier.holders(0..earlier.objects.len());
        let after = saved.map_or_else(Vec::new, |saved| saved.holders(saved.object_slots()));
        let stays =
            |handle: &u64| way == Way::Rewind && before.contains(handle) && after.contains(handle);
        let gone = before.iter().map(|&handle| (handle, Some(Cause::Released)));
        let events = gone.chain(after.iter().map(|&handle| (handle, None)));
        let is_recording = self.is_recording;
        self.events.extend(events.filter(|(handle, _)| is_recording && !stays(handle)));
    }

    /// The slots in use, in the order of a save.
    fn object_slots(&self) -> impl Iterator<Item = usize> {
        let of = move |prefab| move |&slot: &usize| self.objects[slot].prefab == prefab;
        let by_slot = move |prefab| self.live().into_iter().filter(of(prefab)).collect();
        let live = self
            .prefabs
            .iter()
            .flat_map(move |&own| self.oldest_first(own).unwrap_or_else(|| by_slot(own)));
        live.chain(
            self.prefabs
                .iter()
                .flat_map(move |&own| self.suspended.keys().copied().filter(of(own))),
        )
    }

    /// Leaves out the prefabs that `build` does not know.
    fn drop_unknown(&mut self, build: &Self) {
        let is_gone = |prefab: &usize| !build.known.contains(prefab);
        if !self.prefabs.iter().any(is_gone) {
            return;
        }
        self.prefabs.retain(|prefab| !is_gone(prefab));
        let Some(&heir) = self.prefabs.first() else {
            self.peak = 0;
            return self.objects.clear();
        };
        for (object, &steps) in self.objects.iter_mut().zip(&self.steps) {
            if is_gone(&object.prefab) && !object.is_unloaded {
                (object.prefab, object.is_unloaded) = (heir, steps != RETIRED);
                add(
                    &mut self.states.get_mut(&heir).unwrap().counts.built,
                    (steps == RETIRED).into(),
                );
            }
        }
        while self.objects.pop_if(|last| last.is_unloaded).is_some() {}
        let peaks = self.prefabs.iter().map(|prefab| self.states[prefab].counts.peak);
        self.peak = self.peak.min(peaks.sum());
    }

    /// This pool's settings, with nothing registered.
    fn emptied(&self) -> Self {
        Self {
            known: self.known.clone(),
            states: self.states.iter().map(|(&prefab, own)| (prefab, own.emptied())).collect(),
            is_recording: self.is_recording,
            events: self.events.clone(),
            seed: self.seed,
            waiting: self.waiting.clone(),
            records_callers: self.records_callers,
            had_leftovers: self.had_leftovers,
            ..Self::default()
        }
    }

    /// The part of `saved` that a save holds, with this pool's settings.
    fn as_saved(&self, saved: Option<&Self>) -> Self {
        let mut pool = self.emptied();
        let Some(mut saved) =
            saved.filter(|saved| !saved.prefabs.is_empty() || !saved.steps.is_empty()).cloned()
        else {
            return pool;
        };
        saved.void_loans();
        saved.now *= u64::from(!saved.prefabs.is_empty());
        saved.drop_unknown(self);
        for &prefab in &saved.prefabs {
            let PrefabModel { parked, oldest_first, counts, tuned, replacements, .. } =
                saved.states[&prefab].clone();
            let own = pool.state(prefab);
            *own = PrefabModel { parked, oldest_first, counts, tuned, replacements, ..own.clone() };
            // A save has the ages of only those prefabs that keep them.
            if saved.oldest_first(prefab).is_none() {
                own.oldest_first.sort_unstable();
            }
        }
        for (object, steps) in saved.objects.iter_mut().zip(&saved.steps) {
            object.is_queued = false;
            object.is_known = steps % 2 == 1;
        }
        let Self {
            prefabs, origin, steps, objects, suspended, peak, now, issued, ever_issued, ..
        } = saved;
        Self { prefabs, origin, steps, objects, suspended, peak, now, issued, ever_issued, ..pool }
    }

    /// This pool once it has rewound to `saved`.
    pub fn rewound(&self, saved: Option<&Self>) -> Self {
        let mut pool = Self {
            has_leftovers: true,
            had_leftovers: true,
            may_have_copies: self.may_have_copies,
            ..self.as_saved(saved)
        };
        pool.announce(self, saved, Way::Rewind);
        pool
    }

    /// This pool once it has loaded `saved`, or has started afresh for want of it. `place` gives the
    /// order of the prefabs, which is open.
    pub fn restored(&self, saved: Option<&Self>, place: impl Fn(&usize) -> Option<usize>) -> Self {
        let mut pool = self.as_saved(saved);
        pool.announce(self, saved, Way::Load);
        pool.has_leftovers = pool.has_unloaded();
        pool.had_leftovers |= pool.has_leftovers;
        for slot in 0..pool.objects.len() {
            if pool.steps[slot] % 2 == 0
                && !pool.is_suspended(slot)
                && !pool.objects[slot].is_unloaded
            {
                let prefab = pool.objects[slot].prefab;
                pool.objects[slot] = Object { is_known: true, ..Object::new(prefab) };
                pool.call(Hook::Factory, prefab, 0);
            }
        }
        self.prefabs.iter().for_each(|&prefab| pool.wake(prefab));
        pool.prefabs.sort_by_key(place);
        pool.prefabs.clone().into_iter().for_each(|prefab| pool.recycle_surplus(prefab));
        pool.lines = Default::default();

        let mut old = self.clone();
        old.destroy_all();
        // A load releases copies too, but it does not destroy them.
        pool.had_leftovers |= old.has_dropped_copies;
        pool.calls.extend(old.calls);
        pool
    }

    /// This pool in the state that a JSON save describes, read as `docs/saves.md` defines it.
    pub fn read(&self, state: Option<&Value>) -> Self {
        let mut pool = self.emptied();
        pool.events.clear();
        let Some((state, objects)) = state.map(|state| (&state[0], &state[1])) else { return pool };
        let number = |value: &Value| value.as_u64().unwrap();
        let index = |value: &Value| number(value) as usize;
        let tick = |value: &Value| -> u64 { value.as_str().unwrap().parse().unwrap() };
        let list = |value: &Value| value.as_array().unwrap().clone();

        (pool.origin, pool.now) = (number(&state["slots"]["origin"]) as u32, tick(&state["now"]));
        pool.peak = index(&state["peak"]);
        pool.steps =
            list(&state["slots"]["steps"]).iter().map(|steps| number(steps) as u32).collect();
        pool.objects = vec![Object::new(usize::MAX); index(&state["slots"]["count"])];
        let mut held = Vec::new();
        let mut objects = list(objects).into_iter().map(|object| number(&object) as u32);
        for saved in list(&state["prefabs"]) {
            let prefab = prefab_of(&saved);
            let tuned = saved["policy"].is_object().then(|| {
                let mut policy = saved["policy"].clone();
                policy["lifetime"] =
                    policy["lifetime"].is_string().then(|| tick(&policy["lifetime"])).into();
                serde_json::from_value::<Policy>(policy).unwrap()
            });
            let mut own = PrefabModel {
                parked: slots_in(&saved["free"]).into(),
                oldest_first: slots_in(&saved["live"]),
                tuned,
                replacements: number(&saved["replacements"]),
                ..self.states[&prefab].emptied()
            };
            for &slot in &own.oldest_first {
                pool.objects[slot].value = objects.next().unwrap();
                pool.issue(slot);
            }
            let (counts, counter) = (&mut own.counts, |name| number(&saved["counters"][name]));
            (counts.peak, counts.grown) = (index(&saved["peak"]), counter("grown"));
            (counts.recycled, counts.rejected) = (counter("recycled"), counter("rejected"));
            (counts.destroyed, counts.built) = (counter("destroyed"), counter("destroyed"));
            for slot in
                ["live", "suspended", "free", "retired"].map(|list| slots_in(&saved[list])).concat()
            {
                pool.objects[slot].prefab = prefab;
                add(&mut counts.built, 1);
            }
            held.extend(slots_in(&saved["suspended"]));
            pool.states.insert(prefab, own);
            pool.prefabs.push(prefab);
        }
        for (slot, value) in held.into_iter().zip(objects) {
            pool.objects[slot].value = value;
            pool.suspended.insert(slot, None);
            pool.note_issued(pool.suspended_handle(slot));
        }
        for timer in list(&state["paused"]) {
            pool.suspended.insert(index(&timer[0]), Some(tick(&timer[1])));
        }
        for slot in state["unloaded"].as_array().into_iter().flatten() {
            pool.objects[index(slot)] = Object { is_unloaded: true, ..Object::new(0) };
            (pool.has_leftovers, pool.had_leftovers) = (true, true);
        }
        for timer in list(&state["timers"]) {
            pool.objects[index(&timer[0])].deadline = Some(tick(&timer[1]));
        }
        pool
    }
}
