//! Every contender behind one trait, each in its own best idiom.
//!
//! The adapters are always inlined, so that each library decides what a call costs.

use std::mem;

use slotmap::{DefaultKey, DenseSlotMap, SlotMap};
use spawnpool::{Arena, Handle, Pool, Prefab};

use super::objects::{Birth, Object, Plain};

pub trait Store: 'static {
    const NAME: &str;
    /// Without handles, a key is a position, and a release moves another object into it.
    const HAS_HANDLES: bool = true;
    type Key: Copy;

    fn sized(capacity: usize) -> Self;
    fn spawn(&mut self, birth: Birth) -> Self::Key;
    fn release(&mut self, key: Self::Key);
    fn release_all(&mut self);
    fn retain(&mut self, keep: impl FnMut(&mut Plain) -> bool);
    fn bodies(&mut self) -> impl Iterator<Item = &mut Plain>;
    /// Looks up each key, and adds up the ids.
    fn sum_ids(&mut self, keys: &[Self::Key]) -> u64;

    /// Spawns `births`, at once if the store can, and shows `keep` each key.
    #[inline(always)]
    fn spawn_batch(
        &mut self,
        births: impl ExactSizeIterator<Item = Birth>,
        mut keep: impl FnMut(Self::Key),
    ) {
        births.for_each(|birth| keep(self.spawn(birth)));
    }

    /// Moves every object, and releases those whose frames are up.
    fn play_frame(&mut self) {
        self.retain(Plain::play_frame);
    }
}

#[inline(always)]
fn id_of<O: Object>(object: Option<&O>) -> u64 {
    object.map_or(0, |object| object.body().id.into())
}

impl<O: Object> Store for Pool<O> {
    const NAME: &str = "Pool";
    type Key = Handle<O>;

    fn sized(capacity: usize) -> Self {
        Prefab::new(O::NAME, O::spare).prewarm(capacity).build().unwrap()
    }
    #[inline(always)]
    fn spawn(&mut self, birth: Birth) -> Handle<O> {
        self.spawn(|object| object.refill(birth)).unwrap()
    }
    #[inline(always)]
    fn spawn_batch(
        &mut self,
        births: impl ExactSizeIterator<Item = Birth>,
        mut keep: impl FnMut(Handle<O>),
    ) {
        self.spawn_batch(births, |handle, object, birth| {
            object.refill(birth);
            keep(handle);
        });
    }
    #[inline(always)]
    fn release(&mut self, key: Handle<O>) {
        let _ = self.release(key);
    }
    fn release_all(&mut self) {
        self.release_all();
    }
    fn retain(&mut self, mut keep: impl FnMut(&mut Plain) -> bool) {
        self.retain(|_, object| keep(object.body_mut()));
    }
    fn bodies(&mut self) -> impl Iterator<Item = &mut Plain> {
        self.values_mut().map(O::body_mut)
    }
    fn sum_ids(&mut self, keys: &[Handle<O>]) -> u64 {
        keys.iter().map(|&key| id_of(self.get(key))).sum()
    }
}

/// The arenas, whose methods have the same names.
macro_rules! arena_store {
    ($name:literal, $store:ty, $key:ty, |$arena:ident| $values:expr) => {
        impl<O: Object> Store for $store {
            const NAME: &str = $name;
            type Key = $key;

            fn sized(capacity: usize) -> Self {
                Self::with_capacity(capacity)
            }
            #[inline(always)]
            fn spawn(&mut self, birth: Birth) -> $key {
                self.insert(O::fresh(birth))
            }
            #[inline(always)]
            fn release(&mut self, key: $key) {
                self.remove(key);
            }
            fn release_all(&mut self) {
                self.clear();
            }
            fn retain(&mut self, mut keep: impl FnMut(&mut Plain) -> bool) {
                self.retain(|_, object| keep(object.body_mut()));
            }
            fn bodies(&mut self) -> impl Iterator<Item = &mut Plain> {
                let $arena = self;
                $values.map(O::body_mut)
            }
            fn sum_ids(&mut self, keys: &[$key]) -> u64 {
                keys.iter().map(|&key| id_of(self.get(key))).sum()
            }
        }
    };
}

arena_store!("Arena", Arena<O>, Handle<O>, |arena| arena.values_mut());
arena_store!("SlotMap", SlotMap<DefaultKey, O>, DefaultKey, |map| map.values_mut());
arena_store!("DenseSlotMap", DenseSlotMap<DefaultKey, O>, DefaultKey, |map| map.values_mut());
arena_store!("thunderdome", thunderdome::Arena<O>, thunderdome::Index, |arena| arena
    .iter_mut()
    .map(|(_, o)| o));

/// An arena, and a stack of the objects that left it, so that their buffers are reused.
pub struct AndSpares<Map, O> {
    live: Map,
    spare: Vec<O>,
}

macro_rules! store_with_spares {
    ($map:ident) => {
        impl<O: Object> Store for AndSpares<$map<DefaultKey, O>, O> {
            const NAME: &str = concat!(stringify!($map), " and spares");
            type Key = DefaultKey;

            fn sized(capacity: usize) -> Self {
                Self {
                    live: $map::with_capacity(capacity),
                    spare: (0..capacity).map(|_| O::spare()).collect(),
                }
            }
            #[inline(always)]
            fn spawn(&mut self, birth: Birth) -> DefaultKey {
                let mut object = self.spare.pop().unwrap_or_default();
                object.refill(birth);
                self.live.insert(object)
            }
            #[inline(always)]
            fn release(&mut self, key: DefaultKey) {
                if let Some(object) = self.live.remove(key) {
                    self.spare.push(object);
                }
            }
            fn release_all(&mut self) {
                self.spare.extend(self.live.drain().map(|(_, object)| object));
            }
            fn retain(&mut self, mut keep: impl FnMut(&mut Plain) -> bool) {
                self.live.retain(|_, object| {
                    let kept = keep(object.body_mut());
                    if !kept {
                        self.spare.push(mem::take(object));
                    }
                    kept
                });
            }
            fn bodies(&mut self) -> impl Iterator<Item = &mut Plain> {
                self.live.bodies()
            }
            fn sum_ids(&mut self, keys: &[DefaultKey]) -> u64 {
                self.live.sum_ids(keys)
            }
        }
    };
}

store_with_spares!(SlotMap);
store_with_spares!(DenseSlotMap);

/// Allocates each object afresh, and removes with `swap_remove`.
impl<O: Object> Store for Vec<O> {
    const NAME: &str = "Vec";
    const HAS_HANDLES: bool = false;
    type Key = usize;

    fn sized(capacity: usize) -> Self {
        Self::with_capacity(capacity)
    }
    #[inline(always)]
    fn spawn(&mut self, birth: Birth) -> usize {
        self.push(O::fresh(birth));
        self.len() - 1
    }
    #[inline(always)]
    fn spawn_batch(
        &mut self,
        births: impl ExactSizeIterator<Item = Birth>,
        keep: impl FnMut(usize),
    ) {
        let first = self.len();
        self.extend(births.map(O::fresh));
        (first..self.len()).for_each(keep);
    }
    #[inline(always)]
    fn release(&mut self, key: usize) {
        self.swap_remove(key.min(self.len() - 1));
    }
    fn release_all(&mut self) {
        self.clear();
    }
    fn retain(&mut self, mut keep: impl FnMut(&mut Plain) -> bool) {
        let mut from = 0;
        while let Some(kept) = self[from..].iter_mut().position(|object| !keep(object.body_mut())) {
            from += kept;
            self.swap_remove(from);
        }
    }
    fn bodies(&mut self) -> impl Iterator<Item = &mut Plain> {
        self.iter_mut().map(O::body_mut)
    }
    fn sum_ids(&mut self, keys: &[usize]) -> u64 {
        keys.iter().map(|&key| id_of(self.get(key))).sum()
    }
}
