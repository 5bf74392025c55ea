//! What a load should do.

use std::collections::VecDeque;

use serde_json::Value;

use super::{Expected, Object, PrefabModel, add};
use crate::ops::NAMES;
use crate::probe::Hook;

impl Expected {
    /// Whether this pool's prefabs and limits allow it to load `saved`.
    pub fn can_load(&self, saved: &Self) -> bool {
        saved.states.iter().filter(|(_, saved)| !saved.is_dormant).all(|(prefab, saved)| {
            let limit = |own: &PrefabModel| own.policy.limit.unwrap_or(usize::MAX);
            self.states.get(prefab).is_some_and(|own| saved.oldest_first.len() <= limit(own))
        })
    }

    /// The part of `saved` that a save holds, or a pool with no prefab for want of it.
    fn as_saved(&self, saved: Option<&Self>) -> Self {
        let saved = saved.filter(|saved| !saved.is_all_dormant());
        let mut pool = saved.cloned().unwrap_or_else(|| Self::new(&self.setup, self.prefabs[0]));
        pool.void_loans();
        pool.states.retain(|_, state| !state.is_dormant);
        pool.prefabs.retain(|prefab| pool.states.contains_key(prefab));
        // A save has the ages of only those prefabs that keep them.
        for prefab in pool.prefabs.clone() {
            if pool.oldest_first(prefab).is_none() {
                pool.state(prefab).oldest_first.sort_unstable();
            }
            pool.state(prefab).policy = self.policy(prefab);
        }
        pool.objects.iter_mut().for_each(|object| object.is_queued = false);
        (pool.is_recording, pool.events) = (self.is_recording, VecDeque::new());
        pool
    }

    /// This pool once it has rewound to `saved`. Which parked object lies where is not modelled.
    pub fn rewound(&self, saved: Option<&Self>) -> Self {
        let mut pool = self.as_saved(saved);
        for &prefab in &self.prefabs {
            let dormant = PrefabModel {
                policy: self.policy(prefab),
                is_dormant: true,
                ..PrefabModel::default()
            };
            pool.states.entry(prefab).or_insert(dormant);
        }
        pool.prefabs.clone_from(&self.prefabs);
        pool
    }

    /// This pool once it has loaded `saved`, or has started afresh for want of it.
    pub fn restored(&self, saved: Option<&Self>) -> Self {
        let mut pool = self.as_saved(saved);
        let objects =
            |prefab| pool.objects.iter().filter(|o| o.prefab == prefab && !o.is_unloaded).count();
        let busiest = *self.prefabs.iter().max_by_key(|&&prefab| objects(prefab)).unwrap();
        pool.has_default = self.has_default;
        for slot in 0..pool.objects.len() {
            if pool.steps[slot] % 2 == 0 {
                pool.objects[slot].value = 0;
                if pool.objects[slot].is_unloaded {
                    (pool.objects[slot].prefab, pool.objects[slot].is_placeholder) =
                        (busiest, self.has_default);
                }
                pool.call(Hook::Factory, slot);
            }
        }
        for &prefab in &self.prefabs {
            if !pool.prefabs.contains(&prefab) {
                pool.register_with(prefab, self.policy(prefab));
            }
        }
        pool.prefabs.clone_from(&self.prefabs);
        (pool.is_recording, pool.events) = (self.is_recording, VecDeque::new());

        let mut old = self.clone();
        old.release_all(None);
        old.destroy_from(0);
        pool.calls.extend(old.calls);
        pool
    }

    /// This pool in the state that a JSON save describes, read as `docs/saves.md` defines it.
    pub fn read(&self, state: &Value) -> Self {
        let number = |value: &Value| value.as_u64().unwrap();
        let index = |value: &Value| number(value) as usize;
        let tick = |value: &Value| value.as_str().unwrap().parse().unwrap();
        let list = |value: &Value| value.as_array().unwrap().clone();

        let mut pool = Self::new(&self.setup, self.prefabs[0]);
        pool.prefabs.clone_from(&self.prefabs);
        (pool.is_recording, pool.events) = (self.is_recording, VecDeque::new());
        (pool.origin, pool.now) = (number(&state["slots"]["origin"]) as u32, tick(&state["now"]));
        pool.peak = index(&state["peak"]);
        pool.steps =
            list(&state["slots"]["steps"]).iter().map(|steps| number(steps) as u32).collect();
        pool.objects = vec![Object::new(usize::MAX); index(&state["slots"]["count"])];
        pool.ceiling = state["spare"]["ceiling"].as_u64().map(|slot| slot as usize);
        pool.has_default = self.has_default;
        for saved in list(&state["prefabs"]) {
            let prefab = NAMES.iter().position(|name| saved["name"] == *name).unwrap();
            let mut own = PrefabModel {
                policy: self.policy(prefab),
                parked: list(&saved["free"]).iter().map(index).collect(),
                ..PrefabModel::default()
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
            own.parked.retain(|&slot| pool.ceiling.is_none_or(|ceiling| slot < ceiling));
            pool.states.insert(prefab, own);
        }
        let objects = |prefab| pool.objects.iter().filter(|o| o.prefab == prefab).count();
        let busiest = *self.prefabs.iter().max_by_key(|&&prefab| objects(prefab)).unwrap();
        for slot in state["spare"]["unloaded"].as_array().into_iter().flatten() {
            pool.objects[index(slot)] = Object {
                is_unloaded: true,
                is_placeholder: self.has_default,
                ..Object::new(busiest)
            };
        }
        for timer in list(&state["timers"]) {
            pool.objects[index(&timer[0])].deadline = Some(tick(&timer[1]));
        }
        pool
    }
}
