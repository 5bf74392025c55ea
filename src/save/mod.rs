//! The serde forms. `docs/saves.md` defines them, and every later release must go on reading them.
//!
//! A load has three steps: read the input into plain data, audit that, and only then build from it.

pub(crate) mod audit;
pub(crate) mod envelope;
mod ledger;
mod multi;
mod objects;
mod old_pool;
pub(crate) mod policy;
mod pool;
mod read;
mod scalars;
mod side_table;
mod write;

pub use self::multi::SaveArchetypes;

/// The item of a tuple that was read, which must be there.
fn required<X, E: serde::de::Error>(
    item: Result<Option<X>, E>,
    name: &'static str,
) -> Result<X, E> {
    item?.ok_or_else(|| E::missing_field(name))
}
