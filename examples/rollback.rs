//! Two peers whose inputs arrive up to 8 frames late. Each plays on with a guess, and rolls back
//! when the guess was wrong.

use fastrand::Rng;
use serde::Serialize;
use spawnpool::{Checkpoint, Pool, Prefab, PrefabError, WhenFull};

const FRAMES: usize = 1000;
const MOST_SHOTS: usize = 32;
const MOST_DELAY: usize = 8;

#[derive(Clone, Copy, Default, PartialEq)]
struct Input {
    steer: i32,
    fire: bool,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Shot {
    x: i32,
    speed: i32,
    target: usize,
}

struct World {
    shots: Pool<Shot>,
    ships: [i32; 2],
    /// Every handle that hit or expired, in order: any difference in the past shows here.
    history: u64,
}

/// The world as one frame began.
struct Past {
    shots: Checkpoint<Shot>,
    ships: [i32; 2],
    history: u64,
}

impl World {
    fn new() -> Result<Self, PrefabError> {
        let shots = Prefab::reusing("shot", |_| Shot::default())
            .prewarm(MOST_SHOTS)
            .limit(MOST_SHOTS, WhenFull::RecycleOldest)
            .lifetime(40)
            .build()?;
        Ok(Self { shots, ships: [-50, 50], history: 0 })
    }

    fn to_past(&self) -> Past {
        Past { shots: self.shots.checkpoint(), ships: self.ships, history: self.history }
    }

    fn save_into(&self, past: &mut Past) {
        self.shots.checkpoint_into(&mut past.shots);
        past.ships = self.ships;
        past.history = self.history;
    }

    fn rewind(&mut self, past: &Past) {
        self.shots.rewind(&past.shots).expect("it is this pool's own past");
        self.ships = past.ships;
        self.history = past.history;
    }

    fn step(&mut self, inputs: [Input; 2]) {
        let Self { shots, ships, history } = self;
        for (player, input) in inputs.into_iter().enumerate() {
            ships[player] = (ships[player] + input.steer).clamp(-100, 100);
            if input.fire {
                let (x, target) = (ships[player], 1 - player);
                let speed = 3 * (ships[target] - x).signum();
                shots.spawn(|shot| *shot = Shot { x, speed, target }).expect("a ring has room");
            }
        }
        let mut record = |bits: u64| *history = history.wrapping_mul(31).wrapping_add(bits);
        shots.retain(|handle, shot| {
            shot.x += shot.speed;
            let is_hit = (shot.x - ships[shot.target]).abs() < 3;
            if is_hit {
                record(handle.to_bits());
            }
            !is_hit
        });
        shots.advance(1, |handle, _| record(handle.to_bits()));
    }

    /// The same on every platform. `Hash` and `DefaultHasher` are not: they differ between x86 and wasm.
    fn checksum(&self) -> u32 {
        let state = (self.ships, self.history, &self.shots);
        crc32fast::hash(&postcard::to_stdvec(&state).expect("plain data serializes"))
    }
}

struct Peer {
    player: usize,
    world: World,
    /// The world as each of the last few frames began, in a ring.
    past: [Past; MOST_DELAY],
    /// The inputs that each frame was played with. The other player's may be a guess.
    played: Vec<[Input; 2]>,
    /// The frames for which the other player's input has arrived.
    confirmed: usize,
    rollbacks: usize,
    deepest: usize,
}

impl Peer {
    fn new(player: usize) -> Result<Self, PrefabError> {
        // A checkpoint has room for the sizes that its pool had reached, so these are taken full.
        let mut full = World::new()?;
        full.shots.spawn_batch(0..MOST_SHOTS, |_, _, _| {});
        let (world, past) = (World::new()?, std::array::from_fn(|_| full.to_past()));
        let played = Vec::with_capacity(FRAMES);
        Ok(Self { player, world, past, played, confirmed: 0, rollbacks: 0, deepest: 0 })
    }

    /// Plays the next frame, guessing that the other player does as before.
    fn play(&mut self, own: Input) {
        let mut inputs = self.played.last().copied().unwrap_or_default();
        inputs[self.player] = own;
        self.played.push(inputs);
        self.simulate(self.played.len() - 1);
    }

    fn simulate(&mut self, frame: usize) {
        self.world.save_into(&mut self.past[frame % MOST_DELAY]);
        self.world.step(self.played[frame]);
    }

    /// Takes the other player's next input.
    fn receive(&mut self, input: Input) {
        let (frame, other) = (self.confirmed, 1 - self.player);
        self.confirmed += 1;
        if self.played[frame][other] == input {
            return;
        }
        self.world.rewind(&self.past[frame % MOST_DELAY]);
        for later in frame..self.played.len() {
            self.played[later][other] = input;
            self.simulate(later);
        }
        self.rollbacks += 1;
        self.deepest = self.deepest.max(self.played.len() - frame);
    }
}

/// What both players do in each frame. They change their minds now and then.
fn script(rng: &mut Rng) -> Vec<[Input; 2]> {
    let mut inputs = [Input::default(); 2];
    let mut next = |_| {
        if rng.u8(..4) == 0 {
            inputs[rng.usize(..2)] = Input { steer: rng.i32(-2..=2), fire: rng.bool() };
        }
        inputs
    };
    (0..FRAMES).map(&mut next).collect()
}

/// Plays the script over a laggy link, and returns the number of calls that the allocator saw.
fn play(peers: &mut [Peer; 2], script: &[[Input; 2]], rng: &mut Rng) -> u64 {
    let allocations = allocation_counter::measure(|| {
        for (frame, inputs) in script.iter().enumerate() {
            for peer in &mut *peers {
                peer.play(inputs[peer.player]);
                // The link stalls at random, and catches up when it must.
                let in_flight = if frame + 1 == FRAMES {
                    0
                } else {
                    rng.usize(..3 * MOST_DELAY).min(MOST_DELAY - 1)
                };
                while peer.confirmed + in_flight <= frame {
                    peer.receive(script[peer.confirmed][1 - peer.player]);
                }
            }
        }
    });
    allocations.count_total
}

fn main() -> Result<(), PrefabError> {
    let (mut peers, mut rng) = ([Peer::new(0)?, Peer::new(1)?], Rng::with_seed(1));
    let allocations = play(&mut peers, &script(&mut rng), &mut rng);
    for Peer { player, world, rollbacks, deepest, .. } in &peers {
        println!(
            "peer {player}: checksum {:08x}, after {rollbacks} rollbacks of up to {deepest} frames",
            world.checksum()
        );
    }
    println!("allocations in play: {allocations}");
    Ok(())
}

#[test]
fn both_peers_end_as_a_game_with_no_lag_does_and_allocate_nothing() {
    for seed in 0..10 {
        let (mut peers, mut rng) =
            ([0, 1].map(|player| Peer::new(player).unwrap()), Rng::with_seed(seed));
        let (script, mut unlagged) = (script(&mut rng), World::new().unwrap());
        script.iter().for_each(|&inputs| unlagged.step(inputs));

        assert_eq!(play(&mut peers, &script, &mut rng), 0);
        assert_eq!(
            peers.map(|peer| (peer.world.checksum(), peer.deepest)),
            [(unlagged.checksum(), MOST_DELAY); 2]
        );
    }
}
