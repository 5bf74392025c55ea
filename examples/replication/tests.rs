use std::collections::{BTreeMap, BTreeSet};

use spawnpool::Handle;

use super::*;
use crate::client::{Dropped, Sprite};
use crate::packet::{MOST_BYTES, Stamp, Update, decode, encode};
use crate::world::in_sight;

/// What was in one player's sight at one tick.
type Sight = BTreeMap<Handle<Unit>, Unit>;

/// Each unit that a client holds, with its sprite.
type Drawn = BTreeMap<Handle<Unit>, Handle<Sprite>>;

/// Holds each unit to the server's as of its tick, and the renderer to one sprite for each.
fn check(player: &Player, history: &BTreeMap<u64, Sight>) -> Drawn {
    let Client { units, sprites, .. } = &player.client;
    for (handle, own) in units {
        assert_eq!(
            history[&own.tick].get(&handle),
            Some(&own.unit),
            "it was not in sight like this"
        );
        let image = ["ship.png", "missile.png", "mine.png"][usize::from(own.unit.kind)];
        assert_eq!(sprites[own.sprite].image, image);
    }
    let used = BTreeSet::from_iter(units.values().map(|own| own.sprite));
    assert_eq!((used.len(), sprites.len()), (units.len(), units.len()));
    units.iter().map(|(handle, own)| (handle, own.sprite)).collect()
}

#[test]
fn each_client_holds_what_it_can_see_whatever_is_lost() {
    for lost_percent in [10, 40] {
        let mut rng = Rng::with_seed(lost_percent.into());
        let mut players = players(lost_percent, &mut rng);
        for run in 1..=2 {
            // A unit of the last run has a tick that these lack.
            let mut histories = [BTreeMap::new(), BTreeMap::new()];
            let mut drawn = [Drawn::new(), Drawn::new()];
            let mut ever_drawn = BTreeSet::new();
            let mut returns = 0;
            let watch = |now, units: &Pool<Unit>, players: &[Player; 2]| {
                for (number, player) in players.iter().enumerate() {
                    let seen = in_sight(units, player.x).map(|(handle, &unit)| (handle, unit));
                    histories[number].insert(now, seen.collect());
                    let before =
                        std::mem::replace(&mut drawn[number], check(player, &histories[number]));
                    for (&handle, sprite) in &drawn[number] {
                        match before.get(&handle) {
                            Some(old) => assert_eq!(old, sprite, "a unit keeps its sprite"),
                            None => returns += usize::from(!ever_drawn.insert((number, handle))),
                        }
                    }
                }
            };
            play(run, World::new(rng.fork()).unwrap(), &mut players, watch).unwrap();

            assert!(returns > 50, "{returns} units came back into sight");
            for (Player { client, sizes, .. }, history) in players.iter().zip(&histories) {
                let held =
                    Sight::from_iter(client.units.iter().map(|(handle, own)| (handle, own.unit)));
                assert!(held.len() > 100);
                assert_eq!(Some(&held), history.values().last());
                assert!(sizes.iter().all(|&size| size <= MOST_BYTES));
                assert!(sizes.last() < Some(&10), "all was acked, so the last packet has no news");
            }
            assert!(
                run == 2 || players[1].sizes[0] > MOST_BYTES - 40,
                "a late start fills a packet"
            );
        }
    }
}

/// A client in run 2 that has taken one update, and the next that the server would send.
fn connected() -> (Client, Connection, Vec<u8>) {
    let mut world = World::new(Rng::with_seed(1)).unwrap();
    let (mut connection, greeting) = Connection::open(2, &world.units);
    let mut client = Client::default();
    client.connect(greeting);
    let [first, second] = [1, 2].map(|tick| {
        (0..10).for_each(|_| world.step().unwrap());
        connection.update(tick, &world.units, 500)
    });
    client.receive(&first).unwrap();
    assert_eq!(client.receive(&first), Err(Dropped::Late));
    (client, connection, second)
}

#[test]
fn a_bad_packet_is_dropped_whole_with_no_large_allocation() {
    let (mut client, mut connection, good) = connected();
    let edited = |edit: &dyn Fn(&mut Update)| {
        let mut update = decode(&good).unwrap();
        edit(&mut update);
        encode(&update)
    };
    let naming = |handle| edited(&|update| update.news.push((handle, Some(Unit::default()))));
    let in_slot = |slot: u64| naming(Handle::from_bits(1 << 32 | slot).unwrap());
    let of_no_kind = Some(Unit { kind: 3, ..Unit::default() });
    let mut bad = vec![
        (edited(&|update| update.stamp.run = 1), Dropped::OtherRun),
        (in_slot(420), Dropped::OutOfRange),
        (in_slot(4_000_000_000), Dropped::OutOfRange),
        (naming(Handle::NULL), Dropped::OutOfRange),
        (edited(&|update| update.news[1].1 = of_no_kind), Dropped::OutOfRange),
        (edited(&|update| update.news = update.news.repeat(100)), Dropped::Damaged),
        // A list that claims billions of entries.
        (encode(&(Stamp { run: 2, tick: 2 }, u32::MAX)), Dropped::Damaged),
    ];
    bad.extend((0..good.len()).map(|len| (good[..len].to_vec(), Dropped::Damaged)));
    bad.extend((0..good.len() * 8).map(|bit| {
        let mut flipped = good.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        (flipped, Dropped::Damaged)
    }));

    for (packet, reason) in bad {
        let memory = allocation_counter::measure(|| {
            assert_eq!(client.receive(&packet), Err(reason));
            connection.receive(&packet);
        });
        assert!(memory.bytes_max < 10_000, "{} bytes", memory.bytes_max);
        assert!(!client.units.is_empty() && client.units.values().all(|own| own.tick == 1));
    }
    assert!(client.receive(&good).is_ok());
    assert_eq!(Client::default().receive(&good), Err(Dropped::NotConnected));
}

#[test]
fn only_an_ack_of_this_run_ends_the_repeats() {
    let mut world = World::new(Rng::with_seed(1)).unwrap();
    (0..10).for_each(|_| world.step().unwrap());
    let (mut connection, _) = Connection::open(2, &world.units);
    let counts = [(1, 1), (2, 2), (3, 2)].map(|(tick, run)| {
        let update: Update = decode(&connection.update(tick, &world.units, 500)).unwrap();
        connection.receive(&encode(&Stamp { run, tick }));
        update.news.len()
    });
    let visible = in_sight(&world.units, 500).count();
    assert!(visible > 0 && counts == [visible, visible, 0]);
}
