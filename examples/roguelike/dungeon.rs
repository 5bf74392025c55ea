//! The game. It knows nothing of sprites.

use fastrand::Rng;
use serde::Deserialize;
use spawnpool::{Policy, Pool, Prefab, PrefabId, WhenFull};

use common::Result;

pub const WIDTH: usize = 40;
pub const HEIGHT: usize = 9;
const LARGEST_POOL: usize = 100_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Policies {
    monster: Policy,
    corpse: Policy,
    #[serde(default)]
    later: Later,
}

/// What takes over half-way through the game.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Later {
    monster: Option<Policy>,
    corpse: Option<Policy>,
}

impl Policies {
    pub fn parse(toml: &str) -> Result<Self> {
        let policies: Self = toml::from_str(toml)?;
        let Self { monster, corpse, later } = &policies;
        for (table, policy) in [
            ("monster", Some(*monster)),
            ("corpse", Some(*corpse)),
            ("later.monster", later.monster),
            ("later.corpse", later.corpse),
        ] {
            policy.map_or(Ok(()), |policy| check(table, policy))?;
        }
        Ok(policies)
    }
}

fn check(table: &str, policy: Policy) -> Result<()> {
    let Policy { prewarm, grow_by, limit, .. } = policy;
    for (key, size) in [("prewarm", prewarm), ("grow_by", grow_by), ("limit", limit.unwrap_or(0))] {
        if size > LARGEST_POOL {
            return Err(format!(
                "{table}.{key}: {size} is above this game's most of {LARGEST_POOL}"
            )
            .into());
        }
    }
    // A pool of nothing tries the policy out, so that a bad one is found before the game starts.
    Prefab::new(table, || ()).policy(policy).build()?;
    Ok(())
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
    later: Later,
    rng: Rng,
}

impl Dungeon {
    pub fn new(policies: Policies, seed: u64) -> Result<Self> {
        let prefab = |name, policy| {
            let new = |_: &mut Actor| Actor { scale: 1.0, ..Actor::default() };
            // A later policy may recycle, and must then know the oldest.
            Prefab::reusing(name, new).policy(policy).keep_age_order()
        };
        let mut actors = prefab("monster", policies.monster).build()?;
        let corpse = actors.register(prefab("corpse", policies.corpse))?;
        actors.record_events(64)?;
        Ok(Self { actors, corpse, later: policies.later, rng: Rng::with_seed(seed) })
    }

    /// Takes on the later policies, as a game does when a designer's file is reloaded.
    pub fn descend(&mut self) -> Result<()> {
        for (name, later) in [("monster", self.later.monster), ("corpse", self.later.corpse)] {
            let (id, Some(policy)) = (self.actors.prefab(name)?, later) else { continue };
            // A limit that rejects cannot be set below the live count, so recycle down to it first.
            if policy.limit.is_some() {
                let mut culling = policy;
                culling.when_full = WhenFull::RecycleOldest;
                self.actors.set_policy(id, culling)?;
            }
            self.actors.set_policy(id, policy)?;
        }
        self.actors.shrink();
        Ok(self.actors.refill()?)
    }

    /// A policy that rejects may refuse any spawn here, and the game goes on without it.
    pub fn take_turn(&mut self) {
        let Self { actors, corpse, rng, .. } = self;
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

        // Now and then a corpse whose time is up rises again, where it lay.
        actors.advance_with(1, |actors, expired| {
            if actors.prefab_of(expired) == Some(*corpse) && rng.u8(..4) == 0 {
                let Actor { x, y, .. } = actors[expired];
                let _ = actors.spawn(|ghoul| {
                    (ghoul.x, ghoul.y, ghoul.colour, ghoul.animation) =
                        (x, y, Colour::Grey, ['g', 'j']);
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
