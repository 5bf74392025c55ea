//! Passes over the live objects, for `Pool` and `Arena` alike.

pub(crate) mod forward;
pub(crate) mod methods;
#[cfg(feature = "rayon")]
pub(crate) mod parallel;
pub(crate) mod walk;

pub(crate) use self::walk::Sweep;
