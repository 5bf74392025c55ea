//! What a multi-pool can ask of a pool whose type it has forgotten.

use core::any::{Any, type_name};

use crate::handle::RawHandle;
use crate::ledger::{Ledger, Store};
use crate::pool::Pool;

/// Every archetype compiles all of these, so whatever can go through `parts` does.
pub(super) trait ErasedPool: Any + Send + Sync {
    fn type_name(&self) -> &'static str;
    fn ledger(&self) -> &Ledger;
    fn parts(&mut self) -> (&mut Ledger, &mut dyn Store);
    /// The object of a live handle.
    fn object(&self, handle: RawHandle) -> &dyn Any;
    fn object_mut(&mut self, handle: RawHandle) -> &mut dyn Any;
}

impl<T: Send + Sync + 'static> ErasedPool for Pool<T> {
    fn type_name(&self) -> &'static str {
        type_name::<T>()
    }

    fn ledger(&self) -> &Ledger {
        self.ledger()
    }

    fn parts(&mut self) -> (&mut Ledger, &mut dyn Store) {
        self.parts()
    }

    fn object(&self, handle: RawHandle) -> &dyn Any {
        self.object_at(handle.index())
    }

    fn object_mut(&mut self, handle: RawHandle) -> &mut dyn Any {
        self.object_at_mut(handle.index())
    }
}
