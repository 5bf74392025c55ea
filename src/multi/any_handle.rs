//! Handles for code that does not know their type.

use core::any::TypeId;
use core::fmt;

use crate::handle::{Handle, RawHandle};

/// A [`Handle`] of any type, which it remembers at run time.
///
/// It is 24 bytes. A type has no identity across builds, so save its [bits](Self::to_bits) instead.
///
/// # Examples
///
/// ```
/// # use spawnpool::{AnyHandle, MultiPool, Prefab};
/// let mut pools = MultiPool::new();
/// let coin = pools.register(Prefab::new("coin", || 5_u32))?;
///
/// let out_of_bounds: AnyHandle = pools.spawn(coin, |_| {})?.into();
/// pools.release_any(out_of_bounds)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AnyHandle {
    pub(super) raw: RawHandle,
    pub(super) archetype: TypeId,
}

impl AnyHandle {
    /// Whether this is a handle of a `T`, live or not.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{AnyHandle, Handle};
    /// assert!(AnyHandle::from(Handle::<u32>::NULL).is::<u32>());
    /// ```
    #[must_use]
    pub fn is<T: 'static>(self) -> bool {
        self.archetype == TypeId::of::<T>()
    }

    /// The typed handle, if this is a handle of a `T`.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{AnyHandle, Handle};
    /// let any = AnyHandle::from(Handle::<u32>::NULL);
    /// assert_eq!(any.downcast::<u32>(), Some(Handle::NULL));
    /// assert_eq!(any.downcast::<String>(), None);
    /// ```
    #[must_use]
    pub fn downcast<T: 'static>(self) -> Option<Handle<T>> {
        self.is::<T>().then_some(self.raw.typed())
    }

    /// [`Handle::to_bits`] of the typed handle. The bits hold nothing of the type, so they last
    /// through a save and a later build. [`resolve`](crate::MultiPool::resolve) takes them back.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// let handle = spawnpool::Arena::new().insert('a');
    /// assert_eq!(spawnpool::AnyHandle::from(handle).to_bits(), handle.to_bits());
    /// ```
    #[must_use]
    pub const fn to_bits(self) -> u64 {
        self.raw.typed::<()>().to_bits()
    }
}

impl<T: 'static> From<Handle<T>> for AnyHandle {
    fn from(handle: Handle<T>) -> Self {
        Self { raw: handle.raw, archetype: TypeId::of::<T>() }
    }
}

impl fmt::Debug for AnyHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AnyHandle({})", self.raw)
    }
}
