//! Keeping a ledger's state, and taking it on again: in copies, checkpoints, rewinds and loads.

use alloc::string::String;
use alloc::vec::Vec;
use core::panic::Location;

use super::events::{announce_coming, announce_going};
use super::numbers::Numbers;
use super::prefab::PrefabState;
use super::prefabs::Totals;
use super::queues::Loans;
use super::record::Record;
use super::stored::Moved;
use super::{LastReleases, Ledger, Lineage, Options, PrefabIndex, Prefabs, Store};
use crate::error::{LoadError, ReserveError};
use crate::handle::Origin;
use crate::policy::Policy;
use crate::report::Stats;
use crate::slots::{SlotState, SlotTable, WORD, Word};
use crate::support::Room;

/// The reason given for a checkpoint that was left half taken.
pub(crate) const INTERRUPTED: &str =
    "a panic interrupted the taking of this checkpoint: take it again";

/// A way to take on a checkpoint.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RestoreKind {
    /// It must replay exactly.
    Rewind,
    /// It may be from another build, with lower limits and fewer prefabs.
    Load,
}

/// A checkpoint, but for its objects. Those are kept with no gaps, in slot order.
pub(crate) struct LedgerCopy {
    /// It has the state of a pool, and nothing else: no events, loans or stored objects.
    ledger: Ledger,
    /// For each word of slots that has objects, the position of its first.
    starts: Vec<u32>,
    /// Which object is which. A save does not say.
    numbers: Option<Numbers>,
    /// It was read from formats 1 to 3, which leave a pool's policies as they are.
    lacks_policies: bool,
    /// Why no pool may take it on. It is then empty.
    damage: Option<String>,
}

impl LedgerCopy {
    /// The copy of a pool that has no prefab yet.
    pub(crate) fn new() -> Self {
        Self::of(Record::default().to_tables())
    }

    fn of(ledger: Ledger) -> Self {
        let mut copy =
            Self { ledger, starts: Vec::new(), numbers: None, lacks_policies: false, damage: None };
        copy.count_objects();
        copy
    }

    pub(crate) fn damaged(reason: String) -> Self {
        Self { damage: Some(reason), ..Self::new() }
    }

    /// `record` must have passed its audit.
    pub(crate) fn from_record(record: &Record, lacks_policies: bool) -> Self {
        Self { lacks_policies, ..Self::of(record.to_tables()) }
    }

    /// Becomes the copy of `source`, as it would be if its open queues were dropped.
    pub(crate) fn take(&mut self, source: &Ledger) {
        self.ledger.prefabs.copy_from(&source.prefabs);
        self.ledger.tables.stored.copy_owners(&source.tables.stored, source.slots.count());
        self.ledger.copy_tables(source);
        self.count_objects();
        let numbers = self.numbers.get_or_insert_default();
        numbers.copy_from(&source.tables.stored.numbers, source.slots.count());
        self.lacks_policies = false;
        self.damage = None;
    }

    /// Whether `source` has lost objects since this was taken, or it is not known what this was taken of.
    pub(crate) fn may_have_objects_gone_from(&self, source: &Ledger) -> bool {
        self.damage.is_some() || source.tables.stored.has_lost_any_since(&self.ledger.tables.stored)
    }

    /// Becomes the copy of a type that has no pool.
    pub(crate) fn clear(&mut self) {
        if !self.ledger.is_blank() || self.lacks_policies || self.damage.is_some() {
            *self = Self::new();
        }
    }

    fn count_objects(&mut self) {
        self.starts.resize(self.ledger.slots.count().div_ceil(WORD), 0);
        let mut count = 0;
        for word in self.ledger.slots.taken_words() {
            self.starts[word.base / WORD] = count as u32;
            count += word.len();
        }
    }

    pub(crate) fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub(super) fn numbers(&self) -> Option<&Numbers> {
        self.numbers.as_ref()
    }

    #[cfg(feature = "serde")]
    pub(crate) fn damage(&self) -> Option<&str> {
        self.damage.as_deref()
    }

    /// Each prefab's name and counts.
    pub(crate) fn prefabs(&self) -> impl ExactSizeIterator<Item = (&str, Stats)> {
        self.ledger.prefabs.in_order().map(|state| (&**state.name(), state.stats()))
    }

    /// Its first prefab's name and counts, unless `prefabs` has one of that name.
    pub(crate) fn first_unless_in(&self, prefabs: Option<&Prefabs>) -> Option<(&str, Stats)> {
        let own = &self.ledger.prefabs;
        let first = *own.order().first()?;
        let is_missing = prefabs.is_none_or(|prefabs| prefabs.namesake(own, first).is_none());
        is_missing.then(|| (&**own[first].name(), own[first].stats()))
    }

    /// The live and suspended objects.
    pub(crate) fn object_count(&self) -> usize {
        self.ledger.prefabs.taken()
    }

    /// Where among the objects that of a live or suspended slot is.
    pub(crate) fn position(&self, slot: usize) -> usize {
        let word = self.ledger.slots.taken_around(slot);
        let earlier = Word { bits: word.bits & !(u64::MAX << (slot % WORD)), ..word };
        self.starts[slot / WORD] as usize + earlier.len()
    }

    /// Checks that it is sound, and that `prefabs` has each of its own with a limit that fits.
    pub(crate) fn check_fit(&self, prefabs: &Prefabs, kind: RestoreKind) -> Result<(), LoadError> {
        if let Some(reason) = &self.damage {
            return Err(LoadError::Damaged { reason: reason.clone() });
        }
        for &theirs in self.ledger.prefabs.order() {
            let past = &self.ledger.prefabs[theirs];
            let prefab = || past.name().clone();
            let live = past.free.taken();
            let state = match prefabs.namesake(&self.ledger.prefabs, theirs) {
                Some(own) => &prefabs[own],
                None if kind == RestoreKind::Load && live == 0 => continue,
                None => return Err(LoadError::Prefab(prefabs.unknown(past.name()))),
            };
            if kind == RestoreKind::Rewind && state.was_replaced_since(past) {
                return Err(LoadError::Replaced { prefab: prefab() });
            }
            let policy = self.policy_for(state, past).unwrap_or(*state.registered_policy());
            let limit = policy.most_live();
            let must_stay =
                if kind == RestoreKind::Load && policy.recycles() { past.suspended } else { live };
            if must_stay > limit {
                return Err(LoadError::OverLimit { prefab: prefab(), live, limit });
            }
        }
        Ok(())
    }

    /// The policy that `state` is to have in place of its registered one, once it has taken on `past`.
    fn policy_for(&self, state: &PrefabState, past: &PrefabState) -> Option<Policy> {
        if self.lacks_policies { state.policy_in_play() } else { past.policy_in_play() }
    }

    /// Which of `prefabs`, which it fits, its own prefab `theirs` is.
    #[inline]
    pub(super) fn namesake_in(&self, prefabs: &Prefabs, theirs: PrefabIndex) -> PrefabIndex {
        prefabs.namesake(&self.ledger.prefabs, theirs).expect("the checkpoint fits")
    }

    /// Leaves out the prefabs that `prefabs` lacks, which have no objects.
    pub(crate) fn drop_unknown(&mut self, prefabs: &Prefabs) {
        let own = &self.ledger.prefabs;
        if own.order().iter().any(|&prefab| prefabs.namesake(own, prefab).is_none()) {
            let mut record = Record::of(&self.ledger);
            record.drop_unknown(prefabs);
            let numbers = self.numbers.take();
            *self = Self { numbers, ..Self::from_record(&record, self.lacks_policies) };
        }
    }

    /// Whether a pool that has `prefabs` would have a prefab after loading it, and so a use for its generations.
    pub(crate) fn has_heir_in(&self, prefabs: &Prefabs) -> bool {
        let own = &self.ledger.prefabs;
        !prefabs.order().is_empty()
            || own.order().iter().any(|&prefab| prefabs.namesake(own, prefab).is_some())
    }
}

impl Clone for LedgerCopy {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.take(&self.ledger);
        copy.numbers.clone_from(&self.numbers);
        Self { lacks_policies: self.lacks_policies, damage: self.damage.clone(), ..copy }
    }
}

/// Equal copies have equal records. Their tables may still differ in what no call can see. Building the
/// records would be shorter, but a game may compare checkpoints in play, and so this must not allocate.
impl PartialEq for LedgerCopy {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (&self.ledger, &other.ledger);
        self.damage == other.damage
            && self.lacks_policies == other.lacks_policies
            && have_same_prefabs(a, b)
            && a.clock() == b.clock()
            && (a.is_blank() && b.is_blank() || have_same_slots(a, b))
    }
}

fn have_same_prefabs(a: &Ledger, b: &Ledger) -> bool {
    let is_same = |(&own, &theirs): (&PrefabIndex, &PrefabIndex)| {
        let [own_ages, their_ages] = [a.ages_unless_rising(own), b.ages_unless_rising(theirs)]
            .map(|ages| ages.into_iter().flatten());
        a.prefabs[own].has_state_of(&b.prefabs[theirs]) && own_ages.eq(their_ages)
    };
    a.prefabs.order().len() == b.prefabs.order().len()
        && a.prefabs.peak() == b.prefabs.peak()
        && a.prefabs.order().iter().zip(b.prefabs.order()).all(is_same)
}

fn have_same_slots(a: &Ledger, b: &Ledger) -> bool {
    let describe = |ledger: &Ledger, slot| {
        let state = ledger.slots.state(slot);
        let owner =
            (state != SlotState::Unloaded).then(|| ledger.prefabs.place(ledger.owner(slot)));
        (state, owner, ledger.timers().deadline(slot), ledger.timers().paused(slot))
    };
    a.slots.count() == b.slots.count()
        && a.slots.origin() == b.slots.origin()
        && a.slots.generations() == b.slots.generations()
        && (0..a.slots.count()).all(|slot| describe(a, slot) == describe(b, slot))
}

/// Copies.
impl Ledger {
    /// The first step of a copy. It destroys the objects that were built here and that `source` lacks.
    pub(crate) fn destroy_missing_from(&mut self, source: &Self, store: &mut dyn Store) -> Moved {
        self.tables.stored.destroy_missing_from(&source.tables.stored, source.slots.count(), store)
    }

    /// The second step. Objects that are left over past the last slot are not copied.
    pub(crate) fn copy_from(&mut self, source: &Self, moved: &Moved) {
        self.lineage.clone_from(&source.lineage);
        self.slots.set_max_gap(source.slots.max_gap());
        self.prefabs.copy_from(&source.prefabs);
        self.tables.copy_settings(&source.tables, source.slots.count(), moved);
        self.copy_tables(source);
    }

    /// The one way in which copies, checkpoints, rewinds and loads get their tables by slot. The
    /// prefabs must have the free lists of `source` already.
    fn copy_tables(&mut self, source: &Self) {
        self.slots.copy_from(&source.slots);
        self.tables.copy_state(&source.tables, source.slots.count());
        self.loans.end_all();
        source.give_back_in_copy(&mut self.slots, &mut self.prefabs);
    }
}

/// Rewinds and loads. The copy must fit.
impl Ledger {
    /// Builds, past the last slot, whatever `copy` needs and the pool lacks. A rewind to it can then
    /// neither fail nor run the caller's code. A refusal changes nothing that can be seen.
    pub(crate) fn build_missing_objects(
        &mut self,
        copy: &LedgerCopy,
        store: &mut dyn Store,
    ) -> Result<(), LoadError> {
        let lacks_any = self.reserve_for(copy, store)? > 0;
        for &theirs in copy.ledger().prefabs.order().iter().filter(|_| lacks_any) {
            let own = copy.namesake_in(&self.prefabs, theirs);
            for _ in
                self.tables.stored.count_of(own)..copy.ledger().prefabs[theirs].free.slot_count()
            {
                self.push_object(Some(own), store);
            }
        }
        let missing = self.tables.stored.len()..copy.ledger().slots.count();
        if !missing.is_empty() {
            let filler_prefab = self.filler_prefab(copy, store);
            missing.for_each(|_| self.push_object(filler_prefab, store));
        }
        if !self.tables.in_use().has(Options::NUMBERS) && !self.has_prefabs_in_place(copy) {
            self.use_tables(Options::NUMBERS).map_err(LoadError::NoRoom)?;
        }
        Ok(())
    }

    /// Has each object that a rewind to `copy` is going to park drop what its prefab does not keep.
    pub(crate) fn clean_objects_missing_from(&self, copy: &LedgerCopy, store: &mut dyn Store) {
        if !self.cleans_at_release() {
            return;
        }
        let none_moves = !self.tables.in_use().has(Options::NUMBERS) || self.has_all_in_place(copy);
        for word in self.slots.taken_words() {
            let in_both = word.bits & copy.ledger().slots.taken_around(word.base).bits;
            let only_here = Word { bits: word.bits & !in_both, ..word };
            let may_move = Word { bits: if none_moves { 0 } else { in_both }, ..word };
            let displaced = may_move.filter(|&slot| !self.has_object_in_place(copy, slot));
            only_here.chain(displaced).for_each(|slot| store.drop_unkept(slot, self.owner(slot)));
        }
    }

    /// Takes on a copy whose missing objects it has built. The prefabs that the copy lacks become dormant.
    pub(crate) fn rewind(&mut self, copy: &LedgerCopy, store: &mut dyn Store) {
        if self.tables.common.has(Options::EVENTS) {
            let past = copy.ledger();
            announce_going(&self.slots, &past.slots, &mut self.tables.events);
            announce_coming(past, &self.slots, &mut self.tables.events);
        }
        self.restore(copy, store);
    }

    /// A new ledger with this one's prefabs, in the state of `copy`. The prefabs that are registered
    /// here and not there start afresh.
    ///
    /// `store` is empty at first. `push_saved` is to push the checkpoint's next objects, in slot order.
    pub(crate) fn loaded<S: Store>(
        &self,
        copy: &LedgerCopy,
        lineage: Lineage,
        store: &mut S,
        mut push_saved: impl FnMut(&mut S),
    ) -> Result<Self, LoadError> {
        let mut ledger = Self {
            slots: self.slots.emptied(),
            prefabs: self.prefabs.emptied(),
            tables: self.tables.emptied(),
            loans: Loans::default(),
            lineage,
            last_releases: LastReleases::Originals,
        };
        ledger.reserve_for(copy, store)?;
        let past = copy.ledger();
        let filler_prefab = self.filler_prefab(copy, store);
        let namesakes = Vec::from_iter(
            past.prefabs.all().map(|theirs| self.prefabs.namesake(&past.prefabs, theirs)),
        );
        for slot in 0..past.slots.count() {
            let is_unloaded = past.slots.unloaded().contains(slot);
            let maker = if is_unloaded { filler_prefab } else { namesakes[past.owner(slot).get()] };
            if past.slots.holder(slot).is_some() {
                push_saved(store);
                ledger.tables.stored.set_maker(slot, maker);
            } else {
                ledger.push_object(maker, store);
            }
        }
        ledger.finish_load(copy, self, store)?;
        Ok(ledger)
    }

    /// Takes on a copy whose objects are stored, as the successor of `earlier`.
    fn finish_load(
        &mut self,
        copy: &LedgerCopy,
        earlier: &Self,
        store: &mut dyn Store,
    ) -> Result<(), LoadError> {
        if self.tables.common.has(Options::EVENTS) {
            let none = SlotTable::new(Origin::new(0));
            announce_going(&earlier.slots, &none, &mut self.tables.events);
            announce_coming(copy.ledger(), &none, &mut self.tables.events);
        }
        self.restore(copy, store);
        let is_own_order = earlier.prefabs.may_have_had(self.prefabs.order());
        for &prefab in earlier.prefabs.order() {
            self.wake(prefab, store).map_err(LoadError::NoRoom)?;
        }
        if !is_own_order {
            self.prefabs.follow_order_of(&earlier.prefabs);
        }
        for place in 0..self.prefabs.order().len() {
            let prefab = self.prefabs.at(place).index();
            let limit = self.prefabs[prefab].policy().most_live();
            self.recycle_down_to(prefab, limit, store, Location::caller());
        }
        // That was no line of the caller's.
        self.tables.callers.clear();
        Ok(())
    }

    /// The prefab whose objects hold unloaded slots if no default is to be had: the one that has the
    /// most slots, and so is the likeliest to grow into them.
    fn filler_prefab(&self, copy: &LedgerCopy, store: &dyn Store) -> Option<PrefabIndex> {
        let past = &copy.ledger().prefabs;
        let largest = past.order().iter().max_by_key(|&&theirs| past[theirs].free.slot_count());
        let own = largest.map(|&theirs| copy.namesake_in(&self.prefabs, theirs));
        (!store.has_default()).then(|| own.unwrap_or(self.prefabs.first()))
    }

    /// Returns the number of objects that the pool has yet to store.
    fn reserve_for(
        &mut self,
        copy: &LedgerCopy,
        store: &mut dyn Store,
    ) -> Result<usize, LoadError> {
        let past = copy.ledger();
        let mut missing = 0;
        let mut options = Options::DEADLINES.when(past.tables.timers.has_slots())
            | Options::UNLOADED.when(past.slots.unloaded().len() > 0)
            | Options::NUMBERS.when(copy.numbers().is_some_and(Numbers::have_moved));
        let mut lists_have_room = true;
        for &theirs in past.prefabs.order() {
            let state = &past.prefabs[theirs];
            options = options
                | state.policy_in_play().as_ref().map_or(Options::NONE, PrefabState::options_of);
            let own = copy.namesake_in(&self.prefabs, theirs);
            missing += state.free.slot_count().saturating_sub(self.tables.stored.count_of(own));
            let room = Room::exactly(state.free.slot_count());
            lists_have_room &= self.prefabs[own].free.try_reserve(room).is_ok();
        }
        let stored = Room::exactly(past.slots.count().max(self.tables.stored.len() + missing));
        let has_room = lists_have_room
            && store.try_reserve(stored)
            && self.slots.try_reserve_for(&past.slots).is_ok()
            && self.tables.try_grow(options, stored).is_ok();
        if !has_room {
            return Err(LoadError::NoRoom(ReserveError::OutOfMemory {
                requested: stored.needed(),
            }));
        }
        if let Some(numbers) = copy.numbers() {
            self.tables.stored.numbers.catch_up(numbers);
        }
        Ok(missing)
    }

    /// Stores one more object: one of `maker`, or else a default.
    fn push_object(&mut self, maker: Option<PrefabIndex>, store: &mut dyn Store) {
        let slot = self.tables.stored.len();
        match maker {
            Some(maker) => store.push_new(maker, 1),
            None => store.put_default(slot),
        }
        self.tables.stored.set_maker(slot, maker);
    }

    /// The part of a rewind or a load that cannot fail.
    fn restore(&mut self, copy: &LedgerCopy, store: &mut dyn Store) {
        let past = copy.ledger();
        self.copy_tables(past);
        self.tables.callers.clear();
        self.prefabs.take_order(&past.prefabs);
        // If objects have to move, their numbers were put to use while that could still be refused.
        if self.tables.in_use().has(Options::NUMBERS) && !self.has_all_in_place(copy) {
            self.put_objects_in_place(copy, store);
        }
        let mut lacks_ages = false;
        for &theirs in past.prefabs.order() {
            let own = copy.namesake_in(&self.prefabs, theirs);
            let state = &mut self.prefabs[own];
            state.take_state(&past.prefabs[theirs], copy.policy_for(state, &past.prefabs[theirs]));
            lacks_ages |=
                state.options().has(Options::AGE_ORDER) && past.oldest_first(theirs).is_none();
        }
        for prefab in self.prefabs.all() {
            if self.prefabs.is_dormant(prefab) {
                let (state, unused) = (&mut self.prefabs[prefab], PrefabState::default());
                state.take_state(&unused, copy.policy_for(state, &unused));
            }
        }
        self.prefabs.set_totals(Totals::new(past.prefabs.taken(), past.prefabs.peak()));
        if lacks_ages {
            self.age_by_slot(past);
        }
    }

    /// Gives an age order to the prefabs that keep one here, and had none in `past`.
    fn age_by_slot(&mut self, past: &Self) {
        for slot in self.slots.live().runs().flatten() {
            let state = &mut self.prefabs[self.tables.stored.owner(slot)];
            let had_ages = past.prefabs[past.owner(slot)].options().has(Options::AGE_ORDER);
            if state.options().has(Options::AGE_ORDER) && !had_ages {
                self.tables.ages.push_newest(&mut state.by_age, slot);
            }
        }
    }
}
