//! Why a call was refused. Names are shared strings, so no spawn or release allocates to fail.

#[cfg(feature = "serde")]
mod checksum;
mod load;
mod prefab;
mod spawn;

use core::error::Error;
use core::fmt;

#[cfg(feature = "serde")]
pub use self::checksum::ChecksumError;
pub use self::load::LoadError;
pub use self::prefab::PrefabError;
pub use self::spawn::{InsertAtError, QueueError, SpawnAtError, SpawnError, SpawnNamedError};
use crate::handle::MAX_SLOTS;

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
