//! The serde forms. `docs/saves.md` defines the newest, and every later release must go on reading them.
//!
//! A load has three steps: read the input into plain data, audit that, and only then build from it.

pub(crate) mod audit;
mod multi;
mod pool;
mod read_multi;
mod read_objects;
mod read_old;
pub(crate) mod values;

use core::fmt;
use core::marker::PhantomData;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

pub use self::multi::SaveArchetypes;

/// The item of a tuple that was read, which must be there.
pub(crate) fn required<X, E: serde::de::Error>(
    item: Result<Option<X>, E>,
    name: &'static str,
) -> Result<X, E> {
    item?.ok_or_else(|| E::missing_field(name))
}

/// A save is written in the last of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Format {
    First = 1,
    /// Each pool and arena ends in a field `spare`, and a multi-pool is a list.
    Second = 2,
    /// A pool then has a field `suspended`, and an arena a field `detached`.
    Third = 3,
    /// A pool is its ledger and then its objects, and a multi-pool is a tuple. An arena is as before.
    Fourth = 4,
}

impl Format {
    /// The fields that formats 2 and 3 have added to the state of a pool or an arena: one each.
    fn missing_fields(self) -> usize {
        (Self::Third as usize).saturating_sub(self as usize)
    }
}

/// The version comes first, and still does when a tool sorts the keys. A later format is therefore
/// refused before its state is misread.
#[derive(Serialize)]
pub(crate) struct Save<S> {
    format_version: u32,
    state: S,
}

impl<S> Save<S> {
    pub(crate) fn new(state: S) -> Self {
        Self { format_version: Format::Fourth as u32, state }
    }
}

/// Reads what is inside a save. `format` is `None` if the version has yet to come, which only a
/// format that names its fields can bring about.
pub(crate) trait ReadState<'de> {
    type Value;

    fn read<D: Deserializer<'de>>(
        self,
        format: Option<Format>,
        state: D,
    ) -> Result<Self::Value, D::Error>;
}

/// The state of an arena: a struct whose last fields are not in the earlier formats.
impl<'de, X: Deserialize<'de>> ReadState<'de> for PhantomData<X> {
    type Value = X;

    fn read<D: Deserializer<'de>>(self, format: Option<Format>, state: D) -> Result<X, D::Error> {
        X::deserialize(WithoutLastFields {
            state,
            missing: format.map_or(0, Format::missing_fields),
        })
    }
}

/// Tells a format that does not write the number of a struct's fields to read fewer.
struct WithoutLastFields<D> {
    state: D,
    missing: usize,
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for WithoutLastFields<D> {
    type Error = D::Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.state.deserialize_struct(name, &fields[..fields.len() - self.missing], visitor)
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.state.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

struct Seed<S> {
    reader: S,
    format: Option<Format>,
}

impl<'de, S: ReadState<'de>> DeserializeSeed<'de> for Seed<S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, state: D) -> Result<S::Value, D::Error> {
        self.reader.read(self.format, state)
    }
}

/// Reads a save, with `state` to read what is inside. A derived reader could not carry that.
pub(crate) fn open<'de, D: Deserializer<'de>, S: ReadState<'de>>(
    deserializer: D,
    state: S,
) -> Result<S::Value, D::Error> {
    deserializer.deserialize_struct("Save", &["format_version", "state"], Opener { reader: state })
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum Field {
    FormatVersion,
    State,
}

struct Opener<S> {
    reader: S,
}

fn check_version<E: de::Error>(version: u32) -> Result<Format, E> {
    match version {
        1 => Ok(Format::First),
        2 => Ok(Format::Second),
        3 => Ok(Format::Third),
        4 => Ok(Format::Fourth),
        other => Err(E::custom(format_args!(
            "the save has format version {other}, and this release of spawnpool reads versions 1 \
             to 4: load it with the release that wrote it, or a later one"
        ))),
    }
}

impl<'de, S: ReadState<'de>> Visitor<'de> for Opener<S> {
    type Value = S::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a spawnpool save")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<S::Value, A::Error> {
        let format = check_version(required(fields.next_element(), "format_version")?)?;
        let state = Seed { reader: self.reader, format: Some(format) };
        required(fields.next_element_seed(state), "state")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<S::Value, A::Error> {
        let mut format = None;
        let mut reader = Some(self.reader);
        let mut state = None;
        while let Some(field) = fields.next_key()? {
            match field {
                Field::FormatVersion => format = Some(check_version(fields.next_value()?)?),
                Field::State => {
                    let reader =
                        reader.take().ok_or_else(|| de::Error::duplicate_field("state"))?;
                    state = Some(fields.next_value_seed(Seed { reader, format })?);
                }
            }
        }
        format.ok_or_else(|| de::Error::missing_field("format_version"))?;
        state.ok_or_else(|| de::Error::missing_field("state"))
    }
}
