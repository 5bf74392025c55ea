//! A game of six types with rollback, on a `MultiPool` and on structs of slotmaps.
//!
//! Units live until they are shot, and the other five types have lifetimes. Every rule adds or
//! subtracts whole numbers, so the order of a pass does not change the score.

use serde::Serialize;
use slotmap::{DefaultKey, DenseSlotMap, SlotMap};
use spawnpool::{Handle, MultiCheckpoint, MultiPool, Prefab, PrefabId};

use crate::objects::scatter;
use crate::rounds::Job;

/// The frames that a spark, a popup, a bullet, a mine and a pickup live.
pub const LIFETIMES: [u32; 5] = [20, 45, 60, 120, 240];
const RING: usize = 8;
const HEALTH: i32 = 400;

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
pub struct Body {
    position: [i32; 2],
    velocity: [i32; 2],
}

impl Body {
    #[inline]
    pub fn thrown(from: [i32; 2], dice: u32) -> Self {
        Self { position: from, velocity: [dice, dice >> 8].map(|bits| (bits % 9) as i32 - 4) }
    }

    #[inline]
    fn step(&mut self) {
        self.position = [0, 1].map(|axis| (self.position[axis] + self.velocity[axis]) & 1023);
    }

    #[inline]
    fn is_near(&self, other: &Self) -> bool {
        (self.position[0] - other.position[0]).abs() + (self.position[1] - other.position[1]).abs()
            < 64
    }
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Unit {
    body: Body,
    health: i32,
    /// Its place in the roster.
    place: u32,
}

/// An object with a lifetime, and the unit that it came from or is after. Each `KIND` is another type.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Effect<K, const KIND: usize> {
    pub body: Body,
    pub unit: K,
}

pub type Spark<K> = Effect<K, 0>;
pub type Popup<K> = Effect<K, 1>;
pub type Bullet<K> = Effect<K, 2>;
pub type Mine<K> = Effect<K, 3>;
pub type Pickup<K> = Effect<K, 4>;

impl<K, const KIND: usize> Effect<K, KIND> {
    /// A spark falls, and adds to the glow.
    fn fall(&mut self, score: &mut u64) {
        self.body.velocity[1] += 1;
        self.body.step();
        *score += (self.body.position[1] & 1) as u64;
    }

    /// A popup floats over its unit.
    fn float(&mut self, unit: Option<&Unit>) {
        self.body.position[0] = unit.map_or(self.body.position[0], |unit| unit.body.position[0]);
        self.body.position[1] -= 1;
    }

    /// A bullet hurts its unit in each frame in which it is near.
    fn fly(&mut self, unit: Option<&mut Unit>, score: &mut u64) {
        self.body.step();
        if let Some(unit) = unit {
            let damage = i32::from(self.body.is_near(&unit.body));
            unit.health -= damage;
            *score += damage as u64;
        }
    }

    /// A mine counts the frames for which it has been armed.
    fn arm(&mut self) {
        self.body.velocity[0] += 1;
    }

    /// A pickup bobs.
    fn bob(&mut self) {
        self.body.velocity[1] = -self.body.velocity[1];
        self.body.position[1] += self.body.velocity[1];
    }

    fn worth(&self) -> u64 {
        self.body.position[0].unsigned_abs().into()
    }
}

pub trait World {
    type Key: Copy + Default;
    type Saved;

    /// With room for `each` objects of each type.
    fn new(each: usize) -> Self;
    fn spawn_unit(&mut self, unit: Unit) -> Self::Key;
    fn spawn_effect(&mut self, kind: usize, body: Body, unit: Self::Key);
    fn unit(&self, key: Self::Key) -> Option<&Unit>;
    /// Passes over each type, and ends the objects whose time is up. It lists the places of the dead units.
    fn update(&mut self, score: &mut u64, dead: &mut Vec<u32>);
    /// Only ends the objects whose time is up.
    fn expire(&mut self, score: &mut u64);
    fn object_count(&self) -> usize;
    fn to_saved(&self) -> Self::Saved;
    fn save(&self, saved: &mut Self::Saved);
    fn restore(&mut self, saved: &Self::Saved);
}

#[inline]
fn update_unit(unit: &mut Unit, dead: &mut Vec<u32>) -> bool {
    unit.body.step();
    if unit.health <= 0 {
        dead.push(unit.place);
    }
    unit.health > 0
}

pub type Id = Handle<Unit>;
pub type All = (Unit, Spark<Id>, Popup<Id>, Bullet<Id>, Mine<Id>, Pickup<Id>);

/// With `IN_ONE_ORDER` off, each pool is advanced alone. That is the floor of `MultiPool::advance`.
pub struct Pools<const IN_ONE_ORDER: bool = true> {
    pub pools: MultiPool,
    unit: PrefabId<Unit>,
    spark: PrefabId<Spark<Id>>,
    popup: PrefabId<Popup<Id>>,
    bullet: PrefabId<Bullet<Id>>,
    mine: PrefabId<Mine<Id>>,
    pickup: PrefabId<Pickup<Id>>,
}

fn register<const KIND: usize>(
    pools: &mut MultiPool,
    name: &str,
    size: usize,
) -> PrefabId<Effect<Id, KIND>> {
    let prefab = Prefab::reusing(name, |_| Effect::default()).lifetime(LIFETIMES[KIND].into());
    pools.register(prefab.prewarm(size)).unwrap()
}

impl<const IN_ONE_ORDER: bool> World for Pools<IN_ONE_ORDER> {
    type Key = Id;
    type Saved = MultiCheckpoint<All>;

    fn new(each: usize) -> Self {
        let mut pools = MultiPool::new();
        Self {
            unit: pools
                .register(Prefab::reusing("unit", |_| Unit::default()).prewarm(each))
                .unwrap(),
            spark: register(&mut pools, "spark", each),
            popup: register(&mut pools, "popup", each),
            bullet: register(&mut pools, "bullet", each),
            mine: register(&mut pools, "mine", each),
            pickup: register(&mut pools, "pickup", each),
            pools,
        }
    }

    fn spawn_unit(&mut self, unit: Unit) -> Id {
        self.pools.spawn(self.unit, |new| *new = unit).unwrap()
    }

    #[inline(always)]
    fn spawn_effect(&mut self, kind: usize, body: Body, unit: Id) {
        let pools = &mut self.pools;
        match kind {
            0 => _ = pools.spawn(self.spark, |new| *new = Effect { body, unit }).unwrap(),
            1 => _ = pools.spawn(self.popup, |new| *new = Effect { body, unit }).unwrap(),
            2 => _ = pools.spawn(self.bullet, |new| *new = Effect { body, unit }).unwrap(),
            3 => _ = pools.spawn(self.mine, |new| *new = Effect { body, unit }).unwrap(),
            _ => _ = pools.spawn(self.pickup, |new| *new = Effect { body, unit }).unwrap(),
        }
    }

    fn unit(&self, key: Id) -> Option<&Unit> {
        self.pools.get(key)
    }

    fn update(&mut self, score: &mut u64, dead: &mut Vec<u32>) {
        let (units, sparks, popups, bullets, mines, pickups) =
            self.pools.pools_mut::<All>().unwrap();
        sparks.for_each_mut(|_, spark| spark.fall(score));
        popups.for_each_mut(|_, popup| popup.float(units.get(popup.unit)));
        bullets.for_each_mut(|_, bullet| bullet.fly(units.get_mut(bullet.unit), score));
        mines.for_each_mut(|_, mine| mine.arm());
        pickups.for_each_mut(|_, pickup| pickup.bob());
        units.retain(|_, unit| update_unit(unit, dead));
        self.expire(score);
    }

    fn expire(&mut self, score: &mut u64) {
        if IN_ONE_ORDER {
            let worth = Mine::<Id>::worth;
            return self.pools.advance(1, |_, any| *score += any.downcast_ref().map_or(0, worth));
        }
        let (_, sparks, popups, bullets, mines, pickups) = self.pools.pools_mut::<All>().unwrap();
        sparks.advance(1, |_, _| {});
        popups.advance(1, |_, _| {});
        bullets.advance(1, |_, _| {});
        mines.advance(1, |_, mine| *score += mine.worth());
        pickups.advance(1, |_, _| {});
    }

    fn object_count(&self) -> usize {
        self.pools.len()
    }

    fn to_saved(&self) -> Self::Saved {
        self.pools.checkpoint().unwrap()
    }

    fn save(&self, saved: &mut Self::Saved) {
        self.pools.checkpoint_into(saved).unwrap();
    }

    fn restore(&mut self, saved: &Self::Saved) {
        self.pools.rewind(saved).unwrap();
    }
}

#[inline]
fn lives_on(frames_left: &mut u32) -> bool {
    *frames_left -= 1;
    *frames_left > 0
}

#[inline]
fn mine_lives_on(mine: &Mine<DefaultKey>, frames_left: &mut u32, score: &mut u64) -> bool {
    let is_kept = lives_on(frames_left);
    if !is_kept {
        *score += mine.worth();
    }
    is_kept
}

/// Each object is beside the frames that it has left.
macro_rules! on_slotmaps {
    ($name:ident, $Map:ident) => {
        #[derive(Clone, Serialize)]
        pub struct $name {
            pub units: $Map<DefaultKey, Unit>,
            pub sparks: $Map<DefaultKey, (Spark<DefaultKey>, u32)>,
            pub popups: $Map<DefaultKey, (Popup<DefaultKey>, u32)>,
            pub bullets: $Map<DefaultKey, (Bullet<DefaultKey>, u32)>,
            pub mines: $Map<DefaultKey, (Mine<DefaultKey>, u32)>,
            pub pickups: $Map<DefaultKey, (Pickup<DefaultKey>, u32)>,
        }

        impl World for $name {
            type Key = DefaultKey;
            type Saved = Self;

            fn new(each: usize) -> Self {
                Self {
                    units: $Map::with_capacity(each),
                    sparks: $Map::with_capacity(each),
                    popups: $Map::with_capacity(each),
                    bullets: $Map::with_capacity(each),
                    mines: $Map::with_capacity(each),
                    pickups: $Map::with_capacity(each),
                }
            }

            fn spawn_unit(&mut self, unit: Unit) -> DefaultKey {
                self.units.insert(unit)
            }

            #[inline(always)]
            fn spawn_effect(&mut self, kind: usize, body: Body, unit: DefaultKey) {
                let life = LIFETIMES[kind];
                match kind {
                    0 => self.sparks.insert((Effect { body, unit }, life)),
                    1 => self.popups.insert((Effect { body, unit }, life)),
                    2 => self.bullets.insert((Effect { body, unit }, life)),
                    3 => self.mines.insert((Effect { body, unit }, life)),
                    _ => self.pickups.insert((Effect { body, unit }, life)),
                };
            }

            fn unit(&self, key: DefaultKey) -> Option<&Unit> {
                self.units.get(key)
            }

            fn update(&mut self, score: &mut u64, dead: &mut Vec<u32>) {
                self.sparks.retain(|_, (spark, life)| {
                    spark.fall(score);
                    lives_on(life)
                });
                self.popups.retain(|_, (popup, life)| {
                    popup.float(self.units.get(popup.unit));
                    lives_on(life)
                });
                self.bullets.retain(|_, (bullet, life)| {
                    bullet.fly(self.units.get_mut(bullet.unit), score);
                    lives_on(life)
                });
                self.mines.retain(|_, (mine, life)| {
                    mine.arm();
                    mine_lives_on(mine, life, score)
                });
                self.pickups.retain(|_, (pickup, life)| {
                    pickup.bob();
                    lives_on(life)
                });
                self.units.retain(|_, unit| update_unit(unit, dead));
            }

            fn expire(&mut self, score: &mut u64) {
                self.sparks.retain(|_, (_, life)| lives_on(life));
                self.popups.retain(|_, (_, life)| lives_on(life));
                self.bullets.retain(|_, (_, life)| lives_on(life));
                self.mines.retain(|_, (mine, life)| mine_lives_on(mine, life, score));
                self.pickups.retain(|_, (_, life)| lives_on(life));
            }

            fn object_count(&self) -> usize {
                let effects = self.sparks.len() + self.popups.len() + self.bullets.len();
                self.units.len() + effects + self.mines.len() + self.pickups.len()
            }

            fn to_saved(&self) -> Self {
                self.clone()
            }

            fn save(&self, saved: &mut Self) {
                saved.restore(self);
            }

            // A derived `clone_from` would allocate each map again.
            fn restore(&mut self, saved: &Self) {
                self.units.clone_from(&saved.units);
                self.sparks.clone_from(&saved.sparks);
                self.popups.clone_from(&saved.popups);
                self.bullets.clone_from(&saved.bullets);
                self.mines.clone_from(&saved.mines);
                self.pickups.clone_from(&saved.pickups);
            }
        }
    };
}

on_slotmaps!(Sparse, SlotMap);
on_slotmaps!(Dense, DenseSlotMap);

/// What the game keeps beside its objects.
#[derive(Clone, Default)]
struct Globals<K> {
    frame: u32,
    score: u64,
    roster: Vec<K>,
}

impl<K: Copy> Globals<K> {
    fn copy_from(&mut self, source: &Self) {
        self.frame = source.frame;
        self.score = source.score;
        self.roster.clone_from(&source.roster);
    }
}

pub struct Game<W: World> {
    pub world: W,
    globals: Globals<W::Key>,
    /// The objects of each type that are live on average.
    each: u32,
    dead: Vec<u32>,
    ring: [(W::Saved, Globals<W::Key>); RING],
}

impl<W: World> Game<W> {
    /// A game of about `size` objects, which has played until their number is steady.
    pub fn new(size: usize) -> Self {
        let each = size / 6;
        let world = W::new(each + each / 4 + 8);
        let ring = std::array::from_fn(|_| (world.to_saved(), Globals::default()));
        let globals = Globals { roster: vec![W::Key::default(); each], ..Globals::default() };
        let dead = (0..each as u32).collect();
        let mut game = Self { world, globals, each: each as u32, dead, ring };
        game.replace_dead_units();
        (0..1_000).for_each(|_| game.play_frame());
        game
    }

    fn replace_dead_units(&mut self) {
        for place in self.dead.drain(..) {
            let dice = scatter(place ^ self.globals.frame << 12, u32::MAX);
            let body =
                Body::thrown([dice, dice >> 10].map(|bits| (bits % 1024) as i32), dice >> 16);
            let unit = Unit { body, health: HEALTH, place };
            self.globals.roster[place as usize] = self.world.spawn_unit(unit);
        }
    }

    /// Each type's spawns vary from frame to frame, from none to twice their mean.
    fn spawn_effects(&mut self) {
        let Globals { frame, roster, .. } = &mut self.globals;
        *frame += 1;
        for (kind, life) in LIFETIMES.into_iter().enumerate() {
            let dice = *frame * 5 + kind as u32;
            let count =
                (scatter(dice, 2 * self.each + 1) + scatter(scatter(dice, u32::MAX), life)) / life;
            for number in 0..count {
                let dice = scatter(dice << 10 ^ number, u32::MAX);
                let key = roster[scatter(dice, self.each) as usize];
                let from = self.world.unit(key).expect("the roster is full").body.position;
                self.world.spawn_effect(kind, Body::thrown(from, dice), key);
            }
        }
    }

    /// A frame's spawns and its expiry, with no other pass and no checkpoint.
    pub fn spawn_and_expire(&mut self) {
        self.spawn_effects();
        self.world.expire(&mut self.globals.score);
    }

    fn simulate(&mut self) {
        let (saved, globals) = &mut self.ring[self.globals.frame as usize % RING];
        self.world.save(saved);
        globals.copy_from(&self.globals);
        self.spawn_effects();
        self.world.update(&mut self.globals.score, &mut self.dead);
        self.replace_dead_units();
    }

    /// Every third frame first goes back by one, and plays that again.
    fn play_frame(&mut self) {
        if self.globals.frame % 3 == 2 {
            let (saved, globals) = &self.ring[(self.globals.frame - 1) as usize % RING];
            self.world.restore(saved);
            self.globals.copy_from(globals);
            self.simulate();
        }
        self.simulate();
    }
}

impl<W: World> Job for Game<W> {
    /// Counts frames, not objects.
    fn run(&mut self) -> usize {
        (0..3).for_each(|_| self.play_frame());
        3
    }

    fn digest(&mut self) -> Option<u64> {
        Some(self.globals.score << 16 ^ self.world.object_count() as u64)
    }
}
