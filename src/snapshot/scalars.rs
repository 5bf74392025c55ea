//! Numbers that do not fit a double: text in formats that people read, and integers in the others.

use core::fmt;

use serde::de::{self, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::handle::Handle;

/// Reads a string with `parse`.
struct Text<X> {
    expecting: &'static str,
    parse: fn(&str) -> Option<X>,
}

impl<X> Visitor<'_> for Text<X> {
    type Value = X;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expecting)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<X, E> {
        (self.parse)(text).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}

fn from_parts<T>(index: u32, generation: u32) -> Option<Handle<T>> {
    Handle::from_bits((u64::from(generation) << 32) + u64::from(index))
}

fn parse_handle<T>(text: &str) -> Option<Handle<T>> {
    if text == "null" {
        return Some(Handle::NULL);
    }
    let (index, generation) = text.split_once('v')?;
    from_parts(index.parse().ok()?, generation.parse().ok()?)
}

/// A string such as `"3v17"` or `"null"` in text formats, so that it can key a JSON map and survives
/// a reader that holds numbers as doubles. In binary formats, the index and the generation.
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl<T> Serialize for Handle<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(&self.raw)
        } else {
            (self.index() as u32, self.raw.generation()).serialize(serializer)
        }
    }
}

#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl<'de, T> Deserialize<'de> for Handle<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            let expecting = r#"a handle with an odd generation, such as "3v17", or "null""#;
            return deserializer.deserialize_str(Text { expecting, parse: parse_handle });
        }
        let (index, generation) = Deserialize::deserialize(deserializer)?;
        from_parts(index, generation)
            .ok_or_else(|| de::Error::custom(format_args!("{index}v{generation} is not a handle")))
    }
}

/// A time on a pool's clock. Deadlines saturate, so `u64::MAX` is an ordinary one.
#[derive(Clone, Copy)]
pub(super) struct Tick(pub(super) u64);

impl Serialize for Tick {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(&self.0)
        } else {
            serializer.serialize_u64(self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Tick {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            let expecting = r#"a tick in quotes, such as "90""#;
            deserializer
                .deserialize_str(Text { expecting, parse: |text| text.parse().ok() })
                .map(Tick)
        } else {
            u64::deserialize(deserializer).map(Tick)
        }
    }
}
