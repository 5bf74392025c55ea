//! Holds a `SideTable` to a map from each slot to its handle's age and its value.

use std::collections::BTreeMap;

use arbitrary::Arbitrary;
use spawnpool::{Handle, HandleError, SideTable};

#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Key {
    slot: u8,
    reuses: u8,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Op {
    Insert(Key),
    GetOrInsert(Key),
    Remove(Key),
    Write(Key),
    Swap(Key, Key),
    Reserve(u8),
    WriteAll,
    Retain {
        one_in: u8,
    },
    Drain {
        take: u8,
    },
    Clear,
    Shrink,
    CopyOver(Key),
    Reload,
    /// For each slot, whether the source has an object, its handle's age, and whether its value is new.
    Follow([Option<(u8, bool)>; 6]),
}

/// Plays `ops` with handles whose generations start at `first`, and may wrap.
pub fn play(first: u32, ops: &[Op]) {
    let handle = |slot: u8, reuses: u8| {
        let generation = (first | 1).wrapping_add(u32::from(reuses) << 29);
        Handle::<()>::from_bits(u64::from(generation) << 32 | u64::from(slot)).unwrap()
    };
    let decode = |key: Key| (key.slot % 6, key.reuses % 4, handle(key.slot % 6, key.reuses % 4));
    let (mut table, mut map) = (SideTable::new(), BTreeMap::<u8, (u8, u32)>::new());
    let entries = |map: &BTreeMap<u8, (u8, u32)>| -> Vec<_> {
        map.iter().map(|(&slot, &(reuses, value))| (handle(slot, reuses), value)).collect()
    };

    for (&op, value) in ops.iter().zip(0..) {
        match op {
            Op::Insert(key) => {
                let (slot, reuses, handle) = decode(key);
                let expected = match map.get(&slot) {
                    Some(&(held, _)) if held > reuses => Err(value),
                    _ => Ok(map.insert(slot, (reuses, value)).filter(|old| old.0 == reuses)),
                };
                assert_eq!(table.insert(handle, value), expected.map(|old| old.map(|old| old.1)));
            }
            Op::GetOrInsert(key) => {
                let (slot, reuses, handle) = decode(key);
                let entry = map.entry(slot).or_insert((reuses, value));
                *entry = if entry.0 < reuses { (reuses, value) } else { *entry };
                let expected = (entry.0 == reuses).then_some(&mut entry.1);
                assert_eq!(table.get_or_insert_with(handle, || value), expected);
            }
            Op::Remove(key) => {
                let (slot, reuses, handle) = decode(key);
                let is_held = map.get(&slot).is_some_and(|entry| entry.0 == reuses);
                assert_eq!(table.remove(handle), is_held.then(|| map.remove(&slot).unwrap().1));
            }
            Op::Write(key) => {
                let (slot, reuses, handle) = decode(key);
                let entry = map.get_mut(&slot).filter(|entry| entry.0 == reuses);
                assert_eq!(table.contains(handle), entry.is_some());
                assert_eq!(
                    table.get_mut(handle).map(|old| *old = value),
                    entry.map(|entry| entry.1 = value)
                );
            }
            Op::Swap(a, b) => {
                let [(slot_a, reuses_a, a), (slot_b, reuses_b, b)] = [a, b].map(decode);
                let value_of =
                    |slot, reuses| map.get(&slot).filter(|own| own.0 == reuses).map(|own| own.1);
                let expected = match (value_of(slot_a, reuses_a), value_of(slot_b, reuses_b)) {
                    (None, _) | (_, None) => Err(HandleError::Stale),
                    _ if a == b => Err(HandleError::Repeated),
                    (Some(old_a), Some(old_b)) => {
                        map.extend([(slot_a, (reuses_a, old_b)), (slot_b, (reuses_b, old_a))]);
                        Ok(())
                    }
                };
                assert_eq!(
                    table.get_disjoint_mut([a, b]).map(|[a, b]| std::mem::swap(a, b)),
                    expected
                );
            }
            Op::Reserve(slots) => {
                table.reserve(slots.into());
                let used = map.keys().last().map_or(0, |&last| usize::from(last) + 1);
                assert!(table.capacity() >= used + usize::from(slots));
            }
            Op::WriteAll => {
                table.values_mut().for_each(|value| *value ^= 1);
                map.values_mut().for_each(|entry| entry.1 ^= 1);
            }
            Op::Retain { one_in } => {
                let keeps = |value: u32| value % (1 + u32::from(one_in % 4)) != 0;
                table.retain(|_, value| keeps(*value));
                map.retain(|_, entry| keeps(entry.1));
            }
            Op::Drain { take } => {
                let (take, all) = (usize::from(take % 6), entries(&std::mem::take(&mut map)));
                assert!(table.drain().take(take).eq(all.into_iter().take(take)));
            }
            Op::Clear => {
                table.clear();
                map.clear();
            }
            Op::Shrink => table.shrink_to_fit(),
            Op::CopyOver(key) => {
                let mut copy = SideTable::from_iter([(decode(key).2, value)]);
                assert_ne!(copy, table);
                copy.clone_from(&table);
                assert_eq!(copy, table);
                table = copy;
            }
            Op::Follow(slots) => {
                let before = std::mem::take(&mut map);
                let mut expected = Vec::new();
                for (slot, object) in (0..).zip(slots) {
                    let old = before.get(&slot).copied();
                    let new = object.map(|(reuses, is_new)| {
                        (reuses % 4, old.filter(|_| !is_new).map_or(value, |old| old.1))
                    });
                    map.extend(new.map(|new| (slot, new)));
                    match (old, new) {
                        _ if old == new => {}
                        (Some(old), Some(new)) if old.0 == new.0 => {
                            expected.push((handle(slot, old.0), Some(old.1), Some(new.1)));
                        }
                        _ => {
                            expected
                                .extend(old.map(|old| (handle(slot, old.0), Some(old.1), None)));
                            expected
                                .extend(new.map(|new| (handle(slot, new.0), None, Some(new.1))));
                        }
                    }
                }
                let (source, mut changes) = (entries(&map), Vec::new());
                table.follow(source.iter().map(|one| (one.0, &one.1)), |handle, old, new| {
                    changes.push((handle, old.copied(), new.copied()));
                });
                assert_eq!(changes, expected);
            }
            Op::Reload => {
                table = postcard::from_bytes(&postcard::to_stdvec(&table).unwrap()).unwrap();
            }
        }
        assert_eq!(
            crate::ops::from_both_ends(table.values(), value as u8),
            Vec::from_iter(table.values())
        );
        assert!(table.handles().rev().eq(entries(&map).into_iter().rev().map(|one| one.0)));
        assert_eq!((table.len(), table.iter().len()), (map.len(), map.len()));
        for slot in 0..7 {
            assert_eq!(table.handle_at(slot.into()), map.get(&slot).map(|own| handle(slot, own.0)));
        }
        assert_eq!(table.is_empty(), map.is_empty());
        assert!(table.handles().zip(table.values().copied()).eq(entries(&map)));
    }
    assert!(table.into_iter().eq(entries(&map)));
}
