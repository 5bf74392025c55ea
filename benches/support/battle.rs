//! The battle frame: lives that vary, and some early kills, so that play leaves holes.

use slotmap::{DefaultKey, DenseSlotMap, SlotMap};
use spawnpool::{Arena, Handle, Pool, Prefab, PrefabId, WhenFull};

use super::objects::{Birth, Object, Plain, scatter};
use super::pools::move_columns;
use super::rounds::Job;
use super::stores::{AndSpares, Store};

/// Each prefab's life in frames, give or take `SPREAD`.
const LIVES: [u32; 3] = [41, 77, 104];
const SPREAD: u32 = 15;
/// One object in eight is killed at this age, which is below the shortest life.
const EARLY_DEATH: usize = 20;
const WARM_UP: usize = 400;
const FRAME_NANOS: u32 = 16_666_667;

/// How the pool plays the frame. Its peers have one way.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    For,
    ForEachMut,
    /// `ForEachMut` on a clock of nanoseconds, where every deadline differs.
    Nanos,
    /// A `Pool<()>`, with the objects in arrays by slot.
    Columns,
}

/// What a battle asks of a store.
pub trait Side: 'static {
    const HAS_HANDLES: bool = true;
    type Key: Copy;

    fn sized(capacity: usize) -> Self;
    fn spawn(&mut self, birth: Birth) -> Self::Key;
    fn kill(&mut self, key: Self::Key);
    /// Moves every object, and releases those whose time is up.
    fn play_frame(&mut self);
    fn digest(&mut self) -> u64;
}

impl<S: Store> Side for S {
    const HAS_HANDLES: bool = S::HAS_HANDLES;
    type Key = S::Key;

    fn sized(capacity: usize) -> Self {
        Store::sized(capacity)
    }
    #[inline(always)]
    fn spawn(&mut self, birth: Birth) -> S::Key {
        Store::spawn(self, birth)
    }
    #[inline(always)]
    fn kill(&mut self, key: S::Key) {
        self.release(key);
    }
    #[inline(never)]
    fn play_frame(&mut self) {
        Store::play_frame(self);
    }
    fn digest(&mut self) -> u64 {
        self.bodies().map(|body| Plain::digest_of(body.position)).sum()
    }
}

/// Three prefabs, each with a hook and a recycling limit that is not reached. A frame is `TICKS` long.
pub struct Armies<O, const FOR_EACH: bool, const TICKS: u32 = 1> {
    pub pool: Pool<O>,
    prefabs: [PrefabId<O>; 3],
}

pub type OnNanos<O> = Armies<O, true, FRAME_NANOS>;

impl<O: 'static, const FOR_EACH: bool, const TICKS: u32> Armies<O, FOR_EACH, TICKS> {
    fn new(
        capacity: usize,
        factory: fn() -> O,
        hook: impl Fn(&mut O) + Copy + Send + Sync + 'static,
    ) -> Self {
        let [first, others @ ..] = LIVES.map(|life| {
            Prefab::new(life.to_string(), factory)
                .prewarm(capacity / 2)
                .limit(capacity / 2, WhenFull::RecycleOldest)
                .on_spawn(hook)
        });
        let mut pool = first.build().unwrap();
        others.into_iter().for_each(|prefab| _ = pool.register(prefab).unwrap());
        pool.reserve_timers().unwrap();
        let prefabs = LIVES.map(|life| pool.prefab(&life.to_string()).unwrap());
        Self { pool, prefabs }
    }

    #[inline(always)]
    fn enlist(&mut self, birth: Birth, init: impl FnOnce(&mut O)) -> Handle<O> {
        let handle = self.pool.spawn_from(self.prefabs[birth.prefab], init).unwrap();
        // Any tick of its last frame.
        let life = u64::from(birth.frames) * u64::from(TICKS) - u64::from(scatter(birth.id, TICKS));
        self.pool.expire_after(handle, life).unwrap();
        handle
    }
}

impl<O: Object, const FOR_EACH: bool, const TICKS: u32> Side for Armies<O, FOR_EACH, TICKS> {
    type Key = Handle<O>;

    fn sized(capacity: usize) -> Self {
        Self::new(capacity, O::spare, |object| object.body_mut().id = 0)
    }
    #[inline(always)]
    fn spawn(&mut self, birth: Birth) -> Handle<O> {
        self.enlist(birth, |object| object.refill(birth))
    }
    #[inline(always)]
    fn kill(&mut self, key: Handle<O>) {
        _ = self.pool.release(key);
    }
    #[inline(never)]
    fn play_frame(&mut self) {
        if FOR_EACH {
            self.pool.for_each_mut(|_, object| object.body_mut().advance());
        } else {
            for object in self.pool.values_mut() {
                object.body_mut().advance();
            }
        }
        self.pool.advance(TICKS.into(), |_, _| {});
    }
    fn digest(&mut self) -> u64 {
        self.pool.values().map(|object| Plain::digest_of(object.body().position)).sum()
    }
}

pub struct InColumns {
    armies: Armies<(), false>,
    positions: Vec<[f32; 3]>,
    velocities: Vec<[f32; 3]>,
}

impl Side for InColumns {
    type Key = Handle<()>;

    fn sized(capacity: usize) -> Self {
        let armies = Armies::new(capacity, || (), |()| {});
        let column = vec![[0.0; 3]; armies.pool.slot_count()];
        Self { armies, positions: column.clone(), velocities: column }
    }
    #[inline(always)]
    fn spawn(&mut self, birth: Birth) -> Handle<()> {
        let handle = self.armies.enlist(birth, |()| {});
        let body = Plain::fresh(birth);
        self.positions[handle.index()] = body.position;
        self.velocities[handle.index()] = body.velocity;
        handle
    }
    #[inline(always)]
    fn kill(&mut self, key: Handle<()>) {
        _ = self.armies.pool.release(key);
    }
    #[inline(never)]
    fn play_frame(&mut self) {
        move_columns(&self.armies.pool, &mut self.positions, &self.velocities);
        self.armies.pool.advance(1, |_, ()| {});
    }
    fn digest(&mut self) -> u64 {
        let slots = self.armies.pool.handles().map(Handle::index);
        slots.map(|slot| Plain::digest_of(self.positions[slot])).sum()
    }
}

pub struct Battle<S: Side> {
    pub side: S,
    /// The spawns of a frame.
    pub spawns: usize,
    /// The objects to kill in each of the next frames, in a ring.
    marked: [Vec<S::Key>; EARLY_DEATH],
    frame: usize,
    rng: fastrand::Rng,
}

impl<S: Side> Battle<S> {
    /// A battle of `size` in its steady state, in a store with room for `capacity`.
    pub fn new(size: usize, capacity: usize) -> Self {
        let mut battle = Self {
            side: S::sized(capacity),
            spawns: size / 100,
            marked: std::array::from_fn(|_| Vec::with_capacity(capacity / 50)),
            frame: 0,
            rng: fastrand::Rng::with_seed(1),
        };
        (0..WARM_UP).for_each(|_| _ = battle.run());
        battle
    }

    #[inline(never)]
    pub fn kill_marked(&mut self) -> usize {
        self.frame += 1;
        let marked = &mut self.marked[self.frame % EARLY_DEATH];
        let count = marked.len();
        for key in marked.drain(..) {
            self.side.kill(key);
        }
        count
    }

    #[inline(never)]
    pub fn spawn_all(&mut self) {
        let marked = &mut self.marked[self.frame % EARLY_DEATH];
        for _ in 0..self.spawns {
            // One draw, cut into four.
            let bits = self.rng.u64(..);
            let below = |part: u32, end: u32| (u32::from((bits >> (16 * part)) as u16) * end) >> 16;
            let prefab = below(0, 3) as usize;
            let life = LIVES[prefab] - SPREAD + below(1, 2 * SPREAD + 1);
            let is_marked = below(2, 8) == 0;
            // A store with no handles cannot find an object again, so it is told the real life.
            let frames = if is_marked && !S::HAS_HANDLES { EARLY_DEATH as u32 } else { life };
            let key = self.side.spawn(Birth { id: below(3, 1 << 16), frames, prefab });
            if is_marked && S::HAS_HANDLES {
                marked.push(key);
            }
        }
    }
}

impl<S: Side> Job for Battle<S> {
    fn run(&mut self) -> usize {
        self.kill_marked();
        self.spawn_all();
        self.side.play_frame();
        // The mean life is 67 frames.
        self.spawns * 67
    }

    fn digest(&mut self) -> Option<u64> {
        // Those that are about to be killed are gone already from a store with no handles.
        self.kill_marked();
        self.frame -= 1;
        Some(self.side.digest())
    }
}

fn contender<S: Side>(name: &'static str) -> Contender {
    (name, |size| Box::new(Battle::<S>::new(size, size)))
}

/// A name, and how to set it up for a size.
type Contender = (&'static str, fn(usize) -> Box<dyn Job>);

/// `Pool` comes first.
pub fn contenders<O: Object>(style: Style) -> Vec<Contender> {
    fn peer<S: Store>() -> Contender {
        contender::<S>(S::NAME)
    }
    let mut contenders = vec![
        match style {
            Style::For => contender::<Armies<O, false>>("Pool"),
            Style::ForEachMut => contender::<Armies<O, true>>("Pool"),
            Style::Nanos => contender::<OnNanos<O>>("Pool"),
            Style::Columns => contender::<InColumns>("Pool"),
        },
        peer::<Arena<O>>(),
        peer::<SlotMap<DefaultKey, O>>(),
        peer::<DenseSlotMap<DefaultKey, O>>(),
        peer::<thunderdome::Arena<O>>(),
        peer::<Vec<O>>(),
    ];
    if O::OWNS_BUFFERS {
        contenders.push(peer::<AndSpares<SlotMap<DefaultKey, O>, O>>());
        contenders.push(peer::<AndSpares<DenseSlotMap<DefaultKey, O>, O>>());
    }
    contenders
}
