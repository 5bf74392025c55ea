//! What a checkpoint keeps of a ledger: a copy of its tables.

use alloc::string::String;
use alloc::vec::Vec;

use super::prefab::PrefabState;
use super::record::Record;
use super::{Ledger, PrefabIndex, Prefabs};
use crate::error::LoadError;
use crate::prefab::Policy;
use crate::report::Stats;
use crate::slots::{SlotRecord, SlotState, WORD, Word};

/// The reason given for a checkpoint that was left half taken.
pub(crate) const INTERRUPTED: &str =
    "a panic interrupted the taking of this checkpoint: take it again";

/// A way to take on a checkpoint.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Way {
    /// It must replay exactly.
    Rewind,
    /// It may be from another build, with lower limits and fewer prefabs.
    Load,
}

/// A checkpoint, but for its objects. Those are kept with no gaps, in slot order.
pub(crate) struct Image {
    /// It has the state of a pool, and nothing else: no events, loans or stored objects.
    ledger: Ledger,
    /// For each word of slots that has objects, the position of its first.
    starts: Vec<u32>,
    /// It was read from formats 1 to 3, which leave a pool's policies as they are.
    lacks_policies: bool,
    /// Why no pool may take it on. It is then empty.
    damage: Option<String>,
}

impl Image {
    /// The image of a pool that has no prefab yet.
    pub(crate) fn new() -> Self {
        Self::of(Record::default().to_tables())
    }

    fn of(ledger: Ledger) -> Self {
        let mut image = Self { ledger, starts: Vec::new(), lacks_policies: false, damage: None };
        image.count_objects();
        image
    }

    pub(crate) fn damaged(reason: String) -> Self {
        Self { damage: Some(reason), ..Self::new() }
    }

    /// `record` must have passed its audit.
    pub(crate) fn from_record(record: &Record, lacks_policies: bool) -> Self {
        Self { lacks_policies, ..Self::of(record.to_tables()) }
    }

    /// Becomes the image of `source`, as it would be if its open queues were dropped.
    pub(crate) fn take(&mut self, source: &Ledger) {
        self.ledger.prefabs.copy_from(&source.prefabs);
        self.ledger.tables.stock.copy_owners(&source.tables.stock, source.slots.count());
        self.ledger.copy_tables(source);
        self.count_objects();
        self.lacks_policies = false;
        self.damage = None;
    }

    /// Becomes the image of a type that has no pool.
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

    #[inline]
    pub(crate) fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    #[cfg(feature = "serde")]
    pub(crate) fn damage(&self) -> Option<&str> {
        self.damage.as_deref()
    }

    /// Each prefab's name and counts.
    pub(crate) fn prefabs(&self) -> impl ExactSizeIterator<Item = (&str, Stats)> {
        self.ledger.prefabs.in_order().map(|state| (&**state.name(), state.stats()))
    }

    /// The live and suspended objects.
    pub(crate) fn object_count(&self) -> usize {
        self.ledger.prefabs.taken()
    }

    /// The most objects that there have been, as far as the slots that there are now can hold them.
    pub(crate) fn most_objects_yet(&self) -> usize {
        self.ledger.prefabs.peak().min(self.ledger.slots.count())
    }

    /// Where among the objects that of a live or suspended slot is.
    #[inline]
    pub(crate) fn position(&self, slot: usize) -> usize {
        let word = self.ledger.slots.taken_around(slot);
        let earlier = Word { bits: word.bits & !(u64::MAX << (slot % WORD)), ..word };
        self.starts[slot / WORD] as usize + earlier.len()
    }

    /// Checks that it is sound, and that `prefabs` has each of its own with a limit that fits.
    pub(crate) fn check_fit(&self, prefabs: &Prefabs, way: Way) -> Result<(), LoadError> {
        if let Some(reason) = &self.damage {
            return Err(LoadError::Damaged { reason: reason.clone() });
        }
        for &theirs in self.ledger.prefabs.order() {
            let past = &self.ledger.prefabs[theirs];
            let prefab = || past.name().clone();
            let live = past.free.taken();
            let state = match prefabs.namesake(&self.ledger.prefabs, theirs) {
                Some(own) => &prefabs[own],
                None if way == Way::Load && live == 0 => continue,
                None => return Err(LoadError::Prefab(prefabs.unknown(past.name()))),
            };
            if way == Way::Rewind && state.was_replaced_since(past) {
                return Err(LoadError::Replaced { prefab: prefab() });
            }
            let policy = self.policy_for(state, past).unwrap_or(*state.registered_policy());
            let limit = policy.most_live();
            let must_stay =
                if way == Way::Load && policy.recycles() { past.suspended } else { live };
            if must_stay > limit {
                return Err(LoadError::OverLimit { prefab: prefab(), live, limit });
            }
        }
        Ok(())
    }

    /// The policy that `state` is to have in place of its registered one, once it has taken on `past`.
    pub(super) fn policy_for(&self, state: &PrefabState, past: &PrefabState) -> Option<Policy> {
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
            *self = Self::from_record(&record, self.lacks_policies);
        }
    }

    /// What must be kept for a type that has no pool, so that its old handles stay stale.
    pub(crate) fn only_generations(&self) -> Option<Self> {
        let slots = &self.ledger.slots;
        let record =
            || Record { slots: SlotRecord { count: 0, ..slots.to_record() }, ..Record::default() };
        (!slots.generations().is_empty()).then(|| Self::from_record(&record(), false))
    }
}

impl Clone for Image {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.take(&self.ledger);
        Self { lacks_policies: self.lacks_policies, damage: self.damage.clone(), ..copy }
    }
}

/// Equal images have equal records. Their tables may still differ in what no call can see.
impl PartialEq for Image {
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
        let [own_ages, their_ages] =
            [a.unusual_ages(own), b.unusual_ages(theirs)].map(|ages| ages.into_iter().flatten());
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
