//! A slot table as plain data, and the checked way back.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use serde::{Deserialize, Serialize};

use super::SlotTable;
use super::generation::{LIFESPAN, Origin};

/// What is wrong with a save.
pub(crate) type Damage = String;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Slots", deny_unknown_fields)]
pub(crate) struct SlotRecord {
    count: u32,
    origin: u32,
    /// Each slot's generation less the origin, which is a much shorter number. Those past `count`
    /// were truncated.
    steps: Vec<u32>,
}

/// The vacant slots that are on no free list. The lists of a save end in those above the ceiling.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Spare {
    pub(crate) ceiling: Option<u32>,
    pub(crate) unloaded: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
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

impl SlotTable {
    pub(crate) fn record(&self) -> SlotRecord {
        let steps = self.generations.iter().map(|&generation| self.origin.steps_to(generation));
        SlotRecord { count: self.count as u32, origin: self.origin.first(), steps: steps.collect() }
    }

    /// The table of `record`, if `listed` agrees with it.
    pub(crate) fn load(
        record: SlotRecord,
        ceiling: Option<u32>,
        listed: &mut dyn Iterator<Item = (u32, State)>,
    ) -> Result<Self, Damage> {
        record.audit(listed)?;
        let SlotRecord { count, origin, steps: mut generations } = record;
        generations.iter_mut().for_each(|steps| *steps = steps.wrapping_add(origin));
        let mut slots =
            Self { generations, count: count as usize, ..Self::new(Origin::new(origin)) };
        slots.live.resize(slots.count);
        for slot in (0..slots.count).filter(|&slot| slots.generations[slot] % 2 == 1) {
            slots.live.insert(slot);
        }
        slots.set_ceiling(ceiling.map(|ceiling| ceiling as usize));
        Ok(slots)
    }
}

impl SlotRecord {
    fn state(&self, slot: u32) -> Result<State, Damage> {
        match self.steps.get(slot as usize) {
            Some(&steps) if slot < self.count => Ok(State::after(steps)),
            _ => Err(out_of_range(slot, self.count as usize)),
        }
    }

    /// Checks that `listed` has each slot exactly once, in the state that its generation shows.
    fn audit(&self, listed: impl Iterator<Item = (u32, State)>) -> Result<(), Damage> {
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
}

pub(crate) fn out_of_range(slot: u32, count: usize) -> Damage {
    format!("slot {slot} is out of range: there are {count}")
}

/// The slots of one arena or one prefab, for [`SlotTable::load`].
pub(crate) fn listed<'a>(
    live: &'a [u32],
    free: &'a [u32],
    retired: &'a [u32],
) -> impl Iterator<Item = (u32, State)> {
    let each = |slots: &'a [u32], state| slots.iter().map(move |&slot| (slot, state));
    each(live, State::Live).chain(each(free, State::Free)).chain(each(retired, State::Retired))
}
