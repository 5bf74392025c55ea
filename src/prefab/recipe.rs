//! A prefab's factory and hooks.

use alloc::boxed::Box;
use core::mem::needs_drop;

use crate::support::unwind::{finally, undo_on_panic};

use super::Cause;

type Hook<T> = Box<dyn Fn(&mut T) + Send + Sync>;
type ReleaseHook<T> = Box<dyn Fn(&mut T, Cause) + Send + Sync>;

/// The caller's code for one prefab.
pub(crate) struct Recipe<T> {
    pub(super) factory: Box<dyn Fn() -> T + Send + Sync>,
    /// Replaces the object at each spawn and release, if the prefab is a reusing one.
    pub(super) renew: Option<Hook<T>>,
    /// `T::default`, if the prefab is a reusing one.
    pub(super) default: Option<fn() -> T>,
    pub(super) on_spawn: Option<Hook<T>>,
    pub(super) on_release: Option<ReleaseHook<T>>,
    pub(super) on_destroy: Option<Hook<T>>,
}

impl<T> Recipe<T> {
    pub(crate) fn default(&self) -> Option<fn() -> T> {
        self.default
    }

    #[inline]
    pub(crate) fn build(&self) -> T {
        (self.factory)()
    }

    #[inline]
    pub(crate) fn spawn(&self, object: &mut T) {
        if let Some(renew) = &self.renew {
            renew(object);
        }
        if let Some(hook) = &self.on_spawn {
            undo_on_panic(object, hook, |object| self.let_go(object));
        }
    }

    #[inline]
    pub(crate) fn release(&self, object: &mut T, cause: Cause) {
        match &self.on_release {
            Some(hook) => {
                finally(object, |object| hook(object, cause), |object| self.let_go(object))
            }
            None => self.let_go(object),
        }
    }

    /// Makes an object that is parked drop all that a reusing prefab does not keep.
    #[inline]
    pub(crate) fn let_go(&self, object: &mut T) {
        if let Some(renew) = self.renew.as_ref().filter(|_| needs_drop::<T>()) {
            renew(object);
        }
    }

    #[inline]
    pub(crate) fn destroy(&self, object: &mut T) {
        if let Some(hook) = &self.on_destroy {
            hook(object);
        }
    }
}
