//! What every container has: generations, the state of each slot, free lists, and passes.

mod bitset;
mod free_list;
pub(crate) mod generation;
mod record;
mod set;
mod state;
mod sweep;
mod table;
#[cfg(test)]
mod transitions;
pub(crate) mod walk;

pub(crate) use self::bitset::{Bitset, WORD, Word};
pub(crate) use self::free_list::{FreeList, FreeRecord, OffStack};
pub(crate) use self::record::SlotRecord;
use self::set::SlotSet;
pub(crate) use self::state::SlotState;
pub(crate) use self::sweep::Sweep;
pub(crate) use self::table::SlotTable;
