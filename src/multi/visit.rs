//! Passes during which every pool may change.

use super::{MultiPool, unregistered};
use crate::error::ArchetypeError;
use crate::handle::Handle;
#[cfg(doc)]
use crate::pool::Pool;

/// # Passes
///
/// For a pass over one type alone, borrow its [pool](Self::pool_mut).
impl MultiPool {
    /// [`Pool::visit`] on the pool of `T`, with every pool at the visitor's disposal.
    ///
    /// Cost: a pass, and a [look-up](Self::pool) for each object. No allocation.
    ///
    /// # Errors
    ///
    /// [`ArchetypeError::Unregistered`] if `T` has no pool.
    ///
    /// # Examples
    ///
    /// ```
    /// # let mut pools = spawnpool::MultiPool::new();
    /// # let coin = pools.register(spawnpool::Prefab::new("coin", || 5_u32))?;
    /// let handle = pools.spawn(coin, |value| *value = 5)?;
    /// let popup = pools.register(spawnpool::Prefab::new("popup", || '+'))?;
    /// pools.visit::<u32>(|pools, coin| {
    ///     pools.release(coin).unwrap();
    ///     pools.spawn(popup, |_| {}).unwrap();
    /// })?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn visit<T: 'static>(
        &mut self,
        mut visitor: impl FnMut(&mut Self, Handle<T>),
    ) -> Result<(), ArchetypeError> {
        let pool = self.pool_mut::<T>().ok_or_else(unregistered::<T>)?;
        let (ledger, _) = pool.parts();
        let mut cursor = ledger.begin_visit();
        while let Some(handle) =
            self.pool::<T>().and_then(|pool| pool.ledger().next_to_visit(&mut cursor))
        {
            visitor(self, handle.typed());
        }
        Ok(())
    }
}
