//! A mirror of the part of the world that is in sight.

use std::error::Error;

use spawnpool::{Handle, Pool, Prefab, PrefabError, SideTable, SpawnAtError};

use crate::server::{Message, News, Unit};

struct Update {
    tick: u64,
    /// A unit that leaves sight is hidden and not released, since its handle could not come back.
    is_visible: bool,
}

pub struct Client {
    pub units: Pool<Unit>,
    latest: SideTable<Unit, Update>,
    pub stale_messages: u64,
}

impl Client {
    /// The prefabs need not be in the server's order, or have its sizes.
    pub fn new(prewarm: usize) -> Result<Self, PrefabError> {
        let mut units = Prefab::reusing("mine", |_| Unit::default()).build()?;
        for name in ["ship", "missile"] {
            units.register(Prefab::reusing(name, |_| Unit::default()).prewarm(prewarm))?;
        }
        Ok(Self { units, latest: SideTable::new(), stale_messages: 0 })
    }

    /// Forgets the last session, and accepts the handles of this one. The parked objects stay.
    pub fn connect(&mut self, session: &str) {
        self.units.restart(session);
        self.latest.clear();
    }

    pub fn visible(&self) -> impl Iterator<Item = (Handle<Unit>, &Unit)> {
        self.units.iter().filter(|&(handle, _)| self.latest[handle].is_visible)
    }

    /// The tick of the server's that a unit is as of.
    pub fn tick_of(&self, handle: Handle<Unit>) -> u64 {
        self.latest[handle].tick
    }

    /// Any message may be the first of its unit to arrive, even the one that says it is gone. That
    /// one is spawned and released, so that the pool refuses those that come after it.
    pub fn receive(
        &mut self,
        Message { tick, handle, prefab, news }: Message,
    ) -> Result<(), Box<dyn Error>> {
        let prefab = self.units.prefab(&prefab)?;
        loop {
            match self.units.spawn_at(handle, prefab, |_| {}) {
                // The slot's last unit is gone, though the news of that is still on its way.
                Err(SpawnAtError::Occupied { holder }) if holder != handle => {
                    self.units.release(holder)?
                }
                Ok(()) | Err(SpawnAtError::Occupied { .. }) => break,
                Err(SpawnAtError::Stale) => {
                    self.stale_messages += 1;
                    return Ok(());
                }
                Err(error) => return Err(error.into()),
            }
        }
        if self.latest.get(handle).is_some_and(|latest| latest.tick > tick) {
            return Ok(());
        }
        self.latest.extend([(handle, Update { tick, is_visible: matches!(news, News::Seen(_)) })]);
        match news {
            News::Seen(unit) => self.units[handle] = unit,
            News::Hidden => {}
            News::Gone => self.units.release(handle)?,
        }
        Ok(())
    }
}
