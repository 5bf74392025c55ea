//! What the ledger keeps for one prefab.

use alloc::sync::Arc;
use core::mem;

use super::ages::AgeOrder;
use super::tables::Options;
use crate::error::{PrefabError, ReserveError};
use crate::handle::{RawHandle, long_hash_name};
use crate::policy::{Policy, Settings};
use crate::report::{ReportRow, Stats};
use crate::slots::{FreeList, SlotTable};

/// The most objects that have been live or suspended at once.
#[derive(Clone, Copy, Default)]
pub(super) struct Peak {
    count: usize,
    /// The last spawn to raise it, which may yet be aborted.
    raised_by: Option<RawHandle>,
}

impl Peak {
    pub(super) const fn of(count: usize) -> Self {
        Self { count, raised_by: None }
    }

    pub(super) fn get(self) -> usize {
        self.count
    }

    pub(super) fn note_spawn(&mut self, live: usize, handle: RawHandle) {
        if live > self.count {
            *self = Self { count: live, raised_by: Some(handle) };
        }
    }

    pub(super) fn note_abort(&mut self, handle: RawHandle) {
        if self.raised_by.take() == Some(handle) {
            self.count -= 1;
        }
    }
}

/// The statistics that only ever add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(crate) struct Counters {
    pub(crate) grown: u64,
    pub(crate) destroyed: u64,
    pub(crate) recycled: u64,
    pub(crate) rejected: u64,
}

/// Adds to a counter, which a save may have set to anything.
pub(super) fn count(counter: &mut u64, more: usize) {
    *counter = counter.saturating_add(more as u64);
}

/// A prefab's settings and its share of the slots.
#[derive(Default)]
pub(crate) struct PrefabState {
    name: Arc<str>,
    name_hash: u64,
    /// A hash of the pool's name and the prefab's, by which a foreign `PrefabId` is told.
    tag: u32,
    /// Its place in the order of registration, or `None` if it is dormant.
    pub(super) place: Option<u32>,
    /// Whether that place has ever been the first, for [`may_have_had`](super::Prefabs::may_have_had).
    pub(super) has_been_first: bool,
    /// When it was last registered, among the prefabs of a multi-pool.
    pub(super) registered_at: usize,
    policy: Policy,
    registered_policy: Policy,
    /// Whether `policy` was set in play, and so is state.
    is_tuned: bool,
    /// How often its recipe was replaced in the game. This is state: a save has it, and a load sets it.
    pub(super) replacements: u32,
    /// How often it was replaced in this pool. A load can lower `replacements`, but brings no recipe back.
    /// So only this says whether a checkpoint in memory has objects of an earlier recipe.
    edition: u32,
    options: Options,
    peak: Peak,
    /// At most the lower of the peak and the limit, so that a spawn below it need test neither.
    safe_count: usize,
    pub(super) free: FreeList,
    /// While loans are being ended, the slots that they have put on top of `free`. Otherwise 0.
    pub(super) given_back: usize,
    /// Its objects that are held. Its free list counts them as taken, and so its limit does too.
    pub(super) suspended: usize,
    /// Empty unless it has `Options::AGE_ORDER`.
    pub(super) by_age: AgeOrder,
    pub(super) counters: Counters,
}

impl PrefabState {
    pub(super) fn new(settings: Settings, tag: u32, options: Options) -> Self {
        let name = settings.name.clone();
        let mut state =
            Self { name_hash: long_hash_name(0, &name), name, tag, options, ..Self::default() };
        state.set_settings(&settings);
        state
    }

    /// The same settings, with no objects and no history.
    pub(super) fn emptied(&self) -> Self {
        let mut emptied = Self { name: self.name.clone(), free: FreeList::new(), ..*self };
        emptied.take_state(&Self::default(), self.policy_in_play());
        emptied
    }

    pub(crate) fn name(&self) -> &Arc<str> {
        &self.name
    }

    pub(crate) fn name_hash(&self) -> u64 {
        self.name_hash
    }

    pub(crate) fn tag(&self) -> u32 {
        self.tag
    }

    pub(crate) fn policy(&self) -> &Policy {
        &self.policy
    }

    pub(super) fn registered_policy(&self) -> &Policy {
        &self.registered_policy
    }

    pub(crate) fn policy_in_play(&self) -> Option<Policy> {
        self.is_tuned.then_some(self.policy)
    }

    pub(super) fn options(&self) -> Options {
        self.options
    }

    pub(crate) fn registered_at(&self) -> usize {
        self.registered_at
    }

    pub(super) fn live(&self) -> usize {
        self.free.taken() - self.suspended
    }

    pub(crate) fn stats(&self) -> Stats {
        let Counters { grown, destroyed, recycled, rejected } = self.counters;
        Stats {
            live: self.live(),
            suspended: self.suspended,
            parked: self.free.slot_count() - self.free.taken() - self.free.retired(),
            peak: self.peak(),
            retired: self.free.retired(),
            built: destroyed.saturating_add(self.free.slot_count() as u64),
            grown,
            destroyed,
            recycled,
            rejected,
        }
    }

    pub(crate) fn report_row(&self) -> ReportRow {
        ReportRow { prefab: self.name.clone(), policy: self.policy, stats: self.stats() }
    }

    pub(crate) fn no_room(&self, reason: ReserveError) -> PrefabError {
        PrefabError::NoRoom { prefab: self.name.clone(), reason }
    }

    pub(super) fn peak(&self) -> usize {
        self.peak.get()
    }

    pub(crate) fn is_full(&self) -> bool {
        self.free.taken() >= self.policy.most_live()
    }

    /// The slot that a spawn would have to recycle.
    #[inline]
    pub(crate) fn next_to_recycle(&self) -> Option<usize> {
        self.by_age.oldest().filter(|_| self.is_full() && self.policy.recycles())
    }

    /// Whether a spawn would be rejected.
    #[inline]
    pub(crate) fn refuses(&self) -> bool {
        self.is_full() && self.next_to_recycle().is_none()
    }

    /// The parked objects that its prewarm size calls for.
    pub(super) fn parked_to_keep(&self) -> usize {
        self.policy.prewarm.saturating_sub(self.free.taken())
    }

    /// The objects that it may still build. A save can bring more than its limit, if some are parked.
    pub(super) fn headroom(&self) -> usize {
        self.policy.most_live().saturating_sub(self.free.usable())
    }

    /// The options that `policy` calls for.
    pub(super) fn options_of(policy: &Policy) -> Options {
        (Options::LIFETIME | Options::DEADLINES).when(policy.lifetime.is_some())
            | Options::AGE_ORDER.when(policy.recycles())
    }

    /// The options that `settings` call for.
    pub(super) fn options_for(settings: &Settings) -> Options {
        let Settings { policy, has_on_spawn, has_on_release, keeps_age_order, .. } = *settings;
        Self::options_of(&policy)
            | Options::SPAWN_HOOK.when(has_on_spawn)
            | Options::RELEASE_HOOK.when(has_on_release)
            | (Options::AGE_ORDER | Options::ALWAYS_AGE_ORDER).when(keeps_age_order)
    }

    /// The tables that `settings` call for, beside those of their options.
    pub(super) fn more_tables_for(settings: &Settings) -> Options {
        Options::ORIGINALS.when(settings.frees_resources)
    }

    /// For a prefab that has no live or suspended object.
    pub(super) fn set_settings(&mut self, settings: &Settings) {
        self.turn_off(Options::SPAWN_HOOK | Options::RELEASE_HOOK | Options::ALWAYS_AGE_ORDER);
        self.turn_on(Self::options_for(settings));
        self.registered_policy = settings.policy;
        self.set_policy(None);
    }

    /// Takes a policy that was set in play, or else the registered one. Its tables must be ready.
    pub(super) fn set_policy(&mut self, in_play: Option<Policy>) {
        let policy = in_play.unwrap_or(self.registered_policy);
        self.is_tuned = in_play.is_some();
        self.policy = policy;
        self.safe_count = 0;
        self.turn_off(Options::LIFETIME | Options::AGE_ORDER);
        self.turn_on(Self::options_of(&policy));
        self.turn_on(Options::AGE_ORDER.when(self.options.has(Options::ALWAYS_AGE_ORDER)));
        if !self.options.has(Options::AGE_ORDER) {
            self.by_age = AgeOrder::default();
        }
    }

    pub(super) fn turn_on(&mut self, options: Options) {
        self.options = self.options | options;
    }

    fn turn_off(&mut self, options: Options) {
        self.options = self.options.without(options);
    }

    /// Makes the next free slot live, if there is one and the limit allows it.
    #[inline(always)]
    pub(super) fn spawn(&mut self, slots: &mut SlotTable) -> Option<RawHandle> {
        let slot = self.free.peek()?;
        if self.free.taken() >= self.safe_count {
            if self.is_full() {
                return None;
            }
            self.safe_count = self.free.taken() + 1;
            self.peak.note_spawn(self.safe_count, slots.handle(slot));
        }
        self.free.pop_known();
        Some(slots.occupy(slot))
    }

    /// Takes a spawn that failed out of the peak.
    pub(super) fn note_abort(&mut self, handle: RawHandle) {
        self.peak.note_abort(handle);
        self.safe_count = 0;
    }

    pub(super) fn set_peak(&mut self, peak: usize) {
        self.peak = Peak::of(peak);
        self.safe_count = 0;
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        *self = Self { name: source.name.clone(), free: mem::take(&mut self.free), ..*source };
        self.free.copy_from(&source.free);
    }

    /// Takes the state of `past` and that `policy`, and keeps its own settings. If only this one
    /// keeps age order, its list is left empty.
    pub(super) fn take_state(&mut self, past: &Self, policy: Option<Policy>) {
        self.set_policy(policy);
        self.set_peak(past.peak());
        self.replacements = past.replacements;
        self.counters = past.counters;
        self.suspended = past.suspended;
        self.free.copy_from(&past.free);
        self.by_age =
            if self.options.has(Options::AGE_ORDER) { past.by_age } else { AgeOrder::default() };
    }

    pub(super) fn note_replacement(&mut self) {
        self.replacements = self.replacements.saturating_add(1);
        self.edition = self.edition.saturating_add(1);
    }

    /// Makes this the same prefab as the dormant one whose place it takes.
    pub(super) fn take_identity_of(&mut self, dormant: &Self) {
        self.name = dormant.name.clone();
        self.edition = dormant.edition;
        self.has_been_first = dormant.has_been_first;
    }

    /// Whether both come from one registration, and so are not just prefabs of one name. A registration
    /// allocates the name, and only its pool's copies and checkpoints share that string.
    #[inline]
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.name, &other.name)
    }

    /// Whether its recipe is later than the one that built the objects of `past`.
    pub(super) fn was_replaced_since(&self, past: &Self) -> bool {
        if self.is_same_as(past) {
            self.edition > past.edition
        } else {
            // An edition means nothing in another pool, and a save has none.
            self.edition > 0 && self.replacements > past.replacements
        }
    }

    /// Whether a save would have the same for both, but for which slots are in use.
    pub(super) fn has_state_of(&self, other: &Self) -> bool {
        self.name == other.name
            && self.stats() == other.stats()
            && self.free.free() == other.free.free()
            && self.policy_in_play() == other.policy_in_play()
            && self.replacements == other.replacements
    }
}
