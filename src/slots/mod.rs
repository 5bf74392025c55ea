//! What every container has: generations, the state of each slot, free lists, and look-ups.

mod bitset;
pub(crate) mod cell;
mod free_list;
pub(crate) mod generation;
pub(crate) mod lookup;
pub(crate) mod others;
mod set;
mod table;

pub(crate) use self::bitset::{Bitset, WORD, Word, bits_where};
pub(crate) use self::free_list::FreeList;
use self::set::SlotSet;
pub(crate) use self::table::{SlotRecord, SlotState, SlotTable, handle_of};
