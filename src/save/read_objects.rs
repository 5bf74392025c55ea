//! Reading a pool's objects, in any format, into the checkpoint of their archetype.

use core::any::Any;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{DeserializeSeed, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::checkpoint::parts::Member;
use crate::checkpoint::{Checkpoint, ParsedPool};
use crate::error::refuse;
use crate::ledger::record::Record;
use crate::multi::tuples::{End, Nested, Pair, Skip, Tuple};

/// Where the objects of one pool go.
pub(super) trait ObjectSink<'de> {
    fn read_object<D: Deserializer<'de>>(&mut self, object: D) -> Result<(), D::Error>;
}

impl<'de, T: Deserialize<'de>> ObjectSink<'de> for Checkpoint<T> {
    fn read_object<D: Deserializer<'de>>(&mut self, object: D) -> Result<(), D::Error> {
        T::deserialize(object).map(|object| self.push(object))
    }
}

/// The checkpoint of the archetype that is at `place` in the list `L`.
pub(super) struct InList<'a, L> {
    pub(super) place: usize,
    pub(super) part: &'a mut dyn Any,
    pub(super) list: PhantomData<L>,
}

impl<'de, L: ReadList<'de>> ObjectSink<'de> for InList<'_, L> {
    fn read_object<D: Deserializer<'de>>(&mut self, object: D) -> Result<(), D::Error> {
        L::read(self.place, self.part, object)
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved: make it `Serialize` and `Deserialize`, or name it as `Skip<{Self}>`"
)]
pub trait ReadList<'de> {
    /// The archetypes that are not skipped.
    const PLACES: usize = 0;

    fn each(visit: &mut dyn FnMut(Member));

    /// Reads an object into `part`, which is the checkpoint of the archetype at `place`.
    fn read<D: Deserializer<'de>>(
        _place: usize,
        _part: &mut dyn Any,
        _: D,
    ) -> Result<(), D::Error> {
        Ok(())
    }
}

impl<'de, T: Deserialize<'de> + Send + Sync + 'static> ReadList<'de> for T {
    const PLACES: usize = 1;

    fn each(visit: &mut dyn FnMut(Member)) {
        visit(Member::of::<T>(None));
    }

    fn read<D: Deserializer<'de>>(_: usize, part: &mut dyn Any, object: D) -> Result<(), D::Error> {
        part.downcast_mut::<Checkpoint<T>>().expect("it is this place's").read_object(object)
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
    const PLACES: usize = A::List::PLACES;

    fn each(visit: &mut dyn FnMut(Member)) {
        A::List::each(visit);
    }

    fn read<D: Deserializer<'de>>(
        place: usize,
        part: &mut dyn Any,
        object: D,
    ) -> Result<(), D::Error> {
        A::List::read(place, part, object)
    }
}

impl<'de, Head: ReadList<'de>, Tail: ReadList<'de>> ReadList<'de> for Pair<Head, Tail> {
    const PLACES: usize = Head::PLACES + Tail::PLACES;

    fn each(visit: &mut dyn FnMut(Member)) {
        Head::each(visit);
        Tail::each(visit);
    }

    fn read<D: Deserializer<'de>>(
        place: usize,
        part: &mut dyn Any,
        object: D,
    ) -> Result<(), D::Error> {
        match place.checked_sub(Head::PLACES) {
            None => Head::read(place, part, object),
            Some(later) => Tail::read(later, part, object),
        }
    }
}

/// Reads the list of objects that follows `record`.
pub(super) struct ObjectsOf<'a, S> {
    pub(super) record: Record,
    pub(super) sink: &'a mut S,
}

impl<'de, S: ObjectSink<'de>> DeserializeSeed<'de> for ObjectsOf<'_, S> {
    type Value = ParsedPool;

    fn deserialize<D: Deserializer<'de>>(self, list: D) -> Result<ParsedPool, D::Error> {
        list.deserialize_seq(self)
    }
}

impl<'de, S: ObjectSink<'de>> Visitor<'de> for ObjectsOf<'_, S> {
    type Value = ParsedPool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of objects")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<ParsedPool, A::Error> {
        // An object may take no bytes, so the input alone does not bound the list.
        for _ in 0..=self.record.object_count() {
            if list.next_element_seed(ObjectReader(self.sink))?.is_none() {
                let slots = self.record.object_slots().collect();
                return Ok(ParsedPool {
                    record: self.record,
                    slots,
                    lacks_policies: false,
                    so_far: Ok(()),
                });
            }
        }
        Err(refuse("counts disagree: there are more objects than slots in use"))
    }
}

struct ObjectReader<'a, S>(&'a mut S);

impl<'de, S: ObjectSink<'de>> DeserializeSeed<'de> for ObjectReader<'_, S> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, object: D) -> Result<(), D::Error> {
        let Self(sink) = self;
        sink.read_object(object)
    }
}
