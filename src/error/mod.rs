//! Why a call was refused. Names are shared strings, so no spawn or release allocates to fail.

mod load;
mod mirror;
mod named;
mod queue;

use alloc::string::ToString;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::convert::Infallible;
use core::error::Error;
use core::fmt;

pub use self::load::LoadError;
pub use self::mirror::{InsertAtError, SpawnAtError};
pub use self::named::SpawnNamedError;
pub use self::queue::QueueError;
use crate::handle::MAX_SLOTS;
use crate::text::Quoted;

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
