//! Finding the pool of a type.

use alloc::boxed::Box;
use core::any::{Any, TypeId};
use core::hash::{Hash, Hasher};
use core::mem;

use smallvec::SmallVec;

use super::erased::ErasedPool;
use crate::ledger::{Ledger, Prefabs, Store};
use crate::pool::Pool;

const HINTS: usize = 256;

/// The hint for a hash that several archetypes share, or for one too far down the list.
const SEARCH: u8 = u8::MAX;

pub(super) struct Entry {
    archetype: TypeId,
    pub(super) pool: Box<dyn ErasedPool>,
}

impl Entry {
    pub(super) fn new<T: Send + Sync + 'static>(pool: Pool<T>) -> Self {
        Self { archetype: TypeId::of::<T>(), pool: Box::new(pool) }
    }

    pub(super) fn empty<T: Send + Sync + 'static>() -> Self {
        Self::new(Pool::<T>::without_prefabs())
    }

    #[inline]
    pub(super) fn archetype(&self) -> TypeId {
        self.archetype
    }

    pub(super) fn prefabs(&self) -> &Prefabs {
        self.pool.ledger().prefabs()
    }

    /// Whether a rewind went back to before the pool was made, so that it counts for nothing.
    pub(super) fn is_dormant(&self) -> bool {
        self.prefabs().order().is_empty()
    }

    #[inline]
    pub(super) fn downcast_mut<T: 'static>(&mut self) -> Option<&mut Pool<T>> {
        (&mut *self.pool as &mut dyn Any).downcast_mut()
    }
}

/// One pool for each archetype, in the order of registration.
pub(super) struct Directory {
    entries: SmallVec<[Entry; 8]>,
    /// By a hash of the type, the only entry that can be its pool, or `SEARCH`. The hash differs
    /// from build to build, and affects nothing but speed.
    hints: [u8; HINTS],
}

/// For a type that is known at compile time, this folds to a constant.
#[inline]
fn hint_slot(archetype: TypeId) -> usize {
    /// A `TypeId` is a hash already, so one byte of it will do.
    struct OneByte {
        byte: u8,
    }

    impl Hasher for OneByte {
        #[inline]
        fn write(&mut self, bytes: &[u8]) {
            self.byte = bytes.first().copied().unwrap_or_default();
        }

        #[inline]
        fn finish(&self) -> u64 {
            self.byte.into()
        }
    }

    let mut hasher = OneByte { byte: 0 };
    archetype.hash(&mut hasher);
    hasher.finish() as usize
}

impl Directory {
    pub(super) fn new() -> Self {
        Self { entries: SmallVec::new(), hints: [0; HINTS] }
    }

    pub(super) fn push(&mut self, entry: Entry) {
        self.entries.push(entry);
        self.rebuild_hints();
    }

    pub(super) fn remove(&mut self, archetype: TypeId) -> Option<Entry> {
        let entry = self.entries.remove(self.position(archetype)?);
        self.rebuild_hints();
        Some(entry)
    }

    pub(super) fn move_to_end(&mut self, position: usize) {
        self.entries[position..].rotate_left(1);
        self.rebuild_hints();
    }

    /// Each pool with its type forgotten.
    pub(super) fn parts(&mut self) -> impl Iterator<Item = (&mut Ledger, &mut dyn Store)> {
        self.entries.iter_mut().map(|entry| entry.pool.parts())
    }

    pub(super) fn sort_by_key<K: Ord>(&mut self, key: impl Fn(TypeId) -> K) {
        self.entries.sort_by_key(|entry| key(entry.archetype));
        self.rebuild_hints();
    }

    #[inline]
    pub(super) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    #[inline]
    pub(super) fn entries_mut(&mut self) -> &mut [Entry] {
        &mut self.entries
    }

    fn rebuild_hints(&mut self) {
        let mut taken = [false; HINTS];
        for (position, entry) in self.entries.iter().enumerate() {
            let slot = hint_slot(entry.archetype);
            let shared = mem::replace(&mut taken[slot], true);
            self.hints[slot] = u8::try_from(position).ok().filter(|_| !shared).unwrap_or(SEARCH);
        }
    }

    /// The only position at which an archetype can be. It may hold another, or nothing.
    #[inline]
    fn candidate(&self, archetype: &dyn Fn() -> TypeId) -> usize {
        match self.hints[hint_slot(archetype())] {
            SEARCH => self.search(archetype),
            position => position.into(),
        }
    }

    /// It takes a function, so that the hot path need not spill a `TypeId` to pass here.
    #[cold]
    #[inline(never)]
    fn search(&self, archetype: &dyn Fn() -> TypeId) -> usize {
        self.entries.iter().take_while(|entry| entry.archetype != archetype()).count()
    }

    pub(super) fn position(&self, archetype: TypeId) -> Option<usize> {
        let position = self.candidate(&|| archetype);
        (self.entries.get(position)?.archetype == archetype).then_some(position)
    }

    /// The downcast checks the type, so `position` need not.
    #[inline]
    pub(super) fn pool<T: 'static>(&self) -> Option<&Pool<T>> {
        (&*self.entries.get(self.candidate(&TypeId::of::<T>))?.pool as &dyn Any).downcast_ref()
    }

    #[inline]
    pub(super) fn pool_mut<T: 'static>(&mut self) -> Option<&mut Pool<T>> {
        let position = self.candidate(&TypeId::of::<T>);
        self.entries.get_mut(position)?.downcast_mut()
    }

    #[inline]
    pub(super) fn get(&self, archetype: TypeId) -> Option<&Entry> {
        self.position(archetype).map(|position| &self.entries[position])
    }

    #[inline]
    pub(super) fn get_mut(&mut self, archetype: TypeId) -> Option<&mut Entry> {
        self.position(archetype).map(|position| &mut self.entries[position])
    }
}
