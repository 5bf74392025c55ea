//! ggrs's `SyncTestSession` rolls back every frame, and compares the checksums of the two plays.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ggrs::{Config, GgrsError, GgrsRequest, SessionBuilder};
use serde::{Deserialize, Serialize};
use spawnpool::{Handle, MultiCheckpoint, MultiPool, Prefab, Skip, WhenFull};

const FRAMES: u64 = 300;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Ship {
    trail: Vec<u8>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Shot {
    target: Handle<Ship>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Smoke(u8);

struct Sound;

type Archetypes = (Ship, Shot, Smoke, Skip<Sound>);

#[derive(Clone, Serialize, Deserialize)]
struct State {
    frame: u64,
    pools: MultiCheckpoint<Archetypes>,
}

struct Session;

impl Config for Session {
    type Input = u8;
    type State = State;
    type Address = ();
}

struct Game {
    frame: u64,
    pools: MultiPool,
}

impl Game {
    fn step(&mut self, inputs: impl Iterator<Item = u8>) {
        let pools = &mut self.pools;
        let (ship, shot) =
            (pools.prefab::<Ship>("ship").unwrap(), pools.prefab::<Shot>("shot").unwrap());
        for input in inputs {
            let target = pools.spawn(ship, |ship| ship.trail.resize(usize::from(input % 4), input));
            let target = target.unwrap();
            pools.pool_mut().unwrap().expire_after(target, u64::from(input % 16)).unwrap();
            pools.spawn(shot, |shot| shot.target = target).unwrap();
            pools[target].trail.fill(input);
        }
        // Smoke is first registered in a frame that is rolled back.
        pools.advance_with(1, |pools, expired| {
            let Some(shot) = expired.downcast::<Shot>() else { return };
            if pools.release(pools[shot].target).is_ok() {
                let make = |name: &str| Prefab::new(name, Smoke::default).prewarm(3).lifetime(9);
                let smoke = pools.get_or_register("smoke", make).unwrap();
                pools.spawn(smoke, |smoke| smoke.0 = shot.index() as u8).unwrap();
            }
        });
        self.frame += 1;
    }
}

/// Returns the objects built and destroyed. `meddle` runs after each frame.
fn sync_test(mut meddle: impl FnMut(&mut MultiPool)) -> Result<[u64; 2], GgrsError> {
    let [built, destroyed] = [(); 2].map(|()| Arc::new(AtomicU64::new(0)));
    let (on_build, on_destroy) = (built.clone(), destroyed.clone());
    let ship = Prefab::new("ship", move || (on_build.fetch_add(1, Relaxed), Ship::default()).1)
        .on_destroy(move |_| _ = on_destroy.fetch_add(1, Relaxed));
    let mut game = Game { frame: 0, pools: MultiPool::new() };
    game.pools.register(ship.grow_by(3)).unwrap();
    game.pools
        .register(Prefab::new("shot", Shot::default).limit(13, WhenFull::RecycleOldest).lifetime(6))
        .unwrap();
    game.pools.register(Prefab::new("sound", || Sound)).unwrap();

    let mut session =
        SessionBuilder::<Session>::new().with_check_distance(7).start_synctest_session()?;
    let mut rng = fastrand::Rng::with_seed(1);
    while game.frame < FRAMES {
        (0..2).try_for_each(|player| session.add_local_input(player, rng.u8(..)))?;
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let state =
                        State { frame: game.frame, pools: game.pools.checkpoint().unwrap() };
                    let checksum =
                        spawnpool::checksum(&(state.frame, state.pools.checksum().unwrap()))
                            .unwrap();
                    cell.save(frame, Some(state), Some(checksum.into()));
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    let state = cell.load().unwrap();
                    game.pools.rewind(&state.pools).unwrap();
                    game.frame = state.frame;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    game.step(inputs.into_iter().map(|(input, _)| input));
                    meddle(&mut game.pools);
                }
            }
        }
    }
    assert!(game.pools.pool::<Smoke>().is_some_and(|smoke| smoke.stats().peak > 3));
    assert_eq!(destroyed.load(Relaxed), 0);
    drop((session, game));
    Ok([built.load(Relaxed), destroyed.load(Relaxed)])
}

#[test]
fn every_rollback_replays_to_the_same_checksum_and_each_object_is_destroyed_once() {
    let [built, destroyed] = sync_test(|_| {}).unwrap();
    assert!(built == destroyed && (1..40).contains(&built), "{built} and {destroyed}");
}

#[test]
fn a_difference_in_the_bookkeeping_alone_is_a_desync() {
    let mut frames = 0;
    let outcome = sync_test(|pools| {
        frames += 1;
        if frames == 500 {
            let shots = pools.pool_mut::<Shot>().unwrap();
            let oldest =
                shots.oldest_first(shots.prefab("shot").unwrap()).unwrap().next().unwrap().0;
            shots.suspend(oldest).and_then(|()| shots.resume(oldest)).unwrap();
        }
    });
    assert!(matches!(outcome, Err(GgrsError::MismatchedChecksum { .. })));
}
