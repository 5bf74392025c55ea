//! A server and two clients, over links that delay, reorder and repeat. Each client sees only what
//! is near it, and the second joins late. The server's handles work on both, with no mapping.
//! Then the server restarts, and both clients reconnect with the pools that they have.

mod client;
mod link;
mod server;

use std::error::Error;

use fastrand::Rng;
use spawnpool::Pool;

use crate::client::Client;
use crate::link::{LONGEST_DELAY, Link};
use crate::server::{Message, Server, Unit, Viewer};

const TICKS: u64 = 600;

struct Player {
    joins_at: u64,
    viewer: Viewer,
    link: Link<Message>,
    client: Client,
    checks: u64,
}

impl Player {
    /// Holds each mirrored unit to the server's, as it was when it was sent. Its target must name
    /// the same unit on both sides, or one that the client does not have.
    fn check(&mut self, history: &[Pool<Unit>]) -> Result<(), Box<dyn Error>> {
        let mirror = &self.client.units;
        let name = |pool: &'_ Pool<Unit>, handle| {
            Some(pool.name_of(pool.prefab_of(handle)?).ok()?.to_owned())
        };
        for (handle, unit) in self.client.visible() {
            let then = &history[self.client.tick_of(handle) as usize - 1];
            let targets = name(mirror, unit.target).zip(name(then, unit.target));
            if then.get(handle) != Some(unit)
                || name(then, handle) != name(mirror, handle)
                || targets.is_some_and(|(here, there)| here != there)
            {
                return Err(format!("{handle} differs from the server's").into());
            }
            self.checks += 1;
        }
        Ok(())
    }
}

/// Plays two sessions. The server's process ends after the first, and the clients go on.
fn play(seed: u64) -> Result<[Player; 2], Box<dyn Error>> {
    let mut rng = Rng::with_seed(seed);
    let mut player = |joins_at, x, prewarm| {
        let (viewer, link) = (Viewer::at(x), Link::new(rng.fork()));
        Client::new(prewarm).map(|client| Player { joins_at, viewer, link, client, checks: 0 })
    };
    let mut players = [player(0, 300, 100)?, player(TICKS / 2, 600, 0)?];
    for session in ["session 1", "session 2"] {
        let server = Server::new(session, rng.fork())?;
        for player in &mut players {
            // A new connection has none of the old one's messages. Its greeting names the session.
            player.link = Link::new(rng.fork());
            player.viewer.forget();
            player.client.connect(session);
        }
        play_session(server, &mut players)?;
    }
    Ok(players)
}

fn play_session(mut server: Server, players: &mut [Player]) -> Result<(), Box<dyn Error>> {
    let mut history = Vec::new();
    // At the end the world stands still, until the last message has arrived.
    for now in 0..TICKS + LONGEST_DELAY {
        if now < TICKS {
            server.step()?;
            history.push(server.units.clone());
        }
        for player in players.iter_mut().filter(|player| player.joins_at <= now) {
            server.report(&mut player.viewer, |message| player.link.send(now, message));
            player
                .link
                .receive(now)
                .into_iter()
                .try_for_each(|message| player.client.receive(message))?;
            player.check(&history)?;
        }
    }
    for Player { viewer, client, .. } in &*players {
        let in_sight = server.units.iter().filter(|(_, unit)| viewer.can_see(unit));
        if !client.visible().eq(in_sight)
            || !client.units.handles().all(|unit| server.units.contains(unit))
        {
            return Err("a client did not catch up with the server".into());
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    for (number, Player { joins_at, client, checks, .. }) in (1..).zip(play(1)?) {
        println!(
            "client {number}, from tick {joins_at}: {} units in sight, {checks} checks against the server, {} stale messages refused",
            client.visible().count(),
            client.stale_messages
        );
    }
    Ok(())
}

#[test]
fn both_clients_mirror_the_server_and_refuse_what_comes_late() {
    for seed in 0..3 {
        for Player { client, checks, .. } in play(seed).unwrap() {
            assert!(
                checks > 10_000 && client.stale_messages > 100 && client.visible().count() > 50
            );
        }
    }
}
