//! Writing a multi-pool or its checkpoint.
//!
//! It is a count, a seed, a digest, and a tuple with a pool for each archetype that is not skipped. A
//! list would not do, since some formats need its items to have one shape.

use alloc::vec::Vec;
use core::any::TypeId;
use core::convert::Infallible;
use core::marker::PhantomData;

use serde::ser::{Error, SerializeTuple};
use serde::{Serialize, Serializer};

use super::envelope::Save;
use crate::checkpoint::members::{Member, Members};
use crate::checkpoint::parts::Parts;
use crate::checksum::checksum;
use crate::ledger::record::Record;
use crate::multi::MultiPool;
use crate::multi::tuples::{End, Nested, Pair, Skip, Tuple};
use crate::pool::Pool;

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Pools(&'a MultiPool),
    Checkpoint(&'a Parts),
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved: make it `Serialize` and `Deserialize`, or name it as `Skip<{Self}>`"
)]
pub trait WriteList {
    /// The archetypes that are not skipped.
    const PLACES: usize = 0;
    const SKIPS_ANY: bool = false;

    fn each<V: EachArchetype>(_: &mut V) -> Result<(), V::Error> {
        Ok(())
    }
}

/// Something to do with each archetype of a [`WriteList`].
pub trait EachArchetype {
    type Error;

    fn saved<T: Serialize + 'static>(&mut self) -> Result<(), Self::Error>;

    fn skipped<T: 'static>(&mut self) {}
}

impl<T: Serialize + 'static> WriteList for T {
    const PLACES: usize = 1;

    fn each<V: EachArchetype>(visitor: &mut V) -> Result<(), V::Error> {
        visitor.saved::<T>()
    }
}

impl<T: 'static> WriteList for Skip<T> {
    const SKIPS_ANY: bool = true;

    fn each<V: EachArchetype>(visitor: &mut V) -> Result<(), V::Error> {
        visitor.skipped::<T>();
        Ok(())
    }
}

impl WriteList for End {}

impl<A: Tuple<List: WriteList>> WriteList for Nested<A> {
    const PLACES: usize = A::List::PLACES;
    const SKIPS_ANY: bool = A::List::SKIPS_ANY;

    fn each<V: EachArchetype>(visitor: &mut V) -> Result<(), V::Error> {
        A::List::each(visitor)
    }
}

impl<Head: WriteList, Tail: WriteList> WriteList for Pair<Head, Tail> {
    const PLACES: usize = Head::PLACES + Tail::PLACES;
    const SKIPS_ANY: bool = Head::SKIPS_ANY || Tail::SKIPS_ANY;

    fn each<V: EachArchetype>(visitor: &mut V) -> Result<(), V::Error> {
        Head::each(visitor)?;
        Tail::each(visitor)
    }
}

/// The types that `L` names, which is all that is needed to check that it covers a multi-pool.
pub(crate) fn members_of<L: WriteList>() -> Members {
    struct Name<'a>(&'a mut dyn FnMut(Member));

    impl EachArchetype for Name<'_> {
        type Error = Infallible;

        fn saved<T: 'static>(&mut self) -> Result<(), Infallible> {
            self.skipped::<T>();
            Ok(())
        }

        fn skipped<T: 'static>(&mut self) {
            (self.0)(Member::skipped::<T>());
        }
    }

    Members { each: |visit| _ = L::each(&mut Name(visit)) }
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
                Pool::saved,
            ),
            Source::Checkpoint(parts) => parts.get().saved(),
        })
    }
}
