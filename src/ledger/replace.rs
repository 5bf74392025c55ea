//! Giving a registered prefab another factory and other hooks.

use alloc::vec::Vec;

use super::grow::Growth;
use super::prefab::{PrefabState, count};
use super::{Caller, Ledger, PrefabIndex, Store};
use crate::error::{PrefabError, ReserveError};
use crate::prefab::Settings;
use crate::slots::SlotState;

/// A prefab that has lost its objects, and waits for the pool to store its new recipe. Until then it
/// is still the old prefab, so a panic leaves its settings and its recipe agreeing.
#[must_use = "the prefab has no objects yet"]
pub(crate) struct Replacement {
    prefab: PrefabIndex,
    settings: Settings,
    /// Unloaded slots that still hold the old objects, whose `on_destroy` has run.
    outdated: Vec<u32>,
}

impl Replacement {
    /// Lets `rebuild` replace the objects that the prefab could not give up: those in slots that are
    /// retired, or lent to a queue.
    pub(crate) fn rebuild_kept(&self, ledger: &mut Ledger, rebuild: &mut dyn FnMut(usize)) {
        for slot in 0..ledger.slots.count() {
            let is_kept = matches!(ledger.slots.state(slot), SlotState::Retired | SlotState::Lent);
            if is_kept && ledger.owner(slot) == self.prefab {
                rebuild(slot);
                count(&mut ledger.prefabs[self.prefab].counters.destroyed);
            }
        }
    }

    pub(crate) fn prewarm(
        self,
        ledger: &mut Ledger,
        store: &mut dyn Store,
    ) -> Result<(), PrefabError> {
        let Self { prefab, settings, outdated } = self;
        ledger.prefabs[prefab].set_settings(&settings);
        ledger.rebuild_outdated(prefab, outdated, store);
        ledger
            .grow(prefab, settings.policy.prewarm, Growth::Prewarm, store)
            .map_err(|reason| ledger.prefabs[prefab].no_room(reason))
    }
}

impl Ledger {
    /// Releases and destroys the objects of a prefab that is not dormant, once it knows that
    /// `settings` are good and have room.
    pub(crate) fn replace(
        &mut self,
        prefab: PrefabIndex,
        settings: Settings,
        store: &mut dyn Store,
        caller: Caller,
    ) -> Result<Replacement, PrefabError> {
        settings.policy.check(&settings.name)?;
        self.reserve_for_replacement(prefab, &settings, store)
            .map_err(|reason| self.prefabs[prefab].no_room(reason))?;

        self.release_all(Some(prefab), store, caller);
        self.unlist(prefab);
        // Cutting off a slot saves building an object only to fill it. The prewarm adds it again.
        let is_in_use = |&slot: &usize| self.slots.state(slot) != SlotState::Unloaded;
        let end = (0..self.slots.count()).rfind(is_in_use).map_or(0, |last| last + 1);
        self.cut_off(end);
        self.destroy_from(end, store);
        let outdated = self.destroy_leftovers_of(prefab, store);
        Ok(Replacement { prefab, settings, outdated })
    }

    fn reserve_for_replacement(
        &mut self,
        prefab: PrefabIndex,
        settings: &Settings,
        store: &mut dyn Store,
    ) -> Result<(), ReserveError> {
        self.start_unloading()?;
        self.use_tables(PrefabState::options_for(settings))?;
        let more = settings.policy.prewarm.saturating_sub(self.prefabs[prefab].free.usable());
        self.reserve(prefab, more, Growth::Prewarm, store).map(drop)
    }
}
