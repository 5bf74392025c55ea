//! The saved slot table, and the check that a save's lists agree with it.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use serde::{Deserialize, Serialize};

use crate::slots::SlotRecord;
use crate::slots::generation::LIFESPAN;

/// What is wrong with a save.
pub(crate) type Damage = String;

/// The field `spare`: the vacant slots that are on no free list.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Spare {
    /// The free slots from here on were used last. An arena unloads them, and a pool leaves them listed.
    pub(crate) ceiling: Option<u32>,
    pub(crate) unloaded: Vec<u32>,
}

/// The list that a slot is in. Its generation shows which, except that it cannot show `Held`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
    Live,
    Held,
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
            Self::Held => "held",
            Self::Free => "free",
            Self::Retired => "retired",
        }
    }
}

impl SlotRecord {
    pub(crate) fn state(&self, slot: u32) -> Result<State, Damage> {
        match self.steps.get(slot as usize) {
            Some(&steps) if slot < self.count => Ok(State::after(steps)),
            _ => Err(format!("slot {slot} is out of range: there are {}", self.count)),
        }
    }

    /// Checks that `listed` has each slot exactly once, in the state that its generation shows.
    pub(crate) fn audit(&self, listed: impl Iterator<Item = (u32, State)>) -> Result<(), Damage> {
        let Self { count, origin, steps } = self;
        if origin % 2 == 1 {
            return Err(format!("the origin is {origin}, and must be even"));
        }
        if let Some(slot) = steps.iter().position(|&steps| steps > LIFESPAN) {
            return Err(format!("the generation of slot {slot} is past retirement"));
        }
        // From here on `count` is bounded by the size of the input.
        let Some(trimmed) = steps.get(*count as usize..) else {
            return Err(format!("counts disagree: {count} slots, but {} generations", steps.len()));
        };
        if trimmed.iter().any(|&steps| State::after(steps) == State::Live) {
            return Err(format!("counts disagree: {count} slots, but a later one is live"));
        }

        let mut seen = vec![false; *count as usize];
        for (slot, claimed) in listed {
            let actual = self.state(slot)?;
            // A held slot is one step past a handle, and so may look free or retired.
            let may_be_held = actual != State::Live && steps[slot as usize] > 0;
            if actual != claimed && !(claimed == State::Held && may_be_held) {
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
}
