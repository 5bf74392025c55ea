//! A game whose populations swing: creeps own a path, shots home in on them, and sparks are plain.

use std::time::Instant;

use slotmap::{DefaultKey, DenseSlotMap, SlotMap};
use spawnpool::{Pool, Reuse};

use super::Creature;
use super::herds::{AndSpares, Colonists, Herd};

/// Spawns come at full rate for the first `WAVE` frames of a cycle, and at 15% for the rest.
pub const CYCLE: usize = 900;
const WAVE: usize = 300;
const WAYPOINTS: usize = 6;
/// The creeps that were spawned last, which shots aim at.
const TARGETS: usize = 256;

#[derive(Default)]
struct Creep {
    position: [f32; 2],
    speed: f32,
    health: i32,
    frames_left: u32,
    path: Vec<[f32; 2]>,
}

impl Creature for Creep {
    #[inline]
    fn renew(old: &mut Self) -> Self {
        Self { path: old.path.reuse(WAYPOINTS), ..Self::default() }
    }
}

struct Shot<Key> {
    position: [f32; 2],
    target: Option<Key>,
    frames_left: u32,
}

impl<Key> Default for Shot<Key> {
    fn default() -> Self {
        Self { position: [0.0; 2], target: None, frames_left: 0 }
    }
}

impl<Key: 'static> Creature for Shot<Key> {
    #[inline]
    fn renew(_: &mut Self) -> Self {
        Self::default()
    }
}

#[derive(Default)]
struct Spark {
    position: [f32; 2],
    velocity: [f32; 2],
    frames_left: u32,
}

impl Creature for Spark {
    #[inline]
    fn renew(_: &mut Self) -> Self {
        Self::default()
    }
}

/// Moves `position` by `speed` towards `goal`, and says whether it is there.
#[inline(always)]
fn approach(position: &mut [f32; 2], goal: [f32; 2], speed: f32) -> bool {
    let way = [goal[0] - position[0], goal[1] - position[1]];
    let distance = (way[0] * way[0] + way[1] * way[1]).sqrt().max(speed);
    position[0] += way[0] * speed / distance;
    position[1] += way[1] * speed / distance;
    distance <= speed
}

/// An update pass. `for_each_mut` is the floor of a pool's `for` loop, since it need not stop at holes.
macro_rules! update {
    ($one:ident in $herd:expr => $body:block) => {
        if IS_FOR {
            for $one in $herd.values_mut() $body
        } else {
            $herd.for_each_mut(|$one| $body);
        }
    };
}

struct Waves<Creeps: Herd<Creep>, Shots, Sparks, const IS_FOR: bool> {
    creeps: Creeps,
    shots: Shots,
    sparks: Sparks,
    targets: [Option<Creeps::Key>; TARGETS],
    /// The creeps of a frame in a wave. There are as many shots, and twice as many sparks.
    rate: f32,
    owed: f32,
    spawned: usize,
    drawn: u64,
    rng: fastrand::Rng,
}

impl<Creeps, Shots, Sparks, const IS_FOR: bool> Waves<Creeps, Shots, Sparks, IS_FOR>
where
    Creeps: Herd<Creep>,
    Shots: Herd<Shot<Creeps::Key>>,
    Sparks: Herd<Spark>,
{
    /// A game of about `peak` objects at the top of a wave.
    fn new(peak: usize) -> Self {
        Self {
            creeps: Creeps::sized(peak / 2),
            shots: Shots::sized(peak / 8),
            sparks: Sparks::sized(peak * 2 / 3),
            targets: [None; TARGETS],
            rate: peak as f32 / 420.0,
            owed: 0.0,
            spawned: 0,
            drawn: 0,
            rng: fastrand::Rng::with_seed(1),
        }
    }

    fn spawn(&mut self) {
        let rng = &mut self.rng;
        let point = |rng: &mut fastrand::Rng| [rng.f32() * 400.0, rng.f32() * 400.0];
        let life = |rng: &mut fastrand::Rng, mean: f32| 1 + (-mean * (1.0 - rng.f32()).ln()) as u32;
        self.targets[self.spawned % TARGETS] = Some(self.creeps.spawn(|creep| {
            creep.position = point(rng);
            creep.speed = 0.5 + rng.f32();
            creep.health = 100;
            creep.frames_left = life(rng, 200.0);
            creep.path.extend((0..WAYPOINTS).map(|_| point(rng)));
        }));
        self.spawned += 1;
        self.shots.spawn(|shot| {
            *shot = Shot {
                position: point(rng),
                target: self.targets[rng.usize(..TARGETS)],
                frames_left: 60,
            };
        });
        for _ in 0..2 {
            self.sparks.spawn(|spark| {
                *spark = Spark {
                    position: point(rng),
                    velocity: [rng.f32(), 1.0],
                    frames_left: life(rng, 120.0),
                };
            });
        }
    }

    fn update(&mut self) {
        update!(creep in self.creeps => {
            creep.frames_left -= 1;
            if creep
                .path
                .last()
                .is_some_and(|&goal| approach(&mut creep.position, goal, creep.speed))
            {
                creep.path.pop();
            }
        });
        update!(shot in self.shots => {
            shot.frames_left -= 1;
            match shot.target.and_then(|key| self.creeps.get_mut(key)) {
                Some(creep) if approach(&mut shot.position, creep.position, 6.0) => {
                    creep.health -= 20;
                    shot.frames_left = 0;
                }
                Some(_) => {}
                None => shot.frames_left = 0,
            }
        });
        update!(spark in self.sparks => {
            spark.frames_left -= 1;
            spark.velocity[1] -= 0.02;
            spark.position[0] += spark.velocity[0];
            spark.position[1] += spark.velocity[1];
        });
    }

    fn draw(&mut self) {
        let pixel = |[x, y]: [f32; 2]| u64::from(x.to_bits() ^ y.to_bits());
        let mut drawn = 0;
        for creep in self.creeps.values() {
            drawn += pixel(creep.position) + creep.health as u64;
        }
        for shot in self.shots.values() {
            drawn += pixel(shot.position);
        }
        for spark in self.sparks.values() {
            drawn += pixel(spark.position);
        }
        self.drawn = self.drawn.wrapping_add(drawn);
    }

    fn play_cycle(&mut self) -> Cycle {
        let mut cycle = Cycle { frames: Vec::with_capacity(CYCLE), peak: 0, drawn: 0 };
        for frame in 0..CYCLE {
            let start = Instant::now();
            self.owed += if frame < WAVE { self.rate } else { 0.15 * self.rate };
            while self.owed >= 1.0 {
                self.owed -= 1.0;
                self.spawn();
            }
            self.update();
            self.creeps.retain(|creep| creep.frames_left > 0 && creep.health > 0);
            self.shots.retain(|shot| shot.frames_left > 0);
            self.sparks.retain(|spark| spark.frames_left > 0);
            self.draw();
            cycle.frames.push(start.elapsed().as_secs_f64() * 1e9);
            cycle.peak = cycle.peak.max(self.creeps.len() + self.shots.len() + self.sparks.len());
        }
        Cycle { drawn: self.drawn, ..cycle }
    }
}

pub struct Cycle {
    /// The nanoseconds that each frame took.
    pub frames: Vec<f64>,
    /// The most objects that were live.
    pub peak: usize,
    /// A sum of all that has been drawn, by which stores are shown to do the same work.
    pub drawn: u64,
}

macro_rules! waves_on {
    ($name:literal, $is_for:literal, $t:ident => $herd:ty) => {{
        type Of<$t> = $herd;
        type Shots = Of<Shot<<Of<Creep> as Herd<Creep>>::Key>>;
        ($name, |peak| {
            let mut game = Waves::<Of<Creep>, Shots, Of<Spark>, $is_for>::new(peak);
            Box::new(move || game.play_cycle())
        })
    }};
}

type Contender = (&'static str, fn(usize) -> Box<dyn FnMut() -> Cycle>);

pub const CONTENDERS: [Contender; 7] = [
    waves_on!("Pool", true, T => Pool<T>),
    waves_on!("Pool, with for_each_mut", false, T => Pool<T>),
    waves_on!("SlotMap", true, T => AndSpares<SlotMap<DefaultKey, T>, T>),
    waves_on!("DenseSlotMap", true, T => AndSpares<DenseSlotMap<DefaultKey, T>, T>),
    waves_on!("thunderdome", true, T => AndSpares<thunderdome::Arena<T>, T>),
    waves_on!("bitarena", true, T => AndSpares<bitarena::Arena<T>, T>),
    waves_on!("colony", true, T => AndSpares<Colonists<T>, T>),
];
