//! The slot table under every container: the generation and the state of each slot.

mod bitset;
pub(crate) mod cell;
mod free_list;
pub(crate) mod lookup;

use alloc::collections::TryReserveError;
use alloc::vec::Vec;
use core::iter::{self, FusedIterator};
use core::ops::Range;

use self::bitset::SlotSet;
pub(crate) use self::bitset::{Bitset, WORD, Word, bits_where};
pub(crate) use self::free_list::FreeList;
use crate::error::{HandleError, ReserveError, SpawnAtError};
use crate::handle::{LIFESPAN, MAX_SLOTS, Origin, RawHandle};
use crate::support::{Room, Table, copy_table, shrink_to};

const DEFAULT_MAX_GAP: usize = 1 << 16;

/// The handle of a live slot. It cannot panic, so it costs nothing in a pass that ignores it.
#[inline]
pub(crate) fn handle_of(generations: &[u32], slot: usize) -> RawHandle {
    RawHandle::new(slot, generations.get(slot).copied().unwrap_or_default())
}

/// What a slot is doing. It is derived from the [`SlotTable`], and stored nowhere.
/// `docs/architecture.md` has the ways between these states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SlotState {
    /// Its generation is odd, and its live bit is set. In every other state the generation is even.
    Live,
    /// It is on a free list.
    Parked,
    /// A queue has it. Its generation is one past the handle that the queue gives out.
    Lent,
    /// It is suspended in a pool, or detached in an arena. Its generation is one past its handle's,
    /// so a look-up refuses it with no extra test. Its free list counts it as taken.
    Held,
    /// It is on no free list, since its object was destroyed. Growth fills the lowest of these first.
    Unloaded,
    /// Its generations are used up.
    Retired,
    /// It is past the last slot. If it was cut off, its generation is still known.
    Absent,
}

impl SlotState {
    /// Whether some handle names the slot, or is going to. Such a slot cannot be moved or cut off.
    pub(crate) fn is_claimed(self) -> bool {
        matches!(self, Self::Live | Self::Lent | Self::Held)
    }
}

/// A slot table's generations as plain data.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename = "Slots", deny_unknown_fields))]
pub(crate) struct SlotRecord {
    pub(crate) count: u32,
    pub(crate) origin: u32,
    /// Each slot's generation less the origin, which is a much shorter number. The slots past
    /// `count` were cut off.
    pub(crate) steps: Vec<u32>,
}

impl SlotRecord {
    pub(crate) fn has_issued(&self, handle: RawHandle) -> bool {
        let steps = Origin::new(self.origin).steps_to(handle.generation());
        self.steps.get(handle.index()).is_some_and(|&own| steps <= own)
    }
}

/// The container keeps an object or a cell for each slot, and the free lists, since a pool has one
/// for each prefab.
///
/// ```text
///                              count
/// generations  | 3 | 2 | 1 | 0 | 4 | 2 |     odd while live; they outlast slots that are cut off
/// live         | 1 | 0 | 1 | 0 |
/// ```
pub(crate) struct SlotTable {
    generations: Vec<u32>,
    live: Bitset,
    lent: SlotSet,
    held: SlotSet,
    unloaded: SlotSet,
    count: usize,
    origin: Origin,
    /// The most slots that a handle from elsewhere may skip.
    max_gap: usize,
}

/// What it knows.
impl SlotTable {
    pub(crate) const fn new(origin: Origin) -> Self {
        Self {
            generations: Vec::new(),
            live: Bitset::new(),
            lent: SlotSet::new(),
            held: SlotSet::new(),
            unloaded: SlotSet::new(),
            count: 0,
            origin,
            max_gap: DEFAULT_MAX_GAP,
        }
    }

    pub(crate) fn state(&self, slot: usize) -> SlotState {
        if slot >= self.count {
            SlotState::Absent
        } else if self.generations[slot] % 2 == 1 {
            SlotState::Live
        } else if self.held.contains(slot) {
            // First, since a slot that is held in its last use has the generation of a retired one.
            SlotState::Held
        } else if self.is_worn_out(slot) {
            SlotState::Retired
        } else if self.lent.contains(slot) {
            SlotState::Lent
        } else if self.unloaded.contains(slot) {
            SlotState::Unloaded
        } else {
            SlotState::Parked
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn live(&self) -> &Bitset {
        &self.live
    }

    pub(crate) fn unloaded(&self) -> &SlotSet {
        &self.unloaded
    }

    pub(crate) fn lent(&self) -> &SlotSet {
        &self.lent
    }

    pub(crate) fn held(&self) -> &SlotSet {
        &self.held
    }

    pub(crate) fn generations(&self) -> &[u32] {
        &self.generations
    }

    pub(crate) fn origin(&self) -> u32 {
        self.origin.first()
    }

    /// Whether a slot that is not held is retired, or was when it was cut off.
    pub(crate) fn is_worn_out(&self, slot: usize) -> bool {
        self.generations.get(slot) == Some(&self.origin.retired())
    }

    /// One past the last slot that is [claimed](SlotState::is_claimed).
    pub(crate) fn claimed_end(&self) -> usize {
        self.end_without(&[SlotState::Parked, SlotState::Unloaded, SlotState::Retired])
    }

    /// The handle of a live slot, or the next one of a free slot.
    pub(crate) fn handle(&self, slot: usize) -> RawHandle {
        handle_of(&self.generations, slot)
    }

    /// The handle of any slot, if it is live.
    #[inline]
    pub(crate) fn handle_at(&self, slot: usize) -> Option<RawHandle> {
        let &generation = self.generations.get(slot)?;
        (generation % 2 == 1).then(|| RawHandle::new(slot, generation))
    }

    pub(crate) fn contains(&self, handle: RawHandle) -> bool {
        self.generations.get(handle.index()) == Some(&handle.generation())
    }

    /// Whether the slot is one generation past `handle`, and so has had no other since.
    pub(crate) fn is_just_past(&self, handle: RawHandle) -> bool {
        self.generations.get(handle.index()) == Some(&handle.generation().wrapping_add(1))
    }

    /// Whether `handle` is the one that its slot is held for.
    pub(crate) fn is_held(&self, handle: RawHandle) -> bool {
        self.held.contains(handle.index()) && self.is_just_past(handle)
    }

    /// The handle that a live or held slot belongs to.
    pub(crate) fn holder(&self, slot: usize) -> Option<RawHandle> {
        self.handle_at(slot).or_else(|| self.held.contains(slot).then(|| self.taken_handle(slot)))
    }

    /// The slots in the word of `slot` that are live or held.
    #[inline]
    pub(crate) fn taken_around(&self, slot: usize) -> Word {
        let bits = self.live.bits_around(slot) | self.held.bits().bits_around(slot);
        Word { base: slot - slot % WORD, bits }
    }

    /// The last word that starts before `end` and has live slots. While some slot is held, it is any word.
    pub(crate) fn last_taken_word(&self, end: usize) -> Option<Word> {
        match self.held.len() {
            0 => self.live.previous_word(end),
            _ => Some(self.taken_around(end.checked_sub(1)?)),
        }
    }

    /// Each word that has slots that are live or held, with those slots.
    #[inline]
    pub(crate) fn taken_words(&self) -> impl Iterator<Item = Word> + Clone {
        let held = self.held.bits();
        let mut next_held = self.held.first().map(|first| held.word_from(first));
        let mut next_live = self.live.next_word(0);
        iter::from_fn(
            #[inline(always)]
            move || {
                let first_held =
                    next_held.filter(|held| next_live.is_none_or(|live| held.base <= live.base));
                let Some(word) = first_held else {
                    let word = next_live?;
                    next_live = self.live.word_after(word);
                    return Some(word);
                };
                next_held = held.word_after(word);
                next_live = self.live.next_word(word.end());
                Some(self.taken_around(word.base))
            },
        )
    }

    /// [`taken_words`](Self::taken_words), each with its number of slots. A full word takes in those that follow it.
    #[inline]
    pub(crate) fn taken_stretches(&self) -> impl Iterator<Item = (Word, usize)> {
        let mut words = self.taken_words();
        iter::from_fn(
            #[inline(always)]
            move || {
                let first = words.next()?;
                let mut len = first.len();
                while first.is_full() && self.taken_around(first.base + len).is_full() {
                    words.next();
                    len += WORD;
                }
                Some((first, len))
            },
        )
    }

    /// The handle of a slot that is live or held.
    pub(crate) fn taken_handle(&self, slot: usize) -> RawHandle {
        // A held slot is one past its handle. For a live one, `new` adds the 1 again.
        RawHandle::new(slot, self.generations[slot].wrapping_sub(1))
    }

    pub(crate) fn held_handles(&self) -> impl FusedIterator<Item = RawHandle> + Clone {
        self.held.iter().map(|slot| self.taken_handle(slot)).fuse()
    }

    /// Whether `handle` is live or held.
    pub(crate) fn holds(&self, handle: RawHandle) -> bool {
        self.contains(handle) || self.is_held(handle)
    }

    /// Shows `each` the handles that are live or held here and not in `other`, in slot order.
    pub(crate) fn for_each_missing_from(&self, other: &Self, mut each: impl FnMut(RawHandle)) {
        for mut word in self.taken_words() {
            let [own, theirs] = [self, other]
                .map(|table| table.generations.get(word.base..)?.first_chunk::<WORD>());
            if let (Some(own), Some(theirs)) = (own, theirs) {
                word.bits &= bits_where(|slot| own[slot] != theirs[slot])
                    | !other.taken_around(word.base).bits;
            }
            let handles = word.map(|slot| self.taken_handle(slot));
            handles.filter(|&handle| !other.holds(handle)).for_each(&mut each);
        }
    }

    /// The slot of a live handle.
    pub(crate) fn find(&self, handle: RawHandle) -> Result<usize, HandleError> {
        if self.contains(handle) { Ok(handle.index()) } else { Err(self.why_refused(handle)) }
    }

    /// Why a handle is not live, in an arena's words.
    #[cold]
    pub(crate) fn why_refused(&self, handle: RawHandle) -> HandleError {
        match self.state(handle.index()) {
            SlotState::Lent if self.is_just_past(handle) => HandleError::Pending,
            SlotState::Held if self.is_just_past(handle) => HandleError::Detached,
            _ if handle.is_null() => HandleError::Null,
            _ if self.has_issued(handle) => HandleError::Stale,
            _ => HandleError::Foreign,
        }
    }

    /// Whether its slot has had `handle`, now or earlier.
    #[inline]
    pub(crate) fn has_issued(&self, handle: RawHandle) -> bool {
        self.origin.steps_to(handle.generation()) <= self.steps(handle.index())
    }

    /// The spawns and releases that a slot has had.
    fn steps(&self, slot: usize) -> u32 {
        self.generations.get(slot).map_or(0, |&own| self.origin.steps_to(own))
    }

    pub(crate) fn max_gap(&self) -> usize {
        self.max_gap
    }

    pub(crate) fn set_max_gap(&mut self, slots: usize) {
        self.max_gap = slots;
    }

    /// Checks that a handle from elsewhere may be made live, once there are `count` slots.
    pub(crate) fn admit(
        &self,
        handle: RawHandle,
        count: usize,
    ) -> Result<(), SpawnAtError<RawHandle>> {
        let slot = handle.index();
        let steps = self.origin.steps_to(handle.generation());
        let gap = slot.saturating_sub(count);
        Err(if handle.is_null() {
            SpawnAtError::Null
        } else if steps > LIFESPAN || slot >= MAX_SLOTS {
            SpawnAtError::Foreign
        } else if let Some(holder) = self.holder(slot) {
            let is_older = steps < self.origin.steps_to(holder.generation());
            if is_older { SpawnAtError::Stale } else { SpawnAtError::Occupied { holder } }
        } else if self.is_worn_out(slot) {
            SpawnAtError::Retired
        } else if steps < self.steps(slot) {
            SpawnAtError::Stale
        } else if gap > self.max_gap {
            SpawnAtError::TooFar { gap, max_gap: self.max_gap }
        } else {
            return Ok(());
        })
    }
}

/// Spawns and releases.
impl SlotTable {
    /// Makes live a slot that was popped from its free list.
    #[inline]
    pub(crate) fn occupy(&mut self, slot: usize) -> RawHandle {
        let generation = &mut self.generations[slot];
        // Making an even generation odd adds one to it.
        let handle = RawHandle::new(slot, *generation);
        *generation = handle.generation();
        self.live.insert(slot);
        handle
    }

    /// The handles that free slots will have once they are occupied.
    #[inline]
    pub(crate) fn next_handles(&self, slots: Range<usize>) -> impl Iterator<Item = RawHandle> {
        let generations = &self.generations[slots.clone()];
        generations.iter().zip(slots).map(|(&even, slot)| RawHandle::new(slot, even))
    }

    /// Makes live some slots at the start of a word, which were popped from their free list.
    pub(crate) fn occupy_run(&mut self, slots: Range<usize>) {
        self.generations[slots.clone()].iter_mut().for_each(|generation| *generation += 1);
        if !slots.is_empty() {
            let bits = u64::MAX >> (WORD - slots.len());
            self.live.insert_word(Word { base: slots.start, bits });
        }
    }

    /// Undoes `occupy`, if nobody has seen the handle.
    pub(crate) fn unoccupy(&mut self, slot: usize, free: &mut FreeList) {
        self.generations[slot] -= 1;
        self.live.remove(slot);
        free.push(slot);
    }

    /// Makes a live handle stale, and returns its slot to `free` unless it is worn out.
    #[inline]
    pub(crate) fn vacate(&mut self, handle: RawHandle, free: &mut FreeList) {
        let slot = handle.index();
        let generation = handle.generation().wrapping_add(1);
        self.generations[slot] = generation;
        self.live.remove(slot);
        if generation == self.origin.retired() { free.retire() } else { free.push(slot) }
    }

    #[inline]
    pub(crate) fn vacate_slot(&mut self, slot: usize, free: &mut FreeList) {
        self.vacate(RawHandle::new(slot, self.generations[slot]), free);
    }

    /// Vacates every live slot, the highest first, so that `free` hands them out lowest first.
    pub(crate) fn vacate_all(&mut self, free: &mut FreeList) {
        let last_use = self.origin.retired().wrapping_sub(1);
        // With no early exit, this compiles to a few vector comparisons.
        let wears_out = |word: &[u32]| word.iter().fold(false, |any, &one| any | (one == last_use));
        let mut end = self.count;
        while let Some(word) = self.live.previous_word(end) {
            end = word.base;
            if word.is_full() && !wears_out(&self.generations[word.base..word.end()]) {
                for generation in &mut self.generations[word.base..word.end()] {
                    *generation = generation.wrapping_add(1);
                }
                self.live.remove_word(word);
                free.push_run(word.base, WORD);
            } else {
                word.rev().for_each(|slot| self.vacate_slot(slot, free));
            }
        }
    }

    /// The short way to [admit](Self::admit) a handle and make it the next of `free`. It works if the slot is
    /// parked where `positions` guesses, and says whether it did.
    #[inline]
    pub(crate) fn try_make_next(
        &mut self,
        handle: RawHandle,
        free: &mut FreeList,
        positions: &mut [u32],
    ) -> bool {
        let Some(depth) = free.guess_depth(handle.index(), positions) else { return false };
        let steps = self.origin.steps_to(handle.generation());
        // An arena that has just grown has no place yet for the guesses of its new slots.
        if self.has_issued(handle) || steps > LIFESPAN || positions.len() < self.count {
            return false;
        }
        free.move_to_top_from(depth, positions);
        self.skip_to(handle);
        true
    }

    /// Makes `handle` the next that its slot issues. It was admitted, or its slot is just past it.
    pub(crate) fn skip_to(&mut self, handle: RawHandle) {
        self.generations[handle.index()] = handle.generation() - 1;
    }
}

/// The rarer states. Each needs its set to have been started.
impl SlotTable {
    pub(crate) fn start_lending(&mut self) -> Result<(), TryReserveError> {
        self.lent.start(self.count)
    }

    pub(crate) fn start_unloading(&mut self) -> Result<(), TryReserveError> {
        self.unloaded.start(self.count)
    }

    fn start_holding(&mut self) -> Result<(), TryReserveError> {
        // An arena adds the slots that it has reserved without asking for room again.
        self.held.start(self.generations.capacity())
    }

    /// [`start_holding`](Self::start_holding) for the calls that have no error to return for it.
    #[track_caller]
    pub(crate) fn prepare_to_hold(&mut self) {
        if !self.held.is_started() && self.start_holding().is_err() {
            panic!("cannot build the table of held slots: the allocator refused the memory");
        }
    }

    /// Takes a live slot out of play. Look-ups then fail by the comparison that they make anyway.
    pub(crate) fn hold(&mut self, slot: usize) {
        self.generations[slot] = self.generations[slot].wrapping_add(1);
        self.live.remove(slot);
        self.held.insert(slot);
    }

    /// Makes a held slot live again, under the handle that it had.
    #[inline]
    pub(crate) fn unhold(&mut self, slot: usize) {
        self.generations[slot] = self.generations[slot].wrapping_sub(1);
        self.live.insert(slot);
        self.held.remove(slot);
    }

    /// Lends a slot that was popped from `free`, and returns the handle that it will have.
    ///
    /// The slot moves past that handle at once, so no other spawn can be given it, whatever becomes
    /// of the loan. A slot that this wears out retires instead.
    #[inline]
    pub(crate) fn lend(&mut self, slot: usize, free: &mut FreeList) -> Option<RawHandle> {
        let generation = &mut self.generations[slot];
        let handle = RawHandle::new(slot, *generation);
        *generation = generation.wrapping_add(2);
        if *generation == self.origin.retired() {
            free.retire();
            return None;
        }
        free.lend();
        self.lent.insert(slot);
        Some(handle)
    }

    /// Puts a lent slot on top of `free`.
    #[inline]
    pub(crate) fn give_back(&mut self, slot: usize, free: &mut FreeList) {
        debug_assert_eq!(self.state(slot), SlotState::Lent);
        self.lent.remove(slot);
        free.take_back(slot);
    }

    #[inline]
    pub(crate) fn set_unloaded(&mut self, slot: usize, is_unloaded: bool) {
        match (self.unloaded.contains(slot), is_unloaded) {
            (false, true) => self.unloaded.insert(slot),
            (true, false) => self.unloaded.remove(slot),
            _ => {}
        }
    }

    /// Trades the slot on top of `free` for the lowest unloaded one, and returns that. This is what
    /// moves play out of the high slots, so that a later shrink can cut them off.
    #[cold]
    pub(crate) fn move_to_lowest_unloaded(
        &mut self,
        slot: usize,
        free: &mut FreeList,
    ) -> Option<usize> {
        // A slot that has just retired is on no list.
        let lowest =
            self.unloaded.first().filter(|&lowest| lowest < slot && !self.is_worn_out(slot))?;
        self.unloaded.insert(slot);
        self.unloaded.remove(lowest);
        free.pop_known();
        free.push(lowest);
        Some(lowest)
    }
}

/// More slots, and fewer.
impl SlotTable {
    /// The count once `usable` more slots are added. A retired slot that was cut off comes back on
    /// the way, but is not usable.
    pub(crate) fn count_after(&self, usable: usize) -> Result<usize, ReserveError> {
        let mut end = self.count;
        let mut missing = usable;
        while missing > 0 && end < self.generations.len() {
            missing -= usize::from(!self.is_worn_out(end));
            end += 1;
        }
        end.checked_add(missing)
            .filter(|&total| total <= MAX_SLOTS)
            .ok_or(ReserveError::TooManySlots { requested: usable })
    }

    /// How many of the slots that would be added, up to and with `last`, are usable.
    pub(crate) fn usable_through(&self, last: usize) -> usize {
        let cut_off = self.count..self.generations.len().min(last + 1);
        (last + 1).saturating_sub(self.count)
            - cut_off.filter(|&slot| self.is_worn_out(slot)).count()
    }

    pub(crate) fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError> {
        room.reserve(&mut self.generations)?;
        self.live.try_reserve(room)?;
        self.lent.try_grow(room)?;
        self.held.try_grow(room)?;
        self.unloaded.try_grow(room)
    }

    /// Adds `count` slots, at the bottom of `free`. A slot that retired and was cut off is still retired.
    pub(crate) fn extend(&mut self, count: usize, free: &mut FreeList) {
        let end = self.count + count;
        let known_end = end.min(self.generations.len());
        for slot in self.count..known_end {
            if self.is_worn_out(slot) { free.add_retired() } else { free.add(slot) }
        }
        free.add_all(known_end..end);
        self.generations.resize(end.max(self.generations.len()), self.origin.first());
        self.live.span(end);
        self.count = end;
    }

    /// Adds a slot and makes it live, if it needs no new word and has no generation yet.
    #[inline]
    pub(crate) fn push_live(&mut self) -> Option<RawHandle> {
        let slot = self.count;
        if slot != self.generations.len() || slot % WORD == 0 {
            return None;
        }
        let handle = RawHandle::new(slot, self.origin.first());
        self.count += 1;
        self.generations.push(handle.generation());
        self.live.insert(slot);
        Some(handle)
    }

    /// One past the last slot that is not in one of `states`.
    pub(crate) fn end_without(&self, states: &[SlotState]) -> usize {
        let stays = |&slot: &usize| !states.contains(&self.state(slot));
        (0..self.count).rfind(stays).map_or(0, |last| last + 1)
    }

    /// Cuts off the slots from `end` on, none of them claimed. Their generations stay, or their old
    /// handles would come back.
    pub(crate) fn truncate(&mut self, end: usize) {
        self.unloaded.clear_from(end);
        self.count = end;
        self.live.resize(end);
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        shrink_to(&mut self.generations, 0);
        self.live.shrink_to_fit();
        self.lent.shrink_to(self.count);
        self.held.shrink_to(self.count);
        self.unloaded.shrink_to(self.count);
    }
}

/// The whole table at once.
impl SlotTable {
    /// Makes every slot as new under another origin. None may be live or held.
    pub(crate) fn restart(&mut self, origin: Origin) {
        self.origin = origin;
        self.generations.truncate(self.count);
        self.generations.fill(origin.first());
        self.lent.clear_from(0);
    }

    /// The same settings, with no slots.
    pub(crate) fn emptied(&self) -> Self {
        Self {
            lent: self.lent.emptied(),
            held: self.held.emptied(),
            max_gap: self.max_gap,
            ..Self::new(self.origin)
        }
    }

    pub(crate) fn to_record(&self) -> SlotRecord {
        let steps = self.generations.iter().map(|&own| self.origin.steps_to(own)).collect();
        SlotRecord { count: self.count as u32, origin: self.origin(), steps }
    }

    /// The table of an audited record, in which these slots are `held` and `unloaded`.
    pub(crate) fn from_record(record: &SlotRecord, held: &[u32], unloaded: &[u32]) -> Self {
        let count = record.count as usize;
        let generations = record.steps.iter().map(|steps| steps.wrapping_add(record.origin));
        let mut live = Bitset::new();
        live.resize(count);
        for (slot, _) in record.steps.iter().enumerate().filter(|&(_, steps)| steps % 2 == 1) {
            live.insert(slot);
        }
        Self {
            generations: generations.collect(),
            live,
            held: SlotSet::of(held, count),
            unloaded: SlotSet::of(unloaded, count),
            count,
            ..Self::new(Origin::new(record.origin))
        }
    }

    /// Makes room to [copy](Self::copy_from) `source`.
    pub(crate) fn try_reserve_for(&mut self, source: &Self) -> Result<(), TryReserveError> {
        Room::exactly(source.generations.len()).reserve(&mut self.generations)?;
        self.live.try_reserve(Room::exactly(source.count))?;
        let sets = [&mut self.lent, &mut self.held, &mut self.unloaded];
        for (own, theirs) in sets.into_iter().zip([&source.lent, &source.held, &source.unloaded]) {
            if own.is_started() || theirs.is_started() {
                own.start(source.count)?;
            }
        }
        Ok(())
    }

    /// Copies all but the gap that it allows, which is a setting.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        let Self { generations, live, lent, held, unloaded, count, origin, max_gap: _ } = self;
        copy_table(generations, &source.generations);
        live.copy_from(&source.live);
        lent.copy_from(&source.lent, source.count);
        held.copy_from(&source.held, source.count);
        unloaded.copy_from(&source.unloaded, source.count);
        *count = source.count;
        *origin = source.origin;
    }

    /// Panics unless the generations and the sets agree on the state of each slot.
    pub(crate) fn check(&self) {
        self.live.check();
        for (slot, &generation) in self.generations.iter().enumerate() {
            let is_live = self.state(slot) == SlotState::Live;
            assert_eq!((self.live.contains(slot), generation % 2 == 1), (is_live, is_live));
            assert!(self.steps(slot) <= LIFESPAN, "slot {slot} is past retirement");
        }
        assert_eq!(self.live.next(self.count), None, "a slot that was cut off is live");
        assert!(self.held.iter().all(|slot| self.steps(slot) > 0), "a held slot has no handle");
        let sets = [
            (&self.lent, SlotState::Lent),
            (&self.held, SlotState::Held),
            (&self.unloaded, SlotState::Unloaded),
        ];
        for (set, state) in sets {
            set.check();
            assert!(set.iter().all(|slot| self.state(slot) == state), "a slot is in two states");
        }
    }
}
