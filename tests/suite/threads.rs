//! `Send`, `Sync` and passes on several threads.

use std::cell::Cell;
use std::rc::Rc;

use spawnpool::{Arena, Handle, MultiPool, Pool, Prefab, Queue};

use crate::support::panic_message;

/// Checked by the compiler.
const _: () = {
    const fn send<T: Send>() {}
    const fn send_and_sync<T: Send + Sync>() {}
    send_and_sync::<(Arena<String>, Pool<String>, MultiPool, Prefab<Rc<u8>>)>();
    send_and_sync::<Queue<Rc<u8>, String>>();
    send::<(Arena<Cell<u8>>, Pool<Cell<u8>>, spawnpool::pool::IterMut<'_, Cell<u8>>)>();
};

#[test]
fn a_pool_holds_objects_that_are_not_send() {
    let mut pool = Prefab::new("shared", || Rc::new(Cell::new(0)))
        .on_spawn(|count| count.set(1))
        .build()
        .unwrap();
    let handle = pool.spawn(|_| {}).unwrap();
    assert_eq!(pool.clone()[handle].get(), 1);
}

/// Dense at the front, empty in the middle and sparse at the back.
fn lopsided() -> (Pool<usize>, Vec<Handle<usize>>) {
    let mut pool = Pool::with_capacity(20_000);
    pool.spawn_batch(0..20_000, |_, _, _| {});
    pool.retain(|handle, _| {
        handle.index() < 1_000 || handle.index() > 15_000 && handle.index() % 50 == 0
    });
    let handles = pool.handles().collect();
    (pool, handles)
}

#[test]
fn chunks_are_even_and_cover_each_object_once() {
    let (mut pool, handles) = lopsided();
    for parts in [1, 2, 3, 7, 17, 1_099, usize::MAX] {
        let lengths: Vec<_> = pool.split(parts).map(|chunk| chunk.len()).collect();
        assert_eq!(lengths.len(), parts.min(handles.len()));
        assert!(
            lengths[0] - lengths[lengths.len() - 1] <= 1 && lengths.is_sorted_by(|a, b| a >= b)
        );
        assert!(pool.split(parts).map(Iterator::count).eq(lengths));
        assert!(
            pool.split_mut(parts).flatten().map(|(handle, _)| handle).eq(handles.iter().copied())
        );
    }
    std::thread::scope(|scope| {
        for chunk in pool.split_mut(3) {
            scope.spawn(|| chunk.for_each(|(handle, number)| *number += handle.index()));
        }
    });
    assert!(pool.iter().all(|(handle, &number)| number == handle.index()));
    assert!(panic_message(|| _ = pool.split(0)).contains("0 parts"));
}

#[cfg(feature = "rayon")]
#[test]
fn parallel_passes_see_each_object_once_in_slot_order() {
    use rayon::prelude::*;

    let (mut pool, handles) = lopsided();
    pool.par_iter_mut().for_each(|(handle, number)| *number += handle.index());
    pool.par_values_mut().for_each(|number| *number += 1);
    assert_eq!(pool.par_iter().map(|(handle, _)| handle).collect::<Vec<_>>(), handles);
    assert!(
        pool.par_values()
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .eq(handles.iter().map(|handle| handle.index() + 1))
    );

    for count in [0, 1, 500] {
        let mut arena = Arena::from_iter(0..count);
        arena.par_values_mut().for_each(|number| *number = 1);
        assert_eq!(arena.par_values().sum::<u32>(), count);
    }
}

#[cfg(feature = "rayon")]
#[test]
fn a_parallel_pass_is_divided() {
    use rayon::prelude::*;

    let threads = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let arena = Arena::from_iter(0..1_000);
    let pieces: Vec<usize> =
        threads.install(|| arena.par_values().fold(|| 0, |count, _| count + 1).collect());
    assert!(pieces.iter().all(|&piece| piece <= 500), "{pieces:?}");
}

#[cfg(feature = "rayon")]
#[test]
fn parallel_passes_zip_with_a_buffer_and_take_a_plain_reference() {
    use rayon::prelude::*;

    let (mut pool, handles) = lopsided();
    let mut arena = Arena::from_iter(0..handles.len());
    (&mut pool, &mut arena).into_par_iter().for_each(|((_, to), (_, from))| *to = *from);
    let mut buffer = vec![(Handle::NULL, 0, 0); pool.len()];
    let both = (&pool).into_par_iter().zip(&arena).with_max_len(7);
    both.zip(&mut buffer).for_each(|(((handle, a), (_, b)), to)| *to = (handle, *a, *b));
    assert!(buffer.into_iter().eq(handles.iter().zip(0..).map(|(&handle, n)| (handle, n, n))));

    let backward: Vec<_> = pool.par_values().rev().skip(3).step_by(5).collect();
    assert_eq!(backward, Vec::from_iter(pool.values().rev().skip(3).step_by(5)));
    assert_eq!(pool.par_iter().opt_len(), Some(handles.len()));
    assert_eq!(format!("{:?}", pool.par_iter_mut()), "ParIterMut { remaining: 1099 }");
}
