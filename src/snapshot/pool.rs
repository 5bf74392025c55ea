//! The fields of a saved pool.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::envelope::Format;
use super::scalars::Tick;
use crate::ledger::record::{Counters, PrefabRecord, Record};
use crate::slots::record::{SlotRecord, Spare};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Pool", deny_unknown_fields)]
pub(crate) struct SavedPool<T> {
    slots: SlotRecord,
    prefabs: Vec<SavedPrefab<T>>,
    now: Tick,
    timers: Vec<(u32, Tick)>,
    peak: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    spare: Option<Spare>,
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
    pub(crate) fn new(record: Record, format: Format, object: impl Fn(usize) -> T) -> Self {
        let Record { slots, prefabs, now, timers, peak, spare } = record;
        let saved = |PrefabRecord { name, live, free, retired, counters }| {
            let Counters { peak, grown, destroyed, recycled, rejected } = counters;
            let live = Vec::into_iter(live).map(|slot| (slot, object(slot as usize))).collect();
            SavedPrefab {
                name,
                live,
                free,
                retired,
                peak: peak as u32,
                grown,
                destroyed,
                recycled,
                rejected,
            }
        };
        Self {
            slots,
            prefabs: prefabs.into_iter().map(saved).collect(),
            now: Tick(now),
            timers: timers.into_iter().map(|(slot, deadline)| (slot, Tick(deadline))).collect(),
            peak: peak as u32,
            spare: (format == Format::Second).then_some(spare),
        }
    }

    /// The bookkeeping, and the live objects with their slots.
    pub(crate) fn into_parts(self) -> (Record, Vec<(u32, T)>) {
        let Self { slots, prefabs, now: Tick(now), timers, peak, spare } = self;
        let mut objects = Vec::new();
        let record = |saved| {
            let SavedPrefab {
                name,
                live,
                free,
                retired,
                peak,
                grown,
                destroyed,
                recycled,
                rejected,
            } = saved;
            let counters = Counters { peak: peak as usize, grown, destroyed, recycled, rejected };
            let slots = live.iter().map(|&(slot, _)| slot).collect();
            objects.extend(live);
            PrefabRecord { name, live: slots, free, retired, counters }
        };
        let prefabs = prefabs.into_iter().map(record).collect();
        let timers = timers.into_iter().map(|(slot, Tick(deadline))| (slot, deadline)).collect();
        (
            Record {
                slots,
                prefabs,
                now,
                timers,
                peak: peak as usize,
                spare: spare.unwrap_or_default(),
            },
            objects,
        )
    }
}
