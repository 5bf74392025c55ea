//! The game that the server runs: units that move around a ring.

use std::error::Error;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use spawnpool::{Handle, Pool, Prefab, PrefabError, SHORT_HANDLES, WhenFull};

const RING: i32 = 1000;
const SIGHT: i32 = 200;

/// Each prefab's name, lifetime and top speed. One of each is spawned in every tick.
const KINDS: [(&str, u64, i32); 3] = [("ship", 100, 12), ("missile", 20, 15), ("mine", 300, 0)];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// Its prefab's place in `Pool::prefabs`.
    pub kind: u8,
    pub x: i32,
    pub speed: i32,
    /// The server's own handle, which a client uses as it is.
    pub target: Handle<Unit>,
}

pub struct World {
    pub units: Pool<Unit>,
    rng: Rng,
}

impl World {
    pub fn new(rng: Rng) -> Result<Self, PrefabError> {
        // Each is prewarmed to its limit, so the pool never grows past the size that clients are told.
        let [first, others @ ..] = KINDS.map(|(name, lifetime, _)| {
            let most = lifetime as usize;
            let prefab = Prefab::new(name, Unit::default).lifetime(lifetime);
            prefab.prewarm(most).limit(most, WhenFull::Reject)
        });
        let mut units = first.build()?;
        for prefab in others {
            units.register(prefab)?;
        }
        units.restart(SHORT_HANDLES);
        Ok(Self { units, rng })
    }

    pub fn step(&mut self) -> Result<(), Box<dyn Error>> {
        let Self { units, rng } = self;
        units.advance(1, |_, _| {});
        units.values_mut().for_each(|unit| unit.x = (unit.x + unit.speed).rem_euclid(RING));
        for (kind, (name, _, top_speed)) in (0..).zip(KINDS) {
            let target = units.handle_at(rng.usize(..units.slot_count())).unwrap_or_default();
            let (x, speed) = (rng.i32(0..RING), rng.i32(-top_speed..=top_speed));
            units
                .spawn_from(units.prefab(name)?, |unit| *unit = Unit { kind, x, speed, target })?;
        }
        Ok(())
    }
}

/// What a player who stands at `x` can see.
pub fn in_sight(units: &Pool<Unit>, x: i32) -> impl Iterator<Item = (Handle<Unit>, &Unit)> {
    units.iter().filter(move |(_, unit)| (unit.x - x).abs() <= SIGHT)
}
