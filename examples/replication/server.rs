//! The server's end of a connection. It sends each change again and again, until the client acks it.

use std::collections::VecDeque;

use spawnpool::{Handle, Pool, SideTable};

use crate::packet::{self, Greeting, Stamp, Update};
use crate::world::{Unit, in_sight};

/// An ack for an update that is older than this many is ignored.
const REMEMBERED_UPDATES: usize = 32;

struct Unacked {
    changed_at: u64,
    sent_at: u64,
}

pub struct Connection {
    /// That of the last update.
    stamp: Stamp,
    /// A copy of what the client could see at the last update.
    seen: SideTable<Unit, Unit>,
    unacked: SideTable<Unit, Unacked>,
    /// The units that each recent update had news of.
    updates: VecDeque<(Stamp, Vec<Handle<Unit>>)>,
}

impl Connection {
    pub fn open(run: u32, units: &Pool<Unit>) -> (Self, Greeting) {
        let kinds = units.prefabs().map(|(_, name)| name.to_owned()).collect();
        let connection = Self {
            stamp: Stamp { run, tick: 0 },
            seen: SideTable::new(),
            unacked: SideTable::new(),
            updates: VecDeque::new(),
        };
        (connection, Greeting { run, slots: units.slot_count(), kinds })
    }

    /// The packet for a client that stands at `x`. Each call needs a later `tick`.
    pub fn update(&mut self, tick: u64, units: &Pool<Unit>, x: i32) -> Vec<u8> {
        let Self { stamp, seen, unacked, updates } = self;
        stamp.tick = tick;
        seen.follow(in_sight(units, x), |handle, _, _| {
            // This displaces the news of the slot's last unit, and takes over its turn.
            let earlier = unacked.handle_at(handle.index()).and_then(|old| unacked.remove(old));
            let sent_at = earlier.map_or(0, |earlier| earlier.sent_at);
            unacked.extend([(handle, Unacked { changed_at: tick, sent_at })]);
        });

        // What does not fit goes first in the next packet.
        let mut due = Vec::from_iter(unacked.handles());
        due.sort_by_key(|&handle| unacked[handle].sent_at);
        let update = Update::fill(*stamp, due.iter().map(|&own| (own, seen.get(own).copied())));
        due.truncate(update.news.len());
        due.iter().for_each(|&handle| unacked[handle].sent_at = tick);
        updates.truncate(REMEMBERED_UPDATES - 1);
        updates.push_front((*stamp, due));
        packet::encode(&update)
    }

    /// Takes an ack. One that is damaged, or from another run, matches no update.
    pub fn receive(&mut self, packet: &[u8]) {
        let acked = packet::decode::<Stamp>(packet);
        let Some((stamp, handles)) = self.updates.iter().find(|own| Some(own.0) == acked) else {
            return;
        };
        for &handle in handles {
            if self.unacked.get(handle).is_some_and(|own| own.changed_at <= stamp.tick) {
                self.unacked.remove(handle);
            }
        }
    }
}
