//! The game's stores, each written as its docs teach.

use serde::Serialize;
use slotmap::{DefaultKey, DenseSlotMap, SlotMap};
use spawnpool::{Handle, MultiCheckpoint, MultiPool, Prefab, PrefabId, Skip, checksum};

use crate::rules::{Globals, MOST_WAYPOINTS, SHOT_LIFE, SPARK_LIFE, Shot, Spark, Stores, Unit};

/// The most objects that are live at once: units of each kind, shots and sparks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Peaks {
    units: [usize; 3],
    shots: usize,
    sparks: usize,
}

/// A handle has the type that it names, and a unit holds one, so this breaks the circle.
#[derive(Clone, Copy, Default, Serialize)]
pub struct UnitId(Handle<Unit<UnitId>>);

type Archetypes = (Unit<UnitId>, Shot<UnitId>, Skip<Spark>);

pub struct Pools {
    pools: MultiPool,
    kinds: [PrefabId<Unit<UnitId>>; 3],
}

impl Pools {
    pub fn new(peaks: Peaks) -> Self {
        let mut pools = MultiPool::new();
        let kinds = [0, 1, 2].map(|kind| {
            let clean = |old: &mut Unit<UnitId>| Unit::with_buffer(&mut old.path);
            let prefab = Prefab::reusing(["knight", "archer", "scout"][kind], clean);
            pools.register(prefab.prewarm(peaks.units[kind])).unwrap()
        });
        let shot = Prefab::new("shot", Shot::<UnitId>::default).lifetime(SHOT_LIFE.into());
        let spark = Prefab::new("spark", Spark::default).lifetime(SPARK_LIFE.into());
        pools.register(shot.prewarm(peaks.shots)).unwrap();
        pools.register(spark.prewarm(peaks.sparks)).unwrap();
        Self { pools, kinds }
    }

    pub fn peaks(&self) -> Peaks {
        let rows = self.pools.report().rows;
        let peak = |row: usize| rows[row].stats.peak;
        Peaks { units: [0, 1, 2].map(peak), shots: peak(3), sparks: peak(4) }
    }
}

impl Stores for Pools {
    type Key = UnitId;
    type Saved = MultiCheckpoint<Archetypes>;

    #[inline(always)]
    fn spawn_unit(&mut self, kind: usize, init: impl FnOnce(&mut Unit<UnitId>)) -> UnitId {
        UnitId(self.pools.spawn(self.kinds[kind], init).unwrap())
    }

    #[inline(always)]
    fn update_units(
        &mut self,
        mut keep: impl FnMut(&mut Unit<UnitId>, &mut Option<Shot<UnitId>>) -> bool,
    ) {
        let (units, shots) = self.pools.pools_mut::<(Unit<UnitId>, Shot<UnitId>)>().unwrap();
        units.retain(|_, unit| {
            let mut fired = None;
            let is_kept = keep(unit, &mut fired);
            if let Some(shot) = fired {
                shots.spawn(|new| *new = shot).unwrap();
            }
            is_kept
        });
    }

    #[inline(always)]
    fn update_shots(
        &mut self,
        is_shown: bool,
        mut fly: impl FnMut(&mut Shot<UnitId>, &mut Unit<UnitId>) -> Option<Spark>,
    ) {
        let (units, shots, sparks) =
            self.pools.pools_mut::<(Unit<UnitId>, Shot<UnitId>, Spark)>().unwrap();
        shots.retain(|_, shot| {
            let Some(target) = units.get_mut(shot.target().0) else { return false };
            let Some(spark) = fly(shot, target) else { return true };
            if is_shown {
                sparks.spawn(|new| *new = spark).unwrap();
            }
            false
        });
        shots.advance(1, |_, _| {});
    }

    fn update_sparks(&mut self) {
        let sparks = self.pools.pool_mut::<Spark>().unwrap();
        sparks.for_each_mut(|_, spark| spark[1] += 0.5);
        sparks.advance(1, |_, _| {});
    }

    fn unit_count(&self) -> usize {
        self.pools.pool::<Unit<UnitId>>().unwrap().len()
    }

    fn to_saved(&self) -> Self::Saved {
        self.pools.checkpoint().unwrap()
    }

    fn save(&self, saved: &mut Self::Saved) {
        self.pools.checkpoint_into(saved).unwrap();
    }

    fn restore(&mut self, saved: &Self::Saved) {
        self.pools.rewind(saved).unwrap();
    }

    fn checksum(&mut self, saved: &Self::Saved, globals: &Globals<UnitId>) -> u64 {
        checksum(&(saved.checksum().unwrap(), globals)).unwrap()
    }
}

/// How a slotmap's user gets a checksum.
#[derive(Clone, Copy)]
pub enum Sum {
    /// The maps go through postcard into a buffer that is kept, and that through CRC-32.
    Crc,
    /// Each live value goes through our `checksum`, and the results are added up.
    Ours,
}

/// Each store has one slotmap for each type. Shots and sparks count their lives down.
macro_rules! on_slotmap {
    ($name:ident, $Map:ident) => {
        pub struct $name {
            units: $Map<DefaultKey, Unit<DefaultKey>>,
            shots: $Map<DefaultKey, (Shot<DefaultKey>, u32)>,
            sparks: $Map<DefaultKey, (Spark, u32)>,
            spare_paths: Vec<Vec<[f32; 2]>>,
            sum: Sum,
            bytes: Vec<u8>,
        }

        impl $name {
            pub fn new(peaks: Peaks, sum: Sum) -> Self {
                let units = peaks.units.iter().sum();
                Self {
                    units: $Map::with_capacity(units),
                    shots: $Map::with_capacity(peaks.shots),
                    sparks: $Map::with_capacity(peaks.sparks),
                    spare_paths: (0..units).map(|_| Vec::with_capacity(MOST_WAYPOINTS)).collect(),
                    sum,
                    bytes: Vec::new(),
                }
            }
        }

        impl Stores for $name {
            type Key = DefaultKey;
            type Saved =
                ($Map<DefaultKey, Unit<DefaultKey>>, $Map<DefaultKey, (Shot<DefaultKey>, u32)>);

            #[inline(always)]
            fn spawn_unit(
                &mut self,
                _: usize,
                init: impl FnOnce(&mut Unit<DefaultKey>),
            ) -> DefaultKey {
                let mut unit = Unit::with_buffer(&mut self.spare_paths.pop().unwrap_or_default());
                init(&mut unit);
                self.units.insert(unit)
            }

            #[inline(always)]
            fn update_units(
                &mut self,
                mut keep: impl FnMut(&mut Unit<DefaultKey>, &mut Option<Shot<DefaultKey>>) -> bool,
            ) {
                self.units.retain(|_, unit| {
                    let mut fired = None;
                    let is_kept = keep(unit, &mut fired);
                    if let Some(shot) = fired {
                        self.shots.insert((shot, SHOT_LIFE));
                    }
                    // A replay ends the same units again, so the stack must not grow without bound.
                    if !is_kept && self.spare_paths.len() < self.spare_paths.capacity() {
                        self.spare_paths.push(std::mem::take(&mut unit.path));
                    }
                    is_kept
                });
            }

            #[inline(always)]
            fn update_shots(
                &mut self,
                is_shown: bool,
                mut fly: impl FnMut(&mut Shot<DefaultKey>, &mut Unit<DefaultKey>) -> Option<Spark>,
            ) {
                self.shots.retain(|_, (shot, frames_left)| {
                    let Some(target) = self.units.get_mut(shot.target()) else { return false };
                    *frames_left -= 1;
                    let Some(spark) = fly(shot, target) else { return *frames_left > 0 };
                    if is_shown {
                        self.sparks.insert((spark, SPARK_LIFE));
                    }
                    false
                });
            }

            fn update_sparks(&mut self) {
                self.sparks.retain(|_, (spark, frames_left)| {
                    spark[1] += 0.5;
                    *frames_left -= 1;
                    *frames_left > 0
                });
            }

            fn unit_count(&self) -> usize {
                self.units.len()
            }

            fn to_saved(&self) -> Self::Saved {
                (self.units.clone(), self.shots.clone())
            }

            fn save(&self, (units, shots): &mut Self::Saved) {
                units.clone_from(&self.units);
                shots.clone_from(&self.shots);
            }

            fn restore(&mut self, (units, shots): &Self::Saved) {
                self.units.clone_from(units);
                self.shots.clone_from(shots);
            }

            fn checksum(&mut self, saved: &Self::Saved, globals: &Globals<DefaultKey>) -> u64 {
                let (units, shots) = saved;
                match self.sum {
                    Sum::Crc => {
                        self.bytes.clear();
                        self.bytes =
                            postcard::to_extend(&(saved, globals), std::mem::take(&mut self.bytes))
                                .unwrap();
                        crc32fast::hash(&self.bytes).into()
                    }
                    Sum::Ours => {
                        checksum(&(sum_of(units.values()), sum_of(shots.values()), globals))
                            .unwrap()
                    }
                }
            }
        }
    };
}

on_slotmap!(Sparse, SlotMap);
on_slotmap!(Dense, DenseSlotMap);

fn sum_of(values: impl Iterator<Item: Serialize>) -> u64 {
    values.map(|value| checksum(&value).unwrap()).fold(0, u64::wrapping_add)
}
