//! What a run is made of: the prefabs that it may register, and the operations that it plays.

use arbitrary::Arbitrary;
use spawnpool::{Policy, Prefab, WhenFull};

use super::probe::{Hook, Probe, log};

pub const NAMES: [&str; 5] = ["goblin", "arrow", "orc", "火", ""];

/// Prefab 0 is registered from the start.
#[derive(Arbitrary, Clone, Debug)]
pub struct Setup(pub [Recipe; NAMES.len()]);

#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Recipe {
    prewarm: Count,
    grow_by: u8,
    limit: Count,
    lifetime: u8,
    /// Each option takes two bits and is mostly off, so that the fast paths get their share.
    options: u16,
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
    fn option(self, which: u16) -> bool {
        (self.options >> (2 * which)) & 3 == 3
    }

    pub fn has(self, hook: Hook) -> bool {
        match hook {
            Hook::Factory => true,
            Hook::Spawn => self.option(0),
            Hook::Release(_) => self.option(1),
            Hook::Destroy => !self.option(2),
        }
    }

    pub fn policy(self) -> Policy {
        let mut policy = Policy::default();
        policy.limit = (self.option(3) || self.option(4)).then(|| self.limit.get());
        policy.when_full = if self.option(4) { WhenFull::RecycleOldest } else { WhenFull::Reject };
        policy.prewarm = self.prewarm.get().min(policy.limit.unwrap_or(usize::MAX));
        policy.grow_by = 1 + usize::from(self.grow_by % 5);
        policy.lifetime = self.option(5).then_some(u64::from(self.lifetime % 8));
        policy
    }

    pub fn prefab<const A: usize>(self, number: usize) -> Prefab<Probe<A>> {
        let factory = move || {
            log((Hook::Factory, number, 0));
            Probe::from(0)
        };
        let mut prefab = Prefab::new(NAMES[number], factory).policy(self.policy());
        if self.has(Hook::Spawn) {
            prefab = prefab.on_spawn(move |probe| log((Hook::Spawn, number, probe.0)));
        }
        if self.option(1) {
            prefab =
                prefab.on_release(move |probe, cause| log((Hook::Release(cause), number, probe.0)));
        }
        if self.has(Hook::Destroy) {
            prefab = prefab.on_destroy(move |probe| log((Hook::Destroy, number, probe.0)));
        }
        prefab
    }
}

/// A way to come by a handle.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Pick {
    Live(u8),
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
}

impl Ticks {
    pub fn get(self) -> u64 {
        match self {
            Self::Few(ticks) => u64::from(ticks % 8),
            Self::One => 1,
            Self::Two => 2,
            Self::Many(u8::MAX) => u64::MAX - 3,
            Self::Many(ticks) => ticks.into(),
        }
    }
}

#[derive(Arbitrary, Clone, Copy, Debug, PartialEq)]
pub enum SpawnCall {
    Plain,
    WithHandle,
    Succeeds,
    Fails,
}

/// An action on one of the registered prefabs, or on its pool.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Op {
    pub prefab: u8,
    /// Chooses between two calls that should do the same.
    pub other_way: bool,
    pub action: Action,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Action {
    Spawn(SpawnCall),
    SpawnBatch(Count),
    Release(Pick),
    /// Releases and spawns that many times, as a game would.
    Churn(Count, u8),
    Write(Pick),
    WriteBoth(Pick, Pick),
    WriteAll(u8),
    Retain(u8),
    ReleaseAll,
    ReleaseAllOf,
    Prewarm(Count),
    Trim(Count),
    Register,
    UseForeignId,
    ExpireAfter(Pick, Ticks),
    /// Gives every live object a deadline.
    ExpireAll(u8),
    CancelExpiry(Pick),
    Advance(Ticks),
    ReserveTimers,
    RecordEvents(Count),
    DrainEvents(Count),
    /// Plays one further operation at each of that many objects.
    Visit(Count),
    Copy,
    RollBack,
    Save,
    Load,
    /// Leaves a slot, or all of them, that many uses from retirement.
    Age(u8, u8),
}
