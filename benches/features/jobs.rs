//! A frame in which one object in 50 is replaced, by one thread directly or by jobs through queues.

use rayon::prelude::*;
use spawnpool::{Pool, Queue};
use support::objects::{Birth, Object, Plain};
use support::rounds::Job;
use support::stores::Store;
use support::table::Results;

use super::{SIZE, filled, job, table};

const JOBS: usize = 8;
const SHARE: usize = SIZE / JOBS / 25;

/// Takes `steps` of a random walk, and returns whether the object is to be replaced.
fn think(body: &mut Plain, steps: usize) -> bool {
    let mut rng = fastrand::Rng::with_seed(body.id.into());
    body.id = (0..steps).fold(body.id, |id, _| id.rotate_left(5) ^ rng.u32(..)).wrapping_add(1);
    body.id % 50 == 0
}

fn direct(steps: usize) -> Box<dyn Job> {
    let (mut pool, mut ids) = (filled(Pool::<Plain>::sized(SIZE), SIZE), Vec::with_capacity(SIZE));
    job(move || {
        pool.retain(|_, body| {
            let is_replaced = think(body, steps);
            ids.extend(is_replaced.then_some(body.id));
            !is_replaced
        });
        pool.spawn_batch(ids.drain(..), |_, body, id| body.refill(Birth::of(id)));
        pool.len()
    })
}

fn queued(steps: usize, threads: usize) -> Box<dyn Job> {
    let workers = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let mut pool = filled(Pool::<Plain>::sized(SIZE), SIZE);
    let prefab = pool.prefabs().next().unwrap().0;
    let mut queues = [(); JOBS].map(|()| Queue::new(prefab, SHARE, SHARE));
    let mut frame = move || {
        pool.open_queues(&mut queues).unwrap();
        let mut parts = pool.split_mut(JOBS);
        let chunks = [(); JOBS].map(move |()| parts.next().unwrap());
        (chunks, &mut queues).into_par_iter().for_each(|(chunk, queue)| {
            for (handle, body) in chunk {
                if think(body, steps) {
                    queue.release(handle).unwrap();
                    queue.spawn(body.id).unwrap();
                }
            }
        });
        pool.apply_queues(&mut queues, |_, body, id| body.refill(Birth::of(id))).unwrap();
        pool.len()
    };
    job(move || workers.install(&mut frame))
}

/// What the machine gives: the same work on a `Vec`, with nothing replaced.
fn floor(steps: usize, threads: usize) -> Box<dyn Job> {
    let workers = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let mut bodies = Vec::from_iter((0..SIZE as u32).map(|id| Plain { id, ..Plain::default() }));
    job(move || {
        let pass = |chunk: &mut [Plain]| chunk.iter_mut().for_each(|body| _ = think(body, steps));
        workers.install(|| bodies.par_chunks_mut(SIZE / JOBS).for_each(pass));
        bodies.len()
    })
}

pub fn jobs(results: &mut Results) {
    for steps in [32, 1] {
        let rows = [
            ("queues, 1 thread", queued(steps, 1)),
            ("queues, 2 threads", queued(steps, 2)),
            ("`retain` and `spawn_batch`, 1 thread", direct(steps)),
            ("the pass alone on a `Vec`, 1 thread", floor(steps, 1)),
            ("the pass alone on a `Vec`, 2 threads", floor(steps, 2)),
        ];
        let title = format!("Jobs that draw {steps} random numbers for each object");
        table(results, &title, "an object", rows);
    }
}
