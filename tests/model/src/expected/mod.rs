//! What a pool should do, in lists and maps, with no thought for speed.
//!
//! It knows only what the docs promise. They leave open which slots are used while any is unloaded,
//! so then it accepts any vacant one, and [adopts](Expected::adopt) the pool's free lists.

mod game;
mod mirror;
mod queues;
mod saves;
mod size;
mod suspend;
mod waiting;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde_json::json;
use spawnpool::{Cause, HandleError, MultiPool, Policy, Prefab, PrefabError, Stats, WhenFull};

pub use self::game::Game;
pub use self::saves::{Way, slots_in};
pub use self::waiting::Waiting;
use crate::ops::{NAMES, Recipe};
use crate::probe::{self, Call, Hook};

/// The steps of a retired slot: a spawn and a release for each of 2³⁰ uses.
pub const RETIRED: u32 = 1 << 31;

/// A handle's bits, and the cause if it was released.
pub type Happening = (u64, Option<Cause>);

#[derive(Clone, Debug)]
pub struct Object {
    pub prefab: usize,
    pub value: u32,
    pub deadline: Option<u64>,
    /// It came due in the `advance` that is running, and its deadline has not been touched since.
    pub is_queued: bool,
    pub is_unloaded: bool,
    /// Whether the docs say which object is parked here, and so what `value` a spawn finds.
    pub is_known: bool,
}

impl Object {
    fn new(prefab: usize) -> Self {
        Self {
            prefab,
            value: 0,
            deadline: None,
            is_queued: false,
            is_unloaded: false,
            is_known: false,
        }
    }

    pub fn set_deadline(&mut self, deadline: Option<u64>) {
        (self.deadline, self.is_queued) = (deadline, false);
    }
}

#[derive(Clone, Debug)]
struct PrefabModel {
    recipe: Recipe,
    /// The policy that was set in play.
    tuned: Option<Policy>,
    replacements: u64,
    /// Tells this prefab from one of the same name that a copy took away.
    identity: usize,
    /// The replacements in this very pool.
    edition: u32,
    registered_at: usize,
    /// The next to be used is at the front.
    parked: VecDeque<usize>,
    oldest_first: Vec<usize>,
    /// Only the counts that accumulate.
    counts: Stats,
}

impl PrefabModel {
    fn new(recipe: Recipe) -> Self {
        let (parked, oldest_first, counts) = Default::default();
        Self {
            recipe,
            tuned: None,
            replacements: 0,
            identity: probe::next_turn(),
            edition: 0,
            registered_at: 0,
            parked,
            oldest_first,
            counts,
        }
    }

    fn emptied(&self) -> Self {
        let Self { registered_at, identity, edition, .. } = *self;
        Self { registered_at, identity, edition, ..Self::new(self.recipe) }
    }

    fn note_replacement(&mut self) {
        self.replacements = (self.replacements + 1).min(u32::MAX.into());
        self.edition += 1;
    }

    fn was_replaced_since(&self, past: &Self) -> bool {
        match self.identity == past.identity {
            true => self.edition > past.edition,
            false => self.edition > 0 && self.replacements > past.replacements,
        }
    }

    fn policy(&self) -> Policy {
        self.tuned.unwrap_or(self.recipe.policy())
    }
}

/// The handles whose lines a pool should know.
#[derive(Clone, Debug, Default)]
pub struct Lines {
    pub spawned: BTreeSet<u64>,
    /// By slot.
    pub released: BTreeMap<usize, u64>,
}

#[derive(Clone, Debug, Default)]
pub struct Expected {
    /// Those that are registered, in that order. The other `known` ones are dormant.
    pub prefabs: Vec<usize>,
    /// In the order in which they were first registered.
    pub known: Vec<usize>,
    states: BTreeMap<usize, PrefabModel>,
    /// What its multi-pool mixes into its name.
    pub seed: u32,
    pub waiting: Vec<Waiting>,
    pub origin: u32,
    /// The spawns and releases of each slot that ever existed.
    pub steps: Vec<u32>,
    pub objects: Vec<Object>,
    /// Whether the pool may store objects that count for no prefab, as it does after a rewind. The
    /// calls of factories and of `on_destroy` then need not match its statistics.
    pub has_leftovers: bool,
    /// The same, at any time since the calls were last checked.
    pub had_leftovers: bool,
    /// Whether a `clone_from` may have brought it objects that it did not build.
    pub may_have_copies: bool,
    /// Whether such a state has been dropped since the calls were last checked.
    pub has_dropped_copies: bool,
    /// Whether a slot was unloaded when this operation began.
    pub slots_are_open: bool,
    /// The slots that the pool chose in this operation.
    pub chosen: VecDeque<usize>,
    /// The suspended slots, with the ticks that their timers have left.
    pub suspended: BTreeMap<usize, Option<u64>>,
    loans: Vec<Option<queues::Loan>>,
    peak: usize,
    pub now: u64,
    pub is_recording: bool,
    pub events: VecDeque<Happening>,
    pub records_callers: bool,
    pub lines: Lines,
    pub issued: Vec<u64>,
    ever_issued: BTreeSet<u64>,
    /// The hooks that should have run since they were last checked.
    pub calls: Vec<Call>,
}

pub fn first_handle_of(name: &str) -> u64 {
    Prefab::new(name, || ()).build().unwrap().spawn(|()| {}).unwrap().to_bits()
}

/// Where a pool called `name` starts its generations, in a multi-pool whose save has `seed`.
pub fn origin_of(seed: u32, name: &str) -> u32 {
    let mut pools = MultiPool::new();
    if seed != 0 {
        pools.restore::<((),), _>(json!({"format_version": 4, "state": [0, seed, 0, []]})).unwrap();
    }
    let prefab = pools.register(Prefab::new(name, || ())).unwrap();
    (pools.spawn(prefab, |()| {}).unwrap().to_bits() >> 32) as u32 - 1
}

impl Expected {
    fn recipe(&self, prefab: usize) -> Recipe {
        self.states[&prefab].recipe
    }

    pub fn policy(&self, prefab: usize) -> Policy {
        self.states[&prefab].policy()
    }

    /// A prefab's live slots, if it keeps age order.
    pub fn oldest_first(&self, prefab: usize) -> Option<Vec<usize>> {
        let recycles = self.policy(prefab).when_full == WhenFull::RecycleOldest;
        (recycles || self.recipe(prefab).keeps_age_order())
            .then(|| self.states[&prefab].oldest_first.clone())
    }

    pub fn is_full(&self, prefab: usize) -> bool {
        !self.is_dormant(prefab) && self.policy(prefab).limit == Some(self.taken(prefab))
    }

    pub fn reject(&mut self, prefab: usize) {
        add(&mut self.state(prefab).counts.rejected, 1);
    }

    pub fn recycle(&mut self, slot: usize) {
        add(&mut self.state(self.objects[slot].prefab).counts.recycled, 1);
        self.release(slot, Cause::Recycled);
    }

    fn recycle_if_full(&mut self, prefab: usize) {
        if self.is_full(prefab) {
            self.recycle(self.states[&prefab].oldest_first[0]);
        }
    }

    pub fn set_policy(&mut self, prefab: usize, policy: Policy) -> Result<(), PrefabError> {
        let limit = policy.limit.unwrap_or(usize::MAX);
        let recyclable = if policy.when_full == WhenFull::Reject {
            0
        } else {
            self.states[&prefab].oldest_first.len()
        };
        if self.taken(prefab) - recyclable > limit {
            let live = self.taken(prefab);
            return Err(PrefabError::LimitBelowLive { prefab: NAMES[prefab].into(), live, limit });
        }
        if recyclable > 1 && self.oldest_first(prefab).is_none() {
            return Err(PrefabError::NoAgeOrder { prefab: NAMES[prefab].into() });
        }
        self.wake(prefab);
        self.state(prefab).tuned = Some(policy);
        self.recycle_surplus(prefab);
        Ok(())
    }

    fn recycle_surplus(&mut self, prefab: usize) {
        while self.policy(prefab).limit.is_some_and(|limit| self.taken(prefab) > limit) {
            self.recycle(self.states[&prefab].oldest_first[0]);
        }
    }

    fn state(&mut self, prefab: usize) -> &mut PrefabModel {
        self.states.get_mut(&prefab).unwrap()
    }

    /// Only `on_release` is sure of the value that it finds.
    fn call(&mut self, hook: Hook, prefab: usize, value: u32) {
        if self.recipe(prefab).has(hook) {
            self.calls.push((hook, prefab, value));
        }
    }

    pub fn registered_at(&self, prefab: usize) -> usize {
        self.states[&prefab].registered_at
    }

    pub fn renumber(&mut self, prefab: usize) {
        self.state(prefab).registered_at = probe::next_turn();
    }

    pub fn handle(&self, slot: usize) -> u64 {
        (u64::from(self.origin.wrapping_add(self.steps[slot])) << 32) + slot as u64
    }

    pub fn live(&self) -> Vec<usize> {
        (0..self.objects.len()).filter(|&slot| self.steps[slot] % 2 == 1).collect()
    }

    pub fn find(&self, handle: u64) -> Result<usize, HandleError> {
        let (slot, steps) =
            (handle as u32 as usize, ((handle >> 32) as u32).wrapping_sub(self.origin));
        match self.steps.get(slot) {
            Some(&current) if steps == current => Ok(slot),
            Some(_) if self.suspended_slot(handle).is_some() => Err(HandleError::Suspended),
            Some(_) if self.is_pending(handle) => Err(HandleError::Pending),
            Some(&current) if steps < current => Err(HandleError::Stale),
            _ if slot == u32::MAX as usize => Err(HandleError::Null),
            _ => Err(HandleError::Foreign),
        }
    }

    pub fn stats(&self, prefab: Option<usize>) -> Stats {
        let mut stats = Stats::default();
        let chosen = |number: usize| prefab.is_none_or(|prefab| prefab == number);
        for (_, PrefabModel { counts, .. }) in
            self.states.iter().filter(|(number, _)| chosen(**number))
        {
            stats.peak = if prefab.is_some() { counts.peak } else { self.peak };
            stats.built = stats.built.saturating_add(counts.built);
            stats.grown = stats.grown.saturating_add(counts.grown);
            stats.destroyed = stats.destroyed.saturating_add(counts.destroyed);
            stats.recycled = stats.recycled.saturating_add(counts.recycled);
            stats.rejected = stats.rejected.saturating_add(counts.rejected);
        }
        let is_counted =
            |&slot: &usize| chosen(self.objects[slot].prefab) && !self.objects[slot].is_unloaded;
        for slot in (0..self.objects.len()).filter(is_counted) {
            let steps = self.steps[slot];
            match steps {
                _ if self.is_suspended(slot) => stats.suspended += 1,
                RETIRED => stats.retired += 1,
                _ if steps % 2 == 1 => stats.live += 1,
                _ => stats.parked += 1,
            }
        }
        stats
    }

    pub fn is_dormant(&self, prefab: usize) -> bool {
        !self.prefabs.contains(&prefab)
    }

    /// For a prefab that is new or dormant.
    pub fn register(&mut self, prefab: usize, recipe: Recipe) {
        if !self.known.contains(&prefab) {
            self.known.push(prefab);
        }
        let dormant = self.states.get(&prefab).map(|own| PrefabModel { recipe, ..own.emptied() });
        self.states.insert(prefab, dormant.unwrap_or(PrefabModel::new(recipe)));
        self.wake(prefab);
    }

    pub fn wake(&mut self, prefab: usize) {
        if !self.is_dormant(prefab) {
            return;
        }
        if self.prefabs.is_empty() {
            self.now = 0;
        }
        self.name_after(prefab);
        self.prefabs.push(prefab);
        self.renumber(prefab);
        self.build(prefab, self.policy(prefab).prewarm);
    }

    /// Returns the handle that `init` sees and the value that it finds if that is known, or `None` if refused.
    pub fn spawn(
        &mut self,
        prefab: usize,
        value: u32,
        succeeds: bool,
    ) -> Option<(u64, Option<u32>)> {
        self.wake(prefab);
        let policy = self.policy(prefab);
        if self.refuses(prefab) {
            self.reject(prefab);
            return None;
        }
        self.recycle_if_full(prefab);
        self.ensure_parked(prefab);

        let slot = self.take_parked(prefab);
        let Object { value: old_value, is_known, .. } = self.objects[slot];
        let found =
            if self.recipe(prefab).reuses() { Some(0) } else { is_known.then_some(old_value) };
        self.call(Hook::Spawn, prefab, 0);
        self.steps[slot] += 1;
        let handle = self.issue(slot);
        self.lines.spawned.extend(self.records_callers.then_some(handle));
        self.objects[slot] = Object { value, is_known: true, ..Object::new(prefab) };
        if succeeds {
            self.objects[slot].deadline =
                policy.lifetime.map(|ticks| self.now.saturating_add(ticks));
            self.state(prefab).oldest_first.push(slot);
            self.state(prefab).counts.peak =
                self.states[&prefab].counts.peak.max(self.taken(prefab));
            self.peak = self.peak.max(self.states.keys().map(|&prefab| self.taken(prefab)).sum());
            self.events.extend(self.is_recording.then_some((handle, None)));
        } else {
            self.park(slot, Cause::Released);
        }
        Some((handle, found))
    }

    pub fn issue(&mut self, slot: usize) -> u64 {
        let handle = self.handle(slot);
        self.note_issued(handle);
        handle
    }

    pub fn note_issued(&mut self, handle: u64) {
        assert!(self.ever_issued.insert(handle), "a handle was issued twice");
        self.issued.push(handle);
    }

    pub fn refuses(&self, prefab: usize) -> bool {
        let has_none_to_recycle = self.states[&prefab].oldest_first.is_empty();
        self.is_full(prefab)
            && (self.policy(prefab).when_full == WhenFull::Reject || has_none_to_recycle)
    }

    pub fn release(&mut self, slot: usize, cause: Cause) {
        let handle = self.handle(slot);
        self.events.extend(self.is_recording.then_some((handle, Some(cause))));
        self.park(slot, cause);
    }

    fn park(&mut self, slot: usize, cause: Cause) {
        if self.records_callers {
            self.lines.released.insert(slot, self.handle(slot));
        }
        self.steps[slot] += 1;
        self.objects[slot].set_deadline(None);
        let (prefab, retires) = (self.objects[slot].prefab, self.steps[slot] == RETIRED);
        self.state(prefab).oldest_first.retain(|&other| other != slot);
        if !retires {
            self.state(prefab).parked.push_front(slot);
        }
        self.call(Hook::Release(cause), prefab, self.objects[slot].value);
        // A probe has drop code, so a reusing prefab cleans it now.
        if self.recipe(prefab).reuses() {
            self.objects[slot].value = 0;
        }
    }

    pub fn restart_under_seed(&mut self, seed: u32) {
        self.seed = seed;
        self.waiting.clear();
        if let Some(&first) = self.prefabs.first() {
            self.restart(origin_of(seed, NAMES[first]));
        } else {
            self.steps.clear();
            self.now = 0;
        }
        self.loans.clear();
    }

    pub fn restart(&mut self, origin: u32) {
        self.lines = Lines::default();
        self.release_all(None);
        if self.origin == origin {
            self.lines = Lines::default();
        }
        self.loans.clear();
        self.origin = origin;
        self.now = 0;
        self.issued.clear();
        self.ever_issued.clear();

        // Each prefab's prewarm in turn.
        let old = std::mem::take(&mut self.objects);
        for prefab in self.prefabs.clone() {
            let had = old.iter().filter(|own| own.prefab == prefab && !own.is_unloaded).count();
            let prewarm = self.policy(prefab).prewarm;
            (prewarm..had).for_each(|_| self.count_destroyed(prefab));
            (had..prewarm).for_each(|_| self.count_built(prefab));
            let first = self.objects.len();
            self.state(prefab).parked = (first..first + prewarm).collect();
            self.objects.resize(first + prewarm, Object::new(prefab));
        }
        self.steps = vec![0; self.objects.len()];
    }

    pub fn release_all(&mut self, prefab: Option<usize>) {
        for slot in (0..self.objects.len()).rev() {
            let is_spawned = self.steps[slot] % 2 == 1 || self.is_suspended(slot);
            if is_spawned && prefab.is_none_or(|prefab| prefab == self.objects[slot].prefab) {
                self.release_spawned(slot);
            }
        }
    }
}

fn add(count: &mut u64, amount: u64) {
    *count = count.saturating_add(amount);
}
