//! The game. It knows nothing of sprites.

use fastrand::Rng;
use serde::Deserialize;
use spawnpool::{Policy, Pool, Prefab, PrefabId};

use common::Result;

pub const WIDTH: usize = 40;
pub const HEIGHT: usize = 9;
const LARGEST_POOL: usize = 100_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policies {
    monster: Policy,
    corpse: Policy,
}

impl Policies {
    pub fn parse(toml: &str) -> Result<Self> {
        let policies: Self = toml::from_str(toml)?;
        for (name, policy) in [("monster", policies.monster), ("corpse", policies.corpse)] {
            for (key, size) in [
                ("prewarm", policy.prewarm),
                ("grow_by", policy.grow_by),
                ("limit", policy.limit.unwrap_or(0)),
            ] {
                if size > LARGEST_POOL {
                    return Err(format!(
                        "{name}.{key}: {size} is above this game's most of {LARGEST_POOL}"
                    )
                    .into());
                }
            }
        }
        Ok(policies)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Colour {
    #[default]
    Grey,
    Red,
    Green,
    Blue,
}

#[derive(Default)]
pub struct Actor {
    pub x: usize,
    pub y: usize,
    pub colour: Colour,
    /// The glyphs that it alternates between.
    pub animation: [char; 2],
    /// Monsters swell as they age, so a reused one must be reset.
    pub scale: f32,
}

pub struct Dungeon {
    pub actors: Pool<Actor>,
    corpse: PrefabId<Actor>,
    rng: Rng,
}

impl Dungeon {
    pub fn new(policies: Policies, seed: u64) -> Result<Self> {
        let prefab = |name, policy| {
            Prefab::new(name, Actor::default).policy(policy).on_spawn(|actor| actor.scale = 1.0)
        };
        let mut actors = prefab("monster", policies.monster).build()?;
        let corpse = actors.register(prefab("corpse", policies.corpse))?;
        actors.record_events(64)?;
        Ok(Self { actors, corpse, rng: Rng::with_seed(seed) })
    }

    /// A policy that rejects may refuse any spawn here, and the game goes on without it.
    pub fn take_turn(&mut self) {
        let Self { actors, corpse, rng } = self;
        actors.advance(1, |_, _| {});

        actors.visit(|actors, handle| {
            if actors.prefab_of(handle) == Some(*corpse) {
                return;
            }
            let monster = &mut actors[handle];
            monster.x = monster.x.saturating_add_signed(rng.i8(-1..=1).into()).min(WIDTH - 1);
            monster.y = monster.y.saturating_add_signed(rng.i8(-1..=1).into()).min(HEIGHT - 1);
            monster.scale += 0.1;

            let (x, y, is_trapped) = (monster.x, monster.y, rng.u8(..40) == 0);
            if is_trapped {
                actors.release(handle).expect("a visit shows live objects");
                let _ = actors.spawn_from(*corpse, |body| {
                    (body.x, body.y, body.animation) = (x, y, ['%'; 2])
                });
            }
        });

        let _ = actors.spawn(|monster| {
            (monster.x, monster.y) = (rng.usize(..WIDTH), rng.usize(..HEIGHT));
            monster.colour = [Colour::Red, Colour::Green, Colour::Blue][rng.usize(..3)];
            monster.animation = [['b', 'v'], ['s', 'z'], ['o', 'q']][rng.usize(..3)];
        });
    }
}
