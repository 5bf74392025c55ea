//! A side table's serde form. No slot number is written, so none can cost memory.

use core::fmt;
use core::marker::PhantomData;

use serde::de::{Error, SeqAccess, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::SideTable;
use crate::handle::RawHandle;
use crate::save::required;

/// A list by slot, up to the last entry: a generation and a value, or none for a vacant slot.
/// In text formats a vacant slot is an empty list, since TOML has no none. Both are read.
///
/// # Examples
///
/// ```
/// # use spawnpool::{Handle, SideTable};
/// let table: SideTable<(), char> = serde_json::from_str(r#"[[], [17, "a"]]"#)?;
/// assert_eq!(format!("{table:?}"), "{Handle(1v17): 'a'}");
/// # Ok::<(), serde_json::Error>(())
/// ```
impl<T, V: Serialize> Serialize for SideTable<T, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.used_cells().iter().enumerate().map(|(index, cell)| {
            Entry(cell.as_ref().map(|entry| (entry.handle(index).generation(), &entry.value)))
        }))
    }
}

impl<'de, T, V: Deserialize<'de>> Deserialize<'de> for SideTable<T, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Reader(Self::new()))
    }
}

struct Reader<T, V>(SideTable<T, V>);

impl<'de, T, V: Deserialize<'de>> Visitor<'de> for Reader<T, V> {
    type Value = SideTable<T, V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a side table: a list with an entry or none for each slot")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut slots: A) -> Result<Self::Value, A::Error> {
        let Self(mut table) = self;
        let mut index = 0;
        while let Some(Entry(entry)) = slots.next_element()? {
            if let Some((generation, value)) = entry {
                let handle = RawHandle::checked(index, generation).ok_or_else(|| {
                    Error::custom(format_args!("{index}v{generation} is not a handle"))
                })?;
                table
                    .insert(handle.typed(), value)
                    .map_err(|_| Error::custom("no room for the table"))?;
            }
            index = index.saturating_add(1);
        }
        Ok(table)
    }
}

/// One slot: a generation and a value, unless it is vacant.
struct Entry<V>(Option<(u32, V)>);

impl<V: Serialize> Serialize for Entry<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(entry) = self;
        if !serializer.is_human_readable() {
            return entry.serialize(serializer);
        }
        let mut list = serializer.serialize_seq(Some(if entry.is_some() { 2 } else { 0 }))?;
        if let Some((generation, value)) = entry {
            list.serialize_element(generation)?;
            list.serialize_element(value)?;
        }
        list.end()
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for Entry<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(EntryReader(PhantomData))
        } else {
            Option::deserialize(deserializer).map(Self)
        }
    }
}

struct EntryReader<V>(PhantomData<V>);

impl<'de, V: Deserialize<'de>> Visitor<'de> for EntryReader<V> {
    type Value = Entry<V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a generation and a value, or an empty list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entry: A) -> Result<Entry<V>, A::Error> {
        let Some(generation) = entry.next_element()? else { return Ok(Entry(None)) };
        Ok(Entry(Some((generation, required(entry.next_element(), "value")?))))
    }

    fn visit_some<D: Deserializer<'de>>(self, entry: D) -> Result<Entry<V>, D::Error> {
        entry.deserialize_tuple(2, self)
    }

    fn visit_none<E: Error>(self) -> Result<Entry<V>, E> {
        Ok(Entry(None))
    }

    fn visit_unit<E: Error>(self) -> Result<Entry<V>, E> {
        Ok(Entry(None))
    }
}
