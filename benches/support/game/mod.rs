//! A small real game, with one source for every store: enemies steer for a base, and shots home in on them.

mod herds;
pub mod archetypes;
pub mod waves;

use slotmap::{DefaultKey, DenseSlotMap, SlotMap};
use spawnpool::{Arena, Pool, Reuse};

use self::herds::{AndSpares, Colonists, Herd};
use super::rounds::Job;

const TRAIL: usize = 16;
const WARM_UP: usize = 600;
/// The frames for which an enemy is shot at.
const TARGETED: usize = 64;

/// How the update pass is written.
mod pass {
    pub const FOR: u8 = 0;
    pub const FOR_EACH: u8 = 1;
    pub const FOR_EACH_MUT: u8 = 2;
    pub const VISIT: u8 = 3;
}

/// Something that keeps its buffers from one life to the next.
pub trait Creature: Default + 'static {
    /// A clean one, with the buffers of `old`.
    fn renew(old: &mut Self) -> Self;
}

#[derive(Default)]
pub struct Enemy {
    position: [f32; 2],
    velocity: [f32; 2],
    goal: [f32; 2],
    speed: f32,
    health: i32,
    age: u32,
    life: u32,
    stunned: u32,
    trail: Vec<[f32; 2]>,
    name: String,
}

impl Creature for Enemy {
    #[inline]
    fn renew(old: &mut Self) -> Self {
        Self { trail: old.trail.reuse(TRAIL), name: old.name.reuse(16), ..Self::default() }
    }
}

pub struct Shot<Key> {
    position: [f32; 2],
    target: Option<Key>,
    fuel: u32,
    trail: Vec<[f32; 2]>,
}

impl<Key> Default for Shot<Key> {
    fn default() -> Self {
        Self { position: [0.0; 2], target: None, fuel: 0, trail: Vec::new() }
    }
}

impl<Key: 'static> Creature for Shot<Key> {
    #[inline]
    fn renew(old: &mut Self) -> Self {
        Self { trail: old.trail.reuse(TRAIL), ..Self::default() }
    }
}

/// The body of the update pass. It is written out where it is used, as a game's would be.
macro_rules! update {
    ($enemy:ident) => {{
        $enemy.age += 1;
        if $enemy.stunned > 0 {
            $enemy.stunned -= 1;
        } else {
            let to_goal =
                [$enemy.goal[0] - $enemy.position[0], $enemy.goal[1] - $enemy.position[1]];
            let distance = (to_goal[0] * to_goal[0] + to_goal[1] * to_goal[1]).sqrt();
            if distance < 4.0 {
                $enemy.goal = [-$enemy.goal[1], $enemy.goal[0]];
            } else {
                let pull = 0.1 * $enemy.speed / distance;
                $enemy.velocity[0] = 0.9 * $enemy.velocity[0] + pull * to_goal[0];
                $enemy.velocity[1] = 0.9 * $enemy.velocity[1] + pull * to_goal[1];
            }
            $enemy.position[0] += $enemy.velocity[0];
            $enemy.position[1] += $enemy.velocity[1];
        }
        if $enemy.trail.len() == TRAIL {
            $enemy.trail.clear();
        }
        $enemy.trail.push($enemy.position);
    }};
}

struct Game<Enemies: Herd<Enemy>, Shots, const PASS: u8> {
    enemies: Enemies,
    shots: Shots,
    /// The enemies that were spawned last, in a ring.
    targets: Vec<Option<Enemies::Key>>,
    spawned: usize,
    /// The enemies of a frame. There are twice as many shots.
    spawns: usize,
    sprites: Vec<[f32; 2]>,
    threat: u64,
    rng: fastrand::Rng,
}

impl<Enemies, Shots, const PASS: u8> Game<Enemies, Shots, PASS>
where
    Enemies: Herd<Enemy>,
    Shots: Herd<Shot<Enemies::Key>>,
{
    /// A game in its steady state, with about `size` live objects.
    fn new(size: usize) -> Self {
        let spawns = size / 160;
        let mut game = Self {
            enemies: Enemies::sized(size),
            shots: Shots::sized(size / 2),
            targets: vec![None; spawns * TARGETED],
            spawned: 0,
            spawns,
            sprites: Vec::with_capacity(size),
            threat: 0,
            rng: fastrand::Rng::with_seed(1),
        };
        (0..WARM_UP).for_each(|_| _ = game.run());
        game
    }

    fn spawn(&mut self) {
        let rng = &mut self.rng;
        for _ in 0..self.spawns {
            let key = self.enemies.spawn(|enemy| {
                enemy.position = [rng.f32() * 400.0 - 200.0, rng.f32() * 400.0 - 200.0];
                enemy.goal = [30.0, 10.0];
                enemy.speed = 1.0 + rng.f32();
                enemy.health = 100;
                enemy.life = rng.u32(60..240);
                enemy.name.push_str("goblin archer");
            });
            self.targets[self.spawned % (self.spawns * TARGETED)] = Some(key);
            self.spawned += 1;
        }
        for _ in 0..2 * self.spawns {
            self.shots.spawn(|shot| {
                shot.target = self.targets[rng.usize(..self.targets.len())];
                shot.fuel = rng.u32(20..60);
            });
        }
    }

    fn update_enemies(&mut self) {
        match PASS {
            pass::FOR => {
                for enemy in self.enemies.values_mut() {
                    update!(enemy);
                }
            }
            pass::FOR_EACH => self.enemies.values_mut().for_each(|enemy| update!(enemy)),
            pass::FOR_EACH_MUT => self.enemies.for_each_mut(|enemy| update!(enemy)),
            _ => self.enemies.visit(|enemy| update!(enemy)),
        }
    }

    fn fly_shots(&mut self) {
        self.shots.retain(|shot| {
            let Some(enemy) = shot.target.and_then(|key| self.enemies.get_mut(key)) else {
                return false;
            };
            let way = [enemy.position[0] - shot.position[0], enemy.position[1] - shot.position[1]];
            let distance = (way[0] * way[0] + way[1] * way[1]).sqrt();
            if distance < 5.0 {
                enemy.health -= 35;
                enemy.stunned = 6;
                return false;
            }
            shot.position[0] += way[0] * 4.0 / distance;
            shot.position[1] += way[1] * 4.0 / distance;
            if shot.trail.len() < TRAIL {
                shot.trail.push(shot.position);
            }
            shot.fuel -= 1;
            shot.fuel > 0
        });
    }

    fn draw(&mut self) {
        let on_screen = self.enemies.values().filter(|enemy| enemy.position[0].abs() < 150.0);
        self.sprites.clear();
        self.sprites.extend(on_screen.map(|enemy| enemy.position));
        for enemy in self.enemies.values() {
            self.threat += enemy.health as u64 + enemy.name.len() as u64;
        }
    }
}

impl<Enemies, Shots, const PASS: u8> Job for Game<Enemies, Shots, PASS>
where
    Enemies: Herd<Enemy>,
    Shots: Herd<Shot<Enemies::Key>>,
{
    fn run(&mut self) -> usize {
        self.spawn();
        self.update_enemies();
        self.fly_shots();
        self.enemies.retain(|enemy| enemy.health > 0 && enemy.age < enemy.life);
        self.draw();
        self.enemies.len() + self.shots.len()
    }

    fn digest(&mut self) -> Option<u64> {
        let drawn = self.sprites.iter().map(|sprite| u64::from(sprite[0].to_bits()));
        Some(drawn.sum::<u64>() + self.threat + self.shots.len() as u64)
    }
}

macro_rules! game_on {
    ($name:literal, $pass:expr, $t:ident => $herd:ty) => {{
        type Of<$t> = $herd;
        type Shots = Of<Shot<<Of<Enemy> as Herd<Enemy>>::Key>>;
        ($name, |size| Box::new(Game::<Of<Enemy>, Shots, { $pass }>::new(size)))
    }};
}

type Contender = (&'static str, fn(usize) -> Box<dyn Job>);

/// Each of our containers and passes, and then the peers with a `for` loop and with `for_each`.
pub const CONTENDERS: [Contender; 15] = [
    game_on!("Pool, for", pass::FOR, T => Pool<T>),
    game_on!("Pool, for_each", pass::FOR_EACH, T => Pool<T>),
    game_on!("Pool, for_each_mut", pass::FOR_EACH_MUT, T => Pool<T>),
    game_on!("Pool, visit", pass::VISIT, T => Pool<T>),
    game_on!("Arena, for", pass::FOR, T => AndSpares<Arena<T>, T>),
    game_on!("SlotMap, for", pass::FOR, T => AndSpares<SlotMap<DefaultKey, T>, T>),
    game_on!("SlotMap, for_each", pass::FOR_EACH, T => AndSpares<SlotMap<DefaultKey, T>, T>),
    game_on!("DenseSlotMap, for", pass::FOR, T => AndSpares<DenseSlotMap<DefaultKey, T>, T>),
    game_on!("DenseSlotMap, for_each", pass::FOR_EACH, T => AndSpares<DenseSlotMap<DefaultKey, T>, T>),
    game_on!("thunderdome, for", pass::FOR, T => AndSpares<thunderdome::Arena<T>, T>),
    game_on!("thunderdome, for_each", pass::FOR_EACH, T => AndSpares<thunderdome::Arena<T>, T>),
    game_on!("bitarena, for", pass::FOR, T => AndSpares<bitarena::Arena<T>, T>),
    game_on!("bitarena, for_each", pass::FOR_EACH, T => AndSpares<bitarena::Arena<T>, T>),
    game_on!("colony, for", pass::FOR, T => AndSpares<Colonists<T>, T>),
    game_on!("colony, for_each", pass::FOR_EACH, T => AndSpares<Colonists<T>, T>),
];

/// How many of the contenders are ours.
pub const OURS: usize = 5;
