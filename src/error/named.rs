//! Why a spawn by name failed.

use core::error::Error;
use core::fmt;

use super::{PrefabError, SpawnError};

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
