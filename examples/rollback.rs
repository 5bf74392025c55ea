//! Two peers whose inputs arrive up to 8 frames late. Each plays on with a guess, and rolls back
//! when the guess was wrong. They compare a checksum of each confirmed frame.

use std::error::Error;

use clap::Parser;
use fastrand::Rng;
use serde::{Deserialize, Serialize};
use spawnpool::{Checkpoint, Pool, Prefab, PrefabError, WhenFull, checksum};

/// Plays a game with rollback on two peers, and checks that they agree.
#[derive(Parser)]
struct Options {
    /// Plant one wrong field on one peer, and find it
    #[arg(long)]
    desync: bool,
}

const FRAMES: usize = 1000;
const MOST_SHOTS: usize = 32;
const MOST_DELAY: usize = 8;
/// The states that a peer keeps: enough to roll back, and to compare a frame that both have confirmed.
const RING: usize = MOST_DELAY + 1;
const FAULTY_FRAME: usize = 600;

#[derive(Clone, Copy, Default, PartialEq)]
struct Input {
    steer: i32,
    fire: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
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
#[derive(Serialize, Deserialize)]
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
}

impl Past {
    /// It covers the game's own state too.
    fn checksum(&self) -> u64 {
        let shots = self.shots.checksum().expect("a shot is plain data");
        checksum(&(shots, self.ships, self.history)).expect("these are plain data")
    }
}

struct Peer {
    player: usize,
    world: World,
    /// The world as each of the last few frames began, in a ring.
    past: [Past; RING],
    /// The inputs that each frame was played with. The other player's may be a guess.
    played: Vec<[Input; 2]>,
    /// The frames for which the other player's input has arrived.
    confirmed: usize,
    /// Whether it gets one field wrong in `FAULTY_FRAME`.
    is_faulty: bool,
    rollbacks: usize,
    deepest: usize,
}

impl Peer {
    fn new(player: usize, is_faulty: bool) -> Result<Self, PrefabError> {
        // A checkpoint has room for the sizes that its pool had reached, so these are taken full.
        let mut full = World::new()?;
        full.shots.spawn_batch(0..MOST_SHOTS, |_, _, _| {});
        let (world, past) = (World::new()?, std::array::from_fn(|_| full.to_past()));
        let played = Vec::with_capacity(FRAMES);
        Ok(Self { player, world, past, played, confirmed: 0, is_faulty, rollbacks: 0, deepest: 0 })
    }

    /// Plays the next frame, guessing that the other player does as before.
    fn play(&mut self, own: Input) {
        let mut inputs = self.played.last().copied().unwrap_or_default();
        inputs[self.player] = own;
        self.played.push(inputs);
        self.simulate(self.played.len() - 1);
    }

    fn simulate(&mut self, frame: usize) {
        self.world.save_into(&mut self.past[frame % RING]);
        self.world.step(self.played[frame]);
        if self.is_faulty && frame == FAULTY_FRAME {
            self.world.shots.values_mut().take(1).for_each(|shot| shot.speed += 1);
        }
    }

    /// Takes the other player's next input.
    fn receive(&mut self, input: Input) {
        let (frame, other) = (self.confirmed, 1 - self.player);
        self.confirmed += 1;
        if self.played[frame][other] == input {
            return;
        }
        self.world.rewind(&self.past[frame % RING]);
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

/// Plays the script over a laggy link. Stops at the first frame that the peers began differently.
fn play(peers: &mut [Peer; 2], script: &[[Input; 2]], rng: &mut Rng) -> Option<usize> {
    let mut compared = 0;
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
        // A predicted frame may differ and be right, so only confirmed ones are compared.
        while peers.iter().all(|peer| compared < peer.confirmed) {
            let [ours, theirs] = peers.each_ref().map(|peer| peer.past[compared % RING].checksum());
            if ours != theirs {
                return Some(compared);
            }
            compared += 1;
        }
    }
    None
}

/// Says what the peers disagree on. The second one sends its state as bytes.
fn explain(peers: &[Peer; 2], frame: usize) -> Result<Vec<String>, Box<dyn Error>> {
    let ours = &peers[0].past[frame % RING];
    let theirs: Past = postcard::from_bytes(&postcard::to_stdvec(&peers[1].past[frame % RING])?)?;
    let mut lines = vec![format!("desync as frame {frame} began")];
    for difference in ours.shots.differences(&theirs.shots)? {
        lines.push(difference.to_string());
        if let Some(shot) = difference.handle().and_then(|handle| handle.downcast()) {
            lines.push(format!("  here:  {:?}", ours.shots.get(shot)));
            lines.push(format!("  there: {:?}", theirs.shots.get(shot)));
        }
    }
    Ok(lines)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut peers = [Peer::new(0, false)?, Peer::new(1, Options::parse().desync)?];
    let mut rng = Rng::with_seed(1);
    let script = script(&mut rng);
    let mut desync = None;
    let allocations = allocation_counter::measure(|| desync = play(&mut peers, &script, &mut rng));
    if let Some(frame) = desync {
        println!("{}", explain(&peers, frame)?.join("\n"));
        return Ok(());
    }
    for Peer { player, world, rollbacks, deepest, .. } in &peers {
        let checksum = world.to_past().checksum();
        println!(
            "peer {player}: checksum {checksum:016x}, after {rollbacks} rollbacks of up to {deepest} frames"
        );
    }
    println!("allocations in play: {}", allocations.count_total);
    Ok(())
}

#[test]
fn both_peers_end_as_a_game_with_no_lag_does_and_allocate_nothing() {
    for seed in 0..10 {
        let mut peers = [0, 1].map(|player| Peer::new(player, false).unwrap());
        let mut rng = Rng::with_seed(seed);
        let (script, mut unlagged) = (script(&mut rng), World::new().unwrap());
        script.iter().for_each(|&inputs| unlagged.step(inputs));

        let allocations =
            allocation_counter::measure(|| assert_eq!(play(&mut peers, &script, &mut rng), None));
        assert_eq!(allocations.count_total, 0);
        assert_eq!(
            peers.map(|peer| (peer.world.to_past().checksum(), peer.deepest)),
            [(unlagged.to_past().checksum(), MOST_DELAY); 2]
        );
    }
}

#[test]
fn a_planted_fault_is_traced_to_its_frame_its_object_and_both_values() {
    let mut peers = [0, 1].map(|player| Peer::new(player, player == 1).unwrap());
    let mut rng = Rng::with_seed(1);
    let frame = play(&mut peers, &script(&mut rng), &mut rng).unwrap();
    assert_eq!(
        explain(&peers, frame).unwrap(),
        [
            "desync as frame 601 began",
            r#""shot" 0v3622616873: its value differs"#,
            "  here:  Some(Shot { x: -70, speed: 3, target: 0 })",
            "  there: Some(Shot { x: -70, speed: 4, target: 0 })"
        ]
    );
}
