//! Every contender behind one trait, each in its own best idiom.
//!
//! The adapters are always inlined, so that each library decides what a call costs.

use std::collections::VecDeque;
use std::marker::PhantomData;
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

    /// The spawns of one frame.
    #[inline(always)]
    fn spawn_each(&mut self, births: impl ExactSizeIterator<Item = Birth>) {
        for birth in births {
            self.spawn(birth);
        }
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
arena_store!("slab", slab::Slab<O>, usize, |slab| slab.iter_mut().map(|(_, o)| o));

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

pub struct Hecs<O> {
    world: hecs::World,
    dead: Vec<hecs::Entity>,
    object: PhantomData<O>,
}

impl<O: Object> Store for Hecs<O> {
    const NAME: &str = "hecs";
    type Key = hecs::Entity;

    fn sized(capacity: usize) -> Self {
        let mut world = hecs::World::new();
        world.reserve::<(O,)>(capacity as u32);
        Self { world, dead: Vec::with_capacity(capacity), object: PhantomData }
    }
    #[inline(always)]
    fn spawn(&mut self, birth: Birth) -> hecs::Entity {
        self.world.spawn((O::fresh(birth),))
    }
    #[inline(always)]
    fn spawn_batch(
        &mut self,
        births: impl ExactSizeIterator<Item = Birth>,
        keep: impl FnMut(hecs::Entity),
    ) {
        self.world.spawn_batch(births.map(|birth| (O::fresh(birth),))).for_each(keep);
    }
    #[inline(always)]
    fn spawn_each(&mut self, births: impl ExactSizeIterator<Item = Birth>) {
        self.spawn_batch(births, drop);
    }
    #[inline(always)]
    fn release(&mut self, key: hecs::Entity) {
        let _ = self.world.despawn(key);
    }
    fn release_all(&mut self) {
        self.world.clear();
    }
    fn retain(&mut self, mut keep: impl FnMut(&mut Plain) -> bool) {
        for (entity, object) in self.world.query_mut::<(hecs::Entity, &mut O)>() {
            if !keep(object.body_mut()) {
                self.dead.push(entity);
            }
        }
        for entity in self.dead.drain(..) {
            let _ = self.world.despawn(entity);
        }
    }
    fn bodies(&mut self) -> impl Iterator<Item = &mut Plain> {
        self.world.query_mut::<&mut O>().into_iter().map(O::body_mut)
    }
    fn sum_ids(&mut self, keys: &[hecs::Entity]) -> u64 {
        let view = self.world.view_mut::<&O>();
        keys.iter().map(|&key| id_of(view.get(key))).sum()
    }
}

/// Where a [`List`] gets its items, and where they go.
pub trait Supply: 'static {
    const NAME: &str;
    type Object: Object;
    type Item;

    fn sized(capacity: usize) -> Self;
    fn take(&mut self, birth: Birth) -> Self::Item;
    fn object(item: &mut Self::Item) -> &mut Self::Object;
    #[inline(always)]
    fn give_back(&mut self, _item: Self::Item) {}
    fn give_back_all(&mut self, items: &mut Vec<Self::Item>) {
        items.clear();
    }
}

/// A `Vec` with `swap_remove`, and so with no handles.
pub struct List<S: Supply> {
    items: Vec<S::Item>,
    supply: S,
}

impl<S: Supply> Store for List<S> {
    const NAME: &str = S::NAME;
    const HAS_HANDLES: bool = false;
    type Key = usize;

    fn sized(capacity: usize) -> Self {
        Self { items: Vec::with_capacity(capacity), supply: S::sized(capacity) }
    }
    #[inline(always)]
    fn spawn(&mut self, birth: Birth) -> usize {
        self.items.push(self.supply.take(birth));
        self.items.len() - 1
    }
    #[inline(always)]
    fn spawn_batch(
        &mut self,
        births: impl ExactSizeIterator<Item = Birth>,
        keep: impl FnMut(usize),
    ) {
        let first = self.items.len();
        self.items.extend(births.map(|birth| self.supply.take(birth)));
        (first..self.items.len()).for_each(keep);
    }
    #[inline(always)]
    fn release(&mut self, key: usize) {
        self.supply.give_back(self.items.swap_remove(key.min(self.items.len() - 1)));
    }
    fn release_all(&mut self) {
        self.supply.give_back_all(&mut self.items);
    }
    fn retain(&mut self, mut keep: impl FnMut(&mut Plain) -> bool) {
        let mut from = 0;
        loop {
            let mut rest = self.items[from..].iter_mut();
            if rest.all(|item| keep(S::object(item).body_mut())) {
                return;
            }
            let left = rest.len();
            from = self.items.len() - left - 1;
            self.supply.give_back(self.items.swap_remove(from));
        }
    }
    fn bodies(&mut self) -> impl Iterator<Item = &mut Plain> {
        self.items.iter_mut().map(|item| S::object(item).body_mut())
    }
    fn sum_ids(&mut self, keys: &[usize]) -> u64 {
        keys.iter().map(|&key| id_of(self.items.get_mut(key).map(|item| &*S::object(item)))).sum()
    }
}

pub struct Fresh<O>(PhantomData<O>);

impl<O: Object> Supply for Fresh<O> {
    const NAME: &str = "Vec";
    type Object = O;
    type Item = O;

    fn sized(_: usize) -> Self {
        Self(PhantomData)
    }
    #[inline(always)]
    fn take(&mut self, birth: Birth) -> O {
        O::fresh(birth)
    }
    fn object(item: &mut O) -> &mut O {
        item
    }
}

pub struct Boxed<O>(PhantomData<O>);

impl<O: Object> Supply for Boxed<O> {
    const NAME: &str = "Vec of Box";
    type Object = O;
    type Item = Box<O>;

    fn sized(_: usize) -> Self {
        Self(PhantomData)
    }
    #[inline(always)]
    fn take(&mut self, birth: Birth) -> Box<O> {
        Box::new(O::fresh(birth))
    }
    fn object(item: &mut Box<O>) -> &mut O {
        item
    }
}

/// A queue of prewarmed objects.
impl<O: Object> Supply for VecDeque<O> {
    const NAME: &str = "queue";
    type Object = O;
    type Item = O;

    fn sized(capacity: usize) -> Self {
        (0..capacity).map(|_| O::spare()).collect()
    }
    #[inline(always)]
    fn take(&mut self, birth: Birth) -> O {
        let mut object = self.pop_front().unwrap_or_default();
        object.refill(birth);
        object
    }
    fn object(item: &mut O) -> &mut O {
        item
    }
    #[inline(always)]
    fn give_back(&mut self, item: O) {
        self.push_back(item);
    }
    fn give_back_all(&mut self, items: &mut Vec<O>) {
        self.extend(items.drain(..));
    }
}

pub struct Spares;

impl<O: Object> opool::PoolAllocator<O> for Spares {
    fn allocate(&self) -> O {
        O::spare()
    }
}

/// Leaked, so that the store can hold opool's cheapest guards, which borrow it.
pub struct Opool<O: Object>(&'static opool::LocalPool<Spares, O>);

impl<O: Object> Supply for Opool<O> {
    const NAME: &str = "opool";
    type Object = O;
    type Item = opool::RefLocalGuard<'static, Spares, O>;

    fn sized(capacity: usize) -> Self {
        Self(Box::leak(Box::new(opool::LocalPool::new_prefilled(capacity, Spares))))
    }
    #[inline(always)]
    fn take(&mut self, birth: Birth) -> Self::Item {
        let mut guard = self.0.get();
        guard.refill(birth);
        guard
    }
    fn object(item: &mut Self::Item) -> &mut O {
        item
    }
}
