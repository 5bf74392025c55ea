//! A prefab's settings, the checks on them, and the causes for which they release an object.

use alloc::sync::Arc;

use crate::error::{PrefabError, ReserveError};
use crate::handle::MAX_SLOTS;

/// What a spawn does when its prefab is at its limit.
///
/// With the `serde` feature, it is written `reject` or `recycle_oldest`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum WhenFull {
    /// The spawn fails with [`SpawnError::Full`](crate::SpawnError::Full).
    #[default]
    Reject,
    /// The prefab's earliest spawned live object is released to make room.
    RecycleOldest,
}

/// A prefab's numbers as plain data, so that they can live in a file.
///
/// With the `serde` feature, a missing key takes its default and an unknown key is an error. That
/// holds under `#[serde(flatten)]` too, so put a flattened policy after any other flattened field. The
/// values are checked when a prefab is built or registered, and by
/// [`set_policy`](crate::Pool::set_policy).
///
/// # Examples
///
/// ```
/// # use spawnpool::{Policy, Prefab};
/// let mut policy = Policy::default();
/// policy.prewarm = 64;
/// let sparks = Prefab::new("spark", || 0).policy(policy).build()?;
/// assert_eq!(sparks.stats().parked, 64);
/// # Ok::<(), spawnpool::PrefabError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Policy {
    /// See [`Prefab::prewarm`](crate::Prefab::prewarm). The default is 0.
    pub prewarm: usize,
    /// See [`Prefab::grow_by`](crate::Prefab::grow_by). The default is 1.
    pub grow_by: usize,
    /// See [`Prefab::limit`](crate::Prefab::limit). The default is no limit.
    pub limit: Option<usize>,
    /// What happens at the limit. The default is to reject; recycling needs a limit.
    pub when_full: WhenFull,
    /// See [`Prefab::lifetime`](crate::Prefab::lifetime). The default is to live until released.
    pub lifetime: Option<u64>,
}

impl Default for Policy {
    fn default() -> Self {
        Self { prewarm: 0, grow_by: 1, limit: None, when_full: WhenFull::Reject, lifetime: None }
    }
}

impl Policy {
    pub(crate) fn most_live(&self) -> usize {
        self.limit.unwrap_or(usize::MAX)
    }

    /// Refuses settings that could never work, for the prefab called `name`.
    pub(crate) fn check(&self, name: &Arc<str>) -> Result<(), PrefabError> {
        self.check_rules(name)?;
        self.check_prewarm(name, 0, self.prewarm)?;
        if self.prewarm > MAX_SLOTS {
            let reason = ReserveError::TooManySlots { requested: self.prewarm };
            return Err(PrefabError::NoRoom { prefab: name.clone(), reason });
        }
        Ok(())
    }

    /// All of `check` that does not concern the prewarm.
    pub(crate) fn check_rules(&self, name: &Arc<str>) -> Result<(), PrefabError> {
        let prefab = name.clone();
        let largest = self.limit.unwrap_or(self.grow_by);
        if self.grow_by == 0 {
            Err(PrefabError::ZeroBatch { prefab })
        } else if self.recycles() && self.limit.is_none() {
            Err(PrefabError::RecycleWithoutLimit { prefab })
        } else if u32::try_from(largest).is_err() {
            let reason = ReserveError::TooManySlots { requested: largest };
            Err(PrefabError::NoRoom { prefab, reason })
        } else {
            Ok(())
        }
    }

    /// Refuses `count` objects beside `built` ones, if they would pass the limit.
    pub(crate) fn check_prewarm(
        &self,
        name: &Arc<str>,
        built: usize,
        count: usize,
    ) -> Result<(), PrefabError> {
        match self.limit {
            Some(limit) if count > limit.saturating_sub(built) => {
                let prewarm = built.saturating_add(count);
                Err(PrefabError::PrewarmAboveLimit { prefab: name.clone(), prewarm, limit })
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn recycles(&self) -> bool {
        self.when_full == WhenFull::RecycleOldest
    }
}

/// All of a prefab that does not depend on its type.
#[derive(Default)]
pub(crate) struct Settings {
    pub(crate) name: Arc<str>,
    pub(crate) policy: Policy,
    pub(crate) has_on_spawn: bool,
    pub(crate) has_on_release: bool,
    /// It has `on_release` or `on_destroy`.
    pub(crate) frees_resources: bool,
    pub(crate) keeps_age_order: bool,
}

/// Why an object was released.
///
/// With the `serde` feature, it is written `released`, `expired` or `recycled`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Cause {
    /// The program released it, or its `init` failed.
    Released,
    /// Its time ran out.
    Expired,
    /// It was the oldest or the lowest ranked, and made room under a limit.
    Recycled,
}
