//! The workloads, written once over [`Store`].

use std::fmt;
use std::hint::black_box;
use std::ops::Range;

use slotmap::{DefaultKey, DenseSlotMap, SlotMap};
use spawnpool::{Arena, Pool};

use super::battle::{self, Style};
use super::hand_written::HandWritten;
use super::objects::{Birth, Object, Plain};
use super::pools::{Columns, Deadlines, ThreePrefabs};
use super::rounds::Job;
use super::stores::{AndSpares, Store};

#[derive(Clone, Copy, PartialEq)]
pub enum Workload {
    /// The frame of the module [`battle`], which plays it.
    Battle(Style),
    /// Spawn n/100, then one `retain` that moves every object and releases those whose time is up.
    Frame,
    /// The same with lives of 44, 74 or 104 frames, which the pool keeps as three prefabs' lifetimes.
    LifetimeFrame,
    /// `Frame`, with the pool keeping each life as a deadline.
    DeadlineFrame,
    /// The same, with the pool's objects in columns.
    ColumnFrame,
    /// Spawn n one at a time, then release all.
    Burst,
    /// The same, with each store's way of spawning many.
    BatchBurst,
    /// In a full store, release 100 scattered objects and spawn 100.
    Churn,
    /// The same, with three prefabs and a hook in the pool.
    PrefabChurn,
    /// Random look-ups.
    Get,
    /// Move every live object in a `for` loop, with this percentage of slots live at random.
    For(u32),
    /// The same with `for_each`.
    ForEach(u32),
}

use Workload::{
    BatchBurst, Battle, Burst, Churn, ColumnFrame, DeadlineFrame, For, ForEach, Frame, Get,
    LifetimeFrame, PrefabChurn,
};

pub const HEADLINE: &[Workload] = &[
    Battle(Style::ForEachMut),
    Battle(Style::For),
    LifetimeFrame,
    Frame,
    Burst,
    Churn,
    Get,
    For(50),
];
pub const ALL: &[Workload] = &[
    Battle(Style::ForEachMut),
    Battle(Style::For),
    LifetimeFrame,
    DeadlineFrame,
    Frame,
    Burst,
    BatchBurst,
    Churn,
    PrefabChurn,
    Get,
    For(100),
    For(99),
    For(50),
    For(10),
    ForEach(100),
    ForEach(50),
    ForEach(10),
];

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Battle(Style::For) => f.write_str("battle for"),
            Battle(Style::ForEachMut) => f.write_str("battle for_each_mut"),
            Battle(Style::Nanos) => f.write_str("battle nanoseconds"),
            Battle(Style::Columns) => f.write_str("battle columns"),
            Frame => f.write_str("frame"),
            LifetimeFrame => f.write_str("lifetime frame"),
            DeadlineFrame => f.write_str("deadline frame"),
            ColumnFrame => f.write_str("column frame"),
            BatchBurst => f.write_str("batch burst"),
            PrefabChurn => f.write_str("prefab churn"),
            Burst => f.write_str("burst"),
            Churn => f.write_str("churn"),
            Get => f.write_str("get"),
            For(percent) => write!(f, "for {percent}%"),
            ForEach(percent) => write!(f, "for_each {percent}%"),
        }
    }
}

pub type Contender = (&'static str, Box<dyn Fn(usize) -> Box<dyn Job>>);

/// `Pool` comes first, with the options that `workload` gives it.
pub fn contenders<O: Object>(workload: Workload) -> Vec<Contender> {
    fn contender<S: Store>(workload: Workload) -> Contender {
        (S::NAME, Box::new(move |size| workload.on(S::sized(size), size)))
    }
    let pool = match workload {
        Battle(style) => {
            let all = battle::contenders::<O>(style).into_iter();
            return all.map(|(name, set_up)| (name, Box::new(set_up) as _)).collect();
        }
        LifetimeFrame => contender::<ThreePrefabs<O, true>>(workload),
        PrefabChurn => contender::<ThreePrefabs<O, false>>(workload),
        DeadlineFrame => contender::<Deadlines<O>>(workload),
        ColumnFrame => ("Pool", Box::new(ColumnFrames::set_up) as _),
        _ => contender::<Pool<O>>(workload),
    };
    let mut contenders = vec![
        pool,
        contender::<Arena<O>>(workload),
        contender::<SlotMap<DefaultKey, O>>(workload),
        contender::<DenseSlotMap<DefaultKey, O>>(workload),
        contender::<thunderdome::Arena<O>>(workload),
        contender::<HandWritten<O>>(workload),
        contender::<Vec<O>>(workload),
    ];
    if O::OWNS_BUFFERS {
        contenders.push(contender::<AndSpares<SlotMap<DefaultKey, O>, O>>(workload));
        contenders.push(contender::<AndSpares<DenseSlotMap<DefaultKey, O>, O>>(workload));
    }
    contenders
}

const BATCH: usize = 100;

/// The frames that it takes an empty store to reach its steady state, twice over.
const WARM_UP: usize = 240;

/// The ids of the next frame's spawns.
fn next_ids(next_id: &mut u32, size: usize) -> Range<u32> {
    *next_id += (size / 100) as u32;
    *next_id - (size / 100) as u32..*next_id
}

pub struct ColumnFrames {
    columns: Columns,
    size: usize,
    next_id: u32,
}

impl ColumnFrames {
    pub fn set_up(size: usize) -> Box<dyn Job> {
        let mut job = Self { columns: Columns::sized(size), size, next_id: 0 };
        (0..WARM_UP).for_each(|_| _ = job.run());
        Box::new(job)
    }
}

impl Job for ColumnFrames {
    fn run(&mut self) -> usize {
        self.next_id %= u32::MAX / 2;
        self.columns.play_frame(next_ids(&mut self.next_id, self.size).map(Birth::of));
        self.size / 100 * 74
    }

    fn digest(&mut self) -> Option<u64> {
        Some(self.columns.digest())
    }
}

struct Running<S: Store> {
    workload: Workload,
    store: S,
    size: usize,
    keys: Vec<S::Key>,
    /// The positions in `keys`, shuffled.
    scattered: Vec<u32>,
    next_id: u32,
    live: usize,
}

impl Workload {
    pub fn on<S: Store>(self, store: S, size: usize) -> Box<dyn Job> {
        let mut scattered: Vec<u32> = (0..size as u32).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut scattered);
        let mut job = Running {
            workload: self,
            store,
            size,
            keys: Vec::new(),
            scattered,
            next_id: 0,
            live: size,
        };
        job.set_up();
        Box::new(job)
    }
}

impl<S: Store> Running<S> {
    fn set_up(&mut self) {
        let count = match self.workload {
            Frame => self.size / 100 * 74,
            LifetimeFrame | DeadlineFrame | ColumnFrame => 0,
            _ => self.size,
        };
        self.next_id = count as u32;
        self.keys = (0..self.next_id).map(|id| self.store.spawn(Birth::of(id))).collect();
        let scattered = &self.scattered;
        match self.workload {
            Frame => {
                // Begin near the steady state, with lives partly spent, and play on into it.
                for body in self.store.bodies() {
                    body.frames_left = 1 + scattered[body.id as usize] % body.frames_left;
                }
                for _ in 0..(12_000_000 / self.size).min(120) {
                    self.frame(Birth::of);
                }
            }
            LifetimeFrame | DeadlineFrame | ColumnFrame => {
                (0..WARM_UP).for_each(|_| _ = self.run())
            }
            Burst | BatchBurst => self.store.release_all(),
            Churn | PrefabChurn | Battle(_) => {}
            Get => {
                self.keys = scattered.iter().map(|&position| self.keys[position as usize]).collect()
            }
            For(percent) | ForEach(percent) => {
                self.store.retain(|body| scattered[body.id as usize] % 100 < percent);
                self.live = self.store.bodies().count();
            }
        }
    }

    #[inline(never)]
    fn frame(&mut self, birth: impl Fn(u32) -> Birth) -> usize {
        for id in next_ids(&mut self.next_id, self.size) {
            self.store.spawn(birth(id));
        }
        self.store.play_frame();
        self.size / 100 * 74
    }

    #[inline(never)]
    fn burst(&mut self) -> usize {
        for (key, id) in self.keys.iter_mut().zip(0..) {
            *key = self.store.spawn(Birth::of(id));
        }
        black_box(&mut self.store).release_all();
        self.size
    }

    #[inline(never)]
    fn batch_burst(&mut self) -> usize {
        let mut keys = self.keys.iter_mut();
        let keep = move |key| keys.next().into_iter().for_each(|kept| *kept = key);
        self.store.spawn_batch((0..self.size as u32).map(Birth::of), keep);
        black_box(&mut self.store).release_all();
        self.size
    }

    #[inline(never)]
    fn churn(&mut self) -> usize {
        let count = self.size.min(100_000);
        let (first, keys) = (self.next_id as usize % self.size, &mut self.keys[..]);
        for batch in self.scattered[first..][..count].chunks(BATCH) {
            for &position in batch {
                self.store.release(keys[position as usize]);
            }
            for (&position, id) in batch.iter().zip(self.next_id..) {
                let key = self.store.spawn(Birth::of(id));
                if S::HAS_HANDLES {
                    keys[position as usize] = key;
                }
            }
            self.next_id += BATCH as u32;
        }
        count
    }

    #[inline(never)]
    fn get(&mut self) -> usize {
        black_box(self.store.sum_ids(&self.keys));
        self.size
    }

    #[inline(never)]
    fn for_loop(&mut self) -> usize {
        for body in self.store.bodies() {
            body.advance();
        }
        self.live
    }

    #[inline(never)]
    fn for_each(&mut self) -> usize {
        self.store.bodies().for_each(Plain::advance);
        self.live
    }
}

impl<S: Store> Job for Running<S> {
    fn run(&mut self) -> usize {
        // Keeps ids far from overflow in a long run, and their place in `scattered` as it is.
        if self.next_id > u32::MAX / 2 {
            self.next_id %= self.size as u32;
        }
        match self.workload {
            Frame | DeadlineFrame | ColumnFrame => self.frame(Birth::of),
            Battle(_) => unreachable!("a battle has contenders of its own"),
            LifetimeFrame => self.frame(Birth::in_game),
            Burst => self.burst(),
            BatchBurst => self.batch_burst(),
            Churn | PrefabChurn => self.churn(),
            Get => self.get(),
            For(_) => self.for_loop(),
            ForEach(_) => self.for_each(),
        }
    }

    fn digest(&mut self) -> Option<u64> {
        // Churn picks its victims by handle, so a store without handles picks others.
        let comparable = S::HAS_HANDLES || !matches!(self.workload, Churn | PrefabChurn);
        comparable.then(|| self.store.bodies().map(|body| Plain::digest_of(body.position)).sum())
    }
}
