//! Writing a multi-pool or its checkpoint.
//!
//! Format 1 is a map by name. The later formats are a list with a place for each archetype that is
//! not skipped, which can also be read where no pools are at hand to look a name up in. Either way,
//! a pool's name comes before the objects whose type it tells.

use core::marker::PhantomData;

use serde::ser::{SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};

use super::MultiPool;
use super::parts::Parts;
use super::tuples::{End, Members, Nested, Pair, Skip, Tuple};
use crate::ledger::record::Record;
use crate::snapshot::envelope::{Format, Save};
use crate::snapshot::pool::SavedPool;

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Pools(&'a MultiPool),
    Checkpoint(&'a Parts),
}

impl<'a> Source<'a> {
    /// The name and the state of the pool of `T`, if there is one.
    fn saved<T: 'static>(self) -> Option<(&'a str, SavedPool<&'a T>)> {
        match self {
            Self::Pools(pools) => pools.named_pool().map(|(name, pool)| (&**name, pool.saved())),
            Self::Checkpoint(parts) => {
                parts.get().pool.as_ref().map(|own| (&*own.name, own.state.saved()))
            }
        }
    }
}

enum Entries<S: Serializer> {
    ByName(S::SerializeMap),
    ByPlace(S::SerializeSeq),
}

/// A save that is being written.
#[expect(missing_debug_implementations, reason = "nothing outside the crate can name it")]
pub struct Output<'a, S: Serializer> {
    source: Source<'a>,
    format: Format,
    entries: Entries<S>,
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved: make it `Serialize` and `Deserialize`, or name it as `Skip<{Self}>`"
)]
pub trait WriteList {
    fn write<S: Serializer>(_: &mut Output<'_, S>) -> Result<(), S::Error> {
        Ok(())
    }
}

impl<T: Serialize + 'static> WriteList for T {
    fn write<S: Serializer>(output: &mut Output<'_, S>) -> Result<(), S::Error> {
        let pool =
            output.source.saved::<T>().map(|(name, state)| (name, state.in_format(output.format)));
        match (&mut output.entries, pool) {
            (Entries::ByName(map), Some((name, state))) => map.serialize_entry(name, &state),
            (Entries::ByName(_), None) => Ok(()),
            (Entries::ByPlace(list), pool) => list.serialize_element(&pool),
        }
    }
}

impl<T> WriteList for Skip<T> {}

impl WriteList for End {}

impl<A: Tuple<List: WriteList>> WriteList for Nested<A> {
    fn write<S: Serializer>(output: &mut Output<'_, S>) -> Result<(), S::Error> {
        A::List::write(output)
    }
}

impl<Head: WriteList, Tail: WriteList> WriteList for Pair<Head, Tail> {
    fn write<S: Serializer>(output: &mut Output<'_, S>) -> Result<(), S::Error> {
        Head::write(output)?;
        Tail::write(output)
    }
}

/// The state of the pools in the list `L`, of which `len` entries are written.
pub(super) struct Writer<'a, L> {
    source: Source<'a>,
    format: Format,
    len: usize,
    list: PhantomData<fn() -> L>,
}

impl<'a, L> Writer<'a, L> {
    /// A save of `source`, whose list has `members`, in the earliest format that can hold it.
    pub(super) fn save(source: Source<'a>, members: Members) -> Save<Self> {
        let mut places = 0;
        members.for_each(|member| places += usize::from(member.new_part.is_some()));
        let (format, len) = match source {
            Source::Checkpoint(parts) => {
                let has_suspended =
                    parts.iter().filter_map(|part| part.record()).any(Record::has_suspended);
                (if has_suspended { Format::Third } else { Format::Second }, places)
            }
            Source::Pools(pools) => {
                let saved = || pools.entries_of(members).map(|entry| entry.pool.ledger().slots());
                let format = saved().map(Format::needed_for).max().unwrap_or(Format::First);
                (format, if format == Format::First { saved().count() } else { places })
            }
        };
        Save::new(format, Self { source, format, len, list: PhantomData })
    }
}

impl<L: WriteList> Serialize for Writer<'_, L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entries = match self.format {
            Format::First => Entries::ByName(serializer.serialize_map(Some(self.len))?),
            _ => Entries::ByPlace(serializer.serialize_seq(Some(self.len))?),
        };
        let mut output = Output::<S> { source: self.source, format: self.format, entries };
        L::write(&mut output)?;
        match output.entries {
            Entries::ByName(map) => map.end(),
            Entries::ByPlace(list) => list.end(),
        }
    }
}
