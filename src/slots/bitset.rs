//! A set of slots that can be walked without looking at its empty stretches.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;

use super::reserve_total;

/// The slots in one word.
pub(crate) const WORD: usize = u64::BITS as usize;

/// The set's members among the `WORD` slots from `base`. As an iterator, it yields them in order.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    pub(crate) base: usize,
    pub(crate) bits: u64,
}

impl Word {
    #[inline]
    pub(crate) fn is_full(self) -> bool {
        self.bits == u64::MAX
    }

    #[inline]
    pub(crate) fn end(self) -> usize {
        self.base + WORD
    }

    /// The word that ends at `end`, with nothing left in it.
    #[inline]
    pub(crate) fn spent(end: usize) -> Self {
        Self { base: end - WORD, bits: 0 }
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
    #[inline]
    fn next_back(&mut self) -> Option<usize> {
        let highest = self.bits.checked_ilog2()? as usize;
        self.bits &= !bit(highest);
        Some(self.base + highest)
    }
}

pub(crate) struct Bitset {
    words: Vec<u64>,
    /// Bit `w` is set exactly when `words[w]` is not 0, so one of these spans 4,096 slots.
    summary: Vec<u64>,
}

#[inline]
fn bit(index: usize) -> u64 {
    1 << (index % WORD)
}

/// The word of `words` that holds `index`, less its bits below `index`.
#[inline]
fn word_from(words: &[u64], index: usize) -> Word {
    let bits = words.get(index / WORD).map_or(0, |bits| bits & (u64::MAX << (index % WORD)));
    Word { base: index - index % WORD, bits }
}

impl Bitset {
    pub(crate) const fn new() -> Self {
        Self { words: Vec::new(), summary: Vec::new() }
    }

    pub(crate) fn try_reserve(&mut self, slots: usize) -> Result<(), TryReserveError> {
        reserve_total(&mut self.words, slots.div_ceil(WORD))?;
        reserve_total(&mut self.summary, slots.div_ceil(WORD * WORD))
    }

    /// Spans `slots` slots, rounded up to whole words.
    pub(crate) fn resize(&mut self, slots: usize) {
        self.clear_from(slots);
        self.words.resize(slots.div_ceil(WORD), 0);
        self.summary.resize(slots.div_ceil(WORD * WORD), 0);
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.words.shrink_to_fit();
        self.summary.shrink_to_fit();
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        self.words.clone_from(&source.words);
        self.summary.clone_from(&source.summary);
    }

    #[inline]
    pub(crate) fn contains(&self, index: usize) -> bool {
        self.words.get(index / WORD).is_some_and(|bits| bits & bit(index) != 0)
    }

    #[inline]
    pub(crate) fn insert(&mut self, index: usize) {
        let word = index / WORD;
        let before = self.words[word];
        self.words[word] = before | bit(index);
        if before == 0 {
            self.summary[word / WORD] |= bit(word);
        }
    }

    #[inline]
    pub(crate) fn remove(&mut self, index: usize) {
        self.remove_word(Word { base: index, bits: bit(index) });
    }

    #[inline]
    pub(crate) fn remove_word(&mut self, members: Word) {
        let word = members.base / WORD;
        let after = self.words[word] & !members.bits;
        self.words[word] = after;
        if after == 0 {
            self.summary[word / WORD] &= !bit(word);
        }
    }

    /// Removes the members at or after `from`.
    pub(crate) fn clear_from(&mut self, mut from: usize) {
        while let Some(word) = self.next_word(from) {
            self.remove_word(word);
            from = word.end();
        }
    }

    /// The first word with members at or after `from`, less those before it.
    #[inline]
    pub(crate) fn next_word(&self, from: usize) -> Option<Word> {
        let word = word_from(&self.words, from);
        if word.bits != 0 { Some(word) } else { self.search_up(from / WORD + 1) }
    }

    /// The next word with members after `word`.
    #[inline]
    pub(crate) fn word_after(&self, word: Word) -> Option<Word> {
        let next = word.base / WORD + 1;
        match *self.words.get(next)? {
            0 => self.search_up(next),
            bits => Some(Word { base: next * WORD, bits }),
        }
    }

    /// The first word with members, or an empty one after which there is none.
    #[inline]
    pub(crate) fn first_word(&self) -> Word {
        self.next_word(0).unwrap_or(Word { base: 0, bits: 0 })
    }

    /// The slots in the unbroken run of full words from `word` on. It looks only so far ahead, to
    /// keep each step of a pass O(1).
    #[inline]
    pub(crate) fn run_len(&self, word: Word) -> usize {
        let ahead = self.words[word.base / WORD..].iter().take(WORD);
        WORD * ahead.take_while(|&&bits| bits == u64::MAX).count()
    }

    fn search_up(&self, first_word: usize) -> Option<Word> {
        let mut summary = word_from(&self.summary, first_word);
        while summary.bits == 0 {
            summary = Word { base: summary.end(), bits: *self.summary.get(summary.end() / WORD)? };
        }
        summary.next().map(|word| self.word(word))
    }

    /// The last word with members that starts before `end`.
    pub(crate) fn previous_word(&self, end: usize) -> Option<Word> {
        let last = end.div_ceil(WORD).checked_sub(1)?;
        let mut group = last / WORD;
        let mut bits = self.summary[group] & (u64::MAX >> (WORD - 1 - last % WORD));
        while bits == 0 {
            group = group.checked_sub(1)?;
            bits = self.summary[group];
        }
        Word { base: group * WORD, bits }.next_back().map(|word| self.word(word))
    }

    #[inline]
    fn word(&self, word: usize) -> Word {
        Word { base: word * WORD, bits: self.words[word] }
    }

    /// The first member at or after `from`.
    #[inline]
    pub(crate) fn next(&self, from: usize) -> Option<usize> {
        self.next_word(from)?.next()
    }
}
