//! A mirror of the part of the world that is in sight, with a sprite for each unit.

use spawnpool::{Arena, Handle, SideTable};

use crate::packet::{self, Greeting, News, Update};
use crate::world::Unit;

/// It stands for an engine's sprite, which has to be freed.
#[cfg_attr(not(test), expect(dead_code, reason = "the example draws nothing"))]
pub struct Sprite {
    pub image: String,
}

#[cfg_attr(not(test), expect(dead_code, reason = "the example draws nothing"))]
pub struct Mirrored {
    pub unit: Unit,
    /// The server's tick that `unit` is as of.
    pub tick: u64,
    pub sprite: Handle<Sprite>,
}

/// Why a packet was dropped. It has changed nothing.
#[derive(Debug, PartialEq)]
pub enum Dropped {
    NotConnected,
    Damaged,
    OtherRun,
    /// It came twice, or was overtaken. The server sends again what was in it.
    Late,
    /// It names a slot or a prefab that the server does not have.
    OutOfRange,
}

#[derive(Default)]
pub struct Client {
    pub units: SideTable<Unit, Mirrored>,
    pub sprites: Arena<Sprite>,
    greeting: Option<Greeting>,
    latest_tick: u64,
}

impl Client {
    /// Forgets the last run of the server, whose handles this one issues again.
    pub fn connect(&mut self, greeting: Greeting) {
        for (_, old) in self.units.drain() {
            self.sprites.remove(old.sprite);
        }
        self.greeting = Some(greeting);
        self.latest_tick = 0;
    }

    /// Applies an update, and returns the ack to send.
    pub fn receive(&mut self, packet: &[u8]) -> Result<Vec<u8>, Dropped> {
        let Self { units, sprites, greeting, latest_tick } = self;
        let greeting = greeting.as_ref().ok_or(Dropped::NotConnected)?;
        let Update { stamp, news } = check(packet, greeting, *latest_tick)?;
        *latest_tick = stamp.tick;
        for (handle, unit) in news {
            if let (Some(own), Some(unit)) = (units.get_mut(handle), unit) {
                *own = Mirrored { unit, tick: stamp.tick, ..*own };
                continue;
            }
            // Whatever has the slot is gone, even if the news of that was lost.
            if let Some(old) = units.handle_at(handle.index()).and_then(|old| units.remove(old)) {
                sprites.remove(old.sprite);
            }
            if let Some(unit) = unit {
                let image = format!("{}.png", greeting.kinds[usize::from(unit.kind)]);
                let sprite = sprites.insert(Sprite { image });
                units.extend([(handle, Mirrored { unit, tick: stamp.tick, sprite })]);
            }
        }
        Ok(packet::encode(&stamp))
    }
}

fn check(packet: &[u8], greeting: &Greeting, latest_tick: u64) -> Result<Update, Dropped> {
    let update: Update = packet::decode(packet).ok_or(Dropped::Damaged)?;
    // A side table grows to any slot that it is given. The null handle's is past every size.
    let is_in_range = |(handle, unit): &News| {
        handle.index() < greeting.slots
            && unit.is_none_or(|unit| usize::from(unit.kind) < greeting.kinds.len())
    };
    if update.stamp.run != greeting.run {
        Err(Dropped::OtherRun)
    } else if update.stamp.tick <= latest_tick {
        Err(Dropped::Late)
    } else if !update.news.iter().all(is_in_range) {
        Err(Dropped::OutOfRange)
    } else {
        Ok(update)
    }
}
