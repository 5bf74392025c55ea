//! Finding what two states disagree on, once their checksums differ.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;

use crate::handle::{AnyHandle, RawHandle};
use crate::ledger::{Ledger, PrefabState};
use crate::policy::Policy;
use crate::support::Quoted;

/// One thing that two checkpoints disagree on, from [`differences`](crate::Checkpoint::differences).
///
/// It prints as one line:
///
/// ```text
/// "orc" 3v17: it exists only here
/// "orc" 4v9: its value differs
/// "orc" 4v9: it is live here, and suspended there
/// "arrow" 0v5: its deadline is 90 here, and none there
/// "spark" 7v3: its place by age is 0 here, and 12 there
/// "spark": its policy differs: its limit is 64 here, and 32 there
/// "orc": its pool's clock is 41 here, and 40 there
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    prefab: Arc<str>,
    handle: Option<AnyHandle>,
    what: String,
}

impl Difference {
    /// The object that differs, or `None` for a clock or a policy.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
    /// let earlier = pool.checkpoint();
    /// pool.advance(1, |_, _| {});
    /// assert_eq!(earlier.differences(&pool.checkpoint())?[0].handle(), None);
    /// # Ok::<(), spawnpool::ChecksumError>(())
    /// ```
    #[must_use]
    pub fn handle(&self) -> Option<AnyHandle> {
        self.handle
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { prefab, handle, what } = self;
        match handle {
            Some(handle) => write!(f, "{} {}: {what}", Quoted(prefab), handle.raw),
            None => write!(f, "{}: {what}", Quoted(prefab)),
        }
    }
}

/// What the checksum sees of one object.
struct Object<'a> {
    handle: RawHandle,
    prefab: &'a PrefabState,
    value: u64,
    is_live: bool,
    deadline: Option<u64>,
    ticks_left: Option<u64>,
}

impl Object<'_> {
    /// Objects are the same object if this agrees.
    fn identity(&self) -> (RawHandle, u64) {
        (self.handle, self.prefab.name_hash())
    }
}

/// A pool's ledger, and the checksums of its objects' values in slot order.
type Side<'a> = (&'a Ledger, Vec<u64>);

fn objects_of<'a>((ledger, values): Side<'a>) -> impl Iterator<Item = Object<'a>> {
    ledger.slots().taken_words().flatten().zip(values).map(|(slot, value)| Object {
        handle: ledger.slots().taken_handle(slot),
        prefab: &ledger.prefabs()[ledger.owner(slot)],
        value,
        is_live: ledger.slots().live().contains(slot),
        deadline: ledger.timers().deadline(slot),
        ticks_left: ledger.timers().paused(slot),
    })
}

/// The clock comes first, then the policies, and then the objects by prefab and by slot.
pub(super) fn between(archetype: TypeId, here: Side<'_>, there: Side<'_>) -> Vec<Difference> {
    let ledgers = [here.0, there.0];
    let mut found = Vec::new();
    let mut note = |prefab: &PrefabState, raw, what| {
        let handle = Some(AnyHandle { raw, archetype });
        found.push(Difference { prefab: prefab.name().clone(), handle, what });
    };
    let mut theirs = objects_of(there).peekable();
    for own in objects_of(here) {
        while let Some(other) = theirs.next_if(|other| other.identity() < own.identity()) {
            note(other.prefab, other.handle, "it exists only there".into());
        }
        match theirs.next_if(|other| other.identity() == own.identity()) {
            Some(other) => compare([&own, &other], |what| note(own.prefab, own.handle, what)),
            None => note(own.prefab, own.handle, "it exists only here".into()),
        }
    }
    theirs.for_each(|other| note(other.prefab, other.handle, "it exists only there".into()));
    compare_ages(ledgers, note);

    found.sort_by(|a, b| a.prefab.cmp(&b.prefab).then(a.handle.cmp(&b.handle)));
    of_settings(ledgers).into_iter().chain(found).collect()
}

/// A line about `subject`, if the two sides differ.
fn contrast<X: PartialEq + fmt::Display>(subject: &str, sides: [Option<X>; 2]) -> Option<String> {
    (sides[0] != sides[1]).then(|| {
        let [here, there] = sides.map(|side| side.map_or("none".into(), |side| side.to_string()));
        format!("{subject} is {here} here, and {there} there")
    })
}

fn compare(sides: [&Object<'_>; 2], mut note: impl FnMut(String)) {
    let [here, there] = sides;
    if here.value != there.value {
        note("its value differs".into());
    }
    // A timer stops while its object is suspended, so its two forms cannot be compared.
    let state = sides.map(|own| Some(if own.is_live { "live" } else { "suspended" }));
    contrast("it", state)
        .or_else(|| contrast("its deadline", sides.map(|own| own.deadline)))
        .or_else(|| contrast("the time left on its timer", sides.map(|own| own.ticks_left)))
        .into_iter()
        .for_each(note);
}

fn of_settings(sides: [&Ledger; 2]) -> Vec<Difference> {
    let line = |prefab: &Arc<str>, what| Difference { prefab: prefab.clone(), handle: None, what };
    let pool = sides.iter().find_map(|side| side.prefabs().in_order().next());
    let clock = contrast("its pool's clock", sides.map(|side| Some(side.clock())));
    let mut found = Vec::from_iter(pool.zip(clock).map(|(first, what)| line(first.name(), what)));

    let mut policies = BTreeMap::<_, [Option<Policy>; 2]>::new();
    for (place, side) in sides.into_iter().enumerate() {
        for state in side.prefabs().in_order().filter(|state| state.policy_in_play().is_some()) {
            policies.entry(state.name()).or_default()[place] = state.policy_in_play();
        }
    }
    found.extend(
        policies.into_iter().filter_map(|(prefab, sides)| Some(line(prefab, of_policy(sides)?))),
    );
    found
}

fn of_policy(sides: [Option<Policy>; 2]) -> Option<String> {
    let sides = match sides {
        [Some(here), Some(there)] if here != there => [here, there],
        [Some(_), None] => return Some("its policy was set only here".into()),
        [None, Some(_)] => return Some("its policy was set only there".into()),
        _ => return None,
    };
    let fields = [
        contrast("its prewarm", sides.map(|own| Some(own.prewarm))),
        contrast("its grow_by", sides.map(|own| Some(own.grow_by))),
        contrast("its limit", sides.map(|own| own.limit)),
        contrast("its when_full", sides.map(|own| Some(format!("{:?}", own.when_full)))),
        contrast("its lifetime", sides.map(|own| own.lifetime)),
    ];
    Some(format!("its policy differs: {}", Vec::from_iter(fields.into_iter().flatten()).join("; ")))
}

/// Notes the objects that would have to move for each prefab's ages to be in the same order.
fn compare_ages(sides: [&Ledger; 2], mut note: impl FnMut(&PrefabState, RawHandle, String)) {
    let [here, there] = sides;
    let is_shuffled = |side: &Ledger, prefab| side.ages_unless_rising(prefab).is_some();
    if !sides.iter().any(|side| side.prefabs().order().iter().any(|&own| is_shuffled(side, own))) {
        return;
    }
    let [own_ages, their_ages] = sides.map(places_by_age);
    let name_of = |side: &Ledger, slot| side.prefabs()[side.owner(slot)].name_hash();
    let is_on_both = |&slot: &usize| {
        there.slots().contains(here.slots().handle(slot))
            && name_of(here, slot) == name_of(there, slot)
    };
    // With the prefab first, one list serves for all of them.
    let places = |slot: usize| [&own_ages, &their_ages].map(|ages| (here.owner(slot), ages[slot]));
    let mut slots = Vec::from_iter(here.slots().live().runs().flatten().filter(is_on_both));
    slots.sort_unstable_by_key(|&slot| places(slot));

    // An object that has the same place on both sides stays, so whatever has passed one has moved.
    let same = Vec::from_iter(
        slots.iter().map(|&slot| places(slot)).filter(|[own, theirs]| own == theirs),
    );
    let same_before = |place| same.partition_point(|&[own, _]| own < place);
    let (may_stay, has_passed): (Vec<usize>, Vec<usize>) = slots.into_iter().partition(|&slot| {
        let [own, theirs] = places(slot);
        same_before(own) == same_before(theirs)
    });
    let stays = longest_rising(&Vec::from_iter(may_stay.iter().map(|&slot| places(slot)[1])));
    let moved = may_stay.into_iter().zip(stays).filter(|(_, stays)| !stays).map(|(slot, _)| slot);
    for slot in moved.chain(has_passed) {
        let [(prefab, own), (_, theirs)] = places(slot);
        let what = format!("its place by age is {own} here, and {theirs} there");
        note(&here.prefabs()[prefab], here.slots().handle(slot), what);
    }
}

/// By slot, each live object's place among its prefab's, from the oldest. With no ages kept, that is slot order.
fn places_by_age(ledger: &Ledger) -> Vec<usize> {
    let mut places = vec![0; ledger.slots().count()];
    let mut counts = BTreeMap::new();
    for slot in ledger.slots().live().runs().flatten() {
        places[slot] =
            *counts.entry(ledger.owner(slot)).and_modify(|count| *count += 1).or_insert(0);
    }
    for &prefab in ledger.prefabs().order() {
        let by_age = ledger.oldest_first(prefab).into_iter().flatten();
        by_age.enumerate().for_each(|(place, slot)| places[slot] = place);
    }
    places
}

/// For each item, whether it is in one longest rising subsequence.
fn longest_rising<X: Ord>(items: &[X]) -> Vec<bool> {
    // `ends[n]` is the position of the lowest item that ends a rising subsequence of n + 1.
    let mut ends: Vec<usize> = Vec::with_capacity(items.len());
    let mut previous = Vec::with_capacity(items.len());
    for (position, item) in items.iter().enumerate() {
        let shorter = ends.partition_point(|&end| items[end] < *item);
        previous.push(ends[..shorter].last().copied());
        match ends.get_mut(shorter) {
            Some(end) => *end = position,
            None => ends.push(position),
        }
    }
    let mut is_member = vec![false; items.len()];
    for position in core::iter::successors(ends.last().copied(), |&later| previous[later]) {
        is_member[position] = true;
    }
    is_member
}
