//! Holds an `Arena` to a `SlotMap`, and to a twin of itself that is never copied or saved.

use std::collections::{BTreeMap, BTreeSet};

use arbitrary::Arbitrary;
use slotmap::{DefaultKey, Key, SlotMap};
use spawnpool::{Arena, Handle, HandleError, SpawnAtError};

use super::damage::Damage;
use super::expected::RETIRED;
use super::ops::{Count, Format, MAX_GAP, Pass, Place, from_both_ends, restart_name};
use super::probe;
use super::subject::Save;

type Probe = probe::Probe<0>;

#[derive(Arbitrary, Clone, Debug)]
pub enum Op {
    Insert,
    InsertWith,
    FailToInsert,
    InsertAt(Place),
    Extend(Count),
    Remove(u8),
    RemoveForged(u64),
    Detach(u8),
    ReserveHandle,
    /// With one of the detached handles, or with any.
    Reattach(u8, bool),
    Forget(u8, bool),
    SwapWithOthers(u8, u8),
    Write(u8),
    WriteAll(Pass),
    Swap(u8, u8),
    Retain(u8),
    ExtractIf {
        one_in: u8,
        take: Count,
    },
    Drain {
        take: Count,
        from_back: bool,
        forget: bool,
    },
    Clear,
    Restart(u8),
    Reserve(Count),
    ShrinkToFit,
    Shrink,
    /// Goes on with the arena after a map to another type, and one back.
    Map,
    /// Goes on with a copy, made over another arena of that size.
    CopyOver(Count),
    Reload {
        format: Format,
    },
    Age,
    LoadDamaged(Damage),
}

#[derive(Default)]
struct Run {
    arena: Arena<Probe>,
    twin: Arena<Probe>,
    oracle: SlotMap<DefaultKey, u32>,
    /// Every handle that was issued, with the oracle's key for it.
    issued: BTreeMap<Handle<Probe>, DefaultKey>,
    detached: BTreeSet<Handle<Probe>>,
    next_value: u32,
}

pub fn play(ops: &[Op]) {
    probe::reset();
    let mut run = Run::default();
    for op in ops {
        run.apply(op);
        run.check();
    }
    let Run { arena, twin, oracle, issued, .. } = run;
    drop(twin);
    assert_eq!(
        arena.into_iter().filter(|(handle, probe)| oracle[issued[handle]] == probe.0).count(),
        oracle.len()
    );
    assert_eq!(probe::alive(), 0, "values leaked");
}

impl Run {
    fn both<R: PartialEq + std::fmt::Debug>(&mut self, call: impl Fn(&mut Arena<Probe>) -> R) -> R {
        let result = call(&mut self.arena);
        assert_eq!(result, call(&mut self.twin));
        result
    }

    fn issue(&mut self, handle: Handle<Probe>, value: Option<u32>) {
        let key = value.map_or(DefaultKey::null(), |value| self.oracle.insert(value));
        assert!(
            self.issued.insert(handle, key).is_none() && !handle.is_null(),
            "a handle was issued twice"
        );
    }

    /// Issues the handles that appeared without being returned, and forgets those that went.
    fn adopt(&mut self) {
        for (_, &key) in self.issued.iter().filter(|(handle, _)| !self.arena.contains(**handle)) {
            self.oracle.remove(key);
        }
        let new = self.arena.iter().filter(|(handle, _)| !self.issued.contains_key(handle));
        for (handle, value) in new.map(|(handle, probe)| (handle, probe.0)).collect::<Vec<_>>() {
            self.issue(handle, Some(value));
        }
        let state = &serde_json::to_value(&self.arena).unwrap()["state"];
        let number = |value: &serde_json::Value| value.as_u64().unwrap();
        self.detached.clear();
        for slot in state["detached"].as_array().into_iter().flatten().map(number) {
            let next =
                number(&state["slots"]["origin"]) + number(&state["slots"]["steps"][slot as usize]);
            let handle = Handle::from_bits((next - 1) << 32 | slot).unwrap();
            self.issued.insert(handle, DefaultKey::null());
            self.detached.insert(handle);
        }
    }

    fn pick_detached(&self, n: u8, is_detached: bool) -> Handle<Probe> {
        let detached = self.detached.iter().cycle().nth(n.into()).filter(|_| is_detached);
        detached.copied().unwrap_or(self.pick(n).0)
    }

    /// Why a handle that was issued, or the null one, is not live.
    fn refusal(&self, handle: Handle<Probe>) -> Option<HandleError> {
        match self.issued.get(&handle) {
            None => Some(HandleError::Null),
            Some(&key) if self.oracle.contains_key(key) => None,
            Some(_) if self.detached.contains(&handle) => Some(HandleError::Detached),
            Some(_) => Some(HandleError::Stale),
        }
    }

    fn pick(&self, n: u8) -> (Handle<Probe>, DefaultKey) {
        self.issued
            .iter()
            .rev()
            .cycle()
            .nth(n.into())
            .map(|(&handle, &key)| (handle, key))
            .unwrap_or_default()
    }

    fn remove(&mut self, handle: Handle<Probe>) {
        let expected = self.issued.get(&handle).and_then(|&key| self.oracle.remove(key));
        assert_eq!(self.both(|arena| arena.remove(handle).map(u32::from)), expected);
    }

    fn insert_at(&mut self, place: Place, value: u32) {
        let before = serde_json::to_value(&self.arena).unwrap();
        let (slots, count) = (&before["state"]["slots"], self.arena.slot_count());
        let origin = slots["origin"].as_u64().unwrap() as u32;
        let steps_of = |slot: usize| slots["steps"][slot].as_u64().unwrap_or(0) as u32;
        let handle = match place.made_up(count, steps_of) {
            Ok((slot, steps)) => {
                Handle::from_bits(u64::from(origin.wrapping_add(steps)) << 32 | slot as u64)
                    .unwrap()
            }
            Err(_) => self.pick(value as u8).0,
        };
        let (slot, steps) = (handle.index(), handle.generation().wrapping_sub(origin));
        let is_new =
            (steps_of(slot)..RETIRED).contains(&steps) && !self.issued.contains_key(&handle);
        let detached = self.detached.iter().copied().find(|handle| handle.index() == slot);
        let holder = self.arena.handle_at(slot).or(detached);

        let result = self.both(|arena| {
            arena.set_max_gap(MAX_GAP);
            arena.insert_at(handle, value.into()).map_err(|error| (error.reason, error.value.0))
        });
        assert_eq!(result.is_ok(), is_new && holder.is_none() && slot <= count + MAX_GAP);
        match result {
            Ok(()) => self.issue(handle, Some(value)),
            Err((reason, handed_back)) => {
                assert_eq!(
                    (handed_back, serde_json::to_value(&self.arena).unwrap()),
                    (value, before)
                );
                assert!(holder.is_none_or(|holder| !is_new || reason == SpawnAtError::Occupied { holder }));
            }
        }
    }

    fn apply(&mut self, op: &Op) {
        self.next_value += 1;
        let value = self.next_value;
        match *op {
            Op::Insert => {
                let handle = self.both(|arena| arena.insert(value.into()));
                self.issue(handle, Some(value));
            }
            Op::InsertWith => {
                let handle =
                    self.both(|arena| arena.insert_with(|handle| (handle.index() as u32).into()));
                self.issue(handle, Some(handle.index() as u32));
            }
            Op::FailToInsert => {
                let seen = self.both(|arena| arena.try_insert_with(Err).unwrap_err());
                self.issue(seen, None);
            }
            Op::InsertAt(place) => self.insert_at(place, value),
            Op::Extend(count) => {
                let count = if self.issued.len() > 400 { count.get() % 8 } else { count.get() };
                self.both(|arena| arena.extend((value..).take(count).map(Probe::from)));
                let new: Vec<_> = self
                    .arena
                    .handles()
                    .filter(|handle| !self.issued.contains_key(handle))
                    .collect();
                let mut values: Vec<u32> = new.iter().map(|&handle| self.arena[handle].0).collect();
                new.into_iter()
                    .zip(&values)
                    .for_each(|(handle, &value)| self.issue(handle, Some(value)));
                values.sort_unstable();
                assert!(values.into_iter().eq((value..).take(count)));
            }
            Op::Remove(n) => self.remove(self.pick(n).0),
            Op::RemoveForged(bits) => self.remove(Handle::from_bits(bits).unwrap_or_default()),
            Op::Detach(n) => {
                let (handle, key) = self.pick(n);
                let expected = self.oracle.remove(key);
                assert_eq!(self.both(|arena| arena.detach(handle).map(u32::from)), expected);
                self.detached.extend(expected.map(|_| handle));
            }
            Op::ReserveHandle => {
                let handle = self.both(Arena::reserve_handle);
                self.issue(handle, None);
                self.detached.insert(handle);
            }
            Op::Reattach(n, is_detached) => {
                let handle = self.pick_detached(n, is_detached);
                let result =
                    self.both(|arena| arena.reattach(handle, value.into()).map_err(u32::from));
                assert_eq!(result, if self.detached.remove(&handle) { Ok(()) } else { Err(value) });
                if result.is_ok() {
                    self.issued.insert(handle, self.oracle.insert(value));
                }
            }
            Op::Forget(n, is_detached) => {
                let handle = self.pick_detached(n, is_detached);
                let refusal = self.refusal(handle).unwrap_or(HandleError::Live);
                let expected = if self.detached.remove(&handle) { Ok(()) } else { Err(refusal) };
                assert_eq!(self.both(|arena| arena.forget(handle)), expected);
            }
            Op::SwapWithOthers(a, b) => {
                let ((a, key_a), (b, key_b)) = (self.pick(a), self.pick(b));
                let rest = Vec::from_iter(self.arena.handles().filter(|&other| other != a));
                let result = self.both(|arena| {
                    let (own, mut others) = arena.get_with_others(a)?;
                    assert!(others.iter().map(|(handle, _)| handle).eq(rest.iter().copied()));
                    assert_eq!(others.get(b).is_some(), rest.contains(&b));
                    Ok(others.get_mut(b).map(|other| std::mem::swap(own, other)))
                });
                let swapped =
                    self.oracle.get_disjoint_mut([key_a, key_b]).map(|[a, b]| std::mem::swap(a, b));
                assert_eq!(result, self.refusal(a).map_or(Ok(swapped), Err));
            }
            Op::Write(n) => {
                let (handle, key) = self.pick(n);
                let expected = self.oracle.get_mut(key).map(|old| std::mem::replace(old, value));
                assert_eq!(
                    self.both(|arena| arena
                        .get_mut(handle)
                        .map(|old| std::mem::replace(&mut old.0, value))),
                    expected
                );
            }
            Op::WriteAll(pass) => {
                let bump = |probe: &mut Probe| probe.0 ^= 2;
                self.both(|arena| match pass {
                    Pass::ForEach | Pass::OnePrefab => {
                        arena.iter_mut().for_each(|(_, probe)| bump(probe))
                    }
                    Pass::ForEachMut => {
                        let mut handles = Vec::from_iter(arena.handles()).into_iter();
                        arena.for_each_mut(|handle, probe| {
                            assert_eq!(Some(handle), handles.next());
                            bump(probe);
                        });
                    }
                    Pass::BothEnds { from_back } => {
                        assert!(arena.handles().eq(from_both_ends(arena.handles(), from_back)));
                        from_both_ends(arena.values_mut(), from_back).into_iter().for_each(bump)
                    }
                    Pass::HandlesAndValues | Pass::Slices => arena.values_mut().for_each(bump),
                    Pass::ChunksByForEach { parts } | Pass::ChunksByNext { parts } => arena
                        .split_mut(1 + usize::from(parts % 8))
                        .flatten()
                        .for_each(|(_, probe)| bump(probe)),
                });
                self.oracle.values_mut().for_each(|value| *value ^= 2);
            }
            Op::Swap(a, b) => {
                let ((a, key_a), (b, key_b)) = (self.pick(a), self.pick(b));
                let result = self.both(|arena| {
                    arena.get_disjoint_mut([a, b]).map(|[a, b]| std::mem::swap(a, b))
                });
                assert_eq!(
                    result.ok(),
                    self.oracle.get_disjoint_mut([key_a, key_b]).map(|[a, b]| std::mem::swap(a, b))
                );
                assert_eq!(
                    result == Err(HandleError::Repeated),
                    a == b && self.oracle.contains_key(key_a)
                );
            }
            Op::Retain(one_in) => {
                let keep = |value: &mut u32| {
                    *value ^= 1;
                    *value % (u32::from(one_in % 100) + 1) != 0
                };
                self.both(|arena| arena.retain(|_, probe| keep(&mut probe.0)));
                self.oracle.retain(|_, value| keep(value));
            }
            Op::ExtractIf { one_in, take } => {
                let is_taken = |value: u32| value % (u32::from(one_in % 4) + 1) == 0;
                let values = self.arena.iter().map(|(handle, probe)| (handle, probe.0));
                let expected =
                    Vec::from_iter(values.filter(|one| is_taken(one.1)).take(take.get()));
                let taken = self.both(|arena| {
                    let taken = arena.extract_if(|_, probe| is_taken(probe.0)).take(take.get());
                    Vec::from_iter(taken.map(|(handle, probe)| (handle, probe.0)))
                });
                assert_eq!(taken, expected);
                taken.iter().for_each(|(handle, _)| _ = self.oracle.remove(self.issued[handle]));
            }
            Op::Drain { take, from_back, forget } => {
                let mut order = Vec::from_iter(self.arena.handles());
                if from_back {
                    order.reverse();
                }
                let taken = self.both(|arena| {
                    let mut drain = arena.drain();
                    let next = || if from_back { drain.next_back() } else { drain.next() };
                    let taken: Vec<_> = std::iter::from_fn(next)
                        .take(take.get())
                        .map(|(handle, probe)| (handle, probe.0))
                        .collect();
                    if forget {
                        std::mem::forget(drain);
                    }
                    taken
                });
                assert!(taken.iter().map(|one| one.0).eq(order.into_iter().take(take.get())));
                for (handle, value) in taken {
                    assert_eq!(self.oracle.remove(self.issued[&handle]), Some(value));
                }
                if !forget {
                    self.oracle.clear();
                    self.detached.clear();
                }
            }
            Op::Clear => {
                self.both(Arena::clear);
                self.oracle.clear();
                self.detached.clear();
            }
            Op::Restart(name) => {
                let name = restart_name(name);
                let capacity = self.arena.capacity();
                self.arena.restart(name);
                assert!(self.arena.capacity() >= capacity);
                let mut fresh = Arena::named(name);
                assert_eq!(self.arena.clone().insert(0.into()), fresh.insert(0.into()));
                self.twin.restart(name);
                self.oracle.clear();
                self.detached.clear();
                self.issued.clear();
            }
            Op::Reserve(count) => {
                self.arena.reserve(count.get());
                assert!(self.arena.capacity() >= self.arena.len() + count.get());
            }
            Op::ShrinkToFit => self.both(Arena::shrink_to_fit),
            Op::Shrink => self.both(Arena::shrink),
            Op::Map => {
                let (capacity, handles) =
                    (self.arena.capacity(), Vec::from_iter(self.arena.handles()));
                let wide = std::mem::take(&mut self.arena).map(|handle, probe| (handle, probe));
                wide.check_invariants();
                assert!(wide.values().map(|own| own.0).eq(handles));
                self.arena = wide.map(|_, (_, probe)| probe);
                assert_eq!(self.arena.capacity(), capacity);
            }
            Op::CopyOver(size) => {
                let mut copy: Arena<Probe> = (0..size.get() as u32).map(Probe::from).collect();
                copy.retain(|_, probe| probe.0 % 3 != 0);
                copy.clone_from(&self.arena);
                assert!(copy.capacity() >= self.arena.capacity());
                self.arena = copy;
            }
            Op::Reload { format } => self.arena = Save::of(&self.arena, format).read().unwrap(),
            Op::Age => {
                let mut save = serde_json::to_value(&self.arena).unwrap();
                for steps in save["state"]["slots"]["steps"].as_array_mut().unwrap() {
                    let old = steps.as_u64().unwrap();
                    *steps = old.max(u64::from(RETIRED) - 4 + old % 2).into();
                }
                self.arena = Save::json(&save).read().unwrap();
                self.twin = self.arena.clone();
                self.adopt();
            }
            Op::LoadDamaged(ref damage) => {
                if let Some(arena) =
                    damage.apply(|format| Save::of(&self.arena, format)).read::<Arena<Probe>>()
                {
                    *self =
                        Self { twin: arena.clone(), arena, next_value: value, ..Self::default() };
                    self.adopt();
                }
            }
        }
    }

    fn check(&self) {
        let Self { arena, twin, oracle, issued, .. } = self;
        arena.check_invariants();
        assert_eq!(arena.checksum(), twin.checksum());
        assert_eq!(
            (arena.len(), arena.is_empty(), probe::alive()),
            (oracle.len(), oracle.is_empty(), 2 * oracle.len())
        );
        for (&handle, &key) in issued {
            assert_eq!(arena.get(handle).map(|probe| &probe.0), oracle.get(key));
            assert_eq!(arena.try_get(handle).err(), self.refusal(handle));
            assert_eq!(arena.contains(handle), oracle.contains_key(key));
        }
        let live = issued.iter().filter_map(|(&handle, &key)| Some((handle, *oracle.get(key)?)));
        assert!(arena.iter().map(|(handle, probe)| (handle, probe.0)).eq(live));
        assert!(arena.handles().eq(twin.handles()));
        assert!(arena.detached().eq(self.detached.iter().copied()));
    }
}
