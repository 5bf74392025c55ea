//! Saving and loading an arena.

use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::audit::{Spare, State, listed};
use super::envelope::{self, Save, Versioned};
use super::refuse;
use crate::arena::{Arena, ArenaRecord};
use crate::slots::SlotRecord;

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
    /// Only format 3 has this field.
    #[serde(default)]
    detached: Vec<u32>,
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
        let ArenaRecord { slots, live, free, retired, unloaded, detached } = self.record();
        let spare = Some(Spare { ceiling: None, unloaded });
        Save::new(SavedArena { slots, live, free, retired, spare, detached }).serialize(serializer)
    }
}

/// Refuses a damaged save, with an error that says what is wrong.
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Arena<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let SavedArena { slots, live, free, retired, spare, detached } =
            envelope::open(deserializer, Versioned::new())?;
        let Spare { ceiling, mut unloaded } = spare.unwrap_or_default();
        let (free, set_aside): (Vec<u32>, Vec<u32>) =
            free.into_iter().partition(|&slot| ceiling.is_none_or(|ceiling| slot < ceiling));
        unloaded.extend(set_aside);
        let held = detached.iter().map(|&slot| (slot, State::Held));
        let vacant = unloaded.iter().map(|&slot| (slot, State::Free));
        slots
            .audit(listed::<T>(&live, &free, &retired).chain(held).chain(vacant))
            .map_err(refuse)?;
        Self::of_record(ArenaRecord { slots, live, free, retired, unloaded, detached })
            .map_err(refuse)
    }
}
