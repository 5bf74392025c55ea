//! The fields of a saved pool, and the check that they agree with each other.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::envelope::Format;
use super::scalars::Tick;
use super::slots::{Damage, SavedSlots, Spare, State, listed};
use crate::ledger::record::{Counters, PrefabRecord, Record};
use crate::slots::unused_end;
use crate::text::Quoted;

#[derive(Deserialize)]
#[serde(rename = "Pool", deny_unknown_fields)]
pub(crate) struct SavedPool<T> {
    slots: SavedSlots,
    prefabs: Vec<SavedPrefab<T>>,
    now: Tick,
    timers: Vec<(u32, Tick)>,
    peak: u32,
    /// `None` in format 1, which has no such field.
    #[serde(default)]
    spare: Option<Spare>,
}

// Written out, since bitcode refuses a field that is skipped.
impl<T: Serialize> Serialize for SavedPool<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { slots, prefabs, now, timers, peak, spare } = self;
        let mut state = serializer.serialize_struct("Pool", 5 + usize::from(spare.is_some()))?;
        state.serialize_field("slots", slots)?;
        state.serialize_field("prefabs", prefabs)?;
        state.serialize_field("now", now)?;
        state.serialize_field("timers", timers)?;
        state.serialize_field("peak", peak)?;
        if spare.is_some() {
            state.serialize_field("spare", spare)?;
        }
        state.end()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Prefab", deny_unknown_fields)]
struct SavedPrefab<T> {
    name: String,
    live: Vec<(u32, T)>,
    free: Vec<u32>,
    retired: Vec<u32>,
    peak: u32,
    grown: u64,
    destroyed: u64,
    recycled: u64,
    rejected: u64,
}

impl<T> SavedPool<T> {
    /// `objects` are those of `record.live()`.
    pub(crate) fn new(
        record: &Record,
        format: Format,
        mut objects: impl Iterator<Item = T>,
    ) -> Self {
        let Record { slots, prefabs, now, timers, peak, unloaded } = record;
        let saved = |prefab: &PrefabRecord| {
            let Counters { peak, grown, destroyed, recycled, rejected } = prefab.counters;
            SavedPrefab {
                name: prefab.name.to_string(),
                live: prefab.live.iter().copied().zip(&mut objects).collect(),
                free: prefab.parked().collect(),
                retired: prefab.retired.clone(),
                peak: peak as u32,
                grown,
                destroyed,
                recycled,
                rejected,
            }
        };
        let spare = || Spare { ceiling: slots.ceiling, unloaded: unloaded.clone() };
        Self {
            slots: SavedSlots::new(slots),
            prefabs: prefabs.iter().map(saved).collect(),
            now: Tick(*now),
            timers: timers.iter().map(|&(slot, deadline)| (slot, Tick(deadline))).collect(),
            peak: *peak as u32,
            spare: (format == Format::Second).then(spare),
        }
    }

    /// The bookkeeping, its live objects, and what is wrong with it. A sound record is in the one
    /// form that a pool in that state would write.
    pub(crate) fn into_parts(self) -> (Record, Vec<T>, Option<Damage>) {
        let damage = self.audit().err();
        let Self { slots, prefabs, now: Tick(now), timers, peak, spare } = self;
        let Spare { ceiling, mut unloaded } = spare.unwrap_or_default();
        let mut objects = Vec::new();
        let record = |saved| {
            let SavedPrefab {
                name,
                live,
                free,
                mut retired,
                peak,
                grown,
                destroyed,
                recycled,
                rejected,
            } = saved;
            let counters = Counters { peak: peak as usize, grown, destroyed, recycled, rejected };
            let live =
                live.into_iter().map(|(slot, object)| (objects.push(object), slot).1).collect();
            let is_listed = |slot: &u32| ceiling.is_none_or(|ceiling| *slot < ceiling);
            let (mut free, mut set_aside): (Vec<u32>, Vec<u32>) =
                free.into_iter().partition(is_listed);
            let unused = if damage.is_none() {
                unused_end(&free, 0..0, |slot| slots.is_unused(slot))
            } else {
                0..0
            };
            free.truncate(free.len() - unused.len());
            set_aside.sort_unstable();
            retired.sort_unstable();
            PrefabRecord { name: name.into(), live, free, unused, set_aside, retired, counters }
        };
        let prefabs: Vec<_> = prefabs.into_iter().map(record).collect();
        let mut skipped = Vec::new();
        PrefabRecord::list_unused(&prefabs, &mut skipped);
        let mut timers: Vec<_> = timers.into_iter().map(|(slot, Tick(at))| (slot, at)).collect();
        timers.sort_unstable();
        unloaded.sort_unstable();
        let slots = slots.into_record(skipped, ceiling);
        (Record { slots, prefabs, now, timers, peak: peak as usize, unloaded }, objects, damage)
    }

    fn audit(&self) -> Result<(), Damage> {
        let mut names = BTreeSet::new();
        for SavedPrefab { name, live, peak, .. } in &self.prefabs {
            let (is_new, name, live) = (names.insert(name), Quoted(name), live.len());
            if !is_new {
                return Err(format!("prefab {name} is listed twice"));
            }
            if live > *peak as usize || *peak > self.peak {
                return Err(format!(
                    "counts disagree: prefab {name} has {live} live objects and a peak of {peak}, \
                     and its pool has a peak of {}",
                    self.peak
                ));
            }
        }

        let listed = self.prefabs.iter().flat_map(|own| listed(&own.live, &own.free, &own.retired));
        let unloaded = self.spare.iter().flat_map(|spare| &spare.unloaded);
        self.slots.audit(listed.chain(unloaded.map(|&slot| (slot, State::Free))))?;

        let live: usize = self.prefabs.iter().map(|prefab| prefab.live.len()).sum();
        if live > self.peak as usize {
            return Err(format!(
                "counts disagree: {live} live objects, but a peak of {}",
                self.peak
            ));
        }
        let mut timed = BTreeSet::new();
        for &(slot, _) in &self.timers {
            if self.slots.state(slot)? != State::Live {
                return Err(format!("slot {slot} has a timer, but is not live"));
            }
            if !timed.insert(slot) {
                return Err(format!("slot {slot} has two timers"));
            }
        }
        Ok(())
    }
}
