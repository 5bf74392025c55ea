//! Reading the save of a multi-pool into [`Parts`]. `write` describes its shape.

use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::envelope::{self, Format, ReadState, Versioned};
use super::pool::SavedPool;
use super::refuse;
use crate::checkpoint::members::{Member, Members};
use crate::checkpoint::parts::Parts;
use crate::multi::MultiPool;
use crate::multi::tuples::{End, Nested, Pair, Skip, Tuple};
use crate::support::text::Quoted;

/// One pool of a save, whose state comes next.
#[expect(missing_debug_implementations, reason = "nothing outside the crate can name it")]
pub struct Input<'a> {
    parts: &'a mut Parts,
    archetype: TypeId,
    format: Option<Format>,
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved: make it `Serialize` and `Deserialize`, or name it as `Skip<{Self}>`"
)]
pub trait ReadList<'de> {
    fn each(visit: &mut dyn FnMut(Member));

    /// Reads the state of the input's archetype, which the list includes.
    fn read<D: Deserializer<'de>>(_: Input<'_>, _: D) -> Result<(), D::Error> {
        Ok(())
    }
}

impl<'de, T: Deserialize<'de> + Send + Sync + 'static> ReadList<'de> for T {
    fn each(visit: &mut dyn FnMut(Member)) {
        visit(Member::of::<T>(None));
    }

    fn read<D: Deserializer<'de>>(input: Input<'_>, state: D) -> Result<(), D::Error> {
        let saved: SavedPool<T> = Versioned::new().read(input.format, state)?;
        *input.parts.get_mut() = saved.into_checkpoint();
        Ok(())
    }
}

impl<T: 'static> ReadList<'_> for Skip<T> {
    fn each(visit: &mut dyn FnMut(Member)) {
        visit(Member::skipped::<T>());
    }
}

impl ReadList<'_> for End {
    fn each(_: &mut dyn FnMut(Member)) {}
}

impl<'de, A: Tuple<List: ReadList<'de>>> ReadList<'de> for Nested<A> {
    fn each(visit: &mut dyn FnMut(Member)) {
        A::List::each(visit);
    }

    fn read<D: Deserializer<'de>>(input: Input<'_>, state: D) -> Result<(), D::Error> {
        A::List::read(input, state)
    }
}

impl<'de, Head: ReadList<'de>, Tail: ReadList<'de>> ReadList<'de> for Pair<Head, Tail> {
    fn each(visit: &mut dyn FnMut(Member)) {
        Head::each(visit);
        Tail::each(visit);
    }

    fn read<D: Deserializer<'de>>(input: Input<'_>, state: D) -> Result<(), D::Error> {
        let is_in_head = Members { each: Head::each }.includes(input.archetype);
        if is_in_head { Head::read(input, state) } else { Tail::read(input, state) }
    }
}

/// Reads a save of the list `L`. Each pool's type is that of its name in `pools`, if they are given,
/// and otherwise that of its place in the list.
pub(super) fn read<'de, L: ReadList<'de>, D: Deserializer<'de>>(
    deserializer: D,
    pools: Option<&MultiPool>,
) -> Result<Parts, D::Error> {
    let parts = Members { each: L::each }.new_parts();
    let mut reader =
        Reader::<L> { pools, parts, read: Vec::new(), place: 0, format: None, list: PhantomData };
    envelope::open(deserializer, &mut reader)?;
    Ok(reader.parts)
}

struct Reader<'a, L> {
    pools: Option<&'a MultiPool>,
    parts: Parts,
    /// The archetypes that the save has had so far.
    read: Vec<TypeId>,
    /// The entries that the save has had so far, with a pool or without.
    place: usize,
    format: Option<Format>,
    list: PhantomData<L>,
}

impl<'de, L: ReadList<'de>> Reader<'_, L> {
    fn read_pool<D: Deserializer<'de>>(&mut self, name: &str, state: D) -> Result<(), D::Error> {
        let archetype = match self.pools {
            Some(pools) => {
                let (pool, _) = pools.locate(name).map_err(refuse)?;
                pools.directory.entries()[pool].archetype()
            }
            None => {
                self.parts.iter().nth(self.place).map(|part| part.archetype()).ok_or_else(|| {
                    refuse(format_args!(
                        "the tuple has no place for the pool of prefab {}",
                        Quoted(name)
                    ))
                })?
            }
        };
        if self.read.contains(&archetype) {
            return Err(refuse(format_args!(
                "the pool of prefab {} is listed twice",
                Quoted(name)
            )));
        }
        if !self.parts.iter().any(|part| part.archetype() == archetype) {
            return Err(refuse(format_args!(
                "it has prefab {}, whose type is skipped",
                Quoted(name)
            )));
        }
        self.read.push(archetype);
        L::read(Input { parts: &mut self.parts, archetype, format: self.format }, state)
    }
}

impl<'de, L: ReadList<'de>> ReadState<'de> for &mut Reader<'_, L> {
    type Value = ();

    fn read<D: Deserializer<'de>>(self, format: Option<Format>, state: D) -> Result<(), D::Error> {
        self.format = format;
        match format {
            Some(Format::First) => state.deserialize_map(self),
            Some(_) => state.deserialize_seq(self),
            None => state.deserialize_any(self),
        }
    }
}

impl<'de, L: ReadList<'de>> Visitor<'de> for &mut Reader<'_, L> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map of pools by name, or from format 2 on a list of them")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut pools: M) -> Result<(), M::Error> {
        self.format = Some(Format::First);
        while let Some(name) = pools.next_key::<String>()? {
            pools.next_value_seed(State { reader: self, name: &name })?;
            self.place += 1;
        }
        Ok(())
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut pools: S) -> Result<(), S::Error> {
        while pools.next_element_seed(Place { reader: self })?.is_some() {
            self.place += 1;
        }
        Ok(())
    }
}

/// One place of the list.
struct Place<'r, 'a, L> {
    reader: &'r mut Reader<'a, L>,
}

impl<'de, L: ReadList<'de>> DeserializeSeed<'de> for Place<'_, '_, L> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, place: D) -> Result<(), D::Error> {
        place.deserialize_option(self)
    }
}

impl<'de, L: ReadList<'de>> Visitor<'de> for Place<'_, '_, L> {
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

    fn visit_seq<S: SeqAccess<'de>>(self, mut pool: S) -> Result<(), S::Error> {
        let name: String = pool.next_element()?.ok_or_else(|| Error::missing_field("name"))?;
        let state = State { reader: self.reader, name: &name };
        pool.next_element_seed(state)?.ok_or_else(|| Error::missing_field("state"))
    }
}

/// The state of the pool called `name`.
struct State<'r, 'a, L> {
    reader: &'r mut Reader<'a, L>,
    name: &'r str,
}

impl<'de, L: ReadList<'de>> DeserializeSeed<'de> for State<'_, '_, L> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, state: D) -> Result<(), D::Error> {
        self.reader.read_pool(self.name, state)
    }
}
