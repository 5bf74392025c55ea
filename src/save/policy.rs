//! A policy's two forms: the one that people write in a file, and the one in a save.

use alloc::string::ToString;
use core::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::ledger::record::Tick;
use crate::prefab::{Policy, WhenFull};

#[derive(Deserialize)]
#[serde(remote = "Policy", rename = "Policy", default = "Policy::default", deny_unknown_fields)]
struct InFile {
    prewarm: usize,
    grow_by: usize,
    limit: Option<usize>,
    when_full: WhenFull,
    lifetime: Option<u64>,
}

#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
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
        f.write_str("a policy")
    }

    fn visit_map<M: MapAccess<'de>>(self, fields: M) -> Result<Policy, M::Error> {
        InFile::deserialize(MapAccessDeserializer::new(fields))
    }

    fn visit_seq<S: SeqAccess<'de>>(self, fields: S) -> Result<Policy, S::Error> {
        InFile::deserialize(SeqAccessDeserializer::new(fields))
    }

    /// RON reads a struct with no keys as a unit, and JSON reads `null` as one. Only the format's own
    /// word for it tells them apart.
    fn visit_unit<E: Error>(self) -> Result<Policy, E> {
        let refusal = E::invalid_type(Unexpected::Unit, &self);
        if refusal.to_string().contains("null") { Err(refusal) } else { Ok(Policy::default()) }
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

pub(crate) fn serialize<S: Serializer>(policy: &Option<Policy>, to: S) -> Result<S::Ok, S::Error> {
    let save = |Policy { prewarm, grow_by, limit, when_full, lifetime }| {
        let lifetime = lifetime.map(Tick);
        InSave { prewarm, grow_by, limit, when_full, lifetime }
    };
    policy.map(save).serialize(to)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Policy>, D::Error> {
    let load = |InSave { prewarm, grow_by, limit, when_full, lifetime }| {
        let lifetime = lifetime.map(|Tick(tick)| tick);
        Policy { prewarm, grow_by, limit, when_full, lifetime }
    };
    Ok(Option::deserialize(from)?.map(load))
}
