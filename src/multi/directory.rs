//! Finding the pool of a type, and what can be asked of a pool whose type is forgotten.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{Any, TypeId, type_name};
use core::hash::{Hash, Hasher};
use core::mem;

use smallvec::SmallVec;

use crate::handle::RawHandle;
use crate::ledger::{LastReleases, Ledger, Prefabs, Store};
use crate::pool::Pool;
use crate::support::undo_on_panic;

const HINTS: usize = 256;

/// The hint for a hash that several archetypes share, or for one too far down the list.
const SEARCH: u8 = u8::MAX;

pub(crate) struct Entry {
    archetype: TypeId,
    /// When it was added, for a pool that is put here by assignment and so has no numbers of its own.
    pub(super) added_at: usize,
    pub(crate) pool: Box<dyn ErasedPool>,
}

impl Entry {
    pub(crate) fn new<T: Send + Sync + 'static>(pool: Pool<T>) -> Self {
        Self { archetype: TypeId::of::<T>(), added_at: 0, pool: Box::new(pool) }
    }

    pub(crate) fn archetype(&self) -> TypeId {
        self.archetype
    }

    pub(crate) fn ledger_mut(&mut self) -> &mut Ledger {
        let (ledger, _) = self.pool.parts();
        ledger
    }

    pub(crate) fn prefabs(&self) -> &Prefabs {
        self.pool.ledger().prefabs()
    }

    /// When each of its prefabs was registered.
    pub(crate) fn registrations(&self) -> impl Iterator<Item = usize> {
        let prefabs = self.prefabs();
        prefabs.order().iter().map(|&prefab| prefabs[prefab].registered_at().max(self.added_at))
    }

    pub(super) fn first_registration(&self) -> Option<usize> {
        self.registrations().min()
    }

    /// Whether a rewind went back to before the pool was made, so that it counts for nothing.
    pub(crate) fn is_dormant(&self) -> bool {
        self.prefabs().order().is_empty()
    }

    pub(super) fn downcast_mut<T: 'static>(&mut self) -> Option<&mut Pool<T>> {
        (&mut *self.pool as &mut dyn Any).downcast_mut()
    }
}

/// One pool for each archetype.
pub(crate) struct Directory {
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
        fn write(&mut self, bytes: &[u8]) {
            self.byte = bytes.first().copied().unwrap_or_default();
        }

        fn finish(&self) -> u64 {
            self.byte.into()
        }
    }

    let mut hasher = OneByte { byte: 0 };
    archetype.hash(&mut hasher);
    hasher.finish() as usize
}

impl Default for Directory {
    fn default() -> Self {
        Self { entries: SmallVec::new(), hints: [0; HINTS] }
    }
}

impl Directory {
    pub(super) fn push(&mut self, entry: Entry) {
        self.entries.push(entry);
        self.rebuild_hints();
    }

    /// Drops a pool that a copy has no place for. As in any copy, no `on_release` runs.
    pub(crate) fn discard(&mut self, archetype: TypeId) {
        let Some(position) = self.position(archetype) else { return };
        let mut entry = self.entries.remove(position);
        self.rebuild_hints();
        entry.ledger_mut().set_last_releases(LastReleases::None);
    }

    /// Each pool with its type forgotten, in the order of registration.
    pub(super) fn parts(&mut self) -> impl Iterator<Item = (&mut Ledger, &mut dyn Store)> {
        self.sort();
        self.entries.iter_mut().map(|entry| entry.pool.parts())
    }

    /// The pools that are not dormant, in the order of registration.
    pub(super) fn in_order(&self) -> Vec<&Entry> {
        let mut entries: Vec<_> = self.entries.iter().filter(|entry| !entry.is_dormant()).collect();
        entries.sort_by_key(|entry| entry.first_registration());
        entries
    }

    fn sort(&mut self) {
        if !self.entries.is_sorted_by_key(Entry::first_registration) {
            self.entries.sort_unstable_by_key(Entry::first_registration);
            self.rebuild_hints();
        }
    }

    #[inline]
    pub(crate) fn entries(&self) -> &[Entry] {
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

    #[inline]
    pub(crate) fn position(&self, archetype: TypeId) -> Option<usize> {
        let position = self.candidate(&|| archetype);
        (self.entries.get(position)?.archetype == archetype).then_some(position)
    }

    /// The downcast checks the type, so `position` need not.
    pub(super) fn pool<T: 'static>(&self) -> Option<&Pool<T>> {
        (&*self.entries.get(self.candidate(&TypeId::of::<T>))?.pool as &dyn Any).downcast_ref()
    }

    pub(super) fn pool_mut<T: 'static>(&mut self) -> Option<&mut Pool<T>> {
        let position = self.candidate(&TypeId::of::<T>);
        self.entries.get_mut(position)?.downcast_mut()
    }

    pub(crate) fn get(&self, archetype: TypeId) -> Option<&Entry> {
        self.position(archetype).map(|position| &self.entries[position])
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, archetype: TypeId) -> Option<&mut Entry> {
        self.position(archetype).map(|position| &mut self.entries[position])
    }
}

/// Every archetype compiles all of these, so whatever can go through `parts` does.
pub(crate) trait ErasedPool: Any + Send + Sync {
    fn type_name(&self) -> &'static str;
    fn ledger(&self) -> &Ledger;
    fn parts(&mut self) -> (&mut Ledger, &mut dyn Store);
    /// The object of a live handle.
    fn object(&self, handle: RawHandle) -> &dyn Any;
    fn object_mut(&mut self, handle: RawHandle) -> &mut dyn Any;
}

impl<T: Send + Sync + 'static> ErasedPool for Pool<T> {
    fn type_name(&self) -> &'static str {
        type_name::<T>()
    }

    fn ledger(&self) -> &Ledger {
        self.ledger()
    }

    fn parts(&mut self) -> (&mut Ledger, &mut dyn Store) {
        self.parts()
    }

    fn object(&self, handle: RawHandle) -> &dyn Any {
        &self.stored()[handle.index()]
    }

    fn object_mut(&mut self, handle: RawHandle) -> &mut dyn Any {
        &mut self.stored_mut()[handle.index()]
    }
}

/// Releases the objects of pools that are about to be dropped, so that no pool is destroyed before all
/// have had their `on_release`. If that panics, it does not run again while the panic unwinds.
pub(crate) fn release_before_drop(mut entries: &mut [Entry]) {
    let release = |entries: &mut &mut [Entry]| {
        for (ledger, store) in entries.iter_mut().map(|entry| entry.pool.parts()) {
            ledger.run_last_releases(store);
        }
    };
    undo_on_panic(&mut entries, release, |entries| {
        entries
            .iter_mut()
            .for_each(|entry| entry.ledger_mut().set_last_releases(LastReleases::None))
    });
}

/// Runs the pools' hooks in the order of registration.
impl Drop for Directory {
    fn drop(&mut self) {
        self.sort();
        release_before_drop(&mut self.entries);
    }
}
