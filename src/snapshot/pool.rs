//! The fields of a saved pool, and the check that they agree with each other.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::iter;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::envelope::Format;
use super::scalars::Tick;
use super::slots::{Damage, SavedSlots, Spare, State, listed};
use crate::ledger::record::{Counters, PrefabRecord, Record, Suspended};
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
    /// Only format 3 has this field.
    #[serde(default = "Vec::new")]
    suspended: Vec<SavedSuspended<T>>,
}

/// A pool's state, to be written with the fields that `format` has.
pub(crate) struct InFormat<T> {
    pool: SavedPool<T>,
    format: Format,
}

// Written out, since bitcode refuses a field that is skipped.
impl<T: Serialize> Serialize for InFormat<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let SavedPool { slots, prefabs, now, timers, peak, spare, suspended } = &self.pool;
        let mut state = serializer.serialize_struct("Pool", 7 - self.format.missing_fields())?;
        state.serialize_field("slots", slots)?;
        state.serialize_field("prefabs", prefabs)?;
        state.serialize_field("now", now)?;
        state.serialize_field("timers", timers)?;
        state.serialize_field("peak", peak)?;
        if self.format >= Format::Second {
            state.serialize_field("spare", spare)?;
        }
        if self.format >= Format::Third {
            state.serialize_field("suspended", suspended)?;
        }
        state.end()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Suspended", deny_unknown_fields)]
struct SavedSuspended<T> {
    /// Its place in `prefabs`.
    prefab: u32,
    slot: u32,
    ticks_left: Option<Tick>,
    object: T,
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
        let PrefabRecord { name, live, suspended: _, free, set_aside, retired, peak, counters } =
            record;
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
            suspended: Vec::new(),
            free: FreeRecord::of(&free, is_unused),
            set_aside,
            retired,
            peak: peak as usize,
            counters: Counters { grown, destroyed, recycled, rejected },
        }
    }
}

impl<T> SavedPool<T> {
    /// `objects` are those of `record.object_slots()`.
    pub(crate) fn new(record: &Record, mut objects: impl Iterator<Item = T>) -> Self {
        let Record { slots, prefabs, now, timers, peak, unloaded } = record;
        let saved_prefabs =
            prefabs.iter().map(|prefab| SavedPrefab::new(prefab, &mut objects)).collect();
        let suspended =
            (0..).zip(prefabs).flat_map(|(place, own)| iter::repeat(place).zip(&own.suspended));
        let suspended =
            suspended.zip(objects).map(|((prefab, &Suspended { slot, ticks_left }), object)| {
                SavedSuspended { prefab, slot, ticks_left: ticks_left.map(Tick), object }
            });
        Self {
            slots: SavedSlots::new(slots),
            prefabs: saved_prefabs,
            now: Tick(*now),
            timers: timers.iter().map(|&(slot, deadline)| (slot, Tick(deadline))).collect(),
            peak: *peak as u32,
            spare: Some(Spare { ceiling: slots.ceiling, unloaded: unloaded.clone() }),
            suspended: suspended.collect(),
        }
    }

    pub(crate) fn earliest_format(&self) -> Format {
        if !self.suspended.is_empty() {
            Format::Third
        } else if self.spare.as_ref().is_none_or(Spare::is_empty) {
            Format::First
        } else {
            Format::Second
        }
    }

    pub(crate) fn in_format(self, format: Format) -> InFormat<T> {
        InFormat { pool: self, format }
    }

    /// The bookkeeping, its live and suspended objects, and what is wrong with it.
    pub(crate) fn into_parts(self) -> (Record, Vec<T>, Option<Damage>) {
        let damage = self.audit().err();
        let Self { slots, prefabs, now: Tick(now), timers, peak, spare, mut suspended } = self;
        let Spare { ceiling, mut unloaded } = spare.unwrap_or_default();
        // A damaged list may name any slot.
        let is_unused = |slot| damage.is_none() && slots.is_unused(slot);
        let mut objects = Vec::new();
        let prefabs =
            prefabs.into_iter().map(|own| own.into_record(&mut objects, ceiling, is_unused));
        let mut prefabs: Vec<_> = prefabs.collect();
        suspended.sort_unstable_by_key(|own| (own.prefab, own.slot));
        for SavedSuspended { prefab, slot, ticks_left, object } in suspended {
            if let Some(owner) = prefabs.get_mut(prefab as usize) {
                owner
                    .suspended
                    .push(Suspended { slot, ticks_left: ticks_left.map(|Tick(left)| left) });
                objects.push(object);
            }
        }
        let mut timers: Vec<_> = timers.into_iter().map(|(slot, Tick(at))| (slot, at)).collect();
        timers.sort_unstable();
        unloaded.sort_unstable();
        let slots = slots.to_record(prefabs.iter().flat_map(|own| own.free.unused()), ceiling);
        (Record { slots, prefabs, now, timers, peak: peak as usize, unloaded }, objects, damage)
    }

    fn audit(&self) -> Result<(), Damage> {
        // Limits and peaks count the suspended objects as live.
        let mut taken: Vec<usize> = self.prefabs.iter().map(|own| own.live.len()).collect();
        for SavedSuspended { prefab, slot, .. } in &self.suspended {
            let no_prefab =
                || format!("slot {slot} is suspended for prefab {prefab}, which is not listed");
            *taken.get_mut(*prefab as usize).ok_or_else(no_prefab)? += 1;
        }
        let mut names = BTreeSet::new();
        for (SavedPrefab { name, peak, .. }, &live) in self.prefabs.iter().zip(&taken) {
            let is_new = names.insert(name);
            let name = Quoted(name);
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
        let held = self.suspended.iter().map(|own| (own.slot, State::Held));
        self.slots.audit(listed.chain(held).chain(unloaded.map(|&slot| (slot, State::Free))))?;

        let live: usize = taken.iter().sum();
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
