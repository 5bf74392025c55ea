//! What a multi-pool's checkpoint holds for each archetype.

use alloc::sync::Arc;
use core::any::type_name;
use core::fmt;

use super::MultiPool;
use super::directory::Entry;
use crate::checkpoint::Checkpoint;
use crate::error::{LoadError, PrefabError};
use crate::ledger::PrefabIndex;
use crate::stats::Stats;

/// The name and the state of the pool of `T`, if there was one.
// These are `pub` only because a public trait names them. Nothing outside can.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part<T>(Option<(Arc<str>, Checkpoint<T>)>);

impl<T> Default for Part<T> {
    fn default() -> Self {
        Self(None)
    }
}

/// The steps of a rewind. Each is taken for all pools before the next for any.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// Runs the factories, and may be refused.
    StoreObjects,
    /// Runs none of the caller's code.
    RestoreLedger,
    CopyObjects,
}

/// Pools that are loaded, and wait to be put in place.
#[derive(Default)]
pub struct Loaded(pub(super) alloc::vec::Vec<Entry>);

impl fmt::Debug for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Loaded").finish_non_exhaustive()
    }
}

/// A `Part`, nothing, or a pair of such.
pub trait Parts: Clone + Default + Send + Sync + 'static {
    fn take(&mut self, _: &MultiPool) {}

    fn prefabs(&self) -> impl Iterator<Item = (&str, Stats)>;

    fn slot_count(&self) -> usize {
        0
    }

    fn check_fit(&self, _: &MultiPool) -> Result<(), LoadError> {
        Ok(())
    }

    fn rewind(&self, _: &mut MultiPool, _: Step) -> Result<(), LoadError> {
        Ok(())
    }

    fn load(self, _: &MultiPool, _: &mut Loaded) -> Result<(), LoadError> {
        Ok(())
    }
}

impl Parts for () {
    fn prefabs(&self) -> impl Iterator<Item = (&str, Stats)> {
        core::iter::empty()
    }
}

impl<T: Clone + Send + Sync + 'static> Parts for Part<T> {
    fn take(&mut self, pools: &MultiPool) {
        let Some(pool) = pools.pool::<T>().filter(|pool| !pool.ledger().is_all_dormant()) else {
            return self.0 = None;
        };
        let own_name = pool.ledger().name(PrefabIndex::FIRST);
        let (name, checkpoint) =
            self.0.get_or_insert_with(|| (own_name.clone(), Checkpoint::empty()));
        name.clone_from(own_name);
        pool.checkpoint_into(checkpoint);
    }

    fn prefabs(&self) -> impl Iterator<Item = (&str, Stats)> {
        self.0.iter().flat_map(|(_, checkpoint)| checkpoint.prefabs())
    }

    fn slot_count(&self) -> usize {
        self.0.as_ref().map_or(0, |(_, checkpoint)| checkpoint.slot_count())
    }

    fn check_fit(&self, pools: &MultiPool) -> Result<(), LoadError> {
        let Some((name, checkpoint)) = &self.0 else { return Ok(()) };
        if let Some(pool) = pools.pool::<T>().filter(|pool| pool.ledger().position(name).is_some())
        {
            return pool.check_fit(checkpoint);
        }
        Err(LoadError::Prefab(match pools.owner_of(name) {
            Some(owner) => PrefabError::WrongArchetype {
                prefab: name.clone(),
                requested: type_name::<T>(),
                actual: owner.pool.type_name(),
            },
            None => pools.unknown(name),
        }))
    }

    fn rewind(&self, pools: &mut MultiPool, step: Step) -> Result<(), LoadError> {
        let Some(pool) = pools.pool_mut::<T>() else { return Ok(()) };
        let blank = pool.ledger().blank_record();
        let (record, objects) = match &self.0 {
            Some((_, checkpoint)) => (checkpoint.record()?, checkpoint.objects()),
            None => (&blank, &[][..]),
        };
        match step {
            Step::StoreObjects => pool.store_objects_for(record)?,
            Step::RestoreLedger => pool.restore_ledger(record),
            Step::CopyObjects => pool.copy_live_objects(record, objects),
        }
        Ok(())
    }

    fn load(self, pools: &MultiPool, loaded: &mut Loaded) -> Result<(), LoadError> {
        if let Some(pool) = pools.pool::<T>() {
            loaded.0.push(Entry::new(pool.rebuilt(self.0.map(|(_, checkpoint)| checkpoint))?));
        }
        Ok(())
    }
}

impl<P: Parts, Q: Parts> Parts for (P, Q) {
    fn take(&mut self, pools: &MultiPool) {
        self.0.take(pools);
        self.1.take(pools);
    }

    fn prefabs(&self) -> impl Iterator<Item = (&str, Stats)> {
        self.0.prefabs().chain(self.1.prefabs())
    }

    fn slot_count(&self) -> usize {
        self.0.slot_count().saturating_add(self.1.slot_count())
    }

    fn check_fit(&self, pools: &MultiPool) -> Result<(), LoadError> {
        self.0.check_fit(pools)?;
        self.1.check_fit(pools)
    }

    fn rewind(&self, pools: &mut MultiPool, step: Step) -> Result<(), LoadError> {
        self.0.rewind(pools, step)?;
        self.1.rewind(pools, step)
    }

    fn load(self, pools: &MultiPool, loaded: &mut Loaded) -> Result<(), LoadError> {
        self.0.load(pools, loaded)?;
        self.1.load(pools, loaded)
    }
}

#[cfg(feature = "serde")]
pub(super) mod save {
    use serde::{Deserialize, Deserializer, Serialize};

    use super::{Checkpoint, Part};
    use crate::snapshot::envelope::Format;
    use crate::snapshot::multi::{Heading, Sink};
    use crate::snapshot::refuse;
    use crate::text::Quoted;

    pub trait Places {
        /// The archetypes that are not skipped.
        const PLACES: usize;
    }

    impl Places for () {
        const PLACES: usize = 0;
    }

    impl<T> Places for Part<T> {
        const PLACES: usize = 1;
    }

    impl<P: Places, Q: Places> Places for (P, Q) {
        const PLACES: usize = P::PLACES + Q::PLACES;
    }

    pub trait WriteParts: Places {
        fn write<S: Sink>(&self, _: &mut S) -> Result<(), S::Error> {
            Ok(())
        }
    }

    impl WriteParts for () {}

    impl<T: Serialize> WriteParts for Part<T> {
        fn write<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
            sink.put(
                self.0
                    .as_ref()
                    .map(|(name, checkpoint)| (&**name, checkpoint.saved(Format::Second))),
            )
        }
    }

    impl<P: WriteParts, Q: WriteParts> WriteParts for (P, Q) {
        fn write<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
            self.0.write(sink)?;
            self.1.write(sink)
        }
    }

    pub trait ReadParts<'de>: Places {
        /// Reads the part at the heading's place.
        fn read<D: Deserializer<'de>>(
            &mut self,
            heading: Heading<'_>,
            _: D,
        ) -> Result<(), D::Error> {
            let name = Quoted(heading.name);
            Err(refuse(format_args!("the tuple has no place for the pool of prefab {name}")))
        }
    }

    impl ReadParts<'_> for () {}

    impl<'de, T: Deserialize<'de>> ReadParts<'de> for Part<T> {
        fn read<D: Deserializer<'de>>(
            &mut self,
            heading: Heading<'_>,
            state: D,
        ) -> Result<(), D::Error> {
            self.0 = Some((heading.name.into(), Checkpoint::read(Some(heading.format), state)?));
            Ok(())
        }
    }

    impl<'de, P: ReadParts<'de>, Q: ReadParts<'de>> ReadParts<'de> for (P, Q) {
        fn read<D: Deserializer<'de>>(
            &mut self,
            heading: Heading<'_>,
            state: D,
        ) -> Result<(), D::Error> {
            match heading.place.checked_sub(P::PLACES) {
                None => self.0.read(heading, state),
                Some(place) => self.1.read(Heading { place, ..heading }, state),
            }
        }
    }
}
