//! [`Prefab`]: how to build and reset one kind of object.

use alloc::boxed::Box;
use alloc::collections::{BinaryHeap, VecDeque};
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
#[cfg(feature = "std")]
use core::hash::{BuildHasher, Hash};
use core::mem::{self, needs_drop};
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};

use smallvec::{Array, SmallVec};

use crate::error::PrefabError;
use crate::policy::{Cause, Policy, Settings, WhenFull};
use crate::support::{finally, undo_on_panic};

/// A named recipe for a `T`: how to make one, its sizes and its hooks.
///
/// Start with [`reusing`](Self::reusing), or with [`new`](Self::new) if an object's state must last.
///
/// [`build`](Self::build) makes a pool of it, and `register` adds it to a [`Pool`](crate::Pool) or a
/// [`MultiPool`](crate::MultiPool). The settings are checked then. Each setter takes O(1) time, and
/// replaces what an earlier call of it set.
///
/// # Examples
///
/// ```
/// # use spawnpool::{Prefab, Reuse, WhenFull};
/// let trails = Prefab::reusing("trail", |old: &mut Vec<[f32; 2]>| old.reuse(32))
///     .prewarm(256)
///     .limit(256, WhenFull::RecycleOldest)
///     .lifetime(90)
///     .build()?;
/// # Ok::<(), spawnpool::PrefabError>(())
/// ```
#[must_use = "a prefab does nothing until it is built or registered"]
pub struct Prefab<T> {
    settings: Settings,
    /// Shared only once it is registered. It is behind a pointer from the start, so that the code
    /// that each archetype needs to move and drop a prefab is short.
    recipe: Arc<Recipe<T>>,
}

impl<T> Prefab<T> {
    /// A prefab whose objects start clean at every spawn, with the [default policy](Policy) and no hooks.
    ///
    /// `make` gets the object that was used last, and returns the new one. Move over the buffers that
    /// you want to keep, with [`Reuse::reuse`]. Everything else is dropped, so a buffer that you forget
    /// costs an allocation, and a field that you forget cannot reach the next spawn.
    ///
    /// `make` runs at every spawn, before `on_spawn` and `init`. If it panics, the spawn is undone. It
    /// is also the prefab's factory: the pool builds each object by calling it on `T::default()`.
    ///
    /// If `T` has anything to drop, `make` also runs at every release, after `on_release`, and on each object that
    /// a rewind parks. So a parked object holds no `Arc`, file or sender from its last use. What is dropped in
    /// this way gets no `on_destroy`.
    ///
    /// `make` must be pure, since how often it runs is no part of the game. Count or roll dice in `init`.
    ///
    /// # Examples
    ///
    /// ```
    /// use spawnpool::{Prefab, Reuse};
    ///
    /// #[derive(Default)]
    /// struct Enemy { health: u32, cooldown: u32, path: Vec<[f32; 2]> }
    ///
    /// let orc = |old: &mut Enemy| Enemy { health: 50, path: old.path.reuse(16), ..Enemy::default() };
    /// let mut enemies = Prefab::reusing("orc", orc).prewarm(100).build()?;
    ///
    /// let first = enemies.spawn(|enemy| enemy.cooldown = 30)?;
    /// enemies.release(first)?;
    /// let second = enemies.spawn(|_| {})?;
    /// assert_eq!((enemies[second].cooldown, enemies[second].path.capacity()), (0, 16));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn reusing(
        name: impl AsRef<str>,
        make: impl Fn(&mut T) -> T + Send + Sync + 'static,
    ) -> Self
    where
        T: Default,
    {
        let make = Arc::new(make);
        let remake = Arc::clone(&make);
        let factory = move || {
            let mut blank = T::default();
            let object = make(&mut blank);
            // Rust would leak a value that is being returned if this drop panicked.
            drop(blank);
            object
        };
        Self::new(name, factory).renewed_by(move |object| *object = remake(object))
    }

    /// A prefab whose objects keep their state from one spawn to the next: a socket, a GPU id, a box at
    /// a fixed address. It has the [default policy](Policy) and no hooks.
    ///
    /// `factory` builds each object once. A spawn then finds every field as the last use left it, so
    /// [`on_spawn`](Self::on_spawn) or `init` must set each one that the game reads.
    ///
    /// # Examples
    ///
    /// ```
    /// # fn open_channel() -> u32 { 7 }
    /// struct Voice { channel: u32, volume: f32 }
    ///
    /// let voices = spawnpool::Prefab::new("voice", || Voice { channel: open_channel(), volume: 1.0 })
    ///     .on_spawn(|voice| voice.volume = 1.0);
    /// ```
    ///
    /// # An object whose address must not move
    ///
    /// Growth and `shrink` move objects in memory. If a physics engine or an audio thread keeps a pointer to one,
    /// pool boxes. Each box is allocated once and then reused. Do not replace the box in `init`, and take the
    /// pointer back in `on_release`.
    ///
    /// ```
    /// let mut bodies = spawnpool::Prefab::new("body", || Box::new([0.0_f32; 3])).build()?;
    /// let body = bodies.spawn(|position| **position = [1.0, 2.0, 3.0])?;
    /// let address = bodies[body].as_ptr();
    ///
    /// bodies.prewarm(10_000)?;
    /// bodies.shrink();
    /// assert_eq!(bodies[body].as_ptr(), address);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "createFunc")]
    pub fn new(name: impl AsRef<str>, factory: impl Fn() -> T + Send + Sync + 'static) -> Self {
        let recipe = Recipe {
            factory: Box::new(factory),
            renew: None,
            default: None,
            on_spawn: None,
            on_release: None,
            on_destroy: None,
        };
        let settings = Settings { name: name.as_ref().into(), ..Settings::default() };
        Self { recipe: Arc::new(recipe), settings }
    }

    /// Builds exactly `count` objects up front. While no more are live at once, the pool does not
    /// allocate, unless a [`trim`](crate::Pool::trim) or a smaller save has left it with fewer.
    ///
    /// # Examples
    ///
    /// ```
    /// let pool = spawnpool::Prefab::new("spark", || 0).prewarm(100).build()?;
    /// assert_eq!(pool.stats().parked, 100);
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    #[doc(alias = "defaultCapacity")]
    pub fn prewarm(mut self, count: usize) -> Self {
        self.settings.policy.prewarm = count;
        self
    }

    /// Builds `batch` objects whenever a spawn finds none parked, but never past the limit.
    ///
    /// One batch builds at most 65,536 objects, or as many as the prefab has if that is more.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut pool = spawnpool::Prefab::new("spark", || 0).grow_by(8).build()?;
    /// pool.spawn(|_| {})?;
    /// assert_eq!(pool.stats().parked, 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn grow_by(mut self, batch: usize) -> Self {
        self.settings.policy.grow_by = batch;
        self
    }

    /// Allows at most `limit` live or suspended objects, and says what a further spawn does.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Prefab, WhenFull};
    /// let mut decals = Prefab::new("decal", || 0).limit(1, WhenFull::RecycleOldest).build()?;
    /// let oldest = decals.spawn(|_| {})?;
    /// decals.spawn(|_| {})?;
    /// assert!(!decals.contains(oldest));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn limit(mut self, limit: usize, when_full: WhenFull) -> Self {
        self.settings.policy.limit = Some(limit);
        self.settings.policy.when_full = when_full;
        self
    }

    /// Releases each object in the [`advance`](crate::Pool::advance) that reaches `ticks` after its
    /// spawn. A lifetime of 0 ends in the next one.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut sparks = spawnpool::Prefab::new("spark", || 0).lifetime(30).build()?;
    /// sparks.spawn(|_| {})?;
    /// sparks.advance(30, |_, _| {});
    /// assert!(sparks.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn lifetime(mut self, ticks: u64) -> Self {
        self.settings.policy.lifetime = Some(ticks);
        self
    }

    /// Keeps the order of spawns for [`oldest_first`](crate::Pool::oldest_first), and so that
    /// [`set_policy`](crate::Pool::set_policy) can make it recycle. It takes 8 bytes a slot. A prefab that
    /// recycles keeps it anyway.
    ///
    /// # Examples
    ///
    /// ```
    /// let smoke = spawnpool::Prefab::new("puff", || 0).keep_age_order().build()?;
    /// assert!(smoke.oldest_first(smoke.prefab("puff")?).is_ok());
    /// # Ok::<(), spawnpool::PrefabError>(())
    /// ```
    pub fn keep_age_order(mut self) -> Self {
        self.settings.keeps_age_order = true;
        self
    }

    /// Sets the sizes, the overflow rule and the lifetime all at once.
    ///
    /// # Examples
    ///
    /// ```
    /// # use spawnpool::{Policy, Prefab};
    /// fn sparks(from_file: Policy) -> Prefab<f32> {
    ///     Prefab::new("spark", || 1.0).policy(from_file)
    /// }
    /// ```
    pub fn policy(mut self, policy: Policy) -> Self {
        self.settings.policy = policy;
        self
    }

    /// Runs `hook` at each spawn, before `init`, on fresh and reused objects alike.
    ///
    /// # Examples
    ///
    /// ```
    /// let mut orcs = spawnpool::Prefab::new("orc", || 0).on_spawn(|health| *health = 50).build()?;
    /// let veteran = orcs.spawn(|health| *health += 10)?;
    /// assert_eq!(orcs[veteran], 60);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "actionOnGet")]
    pub fn on_spawn(mut self, hook: impl Fn(&mut T) + Send + Sync + 'static) -> Self {
        self.settings.has_on_spawn = true;
        self.recipe_mut().on_spawn = Some(Box::new(hook));
        self
    }

    /// Runs `hook` when an object is released, expires or is recycled. Dropping the pool or loading a save
    /// over it releases the live and suspended objects. A rewind or a `clone_from` does not.
    ///
    /// It also runs for a loaded object, which has had no `on_spawn` here. With this hook or `on_destroy`,
    /// a pool takes 8 more bytes a slot, to tell its own objects from copies.
    ///
    /// # Examples
    ///
    /// ```
    /// # use std::sync::Arc;
    /// // A parked sprite should not keep its texture loaded.
    /// let sprites = spawnpool::Prefab::new("sprite", || None::<Arc<[u8]>>)
    ///     .on_release(|texture, _cause| *texture = None);
    /// ```
    #[doc(alias = "actionOnRelease")]
    pub fn on_release(mut self, hook: impl Fn(&mut T, Cause) + Send + Sync + 'static) -> Self {
        self.settings.has_on_release = true;
        self.settings.frees_resources = true;
        self.recipe_mut().on_release = Some(Box::new(hook));
        self
    }

    /// Runs `hook` when an object is destroyed: by [`shrink`](crate::Pool::shrink), `trim`, `unload`,
    /// `restart` or `replace_prefab`, when a save is loaded over it, and when the pool is dropped. The
    /// object is dropped next, or after a `shrink` once its slot is used or cut off.
    ///
    /// It runs once for each object that a pool has built or loaded, and never for a copy that `clone` made.
    /// If the pool is copied, checkpointed or loaded, follow
    /// [this recipe](crate::manual::recipes#an-object-owns-a-resource-of-the-engine) instead.
    ///
    /// If the hook panics, the other objects of that call may be dropped without it.
    ///
    /// # Examples
    ///
    /// ```
    /// let voices = spawnpool::Prefab::new("voice", || 7)
    ///     .on_destroy(|channel| println!("closing channel {channel}"));
    /// ```
    #[doc(alias = "actionOnDestroy")]
    pub fn on_destroy(mut self, hook: impl Fn(&mut T) + Send + Sync + 'static) -> Self {
        self.settings.frees_resources = true;
        self.recipe_mut().on_destroy = Some(Box::new(hook));
        self
    }

    /// Has `renew` replace each object at its spawn, and at its release if it has anything to drop.
    pub(crate) fn renewed_by(mut self, renew: impl Fn(&mut T) + Send + Sync + 'static) -> Self
    where
        T: Default,
    {
        self.settings.has_on_spawn = true;
        self.settings.has_on_release = core::mem::needs_drop::<T>();
        self.recipe_mut().default = Some(T::default);
        self.recipe_mut().renew = Some(Box::new(renew));
        self
    }

    pub(crate) fn name(&self) -> &Arc<str> {
        &self.settings.name
    }

    /// The prefab that `make` returns for `name`, if it has that name.
    pub(crate) fn made_for(
        name: &str,
        make: impl FnOnce(&str) -> Self,
    ) -> Result<Self, PrefabError> {
        let prefab = make(name);
        if **prefab.name() != *name {
            return Err(PrefabError::Misnamed {
                prefab: name.into(),
                actual: prefab.name().clone(),
            });
        }
        Ok(prefab)
    }

    fn recipe_mut(&mut self) -> &mut Recipe<T> {
        Arc::get_mut(&mut self.recipe).expect("only pools share a recipe")
    }

    pub(crate) fn into_parts(self) -> (Settings, Arc<Recipe<T>>) {
        (self.settings, self.recipe)
    }
}

impl<T> fmt::Debug for Prefab<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prefab")
            .field("name", &self.settings.name)
            .field("policy", &self.settings.policy)
            .finish_non_exhaustive()
    }
}

type Hook<T> = Box<dyn Fn(&mut T) + Send + Sync>;
type ReleaseHook<T> = Box<dyn Fn(&mut T, Cause) + Send + Sync>;

/// The caller's code for one prefab.
pub(crate) struct Recipe<T> {
    factory: Box<dyn Fn() -> T + Send + Sync>,
    /// Replaces the object at each spawn and release, if the prefab is a reusing one.
    renew: Option<Hook<T>>,
    /// `T::default`, if the prefab is a reusing one.
    default: Option<fn() -> T>,
    on_spawn: Option<Hook<T>>,
    on_release: Option<ReleaseHook<T>>,
    on_destroy: Option<Hook<T>>,
}

impl<T> Recipe<T> {
    pub(crate) fn default(&self) -> Option<fn() -> T> {
        self.default
    }

    pub(crate) fn build(&self) -> T {
        (self.factory)()
    }

    #[inline]
    pub(crate) fn spawn(&self, object: &mut T) {
        if let Some(renew) = &self.renew {
            renew(object);
        }
        if let Some(hook) = &self.on_spawn {
            undo_on_panic(object, hook, |object| self.drop_unkept(object));
        }
    }

    #[inline]
    pub(crate) fn release(&self, object: &mut T, cause: Cause) {
        match &self.on_release {
            Some(hook) => {
                finally(object, |object| hook(object, cause), |object| self.drop_unkept(object))
            }
            None => self.drop_unkept(object),
        }
    }

    /// Makes an object that is parked drop all that a reusing prefab does not keep.
    #[inline]
    pub(crate) fn drop_unkept(&self, object: &mut T) {
        if let Some(renew) = self.renew.as_ref().filter(|_| needs_drop::<T>()) {
            renew(object);
        }
    }

    pub(crate) fn destroy(&self, object: &mut T) {
        if let Some(hook) = &self.on_destroy {
            hook(object);
        }
    }
}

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
    /// It never makes the buffer smaller, and neither does a pool's `shrink`. If one can grow large, cap it
    /// with `shrink_to`, as below.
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
    /// let mut old = vec![0_u8; 8 << 20];
    /// let mut new = old.reuse(16);
    /// assert!(new.is_empty() && new.capacity() >= 8 << 20);
    /// new.shrink_to(1024);
    /// assert!(new.capacity() < 8 << 20);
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
