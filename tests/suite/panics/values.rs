//! Panics in the calls of an arena and of a side table.

use super::*;

#[test]
fn an_arena_survives_a_panic_at_every_point() {
    let arena = |count| {
        let mut arena: Arena<Bomb> = (0..count).map(|_| Bomb::new()).collect();
        arena.retain(|handle, _| handle.index() != count / 2);
        arena
    };
    let check = |(arena, _): &mut (Arena<Bomb>, _)| {
        assert_eq!(
            arena.iter().filter(|&(handle, bomb)| arena[handle].0 == bomb.0).count(),
            arena.len()
        );
        arena.check_invariants();
        assert!(arena.capacity() >= 8, "capacity was lost");
        assert_eq!(
            serde_json::from_value::<Arena<Bomb>>(serde_json::to_value(&*arena).unwrap())
                .unwrap()
                .len(),
            arena.len()
        );
        let len = arena.len();
        arena.extend((0..12).map(|_| Bomb::new()));
        assert_eq!(arena.drain().count(), len + 12);
    };
    type Pair = (Arena<Bomb>, [Arena<Bomb>; 2]);
    let calls: [Call<Pair>; 17] = [
        ("map", |(_, [other, _])| {
            drop(std::mem::take(other).map(|_, old| (drop(old), Bomb::new()).1))
        }),
        ("detach, reattach and forget", |(arena, _)| {
            let reserved = arena.reserve_handle();
            let first = arena.handles().next().unwrap();
            drop(arena.detach(first));
            drop(arena.reattach(reserved, Bomb::new()).and(arena.reattach(reserved, Bomb::new())));
            arena.forget(first).unwrap();
        }),
        ("restart", |(arena, _)| arena.restart("again")),
        ("extract_if", |(arena, _)| {
            arena.extract_if(|handle, _| (trip(), handle.index() != 2).1).for_each(drop)
        }),
        ("insert_with", |(arena, _)| _ = arena.insert_with(|_| Bomb::new())),
        ("extend", |(arena, _)| arena.extend(items(5).map(|()| Bomb::new()))),
        ("for_each_mut", |(arena, _)| arena.for_each_mut(|_, _| trip())),
        ("retain", |(arena, _)| arena.retain(|handle, _| (trip(), handle.index() == 2).1)),
        ("clear after shrink", |(arena, _)| {
            arena.shrink();
            arena.reserve(8);
            arena.clear();
        }),
        ("insert_at", |(arena, [_, larger])| {
            larger.handles().for_each(|handle| _ = arena.insert_at(handle, Bomb::new()))
        }),
        ("clear", |(arena, _)| arena.clear()),
        ("drain", |(arena, _)| drop(arena.drain().nth(1))),
        ("into_iter", |(_, [other, _])| drop(std::mem::take(other).into_iter().nth(1))),
        ("clone", |(arena, _)| drop(arena.clone())),
        ("clone_from a smaller", |(arena, [smaller, _])| arena.clone_from(smaller)),
        ("clone_from a larger", |(arena, [_, larger])| arena.clone_from(larger)),
        ("deserialize", |(arena, _)| {
            drop(serde_json::from_value::<Arena<Bomb>>(serde_json::to_value(&*arena).unwrap()))
        }),
    ];
    for (name, call) in calls {
        at_every_point(name, || (arena(6), [arena(4), arena(10)]), call, check);
        let with_detached = |count| {
            let mut arena = arena(count);
            arena.detach(arena.handle_at(1).unwrap());
            arena
        };
        at_every_point(name, || (with_detached(6), [5, 10].map(with_detached)), call, check);
    }
}

#[test]
fn a_side_table_survives_a_panic_at_every_point() {
    type Table = SideTable<(), Bomb>;
    fn handle(index: u64, generation: u64) -> Handle<()> {
        Handle::from_bits(generation << 32 | index).unwrap()
    }
    fn table(slots: &[u64]) -> Table {
        slots.iter().map(|&index| (handle(index, 1), Bomb::new())).collect()
    }
    let calls: [Call<Table>; 7] = [
        ("insert", |table| _ = table.insert(handle(0, 3), Bomb::new())),
        ("get_or_insert_with", |table| _ = table.get_or_insert_with(handle(2, 3), Bomb::new)),
        ("retain", |table| table.retain(|handle, _| (trip(), handle.index() == 2).1)),
        ("clear", Table::clear),
        ("drain", |table| drop(table.drain().nth(1))),
        ("clone_from a smaller", |target| target.clone_from(&table(&[1]))),
        ("clone_from a larger", |target| target.clone_from(&table(&[0, 1, 5]))),
    ];
    let check = |table: &mut Table| {
        let mut entries = 0;
        table.retain(|_, _| (entries += 1, true).1);
        assert_eq!(table.len(), entries);
    };
    for (name, call) in calls {
        at_every_point(name, || table(&[0, 2, 3]), call, check);
    }
}

#[test]
fn follow_catches_up_after_a_panic_at_every_point() {
    /// Trips the fuse when it is compared too.
    #[derive(Clone, Debug)]
    struct Value(u32, #[expect(dead_code, reason = "it trips the fuse")] Bomb);
    impl PartialEq for Value {
        fn eq(&self, other: &Self) -> bool {
            trip();
            self.0 == other.0
        }
    }
    struct Subject {
        source: Arena<Value>,
        table: SideTable<Value, Value>,
        shown: BTreeSet<Handle<Value>>,
    }
    let follow = |Subject { source, table, shown }: &mut Subject| {
        table.follow(source.iter().inspect(|_| trip()), |handle, old, new| {
            trip();
            match (old, new) {
                (None, _) => assert!(shown.insert(handle), "it came twice"),
                (_, None) => assert!(shown.remove(&handle), "it went twice"),
                _ => assert!(shown.contains(&handle)),
            }
        });
    };
    let set_up = || {
        let source = Arena::from_iter((0..6).map(|number| Value(number, Bomb::new())));
        let handles = Vec::from_iter(source.handles());
        let mut subject = Subject { source, table: SideTable::new(), shown: BTreeSet::new() };
        follow(&mut subject);
        subject.source[handles[1]].0 = 10;
        subject.source.remove(handles[2]);
        subject.source.extend([20, 30].map(|number| Value(number, Bomb::new())));
        subject.source.retain(|handle, _| handle != handles[4]);
        subject
    };
    at_every_point("follow", set_up, follow, |subject| {
        follow(subject);
        assert!(subject.table.iter().eq(&subject.source));
        assert!(subject.shown.iter().copied().eq(subject.source.handles()));
    });
}
