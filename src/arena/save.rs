//! Saving and loading an arena.

use alloc::vec::Vec;
use core::iter;
use core::marker::PhantomData;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Arena;
use crate::cell::Filled;
use crate::slots::record::{SlotRecord, Spare, listed};
use crate::slots::{FreeList, SlotTable};
use crate::snapshot::envelope::{self, Format, Save};
use crate::snapshot::refuse;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Arena", deny_unknown_fields)]
struct SavedArena<T> {
    slots: SlotRecord,
    live: Vec<(u32, T)>,
    free: Vec<u32>,
    retired: Vec<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    spare: Option<Spare>,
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
        let saved = SavedArena {
            slots: self.slots.record(),
            live: self.iter().map(|(handle, value)| (handle.index() as u32, value)).collect(),
            free: self
                .free
                .free()
                .iter()
                .copied()
                .chain(self.slots.spare(0).map(|slot| slot as u32))
                .collect(),
            retired: (0..self.slots.count() as u32)
                .filter(|&slot| self.slots.is_retired(slot as usize))
                .collect(),
            spare: self
                .slots
                .ceiling()
                .map(|slot| Spare { ceiling: Some(slot as u32), unloaded: Vec::new() }),
        };
        Save::new(Format::second_if(saved.spare.is_some()), saved).serialize(serializer)
    }
}

/// Refuses a damaged save, with an error that says what is wrong.
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Arena<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let SavedArena { slots, live, free, retired, spare } =
            envelope::open(deserializer, PhantomData)?;
        let Spare { ceiling, unloaded } = spare.unwrap_or_default();
        if !unloaded.is_empty() {
            return Err(refuse("an arena has no unloaded slots"));
        }
        let live_slots: Vec<u32> = live.iter().map(|&(slot, _): &(u32, T)| slot).collect();
        let slots = SlotTable::load(slots, ceiling, &mut listed(&live_slots, &free, &retired))
            .map_err(refuse)?;

        let free = FreeList::from_parts(live.len(), &free, slots.ceiling());
        let mut cells = Vec::new();
        cells.try_reserve_exact(slots.count()).map_err(refuse)?;
        cells.extend(iter::repeat_with(|| None).take(slots.count()));
        for (slot, value) in live {
            cells[slot as usize] = Some(Filled::new(slots.handle(slot as usize), value));
        }
        Ok(Self { slots, free, cells, reserved: 0 })
    }
}
