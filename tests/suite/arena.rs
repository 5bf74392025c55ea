//! `Arena`.

use std::rc::Rc;

use spawnpool::{Arena, Handle, HandleError, ReserveError};

use crate::support::{BILLIONS, Huge, allocations, panic_message};

#[test]
fn a_handle_from_before_a_clear_finds_nothing() {
    let mut arena = Arena::new();
    let a = arena.insert('a');
    arena.clear();
    let b = arena.insert('b');
    assert_eq!((arena.get(a), a.index()), (None, b.index()));
}

#[test]
fn the_earliest_handle_survives_growth() {
    let mut arena = Arena::with_capacity(1);
    let first = arena.insert(0);
    arena.extend(1..1000);
    assert_eq!((arena[first], arena.len()), (0, 1000));
}

#[test]
fn draining_wholly_or_half_way_leaves_old_handles_dead() {
    for taken in 0..=4 {
        let mut arena = Arena::from_iter(0..4);
        let old: Vec<_> = arena.handles().collect();
        assert!(arena.drain().take(taken).eq(old.iter().copied().zip(0..).take(taken)));
        arena.extend(0..4);
        assert_eq!(arena.len(), 4);
        assert!(old.iter().all(|&handle| !arena.contains(handle)));
    }
}

#[test]
fn a_forgotten_drain_leaves_the_rest_in_the_arena() {
    let mut arena = Arena::from_iter(0..4);
    let mut drain = arena.drain();
    drain.next();
    std::mem::forget(drain);
    assert!(arena.values().eq(&[1, 2, 3]));
}

#[test]
fn retain_visits_the_value_after_a_hole_once() {
    let mut arena = Arena::new();
    let [a, b] = ['a', 'b'].map(|value| arena.insert(value));
    arena.remove(a);
    let mut seen = Vec::new();
    arena.retain(|handle, _| {
        seen.push(handle);
        false
    });
    assert_eq!((seen, arena.len()), (vec![b], 0));
}

#[test]
fn each_value_is_dropped_once_whatever_empties_a_table_with_holes() {
    let ways: [fn(&mut Arena<Rc<()>>); 5] = [
        Arena::clear,
        |arena| drop(arena.drain()),
        |arena| arena.retain(|_, _| false),
        |arena| arena.clone_from(&Arena::new()),
        |arena| drop(std::mem::take(arena).into_iter().nth(1)),
    ];
    for empty in ways {
        let token = Rc::new(());
        let mut arena = Arena::from_iter(vec![token.clone(); 300]);
        arena.retain(|handle, _| handle.index() % 150 != 1);
        empty(&mut arena);
        assert_eq!((Rc::strong_count(&token), arena.len()), (1, 0));
    }
}

#[test]
fn clone_from_drops_the_value_of_a_slot_that_becomes_vacant() {
    let token = Rc::new(());
    let mut arena = Arena::from_iter([token.clone(), Rc::new(())]);
    let mut source = arena.clone();
    source.retain(|handle, _| handle.index() == 1);
    arena.clone_from(&source);
    assert_eq!((Rc::strong_count(&token), arena.len()), (1, 1));
}

#[test]
fn extend_trusts_no_size_hint() {
    for hint in [0, 2, usize::MAX] {
        assert_eq!(Arena::from_iter(crate::pool::Lying { left: 5, hint }).len(), 5);
    }
}

#[test]
fn borrowing_a_handle_into_spare_capacity_is_an_error() {
    let mut arena = Arena::with_capacity(8);
    let handle = arena.insert(1);
    let spare = Handle::from_bits(handle.to_bits() + 1).unwrap();
    assert_eq!(arena.get_disjoint_mut([handle, spare]), Err(HandleError::Foreign));
    assert_eq!(arena.get_disjoint_mut([handle, handle]), Err(HandleError::Repeated));
    assert_eq!(arena.get_disjoint_mut([]), Ok([]));
}

#[test]
fn iterators_are_exact_and_fused() {
    fn check(mut iterator: impl ExactSizeIterator + std::iter::FusedIterator + std::fmt::Debug) {
        for left in (1..=200).rev() {
            assert_eq!(iterator.size_hint(), (left, Some(left)));
            assert!(iterator.next().is_some());
        }
        assert!(iterator.next().is_none() && iterator.next().is_none());
        assert!(format!("{iterator:?}").ends_with("{ remaining: 0 }"));
    }
    let mut arena = Arena::from_iter(0..10_000);
    arena.retain(|_, number| (1..=130).contains(number) || (9_000..9_070).contains(number));
    check(arena.iter().clone());
    check(arena.iter_mut());
    check(arena.values().clone());
    check(arena.values_mut());
    check(arena.handles().clone());
    check((&arena).into_iter());
    check((&mut arena).into_iter());
    check(arena.clone().into_iter());
    check(arena.drain());
}

#[test]
fn a_fold_picks_up_wherever_next_left_off() {
    let mut arena = Arena::from_iter(0..9_000);
    arena.retain(|_, number| *number != 4_500);
    let all: Vec<_> = (0..9_000).filter(|&number| number != 4_500).collect();
    for taken in [0, 1, 63, 64, 65, 4_500, 8_999] {
        let (mut shared, mut unique) = (Vec::new(), Vec::new());
        arena.iter().skip(taken).for_each(|(handle, _)| shared.push(handle.index()));
        arena.values_mut().skip(taken).for_each(|number| unique.push(*number));
        assert_eq!((&shared[..], &unique[..]), (&all[taken..], &all[taken..]));
    }
}

#[test]
fn capacity_is_what_fits_without_allocating() {
    let mut arena = Arena::from_iter(0..100);
    arena.retain(|_, number| *number < 10 || *number == 49);
    for (additional, capacity) in [(117, 128), (118, 256), (1_000, 1_011)] {
        arena.reserve(additional);
        assert_eq!(arena.capacity(), capacity);
    }
    arena.insert(0);
    arena.reserve(1_000);
    assert_eq!(arena.capacity(), 2_022);

    let mut copy = arena.clone();
    for arena in [&mut arena, &mut copy] {
        assert_eq!(allocations(|| arena.extend(12..2_022)), 0);
        assert!(allocations(|| arena.extend([0])) > 0);
    }
}

#[test]
fn shrinking_keeps_stale_handles_stale() {
    let mut arena = Arena::from_iter(0..100);
    let old: Vec<_> = arena.handles().collect();
    arena.retain(|_, number| *number == 9);
    arena.shrink_to_fit();
    assert_eq!(arena.capacity(), 10);
    arena.extend(0..100);
    assert_eq!(old.iter().filter(|&&handle| arena.contains(handle)).count(), 1);
}

#[test]
fn a_reservation_that_cannot_be_had_is_an_error() {
    let mut arena = Arena::<Huge>::new();
    for requested in [1 << 32, usize::MAX] {
        assert_eq!(arena.try_reserve(requested), Err(ReserveError::TooManySlots { requested }));
    }
    assert_eq!(arena.try_reserve(BILLIONS), Err(ReserveError::OutOfMemory { requested: BILLIONS }));
    assert_eq!(arena.capacity(), 0);
    assert!(panic_message(|| arena.reserve(BILLIONS)).contains("4000000000"));
}

#[test]
fn every_pass_agrees_whatever_the_runs_and_holes() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (longest_run, longest_hole) in
        [(1, 1), (3, 90), (40, 2), (200, 1), (9_000, 70), (70, 9_000)]
    {
        let (mut arena, mut kept) = (Arena::from_iter(0..20_000), Vec::new());
        let mut start = rng.usize(..longest_hole);
        while start < 20_000 {
            let end = (start + rng.usize(1..=longest_run)).min(20_000);
            kept.extend(start..end);
            start = end + rng.usize(1..=longest_hole);
        }
        arena.retain(|_, number| kept.binary_search(number).is_ok());
        assert!(
            arena
                .iter_mut()
                .map(|(handle, number)| (handle.index(), *number))
                .eq(kept.iter().map(|&n| (n, n)))
        );
        for parts in [1, 7, 300] {
            let (mut folded, mut stepped) = (Vec::new(), Vec::new());
            for mut part in arena.split(parts) {
                part.clone().for_each(|(handle, &number)| folded.push([handle.index(), number]));
                stepped.extend(std::iter::from_fn(|| part.next()).map(|(_, &number)| [number; 2]));
                assert!(part.len() == 0 && part.next().is_none());
            }
            assert!(folded == stepped && stepped.iter().map(|pair| &pair[0]).eq(&kept));
        }
    }
}

#[test]
fn a_mapped_arena_keeps_live_stale_and_detached_handles() {
    let mut words = Arena::named("words");
    let [live, stale, detached] = ["one", "two", "three"].map(|word| words.insert(word));
    words.remove(stale);
    words.detach(detached);
    let next = words.clone().insert("four");

    let mut lengths = words.map(|handle, word| (handle, word.len()));
    assert_eq!(lengths.insert((next, 4)), next.cast());
    assert_eq!(lengths[live.cast()], (live, 3));
    assert_eq!(lengths.try_get(stale.cast()), Err(spawnpool::HandleError::Stale));
    assert_eq!(lengths.reattach(detached.cast(), (detached, 5)), Ok(()));
}
