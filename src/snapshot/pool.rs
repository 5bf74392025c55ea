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
use crate::slots::FreeRecord;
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

impl<T> SavedPrefab<T> {
    fn new(record: &PrefabRecord, objects: impl Iterator<Item = T>) -> Self {
        let PrefabRecord { name, live, free, set_aside, retired, peak, counters } = record;
        let Counters { grown, destroyed, recycled, rejected } = *counters;
        Self {
            name: name.to_string(),
            live: live.iter().copied().zip(objects).collect(),
            free: free.slots().chain(set_aside.iter().copied()).collect(),
            retired: retired.clone(),
            peak: *peak as u32,
            grown,
            destroyed,
            recycled,
            rejected,
        }
    }

    /// Moves its live objects to the end of `objects`.
    fn into_record(
        self,
        objects: &mut Vec<T>,
        ceiling: Option<u32>,
        is_unused: impl Fn(usize) -> bool,
    ) -> PrefabRecord {
        let Self { name, live, free, mut retired, peak, grown, destroyed, recycled, rejected } =
            self;
        let is_listed = |slot: &u32| ceiling.is_none_or(|ceiling| *slot < ceiling);
        let (free, mut set_aside): (Vec<u32>, Vec<u32>) = free.into_iter().partition(is_listed);
        set_aside.sort_unstable();
        retired.sort_unstable();
        let live_slots = live.iter().map(|&(slot, _)| slot).collect();
        objects.extend(live.into_iter().map(|(_, object)| object));
        PrefabRecord {
            name: name.into(),
            live: live_slots,
            free: FreeRecord::of(&free, is_unused),
            set_aside,
            retired,
            peak: peak as usize,
            counters: Counters { grown, destroyed, recycled, rejected },
        }
    }
}

impl<T> SavedPool<T> {
    /// `objects` are those of `record.live()`.
    pub(crate) fn new(record: &Record, mut objects: impl Iterator<Item = T>) -> Self {
        let Record { slots, prefabs, now, timers, peak, unloaded } = record;
        Self {
            slots: SavedSlots::new(slots),
            prefabs: prefabs.iter().map(|prefab| SavedPrefab::new(prefab, &mut objects)).collect(),
            now: Tick(*now),
            timers: timers.iter().map(|&(slot, deadline)| (slot, Tick(deadline))).collect(),
            peak: *peak as u32,
            spare: Some(Spare { ceiling: slots.ceiling, unloaded: unloaded.clone() }),
        }
    }

    pub(crate) fn earliest_format(&self) -> Format {
        if self.spare.as_ref().is_none_or(Spare::is_empty) { Format::First } else { Format::Second }
    }

    /// Leaves out the fields that `format` does not have.
    pub(crate) fn in_format(mut self, format: Format) -> Self {
        self.spare = self.spare.filter(|_| format >= Format::Second);
        self
    }

    /// The bookkeeping, its live objects, and what is wrong with it.
    pub(crate) fn into_parts(self) -> (Record, Vec<T>, Option<Damage>) {
        let damage = self.audit().err();
        let Self { slots, prefabs, now: Tick(now), timers, peak, spare } = self;
        let Spare { ceiling, mut unloaded } = spare.unwrap_or_default();
        // A damaged list may name any slot.
        let is_unused = |slot| damage.is_none() && slots.is_unused(slot);
        let mut objects = Vec::new();
        let prefabs =
            prefabs.into_iter().map(|own| own.into_record(&mut objects, ceiling, is_unused));
        let prefabs: Vec<_> = prefabs.collect();
        let mut timers: Vec<_> = timers.into_iter().map(|(slot, Tick(at))| (slot, at)).collect();
        timers.sort_unstable();
        unloaded.sort_unstable();
        let slots = slots.to_record(prefabs.iter().flat_map(|own| own.free.unused()), ceiling);
        (Record { slots, prefabs, now, timers, peak: peak as usize, unloaded }, objects, damage)
    }

    fn audit(&self) -> Result<(), Damage> {
        let mut names = BTreeSet::new();
        for SavedPrefab { name, live, peak, .. } in &self.prefabs {
            let is_new = names.insert(name);
            let name = Quoted(name);
            let live = live.len();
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
