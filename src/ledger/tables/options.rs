//! The optional work of a prefab's spawns and releases.

use core::ops::BitOr;

/// A set in one word, so that a prefab with no options tests for all of them at once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Options {
    bits: u16,
}

impl Options {
    pub(crate) const NONE: Self = Self { bits: 0 };
    pub(crate) const ALL: Self = Self { bits: u16::MAX };
    pub(crate) const SPAWN_HOOK: Self = Self { bits: 1 };
    pub(crate) const RELEASE_HOOK: Self = Self { bits: 2 };
    pub(crate) const AGE_ORDER: Self = Self { bits: 4 };
    /// Each spawn gets a deadline.
    pub(crate) const LIFETIME: Self = Self { bits: 8 };
    /// An object may have a deadline. This and the next three are common to a pool's prefabs.
    pub(crate) const DEADLINES: Self = Self { bits: 16 };
    /// The pool has other prefabs.
    pub(crate) const SHARED: Self = Self { bits: 32 };
    pub(crate) const EVENTS: Self = Self { bits: 64 };
    /// A visit may be running. The first spawn to find that none is takes this away.
    pub(crate) const VISITED: Self = Self { bits: 128 };
    /// Some hook must tell original objects from copies. It concerns no spawn or release, so no prefab has it.
    pub(crate) const ORIGINALS: Self = Self { bits: 256 };
    /// Age order was asked for, and so stays whatever the policy.
    pub(crate) const ALWAYS_AGE_ORDER: Self = Self { bits: 512 };
    /// A slot may be unloaded. It concerns no spawn or release, so no prefab has it.
    pub(crate) const UNLOADED: Self = Self { bits: 1024 };
    /// `spawn_at` or a queue has had to find a slot in its free list. No prefab has it either.
    pub(crate) const POSITIONS: Self = Self { bits: 2048 };
    /// The lines that spawn and release are recorded.
    pub(crate) const CALLERS: Self = Self { bits: 4096 };

    /// Whether any of `options` is in the set.
    #[inline]
    pub(crate) fn has(self, options: Self) -> bool {
        self.bits & options.bits != 0
    }

    pub(crate) const fn with(self, options: Self) -> Self {
        Self { bits: self.bits | options.bits }
    }

    #[inline]
    pub(crate) const fn without(self, options: Self) -> Self {
        Self { bits: self.bits & !options.bits }
    }

    #[inline]
    pub(crate) fn only(self, options: Self) -> Self {
        Self { bits: self.bits & options.bits }
    }

    #[inline]
    pub(crate) fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Options {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self { bits: self.bits | other.bits }
    }
}
