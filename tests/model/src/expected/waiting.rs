//! What should become of the saved pools whose prefabs are not registered yet.

use serde_json::Value;

use super::{Expected, origin_of, slots_in};
use crate::ops::NAMES;

#[derive(Clone, Debug)]
pub struct Waiting {
    names: Vec<String>,
    origin: u32,
    steps: Vec<u32>,
    /// The handles that it had issued, as far as they are known.
    issued: Vec<u64>,
}

impl Waiting {
    pub fn of(saved: &Expected) -> Option<Self> {
        let names = saved.prefabs.iter().map(|&prefab| NAMES[prefab].into()).collect();
        let Expected { origin, steps, issued, .. } = saved.clone();
        (!steps.is_empty()).then_some(Self { names, origin, steps, issued })
    }

    pub fn read(state: &Value) -> Self {
        let (slots, prefabs) = (&state[0]["slots"], state[0]["prefabs"].as_array().unwrap());
        Self {
            names: prefabs.iter().map(|own| own["name"].as_str().unwrap().into()).collect(),
            origin: slots["origin"].as_u64().unwrap() as u32,
            steps: slots_in(&slots["steps"]).into_iter().map(|steps| steps as u32).collect(),
            issued: Vec::new(),
        }
    }

    fn is_for(&self, prefab: usize, origin: u32) -> bool {
        self.names.iter().any(|name| name == NAMES[prefab])
            || self.names.is_empty() && self.origin == origin
    }
}

impl Expected {
    pub fn has_claimed(&self, waiting: &Waiting) -> bool {
        self.prefabs.iter().any(|&prefab| waiting.is_for(prefab, self.origin))
    }

    /// Names the pool after `prefab`, if it has no name yet.
    pub(super) fn name_after(&mut self, prefab: usize) {
        if !self.prefabs.is_empty() || !self.steps.is_empty() {
            return;
        }
        self.origin = origin_of(self.seed, NAMES[prefab]);
        if let Some(saved) = self.waiting.iter().find(|own| own.is_for(prefab, self.origin)) {
            Waiting { origin: self.origin, steps: self.steps, issued: self.issued, .. } =
                saved.clone();
            self.ever_issued = self.issued.iter().copied().collect();
        }
    }
}
