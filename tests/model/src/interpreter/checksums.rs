//! Checksums, differences and the reading of checkpoints.

use std::collections::{BTreeMap, BTreeSet};

use spawnpool::Checkpoint;

use super::{Run, World, typed};
use crate::expected::{Expected, Game};
use crate::probe::Probe;
use crate::subject::{Subject, Taken};

/// Every game that a run has been in, with its checksum.
#[derive(Default)]
pub struct Seen(Vec<([Game; 2], u64)>);

impl World {
    fn games(&self) -> [Game; 2] {
        [0, 1].map(|archetype| self.pools.get(&archetype).map(Expected::game).unwrap_or_default())
    }
}

impl Run<'_> {
    /// Two states have equal checksums exactly when their games are equal.
    pub(super) fn check_checksum(&mut self, subject: &Subject<'_>) {
        let now = (self.world.games(), subject.checksum());
        let Seen(seen) = &mut self.seen;
        for earlier in &*seen {
            assert_eq!(earlier.0 == now.0, earlier.1 == now.1, "{earlier:?} and {now:?}");
        }
        if !seen.contains(&now) {
            seen.push(now);
        }
    }

    /// Reads the last checkpoint, and compares it with the present.
    pub(super) fn check_past(&self, subject: &Subject<'_>) {
        let Some((taken, past)) = &self.checkpoint else { return };
        let present = subject.checkpoint();
        assert_eq!(present.checksum(), subject.checksum());
        let [past_bytes, bytes] = [taken, &present].map(|own| postcard::to_stdvec(own).unwrap());
        assert_eq!(*taken == present, past_bytes == bytes);
        let differences = taken.differences(&present);
        assert_eq!(differences.is_empty(), taken.checksum() == present.checksum());

        let (mut listed, mut out_of_order) = (BTreeSet::new(), BTreeSet::new());
        for difference in &differences {
            let Some(handle) = difference.handle() else { continue };
            let is_of_age = difference.to_string().contains("its place by age");
            let list = if is_of_age { &mut out_of_order } else { &mut listed };
            list.insert((usize::from(handle.is::<Probe<1>>()), handle.to_bits()));
        }
        let mut expected = BTreeSet::new();
        let mut has_other_settings = false;
        for (archetype, (past, now)) in past.games().into_iter().zip(self.world.games()).enumerate()
        {
            let differing = past.objects.symmetric_difference(&now.objects);
            expected.extend(differing.map(|object| (archetype, object.handle)));
            has_other_settings |= (past.clock, &past.policies) != (now.clock, &now.policies);
            // With the objects that are out of place by age left out, the rest are in one order.
            let in_place = |own: &Game, other: &Game| {
                let stays = |object: &&_| {
                    other.oldest_first.contains(object)
                        && !out_of_order.contains(&(archetype, object.1))
                };
                Vec::from_iter(own.oldest_first.iter().filter(stays).copied())
            };
            assert_eq!(in_place(&past, &now), in_place(&now, &past));
        }
        assert_eq!(listed, expected);
        assert_eq!(differences.iter().any(|own| own.handle().is_none()), has_other_settings);

        match taken {
            Taken::Single(taken) => check_reading(taken, past, &self.world),
            Taken::Multi(taken) => {
                check_reading::<0>(taken.of().unwrap(), past, &self.world);
                check_reading::<1>(taken.of().unwrap(), past, &self.world);
            }
        }
    }
}

fn check_reading<const A: usize>(taken: &Checkpoint<Probe<A>>, past: &World, present: &World) {
    let objects = past.pools.get(&A).map(Expected::game).unwrap_or_default().objects;
    let live = objects.iter().filter(|object| !object.is_suspended);
    let live = BTreeMap::from_iter(live.map(|object| (typed::<A>(object.handle), object.value)));
    assert!(taken.iter().map(|(handle, probe)| (handle, probe.0)).eq(live.clone()));
    let pools = [past, present].into_iter().filter_map(|world| world.pools.get(&A));
    for handle in pools.flat_map(|pool| &pool.issued).map(|&bits| typed(bits)) {
        assert_eq!(taken.get(handle).map(|probe| &probe.0), live.get(&handle));
    }
}
