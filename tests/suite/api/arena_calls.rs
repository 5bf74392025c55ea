//! The calls of an arena, a handle and a side table.

use super::*;

#[test]
fn the_calls_of_an_arena() {
    let mut arena = Arena::<u8>::with_capacity(1_usize);
    let (a, b) = (arena.insert(1), arena.insert_with(|_: Handle<u8>| 2));
    assert_eq!(arena.try_insert_with::<char>(|_| Err('e')), Err('e'));
    common_calls!(arena, arena, a, b);
    arena.reserve(5_usize);
    assert_eq!(arena.try_reserve(6_usize), Ok::<(), ReserveError>(()));
    arena.shrink_to_fit();
    assert_eq!((arena.capacity(), arena.remove(b)), (1_usize, None));
    assert_eq!(arena::Drain::next(&mut arena.drain()), Some((a, 1)));
    arena.clear();
}

#[test]
fn the_calls_of_a_handle_and_of_a_mirroring_arena() -> Outcome {
    const CAST: Handle<char> = Handle::<u8>::NULL.cast::<char>();
    const _: u32 = CAST.generation();

    let handle = Arena::new().insert(1_u8);
    assert_eq!(handle.to_f64().and_then(Handle::from_f64), Some(handle));
    let mut arena = Arena::new();
    arena.set_max_gap(0);
    arena.insert_at(handle, 2)?;
    let InsertAtError { reason, value, .. } = arena.insert_at(handle, 3).unwrap_err();
    assert_eq!((reason, value), (SpawnAtError::Occupied { holder: handle }, 3));
    arena.shrink();
    assert_eq!((arena.slot_count(), arena.handle_at(0)), (1, Some(handle)));
    assert!(arena.extract_if(|_: Handle<u8>, _: &mut u8| true).eq([(handle, 2)]));
    Ok(())
}

#[test]
fn the_calls_of_a_side_table() {
    const EMPTY: SideTable<u8, char> = SideTable::new();
    let handle = Arena::new().insert(1_u8);
    let mut table = SideTable::<u8, char>::with_capacity(2);
    assert_eq!((table.capacity(), table.insert(handle, 'a')), (2, Ok(None)));
    assert_eq!(table.get_or_insert_with(handle, || 'b').copied(), table.get(handle).copied());
    assert!(table.contains(handle) && table.get_mut(handle).is_some());
    assert_eq!(table.handles().clone().rev().len(), table.values().clone().rev().len());
    assert_eq!(table.values_mut().rev().len(), 1);
    assert_eq!(table.iter_mut().len(), 1);
    assert_eq!((&table).into_iter().clone().len(), (&mut table).into_iter().len());
    assert_eq!((table.iter().len(), table.len(), table.clone().drain().rev().len()), (1, 1, 1));
    table.retain(|_: Handle<u8>, _: &mut char| true);
    assert_eq!(table.remove(handle), Some('a'));
    table.clear();
    table.shrink_to_fit();
    assert!(table.is_empty() && table == EMPTY);
}
