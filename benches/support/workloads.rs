//! The workloads, written once over [`Store`].

use std::collections::VecDeque;
use std::fmt;
use std::hint::black_box;

use slotmap::{DefaultKey, DenseSlotMap, SlotMap};
use spawnpool::{Arena, Pool};

use super::objects::{Object, Plain};
use super::stores::{Boxed, Fresh, HandWritten, Hecs, List, Opool, Store};

#[derive(Clone, Copy, PartialEq)]
pub enum Workload {
    /// Spawn n/100, then one `retain` that moves every object and releases those whose time is up.
    Frame,
    /// Spawn n, then release all.
    Burst,
    /// In a full store, release 100 scattered objects and spawn 100.
    Churn,
    /// Random look-ups.
    Get,
    /// Move every live object in a `for` loop, with this percentage of slots live at random.
    For(u32),
    /// The same with `for_each`.
    ForEach(u32),
}

use Workload::{Burst, Churn, For, ForEach, Frame, Get};

pub const HEADLINE: &[Workload] = &[Frame, Burst, Churn, Get, For(50)];
pub const ALL: &[Workload] =
    &[Frame, Burst, Churn, Get, For(100), For(50), For(10), ForEach(100), ForEach(50), ForEach(10)];

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Frame => f.write_str("frame"),
            Burst => f.write_str("burst"),
            Churn => f.write_str("churn"),
            Get => f.write_str("get"),
            For(percent) => write!(f, "for {percent}%"),
            ForEach(percent) => write!(f, "for_each {percent}%"),
        }
    }
}

/// A store that is set up for a workload.
pub trait Job {
    /// Does one unit of work, and returns the number of objects that it handled.
    fn run(&mut self) -> usize;

    /// A digest of the live objects, by which stores are shown to do the same work.
    fn digest(&mut self) -> Option<u64> {
        None
    }
}

impl<F: FnMut() -> usize> Job for F {
    fn run(&mut self) -> usize {
        self()
    }
}

pub type Contender = (&'static str, fn(Workload, usize) -> Box<dyn Job>);

pub fn contenders<O: Object>() -> [Contender; 12] {
    fn contender<S: Store>() -> Contender {
        (S::NAME, |workload, size| workload.on(S::sized(size), size))
    }
    [
        contender::<Pool<O>>(),
        contender::<Arena<O>>(),
        contender::<SlotMap<DefaultKey, O>>(),
        contender::<DenseSlotMap<DefaultKey, O>>(),
        contender::<thunderdome::Arena<O>>(),
        contender::<Hecs<O>>(),
        contender::<HandWritten<O>>(),
        contender::<slab::Slab<O>>(),
        contender::<List<Fresh<O>>>(),
        contender::<List<Boxed<O>>>(),
        contender::<List<VecDeque<O>>>(),
        contender::<List<Opool<O>>>(),
    ]
}

const BATCH: usize = 100;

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
        let count = if self.workload == Frame { self.size / 100 * 74 } else { self.size };
        self.next_id = count as u32;
        self.keys = (0..self.next_id).map(|id| self.store.spawn(id)).collect();
        let scattered = &self.scattered;
        match self.workload {
            Frame => {
                // Begin near the steady state, with lives partly spent, and play on into it.
                for body in self.store.bodies() {
                    body.frames_left = 1 + scattered[body.id as usize] % body.frames_left;
                }
                for _ in 0..(12_000_000 / self.size).min(120) {
                    self.frame();
                }
            }
            Burst => self.store.release_all(),
            Churn => {}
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
    fn frame(&mut self) -> usize {
        let first = self.next_id;
        self.next_id += (self.size / 100) as u32;
        for id in first..self.next_id {
            self.store.spawn(id);
        }
        self.store.retain(Plain::play_frame);
        self.size / 100 * 74
    }

    #[inline(never)]
    fn burst(&mut self) -> usize {
        for (key, id) in self.keys.iter_mut().zip(0..) {
            *key = self.store.spawn(id);
        }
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
                let key = self.store.spawn(id);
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
            Frame => self.frame(),
            Burst => self.burst(),
            Churn => self.churn(),
            Get => self.get(),
            For(_) => self.for_loop(),
            ForEach(_) => self.for_each(),
        }
    }

    fn digest(&mut self) -> Option<u64> {
        // Churn picks its victims by handle, so a store without handles picks others.
        let comparable = S::HAS_HANDLES || self.workload != Churn;
        comparable.then(|| {
            self.store.bodies().map(|body| u64::from(body.id) + u64::from(body.frames_left)).sum()
        })
    }
}
