//! The world, and what it tells each client.

use fastrand::Rng;
use spawnpool::{Handle, Pool, Prefab, PrefabError, SideTable};

pub const WORLD: i32 = 1000;
const SIGHT: i32 = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Unit {
    pub x: i32,
    pub speed: i32,
    /// The server's own handle, which a client uses as it is.
    pub target: Handle<Unit>,
}

#[derive(Clone, Copy)]
pub enum News {
    Seen(Unit),
    /// It is alive, but out of sight.
    Hidden,
    Gone,
}

#[derive(Clone)]
pub struct Message {
    pub tick: u64,
    pub handle: Handle<Unit>,
    pub prefab: String,
    pub news: News,
}

pub struct Server {
    pub units: Pool<Unit>,
    rng: Rng,
}

/// What the server has told one client of each unit.
pub struct Viewer {
    x: i32,
    told: SideTable<Unit, (String, Option<Unit>)>,
}

impl Viewer {
    pub fn at(x: i32) -> Self {
        Self { x, told: SideTable::new() }
    }

    pub fn forget(&mut self) {
        self.told.clear();
    }

    pub fn can_see(&self, unit: &Unit) -> bool {
        (unit.x - self.x).abs() <= SIGHT
    }
}

impl Server {
    /// Each run has a new `session` name, so that no handle of an earlier run names a unit of this one.
    pub fn new(session: &str, rng: Rng) -> Result<Self, PrefabError> {
        let mut units =
            Prefab::reusing("ship", |_| Unit::default()).prewarm(16).lifetime(150).build()?;
        units.register(Prefab::reusing("missile", |_| Unit::default()).lifetime(20))?;
        units.register(Prefab::reusing("mine", |_| Unit::default()).lifetime(60))?;
        units.restart(session);
        Ok(Self { units, rng })
    }

    pub fn step(&mut self) -> Result<(), Box<dyn std::error::Error>> {
        let Self { units, rng } = self;
        units.advance(1, |_, _| {});
        units.values_mut().for_each(|unit| unit.x = (unit.x + unit.speed).rem_euclid(WORLD));
        for (name, top_speed) in [("ship", 4), ("missile", 15), ("mine", 0)] {
            let target = units.handles().nth(rng.usize(..=units.len())).unwrap_or_default();
            let new = Unit { x: rng.i32(0..WORLD), speed: rng.i32(-top_speed..=top_speed), target };
            units.spawn_from(units.prefab(name)?, |unit| *unit = new)?;
        }
        Ok(())
    }

    /// Sends what has changed, as far as `viewer` can see.
    pub fn report(&self, viewer: &mut Viewer, mut send: impl FnMut(Message)) {
        let (units, tick) = (&self.units, self.units.now());
        viewer.told.retain(|handle, (prefab, _)| {
            if !units.contains(handle) {
                send(Message { tick, handle, prefab: prefab.clone(), news: News::Gone });
            }
            units.contains(handle)
        });
        for (handle, unit) in units {
            let view = viewer.can_see(unit).then_some(*unit);
            if view != viewer.told.get(handle).and_then(|(_, told)| *told) {
                let id = units.prefab_of(handle).expect("a pass shows live objects");
                let prefab = units.name_of(id).expect("it is this pool's").to_owned();
                viewer.told.extend([(handle, (prefab.clone(), view))]);
                send(Message { tick, handle, prefab, news: view.map_or(News::Hidden, News::Seen) });
            }
        }
    }
}
