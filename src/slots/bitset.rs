//! Sets of slots that can be walked without looking at their empty stretches.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;
use core::iter::{self, FusedIterator};
use core::ops::Range;

use crate::support::{Room, Table, copy_table, shrink_to};

/// The slots in one word.
pub(crate) const WORD: usize = u64::BITS as usize;

/// The set's members among the `WORD` slots from `base`. As an iterator, it yields them in order.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    pub(crate) base: usize,
    pub(crate) bits: u64,
}

impl Word {
    const EMPTY: Self = Self { base: 0, bits: 0 };

    pub(crate) fn is_full(self) -> bool {
        self.bits == u64::MAX
    }

    pub(crate) fn end(self) -> usize {
        self.base.wrapping_add(WORD)
    }

    pub(crate) fn len(self) -> usize {
        // Most builds have no instruction for this count.
        if self.is_full() { WORD } else { self.bits.count_ones() as usize }
    }

    /// Takes out its lowest unbroken run of members.
    #[inline]
    pub(crate) fn take_run(&mut self) -> Option<Range<usize>> {
        if self.bits == 0 {
            return None;
        }
        let start = self.bits.trailing_zeros() as usize;
        // Adding the lowest bit carries through its run, and sets the bit after it.
        let carried = self.bits.wrapping_add(self.bits & self.bits.wrapping_neg());
        self.bits &= carried;
        Some(self.base + start..self.base + carried.trailing_zeros() as usize)
    }
}

impl Iterator for Word {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        if self.bits == 0 {
            return None;
        }
        let lowest = self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(self.base + lowest)
    }
}

impl DoubleEndedIterator for Word {
    fn next_back(&mut self) -> Option<usize> {
        let highest = self.bits.checked_ilog2()? as usize;
        self.bits &= !bit(highest);
        Some(self.base + highest)
    }
}

#[derive(Default)]
pub(crate) struct Bitset {
    words: Vec<u64>,
    /// Bit `w` is set exactly when `words[w]` is not 0, so one of these spans 4,096 slots.
    summary: Vec<u64>,
}

fn bit(index: usize) -> u64 {
    1 << (index % WORD)
}

/// A bit for each slot of a word that passes `test`. If that has no branch, this becomes vector instructions.
pub(crate) fn bits_where(test: impl Fn(usize) -> bool) -> u64 {
    /// Moves the low bit of each of eight bytes into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut bytes = [0; WORD];
    for (slot, byte) in bytes.iter_mut().enumerate() {
        *byte = u8::from(test(slot));
    }
    bytes.chunks_exact(8).rev().fold(0, |bits, eight| {
        let eight = u64::from_le_bytes(eight.try_into().unwrap_or_default());
        (bits << 8) + (eight.wrapping_mul(GATHER) >> 56)
    })
}

/// The word of `words` that holds `index`, less its bits below `index`.
#[inline]
fn word_from(words: &[u64], index: usize) -> Word {
    let bits = words.get(index / WORD).map_or(0, |bits| bits & (u64::MAX << (index % WORD)));
    Word { base: index - index % WORD, bits }
}

impl Table for Bitset {
    fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError> {
        room.map(|slots| slots.div_ceil(WORD)).reserve(&mut self.words)?;
        room.map(|slots| slots.div_ceil(WORD * WORD)).reserve(&mut self.summary)
    }

    /// Spans `slots` slots, rounded up to whole words.
    fn resize(&mut self, slots: usize) {
        self.clear_from(slots);
        self.words.resize(slots.div_ceil(WORD), 0);
        self.summary.resize(slots.div_ceil(WORD * WORD), 0);
    }

    fn shrink_to_fit(&mut self) {
        shrink_to(&mut self.words, 0);
        shrink_to(&mut self.summary, 0);
    }
}

impl Bitset {
    pub(super) const fn new() -> Self {
        Self { words: Vec::new(), summary: Vec::new() }
    }

    /// Spans at least the slots that `room` needs.
    fn try_span(&mut self, room: Room) -> Result<(), TryReserveError> {
        self.try_reserve(room)?;
        self.span(room.needed());
        Ok(())
    }

    /// Spans at least `slots` slots.
    pub(super) fn span(&mut self, slots: usize) {
        if self.words.len() * WORD < slots {
            self.resize(slots);
        }
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        copy_table(&mut self.words, &source.words);
        copy_table(&mut self.summary, &source.summary);
    }

    pub(crate) fn contains(&self, index: usize) -> bool {
        self.words.get(index / WORD).is_some_and(|bits| bits & bit(index) != 0)
    }

    #[inline]
    pub(crate) fn insert(&mut self, index: usize) {
        self.insert_word(Word { base: index, bits: bit(index) });
    }

    pub(super) fn insert_word(&mut self, members: Word) {
        let word = members.base / WORD;
        let before = self.words[word];
        self.words[word] = before | members.bits;
        if before == 0 {
            self.flip_summary(word);
        }
    }

    /// Removes a member, which must be one.
    #[inline]
    pub(super) fn remove(&mut self, index: usize) {
        self.remove_word(Word { base: index, bits: bit(index) });
    }

    pub(super) fn remove_word(&mut self, members: Word) {
        let word = members.base / WORD;
        debug_assert_eq!(self.words[word] & members.bits, members.bits);
        let after = self.words[word] & !members.bits;
        self.words[word] = after;
        if after == 0 {
            self.flip_summary(word);
        }
    }

    /// A slot that the set does not span can only be left out.
    #[inline]
    pub(crate) fn set(&mut self, index: usize, is_member: bool) {
        match (self.contains(index), is_member) {
            (false, true) => self.insert(index),
            (true, false) => self.remove(index),
            _ => {}
        }
    }

    /// For a word that has just got its first members, or lost its last.
    fn flip_summary(&mut self, word: usize) {
        if let Some(summary) = self.summary.get_mut(word / WORD) {
            *summary ^= bit(word);
        }
    }

    /// Removes the members at or after `from`.
    pub(crate) fn clear_from(&mut self, mut from: usize) {
        while let Some(word) = self.next_word(from) {
            self.remove_word(word);
            from = word.end();
        }
    }

    /// The word of `from`, less the members before it.
    #[inline]
    pub(crate) fn word_from(&self, from: usize) -> Word {
        word_from(&self.words, from)
    }

    /// The first word with members at or after `from`, less those before it.
    #[inline]
    pub(super) fn next_word(&self, from: usize) -> Option<Word> {
        let word = self.word_from(from);
        let word = if word.bits != 0 { word } else { self.search_up(from / WORD + 1) };
        (word.bits != 0).then_some(word)
    }

    /// The next word with members after `word`.
    #[inline]
    pub(crate) fn word_after(&self, word: Word) -> Option<Word> {
        let next = word.base / WORD + 1;
        match *self.words.get(next)? {
            0 => Some(self.search_up(next)).filter(|word| word.bits != 0),
            bits => Some(Word { base: next * WORD, bits }),
        }
    }

    /// Each word that has members.
    pub(crate) fn words(&self) -> impl DoubleEndedIterator<Item = Word> + Clone {
        let groups = self.summary.iter().enumerate();
        groups
            .flat_map(|(group, &bits)| Word { base: group * WORD, bits })
            .map(|word| self.word(word))
    }

    /// The members in the word of `slot`, which may be past the set.
    pub(crate) fn bits_around(&self, slot: usize) -> u64 {
        self.words.get(slot / WORD).copied().unwrap_or_default()
    }

    /// [`next_word`](Self::next_word), or an empty word. It is out of line, to keep a pass's step short.
    #[cold]
    #[inline(never)]
    pub(crate) fn word_at_or_after(&self, from: usize) -> Word {
        self.next_word(from).unwrap_or(Word::EMPTY)
    }

    /// Gives an empty word if there is none, which comes back in registers where an `Option` would not.
    fn search_up(&self, first_word: usize) -> Word {
        let mut summary = word_from(&self.summary, first_word);
        while summary.bits == 0 {
            let Some(&bits) = self.summary.get(summary.end() / WORD) else { break };
            summary = Word { base: summary.end(), bits };
        }
        summary.next().map_or(Word::EMPTY, |word| self.word(word))
    }

    /// The last word with members that starts before `end`.
    pub(super) fn previous_word(&self, end: usize) -> Option<Word> {
        let last = end.div_ceil(WORD).checked_sub(1)?;
        let mut group = last / WORD;
        let mut bits = self.summary[group] & (u64::MAX >> (WORD - 1 - last % WORD));
        while bits == 0 {
            group = group.checked_sub(1)?;
            bits = self.summary[group];
        }
        Word { base: group * WORD, bits }.next_back().map(|word| self.word(word))
    }

    fn word(&self, word: usize) -> Word {
        Word { base: word * WORD, bits: self.words[word] }
    }

    /// The first member at or after `from`.
    #[inline]
    pub(crate) fn next(&self, from: usize) -> Option<usize> {
        self.next_word(from)?.next()
    }

    /// The last member in `slots`, which may reach past the set.
    pub(crate) fn last_in(&self, slots: Range<usize>) -> Option<usize> {
        let end = slots.end.min(self.words.len() * WORD);
        let mut word = (slots.start < end).then(|| self.previous_word(end))??;
        word.bits &= u64::MAX >> word.end().saturating_sub(end);
        let last = word.next_back().or_else(|| self.previous_word(word.base)?.next_back());
        last.filter(|&last| last >= slots.start)
    }

    /// Each unbroken run of members.
    #[inline]
    pub(crate) fn runs(&self) -> impl FusedIterator<Item = Range<usize>> + Clone {
        let run_from = move |from| self.next(from).map(|start| start..self.run_end(start));
        iter::successors(run_from(0), move |run| run_from(run.end))
    }

    /// The first slot from `start` on that is not a member.
    #[inline]
    fn run_end(&self, start: usize) -> usize {
        let mut end = start - start % WORD;
        // The slots before `start` count as members, so that they do not end the run.
        let mut ignored = bit(start) - 1;
        for bits in &self.words[start / WORD..] {
            let members = bits | core::mem::take(&mut ignored);
            if members != u64::MAX {
                return end + members.trailing_ones() as usize;
            }
            end += WORD;
        }
        end
    }

    /// One past the last of the `count` members from `from` on, which there must be.
    pub(crate) fn end_of(&self, mut from: usize, mut count: usize) -> usize {
        while count > 0 {
            let mut word = self.next_word(from).expect("there are that many members");
            let taken = count.min(word.len());
            from = if taken < count {
                word.end()
            } else {
                word.nth(taken - 1).map_or(from, |last| last + 1)
            };
            count -= taken;
        }
        from
    }

    pub(super) fn check(&self) {
        for word in 0..self.summary.len() * WORD {
            let has_members = self.words.get(word).is_some_and(|&bits| bits != 0);
            assert_eq!(
                self.summary[word / WORD] & bit(word) != 0,
                has_members,
                "summary of word {word}"
            );
        }
    }
}

/// A counted set of slots, which has no memory until it is [started](Self::start).
pub(crate) struct SlotSet {
    bits: Bitset,
    len: usize,
    /// The lowest member, or `usize::MAX`.
    first: usize,
    is_started: bool,
}

impl SlotSet {
    pub(super) const fn new() -> Self {
        Self { bits: Bitset::new(), len: 0, first: usize::MAX, is_started: false }
    }

    /// A set that is started if it has `members`, in a table of that many `slots`.
    pub(super) fn of(members: &[u32], slots: usize) -> Self {
        let mut set = Self::new();
        for &slot in members {
            set.is_started = true;
            set.bits.span(slots);
            set.insert(slot as usize);
        }
        set
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn is_started(&self) -> bool {
        self.is_started
    }

    pub(crate) fn contains(&self, slot: usize) -> bool {
        self.bits.contains(slot)
    }

    /// The members, the lowest first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.bits.runs().flatten()
    }

    pub(crate) fn bits(&self) -> &Bitset {
        &self.bits
    }

    pub(crate) fn first(&self) -> Option<usize> {
        (self.len > 0).then_some(self.first)
    }

    pub(crate) fn has_one_below(&self, slot: usize) -> bool {
        self.first < slot
    }

    /// Makes the set span `slots` slots, and from then on follow its table's size.
    pub(super) fn start(&mut self, slots: usize) -> Result<(), TryReserveError> {
        self.bits.try_span(Room::exactly(slots))?;
        self.is_started = true;
        Ok(())
    }

    pub(super) fn try_grow(&mut self, room: Room) -> Result<(), TryReserveError> {
        if self.is_started { self.bits.try_span(room) } else { Ok(()) }
    }

    /// Gives back the memory past `slots` slots, where it has no member.
    pub(super) fn shrink_to(&mut self, slots: usize) {
        self.bits.resize(if self.is_started { slots } else { 0 });
        self.bits.shrink_to_fit();
    }

    /// Adds a slot that is not a member.
    #[inline]
    pub(super) fn insert(&mut self, slot: usize) {
        self.bits.insert(slot);
        self.len += 1;
        self.first = self.first.min(slot);
    }

    /// Takes out a member.
    #[inline]
    pub(super) fn remove(&mut self, slot: usize) {
        self.bits.remove(slot);
        self.len -= 1;
        if slot == self.first {
            let next = (self.len > 0).then(|| self.bits.next(slot));
            self.first = next.flatten().unwrap_or(usize::MAX);
        }
    }

    /// Removes the members from `start` on.
    pub(super) fn clear_from(&mut self, mut start: usize) {
        while let Some(slot) = self.bits.next(start) {
            self.remove(slot);
            start = slot;
        }
    }

    /// An empty set that is started if this one is.
    pub(super) fn emptied(&self) -> Self {
        Self { is_started: self.is_started, ..Self::new() }
    }

    /// Takes the members of `source`, whose table has that many `slots`. A started set stays so.
    #[inline]
    pub(super) fn copy_from(&mut self, source: &Self, slots: usize) {
        self.is_started |= source.is_started;
        if self.is_started {
            self.bits.span(slots);
            self.bits.clear_from(0);
            source.bits.words().for_each(|word| self.bits.insert_word(word));
            self.len = source.len;
            self.first = source.first;
        }
    }

    pub(super) fn check(&self) {
        self.bits.check();
        assert_eq!((self.iter().count(), self.iter().next()), (self.len, self.first()));
    }
}
