//! Moving stored objects between slots. Each move needs the table of their numbers to be in use.

use super::copy::LedgerCopy;
use super::numbers::Numbers;
use super::tables::Tables;
use super::{Ledger, PrefabIndex, Store};

/// In play.
impl Ledger {
    /// Moves the object on top of a prefab's free list, which is in `slot`, to the lowest unloaded slot
    /// if that is lower. Returns where it then is.
    pub(super) fn move_to_lowest_unloaded(
        &mut self,
        prefab: PrefabIndex,
        slot: usize,
        store: &mut dyn Store,
    ) -> usize {
        if !self.slots.unloaded().has_one_below(slot) {
            return slot;
        }
        let lowest = self
            .slots
            .move_to_lowest_unloaded(slot, &mut self.prefabs[prefab].free)
            .unwrap_or(slot);
        self.tables.stored.swap(slot, lowest, store);
        lowest
    }

    /// Makes the objects in two vacant slots trade places.
    pub(super) fn swap_vacant(&mut self, a: usize, b: usize, store: &mut dyn Store) {
        self.tables.stored.swap(a, b, store);
        let a_is_unloaded = self.slots.unloaded().contains(a);
        self.slots.set_unloaded(a, self.slots.unloaded().contains(b));
        self.slots.set_unloaded(b, a_is_unloaded);
    }

    /// Moves objects so that each slot on a free list has one of that list's prefab, and empties the
    /// lists. Every other slot must be right already, and each prefab must have objects enough.
    pub(super) fn sort_objects(&mut self, store: &mut dyn Store) {
        let Self { slots, prefabs, tables: Tables { stored, .. }, .. } = self;
        // The lists serve as scratch space, so that a rewind need not allocate. From here on, each has
        // the slots that still wait for an object of its prefab.
        for prefab in prefabs.all() {
            prefabs[prefab].free.retain(|slot| stored.maker(slot) != Some(prefab));
        }
        // First, objects that are in no slot in use go home. Each swap brings out another, which may be needed too.
        for outside in slots.unloaded().iter().chain(slots.count()..stored.len()) {
            while let Some(home) = stored.maker(outside).and_then(|own| prefabs[own].free.pop()) {
                stored.swap(outside, home, store);
            }
        }
        // The rest are in each other's slots. Each swap takes one home, until the cycle closes.
        for prefab in prefabs.all() {
            while let Some(slot) = prefabs[prefab].free.pop() {
                while let Some(other) = stored.maker(slot).filter(|&maker| maker != prefab) {
                    let home = prefabs[other].free.pop().expect("each of them has a slot");
                    stored.swap(slot, home, store);
                }
            }
        }
    }
}

/// In a rewind or a load. The copy must fit.
impl Ledger {
    /// Whether each slot that is in use in `copy` stores an object of the prefab that it has there.
    pub(super) fn has_prefabs_in_place(&self, copy: &LedgerCopy) -> bool {
        let past = copy.ledger();
        let has_same_index = |&theirs: &_| copy.namesake_in(&self.prefabs, theirs) == theirs;
        let has_same_owners = past.prefabs.order().iter().all(has_same_index)
            && self.tables.stored.is_sorted_as(&past.tables.stored, &past.slots);
        has_same_owners || past.loaded_slots().all(|slot| self.has_prefab_in_place(copy, slot))
    }

    fn has_prefab_in_place(&self, copy: &LedgerCopy, slot: usize) -> bool {
        let owner = copy.namesake_in(&self.prefabs, copy.ledger().owner(slot));
        self.tables.stored.maker(slot) == Some(owner)
    }

    /// Whether a slot that is live or held in `copy` stores the very object that it has there.
    pub(super) fn has_object_in_place(&self, copy: &LedgerCopy, slot: usize) -> bool {
        let number = self.tables.stored.numbers.of(slot);
        self.has_prefab_in_place(copy, slot)
            && copy.numbers().is_none_or(|numbers| numbers.of(slot) == number)
    }

    /// Whether it is quick to tell that no object has to move.
    pub(super) fn has_all_in_place(&self, copy: &LedgerCopy) -> bool {
        let (own, slots) = (&self.tables.stored.numbers, copy.ledger().slots.count());
        copy.numbers().is_none_or(|numbers| own.are_surely_those_of(numbers, slots))
            && self.has_prefabs_in_place(copy)
    }

    /// The slots that belong to a prefab.
    fn loaded_slots(&self) -> impl Iterator<Item = usize> {
        (0..self.slots.count()).filter(|&slot| !self.slots.unloaded().contains(slot))
    }

    /// Puts each object of `copy` in the slot that it has there, and an object of the right prefab in each
    /// other slot. The free lists serve as scratch space, so that a rewind need not allocate.
    #[cold]
    pub(super) fn put_objects_in_place(&mut self, copy: &LedgerCopy, store: &mut dyn Store) {
        let past = copy.ledger();
        if let Some(numbers) = copy.numbers() {
            self.bring_home(copy, numbers, store);
        }
        if !self.has_prefabs_in_place(copy) {
            self.prefabs.iter_mut().for_each(|state| state.free.reset(0, 0, []));
            for slot in past.loaded_slots() {
                let owner = copy.namesake_in(&self.prefabs, past.owner(slot));
                self.prefabs[owner].free.add(slot);
            }
            self.sort_objects(store);
        }
        // Where the pool no longer has the object, another of its prefab is about to be overwritten.
        if let Some(numbers) = copy.numbers() {
            let own = &mut self.tables.stored.numbers;
            past.slots.taken_words().flatten().for_each(|slot| own.adopt(slot, numbers));
        }
    }

    /// Moves each live or suspended object of `copy` that the pool still stores to its slot there.
    fn bring_home(&mut self, copy: &LedgerCopy, numbers: &Numbers, store: &mut dyn Store) {
        let past = copy.ledger();
        // Each prefab lists the slots that wait for an object, in the order of those objects' numbers.
        self.prefabs.iter_mut().for_each(|state| state.free.reset(0, 0, []));
        for slot in past.slots.taken_words().flatten() {
            if !self.has_object_in_place(copy, slot) {
                let owner = copy.namesake_in(&self.prefabs, past.owner(slot));
                self.prefabs[owner].free.add(slot);
            }
        }
        let number_wanted = |&slot: &u32| numbers.of(slot as usize);
        self.prefabs.iter_mut().for_each(|state| state.free.sort_by_key(number_wanted));

        let Self { prefabs, tables: Tables { stored, .. }, .. } = self;
        for slot in 0..stored.len() {
            // Each swap takes one object home, and brings here another that may have a home too.
            while let Some(prefab) = stored.maker(slot) {
                let homes = prefabs[prefab].free.free();
                match homes.binary_search_by_key(&stored.numbers.of(slot), number_wanted) {
                    Ok(found) if homes[found] as usize != slot => {
                        stored.swap(slot, homes[found] as usize, store)
                    }
                    _ => break,
                }
            }
        }
    }
}
