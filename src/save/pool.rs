//! Saving a pool or its checkpoint, and the check that a save's fields agree with each other.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::ser::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::audit::{Damage, Spare, State, listed};
use super::envelope::{self, Save, Versioned};
use super::refuse;
use super::scalars::Tick;
use crate::checkpoint::Checkpoint;
use crate::ledger::record::{Counters, PrefabRecord, Record};
use crate::pool::Pool;
use crate::slots::SlotRecord;
use crate::support::text::Quoted;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Pool", deny_unknown_fields)]
pub(crate) struct SavedPool<T> {
    slots: SlotRecord,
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
        let PrefabRecord { name, live, suspended: _, free, retired, peak, counters } = record;
        let Counters { grown, destroyed, recycled, rejected } = *counters;
        Self {
            name: name.to_string(),
            live: live.iter().copied().zip(objects).collect(),
            free: free.clone(),
            retired: retired.clone(),
            peak: *peak,
            grown,
            destroyed,
            recycled,
            rejected,
        }
    }

    /// Moves its live objects to the end of `objects`.
    fn into_record(self, objects: &mut Vec<T>) -> PrefabRecord {
        let Self { name, live, free, mut retired, peak, grown, destroyed, recycled, rejected } =
            self;
        retired.sort_unstable();
        let live_slots = live.iter().map(|&(slot, _)| slot).collect();
        objects.extend(live.into_iter().map(|(_, object)| object));
        let counters = Counters { grown, destroyed, recycled, rejected };
        PrefabRecord {
            name: name.into(),
            live: live_slots,
            suspended: Vec::new(),
            free,
            retired,
            peak,
            counters,
        }
    }
}

impl<T> SavedPool<T> {
    /// `objects` are those of `record.object_slots()`.
    pub(crate) fn new(record: &Record, mut objects: impl Iterator<Item = T>) -> Self {
        let Record { slots, prefabs, unloaded, now, timers, paused, peak } = record;
        let saved_prefabs =
            prefabs.iter().map(|prefab| SavedPrefab::new(prefab, &mut objects)).collect();
        let held = (0..)
            .zip(prefabs)
            .flat_map(|(place, own)| own.suspended.iter().map(move |&slot| (place, slot)));
        let suspended = held.zip(objects).map(|((prefab, slot), object)| {
            let timer = paused.binary_search_by_key(&slot, |&(slot, _)| slot).ok();
            SavedSuspended { prefab, slot, ticks_left: timer.map(|at| Tick(paused[at].1)), object }
        });
        Self {
            slots: slots.clone(),
            prefabs: saved_prefabs,
            now: Tick(*now),
            timers: timers.iter().map(|&(slot, deadline)| (slot, Tick(deadline))).collect(),
            peak: *peak,
            spare: Some(Spare { ceiling: None, unloaded: unloaded.clone() }),
            suspended: suspended.collect(),
        }
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.prefabs.first().map(|first| &*first.name)
    }

    pub(crate) fn into_checkpoint(self) -> Checkpoint<T> {
        let damage = self.audit().err();
        let Self { slots, prefabs, now: Tick(now), timers, peak, spare, mut suspended } = self;
        let mut unloaded = spare.unwrap_or_default().unloaded;
        let mut objects = Vec::new();
        let mut prefabs: Vec<_> =
            prefabs.into_iter().map(|own| own.into_record(&mut objects)).collect();
        let mut paused = Vec::new();
        suspended.sort_unstable_by_key(|own| (own.prefab, own.slot));
        for SavedSuspended { prefab, slot, ticks_left, object } in suspended {
            if let Some(owner) = prefabs.get_mut(prefab as usize) {
                owner.suspended.push(slot);
                paused.extend(ticks_left.map(|Tick(left)| (slot, left)));
                objects.push(object);
            }
        }
        let mut timers: Vec<_> = timers.into_iter().map(|(slot, Tick(at))| (slot, at)).collect();
        timers.sort_unstable();
        paused.sort_unstable();
        unloaded.sort_unstable();
        Checkpoint::of_save(
            Record { slots, prefabs, unloaded, now, timers, paused, peak },
            objects,
            damage,
        )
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

/// # Saves
///
/// The [page on saves](crate::manual::saves) has the format and the rules for a later build.
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl<T> Pool<T> {
    /// The pool in the form that its own `Serialize` writes, and a [`Checkpoint`]'s.
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// Cost: O(slots) time and memory.
    ///
    /// # Examples
    ///
    /// ```
    /// let pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let json = serde_json::to_string(&pool.snapshot())?;
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    #[must_use]
    pub fn snapshot(&self) -> impl Serialize
    where
        T: Serialize,
    {
        Save::new(self.saved())
    }

    /// Reads a [`Checkpoint`] and [loads](Self::load) it, at the same cost.
    ///
    /// Compare the [ways to keep a state and go back to it](crate::manual::choosing#keeping-a-state-and-going-back).
    ///
    /// # Errors
    ///
    /// The deserializer's error. If the save was read but could not be loaded, it has the text of
    /// [`LoadError::Damaged`](crate::LoadError::Damaged) or another error of `load`. The pool is as
    /// it was.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let handle = pool.spawn(|score| *score = 7)?;
    /// let json = serde_json::to_string(&pool.snapshot())?;
    ///
    /// pool.release_all();
    /// pool.restore(&mut serde_json::Deserializer::from_str(&json))?;
    /// assert_eq!(pool[handle], 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn restore<'de, D: Deserializer<'de>>(&mut self, deserializer: D) -> Result<(), D::Error>
    where
        T: Deserialize<'de>,
    {
        self.load(Checkpoint::deserialize(deserializer)?).map_err(refuse)
    }

    pub(crate) fn saved(&self) -> SavedPool<&T> {
        let mut record = Record::default();
        record.take(self.ledger());
        SavedPool::new(&record, record.object_slots().map(|slot| &self.stored()[slot as usize]))
    }
}

/// Writes what a [`Checkpoint`] of the pool would, and needs no `Clone`. To read it, deserialize a
/// `Checkpoint`: a pool has factories and hooks, which no save holds.
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl<T: Serialize> Serialize for Pool<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.snapshot().serialize(serializer)
    }
}

impl<T> Checkpoint<T> {
    pub(super) fn saved(&self) -> SavedPool<&T> {
        SavedPool::new(self.record(), self.objects().iter())
    }
}

#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl<T: Serialize> Serialize for Checkpoint<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.check_whole().map_err(S::Error::custom)?;
        Save::new(self.saved()).serialize(serializer)
    }
}

#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Checkpoint<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        envelope::open(deserializer, Versioned::new()).map(SavedPool::into_checkpoint)
    }
}
