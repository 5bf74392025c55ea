//! Handles: a slot index and the generation that the slot had when the handle was issued.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::num::NonZeroU32;

use slotmap::KeyData;

/// A handle without its type, so that the slot table need not be generic over it.
///
/// The generation is always odd, and a slot's is odd only while it is live. One comparison
/// therefore proves both that the slot is live and that it holds the same object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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

    #[inline]
    const fn to_bits(self) -> u64 {
        ((self.generation() as u64) << 32) + self.index as u64
    }

    #[inline]
    fn from_bits(bits: u64) -> Self {
        Self::new(bits as u32 as usize, (bits >> 32) as u32)
    }
}

impl Hash for RawHandle {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.to_bits());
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
/// release. After that the handle is *stale*, and is refused for good.
///
/// A handle is eight bytes, and so is an `Option` of one. It is `Copy`, `Send`, `Sync`, `Ord` and
/// `Hash` whatever `T` is. It is also a [`slotmap::Key`], so it can key a
/// [`SecondaryMap`](crate::SecondaryMap).
///
/// # Handles from elsewhere
///
/// A container's generations start at a hash of its name, so it refuses a handle from a
/// differently named one, with a chance of about 1 in 2³¹ of missing it. Containers of the same
/// name are twins and accept each other's handles, as a copy or a loaded save must. All unnamed
/// arenas are twins, and so are all pools made by [`Pool::with_capacity`](crate::Pool::with_capacity).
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
/// # use spawnpool::{Arena, SecondaryMap};
/// let mut enemies = Arena::new();
/// let orc = enemies.insert("orc");
///
/// let mut sprites = SecondaryMap::new();
/// sprites.insert(orc, "orc.png");
/// assert_eq!(sprites[orc], "orc.png");
/// ```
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

    /// Packs the handle for a user-data field: the generation in the high half, the index in the
    /// low half. The result is never 0, and does not fit an `f64`.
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
    pub const fn to_bits(self) -> u64 {
        self.raw.to_bits()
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
    pub fn from_bits(bits: u64) -> Option<Self> {
        let raw = RawHandle::from_bits(bits);
        let canonical = if raw.is_null() { RawHandle::NULL } else { raw };
        (canonical.to_bits() == bits).then_some(raw.typed())
    }
}

/// Implements the traits of a plain value for a `$name<T>` that holds no `T`. Deriving them would
/// demand them of `T` too.
macro_rules! value_traits {
    ($name:ident . $field:ident) => {
        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                self.$field == other.$field
            }
        }

        impl<T> Eq for $name<T> {}

        impl<T> PartialOrd for $name<T> {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl<T> Ord for $name<T> {
            fn cmp(&self, other: &Self) -> Ordering {
                self.$field.cmp(&other.$field)
            }
        }

        impl<T> Hash for $name<T> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.$field.hash(state);
            }
        }
    };
}
pub(crate) use value_traits;

value_traits!(Handle.raw);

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

impl<T> From<KeyData> for Handle<T> {
    fn from(key: KeyData) -> Self {
        RawHandle::from_bits(key.as_ffi()).typed()
    }
}

// SAFETY: `Key` asks that a key behave exactly as its `KeyData`. Both hold an index and an odd
// generation, so the conversions lose nothing. They have the same null, and they compare, order
// and hash alike, which `handles_behave_as_their_key_data` tests.
#[allow(unsafe_code)]
unsafe impl<T> slotmap::Key for Handle<T> {
    fn data(&self) -> KeyData {
        KeyData::from_ffi(self.to_bits())
    }
}
