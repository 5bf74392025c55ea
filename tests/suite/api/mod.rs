//! Every public item, used as a program may use it. A change that breaks a line here breaks programs.

use std::any::Any;
use std::cell::Cell;
use std::convert::Infallible;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::iter::FusedIterator;
use std::ops::IndexMut;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::rc::Rc;
use std::sync::Arc;

use spawnpool::{
    AnyHandle, ArchetypeError, Archetypes, Arena, Cause, Checkpoint, CloneArchetypes, Event,
    Handle, HandleError, InsertAtError, LoadError, MultiCheckpoint, MultiPool, Nested, Policy,
    Pool, Prefab, PrefabError, PrefabId, Queue, QueueError, Report, ReportRow, ReserveError,
    SideTable, Skip, SpawnAtError, SpawnError, SpawnNamedError, Stats, WhenFull, arena,
    peak_overlap, pool, side_table,
};

/// Neither `Send`, `Sync`, `Clone`, `Unpin` nor unwind safe.
type Awkward = (Rc<Cell<u8>>, &'static mut u8, std::marker::PhantomPinned);

type Outcome = Result<(), Box<dyn Error>>;
type All = (u8, Skip<Awkward>, Nested<(char,)>);

/// The calls that both containers have, on one in which `$a` and `$b` name 1 and 2.
macro_rules! common_calls {
    ($module:ident, $container:ident, $a:ident, $b:ident) => {
        assert_eq!(($container.len(), $container.is_empty()), (2_usize, false));
        assert_eq!(($container.contains($a), $container.get($a)), (true, Some(&1)));
        assert_eq!($container.get_mut($b), Some(&mut 2));
        assert_eq!($container.get_disjoint_mut::<2>([$a, $a]), Err(HandleError::Repeated));
        assert_eq!($module::Iter::next(&mut $container.iter()), Some(($a, &1)));
        assert_eq!($module::IterMut::next(&mut $container.iter_mut()), Some(($a, &mut 1)));
        assert_eq!($module::Values::next(&mut $container.values()), Some(&1));
        assert_eq!($module::ValuesMut::next(&mut $container.values_mut()), Some(&mut 1));
        assert_eq!($module::Handles::next(&mut $container.handles()), Some($a));
        assert_eq!(shareable($container.split(2)).map($module::Iter::count).len(), 2);
        assert_eq!(shareable($container.split_mut(2)).map($module::IterMut::count).len(), 2);
        #[cfg(feature = "rayon")]
        {
            use rayon::iter::ParallelIterator;
            assert_eq!($container.par_iter().max(), Some(($b, &2)));
            assert_eq!($container.par_iter_mut().max(), Some(($b, &mut 2)));
            assert_eq!($container.par_values().max(), Some(&2));
            assert_eq!($container.par_values_mut().max(), Some(&mut 2));
        }
        $container.retain(|handle, number: &mut u8| handle == $a && *number == 1);
        assert_eq!($container.len(), 1);
    };
}

/// An `impl Trait` shows its auto traits too.
fn shareable<X: Send + Sync + Unpin>(value: X) -> X {
    value
}

#[rustfmt::skip]
type Longest = (
    u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8,
    u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8,
);

/// Compiles only if each type has all the traits.
macro_rules! have {
    ([$($traits:tt)*] $($type:ty),+) => {
        const _: () = {
            const fn has<X: $($traits)*>() {}
            $(has::<$type>();)+
        };
    };
}

// These come after the macros, which they use.
mod arena_calls;
mod errors;
mod multi_calls;
mod pool_calls;
mod traits;
mod values;
