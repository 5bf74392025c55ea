//! Saving and loading an arena.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;
use core::marker::PhantomData;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Arena;
use crate::error::refuse;
use crate::save::audit::{Damage, Spare, State};
use crate::save::{Save, open};
use crate::slots::{SlotRecord, SlotState, SlotTable};
use crate::support::Room;

/// An arena as plain data. Each of its slots is in one of the lists.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Arena", deny_unknown_fields)]
struct SavedArena<T> {
    slots: SlotRecord,
    live: Vec<(u32, T)>,
    free: Vec<u32>,
    retired: Vec<u32>,
    /// `None` in format 1, which has no such field.
    #[serde(default)]
    spare: Option<Spare>,
    /// Formats 1 and 2 have no such field.
    #[serde(default)]
    detached: Vec<u32>,
}

impl<T> SavedArena<T> {
    fn audit(&self) -> Result<(), Damage> {
        let unloaded = self.spare.iter().flat_map(|spare| &spare.unloaded);
        let listed = (self.live.iter().map(|&(slot, _)| (slot, State::Live)))
            .chain(self.free.iter().chain(unloaded).map(|&slot| (slot, State::Free)))
            .chain(self.retired.iter().map(|&slot| (slot, State::Retired)))
            .chain(self.detached.iter().map(|&slot| (slot, State::Held)));
        self.slots.audit(listed)
    }

    /// It must have passed its audit.
    fn into_arena(self) -> Result<Arena<T>, TryReserveError> {
        let Self { slots, live, free, retired, spare, detached } = self;
        let Spare { ceiling, mut unloaded } = spare.unwrap_or_default();
        let (free, set_aside): (Vec<u32>, Vec<u32>) =
            free.into_iter().partition(|&slot| ceiling.is_none_or(|ceiling| slot < ceiling));
        unloaded.extend(set_aside);

        let count = slots.count as usize;
        let mut arena = Arena::new();
        arena.cells.try_reserve_exact(count)?;
        arena.cells.resize_with(count, || None);
        arena.slots = SlotTable::from_record(&slots, &detached, &unloaded);
        arena.free.try_reserve(Room::exactly(count))?;
        arena.free.reset(live.len() + detached.len(), retired.len(), free);
        for (slot, value) in live {
            arena.fill(arena.slots.handle(slot as usize), value);
        }
        Ok(arena)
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
impl<T: Serialize> Serialize for Arena<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let slots = self.slots.to_record();
        let all = 0..slots.count;
        let in_state =
            |state| all.clone().filter(move |&slot| self.slots.state(slot as usize) == state);
        let saved = SavedArena {
            slots,
            live: self.iter().map(|(handle, value)| (handle.index() as u32, value)).collect(),
            free: self.free.free().to_vec(),
            retired: in_state(SlotState::Retired).collect(),
            spare: Some(Spare { ceiling: None, unloaded: in_state(SlotState::Unloaded).collect() }),
            detached: in_state(SlotState::Held).collect(),
        };
        Save::new(saved).serialize(serializer)
    }
}

/// Refuses a damaged save, with an error that says what is wrong.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Arena<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved: SavedArena<T> = open(deserializer, PhantomData)?;
        saved.audit().map_err(refuse)?;
        saved.into_arena().map_err(refuse)
    }
}
