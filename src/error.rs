//! Why a call was refused. Names are shared strings, so no spawn or release allocates to fail.

use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::convert::Infallible;
use core::error::Error;
use core::fmt;

use crate::handle::{Handle, MAX_SLOTS, RawHandle};
#[cfg(feature = "serde")]
use crate::support::Printable;
use crate::support::Quoted;

/// Why a handle was refused.
///
/// # Examples
///
/// ```
/// # use spawnpool::{HandleError, Pool};
/// let mut pool = Pool::<u32>::with_capacity(1);
/// let handle = pool.spawn(|_| {})?;
/// pool.release(handle)?;
/// assert_eq!(pool.release(handle), Err(HandleError::Stale));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HandleError {
    /// It is [`Handle::NULL`](crate::Handle::NULL).
    Null,
    /// Its object has left the container.
    Stale,
    /// This container never issued it.
    Foreign,
    /// It was given twice to `get_disjoint_mut`.
    Repeated,
    /// The [`MultiPool`](crate::MultiPool) has no pool of its type.
    Unregistered,
    /// A [`Queue`](crate::Queue) gave it out and is still open. It can become live when that queue
    /// is applied.
    Pending,
    /// Its value is [detached](crate::Arena::detach) from the arena.
    Detached,
    /// Its object is [suspended](crate::Pool::suspend).
    Suspended,
    /// It is live, and [`resume`](crate::Pool::resume) or [`forget`](crate::Arena::forget) needs one
    /// that is suspended or detached.
    Live,
}

impl fmt::Display for HandleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Null => "the handle is null: it was never set to an object",
            Self::Stale => "the handle is stale: its object is gone",
            Self::Foreign => "the handle was not issued here: use the container that it came from",
            Self::Repeated => "the same handle was given twice: borrow each object once",
            Self::Unregistered => "no pool holds the handle's type: register a prefab of it first",
            Self::Pending => "the handle's spawn is still in its queue: call `apply_queues` first",
            Self::Detached => "the handle's value is detached: call `reattach` first",
            Self::Suspended => "the handle's object is suspended: call `resume` first",
            Self::Live => "the handle is live: it is neither suspended nor detached",
        })
    }
}

impl Error for HandleError {}

/// Why room could not be made.
///
/// # Examples
///
/// ```
/// # use spawnpool::{Arena, ReserveError};
/// let refused = Arena::<u8>::new().try_reserve(usize::MAX);
/// assert!(matches!(refused, Err(ReserveError::TooManySlots { .. })));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReserveError {
    /// The container would have more than the 2³² − 2 slots that handles can name.
    TooManySlots {
        /// The number that was asked for.
        requested: usize,
    },
    /// The allocator refused.
    OutOfMemory {
        /// The number that was asked for.
        requested: usize,
    },
}

impl fmt::Display for ReserveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooManySlots { requested } => {
                write!(f, "no room for {requested}: handles can name {MAX_SLOTS} slots in all")
            }
            Self::OutOfMemory { requested } => {
                write!(f, "no room for {requested}: the allocator refused the memory")
            }
        }
    }
}

impl Error for ReserveError {}

const FOREIGN_ID: &str = "the PrefabId is from another pool: look the prefab up in this one";

/// Why the types named in a call do not fit a [`MultiPool`](crate::MultiPool).
///
/// # Examples
///
/// ```
/// # use spawnpool::{ArchetypeError, MultiPool};
/// let error = MultiPool::new().pools_mut::<(u32,)>().unwrap_err();
/// assert_eq!(error, ArchetypeError::Unregistered { archetype: "u32" });
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ArchetypeError {
    /// No prefab of this type is registered.
    Unregistered {
        /// The type's name.
        archetype: &'static str,
    },
    /// The tuple names this type twice.
    Repeated {
        /// The type's name.
        archetype: &'static str,
    },
    /// This type has a pool, but the tuple of a copy or a save does not name it.
    LeftOut {
        /// The type's name.
        archetype: &'static str,
    },
    /// This type's pool has the name of another, so a save could not tell them apart. That
    /// happens only if a pool is replaced through `pool_mut`.
    NameClash {
        /// The type's name.
        archetype: &'static str,
    },
}

impl fmt::Display for ArchetypeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unregistered { archetype } => {
                write!(f, "no pool holds `{archetype}`: register a prefab of it first")
            }
            Self::Repeated { archetype } => {
                write!(f, "`{archetype}` is in the tuple twice: name each type once")
            }
            Self::LeftOut { archetype } => write!(
                f,
                "`{archetype}` has a pool but is not in the tuple: add it, or `Skip<{archetype}>`"
            ),
            Self::NameClash { archetype } => {
                write!(f, "the pool of `{archetype}` has another pool's name: rename its prefab")
            }
        }
    }
}

impl Error for ArchetypeError {}

/// What is wrong with a save, as the deserializer's own error.
#[cfg(feature = "serde")]
pub(crate) fn refuse<E: serde::de::Error>(damage: impl fmt::Display) -> E {
    E::custom(format_args!("cannot load the save: {damage}"))
}

/// Why nothing was spawned. `E` is the error of an `init` that can fail.
///
/// # Examples
///
/// ```
/// # use spawnpool::{Prefab, SpawnError, WhenFull};
/// let mut bosses = Prefab::new("boss", || 0).limit(1, WhenFull::Reject).build()?;
/// bosses.spawn(|_| {})?;
/// assert!(matches!(bosses.spawn(|_| {}), Err(SpawnError::Full { limit: 1, .. })));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpawnError<E = Infallible> {
    /// The prefab is at its limit, and may not recycle an object or has none to recycle.
    Full {
        /// The prefab's name.
        prefab: Arc<str>,
        /// The prefab's limit.
        limit: usize,
    },
    /// No object was parked, and the pool could not grow.
    NoRoom {
        /// The prefab's name.
        prefab: Arc<str>,
        /// What refused, and the size of the batch.
        reason: ReserveError,
    },
    /// The [`PrefabId`](crate::PrefabId) is from another pool.
    ForeignId,
    /// `init` returned this error.
    Init(E),
}

impl<E: fmt::Display> fmt::Display for SpawnError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full { prefab, limit } => write!(
                f,
                "prefab {} is at its limit of {limit}: release an object or raise the limit",
                Quoted(prefab)
            ),
            Self::NoRoom { prefab, reason } => {
                write!(f, "prefab {} cannot grow: {reason}", Quoted(prefab))
            }
            Self::ForeignId => f.write_str(FOREIGN_ID),
            Self::Init(error) => write!(f, "init failed: {error}"),
        }
    }
}

impl<E: fmt::Debug + fmt::Display> Error for SpawnError<E> {}

/// Why [`MultiPool::spawn_named`](crate::MultiPool::spawn_named) spawned nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpawnNamedError {
    /// No prefab has the name. The error lists those that there are.
    Unknown(PrefabError),
    /// The prefab is full, or cannot grow.
    Refused(SpawnError),
}

impl fmt::Display for SpawnNamedError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown(error) => error.fmt(f),
            Self::Refused(error) => error.fmt(f),
        }
    }
}

impl Error for SpawnNamedError {}

/// Why [`Pool::spawn_at`](crate::Pool::spawn_at) or [`Arena::insert_at`](crate::Arena::insert_at)
/// refused a handle. `H` is the container's [`Handle`].
///
/// # Examples
///
/// ```
/// # use spawnpool::{Arena, SpawnAtError};
/// let (handle, mut mirror) = (Arena::new().insert('a'), Arena::new());
/// mirror.insert_at(handle, 'a')?;
/// let twice = mirror.insert_at(handle, 'a').unwrap_err();
/// assert_eq!(twice.reason, SpawnAtError::Occupied { holder: handle });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpawnAtError<H> {
    /// It is [`Handle::NULL`].
    Null,
    /// It was released here, or is older than its slot.
    Stale,
    /// No container of this name could have issued it.
    Foreign,
    /// Its slot is worn out.
    Retired,
    /// Its slot is in use: by this very handle, or by an older one whose release has yet to come.
    /// The holder may be live, suspended or detached.
    Occupied {
        /// The handle that holds the slot.
        holder: H,
    },
    /// Its slot is further past the last one than `set_max_gap` allows.
    TooFar {
        /// The slots that would have to be added before it.
        gap: usize,
        /// The most that may be.
        max_gap: usize,
    },
    /// The prefab is at its limit, and does not recycle.
    Full {
        /// The prefab's name.
        prefab: Arc<str>,
        /// The prefab's limit.
        limit: usize,
    },
    /// The container could not grow.
    NoRoom(ReserveError),
    /// The [`PrefabId`](crate::PrefabId) is from another pool.
    ForeignId,
}

impl SpawnAtError<RawHandle> {
    pub(crate) fn typed<T>(self) -> SpawnAtError<Handle<T>> {
        match self {
            Self::Null => SpawnAtError::Null,
            Self::Stale => SpawnAtError::Stale,
            Self::Foreign => SpawnAtError::Foreign,
            Self::Retired => SpawnAtError::Retired,
            Self::Occupied { holder } => SpawnAtError::Occupied { holder: holder.typed() },
            Self::TooFar { gap, max_gap } => SpawnAtError::TooFar { gap, max_gap },
            Self::Full { prefab, limit } => SpawnAtError::Full { prefab, limit },
            Self::NoRoom(reason) => SpawnAtError::NoRoom(reason),
            Self::ForeignId => SpawnAtError::ForeignId,
        }
    }
}

impl<H: fmt::Display> fmt::Display for SpawnAtError<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => HandleError::Null.fmt(f),
            Self::Stale => HandleError::Stale.fmt(f),
            Self::Foreign => f.write_str("the handle is from a container of another name"),
            Self::Retired => f.write_str("the handle's slot is retired"),
            Self::Occupied { holder } => write!(f, "the handle's slot is held by {holder}"),
            Self::TooFar { gap, max_gap } => write!(
                f,
                "the handle is {gap} slots past the end, and at most {max_gap} may be skipped: \
                 prewarm more, or call `set_max_gap`"
            ),
            Self::Full { prefab, limit } => {
                SpawnError::<Infallible>::Full { prefab: prefab.clone(), limit: *limit }.fmt(f)
            }
            Self::NoRoom(reason) => reason.fmt(f),
            Self::ForeignId => f.write_str(FOREIGN_ID),
        }
    }
}

impl<H: fmt::Debug + fmt::Display> Error for SpawnAtError<H> {}

/// A value that [`Arena::insert_at`](crate::Arena::insert_at) refused, and why.
///
/// # Examples
///
/// ```
/// # use spawnpool::{Arena, Handle};
/// assert_eq!(Arena::new().insert_at(Handle::NULL, 'a').unwrap_err().value, 'a');
/// ```
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct InsertAtError<T> {
    /// Why it was refused.
    pub reason: SpawnAtError<Handle<T>>,
    /// The value, handed back.
    pub value: T,
}

impl<T> fmt::Debug for InsertAtError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InsertAtError").field("reason", &self.reason).finish_non_exhaustive()
    }
}

impl<T> fmt::Display for InsertAtError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.reason.fmt(f)
    }
}

impl<T> Error for InsertAtError<T> {}

/// Why a [`Queue`](crate::Queue) recorded nothing, or could not be applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum QueueError {
    /// The queue has not been opened since it was made or last applied.
    Closed,
    /// It has given out all of its handles.
    ShareUsedUp {
        /// The share that it was made with.
        spawns: usize,
    },
    /// It has recorded all the releases that it has room for.
    TooManyReleases {
        /// The room that it was made with.
        releases: usize,
    },
    /// It was opened by another pool, or before this pool was rewound, loaded, restarted or copied over.
    Foreign,
}

impl fmt::Display for QueueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Closed => f.write_str("the queue is closed: call `open_queues` first"),
            Self::ShareUsedUp { spawns } => {
                write!(f, "the queue's share of {spawns} spawns is used up: make it larger")
            }
            Self::TooManyReleases { releases } => {
                write!(f, "the queue's room for {releases} releases is used up: make it larger")
            }
            Self::Foreign => f.write_str(
                "the queue was opened by another pool, or before a rewind or a load: open it again",
            ),
        }
    }
}

impl Error for QueueError {}

/// Why a prefab could not be registered, found or changed.
///
/// # Examples
///
/// ```
/// # use spawnpool::Prefab;
/// let error = Prefab::new("spark", || 0).grow_by(0).build().unwrap_err();
/// assert_eq!(error.to_string(), r#"prefab "spark": grow_by is 0, and must be at least 1"#);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PrefabError {
    /// Prewarming would build more objects than the limit allows.
    PrewarmAboveLimit {
        /// The prefab's name.
        prefab: Arc<str>,
        /// The number of objects that the prefab would have.
        prewarm: usize,
        /// The prefab's limit.
        limit: usize,
    },
    /// `grow_by` is 0.
    ZeroBatch {
        /// The prefab's name.
        prefab: Arc<str>,
    },
    /// The policy recycles the oldest object when full, but has no limit to be full at.
    RecycleWithoutLimit {
        /// The prefab's name.
        prefab: Arc<str>,
    },
    /// A size is more than handles can name or the allocator can give.
    NoRoom {
        /// The prefab's name.
        prefab: Arc<str>,
        /// What refused, and the size.
        reason: ReserveError,
    },
    /// The name is taken.
    Duplicate {
        /// The name.
        prefab: Arc<str>,
    },
    /// No prefab has the name.
    Unknown {
        /// The name.
        prefab: Arc<str>,
        /// The names that are registered, in the order of registration.
        known: Vec<Arc<str>>,
    },
    /// The name belongs to a prefab of another type.
    WrongArchetype {
        /// The name.
        prefab: Arc<str>,
        /// The type that was asked for.
        requested: &'static str,
        /// The type that the prefab makes.
        actual: &'static str,
    },
    /// A prefab for [`get_or_register`](crate::Pool::get_or_register) or
    /// [`replace_prefab`](crate::Pool::replace_prefab) has the wrong name.
    Misnamed {
        /// The name that was asked for.
        prefab: Arc<str>,
        /// The name that the new prefab has.
        actual: Arc<str>,
    },
    /// The [`PrefabId`](crate::PrefabId) is from another pool.
    ForeignId,
    /// A new limit is too low for the objects that there are, and recycling cannot get them within it.
    LimitBelowLive {
        /// The prefab's name.
        prefab: Arc<str>,
        /// Its live and suspended objects.
        live: usize,
        /// The limit that was asked for.
        limit: usize,
    },
    /// The prefab neither recycles nor was built to keep age order.
    NoAgeOrder {
        /// The prefab's name.
        prefab: Arc<str>,
    },
}

impl fmt::Display for PrefabError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut about = |prefab: &str, problem: fmt::Arguments<'_>| {
            write!(f, "prefab {}: {problem}", Quoted(prefab))
        };
        match self {
            Self::PrewarmAboveLimit { prefab, prewarm, limit } => {
                about(prefab, format_args!("a prewarm of {prewarm} is above its limit of {limit}"))
            }
            Self::ZeroBatch { prefab } => {
                about(prefab, format_args!("grow_by is 0, and must be at least 1"))
            }
            Self::RecycleWithoutLimit { prefab } => {
                about(prefab, format_args!("recycling the oldest needs a limit, and none is set"))
            }
            Self::NoRoom { prefab, reason } => about(prefab, format_args!("{reason}")),
            Self::Duplicate { prefab } => {
                about(prefab, format_args!("the name is already registered, so choose another"))
            }
            Self::WrongArchetype { prefab, requested, actual } => {
                about(prefab, format_args!("it makes `{actual}`, not `{requested}`"))
            }
            Self::Misnamed { prefab, actual } => about(
                prefab,
                format_args!("the new prefab must use this name, not {}", Quoted(actual)),
            ),
            Self::LimitBelowLive { prefab, live, limit } => about(
                prefab,
                format_args!(
                    "{live} objects are live, above a limit of {limit}: release some first"
                ),
            ),
            Self::NoAgeOrder { prefab } => {
                about(prefab, format_args!("it keeps no age order: build it with `keep_age_order`"))
            }
            Self::Unknown { prefab, known } => {
                let known: Vec<_> = known.iter().map(|name| Quoted(name).to_string()).collect();
                let (prefab, known) = (Quoted(prefab), known.join(", "));
                write!(f, "no prefab is named {prefab}: the registered ones are [{known}]")
            }
            Self::ForeignId => f.write_str(FOREIGN_ID),
        }
    }
}

impl Error for PrefabError {}

/// Why a checkpoint could not be loaded or rewound to.
///
/// # Examples
///
/// ```
/// # use spawnpool::{LoadError, Pool, Prefab, PrefabError};
/// let mut smoke = Prefab::new("smoke", || 0).build()?;
/// smoke.spawn(|_| {}).unwrap();
/// let refused = Pool::default().load(smoke.checkpoint());
/// assert!(matches!(refused, Err(LoadError::Prefab(PrefabError::Unknown { .. }))));
/// # Ok::<(), PrefabError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadError {
    /// It was read from a save that contradicts itself, or a panic interrupted the taking of it.
    Damaged {
        /// What is wrong, in words.
        reason: String,
    },
    /// It has a prefab that is not registered, or is registered for another type.
    Prefab(PrefabError),
    /// It has more live and suspended objects of a prefab than that prefab's limit now allows.
    OverLimit {
        /// The prefab's name.
        prefab: Arc<str>,
        /// Its live and suspended objects in the checkpoint.
        live: usize,
        /// Its limit.
        limit: usize,
    },
    /// Its tuple does not fit the multi-pool.
    Archetype(ArchetypeError),
    /// There is no room for its objects.
    NoRoom(ReserveError),
    /// A rewind cannot go back past [`replace_prefab`](crate::Pool::replace_prefab), though a load can.
    Replaced {
        /// The prefab's name.
        prefab: Arc<str>,
    },
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged { reason } => f.write_str(reason),
            Self::Prefab(error) => error.fmt(f),
            Self::OverLimit { prefab, live, limit } => {
                write!(
                    f,
                    "prefab {} has {live} live objects, above its limit of {limit}",
                    Quoted(prefab)
                )
            }
            Self::Archetype(error) => error.fmt(f),
            Self::NoRoom(error) => error.fmt(f),
            Self::Replaced { prefab } => write!(
                f,
                "prefab {} was replaced after the checkpoint was taken: use `load`, not `rewind`",
                Quoted(prefab)
            ),
        }
    }
}

impl Error for LoadError {}

/// Why there is no [`checksum`](crate::checksum), or no list of differences.
///
/// # Examples
///
/// ```
/// let mut pools = spawnpool::MultiPool::new();
/// pools.register(spawnpool::Prefab::new("coin", || 0_u32))?;
/// assert!(matches!(pools.checksum::<(char,)>(), Err(spawnpool::ChecksumError::Archetype(_))));
/// # Ok::<(), spawnpool::PrefabError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg(feature = "serde")]
pub enum ChecksumError {
    /// A value's `Serialize` failed.
    Serialize {
        /// What it said. For an object of a pool, its prefab and its handle come first.
        reason: String,
    },
    /// The checkpoint was read from a save that contradicts itself, or a panic interrupted the taking of it.
    Damaged {
        /// What is wrong, in words.
        reason: String,
    },
    /// The tuple does not fit the multi-pool.
    Archetype(ArchetypeError),
}

#[cfg(feature = "serde")]
impl fmt::Display for ChecksumError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Serialize { reason } => write!(f, "cannot serialize: {}", Printable(reason)),
            Self::Damaged { reason } => f.write_str(reason),
            Self::Archetype(error) => error.fmt(f),
        }
    }
}

#[cfg(feature = "serde")]
impl Error for ChecksumError {}
