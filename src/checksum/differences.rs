//! Finding what two states disagree on, once their checksums differ.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;

use crate::handle::{AnyHandle, RawHandle};
use crate::ledger::Ledger;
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
struct Object {
    value: u64,
    is_live: bool,
    deadline: Option<u64>,
    ticks_left: Option<u64>,
    /// Among the live objects of its prefab, from the oldest.
    age: usize,
}

/// A prefab's name, a slot and a generation. Objects are the same object if these agree.
type Identity<'a> = (&'a Arc<str>, usize, u32);

/// A pool's ledger, and the checksums of its objects' values in slot order.
type Side<'a> = (&'a Ledger, Vec<u64>);

fn objects_of<'a>((ledger, values): &Side<'a>) -> BTreeMap<Identity<'a>, Object> {
    let slots = ledger.slots();
    // A prefab that keeps no ages counts its objects in slot order.
    let mut ages = vec![None; slots.count()];
    for &prefab in ledger.prefabs().order() {
        let by_age = ledger.oldest_first(prefab).into_iter().flatten();
        by_age.enumerate().for_each(|(age, slot)| ages[slot] = Some(age));
    }
    let mut live_so_far = BTreeMap::new();
    let describe = |(slot, &value)| {
        let prefab = ledger.owner(slot);
        let is_live = slots.live().contains(slot);
        let earlier = live_so_far.entry(prefab).or_insert(0);
        let age = ages[slot].unwrap_or(*earlier);
        *earlier += usize::from(is_live);
        let timers = ledger.timers();
        let object = Object {
            value,
            is_live,
            deadline: timers.deadline(slot),
            ticks_left: timers.paused(slot),
            age,
        };
        ((ledger.prefabs()[prefab].name(), slot, slots.taken_handle(slot).generation()), object)
    };
    slots.taken_words().flatten().zip(values).map(describe).collect()
}

/// The clock comes first, then the policies, and then the objects by prefab and by slot.
pub(super) fn between(archetype: TypeId, here: Side<'_>, there: Side<'_>) -> Vec<Difference> {
    let mut found = of_settings(here.0, there.0);
    let [here, there] = [&here, &there].map(objects_of);
    let out_of_place = out_of_place_by_age(&here, &there);
    for identity in BTreeSet::from_iter(here.keys().chain(there.keys())) {
        let &(prefab, slot, generation) = identity;
        let handle = Some(AnyHandle { raw: RawHandle::new(slot, generation), archetype });
        let lines = match (here.get(identity), there.get(identity)) {
            (Some(own), Some(theirs)) => of_object(own, theirs, out_of_place.contains(identity)),
            (Some(_), None) => vec!["it exists only here".into()],
            (None, _) => vec!["it exists only there".into()],
        };
        found.extend(lines.into_iter().map(|what| Difference {
            prefab: prefab.clone(),
            handle,
            what,
        }));
    }
    found
}

/// A line about `subject`, if the two sides differ.
fn contrast<X: PartialEq + fmt::Display>(subject: &str, sides: [Option<X>; 2]) -> Option<String> {
    let [here, there] =
        sides.each_ref().map(|side| side.as_ref().map_or("none".into(), X::to_string));
    (sides[0] != sides[1]).then(|| format!("{subject} is {here} here, and {there} there"))
}

fn of_object(here: &Object, there: &Object, is_out_of_place: bool) -> Vec<String> {
    let sides = [here, there];
    let state = sides.map(|own| Some(if own.is_live { "live" } else { "suspended" }));
    // A timer stops while its object is suspended, so its two forms cannot be compared.
    let timer = || {
        contrast("its deadline", sides.map(|own| own.deadline))
            .or_else(|| contrast("the time left on its timer", sides.map(|own| own.ticks_left)))
    };
    let [own_age, their_age] = sides.map(|own| own.age);
    let lines = [
        (here.value != there.value).then(|| "its value differs".into()),
        contrast("it", state).or_else(timer),
        is_out_of_place
            .then(|| format!("its place by age is {own_age} here, and {their_age} there")),
    ];
    lines.into_iter().flatten().collect()
}

fn of_settings(here: &Ledger, there: &Ledger) -> Vec<Difference> {
    let sides = [here, there];
    let line = |prefab: &Arc<str>, what| Difference { prefab: prefab.clone(), handle: None, what };
    let pool = sides.iter().find_map(|side| side.prefabs().in_order().next());
    let clock = contrast("its pool's clock", sides.map(|side| Some(side.clock())));
    let mut found = Vec::from_iter(pool.zip(clock).map(|(first, what)| line(first.name(), what)));

    let mut policies = BTreeMap::<_, [Option<Policy>; 2]>::new();
    for (place, side) in sides.into_iter().enumerate() {
        for state in side.prefabs().in_order() {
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

/// The fewest objects that would have to move for each prefab's ages to be in the same order.
fn out_of_place_by_age<'a>(
    here: &BTreeMap<Identity<'a>, Object>,
    there: &BTreeMap<Identity<'a>, Object>,
) -> BTreeSet<Identity<'a>> {
    let live_on_both = here.iter().filter_map(|(identity @ &(prefab, ..), own)| {
        let theirs = there.get(identity).filter(|theirs| own.is_live && theirs.is_live)?;
        Some(((prefab, own.age), (prefab, theirs.age), *identity))
    });
    let mut by_own_age = Vec::from_iter(live_on_both);
    by_own_age.sort_unstable();
    let in_place = longest_rising(&Vec::from_iter(by_own_age.iter().map(|&(_, theirs, _)| theirs)));
    let moved = by_own_age.into_iter().zip(in_place).filter(|(_, is_in_place)| !is_in_place);
    moved.map(|((.., identity), _)| identity).collect()
}

/// For each item, whether it is in one longest rising subsequence.
fn longest_rising<X: Ord>(items: &[X]) -> Vec<bool> {
    // `ends[n]` is the position of the lowest item that ends a rising subsequence of n + 1.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = Vec::new();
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
