//! The version number around every save.

use core::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

const FORMAT_VERSION: u32 = 1;

/// The version comes first, and still does when a tool sorts the keys. A later format is therefore
/// refused before its state is misread.
#[derive(Serialize)]
pub(crate) struct Save<S> {
    format_version: u32,
    state: S,
}

impl<S> Save<S> {
    pub(crate) fn new(state: S) -> Self {
        Self { format_version: FORMAT_VERSION, state }
    }
}

/// Reads a save, with `state` to read what is inside. A derived reader could not carry that seed.
pub(crate) fn open<'de, D, S>(deserializer: D, state: S) -> Result<S::Value, D::Error>
where
    D: Deserializer<'de>,
    S: DeserializeSeed<'de>,
{
    deserializer.deserialize_struct("Save", &["format_version", "state"], Opener(state))
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum Field {
    FormatVersion,
    State,
}

struct Opener<S>(S);

fn check_version<E: de::Error>(version: Option<u32>) -> Result<(), E> {
    match version {
        Some(FORMAT_VERSION) => Ok(()),
        Some(other) => Err(E::custom(format_args!(
            "the save has format version {other}, and this release of spawnpool reads version \
             {FORMAT_VERSION}: load it with the release that wrote it, or a later one"
        ))),
        None => Err(E::missing_field("format_version")),
    }
}

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for Opener<S> {
    type Value = S::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a spawnpool save")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<S::Value, A::Error> {
        check_version(fields.next_element()?)?;
        fields.next_element_seed(self.0)?.ok_or_else(|| de::Error::missing_field("state"))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<S::Value, A::Error> {
        let (mut version, mut seed, mut state) = (None, Some(self.0), None);
        while let Some(field) = fields.next_key()? {
            match field {
                Field::FormatVersion => {
                    version = Some(fields.next_value()?);
                    check_version(version)?;
                }
                Field::State => {
                    let seed = seed.take().ok_or_else(|| de::Error::duplicate_field("state"))?;
                    state = Some(fields.next_value_seed(seed)?);
                }
            }
        }
        check_version(version)?;
        state.ok_or_else(|| de::Error::missing_field("state"))
    }
}
