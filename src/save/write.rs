//! Writing a multi-pool or its checkpoint.
//!
//! It is a count, a seed, a digest, and a tuple with a pool for each archetype that is not skipped. A
//! list would not do, since some formats need its items to have one shape.

use alloc::vec::Vec;
use core::any::TypeId;
use core::marker::PhantomData;

use serde::ser::{Error, SerializeTuple};
use serde::{Serialize, Serializer};

use super::envelope::Save;
use super::pool::saved_pool;
use crate::checkpoint::parts::Source;
use crate::checksum::checksum;
use crate::ledger::record::Record;
use crate::multi::saved_types::{EachArchetype, WriteList};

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
        // It names the skipped pools after a load. An object that cannot be written fails again
        // below, with its own error.
        let digest = if L::SKIPS_ANY { checksum(&(seed, &pools)).unwrap_or_default() } else { 0 };
        (count, seed, digest as u32, pools).serialize(serializer)
    }
}

struct Pools<'w, 'a, L>(&'w Writer<'a, L>);

impl<L: WriteList> Serialize for Pools<'_, '_, L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(writer) = self;
        let mut each =
            WritePool { source: writer.source, pools: serializer.serialize_tuple(L::PLACES)? };
        L::each(&mut each)?;
        each.pools.end()
    }
}

struct WritePool<'a, S> {
    source: Source<'a>,
    pools: S,
}

impl<S: SerializeTuple> EachArchetype for WritePool<'_, S> {
    type Error = S::Error;

    fn saved<T: Serialize + 'static>(&mut self) -> Result<(), S::Error> {
        self.pools.serialize_element(&match self.source {
            Source::Pools(pools) => pools.pool::<T>().map_or_else(
                || {
                    (
                        pools.unclaimed(TypeId::of::<T>()).map(Record::of).unwrap_or_default(),
                        Vec::new(),
                    )
                },
                saved_pool,
            ),
            Source::Checkpoint(parts) => parts.get().saved(),
        })
    }
}
