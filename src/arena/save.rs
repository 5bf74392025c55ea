//! Saving and loading an arena.

use alloc::vec::Vec;
use core::iter;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Arena;
use crate::cell::Filled;
use crate::memory::Room;
use crate::slots::{FreeRecord, OffStack, SlotRecord, SlotState};
use crate::snapshot::envelope::{self, Format, Save, Versioned};
use crate::snapshot::refuse;
use crate::snapshot::slots::{SavedSlots, Spare, State, listed};

#[derive(Deserialize)]
#[serde(rename = "Arena", deny_unknown_fields)]
struct SavedArena<T> {
    slots: SavedSlots,
    live: Vec<(u32, T)>,
    free: Vec<u32>,
    retired: Vec<u32>,
    /// `None` in format 1, which has no such field.
    #[serde(default)]
    spare: Option<Spare>,
    /// Only format 3 has this field.
    #[serde(default)]
    detached: Vec<u32>,
}

impl<T> SavedArena<T> {
    /// The earliest that can hold it.
    fn format(&self) -> Format {
        if !self.detached.is_empty() {
            Format::Third
        } else if self.spare.is_some() {
            Format::Second
        } else {
            Format::First
        }
    }
}

// Written out, since bitcode refuses a field that is skipped.
impl<T: Serialize> Serialize for SavedArena<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { slots, live, free, retired, spare, detached } = self;
        let mut state = serializer.serialize_struct("Arena", 6 - self.format().missing_fields())?;
        state.serialize_field("slots", slots)?;
        state.serialize_field("live", live)?;
        state.serialize_field("free", free)?;
        state.serialize_field("retired", retired)?;
        if self.format() >= Format::Second {
            state.serialize_field("spare", spare)?;
        }
        if self.format() >= Format::Third {
            state.serialize_field("detached", detached)?;
        }
        state.end()
    }
}

/// Writes the values, the generations and the order of the free slots, so that a loaded arena issues
/// the same handles as this one.
///
/// # Examples
///
/// ```
/// # use spawnpool::Arena;
/// let mut arena = Arena::from_iter(['a', 'b']);
/// let mut loaded: Arena<char> = serde_json::from_str(&serde_json::to_string(&arena)?)?;
/// assert_eq!(loaded.insert('c'), arena.insert('c'));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl<T: Serialize> Serialize for Arena<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut record = SlotRecord::default();
        self.slots.record_into(&mut record, iter::empty());
        let mut set_aside = self.free.set_aside().to_vec();
        set_aside.sort_unstable();
        let saved = SavedArena {
            slots: SavedSlots::new(&record),
            live: self.iter().map(|(handle, value)| (handle.index() as u32, value)).collect(),
            free: [self.free.free(), &set_aside].concat(),
            retired: (0..record.count)
                .filter(|&slot| self.slots.state(slot as usize) == SlotState::Retired)
                .collect(),
            spare: record.ceiling.map(|slot| Spare { ceiling: Some(slot), unloaded: Vec::new() }),
            detached: self.slots.held().iter().map(|slot| slot as u32).collect(),
        };
        Save::new(saved.format(), saved).serialize(serializer)
    }
}

/// Refuses a damaged save, with an error that says what is wrong.
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Arena<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let SavedArena { slots, live, free, retired, spare, detached } =
            envelope::open(deserializer, Versioned::new())?;
        let Spare { ceiling, unloaded } = spare.unwrap_or_default();
        if !unloaded.is_empty() {
            return Err(refuse("an arena has no unloaded slots"));
        }
        let held = detached.iter().map(|&slot| (slot, State::Held));
        slots.audit(listed::<T>(&live, &free, &retired).chain(held)).map_err(refuse)?;

        let record = slots.to_record(iter::empty(), ceiling);
        let mut arena = Self::new();
        arena.cells.try_reserve_exact(record.count as usize).map_err(refuse)?;
        arena.cells.resize_with(record.count as usize, || None);
        if !detached.is_empty() {
            arena.slots.try_reserve(Room::exactly(record.known())).map_err(refuse)?;
            arena.slots.start_holding().map_err(refuse)?;
        }
        arena.slots.restore(&record, live.iter().map(|&(slot, _)| slot), detached.iter().copied());
        let (mut set_aside, free): (Vec<u32>, Vec<u32>) =
            free.into_iter().partition(|&slot| arena.slots.is_above_ceiling(slot as usize));
        set_aside.sort_unstable();
        let taken = live.len() + detached.len();
        let others = OffStack { taken, retired: retired.len(), set_aside: &set_aside };
        arena.free.restore(&FreeRecord::of(&free, |_| false), others, &mut arena.slots, drop);
        for (slot, value) in live {
            arena.cells[slot as usize] =
                Some(Filled::new(arena.slots.handle(slot as usize), value));
        }
        Ok(arena)
    }
}
