//! A `Pool` or a `MultiPool`, behind the calls that they spell differently.

use std::any::Any;

use serde::de::DeserializeOwned;
use serde::{Deserializer, Serialize};
use serde_json::Value;
use spawnpool::{Checkpoint, Difference, Handle, MultiCheckpoint, MultiPool, Nested, Pool, Report};

use super::expected::Expected;
use super::ops::Format;
use super::probe::Probe;

type All = (Probe<1>, Nested<(Probe<0>,)>);

pub enum Owned {
    Single(Box<Pool<Probe<0>>>),
    Multi(Box<MultiPool>),
}

impl Owned {
    pub fn borrow(&mut self) -> Subject<'_> {
        match self {
            Self::Single(pool) => Subject::Single(pool),
            Self::Multi(pools) => Subject::Multi(pools),
        }
    }
}

/// Borrowed, since that is all that a visitor has.
pub enum Subject<'a> {
    Single(&'a mut Pool<Probe<0>>),
    Multi(&'a mut MultiPool),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Taken {
    Single(Checkpoint<Probe<0>>),
    Multi(MultiCheckpoint<All>),
}

impl Taken {
    pub fn checksum(&self) -> u64 {
        match self {
            Self::Single(taken) => taken.checksum().unwrap(),
            Self::Multi(taken) => taken.checksum().unwrap(),
        }
    }

    pub fn differences(&self, other: &Self) -> Vec<Difference> {
        match (self, other) {
            (Self::Single(own), Self::Single(other)) => own.differences(other).unwrap(),
            (Self::Multi(own), Self::Multi(other)) => own.differences(other).unwrap(),
            _ => unreachable!("a run has one kind of container"),
        }
    }

    /// It must come back equal.
    pub fn through(&self, format: Format) -> Self {
        let loaded = match self {
            Self::Single(taken) => Save::of(taken, format).read().map(Self::Single),
            Self::Multi(taken) => Save::of(taken, format).read().map(Self::Multi),
        };
        assert_eq!(loaded.as_ref(), Some(self));
        let loaded = loaded.unwrap();
        assert_eq!((loaded.checksum(), loaded.differences(self)), (self.checksum(), Vec::new()));
        loaded
    }
}

#[derive(Clone, Debug)]
pub enum Save {
    Json(Vec<u8>),
    Postcard(Vec<u8>),
}

impl Save {
    pub fn read<X: DeserializeOwned>(&self) -> Option<X> {
        match self {
            Self::Json(bytes) => serde_json::from_slice(bytes).ok(),
            Self::Postcard(bytes) => postcard::from_bytes(bytes).ok(),
        }
    }

    pub fn json(value: &impl Serialize) -> Self {
        Self::Json(serde_json::to_vec(value).unwrap())
    }

    pub fn of(snapshot: &impl Serialize, format: Format) -> Self {
        match format {
            Format::Json => Self::json(snapshot),
            Format::Postcard => Self::Postcard(postcard::to_stdvec(snapshot).unwrap()),
        }
    }
}

impl Subject<'_> {
    pub fn pool<const A: usize>(&mut self) -> &mut Pool<Probe<A>> {
        match self {
            Self::Single(pool) => (*pool as &mut dyn Any).downcast_mut().unwrap(),
            Self::Multi(pools) => pools.pools_mut::<(Probe<A>,)>().unwrap().0,
        }
    }

    pub fn visit<const A: usize>(&mut self, mut visitor: impl FnMut(&mut Subject<'_>, u64)) {
        match self {
            Self::Single(pool) => {
                pool.visit(|pool, handle| visitor(&mut Subject::Single(pool), handle.to_bits()))
            }
            Self::Multi(pools) => {
                let each = |pools: &mut MultiPool, handle: Handle<Probe<A>>| {
                    visitor(&mut Subject::Multi(pools), handle.to_bits())
                };
                pools.visit(each).unwrap();
            }
        }
    }

    pub fn report(&self) -> Report {
        match self {
            Self::Single(pool) => pool.report(),
            Self::Multi(pools) => pools.report(),
        }
    }

    pub fn checksum(&self) -> u64 {
        match self {
            Self::Single(pool) => pool.checksum().unwrap(),
            Self::Multi(pools) => pools.checksum::<All>().unwrap(),
        }
    }

    pub fn copy(&self) -> Owned {
        match self {
            Self::Single(pool) => Owned::Single(Box::new((*pool).clone())),
            Self::Multi(pools) => Owned::Multi(Box::new(pools.try_clone::<All>().unwrap())),
        }
    }

    pub fn copy_from(&mut self, source: &Subject<'_>) {
        match (self, source) {
            (Self::Single(pool), Subject::Single(source)) => (*pool).clone_from(source),
            (Self::Multi(pools), Subject::Multi(source)) => {
                pools.try_clone_from::<All>(source).unwrap()
            }
            _ => unreachable!("a run has one kind of container"),
        }
    }

    pub fn checkpoint(&self) -> Taken {
        match self {
            Self::Single(pool) => Taken::Single(pool.checkpoint()),
            Self::Multi(pools) => Taken::Multi(pools.checkpoint().unwrap()),
        }
    }

    pub fn checkpoint_into(&self, taken: &mut Taken) {
        match (self, taken) {
            (Self::Single(pool), Taken::Single(taken)) => pool.checkpoint_into(taken),
            (Self::Multi(pools), Taken::Multi(taken)) => pools.checkpoint_into(taken).unwrap(),
            _ => unreachable!("a run has one kind of container"),
        }
    }

    /// Returns whether the checkpoint was accepted.
    pub fn rewind(&mut self, taken: &Taken) -> bool {
        match (self, taken) {
            (Self::Single(pool), Taken::Single(taken)) => pool.rewind(taken).is_ok(),
            (Self::Multi(pools), Taken::Multi(taken)) => pools.rewind(taken).is_ok(),
            _ => unreachable!("a run has one kind of container"),
        }
    }

    /// Returns whether the checkpoint was accepted.
    pub fn load_checkpoint(&mut self, taken: Taken) -> bool {
        match (self, taken) {
            (Self::Single(pool), Taken::Single(taken)) => pool.load(taken).is_ok(),
            (Self::Multi(pools), Taken::Multi(taken)) => pools.load(taken).is_ok(),
            _ => unreachable!("a run has one kind of container"),
        }
    }

    pub fn save(&self, format: Format) -> Save {
        match self {
            Self::Single(pool) => Save::of(&pool.snapshot(), format),
            Self::Multi(pools) => Save::of(&pools.snapshot::<All>().unwrap(), format),
        }
    }

    pub fn to_json(&self) -> Value {
        let Save::Json(bytes) = self.save(Format::Json) else { unreachable!("JSON was asked for") };
        serde_json::from_slice(&bytes).unwrap()
    }

    /// The ledger and the objects, in a JSON save, of the pool that has `prefabs`.
    pub fn state_in<'v>(&self, save: &'v mut Value, prefabs: &[usize]) -> Option<&'v mut Value> {
        match (self, &mut save["state"]) {
            (Self::Single(_), state) => Some(state),
            // `All` has archetype 1 first, whose prefabs have odd numbers.
            (_, state) => state[3].get_mut(1 - prefabs[0] % 2),
        }
    }

    /// The saved ledger of the pool that `expected` models, unless it has no prefab.
    pub fn state_of(&self, expected: &Expected) -> Option<Value> {
        self.state_in(&mut self.to_json(), &expected.known)
            .map(|state| state[0].take())
            .filter(|ledger| !ledger["prefabs"][0].is_null())
    }

    /// Returns whether the save was accepted.
    pub fn load(&mut self, save: &Save) -> bool {
        match save {
            Save::Json(bytes) => self.restore(&mut serde_json::Deserializer::from_slice(bytes)),
            Save::Postcard(bytes) => self.restore(&mut postcard::Deserializer::from_bytes(bytes)),
        }
    }

    fn restore<'de>(&mut self, save: impl Deserializer<'de>) -> bool {
        match self {
            Self::Single(pool) => pool.restore(save).is_ok(),
            Self::Multi(pools) => pools.restore::<All, _>(save).is_ok(),
        }
    }
}
