//! What a run is made of: the prefabs that it may register, and the operations that it plays.

use arbitrary::{Arbitrary, Unstructured};
use spawnpool::{Cause, Policy, Prefab, WhenFull};

use super::probe::{Hook, Probe, log};

pub const NAMES: [&str; 5] = ["goblin", "arrow", "orc", "火", ""];

/// A prefab's name, or the one that is special.
pub fn restart_name(number: u8) -> &'static str {
    NAMES.get(usize::from(number) % (NAMES.len() + 1)).unwrap_or(&spawnpool::SHORT_HANDLES)
}

/// Prefab 0 is registered from the start.
#[derive(Arbitrary, Clone, Debug)]
pub struct Setup {
    /// Keeps the run to one prefab with no hook, limit, timer or events.
    #[arbitrary(with = rarely)]
    pub no_options: bool,
    pub recipes: [Recipe; NAMES.len()],
}

impl Setup {
    pub fn recipe(&self, prefab: usize) -> Recipe {
        let recipe = self.recipes[prefab];
        if self.no_options { Recipe { options: Options::default(), ..recipe } } else { recipe }
    }
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Recipe {
    prewarm: Count,
    grow_by: u8,
    limit: Count,
    lifetime: u8,
    options: Options,
}

/// Most are mostly off, so that each is also tried alone.
#[derive(Arbitrary, Clone, Copy, Debug, Default)]
struct Options {
    #[arbitrary(with = rarely)]
    on_spawn: bool,
    #[arbitrary(with = rarely)]
    on_release: bool,
    on_destroy: bool,
    #[arbitrary(with = rarely)]
    reuses: bool,
    #[arbitrary(with = rarely)]
    has_limit: bool,
    #[arbitrary(with = rarely)]
    recycles: bool,
    #[arbitrary(with = rarely)]
    expires: bool,
    #[arbitrary(with = rarely)]
    age_order: bool,
}

fn rarely(bytes: &mut Unstructured<'_>) -> arbitrary::Result<bool> {
    Ok(u8::arbitrary(bytes)? % 4 == 3)
}

/// Mostly a handful, and sometimes several words of a bitset.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Count(u8);

impl Count {
    pub fn get(self) -> usize {
        usize::from(if self.0 < 200 { self.0 % 8 } else { self.0 })
    }
}

impl Recipe {
    pub fn has(self, hook: Hook) -> bool {
        match hook {
            Hook::Factory => true,
            Hook::Spawn => self.options.on_spawn,
            Hook::Release(_) => self.options.on_release,
            Hook::Destroy => self.options.on_destroy,
        }
    }

    pub fn reuses(self) -> bool {
        self.options.reuses
    }

    pub fn keeps_age_order(self) -> bool {
        self.options.age_order
    }

    pub fn policy(self) -> Policy {
        let mut policy = Policy::default();
        policy.limit = (self.options.has_limit || self.options.recycles).then(|| self.limit.get());
        policy.when_full =
            if self.options.recycles { WhenFull::RecycleOldest } else { WhenFull::Reject };
        policy.prewarm = self.prewarm.get().min(policy.limit.unwrap_or(usize::MAX));
        policy.grow_by = 1 + usize::from(self.grow_by % 5);
        policy.lifetime = self.options.expires.then_some(u64::from(self.lifetime % 8));
        policy
    }

    pub fn prefab<const A: usize>(self, number: usize) -> Prefab<Probe<A>> {
        let factory = move || {
            log((Hook::Factory, number, 0));
            let probe = Probe::made_by(number);
            if self.has(Hook::Destroy) { probe.with_texture() } else { probe }
        };
        let make = move |old: &mut Probe<A>| {
            if old.is_default() { factory() } else { old.renewed(number) }
        };
        let name = NAMES[number];
        let prefab =
            if self.reuses() { Prefab::reusing(name, make) } else { Prefab::new(name, factory) };
        let mut prefab = prefab.policy(self.policy());
        if self.keeps_age_order() {
            prefab = prefab.keep_age_order();
        }
        if self.has(Hook::Spawn) {
            prefab = prefab.on_spawn(move |probe| {
                probe.of(number);
                log((Hook::Spawn, number, 0));
            });
        }
        if self.has(Hook::Release(Cause::Released)) {
            prefab = prefab.on_release(move |probe, cause| {
                log((Hook::Release(cause), number, probe.of(number)))
            });
        }
        if self.has(Hook::Destroy) {
            prefab = prefab.on_destroy(move |probe| {
                probe.of(number);
                probe.destroy();
                log((Hook::Destroy, number, 0));
            });
        }
        prefab
    }
}

/// A way to come by a handle.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Pick {
    Live(u8),
    Suspended(u8),
    /// The object that a visit is at, or else the latest handle.
    Current,
    /// Any handle that was ever issued, counting back from the latest.
    Issued(u8),
    /// An issued handle with its slot and its generation nudged.
    Nudged(u8, i8, i8),
    /// The first handle of a pool with another name.
    Foreign,
    Forged(u64),
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Ticks {
    Few(u8),
    One,
    Two,
    /// Now and then enough to saturate the clock.
    Many(u8),
    /// Within a few ticks of where the timers change how they store a deadline, or of a power of two.
    Boundary {
        which: u8,
        nudge: i8,
    },
}

const BOUNDARIES: [u64; 8] =
    [1 << 13, 1 << 14, 1 << 14, 1 << 15, 1 << 32, 1 << 46, 1 << 63, u64::MAX];

impl Ticks {
    pub fn get(self) -> u64 {
        match self {
            Self::Few(ticks) => u64::from(ticks % 8),
            Self::One => 1,
            Self::Two => 2,
            Self::Many(u8::MAX) => u64::MAX - 3,
            Self::Many(ticks) => ticks.into(),
            Self::Boundary { which, nudge } => BOUNDARIES[usize::from(which) % BOUNDARIES.len()]
                .saturating_add_signed((nudge % 4).into()),
        }
    }
}

#[derive(Arbitrary, Clone, Copy, Debug, PartialEq)]
pub enum SpawnCall {
    Plain,
    WithHandle,
    Succeeds,
    Fails,
    /// By name, if the run has a multi-pool.
    Named,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum QueueCall {
    Open,
    Spawn,
    Release(Pick),
    Apply,
    /// Applies the queue, opens it again, and records a frame's work.
    Fill {
        spawns: u8,
        pick: Pick,
    },
    Drop,
}

/// An action on one of the registered prefabs, or on its pool.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Op {
    pub prefab: u8,
    pub action: Action,
}

/// A handle for a mirror to take.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Place {
    Picked(Pick),
    /// A slot up to a few past the end, and a generation a few uses from the slot's.
    Near {
        slot: u16,
        uses: i8,
    },
    Next {
        slot: u16,
    },
    /// The same, for the slot's last use.
    Last {
        slot: u16,
    },
}

/// The gap that the runs allow, so that no forged handle makes them slow.
pub const MAX_GAP: usize = 5;

impl Place {
    /// The slot and its steps from the origin, among slots whose steps are `steps`.
    pub fn made_up(self, count: usize, steps: impl Fn(usize) -> u32) -> Result<(usize, u32), Pick> {
        let place = |slot: u16| usize::from(slot) % (count + MAX_GAP + 3);
        match self {
            Self::Picked(pick) => Err(pick),
            Self::Near { slot, uses } => Ok((
                place(slot),
                (steps(place(slot)) | 1).wrapping_add_signed(2 * i32::from(uses % 3)),
            )),
            Self::Next { slot } => Ok((place(slot), steps(place(slot)) | 1)),
            Self::Last { slot } => Ok((place(slot), (1 << 31) - 1)),
        }
    }
}

/// How a call names its prefab.
#[derive(Arbitrary, Clone, Copy, Debug, PartialEq)]
pub enum Naming {
    ById,
    /// Not at all, if it is its pool's first.
    Implied,
}

/// What a call that both have is made on, in a run that has a multi-pool.
#[derive(Arbitrary, Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    OnePool,
    AllPools,
}

#[derive(Arbitrary, Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Json,
    Postcard,
}

/// A way to pass over the live objects.
#[derive(Arbitrary, Clone, Copy, Debug, PartialEq)]
pub enum Pass {
    ForEach,
    ForEachMut,
    HandlesAndValues,
    OnePrefab,
    Slices,
    /// Each bit says from which end the next object comes.
    BothEnds {
        from_back: u8,
    },
    ChunksByForEach {
        parts: u8,
    },
    ChunksByNext {
        parts: u8,
    },
}

/// Takes items from either end as the bits of `from_back` say, and returns them in order.
pub fn from_both_ends<I: DoubleEndedIterator + ExactSizeIterator>(
    mut items: I,
    mut from_back: u8,
) -> Vec<I::Item> {
    let (mut front, mut back) = (Vec::new(), Vec::new());
    for left in (0..items.len()).rev() {
        from_back = from_back.rotate_right(1);
        if from_back % 2 == 1 {
            back.extend(items.next_back())
        } else {
            front.extend(items.next())
        }
        assert_eq!(items.len(), left);
    }
    assert!(items.next_back().is_none() && items.next().is_none());
    front.into_iter().chain(back.into_iter().rev()).collect()
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Action {
    Spawn(SpawnCall, Naming),
    SpawnBatch(Count, Naming),
    Release {
        pick: Pick,
        erased: bool,
    },
    /// Releases and spawns that many times, as a game would.
    Churn {
        count: Count,
        stride: u8,
    },
    Write {
        pick: Pick,
        by_index: bool,
    },
    WriteBoth(Pick, Pick),
    /// Borrows the first object with the others, and looks for the second among them.
    WriteWithOthers(Pick, Pick),
    Suspend(Pick),
    Resume(Pick),
    WriteAll(Pass),
    Retain {
        one_in: u8,
    },
    ReleaseAll(Scope),
    ReleaseAllOf,
    Prewarm(Count, Naming),
    Trim(Count, Scope),
    Register {
        lazily: bool,
        /// In place of the setup's.
        recipe: Option<Recipe>,
    },
    UseForeignId,
    Restart(u8, Scope),
    Shrink(Scope),
    Unload(Scope),
    /// One in eight has another name, and one in eight a bad policy.
    ReplacePrefab {
        recipe: Recipe,
        fault: u8,
    },
    WriteParked,
    RecordCallers(Scope),
    Refill(Scope),
    /// Takes the policy of a recipe, or spoils it first.
    SetPolicy {
        recipe: Recipe,
        is_bad: u8,
        scope: Scope,
    },
    /// Ranks objects by their value, and protects one in so many.
    SpawnEvicting {
        ranks: u8,
        protects_one_in: u8,
    },
    /// Plays one further operation at each of that many expiries.
    AdvanceWith(Ticks, Scope, Count),
    StopEvents,
    MakeRoom,
    /// At a handle that is picked, or made up near the slots and generations in use.
    SpawnAt(Place),
    /// On one of the prefab's two queues.
    Queue {
        is_second: bool,
        call: QueueCall,
    },
    /// A frame's work in the first, which is what makes open queues common.
    FillQueue {
        spawns: u8,
        pick: Pick,
    },
    Checkpoint {
        over_the_last: bool,
    },
    Rewind,
    /// Loads the checkpoint, after a trip through a format if one is given.
    LoadCheckpoint(Option<Format>),
    ExpireAfter(Pick, Ticks),
    /// Gives every live object a deadline.
    ExpireAll {
        spread: u8,
    },
    CancelExpiry(Pick),
    Advance(Ticks, Scope),
    ReserveTimers,
    RecordEvents(Count),
    DrainEvents(Count),
    /// Plays one further operation at each of that many objects.
    Visit(Count),
    Copy {
        over_the_last: bool,
    },
    RollBack,
    Save(Format),
    Load,
    /// Leaves a slot, or all of them, a few uses from retirement.
    Age {
        only: Option<u8>,
        uses: u8,
    },
}

impl Action {
    pub fn turns_on_an_option(self) -> bool {
        matches!(
            self,
            Self::Register { .. }
                | Self::ExpireAfter(..)
                | Self::ExpireAll { .. }
                | Self::ReserveTimers
                | Self::SetPolicy { .. }
                | Self::Shrink(_)
                | Self::RecordEvents(_)
                | Self::RecordCallers(_)
                | Self::ReplacePrefab { .. }
        )
    }
}
