//! Why a checkpoint was refused.

use alloc::string::String;
use alloc::sync::Arc;
use core::error::Error;
use core::fmt;

use super::{ArchetypeError, PrefabError, ReserveError};
use crate::support::text::Quoted;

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
