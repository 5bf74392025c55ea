//! The saved slot table, and the check that a save's lists agree with it.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use serde::{Deserialize, Serialize};

use crate::slots::Slots;
use crate::slots::generation::{LIFESPAN, Origin};

/// What is wrong with a save. It reaches the user as the deserializer's own error.
pub(super) type Damage = String;

pub(super) fn refuse<E: serde::de::Error>(damage: impl core::fmt::Display) -> E {
    E::custom(format_args!("cannot load the save: {damage}"))
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Slots", deny_unknown_fields)]
pub(super) struct SavedSlots {
    /// The slots that have a cell. Any further ones were trimmed.
    count: u32,
    origin: u32,
    /// Each slot's generation less the origin, which is a much shorter number.
    steps: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Live,
    Free,
    Retired,
}

impl State {
    fn after(steps: u32) -> Self {
        match steps {
            LIFESPAN => Self::Retired,
            _ if steps % 2 == 1 => Self::Live,
            _ => Self::Free,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Free => "free",
            Self::Retired => "retired",
        }
    }
}

impl SavedSlots {
    pub(super) fn of<C>(slots: &Slots<C>) -> Self {
        let (origin, generations) = slots.generations();
        let steps = generations.iter().map(|&generation| origin.steps_to(generation)).collect();
        Self { count: slots.count() as u32, origin: origin.first(), steps }
    }

    /// Trust this only after [`audit`](Self::audit).
    pub(super) fn count(&self) -> usize {
        self.count as usize
    }

    pub(super) fn state(&self, slot: u32) -> Result<State, Damage> {
        match self.steps.get(slot as usize) {
            Some(&steps) if slot < self.count => Ok(State::after(steps)),
            _ => Err(format!("slot {slot} is out of range: there are {}", self.count)),
        }
    }

    /// Checks that `listed` has each slot exactly once, in the state that its generation shows.
    pub(super) fn audit(&self, listed: impl Iterator<Item = (u32, State)>) -> Result<(), Damage> {
        let Self { count, origin, steps } = self;
        if origin % 2 == 1 {
            return Err(format!("the origin is {origin}, and must be even"));
        }
        if let Some(slot) = steps.iter().position(|&steps| steps > LIFESPAN) {
            return Err(format!("the generation of slot {slot} is past retirement"));
        }
        // From here on `count` is bounded by the size of the input.
        let Some(trimmed) = steps.get(self.count()..) else {
            return Err(format!("counts disagree: {count} slots, but {} generations", steps.len()));
        };
        if trimmed.iter().any(|&steps| State::after(steps) == State::Live) {
            return Err(format!("counts disagree: {count} slots, but a later one is live"));
        }

        let mut seen = vec![false; self.count()];
        for (slot, claimed) in listed {
            let actual = self.state(slot)?;
            if actual != claimed {
                return Err(format!(
                    "slot {slot} is {}, but on a {} list",
                    actual.name(),
                    claimed.name()
                ));
            }
            if core::mem::replace(&mut seen[slot as usize], true) {
                return Err(format!("slot {slot} is listed twice"));
            }
        }
        match seen.iter().position(|seen| !seen) {
            Some(slot) => {
                Err(format!("counts disagree: {count} slots, but slot {slot} is in no list"))
            }
            None => Ok(()),
        }
    }

    pub(super) fn into_slots<C>(mut self, cells: Vec<C>) -> Slots<C> {
        self.steps.iter_mut().for_each(|steps| *steps = steps.wrapping_add(self.origin));
        Slots::from_parts(Origin::new(self.origin), self.steps, cells)
    }
}

/// The slots of one arena or one prefab, for [`SavedSlots::audit`].
pub(super) fn listed<'a, T>(
    live: &'a [(u32, T)],
    free: &'a [u32],
    retired: &'a [u32],
) -> impl Iterator<Item = (u32, State)> {
    let live = live.iter().map(|&(slot, _)| (slot, State::Live));
    let free = free.iter().map(|&slot| (slot, State::Free));
    live.chain(free).chain(retired.iter().map(|&slot| (slot, State::Retired)))
}
