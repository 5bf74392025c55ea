//! The shape of a saved multi-pool. Each pool's name comes before the objects whose type it tells.
//!
//! Format 1 is a map by name. Format 2 is a list with a place for each archetype that is not
//! skipped, so that it can also be read where no pools are at hand to look a name up in.

use alloc::string::String;
use core::fmt;

use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde::ser::{SerializeMap, SerializeSeq};
use serde::{Deserializer, Serialize, Serializer};

use super::envelope::{Format, ReadState};

/// Takes each archetype in turn: the name and state of its pool, if it has one.
pub trait Sink {
    type Error;

    fn put(&mut self, pool: Option<(&str, impl Serialize)>) -> Result<(), Self::Error>;
}

pub(crate) trait WritePools {
    fn write<S: Sink>(&self, format: Format, sink: &mut S) -> Result<(), S::Error>;
}

/// The state of a multi-pool, of which `len` entries are written.
pub(crate) struct SavedPools<P> {
    pub(crate) format: Format,
    pub(crate) len: usize,
    pub(crate) pools: P,
}

struct ByName<M>(M);

impl<M: SerializeMap> Sink for ByName<M> {
    type Error = M::Error;

    fn put(&mut self, pool: Option<(&str, impl Serialize)>) -> Result<(), M::Error> {
        pool.map_or(Ok(()), |(name, state)| self.0.serialize_entry(name, &state))
    }
}

struct ByPlace<L>(L);

impl<L: SerializeSeq> Sink for ByPlace<L> {
    type Error = L::Error;

    fn put(&mut self, pool: Option<(&str, impl Serialize)>) -> Result<(), L::Error> {
        self.0.serialize_element(&pool)
    }
}

impl<P: WritePools> Serialize for SavedPools<P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.format == Format::First {
            let mut map = ByName(serializer.serialize_map(Some(self.len))?);
            self.pools.write(self.format, &mut map)?;
            map.0.end()
        } else {
            let mut list = ByPlace(serializer.serialize_seq(Some(self.len))?);
            self.pools.write(self.format, &mut list)?;
            list.0.end()
        }
    }
}

/// Where in a save a pool is.
#[derive(Clone, Copy, Debug)]
pub struct Heading<'a> {
    pub(crate) format: Format,
    pub(crate) place: usize,
    pub(crate) name: &'a str,
}

pub(crate) trait ReadPools<'de> {
    fn read<D: Deserializer<'de>>(
        &mut self,
        heading: Heading<'_>,
        state: D,
    ) -> Result<(), D::Error>;
}

/// Hands each pool of a save to an `R`.
pub(crate) struct EachPool<'a, R>(pub(crate) &'a mut R);

impl<'de, R: ReadPools<'de>> ReadState<'de> for EachPool<'_, R> {
    type Value = ();

    fn read<D: Deserializer<'de>>(self, format: Option<Format>, state: D) -> Result<(), D::Error> {
        match format {
            Some(Format::First) => state.deserialize_map(self),
            Some(Format::Second) => state.deserialize_seq(self),
            None => state.deserialize_any(self),
        }
    }
}

impl<'de, R: ReadPools<'de>> Visitor<'de> for EachPool<'_, R> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map of pools by name, or in format 2 a list of them")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut pools: M) -> Result<(), M::Error> {
        let mut place = 0;
        while let Some(name) = pools.next_key::<String>()? {
            let heading = Heading { format: Format::First, place, name: &name };
            pools.next_value_seed(State(self.0, heading))?;
            place += 1;
        }
        Ok(())
    }

    fn visit_seq<L: SeqAccess<'de>>(self, mut pools: L) -> Result<(), L::Error> {
        let mut place = 0;
        while pools.next_element_seed(Place(self.0, place))?.is_some() {
            place += 1;
        }
        Ok(())
    }
}

/// One place of the list.
struct Place<'a, R>(&'a mut R, usize);

impl<'de, R: ReadPools<'de>> DeserializeSeed<'de> for Place<'_, R> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, place: D) -> Result<(), D::Error> {
        place.deserialize_option(self)
    }
}

impl<'de, R: ReadPools<'de>> Visitor<'de> for Place<'_, R> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a pool's name and state, or none")
    }

    fn visit_none<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    /// What serde's buffer makes of none.
    fn visit_unit<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_some<D: Deserializer<'de>>(self, pool: D) -> Result<(), D::Error> {
        pool.deserialize_tuple(2, self)
    }

    fn visit_seq<L: SeqAccess<'de>>(self, mut pool: L) -> Result<(), L::Error> {
        let name: String = pool.next_element()?.ok_or_else(|| Error::missing_field("name"))?;
        let heading = Heading { format: Format::Second, place: self.1, name: &name };
        pool.next_element_seed(State(self.0, heading))?.ok_or_else(|| Error::missing_field("state"))
    }
}

struct State<'a, R>(&'a mut R, Heading<'a>);

impl<'de, R: ReadPools<'de>> DeserializeSeed<'de> for State<'_, R> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, state: D) -> Result<(), D::Error> {
        self.0.read(self.1, state)
    }
}
