//! [`Reuse`]: keeping a buffer from one spawn to the next.

use alloc::collections::{BinaryHeap, VecDeque};
use alloc::string::String;
use alloc::vec::Vec;
#[cfg(feature = "std")]
use core::hash::{BuildHasher, Hash};
use core::mem;
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};

use smallvec::{Array, SmallVec};

/// A collection whose memory a [reusing prefab](crate::Prefab::reusing) can keep.
///
/// A reused `HashMap` or `HashSet` may iterate in another order than a new one with the same entries.
/// If the order affects your game, sort the entries first, or a replay will differ.
pub trait Reuse {
    /// Takes the collection, emptied, with room for at least `capacity` items. It leaves one that owns
    /// no memory in its place.
    ///
    /// Cost: dropping the items. It allocates only if the room is missing, as it is in a new object or
    /// in one that was loaded from a save.
    ///
    /// # Panics
    ///
    /// Where the collection's own `reserve` does.
    ///
    /// # Examples
    ///
    /// ```
    /// use spawnpool::Reuse;
    ///
    /// let mut old = vec![1, 2, 3];
    /// let new = old.reuse(16);
    /// assert!(new.is_empty() && new.capacity() >= 16);
    /// ```
    #[must_use = "put the result in the new object"]
    fn reuse(&mut self, capacity: usize) -> Self;
}

macro_rules! reuse_list {
    ($($generics:tt)*) => {
        impl $($generics)* {
            #[inline]
            fn reuse(&mut self, capacity: usize) -> Self {
                self.clear();
                self.reserve_exact(capacity);
                mem::take(self)
            }
        }
    };
}

reuse_list!(Reuse for String);
reuse_list!(<X> Reuse for Vec<X>);
reuse_list!(<X> Reuse for VecDeque<X>);
reuse_list!(<X: Ord> Reuse for BinaryHeap<X>);
reuse_list!(<A: Array> Reuse for SmallVec<A>);

macro_rules! reuse_table {
    ($($generics:tt)*) => {
        #[cfg(feature = "std")]
        #[cfg_attr(docsrs, doc(cfg(feature = "std")))]
        impl $($generics)* {
            #[inline]
            fn reuse(&mut self, capacity: usize) -> Self {
                // `clear` skips an empty table, whose removed entries would go on taking up room.
                self.drain();
                self.reserve(capacity);
                mem::take(self)
            }
        }
    };
}

reuse_table!(<K: Eq + Hash, V, S: BuildHasher + Default> Reuse for HashMap<K, V, S>);
reuse_table!(<K: Eq + Hash, S: BuildHasher + Default> Reuse for HashSet<K, S>);
