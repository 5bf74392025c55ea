//! What a load should do.

use serde_json::Value;

use super::{Expected, Object, PrefabModel, RETIRED, add};
use crate::ops::NAMES;
use crate::probe::Hook;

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
            was_reordered: self.was_reordered,
            states: self.states.iter().map(|(&prefab, own)| (prefab, own.emptied())).collect(),
            has_default: self.has_default,
            is_recording: self.is_recording,
            records_callers: self.records_callers,
            ..Self::default()
        }
    }

    /// The part of `saved` that a save holds, with this pool's settings. Its objects are only a plan.
    fn as_saved(&self, saved: Option<&Self>) -> Self {
        let Some(mut saved) = saved.filter(|saved| !saved.prefabs.is_empty()).cloned() else {
            return self.emptied();
        };
        saved.void_loans();
        let Self { known, was_reordered, mut states, has_default, is_recording, .. } =
            self.emptied();
        for &prefab in &saved.prefabs {
            let PrefabModel { recipe, policy, .. } = states[&prefab];
            let mut own = PrefabModel { recipe, policy, ..saved.states[&prefab].clone() };
            // A save has the ages of only those prefabs that keep them.
            if saved.oldest_first(prefab).is_none() {
                own.oldest_first.sort_unstable();
            }
            states.insert(prefab, own);
        }
        saved.objects.iter_mut().for_each(|object| object.is_queued = false);
        let (events, leftovers, calls, lines) = Default::default();
        Self {
            known,
            was_reordered,
            states,
            has_default,
            is_recording,
            events,
            leftovers,
            calls,
            lines,
            records_callers: self.records_callers,
            ..saved
        }
    }

    /// A prefab's slots, in the order in which a rewind finds objects for them.
    fn slots_of(&self, prefab: usize) -> Vec<usize> {
        let is_own =
            |&slot: &usize| self.objects[slot].prefab == prefab && !self.objects[slot].is_unloaded;
        let own = || (0..self.objects.len()).filter(is_own);
        let PrefabModel { oldest_first, parked, .. } = &self.states[&prefab];
        let set_aside = own().filter(|&slot| self.is_vacant(slot) && self.is_above_ceiling(slot));
        let retired = own().filter(|&slot| self.steps[slot] == RETIRED && !self.is_suspended(slot));
        let mut slots = Vec::from_iter(
            oldest_first
                .iter()
                .copied()
                .chain(self.suspended_of(prefab))
                .chain(parked.iter().copied()),
        );
        let mut unused = Vec::new();
        while let Some(last) = slots.pop_if(|&mut last| {
            self.steps[last] == 0 && unused.first().is_none_or(|&next| next == last + 1)
        }) {
            unused.insert(0, last);
        }
        slots.into_iter().chain(set_aside).chain(retired).chain(unused).collect()
    }

    /// A new object to hold an unloaded slot.
    fn stand_in(&self) -> Object {
        let busiest = self.known.iter().max_by_key(|&&prefab| self.slots_of(prefab).len());
        Object {
            is_unloaded: true,
            is_placeholder: self.has_default,
            ..Object::new(*busiest.unwrap())
        }
    }

    /// This pool once it has rewound to `saved`.
    pub fn rewound(&self, saved: Option<&Self>) -> Self {
        let mut pool = self.as_saved(saved);
        let makes = |object: &Object, prefab| object.prefab == prefab && !object.is_placeholder;
        let mut stock = Vec::from_iter(self.objects.iter().chain(&self.leftovers).cloned());
        let built_from = stock.len();
        for &prefab in &pool.prefabs {
            let stored = stock.iter().filter(|object| makes(object, prefab)).count();
            stock.extend((stored..pool.slots_of(prefab).len()).map(|_| Object::new(prefab)));
        }
        stock.resize(stock.len().max(pool.objects.len()), pool.stand_in());
        stock[built_from..].iter().for_each(|object| pool.call_on(Hook::Factory, object));

        for &prefab in &pool.prefabs {
            let slots = pool.slots_of(prefab);
            for &slot in &slots {
                if !makes(&stock[slot], prefab) {
                    let is_astray = |&at: &usize| makes(&stock[at], prefab) && !slots.contains(&at);
                    let astray = (0..stock.len()).find(is_astray).unwrap();
                    stock.swap(astray, slot);
                }
            }
        }
        let plain = |Object { prefab, value, is_placeholder, .. }| Object {
            value,
            is_placeholder,
            ..Object::new(prefab)
        };
        let mut stock = stock.into_iter().map(plain);
        for ((slot, object), stored) in pool.objects.iter_mut().enumerate().zip(&mut stock) {
            if pool.steps[slot] % 2 == 0 && !pool.suspended.contains_key(&slot) {
                *object = Object { is_unloaded: object.is_unloaded, ..stored };
            }
        }
        pool.leftovers = stock.collect();
        if !pool.was_reordered {
            pool.prefabs.sort_by_key(|prefab| self.known.iter().position(|own| own == prefab));
        }
        pool
    }

    /// This pool once it has loaded `saved`, or has started afresh for want of it.
    pub fn restored(&self, saved: Option<&Self>) -> Self {
        let mut pool = self.as_saved(saved);
        for slot in 0..pool.objects.len() {
            if pool.steps[slot] % 2 == 0 && !pool.is_suspended(slot) {
                let Object { prefab, is_unloaded, .. } = pool.objects[slot];
                pool.objects[slot] =
                    if is_unloaded { pool.stand_in() } else { Object::new(prefab) };
                pool.call(Hook::Factory, slot);
            }
        }
        if !pool.was_reordered {
            pool.prefabs.sort_by_key(|prefab| self.known.iter().position(|own| own == prefab));
        }
        self.prefabs.iter().for_each(|&prefab| pool.wake(prefab));
        let place = |prefab: &usize| self.prefabs.iter().position(|own| own == prefab);
        pool.prefabs.sort_by_key(|prefab| place(prefab).unwrap_or(usize::MAX));
        pool.was_reordered = self.was_reordered || !pool.is_in_first_order();

        let mut old = self.clone();
        old.release_all(None);
        old.destroy_from(0);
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
        pool.ceiling = state["spare"]["ceiling"].as_u64().map(|slot| slot as usize);
        for saved in list(&state["prefabs"]) {
            let prefab = NAMES.iter().position(|name| saved["name"] == *name).unwrap();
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
            own.parked.retain(|&slot| pool.ceiling.is_none_or(|ceiling| slot < ceiling));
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
        pool.was_reordered |= !pool.is_in_first_order();
        for slot in state["spare"]["unloaded"].as_array().into_iter().flatten() {
            pool.objects[index(slot)] = pool.stand_in();
        }
        for timer in list(&state["timers"]) {
            pool.objects[index(&timer[0])].deadline = Some(tick(&timer[1]));
        }
        pool
    }
}
