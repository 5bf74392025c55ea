//! Why there is no checksum.

use alloc::string::String;
use core::error::Error;
use core::fmt;

use super::ArchetypeError;
use crate::support::text::Printable;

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
#[cfg_attr(docsrs, doc(cfg(feature = "serde")))]
#[non_exhaustive]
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

impl fmt::Display for ChecksumError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Serialize { reason } => write!(f, "cannot serialize: {}", Printable(reason)),
            Self::Damaged { reason } => f.write_str(reason),
            Self::Archetype(error) => error.fmt(f),
        }
    }
}

impl Error for ChecksumError {}
