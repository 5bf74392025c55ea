//! slotmap's secondary maps, under handles and under slotmap's own keys.

use serde::de::DeserializeOwned;
use slotmap::{DefaultKey, Key, KeyData, SecondaryMap};
use spawnpool::{Arena, Handle};

/// Calls every method of a `$Map` with `$keys`: those of three slots, and a newer one of the first.
/// Returns what it saw, with each key as its position in `$keys`.
macro_rules! transcript {
    ($Map:ident, $entries:ident, $keys:expr, |$sized:ident| $resize:expr) => {{
        use slotmap::$entries::Entry;
        let keys @ [a, b, c, newer] = $keys;
        let place = |key| keys.iter().position(|&other| other == key).unwrap();
        let sorted = |entries: &mut dyn Iterator<Item = (_, u32)>| {
            let mut entries: Vec<_> = entries.map(|(key, value)| (place(key), value)).collect();
            entries.sort_unstable();
            entries
        };
        let mut seen = Vec::new();
        let mut see = |value: &dyn std::fmt::Debug| seen.push(format!("{value:?}"));
        let full = || slotmap::$Map::from_iter([(a, 1_u32), (b, 2), (c, 3)]);

        let mut $sized = slotmap::$Map::with_capacity(3);
        $resize;
        $sized.extend([(a, &1), (b, &2), (c, &3)]);
        see(&($sized.capacity() >= 9, $sized == full(), $sized.len(), $sized.is_empty()));

        let mut map = full();
        map[a] += map[b];
        map.iter_mut().for_each(|(key, value)| *value += place(key) as u32);
        map.values_mut().for_each(|value| *value *= 2);
        see(&(map.values().sum::<u32>(), map.keys().map(place).sum::<usize>()));
        see(&map.get_disjoint_mut([a, c]));
        see(&map.get_disjoint_mut([a, a]));
        // SAFETY: `a` and `b` are distinct, and both are in the map.
        unsafe {
            *map.get_unchecked_mut(a) += *map.get_unchecked(b);
            see(&map.get_disjoint_unchecked_mut([a, b]));
        }
        for key in [a, b, newer, a, Key::null()] {
            see(&(map.contains_key(key), map.get(key).copied(), map.get_mut(key).copied()));
            see(&map.insert(key, 7));
            see(&map.entry(key).map(|entry| *entry.and_modify(|n| *n += 1).or_insert(0)));
            see(&sorted(&mut map.iter().map(|(key, &value)| (key, value))));
        }
        for key in [a, newer, newer, c, c] {
            see(&match map.entry(key) {
                Some(Entry::Occupied(entry)) => Ok((place(entry.key()), entry.remove())),
                Some(Entry::Vacant(entry)) => Err(Some((place(entry.key()), *entry.insert(9)))),
                None => Err(None),
            });
        }
        see(&[a, newer, b].map(|key| map.remove(key)));

        let mut map = full();
        map.retain(|key, _| key != a);
        see(&sorted(&mut map.into_iter()));
        see(&sorted(&mut full().into_iter()));
        let mut map = full();
        see(&(sorted(&mut map.clone().drain()), map.len()));
        map.clear();
        see(&(map.len(), map.get(a)));
        let loaded: slotmap::$Map<_, u32> = load(&serde_json::to_string(&full()).unwrap());
        see(&(loaded == full(), sorted(&mut loaded.into_iter())));
        seen
    }};
}

fn load<M: DeserializeOwned>(json: &str) -> M {
    serde_json::from_str(json).unwrap()
}

/// For generations on both sides of 2³¹ and across it, the same keys as handles and as slotmap's,
/// whose first slot is 1.
fn key_sets() -> impl Iterator<Item = ([Handle<()>; 4], [DefaultKey; 4])> {
    [1, (1 << 31) - 1, (1 << 31) + 1, u32::MAX].into_iter().map(|first| {
        let bits = [(0, first), (1, first), (2, first), (0, first.wrapping_add(2))]
            .map(|(index, generation)| u64::from(generation) << 32 | index);
        let keys = bits.map(|bits| KeyData::from_ffi(bits + 1).into());
        (bits.map(|bits| Handle::from_bits(bits).unwrap()), keys)
    })
}

#[test]
fn a_secondary_map_treats_handles_as_its_own_keys() {
    macro_rules! play {
        ($keys:expr) => {
            transcript!(SecondaryMap, secondary, $keys, |map| {
                map.set_capacity(5);
                map.try_set_capacity(9).unwrap()
            })
        };
    }
    for (handles, keys) in key_sets() {
        let seen = play!(handles);
        assert_eq!(seen, play!(keys));
        assert_eq!(seen[seen.len() - 2..], ["(0, None)", "(true, [(0, 1), (1, 2), (2, 3)])"]);
    }
}

#[cfg(feature = "std")]
#[test]
fn a_sparse_secondary_map_treats_handles_as_its_own_keys() {
    macro_rules! play {
        ($keys:expr) => {
            transcript!(SparseSecondaryMap, sparse_secondary, $keys, |map| {
                map.reserve(5);
                map.try_reserve(9).unwrap()
            })
        };
    }
    for (handles, keys) in key_sets() {
        assert_eq!(play!(handles), play!(keys));
    }
}

/// The re-export's docs say so. If slotmap mends it, they should too.
#[test]
fn entry_refuses_a_vacant_slot_to_the_upper_half_of_generations() {
    for (handles, _) in key_sets() {
        let is_refused = SecondaryMap::<_, u8>::new().entry(handles[0]).is_none();
        assert_eq!(is_refused, handles[0].generation() >= 1 << 31);
    }
}

/// The migration in `docs/upgrading.md`, on what the first release wrote for slots 0 and 2.
#[test]
fn a_map_that_the_first_release_saved_is_migrated_whole() {
    #[derive(serde::Deserialize)]
    struct Slot {
        value: Option<char>,
        version: u32,
    }
    let saved = r#"[{"value":"a","version":4173042377},{"value":null,"version":0},
        {"value":"c","version":4173042377}]"#;
    let entries = load::<Vec<Slot>>(saved).into_iter().zip(0..).filter_map(|(slot, index)| {
        Some((Handle::from_bits(u64::from(slot.version) << 32 | index)?, slot.value?))
    });
    let map: SecondaryMap<Handle<char>, char> = entries.collect();

    let mut arena = Arena::from_iter("abc".chars());
    arena.retain(|_, letter| *letter != 'b');
    assert!(map.iter().eq(&arena));
}
