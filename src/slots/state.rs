//! The states of a slot. `docs/architecture.md` has the ways between them.

/// What a slot is doing. It is derived from the [`SlotTable`](super::SlotTable), and stored nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SlotState {
    /// Its generation is odd, and its live bit is set. In every other state the generation is even.
    Live,
    /// It is on a free list.
    Parked,
    /// A queue has it. Its generation is one past the handle that the queue gives out.
    Lent,
    /// It is suspended in a pool, or detached in an arena. Its generation is one past its handle's,
    /// and its free list counts it as taken.
    Held,
    /// It is at or above the ceiling, and is used only when its free list runs out.
    SetAside,
    /// It belongs to no prefab, and the next one to grow takes it.
    Unloaded,
    /// Its generations are used up.
    Retired,
    /// It is past the last slot. If it was cut off, its generation is still known.
    Absent,
}

impl SlotState {
    /// Whether some handle names the slot, or is going to. Such a slot cannot be moved or cut off.
    pub(crate) fn is_claimed(self) -> bool {
        matches!(self, Self::Live | Self::Lent | Self::Held)
    }

    /// Whether the slot has an object that waits for a spawn, and that no queue has claimed.
    pub(crate) fn is_waiting(self) -> bool {
        matches!(self, Self::Parked | Self::SetAside)
    }
}
