//! Reading the save of a multi-pool into [`Parts`]. `multi` describes its shape.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;
use core::marker::PhantomData;

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Unexpected, Visitor};

use super::read_objects::{InList, ObjectsOf, ReadList};
use super::read_old::OldPool;
use super::{Format, ReadState, open, required};
use crate::checkpoint::ParsedPool;
use crate::checkpoint::parts::{Members, Part, Parts};
use crate::error::refuse;
use crate::ledger::record::Record;
use crate::multi::{MultiPool, SkippedPoolName};
use crate::support::Quoted;

/// What is left of a pool.
enum Rest {
    ObjectsOf(Record),
    OldPool(Option<Format>),
}

/// Reads a save of the list `L`. Each pool's type is that of its prefabs in `pools`, if they are given,
/// and otherwise that of its place in the list.
pub(super) fn read<'de, L: ReadList<'de>, D: Deserializer<'de>>(
    deserializer: D,
    pools: Option<&MultiPool>,
) -> Result<Parts, D::Error> {
    let parts = Members { each: L::each }.new_parts();
    let mut reader = Reader { pools, parts, read: Vec::new(), place: 0, format: None };
    open(deserializer, PieceReader::<L>::new(&mut reader, Piece::State))?;
    Ok(reader.parts)
}

struct Reader<'a> {
    pools: Option<&'a MultiPool>,
    parts: Parts,
    /// The archetypes that the save has had so far.
    read: Vec<TypeId>,
    /// The entries that the save has had so far, with a pool or without.
    place: usize,
    format: Option<Format>,
}

impl Reader<'_> {
    fn archetype_at(&self, place: usize) -> Option<TypeId> {
        self.parts.iter().nth(place).map(Part::archetype)
    }

    /// The type of a pool that has the prefabs called `names`.
    fn archetype_of<'n>(&self, mut names: impl Iterator<Item = &'n str>) -> Option<TypeId> {
        let Some(pools) = self.pools else { return self.archetype_at(self.place) };
        let (pool, _) = names.find_map(|name| pools.locate_for(name, None))?;
        Some(pools.directory.entries()[pool].archetype())
    }

    fn archetype_of_record(&self, record: &Record) -> Option<TypeId> {
        self.archetype_of(record.names()).filter(|_| !record.is_waiting())
    }

    /// Why the pool of prefab `name` has no type.
    fn unknown_type_error<E: Error>(&self, name: &str) -> E {
        match self.pools.and_then(|pools| pools.locate(name).err()) {
            Some(unknown) => refuse(unknown),
            None => refuse(format_args!(
                "the tuple has no place for the pool of prefab {}",
                Quoted(name)
            )),
        }
    }

    fn read_pool<'de, L: ReadList<'de>, D: Deserializer<'de>>(
        &mut self,
        name: &str,
        rest: Rest,
        input: D,
    ) -> Result<(), D::Error> {
        let known = match &rest {
            Rest::ObjectsOf(record) => self.archetype_of_record(record),
            Rest::OldPool(_) => self.archetype_of([name].into_iter()),
        };
        let place_of = |archetype| {
            let place = self.parts.iter().position(|part| part.archetype() == archetype);
            place.ok_or_else(|| {
                refuse(format_args!("it has prefab {}, whose type is skipped", Quoted(name)))
            })
        };
        // A pool that is gone must have no objects, and then any type reads it. But an old save tells
        // only a pool's first prefab here, so the type in its place is the best guess.
        let guess = L::PLACES.checked_sub(1).map(|last| last.min(self.place));
        let place =
            known.map_or_else(|| guess.ok_or_else(|| self.unknown_type_error(name)), place_of)?;

        let mut part = self.parts.members.new_part(place);
        let sink = &mut InList::<L> { place, part: &mut *part, list: PhantomData };
        let parsed = match rest {
            Rest::ObjectsOf(record) => ObjectsOf { record, sink }.deserialize(input),
            Rest::OldPool(format) => OldPool::read(format, sink, input),
        };
        let parsed = parsed
            .map_err(|error| if known.is_some() { error } else { self.unknown_type_error(name) })?;
        self.keep(name, part, parsed)
    }

    /// Takes in a pool that was read, or has it wait for its prefabs if it is empty and its type is not known.
    fn keep<E: Error>(
        &mut self,
        name: &str,
        mut part: Box<dyn Part>,
        parsed: ParsedPool,
    ) -> Result<(), E> {
        let archetype = match self.archetype_of_record(&parsed.record) {
            None if parsed.record.object_count() == 0 => {
                parsed.so_far.and(parsed.record.audit(0)).map_err(refuse)?;
                self.parts.lineage.waiting.add(parsed.record);
                return Ok(());
            }
            Some(archetype) if archetype == part.archetype() => archetype,
            _ => return Err(self.unknown_type_error(name)),
        };
        if self.read.contains(&archetype) {
            return Err(refuse(format_args!(
                "the pool of prefab {} is listed twice",
                Quoted(name)
            )));
        }
        self.read.push(archetype);
        part.complete(parsed);
        self.parts.put(part);
        Ok(())
    }
}

/// What comes next in the save.
#[derive(Clone, Copy)]
enum Piece {
    State,
    /// The tuple of that many pools.
    Pools(usize),
    /// A ledger and its objects.
    Pool,
    /// In formats 2 and 3: a name and a pool, or none. If the version is not yet known, it may be
    /// the count with which format 4 begins.
    OldPlace,
}

/// Reads one piece of a save of the list `L`. Its value is the count of pools, if it was that.
struct PieceReader<'r, 'a, L> {
    reader: &'r mut Reader<'a>,
    piece: Piece,
    list: PhantomData<L>,
}

impl<'r, 'a, L> PieceReader<'r, 'a, L> {
    fn new(reader: &'r mut Reader<'a>, piece: Piece) -> Self {
        Self { reader, piece, list: PhantomData }
    }

    fn then(&mut self, piece: Piece) -> PieceReader<'_, 'a, L> {
        PieceReader::new(self.reader, piece)
    }

    fn rest_of(&mut self, name: String, rest: Rest) -> RestReader<'_, 'a, L> {
        RestReader { reader: self.reader, name, rest, list: PhantomData }
    }
}

impl<'de, L: ReadList<'de>> PieceReader<'_, '_, L> {
    fn read_state<S: SeqAccess<'de>>(mut self, mut state: S) -> Result<(), S::Error> {
        if self.reader.format == Some(Format::Fourth) {
            let count = required(state.next_element(), "count")?;
            return self.read_after_count(count, state);
        }
        // Formats 2 and 3 are a list of pools. But if the version comes last, this may yet be format 4,
        // which shows itself by starting with a number.
        while let Some(item) = state.next_element_seed(self.then(Piece::OldPlace))? {
            match item {
                Some(count) => return self.read_after_count(count, state),
                None => self.reader.place += 1,
            }
        }
        Ok(())
    }

    /// The rest of a state of format 4.
    fn read_after_count<S: SeqAccess<'de>>(
        mut self,
        count: u16,
        mut state: S,
    ) -> Result<(), S::Error> {
        self.reader.parts.lineage.seed = required(state.next_element(), "seed")?;
        self.reader.parts.skipped_name =
            SkippedPoolName::of_save(required(state.next_element(), "digest")?);
        required(state.next_element_seed(self.then(Piece::Pools(count.into()))), "pools").map(drop)
    }
}

impl<'de, L: ReadList<'de>> ReadState<'de> for PieceReader<'_, '_, L> {
    type Value = Option<u16>;

    fn read<D: Deserializer<'de>>(
        self,
        format: Option<Format>,
        state: D,
    ) -> Result<Option<u16>, D::Error> {
        self.reader.format = format;
        self.deserialize(state)
    }
}

impl<'de, L: ReadList<'de>> DeserializeSeed<'de> for PieceReader<'_, '_, L> {
    type Value = Option<u16>;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Option<u16>, D::Error> {
        match (self.piece, self.reader.format) {
            (Piece::State | Piece::OldPlace, None) => input.deserialize_any(self),
            (Piece::State, Some(Format::First)) => input.deserialize_map(self),
            (Piece::State, Some(Format::Second | Format::Third)) => input.deserialize_seq(self),
            (Piece::State, Some(Format::Fourth)) => input.deserialize_tuple(4, self),
            (Piece::Pools(count), _) => input.deserialize_tuple(count, self),
            (Piece::Pool, _) => input.deserialize_tuple(2, self),
            (Piece::OldPlace, Some(_)) => input.deserialize_option(self),
        }
    }
}

impl<'de, L: ReadList<'de>> Visitor<'de> for PieceReader<'_, '_, L> {
    type Value = Option<u16>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.piece {
            Piece::State => "the state of a multi-pool",
            Piece::Pools(_) => "a list of pools",
            Piece::Pool => "a pool's ledger and objects",
            Piece::OldPlace => "a pool's name and state, or none",
        })
    }

    fn visit_seq<S: SeqAccess<'de>>(mut self, mut items: S) -> Result<Option<u16>, S::Error> {
        match self.piece {
            Piece::State => self.read_state(items)?,
            Piece::Pools(count) => {
                for place in 0..count {
                    self.reader.place = place;
                    required(items.next_element_seed(self.then(Piece::Pool)), "pool")?;
                }
            }
            Piece::Pool => {
                let record: Record = required(items.next_element(), "ledger")?;
                let name = record.names().next().unwrap_or_default().into();
                let objects = self.rest_of(name, Rest::ObjectsOf(record));
                required(items.next_element_seed(objects), "objects")?;
            }
            Piece::OldPlace => {
                let name = required(items.next_element(), "name")?;
                let state = self.rest_of(name, Rest::OldPool(self.reader.format));
                required(items.next_element_seed(state), "state")?;
            }
        }
        Ok(None)
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut pools: M) -> Result<Option<u16>, M::Error> {
        if !matches!(self.piece, Piece::State) {
            return Err(Error::invalid_type(Unexpected::Map, &self));
        }
        while let Some(name) = pools.next_key()? {
            pools.next_value_seed(self.rest_of(name, Rest::OldPool(Some(Format::First))))?;
            self.reader.place += 1;
        }
        Ok(None)
    }

    fn visit_some<D: Deserializer<'de>>(self, pool: D) -> Result<Option<u16>, D::Error> {
        pool.deserialize_tuple(2, self)
    }

    fn visit_none<E: Error>(self) -> Result<Option<u16>, E> {
        self.visit_unit()
    }

    /// What serde's buffer makes of none.
    fn visit_unit<E: Error>(self) -> Result<Option<u16>, E> {
        let is_allowed = matches!(self.piece, Piece::OldPlace);
        is_allowed.then_some(None).ok_or_else(|| Error::invalid_type(Unexpected::Unit, &self))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Option<u16>, E> {
        let count = u16::try_from(number).ok().filter(|_| matches!(self.piece, Piece::OldPlace));
        count.map(Some).ok_or_else(|| Error::invalid_type(Unexpected::Unsigned(number), &self))
    }

    /// Some formats, such as TOML, have only signed integers.
    fn visit_i64<E: Error>(self, number: i64) -> Result<Option<u16>, E> {
        self.visit_u64(number as u64)
    }
}

/// Reads what is left of the pool whose first prefab is called `name`.
struct RestReader<'r, 'a, L> {
    reader: &'r mut Reader<'a>,
    name: String,
    rest: Rest,
    list: PhantomData<L>,
}

impl<'de, L: ReadList<'de>> DeserializeSeed<'de> for RestReader<'_, '_, L> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        self.reader.read_pool::<L, D>(&self.name, self.rest, input)
    }
}
