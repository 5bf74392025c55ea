//! [`Prefab`]: how to build and reset one kind of object.

mod id;
mod policy;
mod recipe;

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::fmt;

pub use self::id::PrefabId;
pub use self::policy::{Policy, WhenFull};
pub use self::recipe::Cause;
pub(crate) use self::recipe::Recipe;
use crate::error::PrefabError;

/// All of a prefab that does not depend on its type.
pub(crate) struct Settings {
    pub(crate) name: Arc<str>,
    pub(crate) policy: Policy,
    pub(crate) has_on_spawn: bool,
    pub(crate) has_on_release: bool,
    pub(crate) keeps_age_order: bool,
}

impl Settings {
    fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            policy: Policy::default(),
            has_on_spawn: false,
            has_on_release: false,
            keeps_age_order: false,
        }
    }
}

/// A named recipe for a `T`: its factory, sizes and hooks.
///
/// [`build`](Self::build) makes a pool of it, and `register` adds it to a [`Pool`](crate::Pool) or a
/// [`MultiPool`](crate::MultiPool). The settings are checked then. Each setter takes O(1) time, and
/// replaces what an earlier call of it set.
///
/// # Examples
///
/// ```
/// # use spawnpool::{Prefab, WhenFull};
/// let trails = Prefab::new("trail", || Vec::<[f32; 2]>::with_capacity(32))
///     .prewarm(256)
///     .limit(256, WhenFull::RecycleOldest)
///     .lifetime(90)
///     .on_spawn(|points| points.clear())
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
    /// A prefab whose objects `factory` builds, with the [default policy](Policy) and no hooks.
    ///
    /// Give the objects their buffers here. A prefab takes a factory and not a template because a
    /// clone of an empty `Vec` has no capacity.
    ///
    /// # Examples
    ///
    /// ```
    /// let labels = spawnpool::Prefab::new("label", || String::with_capacity(16));
    /// ```
    #[doc(alias = "createFunc")]
    pub fn new(name: impl AsRef<str>, factory: impl Fn() -> T + Send + Sync + 'static) -> Self {
        let recipe = Recipe {
            factory: Box::new(factory),
            on_spawn: None,
            on_release: None,
            on_destroy: None,
        };
        Self { recipe: Arc::new(recipe), settings: Settings::new(name.as_ref()) }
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

    /// Keeps the order of spawns for [`oldest_first`](crate::Pool::oldest_first), at 8 bytes a slot.
    /// A prefab that recycles keeps it anyway.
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

    /// Runs `hook` when an object is released, expires or is recycled. It does not run when the pool is
    /// dropped, copied over or rewound.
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
        self.recipe_mut().on_release = Some(Box::new(hook));
        self
    }

    /// Runs `hook` just before an object is dropped: by [`shrink`](crate::Pool::shrink), `trim`,
    /// `unload` or `replace_prefab`, when a save is loaded over it, and when the pool is dropped.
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
        self.recipe_mut().on_destroy = Some(Box::new(hook));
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
