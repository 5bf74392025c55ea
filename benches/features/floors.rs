//! The same work, stripped: the most that any pool of this layout could gain.

use std::hint::black_box;

use slotmap::{DefaultKey, SlotMap};
use spawnpool::Pool;
use support::inserts;
use support::objects::{Birth, Object, Owning, Plain};
use support::pools::{Deadlines, ThreePrefabs};
use support::stores::Store;
use support::stripped::Stripped;
use support::table::Results;
use support::workloads::{ColumnFrames, Job, Workload};

use crate::{SIZE, job, table};

pub fn floors(results: &mut Results) {
    fn beside<O: Object>(
        results: &mut Results,
        title: &str,
        workload: Workload,
        bare: Box<dyn Job>,
    ) {
        let slotmap = workload.on(SlotMap::<DefaultKey, O>::sized(SIZE), SIZE);
        let pool = workload.on(Pool::<O>::sized(SIZE), SIZE);
        table(
            results,
            title,
            "an object",
            [("no container", bare), ("`Pool`", pool), ("`SlotMap`", slotmap)],
        );
    }
    let mut objects: Vec<_> = (0..SIZE).map(|_| Owning::spare()).collect();
    let refill = move || {
        black_box(&mut objects)
            .iter_mut()
            .zip(0..)
            .for_each(|(object, id)| object.refill(Birth::of(id)));
        SIZE
    };
    beside::<Owning>(
        results,
        "Owning burst, beside refilling a slice",
        Workload::Burst,
        job(refill),
    );

    let mut objects: Vec<_> =
        (0..SIZE as u32 / 100 * 74).map(Birth::of).map(Owning::fresh).collect();
    let mut play = move || {
        for object in black_box(&mut objects[..]) {
            if !object.body_mut().play_frame() {
                object.refill(Birth::of(object.body().id.wrapping_add(1)));
            }
        }
        objects.len()
    };
    (0..1_000).for_each(|_| _ = play()); // spreads the deaths evenly over the frames
    beside::<Owning>(
        results,
        "Owning frame, beside refilling objects where they die",
        Workload::Frame,
        job(play),
    );

    let mut bodies: Vec<_> = (0..SIZE as u32).map(Birth::of).map(Plain::fresh).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let live: Vec<u32> = (0..SIZE as u32).filter(|_| rng.bool()).collect();
    let advance = move || {
        let bodies = black_box(&mut bodies[..]);
        live.iter().for_each(|&index| bodies[index as usize].advance());
        live.len()
    };
    beside::<Plain>(
        results,
        "Half-full plain pass, beside a ready list of indices",
        Workload::For(50),
        job(advance),
    );

    churn(results);
    plain_burst(results);
    timed_frames(results);
    new_arena(results);
}

fn on<S: Store>(workload: Workload) -> Box<dyn Job> {
    workload.on(S::sized(SIZE), SIZE)
}

fn churn(results: &mut Results) {
    let rows = [
        ("`SlotMap`", on::<SlotMap<DefaultKey, Plain>>(Workload::Churn)),
        ("the arrays alone", on::<Stripped>(Workload::Churn)),
        ("`Pool`", on::<Pool<Plain>>(Workload::Churn)),
        ("three prefabs and a hook", on::<ThreePrefabs<Plain, false>>(Workload::Churn)),
    ];
    table(results, "Plain churn, beside a pool's arrays alone", "an object", rows);
}

fn plain_burst(results: &mut Results) {
    let rows = [
        ("`SlotMap`", on::<SlotMap<DefaultKey, Plain>>(Workload::Burst)),
        ("the arrays alone", on::<Stripped>(Workload::Burst)),
        ("`Pool`", on::<Pool<Plain>>(Workload::Burst)),
    ];
    table(results, "Plain burst, beside a pool's arrays alone", "an object", rows);
}

fn timed_frames(results: &mut Results) {
    const LIVE: usize = SIZE / 100 * 74;
    let mut bodies = vec![Plain::default(); LIVE];
    let move_bodies = job(move || {
        black_box(&mut bodies).iter_mut().for_each(Plain::advance);
        LIVE
    });
    let (mut positions, speeds) = (vec![0.0_f32; 3 * LIVE], vec![1.0; 3 * LIVE]);
    let move_columns = job(move || {
        let columns = black_box(&mut positions).iter_mut().zip(black_box(&speeds));
        columns.for_each(|(position, speed)| *position += speed);
        LIVE
    });
    let rows = [
        ("`SlotMap`", on::<SlotMap<DefaultKey, Plain>>(Workload::DeadlineFrame)),
        ("moving a slice, with no spawn or release", move_bodies),
        ("deadline frame", on::<Deadlines<Plain>>(Workload::DeadlineFrame)),
        ("moving columns, with no spawn or release", move_columns),
        ("column frame", ColumnFrames::set_up(Workload::ColumnFrame, SIZE)),
    ];
    table(results, "Frames with deadlines, beside their passes alone", "an object", rows);
}

fn new_arena(results: &mut Results) {
    let arrays = job(|| {
        let (mut cells, mut generations, mut free) = (Vec::new(), Vec::new(), Vec::new());
        for number in 0..inserts::COUNT {
            cells.push((1_u32, number));
            generations.push(1_u32);
            free.push(0_u32);
        }
        black_box((cells, generations, free));
        inserts::COUNT
    });
    let mut contenders = inserts::contenders(false).into_iter().map(|(_, job)| job);
    let (arena, slotmap) = (contenders.next().unwrap(), contenders.next().unwrap());
    let rows = [("`SlotMap`", slotmap), ("pushing on three `Vec`s", arrays), ("`Arena`", arena)];
    table(results, "Inserts into a new arena, beside its arrays alone", "an insert", rows);
}
