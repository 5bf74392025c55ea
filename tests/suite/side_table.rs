//! `SideTable`. The model holds the rest of it to a map.

use spawnpool::{Arena, Handle, Pool, SideTable};

use crate::support::{Huge, allocations, panic_message, spawn};

#[test]
fn the_first_slot_is_like_any_other_under_any_name() {
    for name in ["", "bullet", "orc", "arrow"] {
        let mut arena = Arena::named(name);
        let entries = ['a', 'b', 'c'].map(|letter| (arena.insert(()), letter));
        let mut table = SideTable::new();
        for (handle, letter) in entries {
            assert_eq!(table.get_or_insert_with(handle, || letter).copied(), Some(letter));
        }
        assert!(table.clone().into_iter().eq(entries) && table.clone().drain().eq(entries));
        table.clear();
        assert_eq!((table.len(), table.get(entries[0].0)), (0, None));
    }
}

#[test]
fn a_table_that_is_rebuilt_after_a_rollback_has_every_entry() {
    let mut pool = Pool::with_capacity(2);
    let (player, orc) = (spawn(&mut pool, 1), spawn(&mut pool, 2));
    let confirmed = pool.clone();
    pool.release_all();
    let mut sprites = SideTable::from_iter([3, 4].map(|value| (spawn(&mut pool, value), value)));

    pool.clone_from(&confirmed);
    assert_eq!(sprites.insert(player, 1), Err(1), "the abandoned future holds the slot");
    sprites.clear();
    sprites.extend(pool.handles().map(|handle| (handle, pool[handle])));
    assert!(sprites.iter().eq([(player, &1), (orc, &2)]));
}

#[test]
fn a_table_allocates_nothing_within_its_capacity() {
    let handles: Vec<_> = Arena::from_iter(0..100).handles().collect();
    let mut table = SideTable::with_capacity(100);
    let mut copy = table.clone();
    let count = allocations(|| {
        for _ in 0..2 {
            table.extend(handles.iter().map(|&handle| (handle, 1)));
            copy.clone_from(&table);
            table.clear();
        }
    });
    copy.retain(|handle, _| handle.index() < 10);
    copy.shrink_to_fit();
    assert_eq!((count, copy.len(), copy.capacity()), (0, 10, 10));
}

#[test]
fn a_refused_handle_makes_no_value_and_costs_no_memory() {
    let mut table = SideTable::<(), Huge>::new();
    for handle in [Handle::NULL, Handle::from_bits(1 << 32 | 4_000_000_000).unwrap()] {
        assert!(table.get_or_insert_with(handle, || unreachable!()).is_none());
        assert_eq!(table.insert(handle, [7; 1 << 16]).unwrap_err()[0], 7);
    }
    assert_eq!(table.capacity(), 0);
}

#[test]
fn indexing_shows_the_handle_that_has_no_entry() {
    let [held, other] = [1, 3].map(|generation| Handle::<()>::from_bits(generation << 32).unwrap());
    let mut table = SideTable::from_iter([(held, 1_u32)]);
    table[held] += 1;
    assert_eq!(format!("{table:?} {}", table[held]), "{Handle(0v1): 2} 2");
    assert!(panic_message(|| _ = table[other].pow(2)).contains("Handle(0v3)"));
    assert!(panic_message(|| table[other] = 1).contains("no entry"));
}

#[cfg(feature = "serde")]
#[test]
fn no_number_in_a_saved_table_costs_memory() {
    let billions_of_slots = [0xff, 0xff, 0xff, 0xff, 0x0f, 0, 1, 1, 7];
    let used = allocation_counter::measure(|| {
        assert!(postcard::from_bytes::<SideTable<(), u8>>(&billions_of_slots).is_err());
        let even = serde_json::from_str::<SideTable<(), u8>>("[null, [4000000000, 7]]");
        assert!(even.unwrap_err().to_string().contains("1v4000000000 is not a handle"));
    });
    assert!(used.bytes_total < 1000, "{used:?}");
}

#[test]
fn the_null_handle_is_refused_before_it_costs_memory() {
    let mut table = SideTable::<(), ()>::new();
    assert_eq!(allocations(|| assert_eq!(table.insert(Handle::NULL, ()), Err(()))), 0);
}

#[cfg(feature = "serde")]
#[test]
fn a_save_that_is_no_table_says_what_one_is() {
    let error = serde_json::from_str::<SideTable<(), u8>>("5").unwrap_err();
    assert!(error.to_string().contains("a side table: a list"), "{error}");
}

#[test]
fn iterators_have_names_and_a_null_handle_is_told_from_a_missing_one() {
    use spawnpool::HandleError;
    use spawnpool::side_table::{Drain, Handles, Values, ValuesMut};

    let handle = Arena::new().insert(());
    let mut table = SideTable::from_iter([(handle, 1)]);
    assert_eq!(table.get_disjoint_mut([handle, Handle::NULL]), Err(HandleError::Null));
    let mutable: ValuesMut<'_, (), u32> = table.values_mut();
    mutable.for_each(|value| *value += 1);
    let (handles, values): (Handles<'_, (), u32>, Values<'_, (), u32>) =
        (table.handles(), table.values());
    assert!(handles.clone().zip(values.clone()).eq([(handle, &2)]));
    let drain: Drain<'_, (), u32> = table.drain();
    assert!(drain.eq([(handle, 2)]));
}

#[test]
fn extend_and_collect_panic_at_an_entry_that_insert_refuses() {
    let [old, new] = [1, 3].map(|generation| Handle::<()>::from_bits(generation << 32).unwrap());
    let mut table = SideTable::from_iter([(old, 1), (new, 2), (new, 3)]);
    let message = panic_message(|| table.extend([(old, 4)]));
    assert!(message.contains("Handle(0v1) to the side table: a newer handle"), "{message}");
    assert!(table.iter().eq([(new, &3)]));
    assert!(
        panic_message(|| _ = SideTable::from_iter([(Handle::<()>::NULL, 1)])).ends_with("null")
    );
}
