//! Every error can be built and shown.

use super::*;

#[test]
fn every_error_of_handles_prefabs_and_spawns_can_be_built() {
    let (name, requested, archetype) = (|| Arc::<str>::from("a"), 1_usize, "A");
    let reason = ReserveError::OutOfMemory { requested };
    let errors: [&dyn Error; 24] = [
        &HandleError::Null,
        &HandleError::Stale,
        &HandleError::Foreign,
        &HandleError::Repeated,
        &HandleError::Unregistered,
        &reason,
        &ReserveError::TooManySlots { requested },
        &PrefabError::PrewarmAboveLimit { prefab: name(), prewarm: requested, limit: requested },
        &PrefabError::ZeroBatch { prefab: name() },
        &PrefabError::RecycleWithoutLimit { prefab: name() },
        &PrefabError::NoRoom { prefab: name(), reason },
        &PrefabError::Duplicate { prefab: name() },
        &PrefabError::Unknown { prefab: name(), known: vec![name()] },
        &PrefabError::WrongArchetype { prefab: name(), requested: archetype, actual: archetype },
        &PrefabError::Misnamed { prefab: name(), actual: name() },
        &PrefabError::ForeignId,
        &SpawnError::<u8>::Full { prefab: name(), limit: requested },
        &SpawnError::<u8>::NoRoom { prefab: name(), reason },
        &SpawnError::<u8>::ForeignId,
        &SpawnError::Init(1),
        &ArchetypeError::Unregistered { archetype },
        &ArchetypeError::Repeated { archetype },
        &ArchetypeError::LeftOut { archetype },
        &ArchetypeError::NameClash { archetype },
    ];
    assert!(errors.iter().all(|error| !error.to_string().is_empty()));
}

#[test]
fn every_error_of_loads_mirrors_and_queues_can_be_built() {
    let (name, no_room) = (|| "a".into(), ReserveError::OutOfMemory { requested: 1 });
    let left_out = spawnpool::ArchetypeError::LeftOut { archetype: "u8" };
    let refusals: [SpawnAtError<Handle<u8>>; 9] = [
        SpawnAtError::Null,
        SpawnAtError::Stale,
        SpawnAtError::Foreign,
        SpawnAtError::Retired,
        SpawnAtError::Occupied { holder: Handle::NULL },
        SpawnAtError::TooFar { gap: 2, max_gap: 1 },
        SpawnAtError::Full { prefab: name(), limit: 1 },
        SpawnAtError::NoRoom(no_room),
        SpawnAtError::ForeignId,
    ];
    let errors: [&dyn Error; 13] = [
        &PrefabError::LimitBelowLive { prefab: name(), live: 2, limit: 1 },
        &PrefabError::NoAgeOrder { prefab: name() },
        &LoadError::Damaged { reason: "why".into() },
        &LoadError::Prefab(PrefabError::ForeignId),
        &LoadError::OverLimit { prefab: name(), live: 2, limit: 1 },
        &LoadError::Archetype(left_out),
        &LoadError::NoRoom(no_room),
        &QueueError::Closed,
        &QueueError::ShareUsedUp { spawns: 1 },
        &QueueError::TooManyReleases { releases: 1 },
        &QueueError::Foreign,
        &SpawnNamedError::Unknown(PrefabError::ForeignId),
        &SpawnNamedError::Refused(SpawnError::ForeignId),
    ];
    assert!(refusals.iter().all(|refusal| !refusal.to_string().is_empty()));
    assert!(errors.iter().all(|error| !error.to_string().is_empty()));
}
