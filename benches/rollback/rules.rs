//! The game, with one source for every store. No rule depends on the order of a pass, so all play alike.

use serde::Serialize;
use spawnpool::Reuse;
use support::objects::scatter;

/// A wave comes for `WAVE` frames of each cycle, and then dies away.
pub const CYCLE: u32 = 900;
const WAVE: u32 = 300;
pub const SHOT_LIFE: u32 = 24;
pub const SPARK_LIFE: u32 = 20;
pub const MOST_WAYPOINTS: usize = 8;
/// The units that were spawned last, which newer ones aim at.
const RECENT: usize = 64;

#[derive(Default, Serialize)]
pub struct Unit<Key> {
    position: [f32; 2],
    velocity: [f32; 2],
    speed: f32,
    health: i32,
    frames_left: u32,
    target: Key,
    pub path: Vec<[f32; 2]>,
}

impl<Key: Copy + Default> Unit<Key> {
    /// A clean one, with the memory of `path`.
    pub fn with_buffer(path: &mut Vec<[f32; 2]>) -> Self {
        Self { path: path.reuse(MOST_WAYPOINTS), ..Self::default() }
    }
}

impl<Key: Copy> Clone for Unit<Key> {
    fn clone(&self) -> Self {
        let mut path = Vec::with_capacity(MOST_WAYPOINTS);
        path.clone_from(&self.path);
        Self { path, ..*self }
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        let mut path = std::mem::take(&mut self.path);
        path.clone_from(&source.path);
        *self = Self { path, ..*source };
    }
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Shot<Key> {
    position: [f32; 2],
    damage: i32,
    target: Key,
}

pub type Spark = [f32; 2];

/// What the game keeps beside its stores.
#[derive(Clone, Serialize)]
pub struct Globals<Key> {
    frame: u32,
    spawned: u32,
    score: u64,
    recent: Vec<Key>,
}

impl<Key: Copy + Default> Globals<Key> {
    pub fn new() -> Self {
        Self { frame: 0, spawned: 0, score: 0, recent: vec![Key::default(); RECENT] }
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.recent.clone_from(&source.recent);
        (self.frame, self.spawned, self.score) = (source.frame, source.spawned, source.score);
    }

    /// It adds up every hit, so equal scores show equal games.
    pub fn score(&self) -> u64 {
        self.score
    }
}

/// What the game asks of its stores.
pub trait Stores {
    type Key: Copy + Default + Serialize;
    /// The units and the shots at one moment.
    type Saved;

    fn spawn_unit(&mut self, kind: usize, init: impl FnOnce(&mut Unit<Self::Key>)) -> Self::Key;
    /// `keep` may return a shot to fire.
    fn update_units(
        &mut self,
        keep: impl FnMut(&mut Unit<Self::Key>, &mut Option<Shot<Self::Key>>) -> bool,
    );
    /// Takes away the shots whose target is gone or whose time is up. `fly` says whether one has hit, which
    /// makes a spark if the frame `is_shown`.
    fn update_shots(
        &mut self,
        is_shown: bool,
        fly: impl FnMut(&mut Shot<Self::Key>, &mut Unit<Self::Key>) -> Option<Spark>,
    );
    fn update_sparks(&mut self);
    fn unit_count(&self) -> usize;

    fn to_saved(&self) -> Self::Saved;
    fn save(&self, saved: &mut Self::Saved);
    fn restore(&mut self, saved: &Self::Saved);
    fn checksum(&mut self, saved: &Self::Saved, globals: &Globals<Self::Key>) -> u64;
}

/// Plays one frame. A frame that is played again is not shown, and has no sparks.
pub fn step<S: Stores>(stores: &mut S, globals: &mut Globals<S::Key>, input: u8, is_shown: bool) {
    let spawns = if globals.frame % CYCLE < WAVE { 29 } else { u32::from(globals.frame % 3 == 0) };
    (0..spawns).for_each(|_| spawn_unit(stores, globals));
    let wind = f32::from(input) * 0.002;
    stores.update_units(|unit, fired| {
        walk(unit, wind);
        unit.frames_left -= 1;
        if unit.frames_left % 40 == 0 {
            *fired = Some(Shot { position: unit.position, damage: 6, target: unit.target });
        }
        unit.health > 0 && unit.frames_left > 0
    });
    stores.update_shots(is_shown, |shot, target| {
        let (way, distance) = towards(shot.position, target.position);
        if distance < 6.0 {
            target.health -= shot.damage;
            globals.score += u64::from(shot.position[0].to_bits());
            return Some(shot.position);
        }
        shot.position[0] += way[0] * 6.0 / distance;
        shot.position[1] += way[1] * 6.0 / distance;
        None
    });
    if is_shown {
        stores.update_sparks();
    }
    globals.frame += 1;
}

fn spawn_unit<S: Stores>(stores: &mut S, globals: &mut Globals<S::Key>) {
    let id = globals.spawned;
    let roll = |salt: u32, range| scatter(id.wrapping_mul(0x85eb_ca6b) ^ salt << 20, range);
    let point = |salt| [roll(salt, 200) as f32, roll(salt + 32, 200) as f32];
    let kind = roll(1, 3) as usize;
    let target = globals.recent[roll(2, RECENT as u32) as usize];
    globals.recent[id as usize % RECENT] = stores.spawn_unit(kind, |unit| {
        unit.position = point(3);
        unit.speed = [0.4, 0.7, 1.1][kind];
        unit.health = [160, 100, 60][kind];
        unit.frames_left = 180 + roll(4, 200);
        unit.target = target;
        unit.path.extend((0..3 + roll(5, 6)).map(|waypoint| point(8 + waypoint)));
    });
    globals.spawned += 1;
}

#[inline]
fn towards(from: [f32; 2], to: [f32; 2]) -> ([f32; 2], f32) {
    let way = [to[0] - from[0], to[1] - from[1]];
    (way, (way[0] * way[0] + way[1] * way[1]).sqrt())
}

#[inline]
fn walk<Key>(unit: &mut Unit<Key>, wind: f32) {
    let Some(&waypoint) = unit.path.last() else { return };
    let (way, distance) = towards(unit.position, waypoint);
    if distance < 4.0 {
        unit.path.pop();
        return;
    }
    let pull = 0.1 * unit.speed / distance;
    unit.velocity[0] = 0.9 * unit.velocity[0] + pull * way[0] + wind;
    unit.velocity[1] = 0.9 * unit.velocity[1] + pull * way[1];
    unit.position[0] += unit.velocity[0];
    unit.position[1] += unit.velocity[1];
}

impl<Key: Copy> Shot<Key> {
    pub fn target(&self) -> Key {
        self.target
    }
}
