//! What a load should do.

use serde_json::Value;

use super::{Expected, Object, PrefabModel, add};
use crate::ops::NAMES;
use crate::probe::Hook;

pub(super) fn prefab_of(saved: &Value) -> usize {
    NAMES.iter().position(|name| saved["name"] == *name).unwrap()
}

pub fn slots_in(list: &Value) -> Vec<usize> {
    list.as_array().unwrap().iter().map(|slot| slot.as_u64().unwrap() as usize).collect()
}

impl Expected {
    /// Whether this pool's prefabs and limits allow it to load `saved`.
    pub fn can_load(&self, saved: &Self) -> bool {
        saved.prefabs.iter().all(|prefab| {
            let limit = |own: &PrefabModel| own.policy.limit.unwrap_or(usize::MAX);
            self.states.get(prefab).is_some_and(|own| saved.taken(*prefab) <= limit(own))
        })
    }

    /// This pool's settings, with nothing registered.
    fn emptied(&self) -> Self {
        Self {
            known: self.known.clone(),
            states: self.states.iter().map(|(&prefab, own)| (prefab, own.emptied())).collect(),
            is_recording: self.is_recording,
            records_callers: self.records_callers,
            had_leftovers: self.had_leftovers,
            ..Self::default()
        }
    }

    /// The part of `saved` that a save holds, with this pool's settings.
    fn as_saved(&self, saved: Option<&Self>) -> Self {
        let mut pool = self.emptied();
        let Some(mut saved) = saved.filter(|saved| !saved.prefabs.is_empty()).cloned() else {
            return pool;
        };
        saved.void_loans();
        for &prefab in &saved.prefabs {
            let PrefabModel { parked, oldest_first, counts, .. } = saved.states[&prefab].clone();
            let own = pool.state(prefab);
            *own = PrefabModel { parked, oldest_first, counts, ..own.clone() };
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
        Self { has_leftovers: true, had_leftovers: true, ..self.as_saved(saved) }
    }

    /// This pool once it has loaded `saved`, or has started afresh for want of it.
    pub fn restored(&self, saved: Option<&Self>) -> Self {
        let mut pool = self.as_saved(saved);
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
        for &prefab in &self.prefabs {
            pool.wake(prefab);
            pool.state(prefab).registered_at = self.registered_at(prefab);
        }

        let mut old = self.clone();
        old.release_all(None);
        old.destroy_all();
        pool.calls.extend(old.calls);
        pool
    }

    /// This pool in the state that a JSON save describes, read as `docs/saves.md` defines it.
    pub fn read(&self, state: Option<&Value>) -> Self {
        let mut pool = self.emptied();
        let Some(state) = state else { return pool };
        let number = |value: &Value| value.as_u64().unwrap();
        let index = |value: &Value| number(value) as usize;
        let tick = |value: &Value| value.as_str().unwrap().parse().unwrap();
        let list = |value: &Value| value.as_array().unwrap().clone();

        (pool.origin, pool.now) = (number(&state["slots"]["origin"]) as u32, tick(&state["now"]));
        pool.peak = index(&state["peak"]);
        pool.steps =
            list(&state["slots"]["steps"]).iter().map(|steps| number(steps) as u32).collect();
        pool.objects = vec![Object::new(usize::MAX); index(&state["slots"]["count"])];
        for saved in list(&state["prefabs"]) {
            let prefab = prefab_of(&saved);
            let mut own = PrefabModel {
                parked: list(&saved["free"]).iter().map(index).collect(),
                ..self.states[&prefab].emptied()
            };
            for entry in list(&saved["live"]) {
                own.oldest_first.push(index(&entry[0]));
                pool.objects[index(&entry[0])].value = number(&entry[1]) as u32;
                pool.issue(index(&entry[0]));
            }
            let counts = &mut own.counts;
            (counts.peak, counts.grown) = (index(&saved["peak"]), number(&saved["grown"]));
            (counts.recycled, counts.rejected) =
                (number(&saved["recycled"]), number(&saved["rejected"]));
            (counts.destroyed, counts.built) =
                (number(&saved["destroyed"]), number(&saved["destroyed"]));
            let retired: Vec<usize> = list(&saved["retired"]).iter().map(index).collect();
            for &slot in own.oldest_first.iter().chain(&own.parked).chain(&retired) {
                pool.objects[slot].prefab = prefab;
                add(&mut counts.built, 1);
            }
            pool.states.insert(prefab, own);
            pool.prefabs.push(prefab);
        }
        for saved in state["suspended"].as_array().into_iter().flatten() {
            let (slot, prefab) = (index(&saved["slot"]), pool.prefabs[index(&saved["prefab"])]);
            pool.objects[slot] =
                Object { value: number(&saved["object"]) as u32, ..Object::new(prefab) };
            pool.suspended
                .insert(slot, saved["ticks_left"].is_string().then(|| tick(&saved["ticks_left"])));
            pool.note_issued(pool.suspended_handle(slot));
            add(&mut pool.state(prefab).counts.built, 1);
        }
        for slot in state["spare"]["unloaded"].as_array().into_iter().flatten() {
            pool.objects[index(slot)] = Object { is_unloaded: true, ..Object::new(0) };
            (pool.has_leftovers, pool.had_leftovers) = (true, true);
        }
        for timer in list(&state["timers"]) {
            pool.objects[index(&timer[0])].deadline = Some(tick(&timer[1]));
        }
        pool
    }
}
