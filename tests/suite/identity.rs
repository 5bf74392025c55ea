//! A rewind brings back the very objects that it had, wherever they have moved since.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use spawnpool::{Checkpoint, Handle, MultiCheckpoint, MultiPool, Pool, Prefab, Queue};

use crate::support::{allocations, numbers, spawn, values};

const NAMES: [&str; 3] = ["a", "b", "c"];

/// Hands out the ids 1, 2, 3 and so on, and counts how often each is freed.
#[derive(Clone, Default)]
struct Engine(Arc<Mutex<Vec<u32>>>);

impl Engine {
    fn allocate(&self) -> u32 {
        let mut frees = self.0.lock().unwrap();
        frees.push(0);
        frees.len() as u32
    }

    fn free(&self, id: u32) {
        self.0.lock().unwrap()[id as usize - 1] += 1;
    }

    fn is_in_use(&self, id: u32) -> bool {
        self.0.lock().unwrap()[id as usize - 1] == 0
    }

    fn has_freed_each_once(&self) -> bool {
        self.0.lock().unwrap().iter().all(|&frees| frees == 1)
    }
}

/// A way for an object to hold an id.
trait Holder: Clone + Default + Send + Sync + 'static {
    fn prefab(engine: &Engine, name: &str) -> Prefab<Self>;
    fn id(&self) -> u32;
}

/// A raw id, which `on_destroy` frees.
impl Holder for u32 {
    fn prefab(engine: &Engine, name: &str) -> Prefab<Self> {
        let (maker, freer) = (engine.clone(), engine.clone());
        Prefab::new(name, move || maker.allocate()).on_destroy(move |id| freer.free(*id))
    }

    fn id(&self) -> u32 {
        *self
    }
}

struct Body(u32, Engine);

impl Drop for Body {
    fn drop(&mut self) {
        self.1.free(self.0);
    }
}

type Shared = Option<Arc<Body>>;

/// Prefab "c" is a reusing one that keeps its body.
impl Holder for Shared {
    fn prefab(engine: &Engine, name: &str) -> Prefab<Self> {
        let engine = engine.clone();
        let new = move || Some(Arc::new(Body(engine.allocate(), engine.clone())));
        match name {
            "c" => Prefab::reusing(name, move |old: &mut Self| old.take().or_else(&new)),
            _ => Prefab::new(name, new),
        }
    }

    fn id(&self) -> u32 {
        self.as_ref().unwrap().0
    }
}

/// A `Pool`, or a `MultiPool` that has one.
trait Game<T>: Sized {
    type Past: Clone;

    fn of(prefab: Prefab<T>) -> Self;
    fn pool(&mut self) -> &mut Pool<T>;
    fn take(&self) -> Self::Past;
    fn take_into(&self, past: &mut Self::Past);
    fn read(past: &Self::Past) -> &Checkpoint<T>;
    fn rewind_to(&mut self, past: &Self::Past) -> bool;
    fn load_from(&mut self, past: Self::Past);
    fn copy(&self) -> Self;
    fn copy_from(&mut self, source: &Self);
    fn restart_as(&mut self, name: &str);
}

impl<T: Holder> Game<T> for Pool<T> {
    type Past = Checkpoint<T>;

    fn of(prefab: Prefab<T>) -> Self {
        prefab.build().unwrap()
    }
    fn pool(&mut self) -> &mut Self {
        self
    }
    fn take(&self) -> Checkpoint<T> {
        self.checkpoint()
    }
    fn take_into(&self, past: &mut Checkpoint<T>) {
        self.checkpoint_into(past);
    }
    fn read(past: &Checkpoint<T>) -> &Checkpoint<T> {
        past
    }
    fn rewind_to(&mut self, past: &Checkpoint<T>) -> bool {
        self.rewind(past).is_ok()
    }
    fn load_from(&mut self, past: Checkpoint<T>) {
        _ = self.load(past);
    }
    fn copy(&self) -> Self {
        self.clone()
    }
    fn copy_from(&mut self, source: &Self) {
        self.clone_from(source);
    }
    fn restart_as(&mut self, name: &str) {
        self.restart(name);
    }
}

impl<T: Holder> Game<T> for MultiPool {
    type Past = MultiCheckpoint<(char, T)>;

    fn of(prefab: Prefab<T>) -> Self {
        let mut pools = Self::new();
        pools.register(Prefab::new("letter", || 'a').prewarm(1)).unwrap();
        pools.register(prefab).unwrap();
        pools
    }
    fn pool(&mut self) -> &mut Pool<T> {
        self.pool_mut().unwrap()
    }
    fn take(&self) -> Self::Past {
        self.checkpoint().unwrap()
    }
    fn take_into(&self, past: &mut Self::Past) {
        self.checkpoint_into(past).unwrap();
    }
    fn read(past: &Self::Past) -> &Checkpoint<T> {
        past.of().unwrap()
    }
    fn rewind_to(&mut self, past: &Self::Past) -> bool {
        self.rewind(past).is_ok()
    }
    fn load_from(&mut self, past: Self::Past) {
        _ = self.load(past);
    }
    fn copy(&self) -> Self {
        self.try_clone::<(char, T)>().unwrap()
    }
    fn copy_from(&mut self, source: &Self) {
        self.try_clone_from::<(char, T)>(source).unwrap();
    }
    fn restart_as(&mut self, name: &str) {
        self.restart(name);
    }
}

/// One call that stays within a pool.
fn play<T: Holder>(pool: &mut Pool<T>, engine: &Engine, prefabs: usize, rng: &mut Rng) {
    let name = NAMES[rng.usize(..prefabs)];
    let id = pool.get_or_register(name, |name| T::prefab(engine, name).prewarm(1)).unwrap();
    match rng.u8(..16) {
        0..5 => _ = pool.spawn_batch_from(id, 0..rng.u8(1..4), |_, _, _| {}),
        5..8 => pool.retain(|_, _| rng.bool()),
        8 | 9 => pool.shrink(),
        10 => pool.trim(rng.usize(..3)),
        11 => pool.unload(id).unwrap(),
        12 | 13 => {
            let Some(any) = pool.handles().next() else { return };
            let later = (u64::from(any.generation().wrapping_add(rng.u32(..4) * 2))) << 32;
            _ = pool.spawn_at(Handle::from_bits(later + rng.u64(..12)).unwrap(), id, |_| {});
        }
        14 => {
            let mut queues = [Queue::new(id, 2, 0)];
            pool.open_queues(&mut queues).unwrap();
            queues[0].spawn(()).unwrap();
            pool.apply_queues(&mut queues, |_, _, ()| {}).unwrap();
        }
        _ => _ = rng.choice(pool.handles()).map(|handle| pool.suspend(handle)),
    }
}

fn assert_ids_are_unshared<T: Holder>(pool: &mut Pool<T>, engine: &Engine, seed: u64) {
    pool.check_invariants();
    let in_play = pool.iter().chain(pool.suspended());
    let mut ids = Vec::from_iter(in_play.map(|(_, object)| object.id()));
    for prefab in Vec::from_iter(pool.prefabs().map(|(id, _)| id)) {
        ids.extend(pool.parked_mut(prefab).unwrap().map(|object| object.id()));
    }
    assert_eq!(BTreeSet::from_iter(&ids).len(), ids.len(), "seed {seed}: {ids:?}");
    assert!(ids.iter().all(|&id| engine.is_in_use(id)), "seed {seed}: {ids:?}");
}

fn any_history_frees_each_body_once<G: Game<Shared>>() {
    for seed in 0..600 {
        let (engine, rng) = (Engine::default(), &mut Rng::with_seed(seed));
        let mut games = [(); 2].map(|()| G::of(Shared::prefab(&engine, "a").prewarm(2)));
        let mut ring = vec![games[0].take(); 4];
        for _ in 0..80 {
            games.rotate_left(usize::from(rng.u8(..8) == 0));
            let ([game, other], past) = (&mut games, &mut ring[rng.usize(..4)]);
            match rng.u8(..32) {
                0..5 => game.take_into(past),
                5..10 => _ = game.rewind_to(past),
                10 => game.load_from(past.clone()),
                11 => game.copy_from(other),
                12 => *game = other.copy(),
                13 => game.restart_as(NAMES[rng.usize(..2)]),
                _ => play(game.pool(), &engine, 1 + seed as usize % 3, rng),
            }
            assert_ids_are_unshared(game.pool(), &engine, seed);
        }
        drop((games, ring));
        assert!(engine.has_freed_each_once(), "seed {seed}");
    }
}

#[test]
fn no_two_objects_of_a_pool_come_to_share_a_body() {
    any_history_frees_each_body_once::<Pool<Shared>>();
}

#[test]
fn no_two_objects_of_a_multi_pool_come_to_share_a_body() {
    any_history_frees_each_body_once::<MultiPool>();
}

fn rewinds_to_objects_that_exist_free_each_id_once<G: Game<u32>>() {
    let mut rewinds = 0;
    for seed in 0..600 {
        let (engine, rng) = (Engine::default(), &mut Rng::with_seed(seed));
        let mut game = G::of(u32::prefab(&engine, "a").prewarm(2));
        // Each checkpoint is beside the ids of its objects, the suspended ones too.
        let mut ring = vec![(game.take(), Vec::new()); 4];
        for _ in 0..80 {
            let (past, ids) = &mut ring[rng.usize(..4)];
            match rng.u8(..32) {
                0..6 => {
                    game.take_into(past);
                    *ids = values(game.pool());
                    ids.extend(game.pool().suspended().map(|(_, id)| id));
                }
                6..12 if ids.iter().all(|&id| engine.is_in_use(id)) => {
                    assert!(game.rewind_to(past) && game.pool().iter().eq(G::read(past).iter()));
                    rewinds += 1;
                }
                12 => game.restart_as(NAMES[rng.usize(..2)]),
                _ => play(game.pool(), &engine, 1 + seed as usize % 3, rng),
            }
            assert_ids_are_unshared(game.pool(), &engine, seed);
        }
        drop(game);
        assert!(engine.has_freed_each_once(), "seed {seed}");
    }
    assert!(rewinds > 5_000, "{rewinds}");
}

#[test]
fn on_destroy_frees_each_id_once_across_rewinds_to_objects_that_exist() {
    rewinds_to_objects_that_exist_free_each_id_once::<Pool<u32>>();
    rewinds_to_objects_that_exist_free_each_id_once::<MultiPool>();
}

#[test]
fn an_object_that_moved_at_its_release_goes_back_to_its_slot() {
    let engine = Engine::default();
    let mut pool = u32::prefab(&engine, "a").build().unwrap();
    let [a, b, c] = [(); 3].map(|()| pool.spawn(|_| {}).unwrap());
    pool.release(a).and(pool.release(b)).unwrap();
    pool.shrink();
    let checkpoint = pool.checkpoint();
    pool.spawn(|_| {}).unwrap();
    assert_eq!(allocations(|| pool.release(c).unwrap()), 0);
    pool.spawn(|_| {}).unwrap();
    assert_eq!(allocations(|| pool.rewind(&checkpoint).unwrap()), 0);
    pool.spawn_batch(0..2, |_, _, _| {});
    assert_eq!(BTreeSet::from_iter(values(&pool)), [3, 4, 5].into());
    drop(pool);
    assert!(engine.has_freed_each_once());
}

#[test]
fn a_pool_whose_objects_never_move_keeps_no_numbers() {
    let mut pool = numbers("a").prewarm(10_000).build().unwrap();
    let before = pool.checkpoint();
    let late = pool.register(numbers("b").prewarm(10)).unwrap();
    let mut queues = [Queue::new(late, 0, 0)];
    pool.open_queues(&mut queues).unwrap();
    pool.apply_queues(&mut queues, |_, _, ()| {}).unwrap();
    spawn(&mut pool, 1);
    let after = pool.checkpoint();
    let count = allocations(|| {
        pool.rewind(&before).and(pool.rewind(&after)).unwrap();
        pool.restart("again");
    });
    assert_eq!(count, 0);
}
