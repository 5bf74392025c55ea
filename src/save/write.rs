//! Writing a multi-pool or its checkpoint.
//!
//! It is a list with a place for each archetype that is not skipped. A pool's name comes before the
//! objects whose type it tells.

use core::marker::PhantomData;

use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

use super::envelope::Save;
use super::pool::SavedPool;
use crate::checkpoint::parts::Parts;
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

    fn write<S: SerializeSeq>(_: Source<'_>, _: &mut S) -> Result<(), S::Error> {
        Ok(())
    }
}

impl<T: Serialize + 'static> WriteList for T {
    const PLACES: usize = 1;

    fn write<S: SerializeSeq>(source: Source<'_>, list: &mut S) -> Result<(), S::Error> {
        let state: Option<SavedPool<&T>> = match source {
            Source::Pools(pools) => pools.pool().map(|pool| pool.saved()),
            Source::Checkpoint(parts) => Some(parts.get().saved()),
        };
        list.serialize_element(&state.as_ref().and_then(|state| Some((state.name()?, state))))
    }
}

impl<T> WriteList for Skip<T> {}

impl WriteList for End {}

impl<A: Tuple<List: WriteList>> WriteList for Nested<A> {
    const PLACES: usize = A::List::PLACES;

    fn write<S: SerializeSeq>(source: Source<'_>, list: &mut S) -> Result<(), S::Error> {
        A::List::write(source, list)
    }
}

impl<Head: WriteList, Tail: WriteList> WriteList for Pair<Head, Tail> {
    const PLACES: usize = Head::PLACES + Tail::PLACES;

    fn write<S: SerializeSeq>(source: Source<'_>, list: &mut S) -> Result<(), S::Error> {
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
        let mut list = serializer.serialize_seq(Some(L::PLACES))?;
        L::write(self.source, &mut list)?;
        list.end()
    }
}
