//! The forms of handles, ticks, policies and names. Numbers that do not fit a double are text where people read them.

use alloc::string::String;
use alloc::sync::Arc;
use core::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::handle::{Handle, RawHandle};
use crate::ledger::record::Tick;
use crate::policy::{Policy, WhenFull};

// serde buffers what is under `tag`, `untagged` and `flatten`, and its buffer claims to be
// human-readable whatever filled it. A reader that is told so must take the binary form too.
struct HandleReader;

impl<'de> Visitor<'de> for HandleReader {
    type Value = RawHandle;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a handle with an odd generation, such as "3v17", or "null""#)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<RawHandle, E> {
        parse_handle(text).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<RawHandle, A::Error> {
        let mut part =
            |read| parts.next_element()?.ok_or_else(|| de::Error::invalid_length(read, &self));
        let (index, generation) = (part(0)?, part(1)?);
        RawHandle::checked(index, generation)
            .ok_or_else(|| de::Error::custom(format_args!("{index}v{generation} is not a handle")))
    }
}

fn parse_handle(text: &str) -> Option<RawHandle> {
    if text == "null" {
        return Some(RawHandle::NULL);
    }
    let (index, generation) = text.split_once('v')?;
    RawHandle::checked(index.parse().ok()?, generation.parse().ok()?)
}

/// A string such as `"3v17"` or `"null"` in text formats, so that it can key a JSON map and survives
/// a reader that holds numbers as doubles. In binary formats, the index and the generation.
impl<T> Serialize for Handle<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(&self.raw)
        } else {
            (self.index() as u32, self.raw.generation()).serialize(serializer)
        }
    }
}

impl<'de, T> Deserialize<'de> for Handle<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = if deserializer.is_human_readable() {
            deserializer.deserialize_any(HandleReader)
        } else {
            deserializer.deserialize_tuple(2, HandleReader)
        };
        raw.map(RawHandle::typed)
    }
}

impl Serialize for Tick {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(tick) = *self;
        if serializer.is_human_readable() {
            serializer.collect_str(&tick)
        } else {
            serializer.serialize_u64(tick)
        }
    }
}

impl<'de> Deserialize<'de> for Tick {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(TickReader)
        } else {
            deserializer.deserialize_u64(TickReader)
        }
    }
}

/// Takes both forms, as `HandleReader` does.
struct TickReader;

impl Visitor<'_> for TickReader {
    type Value = Tick;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a tick in quotes, such as "90""#)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Tick, E> {
        text.parse().map(Tick).map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
    }

    fn visit_u64<E: de::Error>(self, tick: u64) -> Result<Tick, E> {
        Ok(Tick(tick))
    }

    /// Some binary formats, such as BSON, have only signed integers.
    fn visit_i64<E: de::Error>(self, tick: i64) -> Result<Tick, E> {
        tick.try_into().map(Tick).map_err(|_| E::invalid_value(Unexpected::Signed(tick), &self))
    }
}

#[derive(Deserialize)]
#[serde(remote = "Policy", rename = "Policy", default = "Policy::default", deny_unknown_fields)]
struct InFile {
    prewarm: usize,
    grow_by: usize,
    limit: Option<usize>,
    when_full: WhenFull,
    lifetime: Option<u64>,
}

impl<'de> Deserialize<'de> for Policy {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        // `flatten` hides the unknown keys from a reader that asks for a struct.
        if input.is_human_readable() {
            input.deserialize_any(EveryKey)
        } else {
            InFile::deserialize(input)
        }
    }
}

struct EveryKey;

impl<'de> Visitor<'de> for EveryKey {
    type Value = Policy;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a policy: write its keys, such as `limit`, or `{}` for the defaults")
    }

    fn visit_map<M: MapAccess<'de>>(self, fields: M) -> Result<Policy, M::Error> {
        InFile::deserialize(MapAccessDeserializer::new(fields))
    }

    fn visit_seq<S: SeqAccess<'de>>(self, fields: S) -> Result<Policy, S::Error> {
        InFile::deserialize(SeqAccessDeserializer::new(fields))
    }
}

/// It has no defaults, and its lifetime survives a reader that holds numbers as doubles.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Policy", deny_unknown_fields)]
struct InSave {
    prewarm: usize,
    grow_by: usize,
    limit: Option<usize>,
    when_full: WhenFull,
    lifetime: Option<Tick>,
}

/// For `#[serde(with)]` on the policy of a saved prefab.
pub(crate) mod saved_policy {
    use super::{Deserialize, Deserializer, InSave, Policy, Serialize, Serializer, Tick};

    pub(crate) fn serialize<S: Serializer>(
        policy: &Option<Policy>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        let save = |Policy { prewarm, grow_by, limit, when_full, lifetime }| {
            let lifetime = lifetime.map(Tick);
            InSave { prewarm, grow_by, limit, when_full, lifetime }
        };
        policy.map(save).serialize(to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<Policy>, D::Error> {
        let load = |InSave { prewarm, grow_by, limit, when_full, lifetime }| {
            let lifetime = lifetime.map(|Tick(tick)| tick);
            Policy { prewarm, grow_by, limit, when_full, lifetime }
        };
        Ok(Option::deserialize(from)?.map(load))
    }
}

/// For `#[serde(with)]` on a name. serde's `rc` feature would do this, but for the user's whole build, where it
/// would let an `Arc` that objects share be saved, and loaded as many.
pub(crate) mod name {
    use super::{Arc, Deserialize, Deserializer, Serializer, String};

    pub(crate) fn serialize<S: Serializer>(name: &str, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(name)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Arc<str>, D::Error> {
        String::deserialize(from).map(Arc::from)
    }
}
