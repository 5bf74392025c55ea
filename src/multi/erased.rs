//! What a multi-pool can ask of a pool whose type it has forgotten.

use alloc::boxed::Box;
use core::any::{Any, type_name};

use super::AnyHandle;
use crate::error::HandleError;
use crate::handle::RawHandle;
use crate::pool::Pool;
use crate::pool::report::ReportRow;
use crate::pool::time::Due;

pub(crate) trait ErasedPool: Any + Send + Sync {
    fn type_name(&self) -> &'static str;
    fn len(&self) -> usize;
    fn contains(&self, handle: RawHandle) -> bool;
    fn release(&mut self, handle: RawHandle) -> Result<(), HandleError>;
    fn release_all(&mut self);
    fn trim(&mut self, keep: usize);
    /// Drops the objects without running a hook.
    fn discard(self: Box<Self>);

    fn prefab_count(&self) -> usize;
    /// The position of the prefab called `name`.
    fn prefab_position(&self, name: &str) -> Option<usize>;
    fn report_row(&self, prefab: usize) -> ReportRow;

    fn move_clock(&mut self, ticks: u64);
    fn next_due(&self) -> Option<Due<'_>>;
    fn expire_earliest(&mut self, on_expire: &mut dyn FnMut(AnyHandle, &mut dyn Any));
}

impl<T: Send + Sync + 'static> ErasedPool for Pool<T> {
    fn type_name(&self) -> &'static str {
        type_name::<T>()
    }

    fn len(&self) -> usize {
        self.len()
    }

    fn contains(&self, handle: RawHandle) -> bool {
        self.contains(handle.typed())
    }

    fn release(&mut self, handle: RawHandle) -> Result<(), HandleError> {
        self.release(handle.typed())
    }

    fn release_all(&mut self) {
        self.release_all();
    }

    fn trim(&mut self, keep: usize) {
        self.trim(keep);
    }

    fn discard(mut self: Box<Self>) {
        self.slots.cells.clear();
    }

    fn prefab_count(&self) -> usize {
        self.stocks.len()
    }

    fn prefab_position(&self, name: &str) -> Option<usize> {
        self.stocks.position(name)
    }

    fn report_row(&self, prefab: usize) -> ReportRow {
        self.report_row(prefab)
    }

    fn move_clock(&mut self, ticks: u64) {
        self.move_clock(ticks);
    }

    fn next_due(&self) -> Option<Due<'_>> {
        self.next_due()
    }

    fn expire_earliest(&mut self, on_expire: &mut dyn FnMut(AnyHandle, &mut dyn Any)) {
        self.expire_earliest(|handle, object| on_expire(handle.into(), object));
    }
}
