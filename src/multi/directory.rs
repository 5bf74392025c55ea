//! Finding the pool of a type.

use alloc::boxed::Box;
use core::any::{Any, TypeId};
use core::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::erased::ErasedPool;
use crate::pool::Pool;

const HINTS: usize = 256;

pub(crate) struct Entry {
    pub(crate) archetype: TypeId,
    pub(crate) pool: Box<dyn ErasedPool>,
}

impl Entry {
    pub(crate) fn new<T: Send + Sync + 'static>(pool: Pool<T>) -> Self {
        Self { archetype: TypeId::of::<T>(), pool: Box::new(pool) }
    }

    #[inline]
    pub(crate) fn downcast_ref<T: 'static>(&self) -> Option<&Pool<T>> {
        (&*self.pool as &dyn Any).downcast_ref()
    }

    #[inline]
    pub(crate) fn downcast_mut<T: 'static>(&mut self) -> Option<&mut Pool<T>> {
        (&mut *self.pool as &mut dyn Any).downcast_mut()
    }
}

/// One pool for each archetype, in the order of registration.
pub(crate) struct Directory {
    pub(crate) entries: SmallVec<[Entry; 8]>,
    /// By a hash of the type, where to look first. A wrong hint costs a search and nothing else, so
    /// no result depends on the hash, which differs from build to build.
    hints: [u8; HINTS],
}

/// For a type that is known at compile time, this folds to a constant.
#[inline]
fn hint_slot(archetype: TypeId) -> usize {
    /// A `TypeId` is a hash already, so one byte of it will do.
    struct OneByte(u8);

    impl Hasher for OneByte {
        #[inline]
        fn write(&mut self, bytes: &[u8]) {
            self.0 = bytes.first().copied().unwrap_or_default();
        }

        #[inline]
        fn finish(&self) -> u64 {
            self.0.into()
        }
    }

    let mut hasher = OneByte(0);
    archetype.hash(&mut hasher);
    hasher.0.into()
}

impl Directory {
    pub(crate) fn new() -> Self {
        Self { entries: SmallVec::new(), hints: [0; HINTS] }
    }

    pub(crate) fn push(&mut self, entry: Entry) {
        self.entries.push(entry);
        self.rehint();
    }

    /// Call this after moving entries.
    pub(crate) fn rehint(&mut self) {
        for (position, entry) in (0..=u8::MAX).zip(&self.entries) {
            self.hints[hint_slot(entry.archetype)] = position;
        }
    }

    #[inline]
    pub(crate) fn position(&self, archetype: TypeId) -> Option<usize> {
        let hint = usize::from(self.hints[hint_slot(archetype)]);
        match self.entries.get(hint) {
            Some(entry) if entry.archetype == archetype => Some(hint),
            _ => self.search(archetype),
        }
    }

    #[cold]
    fn search(&self, archetype: TypeId) -> Option<usize> {
        self.entries.iter().position(|entry| entry.archetype == archetype)
    }

    #[inline]
    pub(crate) fn get(&self, archetype: TypeId) -> Option<&Entry> {
        self.position(archetype).map(|position| &self.entries[position])
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, archetype: TypeId) -> Option<&mut Entry> {
        self.position(archetype).map(|position| &mut self.entries[position])
    }
}
