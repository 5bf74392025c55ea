//! Reading a pool in formats 1 to 3, which have the objects among the bookkeeping.
//!
//! A derived reader would be compiled again for each archetype. This one hands each object to a
//! [`ObjectSink`], and so serves a whole tuple of them.
//!
//! | format | a pool | a multi-pool |
//! |---|---|---|
//! | 1 | a struct of `slots`, `prefabs`, `now`, `timers` and `peak`; a prefab has `name`, `live` (pairs of slot and object), `free`, `retired`, `peak` and the four counters | a map from each pool's first prefab to its state |
//! | 2 | adds `spare`, as an arena does; free slots from its `ceiling` on were set aside | a list of optional pairs of name and state |
//! | 3 | adds `suspended`, a list of `prefab` (its place), `slot`, `ticks_left` (optional) and `object`; an arena adds `detached` | the same |

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

use super::Format;
use super::audit::{Damage, Spare};
use super::read_objects::ObjectSink;
use crate::checkpoint::ParsedPool;
use crate::ledger::record::{PrefabRecord, Record, Tick};

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Pool,
    Prefab,
    /// A tuple, unlike the others.
    Live,
    Suspended,
}

impl Shape {
    fn fields(self) -> &'static [&'static str] {
        match self {
            Self::Pool => &["slots", "prefabs", "now", "timers", "peak", "spare", "suspended"],
            Self::Prefab => &[
                "name",
                "live",
                "free",
                "retired",
                "peak",
                "grown",
                "destroyed",
                "recycled",
                "rejected",
            ],
            Self::Live => &["slot", "object"],
            Self::Suspended => &["prefab", "slot", "ticks_left", "object"],
        }
    }

    /// Fails if a field that must be there is not among the bits of `seen`.
    fn check_seen<E: Error>(self, seen: u32) -> Result<(), E> {
        let unseen = self.fields().iter().enumerate().filter(|(place, _)| seen >> place & 1 == 0);
        let mut missing =
            unseen.filter(|(_, name)| !["spare", "suspended", "ticks_left"].contains(name));
        missing.next().map_or(Ok(()), |(_, name)| Err(E::missing_field(name)))
    }
}

/// A suspended object.
#[derive(Default)]
struct Held {
    /// Its prefab's place.
    prefab: u32,
    slot: u32,
    ticks_left: Option<Tick>,
    /// Among the objects that were read.
    position: usize,
}

/// The bookkeeping that has been read.
#[derive(Default)]
pub(super) struct OldPool {
    record: Record,
    /// The prefab and the suspended object that are being read.
    prefab: PrefabRecord,
    held: Held,
    all_held: Vec<Held>,
    /// The positions of the live objects among those that were read.
    live: Vec<usize>,
    objects: usize,
}

impl OldPool {
    /// `format` is `None` if the version has yet to come.
    pub(super) fn read<'de, D: Deserializer<'de>>(
        format: Option<Format>,
        sink: &mut impl ObjectSink<'de>,
        state: D,
    ) -> Result<ParsedPool, D::Error> {
        let mut pool = Self::default();
        let fields = Shape::Pool.fields();
        // A format that does not write the number of a struct's fields must be told to read fewer.
        let fields = &fields[..fields.len() - format.map_or(0, Format::missing_fields)];
        let reader = PieceReader { pool: &mut pool, sink, piece: Piece::One(Shape::Pool) };
        state.deserialize_struct("Pool", fields, reader)?;
        Ok(pool.finish())
    }

    /// Puts the lists in the order of format 4, and finds the slot of each object.
    fn finish(mut self) -> ParsedPool {
        self.all_held.sort_unstable_by_key(|own| (own.prefab, own.slot));
        let so_far = self.list_suspended();
        let Self { mut record, all_held, live, objects, .. } = self;
        let mut slots = alloc::vec![0; objects];
        let positions = live.into_iter().chain(all_held.iter().map(|own| own.position));
        positions.zip(record.object_slots()).for_each(|(position, slot)| slots[position] = slot);
        record.timers.sort_unstable();
        record.paused.sort_unstable();
        record.unloaded.sort_unstable();
        record.prefabs.iter_mut().for_each(|prefab| prefab.retired.sort_unstable());
        ParsedPool { record, slots, lacks_policies: true, so_far }
    }

    fn list_suspended(&mut self) -> Result<(), Damage> {
        for &Held { prefab, slot, ticks_left, .. } in &self.all_held {
            let unlisted =
                || format!("slot {slot} is suspended for prefab {prefab}, which is not listed");
            self.record.prefabs.get_mut(prefab as usize).ok_or_else(unlisted)?.suspended.push(slot);
            self.record.paused.extend(ticks_left.map(|left| (slot, left)));
        }
        Ok(())
    }

    /// Takes in a struct whose fields have all been read.
    fn close(&mut self, shape: Shape) {
        match shape {
            Shape::Prefab => self.record.prefabs.push(core::mem::take(&mut self.prefab)),
            Shape::Suspended => self.all_held.push(core::mem::take(&mut self.held)),
            Shape::Pool | Shape::Live => {}
        }
    }

    /// Reads a field that has no object in it, into the struct that is being read. Only `peak` and `slot`
    /// are in two shapes, so the others go by their name alone.
    fn read_plain<'de, D: Deserializer<'de>>(
        &mut self,
        shape: Shape,
        field: &str,
        input: D,
    ) -> Result<(), D::Error> {
        let Self { record, prefab, held, .. } = self;
        match (shape, field) {
            (_, "slots") => record.slots = Deserialize::deserialize(input)?,
            (_, "now") => record.now = Tick::deserialize(input)?,
            (_, "timers") => record.timers = Vec::deserialize(input)?,
            (Shape::Pool, "peak") => record.peak = u32::deserialize(input)?,
            (_, "spare") => {
                record.unloaded = Option::<Spare>::deserialize(input)?.unwrap_or_default().unloaded
            }
            (_, "name") => prefab.name = String::deserialize(input)?.into(),
            (_, "free") => prefab.free = Vec::deserialize(input)?,
            (_, "retired") => prefab.retired = Vec::deserialize(input)?,
            (Shape::Prefab, "peak") => prefab.peak = u32::deserialize(input)?,
            (_, "grown") => prefab.counters.grown = u64::deserialize(input)?,
            (_, "destroyed") => prefab.counters.destroyed = u64::deserialize(input)?,
            (_, "recycled") => prefab.counters.recycled = u64::deserialize(input)?,
            (_, "rejected") => prefab.counters.rejected = u64::deserialize(input)?,
            (Shape::Live, "slot") => prefab.live.push(u32::deserialize(input)?),
            (_, "prefab") => held.prefab = u32::deserialize(input)?,
            (Shape::Suspended, "slot") => held.slot = u32::deserialize(input)?,
            (_, "ticks_left") => held.ticks_left = Option::deserialize(input)?,
            _ => return Err(Error::unknown_field(field, shape.fields())),
        }
        Ok(())
    }

    fn note_object(&mut self, shape: Shape) {
        match shape {
            Shape::Live => self.live.push(self.objects),
            _ => self.held.position = self.objects,
        }
        self.objects += 1;
    }
}

#[derive(Clone, Copy)]
enum Piece {
    One(Shape),
    ListOf(Shape),
    Field(Shape, &'static str),
}

/// Reads one piece of a pool.
struct PieceReader<'a, S> {
    pool: &'a mut OldPool,
    sink: &'a mut S,
    piece: Piece,
}

impl<S> PieceReader<'_, S> {
    fn then(&mut self, piece: Piece) -> PieceReader<'_, S> {
        PieceReader { pool: self.pool, sink: self.sink, piece }
    }
}

impl<'de, S: ObjectSink<'de>> DeserializeSeed<'de> for PieceReader<'_, S> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(mut self, input: D) -> Result<(), D::Error> {
        let list = match self.piece {
            Piece::One(Shape::Live) => return input.deserialize_tuple(2, self),
            Piece::One(shape) => {
                let name = if shape == Shape::Prefab { "Prefab" } else { "Suspended" };
                return input.deserialize_struct(name, shape.fields(), self);
            }
            Piece::Field(shape, "object") => {
                self.pool.note_object(shape);
                return self.sink.read_object(input);
            }
            Piece::Field(_, "prefabs") => Shape::Prefab,
            Piece::Field(_, "live") => Shape::Live,
            Piece::Field(_, "suspended") => Shape::Suspended,
            Piece::Field(shape, field) => return self.pool.read_plain(shape, field, input),
            Piece::ListOf(shape) => shape,
        };
        input.deserialize_seq(self.then(Piece::ListOf(list)))
    }
}

impl<'de, S: ObjectSink<'de>> Visitor<'de> for PieceReader<'_, S> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.piece {
            Piece::One(shape) => write!(f, "the fields {}", shape.fields().join(", ")),
            _ => f.write_str("a list"),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let (Piece::One(shape) | Piece::ListOf(shape) | Piece::Field(shape, _)) = self.piece;
        if matches!(self.piece, Piece::ListOf(_)) {
            while items.next_element_seed(self.then(Piece::One(shape)))?.is_some() {}
            return Ok(());
        }
        let mut seen = 0;
        for field in shape.fields() {
            let Some(()) = items.next_element_seed(self.then(Piece::Field(shape, field)))? else {
                break;
            };
            seen = seen << 1 | 1;
        }
        shape.check_seen(seen).map(|()| self.pool.close(shape))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<(), A::Error> {
        let Piece::One(shape) = self.piece else {
            return Err(Error::invalid_type(Unexpected::Map, &self));
        };
        let mut seen = 0;
        while let Some(place) = fields.next_key_seed(Key(shape.fields()))? {
            let field = shape.fields()[place];
            if seen >> place & 1 == 1 {
                return Err(Error::duplicate_field(field));
            }
            seen |= 1 << place;
            fields.next_value_seed(self.then(Piece::Field(shape, field)))?;
        }
        shape.check_seen(seen).map(|()| self.pool.close(shape))
    }
}

/// Reads the name of one of these fields, and gives its place.
struct Key(&'static [&'static str]);

impl<'de> DeserializeSeed<'de> for Key {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, key: D) -> Result<usize, D::Error> {
        key.deserialize_identifier(self)
    }
}

impl Visitor<'_> for Key {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a field")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<usize, E> {
        let Self(fields) = self;
        fields.iter().position(|field| *field == name).ok_or_else(|| E::unknown_field(name, fields))
    }

    fn visit_bytes<E: Error>(self, name: &[u8]) -> Result<usize, E> {
        self.visit_str(&String::from_utf8_lossy(name))
    }

    /// Some formats can write a field's number in place of its name.
    fn visit_u64<E: Error>(self, number: u64) -> Result<usize, E> {
        let Self(fields) = self;
        let is_field = number < fields.len() as u64;
        is_field
            .then_some(number as usize)
            .ok_or_else(|| E::invalid_value(Unexpected::Unsigned(number), &self))
    }
}
