//! Why a prefab was refused.

use alloc::string::ToString;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::error::Error;
use core::fmt;

use super::{FOREIGN_ID, ReserveError};
use crate::support::text::Quoted;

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
