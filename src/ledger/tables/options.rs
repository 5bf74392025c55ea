//! The optional work of a prefab's spawns and releases.

use core::ops::BitOr;

/// A set in one word, so that a prefab with no options tests for all of them at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Options(u16);

impl Options {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const SPAWN_HOOK: Self = Self(1);
    pub(crate) const RELEASE_HOOK: Self = Self(2);
    pub(crate) const AGE_ORDER: Self = Self(4);
    /// Each spawn gets a deadline.
    pub(crate) const LIFETIME: Self = Self(8);
    /// An object may have a deadline.
    pub(crate) const DEADLINES: Self = Self(16);
    /// The pool has other prefabs.
    pub(crate) const SHARED: Self = Self(32);
    pub(crate) const EVENTS: Self = Self(64);
    /// A visit may be running. The first spawn to find that none is takes this away.
    pub(crate) const VISITED: Self = Self(128);
    /// The slots may have a ceiling. The first release to find that they have none takes this away.
    pub(crate) const SHRUNK: Self = Self(256);
    /// Age order was asked for, and so stays whatever the policy.
    pub(crate) const ALWAYS_AGE_ORDER: Self = Self(512);
    /// A slot may be unloaded. It concerns no spawn or release, so no prefab has it.
    pub(crate) const UNLOADED: Self = Self(1024);
    /// `spawn_at` has been called. No prefab has it either.
    pub(crate) const MIRROR: Self = Self(2048);

    /// Whether any of `options` is in the set.
    #[inline(always)]
    pub(crate) fn has(self, options: Self) -> bool {
        self.0 & options.0 != 0
    }

    #[inline(always)]
    pub(crate) fn without(self, options: Self) -> Self {
        Self(self.0 & !options.0)
    }

    #[inline]
    pub(crate) fn only(self, options: Self) -> Self {
        Self(self.0 & options.0)
    }

    #[inline]
    pub(crate) fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Options {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
