//! Writing a multi-pool or its checkpoint.
//!
//! It is a count, a seed, a digest, and a tuple with a pool for each archetype that is not skipped. A
//! list would not do, since some formats need its items to have one shape.

use alloc::vec::Vec;
use core::marker::PhantomData;

use serde::ser::{Error, SerializeTuple};
use serde::{Serialize, Serializer};

use super::digest::Digest;
use super::envelope::Save;
use crate::checkpoint::parts::Parts;
use crate::ledger::record::Record;
use crate::multi::MultiPool;
use crate::multi::tuples::{End, Nested, Pair, Skip, Tuple};

#[derive(Clone, Copy)]
#[expect(missing_debug_implementations, reason = "nothing outside the crate can name it")]
pub enum Source<'a> {
    Pools(&'a MultiPool),
    Checkpoint(&'a Parts),
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved: make it `Serialize` and `Deserialize`, or name it as `Skip<{Self}>`"
)]
pub trait WriteList {
    const PLACES: usize = 0;

    fn write<S: SerializeTuple>(_: Source<'_>, _: &mut S) -> Result<(), S::Error> {
        Ok(())
    }
}

impl<T: Serialize + 'static> WriteList for T {
    const PLACES: usize = 1;

    fn write<S: SerializeTuple>(source: Source<'_>, list: &mut S) -> Result<(), S::Error> {
        let absent = || (Record::default(), Vec::new());
        list.serialize_element(&match source {
            Source::Pools(pools) => pools.pool::<T>().map_or_else(absent, |pool| pool.saved()),
            Source::Checkpoint(parts) => parts.get().saved(),
        })
    }
}

impl<T> WriteList for Skip<T> {}

impl WriteList for End {}

impl<A: Tuple<List: WriteList>> WriteList for Nested<A> {
    const PLACES: usize = A::List::PLACES;

    fn write<S: SerializeTuple>(source: Source<'_>, list: &mut S) -> Result<(), S::Error> {
        A::List::write(source, list)
    }
}

impl<Head: WriteList, Tail: WriteList> WriteList for Pair<Head, Tail> {
    const PLACES: usize = Head::PLACES + Tail::PLACES;

    fn write<S: SerializeTuple>(source: Source<'_>, list: &mut S) -> Result<(), S::Error> {
        Head::write(source, list)?;
        Tail::write(source, list)
    }
}

/// The state of the pools in the list `L`.
pub(super) struct Writer<'a, L> {
    source: Source<'a>,
    list: PhantomData<fn() -> L>,
}

impl<'a, L> Writer<'a, L> {
    pub(super) fn save(source: Source<'a>) -> Save<Self> {
        Save::new(Self { source, list: PhantomData })
    }
}

impl<L: WriteList> Serialize for Writer<'_, L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let count = u16::try_from(L::PLACES).map_err(|_| Error::custom("too many archetypes"))?;
        let seed = match self.source {
            Source::Pools(pools) => pools.naming.seed(),
            Source::Checkpoint(parts) => parts.seed,
        };
        let pools = Pools(self);
        let mut digest = Digest::default();
        // An object that cannot be written fails again below, with its own error.
        let _ = (seed, &pools).serialize(&mut digest);
        (count, seed, digest.finish(), pools).serialize(serializer)
    }
}

struct Pools<'w, 'a, L>(&'w Writer<'a, L>);

impl<L: WriteList> Serialize for Pools<'_, '_, L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(writer) = self;
        let mut pools = serializer.serialize_tuple(L::PLACES)?;
        L::write(writer.source, &mut pools)?;
        pools.end()
    }
}
