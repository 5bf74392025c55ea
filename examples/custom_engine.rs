//! One set of pooled objects, shared by three systems that know nothing of each other, and no ECS.

use std::error::Error;

use spawnpool::{Handle, Pool, Prefab, SideTable, WhenFull};

const MOST_CRATES: usize = 4;
const FLOOR: f32 = 0.0;

#[derive(Default)]
struct Crate {
    height: f32,
}

/// Stands in for a physics library, which keeps a `u64` of ours on each body and reports contacts
/// a step late.
#[derive(Default)]
struct Physics {
    contacts: Vec<u64>,
}

struct Engine {
    crates: Pool<Crate>,
    /// A component that only some crates have. A stale handle finds none.
    loot: SideTable<Crate, &'static str>,
    /// As for a GPU: one instance for each slot, with `None` for those not drawn.
    instances: Vec<Option<f32>>,
    physics: Physics,
}

impl Engine {
    fn new() -> Result<Self, Box<dyn Error>> {
        let crates = Prefab::reusing("crate", |_| Crate::default())
            .prewarm(MOST_CRATES)
            .limit(MOST_CRATES, WhenFull::Reject)
            .build()?;
        Ok(Self {
            crates,
            loot: SideTable::with_capacity(MOST_CRATES),
            instances: Vec::new(),
            physics: Physics::default(),
        })
    }

    fn drop_crate(
        &mut self,
        height: f32,
        loot: Option<&'static str>,
    ) -> Result<Handle<Crate>, Box<dyn Error>> {
        let handle = self.crates.spawn(|new| new.height = height)?;
        self.loot.extend(loot.map(|loot| (handle, loot)));
        Ok(handle)
    }

    fn fall(&mut self) {
        for (handle, falling) in &mut self.crates {
            falling.height -= 1.0;
            if falling.height <= FLOOR {
                self.physics.contacts.push(handle.to_bits());
            }
        }
    }

    /// Breaks the crates that landed. The bits are checked on their way back, so a contact of a
    /// crate that is gone cannot break the one that took its slot.
    fn land(&mut self) -> Vec<String> {
        let outcome = |user_data| {
            let Some(handle) = Handle::from_bits(user_data) else {
                return format!("ignored {user_data}: not a handle");
            };
            match self.crates.release(handle) {
                Ok(()) => format!(
                    "slot {} spilled {}",
                    handle.index(),
                    self.loot.remove(handle).unwrap_or("nothing")
                ),
                Err(error) => format!("ignored slot {}: {error}", handle.index()),
            }
        };
        self.physics.contacts.drain(..).map(outcome).collect()
    }

    fn upload(&mut self) {
        self.instances.clear();
        self.instances.resize(self.crates.slot_count(), None);
        for (handle, falling) in &self.crates {
            self.instances[handle.index()] = Some(falling.height);
        }
    }
}

fn play() -> Result<(Vec<String>, Engine), Box<dyn Error>> {
    let mut engine = Engine::new()?;
    let shot_down = engine.drop_crate(1.0, Some("arrows"))?;
    engine.drop_crate(1.0, Some("gold"))?;
    engine.drop_crate(5.0, None)?;
    engine.fall();

    // Before physics is heard from, one crate is shot and a new one takes its slot.
    engine.crates.release(shot_down)?;
    engine.drop_crate(9.0, None)?;
    engine.physics.contacts.push(0); // the floor, whose user data was never set

    let log = engine.land();
    engine.upload();
    Ok((log, engine))
}

fn main() -> Result<(), Box<dyn Error>> {
    let (log, engine) = play()?;
    println!("{}\ninstances: {:?}", log.join("\n"), engine.instances);
    Ok(())
}

#[test]
fn a_late_contact_does_not_break_the_crate_that_took_its_slot() {
    let (log, engine) = play().unwrap();
    assert!(log[0].starts_with("ignored slot 0: the handle is stale"));
    assert_eq!(log[1..], ["slot 1 spilled gold", "ignored 0: not a handle"]);
    assert_eq!(engine.instances, [Some(9.0), None, Some(4.0), None]);
    assert!(engine.crates.handles().all(|handle| !engine.loot.contains(handle)));
}
