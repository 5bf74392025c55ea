//! A side table's serde form. No slot number is written, so none can cost memory.

use core::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::handle::RawHandle;
use crate::side_table::SideTable;

/// A list by slot, up to the last entry: a generation and a value, or none for a vacant slot.
///
/// # Examples
///
/// ```
/// # use spawnpool::{Handle, SideTable};
/// let table: SideTable<(), char> = serde_json::from_str(r#"[null, [17, "a"]]"#)?;
/// assert_eq!(format!("{table:?}"), "{Handle(1v17): 'a'}");
/// # Ok::<(), serde_json::Error>(())
/// ```
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
impl<T, V: Serialize> Serialize for SideTable<T, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.used_cells().iter().enumerate().map(|(index, cell)| {
            cell.as_ref().map(|entry| (entry.handle(index).generation(), &entry.value))
        }))
    }
}

#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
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
        while let Some(entry) = slots.next_element::<Option<(u32, V)>>()? {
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
