//! What a pool should do, in lists and maps, with no thought for speed.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde_json::Value;
use spawnpool::{Cause, HandleError, Policy, Prefab, Stats, WhenFull};

use super::ops::{NAMES, Recipe, Setup};
use super::probe::{Call, Hook};

/// The steps of a retired slot: a spawn and a release for each of 2³⁰ uses.
pub const RETIRED: u32 = 1 << 31;

/// A handle's bits, and the cause if it was released.
pub type Happening = (u64, Option<Cause>);

#[derive(Clone, Debug)]
pub struct Object {
    pub prefab: usize,
    pub value: u32,
    pub deadline: Option<u64>,
}

#[derive(Clone, Debug, Default)]
struct Stock {
    /// The next to be used is at the front.
    parked: VecDeque<usize>,
    oldest_first: Vec<usize>,
    /// Only the counts that accumulate.
    counts: Stats,
}

#[derive(Clone, Debug)]
pub struct Expected {
    setup: Setup,
    /// In the order of registration.
    pub prefabs: Vec<usize>,
    stocks: BTreeMap<usize, Stock>,
    origin: u32,
    /// The spawns and releases of each slot that ever existed.
    pub steps: Vec<u32>,
    pub objects: Vec<Object>,
    peak: usize,
    pub now: u64,
    pub events: Option<VecDeque<Happening>>,
    pub issued: Vec<u64>,
    ever_issued: BTreeSet<u64>,
    /// The hooks that should have run since they were last checked.
    pub calls: Vec<Call>,
}

pub fn first_handle_of(name: &str) -> u64 {
    Prefab::new(name, || ()).build().unwrap().spawn(|()| {}).unwrap().to_bits()
}

impl Expected {
    pub fn new(setup: &Setup, first_prefab: usize) -> Self {
        Self {
            setup: setup.clone(),
            prefabs: Vec::new(),
            stocks: BTreeMap::new(),
            origin: (first_handle_of(NAMES[first_prefab]) >> 32) as u32 - 1,
            steps: Vec::new(),
            objects: Vec::new(),
            peak: 0,
            now: 0,
            events: None,
            issued: Vec::new(),
            ever_issued: BTreeSet::new(),
            calls: Vec::new(),
        }
    }

    fn recipe(&self, prefab: usize) -> Recipe {
        self.setup.recipe(prefab)
    }

    pub fn policy(&self, prefab: usize) -> Policy {
        self.recipe(prefab).policy()
    }

    fn stock(&mut self, prefab: usize) -> &mut Stock {
        self.stocks.get_mut(&prefab).unwrap()
    }

    pub fn call(&mut self, hook: Hook, slot: usize) {
        let Object { prefab, value, .. } = self.objects[slot];
        if self.recipe(prefab).has(hook) {
            self.calls.push((hook, prefab, value));
        }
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
            Some(&current) if steps < current => Err(HandleError::Stale),
            _ if slot == u32::MAX as usize => Err(HandleError::Null),
            _ => Err(HandleError::Foreign),
        }
    }

    pub fn stats(&self, prefab: Option<usize>) -> Stats {
        let mut stats = Stats::default();
        let chosen = |number: usize| prefab.is_none_or(|prefab| prefab == number);
        for (_, Stock { counts, .. }) in self.stocks.iter().filter(|(number, _)| chosen(**number)) {
            stats.peak = if prefab.is_some() { counts.peak } else { self.peak };
            stats.built = stats.built.saturating_add(counts.built);
            stats.grown = stats.grown.saturating_add(counts.grown);
            stats.destroyed = stats.destroyed.saturating_add(counts.destroyed);
            stats.recycled = stats.recycled.saturating_add(counts.recycled);
            stats.rejected = stats.rejected.saturating_add(counts.rejected);
        }
        for (_, &steps) in
            self.objects.iter().zip(&self.steps).filter(|(object, _)| chosen(object.prefab))
        {
            match steps {
                RETIRED => stats.retired += 1,
                _ if steps % 2 == 1 => stats.live += 1,
                _ => stats.parked += 1,
            }
        }
        stats
    }

    pub fn register(&mut self, prefab: usize) {
        self.prefabs.push(prefab);
        self.stocks.insert(prefab, Stock::default());
        self.build(prefab, self.policy(prefab).prewarm);
    }

    /// Returns the objects built, which include any that only fill retired slots.
    fn build(&mut self, prefab: usize, usable: usize) -> u64 {
        let (goal, before) = (self.stock(prefab).parked.len() + usable, self.objects.len());
        while self.stock(prefab).parked.len() < goal {
            let slot = self.objects.len();
            self.objects.push(Object { prefab, value: 0, deadline: None });
            self.steps.resize(self.steps.len().max(slot + 1), 0);
            self.call(Hook::Factory, slot);
            add(&mut self.stock(prefab).counts.built, 1);
            if self.steps[slot] != RETIRED {
                self.stock(prefab).parked.push_back(slot);
            }
        }
        (self.objects.len() - before) as u64
    }

    /// The objects that a prefab may still build.
    fn room(&self, prefab: usize) -> usize {
        let Stock { parked, oldest_first, .. } = &self.stocks[&prefab];
        self.policy(prefab)
            .limit
            .unwrap_or(usize::MAX)
            .saturating_sub(parked.len() + oldest_first.len())
    }

    pub fn prewarm(&mut self, prefab: usize, count: usize) -> bool {
        let fits = count <= self.room(prefab);
        if fits {
            self.build(prefab, count);
        }
        fits
    }

    /// Returns the handle that `init` sees and the value that it finds, or `None` if refused.
    pub fn spawn(&mut self, prefab: usize, value: u32, succeeds: bool) -> Option<(u64, u32)> {
        let policy = self.policy(prefab);
        if policy.limit == Some(self.stock(prefab).oldest_first.len()) {
            if policy.when_full == WhenFull::Reject || policy.limit == Some(0) {
                add(&mut self.stock(prefab).counts.rejected, 1);
                return None;
            }
            add(&mut self.stock(prefab).counts.recycled, 1);
            let oldest = self.stock(prefab).oldest_first[0];
            self.release(oldest, Cause::Recycled);
        }
        if self.stock(prefab).parked.is_empty() {
            let built = self.build(prefab, policy.grow_by.min(self.room(prefab)));
            add(&mut self.stock(prefab).counts.grown, built);
        }

        let slot = self.stock(prefab).parked.pop_front().unwrap();
        self.call(Hook::Spawn, slot);
        self.steps[slot] += 1;
        let handle = self.issue(slot);
        let found = std::mem::replace(&mut self.objects[slot].value, value);
        if succeeds {
            self.objects[slot].deadline =
                policy.lifetime.map(|ticks| self.now.saturating_add(ticks));
            let stock = self.stock(prefab);
            stock.oldest_first.push(slot);
            stock.counts.peak = stock.counts.peak.max(stock.oldest_first.len());
            self.peak =
                self.peak.max(self.stocks.values().map(|stock| stock.oldest_first.len()).sum());
            self.events.iter_mut().for_each(|events| events.push_back((handle, None)));
        } else {
            self.park(slot, Cause::Released);
        }
        Some((handle, found))
    }

    pub fn issue(&mut self, slot: usize) -> u64 {
        let handle = self.handle(slot);
        assert!(self.ever_issued.insert(handle), "a handle was issued twice");
        self.issued.push(handle);
        handle
    }

    pub fn release(&mut self, slot: usize, cause: Cause) {
        let handle = self.handle(slot);
        self.events.iter_mut().for_each(|events| events.push_back((handle, Some(cause))));
        self.park(slot, cause);
    }

    fn park(&mut self, slot: usize, cause: Cause) {
        self.steps[slot] += 1;
        self.objects[slot].deadline = None;
        let (prefab, retires) = (self.objects[slot].prefab, self.steps[slot] == RETIRED);
        self.stock(prefab).oldest_first.retain(|&other| other != slot);
        if !retires {
            self.stock(prefab).parked.push_front(slot);
        }
        self.call(Hook::Release(cause), slot);
    }

    pub fn release_all(&mut self, prefab: Option<usize>) {
        for slot in self.live().into_iter().rev() {
            if prefab.is_none_or(|prefab| prefab == self.objects[slot].prefab) {
                self.release(slot, Cause::Released);
            }
        }
    }

    pub fn trim(&mut self, keep: usize) {
        let mut end = self.objects.len();
        while self.stocks.values().map(|stock| stock.parked.len()).sum::<usize>() > keep
            && self.steps[end - 1] % 2 == 0
        {
            end -= 1;
            let stock = self.stock(self.objects[end].prefab);
            stock.parked.retain(|&slot| slot != end);
            add(&mut stock.counts.destroyed, 1);
        }
        self.destroy_from(end);
    }

    pub fn destroy_from(&mut self, first: usize) {
        (first..self.objects.len()).for_each(|slot| self.call(Hook::Destroy, slot));
        self.objects.truncate(first);
    }

    /// This pool once it has loaded `saved`, or has started afresh for want of it.
    pub fn restored(&self, saved: Option<&Self>) -> Self {
        let mut pool = saved.cloned().unwrap_or_else(|| Self::new(&self.setup, self.prefabs[0]));
        for slot in 0..pool.objects.len() {
            if pool.steps[slot] % 2 == 0 {
                pool.objects[slot].value = 0;
                pool.call(Hook::Factory, slot);
            }
        }
        for &prefab in &self.prefabs {
            if !pool.prefabs.contains(&prefab) {
                pool.register(prefab);
            }
        }
        pool.prefabs.clone_from(&self.prefabs);
        pool.events = self.events.as_ref().map(|_| VecDeque::new());

        let mut old = self.clone();
        old.release_all(None);
        old.destroy_from(0);
        pool.calls.extend(old.calls);
        pool
    }

    /// This pool in the state that a JSON save describes, read as `docs/saves.md` defines it.
    pub fn read(&self, state: &Value) -> Self {
        let number = |value: &Value| value.as_u64().unwrap();
        let index = |value: &Value| number(value) as usize;
        let tick = |value: &Value| value.as_str().unwrap().parse().unwrap();
        let list = |value: &Value| value.as_array().unwrap().clone();

        let mut pool = Self::new(&self.setup, self.prefabs[0]);
        pool.prefabs.clone_from(&self.prefabs);
        pool.events = self.events.as_ref().map(|_| VecDeque::new());
        (pool.origin, pool.now) = (number(&state["slots"]["origin"]) as u32, tick(&state["now"]));
        pool.peak = index(&state["peak"]);
        pool.steps =
            list(&state["slots"]["steps"]).iter().map(|steps| number(steps) as u32).collect();
        pool.objects = vec![
            Object { prefab: usize::MAX, value: 0, deadline: None };
            index(&state["slots"]["count"])
        ];
        for saved in list(&state["prefabs"]) {
            let prefab = NAMES.iter().position(|name| saved["name"] == *name).unwrap();
            let mut stock = Stock {
                parked: list(&saved["free"]).iter().map(index).collect(),
                ..Stock::default()
            };
            for entry in list(&saved["live"]) {
                stock.oldest_first.push(index(&entry[0]));
                pool.objects[index(&entry[0])].value = number(&entry[1]) as u32;
                pool.issue(index(&entry[0]));
            }
            let counts = &mut stock.counts;
            (counts.peak, counts.grown) = (index(&saved["peak"]), number(&saved["grown"]));
            (counts.recycled, counts.rejected) =
                (number(&saved["recycled"]), number(&saved["rejected"]));
            (counts.destroyed, counts.built) =
                (number(&saved["destroyed"]), number(&saved["destroyed"]));
            let retired: Vec<usize> = list(&saved["retired"]).iter().map(index).collect();
            for &slot in stock.oldest_first.iter().chain(&stock.parked).chain(&retired) {
                pool.objects[slot].prefab = prefab;
                add(&mut counts.built, 1);
            }
            pool.stocks.insert(prefab, stock);
        }
        for timer in list(&state["timers"]) {
            pool.objects[index(&timer[0])].deadline = Some(tick(&timer[1]));
        }
        pool
    }
}

fn add(count: &mut u64, amount: u64) {
    *count = count.saturating_add(amount);
}
