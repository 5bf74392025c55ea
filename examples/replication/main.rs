//! A server and two clients, over links that lose, reorder and repeat packets. Each client hears
//! only of what is near it, and the second joins late. Then the server restarts, and both reconnect.
//!
//! `server.rs`, `client.rs` and `packet.rs` are the part to copy.

mod client;
mod link;
mod packet;
mod server;
#[cfg(test)]
mod tests;
mod world;

use std::error::Error;

use fastrand::Rng;
use spawnpool::Pool;

use crate::client::Client;
use crate::link::Link;
use crate::server::Connection;
use crate::world::{Unit, World};

const TICKS: u64 = 600;
/// At the end of a run the world stands still for this long, so that the clients catch up.
const QUIET_TICKS: u64 = 40;

struct Player {
    x: i32,
    joins_at: u64,
    client: Client,
    down: Link,
    up: Link,
    /// The size of each packet that the server has sent it in this run.
    sizes: Vec<usize>,
}

impl Player {
    fn new(x: i32, joins_at: u64, lost_percent: u8, rng: &mut Rng) -> Self {
        let [down, up] = [(); 2].map(|()| Link::new(lost_percent, rng.fork()));
        Self { x, joins_at, client: Client::default(), down, up, sizes: Vec::new() }
    }

    /// One tick at both ends of the link.
    fn exchange(&mut self, now: u64, connection: &mut Connection, units: &Pool<Unit>) {
        self.up.receive(now).iter().for_each(|ack| connection.receive(ack));
        let update = connection.update(now, units, self.x);
        self.sizes.push(update.len());
        self.down.send(now, &update);
        for packet in self.down.receive(now) {
            if let Ok(ack) = self.client.receive(&packet) {
                self.up.send(now, &ack);
            }
        }
    }
}

fn players(lost_percent: u8, rng: &mut Rng) -> [Player; 2] {
    [(300, 0), (600, TICKS / 2)].map(|(x, joins_at)| Player::new(x, joins_at, lost_percent, rng))
}

/// One run of the server, which calls `watch` after each tick. The links outlast it, with its last packets.
fn play(
    run: u32,
    mut world: World,
    players: &mut [Player; 2],
    mut watch: impl FnMut(u64, &Pool<Unit>, &[Player; 2]),
) -> Result<(), Box<dyn Error>> {
    let start = u64::from(run - 1) * (TICKS + QUIET_TICKS);
    let mut connections = [None, None];
    for now in start + 1..=start + TICKS + QUIET_TICKS {
        if now <= start + TICKS {
            world.step()?;
        }
        let joined = players.iter_mut().zip(&mut connections).filter(|own| own.0.joins_at < now);
        for (player, connection) in joined {
            let connection = connection.get_or_insert_with(|| {
                let (connection, greeting) = Connection::open(run, &world.units);
                player.client.connect(greeting);
                player.sizes.clear();
                connection
            });
            player.exchange(now, connection, &world.units);
        }
        watch(now, &world.units, players);
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut rng = Rng::with_seed(1);
    let mut players = players(10, &mut rng);
    for run in 1..=2 {
        let mut on_server = 0;
        play(run, World::new(rng.fork())?, &mut players, |_, units, _| on_server = units.len())?;
        for (number, Player { client, sizes, .. }) in (1..).zip(&players) {
            let bytes = sizes.iter().sum::<usize>() / sizes.len();
            let held = client.units.len();
            println!(
                "run {run}, client {number}: {bytes} bytes a tick, holds {held} of {on_server} objects"
            );
        }
    }
    Ok(())
}
