//! Deadlines by slot, as flat keys with a lower bound for each block of 64.
//!
//! Setting a timer writes its key, and may lower its block's bound. Cancelling one leaves the bound
//! too low, which costs one scan of the block when that time comes. When the clock moves, a scan of
//! the bounds and then of their blocks queues the slots that are due.

use alloc::collections::TryReserveError;
use alloc::vec::Vec;

use crate::slots::{WORD, Word, bits_where};
use crate::support::{Room, Table, copy_table, shrink_to};

/// A step of the clock spans about 2⁵ keys, so few timers share the present's key and are not due.
const STEP_BITS: u32 = 5;

#[derive(Default)]
pub(crate) struct Timers {
    now: u64,
    /// The present always has a key below `FAR`.
    scale: Scale,
    /// A timer of 1 to this many ticks needs only its key.
    reach: u64,
    keys: Vec<[Key; WORD]>,
    /// The deadlines that their keys do not tell, and the ticks that paused timers have left.
    exact: Vec<[u64; WORD]>,
    /// Whether any timer may need its entry in `exact`. A clock in frames seldom has one.
    uses_exact: bool,
    /// By block, a time that no deadline with the key `FAR` is before.
    far: Vec<u64>,
    /// By block, a key that no deadline is before.
    bounds: Vec<[Key; WORD]>,
    /// No bound is lower.
    earliest: Key,
    /// How often a timer has had the present's key and not been due, since the scale last moved.
    too_early: usize,
    /// Every queued slot is in it from `queue_start` on. Those whose timer was since set or
    /// cancelled are skipped. It has room for every slot.
    queue: Vec<u32>,
    queue_start: usize,
}

/// One timer at a time.
impl Timers {
    pub(crate) fn now(&self) -> u64 {
        self.now
    }

    #[inline]
    fn key(&self, slot: usize) -> Key {
        self.keys.as_flattened().get(slot).copied().unwrap_or(UNSET)
    }

    #[inline]
    pub(crate) fn deadline(&self, slot: usize) -> Option<u64> {
        let key = self.key(slot) & !QUEUED;
        let exact = || self.exact.as_flattened()[slot];
        (key <= FAR).then(|| self.scale.deadline_of(key).unwrap_or_else(exact))
    }

    pub(crate) fn ticks_left(&self, slot: usize) -> Option<u64> {
        self.deadline(slot).map(|deadline| deadline.saturating_sub(self.now))
    }

    /// Stops a slot's timer, with `ticks_left` to go.
    pub(super) fn pause(&mut self, slot: usize, ticks_left: u64) {
        self.keys.as_flattened_mut()[slot] = PAUSED;
        self.exact.as_flattened_mut()[slot] = ticks_left;
        self.uses_exact = true;
    }

    /// The ticks that a stopped timer has left.
    pub(crate) fn paused(&self, slot: usize) -> Option<u64> {
        (self.key(slot) == PAUSED).then(|| self.exact.as_flattened()[slot])
    }

    /// Sets a timer if its slot is there and a key is all that it needs, and says whether it did.
    #[inline]
    pub(super) fn set_near(&mut self, slot: usize, ticks: u64) -> bool {
        let is_near = ticks.wrapping_sub(1) < self.reach && slot < self.keys.as_flattened().len();
        if is_near {
            self.set_key(slot, (self.now - self.scale.base + ticks) as Key);
        }
        is_near
    }

    pub(super) fn set_after(&mut self, slot: usize, ticks: u64) {
        if !self.set_near(slot, ticks) {
            self.set(slot, self.now.saturating_add(ticks));
        }
    }

    pub(super) fn set(&mut self, slot: usize, deadline: u64) {
        let key = self.scale.key_of(deadline);
        self.set_key(slot, key);
        self.exact.as_flattened_mut()[slot] = deadline;
        self.uses_exact = true;
        if key == FAR {
            self.far[slot / WORD] = self.far[slot / WORD].min(deadline);
        }
    }

    #[inline]
    fn set_key(&mut self, slot: usize, key: Key) {
        self.keys.as_flattened_mut()[slot] = key;
        let bound = &mut self.bounds.as_flattened_mut()[slot / WORD];
        if key < *bound {
            *bound = key;
            self.earliest = self.earliest.min(key);
        }
    }

    #[inline]
    pub(super) fn cancel(&mut self, slot: usize) {
        if let Some(key) = self.keys.as_flattened_mut().get_mut(slot) {
            *key = UNSET;
        }
    }

    /// Cancels the timers of all the slots that `word` spans.
    pub(super) fn cancel_word(&mut self, word: Word) {
        if let Some(keys) = self.keys.get_mut(word.base / WORD) {
            *keys = [UNSET; WORD];
        }
    }
}

/// The clock.
impl Timers {
    /// Cancels every timer, and sets the clock.
    pub(super) fn reset(&mut self, now: u64) {
        self.keys.fill([UNSET; WORD]);
        self.queue.clear();
        self.queue_start = 0;
        self.scale.base = now;
        self.set_clock(now);
    }

    fn set_clock(&mut self, now: u64) {
        self.now = now;
        self.reach = if self.scale.shift == 0 { self.scale.horizon() - now } else { 0 };
    }

    /// Moves the clock on, and queues what is then due. Returns the length of the queue.
    pub(super) fn advance(&mut self, ticks: u64) -> usize {
        self.unqueue();
        let now = self.now.saturating_add(ticks);
        // With half of the keys always ahead, an ordinary lifetime never needs more than its key.
        if self.scale.key_of(now) > FAR / 2 || self.too_early > self.keys.len() * WORD / 8 {
            self.rescale(now - self.now);
        }
        self.set_clock(now);
        if self.earliest <= self.scale.key_of(now) {
            self.queue_due();
        }
        self.queue.len()
    }

    /// Moves the base up to the present, and changes the unit if it does not suit steps of `step`.
    #[cold]
    fn rescale(&mut self, step: u64) {
        let shift = step.checked_ilog2().unwrap_or(0).saturating_sub(STEP_BITS);
        // A unit that is nearly right stays, or uneven steps would change it again and again.
        if shift.abs_diff(self.scale.shift) <= 2 {
            self.move_base()
        } else {
            self.change_unit(shift)
        }
        // Far deadlines may now be in reach. Lowering the bound makes a scan find them in time.
        for (bound, &far) in self.bounds.as_flattened_mut().iter_mut().zip(&self.far) {
            *bound = (*bound).min(self.scale.key_of(far));
        }
        self.earliest = 0;
        self.too_early = 0;
    }

    /// Moves the base up, and lowers every key by as much.
    fn move_base(&mut self) {
        // The present keeps a key above 0, since a timer that is due now may have nothing but its key.
        let moved = (self.scale.key_of(self.now) - 1).max(0);
        self.scale.base += (moved as u64) << self.scale.shift;
        let lower = |key: &mut Key| *key = if *key < FAR { (*key - moved).max(0) } else { *key };
        let blocks = self.keys.iter_mut().zip(self.bounds.as_flattened_mut());
        for (keys, bound) in blocks.filter(|(_, bound)| **bound < FAR) {
            keys.iter_mut().for_each(lower);
            lower(bound);
        }
    }

    /// Makes every timer a far one. Each gets a key in the new unit when its block is next scanned.
    fn change_unit(&mut self, shift: u32) {
        let old = core::mem::replace(&mut self.scale, Scale { base: self.now, shift });
        self.uses_exact = true;
        let bounds = self.bounds.as_flattened_mut().iter_mut().enumerate();
        for (block, bound) in bounds.filter(|(_, bound)| **bound < FAR) {
            let timers = self.keys[block].iter_mut().zip(&mut self.exact[block]);
            for (key, exact) in timers.filter(|(key, _)| **key < FAR) {
                *exact = old.deadline_of(*key).unwrap_or(*exact);
                self.far[block] = self.far[block].min(*exact);
                *key = FAR;
            }
            *bound = FAR;
        }
    }

    fn queue_due(&mut self) {
        let last = self.scale.key_of(self.now);
        let has_one_deadline = self.scale.deadline_of(self.earliest) == Some(self.now);
        let horizon = self.scale.horizon();
        self.earliest = UNSET;
        for group in 0..self.bounds.len() {
            let (bits, mut earliest) = scan(&self.bounds[group], last);
            for block in (Word { base: group * WORD, bits }) {
                if self.far[block] <= horizon {
                    self.bring_near(block);
                }
                let bound = self.queue_block(block, last);
                self.bounds[group][block % WORD] = bound;
                earliest = earliest.min(bound);
            }
            self.earliest = self.earliest.min(earliest);
        }
        if !has_one_deadline {
            self.sort_queue();
        }
    }

    /// Queues the slots of a block that are due, and returns its new bound.
    fn queue_block(&mut self, block: usize, last: Key) -> Key {
        let keys = &mut self.keys[block];
        let (bits, mut bound) = scan(keys, last);
        for offset in (Word { base: 0, bits }) {
            let key = &mut keys[offset % WORD];
            if self.scale.shift > 0 && *key == last && self.exact[block][offset] > self.now {
                self.too_early += 1;
                bound = last;
            } else {
                *key |= QUEUED;
                self.queue.push((block * WORD + offset) as u32);
            }
        }
        bound
    }

    /// Gives keys to the far deadlines of a block that the scale has come to reach.
    #[cold]
    fn bring_near(&mut self, block: usize) {
        let mut far = u64::MAX;
        for (key, &deadline) in self.keys[block].iter_mut().zip(&self.exact[block]) {
            *key = if *key == FAR { self.scale.key_of(deadline) } else { *key };
            far = if *key == FAR { far.min(deadline) } else { far };
        }
        self.far[block] = far;
    }
}

/// The queue.
impl Timers {
    fn sort_queue(&mut self) {
        // With each deadline written out, a comparison is two loads.
        for slot in self.queue.iter().map(|&slot| slot as usize) {
            self.exact.as_flattened_mut()[slot] = self.deadline(slot).unwrap_or_default();
        }
        let exact = self.exact.as_flattened();
        self.queue.sort_unstable_by_key(|&slot| {
            u128::from(exact[slot as usize]) << 32 | u128::from(slot)
        });
    }

    /// The slots that the last [`advance`](Self::advance) queued, in the order of expiry.
    pub(crate) fn due(&self) -> &[u32] {
        &self.queue
    }

    /// Cancels the timers of the first `count` of those.
    pub(super) fn cancel_due(&mut self, count: usize) {
        let keys = self.keys.as_flattened_mut();
        self.queue[..count].iter().for_each(|&slot| keys[slot as usize] = UNSET);
        self.queue_start = count;
    }

    /// Takes back the slots that were queued and never released, as when `on_expire` panics.
    fn unqueue(&mut self) {
        while let Some(slot) = self.next_due() {
            self.set(slot, self.deadline(slot).unwrap_or_default());
        }
        self.queue.clear();
        self.queue_start = 0;
    }

    #[inline]
    pub(super) fn is_queued(&self, slot: usize) -> bool {
        self.key(slot) < 0
    }

    /// The first slot in the queue. It stays there until its timer is set or cancelled.
    #[inline]
    pub(super) fn next_due(&mut self) -> Option<usize> {
        loop {
            let slot = *self.queue.get(self.queue_start)? as usize;
            if self.is_queued(slot) {
                return Some(slot);
            }
            self.queue_start += 1;
        }
    }

    /// Whether it has a table, and so may have timers.
    pub(super) fn has_slots(&self) -> bool {
        !self.keys.is_empty()
    }

    /// Takes the clock of `source`, and the timers of its first `slots` slots.
    pub(super) fn copy_from(&mut self, source: &Self, slots: usize) {
        let blocks = slots.div_ceil(WORD).min(source.keys.len());
        copy_table(&mut self.keys, &source.keys[..blocks]);
        copy_table(&mut self.far, &source.far[..blocks]);
        copy_table(&mut self.bounds, &source.bounds[..blocks.div_ceil(WORD)]);
        if blocks < source.keys.len() {
            self.bounds.as_flattened_mut()[blocks..].fill(UNSET);
        }
        // These are four times the size of the keys, so only the blocks that need them are copied.
        self.exact.resize(blocks, [0; WORD]);
        self.uses_exact = source.uses_exact;
        for block in (0..blocks).take_while(|_| source.uses_exact) {
            if source.scale.needs_exact(&source.keys[block]) {
                self.exact[block] = source.exact[block];
            }
        }
        self.scale = source.scale;
        self.earliest = source.earliest;
        self.set_clock(source.now);
        // A copy is not in the middle of an `advance`, so it has nothing queued.
        self.queue.clear();
        self.queue_start = 0;
        for slot in source.queue[source.queue_start..].iter().map(|&slot| slot as usize) {
            if let Some(deadline) = source.deadline(slot).filter(|_| source.is_queued(slot)) {
                self.set(slot, deadline);
            }
        }
    }

    pub(super) fn check(&self) {
        assert!(self.queue.capacity() >= self.keys.len() * WORD);
        let mut queued = Vec::new();
        for slot in 0..self.keys.len() * WORD {
            let Some(deadline) = self.deadline(slot) else { continue };
            let (key, bound) =
                (self.scale.key_of(deadline), self.bounds.as_flattened()[slot / WORD]);
            let is_far = self.key(slot) == FAR && self.far[slot / WORD] <= deadline;
            assert!(is_far || self.key(slot) & !QUEUED == key, "the key of slot {slot}");
            assert!(self.is_queued(slot) || self.earliest.max(bound) <= key, "a bound is too late");
            queued.extend(self.is_queued(slot).then_some((deadline, slot as u32)));
        }
        queued.sort_unstable();
        let queue =
            self.queue[self.queue_start..].iter().filter(|&&slot| self.is_queued(slot as usize));
        assert!(queue.eq(queued.iter().map(|(_, slot)| slot)), "the queue is out of order");
    }
}

impl Table for Timers {
    fn try_reserve(&mut self, room: Room) -> Result<(), TryReserveError> {
        let blocks = room.map(|slots| slots.div_ceil(WORD));
        blocks.reserve(&mut self.exact)?;
        blocks.map(|blocks| blocks.saturating_mul(WORD)).reserve(&mut self.queue)?;
        blocks.reserve(&mut self.keys)?;
        blocks.reserve(&mut self.far)?;
        blocks.map(|blocks| blocks.div_ceil(WORD)).reserve(&mut self.bounds)
    }

    fn resize(&mut self, slots: usize) {
        let blocks = slots.div_ceil(WORD);
        if blocks < self.keys.len() {
            self.bounds.as_flattened_mut()[blocks..].fill(UNSET);
        }
        self.queue.reserve_exact((blocks * WORD).saturating_sub(self.queue.len()));
        self.keys.resize(blocks, [UNSET; WORD]);
        self.exact.resize(blocks, [0; WORD]);
        self.far.resize(blocks, u64::MAX);
        self.bounds.resize(blocks.div_ceil(WORD), [UNSET; WORD]);
    }

    fn shrink_to_fit(&mut self) {
        let slots = self.keys.len() * WORD;
        shrink_to(&mut self.keys, 0);
        shrink_to(&mut self.exact, 0);
        shrink_to(&mut self.far, 0);
        shrink_to(&mut self.bounds, 0);
        self.queue.drain(..core::mem::take(&mut self.queue_start));
        self.queue.retain(|&slot| (slot as usize) < slots);
        shrink_to(&mut self.queue, slots);
    }
}

/// How far a deadline is from the timers' base, on their scale, or else one of the values below.
type Key = i16;

/// The deadline is too far off for a key.
const FAR: Key = Key::MAX - 2;
/// The timer is a suspended object's.
const PAUSED: Key = Key::MAX - 1;
const UNSET: Key = Key::MAX;
/// The bit that is added to a key while its slot waits in the queue. It makes the key negative.
const QUEUED: Key = Key::MIN;

/// A bit for each key up to `last`, and the lowest of the other keys. None may be queued.
///
/// The loops have no branch, and so become vector instructions.
fn scan(keys: &[Key; WORD], last: Key) -> (u64, Key) {
    // This wraps the later keys round to be the lowest, so that one plain minimum finds them.
    let shift = Key::MAX - last;
    let lowest = keys.iter().map(|key| key.wrapping_add(shift)).fold(-1, Key::min);
    let next = (i32::from(lowest as u16) - i32::from(shift)).min(UNSET.into());
    (bits_where(|slot| keys[slot] <= last), next as Key)
}

/// A key counts units of `1 << shift` ticks from `base`.
#[derive(Clone, Copy, Default)]
struct Scale {
    base: u64,
    shift: u32,
}

impl Scale {
    fn key_of(self, deadline: u64) -> Key {
        (deadline.saturating_sub(self.base) >> self.shift).min(FAR as u64) as Key
    }

    /// The last time whose key is not `FAR`.
    fn horizon(self) -> u64 {
        let span = (u128::from(FAR as u64) << self.shift) - 1;
        self.base.saturating_add(span.try_into().unwrap_or(u64::MAX))
    }

    /// The deadline of a key, if the key alone tells it. Key 0 is also that of any earlier time.
    #[inline]
    fn deadline_of(self, key: Key) -> Option<u64> {
        (self.shift == 0 && (1..FAR).contains(&key)).then(|| self.base + key as u64)
    }

    /// Whether a block has a timer whose key does not tell its deadline.
    fn needs_exact(self, keys: &[Key; WORD]) -> bool {
        let told = if self.shift == 0 { 1..FAR } else { 0..0 };
        // With no early exit, this compiles to a few vector comparisons.
        keys.iter().fold(false, |any, key| any | ((*key != UNSET) & !told.contains(key)))
    }
}
