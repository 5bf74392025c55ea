//! The calls of a multi-pool that span its types, beside a struct of `DenseSlotMap`s.

use std::hint::black_box;

use serde::Serialize;
use slotmap::{DefaultKey, Key, KeyData};
use spawnpool::{AnyHandle, Handle, MultiPool};
use support::game::archetypes::{
    All, Bullet, Dense, Game, Id, Mine, Pickup, Pools, Popup, Spark, Unit, World,
};

use crate::{Jobs, call, shuffled};

pub fn advance(size: usize) -> Jobs {
    vec![
        call(size, Game::<Pools>::new(size), Game::spawn_and_expire),
        call(size, Game::<Dense>::new(size), Game::spawn_and_expire),
        call(size, Game::<Pools<false>>::new(size), Game::spawn_and_expire),
    ]
}

fn alone<T: Clone + Serialize + 'static>(pools: &MultiPool) -> Box<dyn FnMut()> {
    let mut pool = pools.pool::<T>().unwrap().clone();
    let mut saved = pool.checkpoint();
    Box::new(move || {
        pool.checkpoint_into(&mut saved);
        pool.rewind(black_box(&saved)).unwrap();
        black_box(pool.checksum().unwrap());
    })
}

pub fn checkpoint_rewind_and_checksum(size: usize) -> Jobs {
    let (pools, maps) = (Game::<Pools>::new(size).world, Game::<Dense>::new(size).world);
    // The floor has the six pools apart, and calls each directly.
    let mut apart = [
        alone::<Unit>,
        alone::<Spark<Id>>,
        alone::<Popup<Id>>,
        alone::<Bullet<Id>>,
        alone::<Mine<Id>>,
        alone::<Pickup<Id>>,
    ]
    .map(|alone| alone(&pools.pools));
    vec![
        call(size, (pools.to_saved(), pools), |(saved, world)| {
            world.save(saved);
            world.restore(black_box(saved));
            black_box(world.pools.checksum::<All>().unwrap());
        }),
        call(size, (maps.to_saved(), maps, Vec::new()), |(saved, world, bytes)| {
            world.save(saved);
            world.restore(black_box(saved));
            bytes.clear();
            *bytes = postcard::to_extend(world, std::mem::take(bytes)).unwrap();
            black_box(crc32fast::hash(bytes));
        }),
        call(size, (), move |()| apart.iter_mut().for_each(|work| work())),
    ]
}

fn bits_of<T: 'static>(pools: &MultiPool) -> Vec<u64> {
    pools.pool::<T>().unwrap().handles().map(Handle::to_bits).collect()
}

/// A slotmap's user keeps a tag beside each key, and so knows the type.
pub fn resolve(size: usize) -> Jobs {
    let (pools, maps) = (Game::<Pools>::new(size).world.pools, Game::<Dense>::new(size).world);
    let of_each = [
        bits_of::<Unit>,
        bits_of::<Spark<Id>>,
        bits_of::<Popup<Id>>,
        bits_of::<Bullet<Id>>,
        bits_of::<Mine<Id>>,
        bits_of::<Pickup<Id>>,
    ];
    let bits = shuffled(of_each.into_iter().flat_map(|of| of(&pools)));
    let keys: [Vec<DefaultKey>; 6] = [
        maps.units.keys().collect(),
        maps.sparks.keys().collect(),
        maps.popups.keys().collect(),
        maps.bullets.keys().collect(),
        maps.mines.keys().collect(),
        maps.pickups.keys().collect(),
    ];
    let with_tag = |(keys, tag): (Vec<DefaultKey>, u8)| {
        keys.into_iter().map(move |key| (tag, key.data().as_ffi()))
    };
    let tagged = shuffled(keys.into_iter().zip(0..).flat_map(with_tag));
    vec![
        call(bits.len(), pools, move |pools| {
            for &bits in &bits {
                black_box(pools.resolve(bits).map(AnyHandle::is::<Unit>).unwrap());
            }
        }),
        call(tagged.len(), maps, move |maps| {
            for &(tag, bits) in &tagged {
                let key = KeyData::from_ffi(bits).into();
                let is_live = match tag {
                    0 => maps.units.contains_key(key),
                    1 => maps.sparks.contains_key(key),
                    2 => maps.popups.contains_key(key),
                    3 => maps.bullets.contains_key(key),
                    4 => maps.mines.contains_key(key),
                    _ => maps.pickups.contains_key(key),
                };
                black_box(is_live.then_some(tag == 0).unwrap());
            }
        }),
    ]
}
