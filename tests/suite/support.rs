//! Helpers that several test modules use.

use std::sync::{Arc, Mutex};

use spawnpool::{Handle, Pool, Prefab};

pub fn numbers(name: &str) -> Prefab<u32> {
    Prefab::new(name, || 0)
}

pub fn spawn(pool: &mut Pool<u32>, value: u32) -> Handle<u32> {
    pool.spawn(|number| *number = value).unwrap()
}

pub fn values(pool: &Pool<u32>) -> Vec<u32> {
    pool.values().copied().collect()
}

/// Changes the policy of the prefab called "a".
#[cfg(feature = "serde")]
pub fn tune<T>(pool: &mut Pool<T>, change: impl FnOnce(&mut spawnpool::Policy)) {
    let id = pool.prefab("a").unwrap();
    let mut policy = pool.policy_of(id).unwrap();
    change(&mut policy);
    pool.set_policy(id, policy).unwrap();
}

/// The allocations that `work` makes on this thread.
pub fn allocations(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).count_total
}

pub fn panic_message(work: impl FnOnce()) -> String {
    let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_err();
    payload
        .downcast_ref::<&str>()
        .map_or_else(|| payload.downcast_ref::<String>().unwrap().clone(), |&text| text.into())
}

/// A record of the hooks that ran.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn push(&self, line: String) {
        self.0.lock().unwrap().push(line);
    }

    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    /// A hooked prefab whose factory is recorded too.
    pub fn watched(&self, name: &str) -> Prefab<u32> {
        let log = self.clone();
        self.hooked(Prefab::new(name, move || (log.push("make".into()), 0).1))
    }

    pub fn hooked(&self, prefab: Prefab<u32>) -> Prefab<u32> {
        let (spawn, release, destroy) = (self.clone(), self.clone(), self.clone());
        prefab
            .on_spawn(move |_| spawn.push("spawn".into()))
            .on_release(move |number, cause| release.push(format!("{cause:?} {number}")))
            .on_destroy(move |number| destroy.push(format!("destroy {number}")))
    }
}

/// An object too large for any allocator to give billions of.
pub type Huge = [u8; 1 << 16];
pub const BILLIONS: usize = 4_000_000_000;

#[cfg(feature = "serde")]
pub fn bytes(state: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(state).unwrap()
}
