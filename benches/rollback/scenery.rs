//! A world of which 85% never changes, with that part in the checkpoints and with it left out.

use std::hint::black_box;
use std::time::Duration;

use spawnpool::Pool;
use support::rounds::{Job, figure, interleave};
use support::table::Results;

type Body = [f32; 8];

fn bodies(count: usize) -> Pool<Body> {
    let mut pool = Pool::with_capacity(count);
    pool.spawn_batch(0..count, |_, body, number| *body = [number as f32; 8]);
    pool
}

/// Each frame takes a checkpoint, moves the units and takes a checksum. Every third also rewinds by one.
fn frames(size: usize, keeps_walls: bool) -> Box<dyn Job> {
    let mut pools = [bodies(size * 15 / 100), bodies(size * 85 / 100)];
    let kept = 1 + usize::from(keeps_walls);
    let mut ring = vec![pools.each_ref().map(Pool::checkpoint); 8];
    let mut frame = 0;
    Box::new(move || {
        for replays in [false, false, true, false] {
            frame += usize::from(!replays);
            for (pool, saved) in pools.iter_mut().zip(&mut ring[frame % 8]).take(kept) {
                if replays {
                    pool.rewind(saved).unwrap();
                } else {
                    black_box(pool.checksum().unwrap());
                }
                pool.checkpoint_into(saved);
            }
            pools[0].for_each_mut(|_, unit| (0..3).for_each(|axis| unit[axis] += unit[axis + 3]));
        }
        3
    })
}

pub fn compare(results: &mut Results) {
    println!(
        "\n### With 85% static\n\n| objects | ns a frame | with it left out | speed |\n|---|--:|--:|--:|"
    );
    for size in [1_000, 20_000] {
        let mut jobs = [true, false].map(|keeps_walls| frames(size, keeps_walls));
        let times = interleave(&mut jobs, Duration::from_secs(1), true);
        let ratios = Vec::from_iter(times.iter().map(|own| own.speed_over(&times[0])));
        results.record(
            &format!("{size} scenery"),
            &["in the checkpoints", "left out"],
            &times,
            &ratios,
        );
        println!(
            "| {size} | {} |",
            [times[0].nanos(), times[1].nanos(), ratios[1]].map(figure).join(" | ")
        );
    }
}
