//! The traits that each public type has. The compiler checks them.

use super::*;

have!([Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug + 'static]
    Handle<Awkward>, PrefabId<Awkward>, Event<Awkward>, AnyHandle, Arena<u8>, Skip<u8>, Policy,
    WhenFull, Cause, Stats, Report, ReportRow, HandleError, ReserveError, PrefabError, SpawnError,
    ArchetypeError, arena::IntoIter<u8>, arena::Iter<'static, u8>, arena::Values<'static, u8>,
    arena::Handles<'static, u8>, pool::Iter<'static, u8>, pool::Values<'static, u8>,
    pool::Handles<'static, u8>);
have!([Send + Sync + Unpin + RefUnwindSafe + Debug + ExactSizeIterator + FusedIterator]
    arena::Iter<u8>, arena::IterMut<u8>, arena::Values<u8>, arena::ValuesMut<u8>,
    arena::Handles<u8>, arena::Drain<u8>, arena::IntoIter<u8>, pool::Iter<u8>, pool::IterMut<u8>,
    pool::Values<u8>, pool::ValuesMut<u8>, pool::Handles<u8>);
have!([Send + Sync + Unpin + Debug] Pool<u8>, pool::Pool<u8>, MultiPool, Prefab<Awkward>);
have!([Send] Pool<Cell<u8>>, Arena<Cell<u8>>, pool::IterMut<Cell<u8>>, arena::ValuesMut<Cell<u8>>);
have!([Clone + Debug + Unpin]
    arena::Iter<Awkward>, arena::Values<Awkward>, arena::Handles<Awkward>, pool::Iter<Awkward>,
    pool::Values<Awkward>, pool::Handles<Awkward>);
have!([Copy + Ord + Hash] Handle<Awkward>, PrefabId<Awkward>);
have!([Copy + Eq + Hash]
    AnyHandle, Policy, WhenFull, Cause, Stats, HandleError, ReserveError, ArchetypeError);
have!([Copy + Eq] Event<Awkward>);
have!([Clone + Eq] Report, ReportRow, PrefabError, SpawnError<u8>);
have!([Default] Handle<Awkward>, Arena<Awkward>, Pool<u8>, MultiPool, Policy, WhenFull, Stats);
have!([Error] HandleError, ReserveError, PrefabError, SpawnError<Infallible>, ArchetypeError);
have!([Display] Report);
have!([slotmap::Key + Into<AnyHandle>] Handle<Awkward>);
have!([IndexMut<Handle<u8>, Output = u8>] Arena<u8>, Pool<u8>, MultiPool);
have!([Clone] Arena<u8>, Pool<u8>);
have!([Extend<u8> + FromIterator<u8> + IntoIterator<IntoIter = arena::IntoIter<u8>>]
    arena::Arena<u8>);
have!([IntoIterator<Item = (Handle<u8>, &'static u8)>] &Arena<u8>, &Pool<u8>);
have!([IntoIterator<Item = (Handle<u8>, &'static mut u8)>] &mut Arena<u8>, &mut Pool<u8>);
have!([Archetypes](Awkward,), (u8, u8, u8, u8, u8, u8, u8, u8));
have!([CloneArchetypes](u8,), (u8, Skip<Awkward>), ((u8, u16),), Longest);
have!([slotmap::Key] Handle<u8>);
#[cfg(feature = "std")]
have!([Default] spawnpool::SparseSecondaryMap<Handle<u8>, u8>);

have!([Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Debug + 'static]
    SideTable<Awkward, u8>, Checkpoint<u8>, MultiCheckpoint<All>, Nested<(u8,)>, Queue<Awkward, u8>,
    InsertAtError<u8>, LoadError, QueueError, SpawnAtError<Handle<Awkward>>, SpawnNamedError);
have!([Clone + Eq] SideTable<Awkward, u8>, Checkpoint<u8>, MultiCheckpoint<All>);
have!([Send] Checkpoint<Cell<u8>>, Queue<Awkward, Cell<u8>>, SideTable<Awkward, Cell<u8>>);
have!([Error + Clone + Eq] LoadError, QueueError, SpawnAtError<Handle<Awkward>>, SpawnNamedError);
have!([Error] InsertAtError<Awkward>);
have!([Copy + Hash] QueueError);
have!([Display] Handle<Awkward>);
have!([Default + IndexMut<Handle<u8>, Output = char> + Extend<(Handle<u8>, char)>
    + FromIterator<(Handle<u8>, char)> + IntoIterator<IntoIter = side_table::IntoIter<u8, char>>]
    SideTable<u8, char>);
have!([Send + Sync + Debug + DoubleEndedIterator + ExactSizeIterator + FusedIterator]
    side_table::Iter<Awkward, u8>, side_table::IterMut<Awkward, u8>,
    side_table::IntoIter<Awkward, u8>, arena::Iter<u8>, arena::IterMut<u8>, arena::Values<u8>,
    arena::ValuesMut<u8>, arena::Handles<u8>, arena::Drain<u8>, arena::IntoIter<u8>, pool::Iter<u8>,
    pool::IterMut<u8>, pool::Values<u8>, pool::ValuesMut<u8>, pool::Handles<u8>);
#[cfg(feature = "serde")]
have!([serde::Serialize + serde::de::DeserializeOwned]
    Checkpoint<u8>, MultiCheckpoint<All>, SideTable<Awkward, u8>);
#[cfg(feature = "serde")]
have!([serde::Serialize] Pool<u8>);
#[cfg(feature = "rayon")]
have!([rayon::iter::IndexedParallelIterator + Debug]
    pool::ParIter<u8>, pool::ParIterMut<u8>, arena::ParIter<u8>, arena::ParIterMut<u8>);
#[cfg(feature = "rayon")]
have!([rayon::iter::IntoParallelIterator] &Pool<u8>, &mut Pool<u8>, &Arena<u8>, &mut Arena<u8>);

have!([Ord + Display] AnyHandle);
have!([Default] Checkpoint<Awkward>, MultiCheckpoint<All>);

/// A game's own generic code needs no bound that it cannot name.
#[cfg(feature = "serde")]
#[test]
fn either_bound_allows_a_checksum() {
    fn of_any<A: spawnpool::ChecksumArchetypes>(past: &MultiCheckpoint<A>) -> bool {
        past.checksum() == MultiPool::new().checksum::<A>()
    }
    fn of_saved<A: spawnpool::SaveArchetypes>(past: &MultiCheckpoint<A>) -> bool {
        of_any(past) && MultiPool::new().checksum::<A>().is_ok()
    }
    // A `&str` can be written, but not read for every lifetime.
    assert!(of_any::<(&str,)>(&Default::default()) && of_saved::<All>(&Default::default()));
}
