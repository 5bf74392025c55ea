//! Handles: a slot index and the generation that the slot had when the handle was issued.

mod double;
mod key;

use core::any::TypeId;
use core::fmt;
use core::marker::PhantomData;
use core::num::NonZeroU32;

use crate::support::by_key::equal_by;

/// Index `u32::MAX` is the null handle's, and the one before it would be slotmap's null key.
pub(crate) const MAX_SLOTS: usize = u32::MAX as usize - 1;

/// A handle without its type, so that the slot table need not be generic over it.
///
/// The generation is always odd, and a slot's is odd only while it is live. One comparison
/// therefore proves both that the slot is live and that it holds the same object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RawHandle {
    index: u32,
    generation: NonZeroU32,
}

impl RawHandle {
    pub(crate) const NULL: Self = Self { index: u32::MAX, generation: NonZeroU32::MIN };

    #[inline]
    pub(crate) fn new(index: usize, generation: u32) -> Self {
        Self { index: index as u32, generation: NonZeroU32::MIN | generation }
    }

    #[inline]
    pub(crate) const fn index(self) -> usize {
        self.index as usize
    }

    #[inline]
    pub(crate) const fn generation(self) -> u32 {
        self.generation.get()
    }

    #[inline]
    pub(crate) const fn is_null(self) -> bool {
        self.index == Self::NULL.index
    }

    #[inline]
    pub(crate) const fn typed<T>(self) -> Handle<T> {
        Handle { raw: self, archetype: PhantomData }
    }

    /// The handle of these parts, if there is one.
    #[inline]
    pub(crate) fn checked(index: u32, generation: u32) -> Option<Self> {
        let raw = Self::new(index as usize, generation);
        let canonical = if raw.is_null() { Self::NULL } else { raw };
        (canonical.generation() == generation).then_some(raw)
    }
}

/// `3v17` is slot 3 at generation 17. Saves hold this text, so it cannot change.
impl fmt::Display for RawHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_null() {
            f.write_str("null")
        } else {
            write!(f, "{}v{}", self.index, self.generation)
        }
    }
}

/// Names one `T` in an [`Arena`](crate::Arena) or a [`Pool`](crate::Pool), from its spawn to its
/// release. After that the handle is *stale*, and every look-up refuses it.
///
/// A handle is eight bytes, and so is an `Option` of one. It is `Copy`, `Send`, `Sync`, `Ord` and
/// `Hash` whatever `T` is. It is ordered by slot and then by generation, with null last. It keys a
/// [`SideTable`](crate::SideTable), and is a [`slotmap::Key`] too.
///
/// # Handles from elsewhere
///
/// A container's generations start at a hash of its name, so it refuses a handle from a
/// container of another name. That check fails about once in 2³¹ times. Containers of the same name
/// accept each other's handles, as a copy or a loaded save must. All unnamed arenas have the same
/// name, and so have all pools made by [`Pool::with_capacity`](crate::Pool::with_capacity).
///
/// A handle of another type does not compile:
///
/// ```compile_fail,E0308
/// # use spawnpool::Arena;
/// let (mut names, scores) = (Arena::<&str>::new(), Arena::<u32>::new());
/// let name = names.insert("orc");
/// scores.get(name);
/// ```
///
/// # Examples
///
/// ```
/// # use spawnpool::{Arena, SideTable};
/// let mut enemies = Arena::new();
/// let orc = enemies.insert("orc");
///
/// let mut sprites = SideTable::new();
/// sprites.insert(orc, "orc.png")?;
/// assert_eq!(sprites[orc], "orc.png");
/// # Ok::<(), &str>(())
/// ```
#[doc(alias = "Key", alias = "DefaultKey", alias = "Index")]
#[repr(transparent)]
pub struct Handle<T> {
    pub(crate) raw: RawHandle,
    archetype: PhantomData<fn() -> T>,
}

impl<T> Handle<T> {
    /// The handle that no container issues or accepts. It is also the `Default`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Arena, Handle};
    /// assert_eq!(Arena::<u32>::new().get(Handle::NULL), None);
    /// ```
    pub const NULL: Self = RawHandle::NULL.typed();

    /// Whether this is [`NULL`](Self::NULL). Only its container knows whether a handle is live.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Handle;
    /// assert!(Handle::<u32>::default().is_null());
    /// ```
    #[inline]
    #[must_use]
    pub const fn is_null(self) -> bool {
        self.raw.is_null()
    }

    /// The object's slot, for indexing side arrays of your own.
    ///
    /// Slots count from 0, and no two live objects of a container share one. A later object may
    /// reuse it. The null handle's index is `u32::MAX`.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Arena;
    /// let mut arena = Arena::new();
    /// assert_eq!([arena.insert('a').index(), arena.insert('b').index()], [0, 1]);
    /// ```
    #[inline]
    #[must_use]
    pub const fn index(self) -> usize {
        self.raw.index()
    }

    /// Tells the objects of one slot apart. It is odd, starts at a hash of the container's name,
    /// and goes up by two, wrapping, at each reuse.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Arena;
    /// let mut arena = Arena::new();
    /// let first = arena.insert('a');
    /// arena.clear();
    /// assert_eq!(arena.insert('b').generation(), first.generation().wrapping_add(2));
    /// ```
    #[inline]
    #[must_use]
    pub const fn generation(self) -> u32 {
        self.raw.generation()
    }

    /// The same slot and generation as a handle of a `U`, for containers of one name that share
    /// their keys. Any other container [refuses](crate::HandleError::Foreign) it.
    ///
    /// Cost: none.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Arena;
    /// let (mut nodes, mut parents) = (Arena::named("node"), Arena::named("node"));
    /// let node = nodes.insert("root");
    /// parents.insert_at(node.cast(), None::<u32>)?;
    /// assert_eq!(parents[node.cast()], None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    #[must_use]
    pub const fn cast<U>(self) -> Handle<U> {
        self.raw.typed()
    }

    /// Packs the handle for a user-data field: the generation in the high half, the index in the
    /// low half. The result is never 0.
    ///
    /// **Keep all 64 bits.** A double, as in JavaScript or LuaJIT, rounds off the index, and the
    /// result can reach another live object: use [`to_f64`](Self::to_f64). For half of all names the
    /// bits are above `i64::MAX`, so a checked conversion to `i64` fails. `as i64` and back is exact.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Arena, Handle};
    /// let handle = Arena::new().insert('a');
    /// assert_eq!(Handle::from_bits(handle.to_bits()), Some(handle));
    /// ```
    #[inline]
    #[must_use]
    #[doc(alias = "as_ffi")]
    pub const fn to_bits(self) -> u64 {
        ((self.generation() as u64) << 32) + self.index() as u64
    }

    /// Unpacks [`to_bits`](Self::to_bits). Returns `None` for bits that no handle has, such as 0.
    ///
    /// Any bits are safe to try: a handle reaches a live object or nothing.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::Handle;
    /// assert_eq!(Handle::<u32>::from_bits(0), None);
    /// ```
    #[inline]
    #[must_use]
    #[doc(alias = "from_ffi")]
    pub fn from_bits(bits: u64) -> Option<Self> {
        RawHandle::checked(bits as u32, (bits >> 32) as u32).map(RawHandle::typed)
    }
}

equal_by!(Handle, |handle: &Self| handle.raw);

impl<T> Default for Handle<T> {
    fn default() -> Self {
        Self::NULL
    }
}

/// Shows the slot and the generation, as in `Handle(3v17)`, or `Handle(null)`.
impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle({})", self.raw)
    }
}

/// Shows the slot and the generation, as in `3v17`, or `null`.
impl<T> fmt::Display for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw.fmt(f)
    }
}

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
    pub(crate) raw: RawHandle,
    pub(crate) archetype: TypeId,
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
