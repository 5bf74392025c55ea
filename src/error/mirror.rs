//! Why a given handle could not be made live.

use alloc::sync::Arc;
use core::convert::Infallible;
use core::error::Error;
use core::fmt;

use super::{FOREIGN_ID, HandleError, ReserveError, SpawnError};
use crate::handle::{Handle, RawHandle};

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
