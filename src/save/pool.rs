//! Writing and reading one pool: its ledger, and then its objects.

use alloc::vec::Vec;
use core::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::ser::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::read_objects::ObjectsOf;
use super::read_old::OldPool;
use super::{Format, ReadState, Save, open, required};
use crate::checkpoint::{Checkpoint, ParsedPool};
use crate::ledger::record::Record;
use crate::pool::Pool;

/// A ledger, and the objects of its `object_slots`.
type SavedPool<'a, T> = (Record, Vec<&'a T>);

fn with_objects<'a, T>(record: Record, object_in: impl Fn(usize) -> &'a T) -> SavedPool<'a, T> {
    let mut objects = Vec::with_capacity(record.object_count());
    record.object_slots().for_each(|slot| objects.push(object_in(slot as usize)));
    (record, objects)
}

/// Reads the state of a pool, in any format, and puts its objects in the checkpoint.
struct Reader<'a, T>(&'a mut Checkpoint<T>);

impl<'de, T: Deserialize<'de>> ReadState<'de> for Reader<'_, T> {
    type Value = ParsedPool;

    fn read<D: Deserializer<'de>>(
        self,
        format: Option<Format>,
        state: D,
    ) -> Result<ParsedPool, D::Error> {
        match format {
            Some(Format::Fourth) => state.deserialize_tuple(2, self),
            Some(_) => OldPool::read(format, self.0, state),
            None => state.deserialize_any(self),
        }
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Reader<'_, T> {
    type Value = ParsedPool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a pool's ledger and objects")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut halves: S) -> Result<ParsedPool, S::Error> {
        let record = required(halves.next_element(), "ledger")?;
        required(halves.next_element_seed(ObjectsOf { record, sink: self.0 }), "objects")
    }

    fn visit_map<M: MapAccess<'de>>(self, fields: M) -> Result<ParsedPool, M::Error> {
        OldPool::read(None, self.0, MapAccessDeserializer::new(fields))
    }
}

pub(super) fn saved_pool<T>(pool: &Pool<T>) -> SavedPool<'_, T> {
    with_objects(Record::of(pool.ledger()), |slot| &pool.stored()[slot])
}

/// Writes what a [`Checkpoint`] of the pool would, and needs no `Clone`. To read it, deserialize a
/// `Checkpoint`: a pool has factories and hooks, which no save holds.
impl<T: Serialize> Serialize for Pool<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Save::new(saved_pool(self)).serialize(serializer)
    }
}

impl<T> Checkpoint<T> {
    pub(super) fn saved(&self) -> SavedPool<'_, T> {
        let record = Record::of(self.ledger_copy().ledger());
        with_objects(record, |slot| &self.objects()[self.ledger_copy().position(slot)])
    }
}

impl<T: Serialize> Serialize for Checkpoint<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(damage) = self.ledger_copy().damage() {
            return Err(S::Error::custom(damage));
        }
        Save::new(self.saved()).serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Checkpoint<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut checkpoint = Self::default();
        let parsed = open(deserializer, Reader(&mut checkpoint))?;
        checkpoint.complete(parsed);
        Ok(checkpoint)
    }
}
