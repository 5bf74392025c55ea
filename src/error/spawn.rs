//! Why nothing was spawned: directly, by name, at a handle, or through a queue.

use alloc::sync::Arc;
use core::convert::Infallible;
use core::error::Error;
use core::fmt;

use super::{FOREIGN_ID, HandleError, PrefabError, ReserveError};
use crate::handle::{Handle, RawHandle};
use crate::support::text::Quoted;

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
