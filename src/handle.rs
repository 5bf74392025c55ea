//! Handles: a slot index and the generation that the slot had when the handle was issued.

use core::any::TypeId;
use core::fmt;
use core::marker::PhantomData;
use core::num::NonZeroU32;

use slotmap::{Key, KeyData};

use crate::support::{equal_by, ordered_by};

/// Index `u32::MAX` is the null handle's, and the one before it would be slotmap's null key.
pub(crate) const MAX_SLOTS: usize = u32::MAX as usize - 1;

/// A handle without its type, so that the slot table need not be generic over it.
///
/// The generation is always odd, and a slot's is odd only while it is live. One comparison
/// therefore proves both that the slot is live and that it holds the same object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RawHandle {
    index: u32,
    generation: NonZeroU32,
}

impl RawHandle {
    pub(crate) const NULL: Self = Self { index: u32::MAX, generation: NonZeroU32::MIN };

    pub(crate) fn new(index: usize, generation: u32) -> Self {
        Self { index: index as u32, generation: NonZeroU32::MIN | generation }
    }

    pub(crate) const fn index(self) -> usize {
        self.index as usize
    }

    pub(crate) const fn generation(self) -> u32 {
        self.generation.get()
    }

    pub(crate) const fn is_null(self) -> bool {
        self.index == Self::NULL.index
    }

    pub(crate) const fn typed<T>(self) -> Handle<T> {
        Handle { raw: self, archetype: PhantomData }
    }

    /// The handle of these parts, if there is one.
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
/// [`SHORT_HANDLES`] gives up this check for smaller handles.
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
    #[must_use]
    pub const fn generation(self) -> u32 {
        self.raw.generation()
    }

    /// The same slot and generation as a handle of a `U`, for an arena that was [mapped](crate::Arena::map),
    /// or another container of the same name. Any other [refuses](crate::HandleError::Foreign) it.
    ///
    /// Cost: none.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut words = spawnpool::Arena::new();
    /// let word = words.insert("root");
    /// let lengths = words.map(|_, word| word.len());
    /// assert_eq!(lengths[word.cast()], 4);
    /// ```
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
/// Handles are ordered by slot, and then by generation. The type decides only between equal bits, and
/// that order can differ between builds.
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
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

/// Shows what its [`Handle`] shows, and not the type.
impl fmt::Display for AnyHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw.fmt(f)
    }
}

/// A handle as a double, for scripts. There are two forms, which bit 21 tells apart.
///
/// ```text
///         bit 52 .. 32   31 .. 22       21   20 .. 0
/// first   index          generation     0    generation
/// second  generation .................. 1    index
/// ```
///
/// In the first, the generation has its bits reversed, and lacks the one that is always set. So
/// rounding changes it by far more than its slot has been used, and cannot reach a neighbour.
const INDEX_BITS: u32 = 21;
/// Set in the second form, where it is the generation's lowest bit. Any number of that form is read, but
/// it is written only for the handle that would be 0 in the first.
const MARK: u64 = 1 << INDEX_BITS;

impl<T> Handle<T> {
    /// Packs the handle for a script whose numbers are doubles: a whole number from 1 to below 2⁵³.
    ///
    /// Returns `None` for a slot from 2²¹ (2,097,152) up, and for [`NULL`](Self::NULL).
    ///
    /// In the first 23,000 slots it has at most 14 digits, which is all that LuaJIT's `tostring` keeps.
    /// Beyond those, write it with `string.format("%.0f", handle)`: a rounded number is refused, as a
    /// handle from another container is.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Arena, Handle};
    /// let handle = Arena::new().insert('a');
    /// let text = handle.to_f64().unwrap().to_string();
    /// assert_eq!(Handle::from_f64(text.parse().unwrap()), Some(handle));
    /// ```
    #[must_use]
    pub fn to_f64(self) -> Option<f64> {
        let index = self.index() as u64;
        let reversed = u64::from((self.generation() - 1).reverse_bits());
        let number = (index << 32) + reversed / MARK * 2 * MARK + reversed % MARK;
        // JavaScript takes 0 for false, so the handle that it would be is written in the other form.
        (index < MARK).then_some(if number == 0 { MARK } else { number } as f64)
    }

    /// Unpacks [`to_f64`](Self::to_f64), of this release or an earlier one. Returns `None` for any
    /// number that none of them gives, such as 0, a fraction or NaN.
    ///
    /// Cost: O(1).
    ///
    /// # Examples
    ///
    /// ```
    /// assert_eq!(spawnpool::Handle::<u32>::from_f64(0.5), None);
    /// ```
    #[must_use]
    pub fn from_f64(number: f64) -> Option<Self> {
        let whole = number as u64;
        let (index, generation) = if whole & MARK == 0 {
            let reversed = whole % (1 << 32) / (2 * MARK) * MARK + whole % MARK;
            (whole >> 32, (reversed as u32).reverse_bits())
        } else {
            (whole % MARK, (whole >> INDEX_BITS) as u32)
        };
        let is_handle = whole as f64 == number && (1..1 << f64::MANTISSA_DIGITS).contains(&whole);
        is_handle.then(|| RawHandle::new(index as usize, generation).typed())
    }
}

const NULL: u32 = u32::MAX;

/// slotmap keeps index 0 for itself, so its indices are ours plus one. Null stays null, and the one
/// index that this leaves over, which no container issues, takes the 0.
#[inline]
const fn to_key_index(index: u32) -> u32 {
    if index == NULL { NULL } else { (index + 1) % NULL }
}

#[inline]
const fn from_key_index(index: u32) -> u32 {
    match index {
        NULL => NULL,
        0 => NULL - 1,
        _ => index - 1,
    }
}

// slotmap does not promise the layout of its bits. Its versions are odd, so the one bit that it
// ignores shows where the version starts: there must be 32 bits of index below it.
const _: () = {
    const ZERO: KeyData = KeyData::from_ffi(0);
    let mut bit = 0;
    while bit < u64::BITS {
        let is_ignored = matches!(KeyData::from_ffi(1 << bit), ZERO);
        assert!(is_ignored == (bit == 32), "this slotmap has another layout for `KeyData`");
        bit += 1;
    }
};

impl<T> From<KeyData> for Handle<T> {
    #[inline]
    fn from(key: KeyData) -> Self {
        let bits = key.as_ffi();
        RawHandle::new(from_key_index(bits as u32) as usize, (bits >> 32) as u32).typed()
    }
}

// SAFETY: `Key` asks that a key behave exactly as its `KeyData`. The conversions are one to one and
// keep null, and order and hash go through them. `handles_behave_as_their_key_data` tests this.
#[allow(unsafe_code)]
unsafe impl<T> Key for Handle<T> {
    #[inline]
    fn data(&self) -> KeyData {
        let index = to_key_index(self.index() as u32);
        KeyData::from_ffi((u64::from(self.generation()) << 32) + u64::from(index))
    }
}

ordered_by!(Handle, Self::data);

/// The steps from a slot's first generation to its last: two for each of its 2³⁰ uses.
pub(crate) const LIFESPAN: u32 = 1 << 31;

/// Whether a slot had generation `first` before it had `second`.
pub(crate) fn is_older(first: u32, second: u32) -> bool {
    first.wrapping_sub(second) >= LIFESPAN
}

/// Where a slot's generation starts, and where it ends.
///
/// ```text
/// origin      +1     +2       +3     ...   +2³¹−1     +2³¹
/// never used  live   parked   live         last use   retired
/// ```
///
/// The sums wrap. Any two generations of a slot's handles are less than 2³¹ apart, which is what
/// a side table needs in order to tell the newer one.

#[derive(Clone, Copy)]
pub(crate) struct Origin {
    /// Kept instead of the start, since every release compares with it.
    retired: u32,
}

impl Origin {
    pub(crate) const fn new(first: u32) -> Self {
        Self { retired: (first & !1).wrapping_add(LIFESPAN) }
    }

    pub(crate) const fn of_name(name: &str) -> Self {
        // A `const fn` cannot use `==` on text.
        const SHORT: &[u8] = SHORT_HANDLES.as_bytes();
        Self::new(if matches!(name.as_bytes(), SHORT) { 0 } else { hash_name(0, name) })
    }

    /// That of a pool called `name`, in a multi-pool whose own name hashes to `seed`.
    pub(crate) fn in_multi_pool(seed: u32, name: &str) -> Self {
        match seed {
            0 => Self::of_name(name),
            SHORT_SEED => Self::new(0),
            _ => Self::new(hash_name(seed, name)),
        }
    }

    pub(crate) const fn first(self) -> u32 {
        self.retired.wrapping_sub(LIFESPAN)
    }

    pub(crate) const fn retired(self) -> u32 {
        self.retired
    }

    /// The spawns and releases that it takes to reach `generation`.
    pub(crate) const fn steps_to(self, generation: u32) -> u32 {
        generation.wrapping_sub(self.first())
    }
}

/// The name under which generations start at 1. Give it to [`Arena::named`](crate::Arena::named) or to
/// any `restart`. A handle then takes two to four bytes in a format such as postcard, in place of six
/// or seven. Saves and checkpoints keep the name.
///
/// Containers of this name accept each other's handles, and those from before a restart, as slotmaps
/// do. So [tell a server's runs apart](crate::manual::networking#reconnecting) in your packets.
/// [`MultiPool::resolve`](crate::MultiPool::resolve) gives `None` for bits that two pools have issued,
/// which under this name is common. After a load, a [`Skip`](crate::Skip) pool still refuses its old
/// handles, so its new ones are long until the next restart.
///
/// # Examples
///
/// ```
/// let mut pool = spawnpool::Pool::<u32>::with_capacity(8);
/// pool.restart(spawnpool::SHORT_HANDLES);
/// assert_eq!(pool.spawn(|_| {})?.to_string(), "0v1");
/// # Ok::<(), spawnpool::SpawnError>(())
/// ```
pub const SHORT_HANDLES: &str = "spawnpool::SHORT_HANDLES";

/// A multi-pool's save has only the hash of its name, so that is how it knows this one.
const SHORT_SEED: u32 = hash_name(0, SHORT_HANDLES);

/// 64-bit FNV-1a, then a multiplication that spreads the last byte over the high half.
///
/// Handles and checksums depend on it, so it must give the same result in every release and on every platform.
pub(crate) const fn long_hash_name(seed: u32, name: &str) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325 ^ seed as u64;
    let mut bytes = name.as_bytes();
    while let [byte, rest @ ..] = bytes {
        hash = (hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
        bytes = rest;
    }
    hash.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

pub(crate) const fn hash_name(seed: u32, name: &str) -> u32 {
    (long_hash_name(seed, name) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lifespan_is_the_same_when_generations_wrap() {
        for first in [0, 2, LIFESPAN - 2, LIFESPAN, u32::MAX - 1] {
            let origin = Origin::new(first);
            assert_eq!(origin.first(), first);
            assert_eq!(origin.steps_to(first + 1), 1);
            assert_eq!(origin.steps_to(origin.retired()), 2 << 30);
        }
    }

    #[test]
    fn every_bit_of_the_seed_changes_the_hash() {
        assert!((0..32).all(|bit| hash_name(1 << bit, "orc") != hash_name(0, "orc")));
    }

    #[test]
    fn a_slot_never_starts_live() {
        assert_eq!(Origin::new(u32::MAX).first(), u32::MAX - 1);
    }
}
