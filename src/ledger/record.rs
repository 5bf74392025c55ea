//! The ledger as plain data, and the one checked way back.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

pub(crate) use super::prefabs::Counters;
use super::prefabs::PrefabState;
use super::{Ledger, Options, PrefabIndex, Totals};
use crate::memory::Room;
use crate::slots::record::{Damage, SlotRecord, Spare, State, listed, out_of_range};
use crate::slots::{FreeList, SlotTable};
use crate::text::Quoted;

pub(crate) struct Record {
    pub(crate) slots: SlotRecord,
    pub(crate) prefabs: Vec<PrefabRecord>,
    pub(crate) now: u64,
    pub(crate) timers: Vec<(u32, u64)>,
    pub(crate) peak: usize,
    pub(crate) spare: Spare,
}

pub(crate) struct PrefabRecord {
    pub(crate) name: String,
    /// The oldest first if the prefab keeps age order, and in slot order if not.
    pub(crate) live: Vec<u32>,
    pub(crate) free: Vec<u32>,
    pub(crate) retired: Vec<u32>,
    pub(crate) counters: Counters,
}

impl Ledger {
    /// Whether a save needs format 2.
    pub(crate) fn has_spare_slots(&self) -> bool {
        self.slots.ceiling().is_some() || self.tables.unloaded().count() > 0
    }

    pub(crate) fn record(&self) -> Record {
        let record = |(prefab, state): (PrefabIndex, &PrefabState)| PrefabRecord {
            name: state.name.to_string(),
            live: self.oldest_first(prefab).into_iter().flatten().map(|slot| slot as u32).collect(),
            free: state.free.free().to_vec(),
            retired: Vec::new(),
            counters: state.counters,
        };
        let mut prefabs: Vec<_> = self.prefabs().zip(&self.prefabs).map(record).collect();
        let mut timers = Vec::new();
        for slot in 0..self.slots.count() {
            let owner = self.owner(slot).get();
            let has_ages = self.prefabs[owner].options().has(Options::AGE_ORDER);
            if self.slots.is_retired(slot) {
                prefabs[owner].retired.push(slot as u32);
            } else if self.slots.live().contains(slot) && !has_ages {
                prefabs[owner].live.push(slot as u32);
            } else if self.slots.is_above_ceiling(slot) && self.is_parked(slot) {
                prefabs[owner].free.push(slot as u32);
            }
            timers.extend(self.deadline(slot).map(|deadline| (slot as u32, deadline)));
        }
        let unloaded = self.tables.unloaded().iter().map(|slot| slot as u32).collect();
        let spare = Spare { ceiling: self.slots.ceiling().map(|slot| slot as u32), unloaded };
        Record {
            slots: self.slots.record(),
            prefabs,
            now: self.now,
            timers,
            peak: self.totals().peak,
            spare,
        }
    }

    /// This ledger's prefabs and options, with no slots.
    pub(crate) fn emptied(&self) -> Self {
        let emptied = |state: &PrefabState| {
            PrefabState::new(state.name.clone(), state.tag, state.policy(), state.tables.emptied())
        };
        Self {
            prefabs: self.prefabs.iter().map(emptied).collect(),
            tables: self.tables.emptied(),
            ..Self::new(self.name(PrefabIndex::FIRST))
        }
    }

    /// A ledger with this one's prefabs and options in the state of `record`, if that is sound and
    /// fits them. Also returns the prefabs that the record has.
    pub(crate) fn load(&self, record: Record) -> Result<(Self, Vec<PrefabIndex>), Damage> {
        let indices = self.match_prefabs(&record)?;
        let Record { slots, prefabs, now, timers, peak, spare } = record;
        let lists = prefabs.iter().flat_map(|own| listed(&own.live, &own.free, &own.retired));
        let mut lists = lists.chain(spare.unloaded.iter().map(|&slot| (slot, State::Free)));
        let slots = SlotTable::load(slots, spare.ceiling, &mut lists)?;
        let live = prefabs.iter().map(|prefab| prefab.live.len()).sum();
        if live > peak {
            return Err(format!("counts disagree: {live} live objects, but a peak of {peak}"));
        }

        let mut ledger =
            Self { slots, now, totals: Totals { live, peak, ..Totals::NONE }, ..self.emptied() };
        let (timed, room) = (!timers.is_empty(), Room::exactly(ledger.slots.count()));
        ledger
            .tables
            .try_grow(
                Options::DEADLINES.when(timed) | Options::UNLOADED.when(!spare.unloaded.is_empty()),
                room,
            )
            .map_err(|error| error.to_string())?;
        prefabs.iter().zip(&indices).for_each(|(prefab, &index)| ledger.load_prefab(index, prefab));
        ledger.stored = ledger.slots.count();
        // With no placeholder to be had, the prefab that is most in use stands in.
        let busiest = ledger.prefabs().max_by_key(|prefab| ledger.prefabs[prefab.get()].objects);
        for slot in spare.unloaded {
            ledger.tables.unloaded_mut().set(slot as usize, true);
            ledger.tables.set_owner(slot as usize, busiest.unwrap_or_default());
        }
        let shrunk = Options::SHRUNK.when(ledger.slots.ceiling().is_some());
        ledger.prefabs.iter_mut().for_each(|state| state.tables.turn_on(shrunk));
        if let [only] = &mut ledger.prefabs[..] {
            only.counters.peak = peak;
        }
        for (slot, deadline) in timers {
            ledger.load_timer(slot, deadline)?;
        }
        Ok((ledger, indices))
    }

    /// Finds each prefab of the record here, and checks its counts.
    fn match_prefabs(&self, record: &Record) -> Result<Vec<PrefabIndex>, Damage> {
        let mut indices = Vec::new();
        for PrefabRecord { name, live, counters: Counters { peak, .. }, .. } in &record.prefabs {
            let index = self.find_prefab(name).map_err(|error| error.to_string())?;
            let (name, live, limit) = (Quoted(name), live.len(), self.policy(index).most_live());
            if indices.contains(&index) {
                return Err(format!("prefab {name} is listed twice"));
            }
            if live > limit {
                return Err(format!(
                    "prefab {name} has {live} live objects, above its limit of {limit}"
                ));
            }
            if live > *peak || *peak > record.peak {
                return Err(format!(
                    "counts disagree: prefab {name} has {live} live objects and a peak of {peak}, \
                     and its pool has a peak of {}",
                    record.peak
                ));
            }
            indices.push(index);
        }
        Ok(indices)
    }

    fn load_prefab(&mut self, index: PrefabIndex, record: &PrefabRecord) {
        let PrefabRecord { name: _, live, free, retired, counters } = record;
        let state = &mut self.prefabs[index.get()];
        state.free = FreeList::from_parts(live.len(), free, self.slots.ceiling());
        (state.objects, state.counters) = (live.len() + free.len() + retired.len(), *counters);
        listed(live, free, retired)
            .for_each(|(slot, _)| self.tables.set_owner(slot as usize, index));
        if state.options().has(Options::AGE_ORDER) {
            live.iter().for_each(|&slot| self.tables.push_newest(&mut state.tables, slot as usize));
        }
    }

    fn load_timer(&mut self, saved: u32, deadline: u64) -> Result<(), Damage> {
        let slot = saved as usize;
        if slot >= self.slots.count() {
            Err(out_of_range(saved, self.slots.count()))
        } else if !self.slots.live().contains(slot) {
            Err(format!("slot {slot} has a timer, but is not live"))
        } else if self.deadline(slot).is_some() {
            Err(format!("slot {slot} has two timers"))
        } else {
            let prefab = &mut self.prefabs[self.tables.owner(slot).get()].tables;
            self.tables.load_deadline(prefab, slot, deadline, self.now);
            Ok(())
        }
    }
}
