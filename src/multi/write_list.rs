//! Going through the archetypes of a tuple that can be serialized, for a save or a checksum.

use serde::Serialize;

use super::tuples::{End, Nested, Pair, Skip, Tuple};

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
