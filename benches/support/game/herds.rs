//! What the game asks of a store. The adapters are always inlined, so each library decides what a call costs.

use std::mem;

use colony::Colony;
use slotmap::{DefaultKey, DenseSlotMap, SlotMap};
use spawnpool::{Arena, Handle, Pool, Prefab};

use super::Creature;

pub trait Herd<T: 'static>: 'static {
    type Key: Copy + 'static;

    fn sized(capacity: usize) -> Self;
    fn len(&self) -> usize;
    fn spawn(&mut self, init: impl FnOnce(&mut T)) -> Self::Key;
    fn get_mut(&mut self, key: Self::Key) -> Option<&mut T>;
    fn retain(&mut self, keep: impl FnMut(&mut T) -> bool);
    fn values(&self) -> impl Iterator<Item = &T>;
    fn values_mut(&mut self) -> impl Iterator<Item = &mut T>;

    fn for_each_mut(&mut self, step: impl FnMut(&mut T)) {
        self.values_mut().for_each(step);
    }

    fn visit(&mut self, step: impl FnMut(&mut T)) {
        self.values_mut().for_each(step);
    }
}

impl<T: Creature> Herd<T> for Pool<T> {
    type Key = Handle<T>;

    fn sized(capacity: usize) -> Self {
        Prefab::reusing("creature", T::renew).prewarm(capacity).build().unwrap()
    }
    #[inline(always)]
    fn len(&self) -> usize {
        self.len()
    }
    #[inline(always)]
    fn spawn(&mut self, init: impl FnOnce(&mut T)) -> Handle<T> {
        self.spawn(init).unwrap()
    }
    #[inline(always)]
    fn get_mut(&mut self, key: Handle<T>) -> Option<&mut T> {
        self.get_mut(key)
    }
    #[inline(always)]
    fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        self.retain(|_, creature| keep(creature));
    }
    #[inline(always)]
    fn values(&self) -> impl Iterator<Item = &T> {
        self.values()
    }
    #[inline(always)]
    fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.values_mut()
    }
    #[inline(always)]
    fn for_each_mut(&mut self, mut step: impl FnMut(&mut T)) {
        self.for_each_mut(|_, creature| step(creature));
    }
    #[inline(always)]
    fn visit(&mut self, mut step: impl FnMut(&mut T)) {
        self.visit(|pool, handle| step(&mut pool[handle]));
    }
}

/// An arena, and a stack of the creatures that left it, so that their buffers are reused.
pub struct AndSpares<Map, T> {
    live: Map,
    spare: Vec<T>,
}

/// A creature with no buffers needs none.
fn spares<T: Creature>(capacity: usize) -> Vec<T> {
    let count = if mem::needs_drop::<T>() { capacity } else { 0 };
    (0..count).map(|_| T::renew(&mut T::default())).collect()
}

macro_rules! herd_with_spares {
    ($map:ty, $key:ty, |$live:ident| $values:expr, $values_mut:expr) => {
        impl<T: Creature> Herd<T> for AndSpares<$map, T> {
            type Key = $key;

            fn sized(capacity: usize) -> Self {
                Self { live: <$map>::with_capacity(capacity), spare: spares(capacity) }
            }
            #[inline(always)]
            fn len(&self) -> usize {
                self.live.len()
            }
            #[inline(always)]
            fn spawn(&mut self, init: impl FnOnce(&mut T)) -> $key {
                let mut creature = T::renew(&mut self.spare.pop().unwrap_or_default());
                init(&mut creature);
                self.live.insert(creature)
            }
            #[inline(always)]
            fn get_mut(&mut self, key: $key) -> Option<&mut T> {
                self.live.get_mut(key)
            }
            #[inline(always)]
            fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
                self.live.retain(|_, creature| {
                    let is_kept = keep(creature);
                    if !is_kept && mem::needs_drop::<T>() {
                        self.spare.push(mem::take(creature));
                    }
                    is_kept
                });
            }
            #[inline(always)]
            fn values(&self) -> impl Iterator<Item = &T> {
                let $live = &self.live;
                $values
            }
            #[inline(always)]
            fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
                let $live = &mut self.live;
                $values_mut
            }
        }
    };
    ($map:ty, $key:ty) => {
        herd_with_spares!($map, $key, |live| live.values(), live.values_mut());
    };
}

herd_with_spares!(Arena<T>, Handle<T>);
herd_with_spares!(SlotMap<DefaultKey, T>, DefaultKey);
herd_with_spares!(DenseSlotMap<DefaultKey, T>, DefaultKey);
herd_with_spares!(bitarena::Arena<T>, bitarena::Index);
herd_with_spares!(
    thunderdome::Arena<T>,
    thunderdome::Index,
    |live| live.iter().map(|(_, creature)| creature),
    live.iter_mut().map(|(_, creature)| creature)
);

/// A colony has no `retain`, so a pass lists the creatures that are to go.
pub struct Colonists<T> {
    live: Colony<T>,
    leaving: Vec<colony::Handle>,
}

impl<T> Colonists<T> {
    fn with_capacity(capacity: usize) -> Self {
        let mut live = Colony::new();
        live.reserve(capacity);
        Self { live, leaving: Vec::with_capacity(capacity) }
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.live.len()
    }

    #[inline(always)]
    fn insert(&mut self, creature: T) -> colony::Handle {
        self.live.insert(creature)
    }

    #[inline(always)]
    fn get_mut(&mut self, key: colony::Handle) -> Option<&mut T> {
        self.live.get_mut(key)
    }

    #[inline(always)]
    fn retain(&mut self, mut keep: impl FnMut(colony::Handle, &mut T) -> bool) {
        for (key, creature) in self.live.iter_mut() {
            if !keep(key, creature) {
                self.leaving.push(key);
            }
        }
        self.leaving.drain(..).for_each(|key| _ = self.live.remove(key));
    }
}

herd_with_spares!(Colonists<T>, colony::Handle, |own| own.live.values(), own.live.values_mut());
