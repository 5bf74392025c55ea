//! `MultiPool`.

use spawnpool::{
    ArchetypeError, Handle, HandleError, MultiPool, Prefab, PrefabError, Skip, SpawnError,
};

use crate::support::{Log, numbers};

fn names(pools: &MultiPool) -> Vec<String> {
    pools.report().rows.iter().map(|row| row.prefab.to_string()).collect()
}

fn game() -> MultiPool {
    let mut pools = MultiPool::default();
    pools.register(numbers("goblin").lifetime(2)).unwrap();
    pools.register(Prefab::new("矢", || 'a').lifetime(2)).unwrap();
    pools.register(numbers("orc").lifetime(3)).unwrap();
    pools
}

/// Spawns one object of each prefab of `game`, in slots 0, 0 and 1, and names them as they expire.
fn expiry_order(pools: &mut MultiPool) -> Vec<&'static str> {
    let orc = pools.spawn(pools.prefab::<u32>("orc").unwrap(), |_| {}).unwrap();
    pools.spawn(pools.prefab::<char>("矢").unwrap(), |_| {}).unwrap();
    pools.spawn(pools.prefab::<u32>("goblin").unwrap(), |_| {}).unwrap();
    assert!(!pools.is_empty());
    let mut order = Vec::new();
    pools.advance(9, |handle, _| {
        order.push(
            handle.downcast().map_or("矢", |enemy| if enemy == orc { "orc" } else { "goblin" }),
        )
    });
    assert!(pools.is_empty());
    order
}

#[test]
fn objects_expire_by_deadline_then_slot_then_name_across_pools() {
    assert_eq!(expiry_order(&mut game()), ["矢", "goblin", "orc"]);

    let mut pools = MultiPool::new();
    let b = pools.register(Prefab::new("b", || 'b').lifetime(1)).unwrap();
    let a = pools.register(numbers("a").lifetime(1)).unwrap();
    let mut expected =
        vec![pools.spawn(b, |_| {}).unwrap().into(), pools.spawn(a, |_| {}).unwrap().into()];
    pools.advance(1, |handle, _| assert_eq!(Some(handle), expected.pop()));
    assert!(expected.is_empty());
}

#[test]
fn wrong_names_are_errors() {
    let mut pools = game();
    let known = ["goblin", "矢", "orc"].map(Into::into).into();
    assert_eq!(
        pools.prefab::<u32>("Orc"),
        Err(PrefabError::Unknown { prefab: "Orc".into(), known })
    );
    let wrong =
        PrefabError::WrongArchetype { prefab: "矢".into(), requested: "u32", actual: "char" };
    assert_eq!(pools.prefab::<u32>("矢"), Err(wrong.clone()));
    assert_eq!(pools.get_or_register("矢", numbers), Err(wrong));
    assert_eq!(pools.register(numbers("矢")), Err(PrefabError::Duplicate { prefab: "矢".into() }));
    let misnamed = PrefabError::Misnamed { prefab: "troll".into(), actual: "ogre".into() };
    assert_eq!(pools.get_or_register("troll", |_| numbers("ogre")), Err(misnamed));
    assert!(pools.register(Prefab::new("bad", || 0.0).grow_by(0)).is_err());
    assert_eq!(names(&pools), ["goblin", "矢", "orc"]);
}

#[test]
fn foreign_ids_and_unregistered_types_are_errors() {
    let (mut pools, mut other) = (game(), MultiPool::new());
    let (same_type, other_type) = (
        other.register(numbers("orc")).unwrap(),
        other.register(Prefab::new("x", || 0_i8)).unwrap(),
    );
    assert_eq!(pools.spawn(same_type, |_| {}), Err(SpawnError::ForeignId));
    assert_eq!(pools.spawn(other_type, |_| {}), Err(SpawnError::ForeignId));

    let handle = other.spawn(other_type, |_| {}).unwrap();
    assert_eq!(
        [pools.release(handle), pools.release_any(handle.into())],
        [Err(HandleError::Unregistered); 2]
    );
    assert!(
        pools.get_mut(handle).is_none()
            && !pools.contains(handle)
            && !pools.contains_any(handle.into())
    );
    let unregistered = ArchetypeError::Unregistered { archetype: "i8" };
    assert_eq!(pools.visit::<i8>(|_, _| {}), Err(unregistered));
    assert_eq!(pools.pools_mut::<(u32, i8)>().unwrap_err(), unregistered);
    assert_eq!(
        pools.pools_mut::<(u32, char, u32)>().unwrap_err(),
        ArchetypeError::Repeated { archetype: "u32" }
    );
}

/// So many types that some are all but sure to share a hash.
#[test]
fn each_of_many_archetypes_finds_its_own_pool() {
    #[derive(Default)]
    struct Tagged<const A: u8, const B: u8>;

    fn register<T: Default + Send + Sync + 'static>(
        pools: &mut MultiPool,
    ) -> fn(&MultiPool) -> bool {
        assert!(pools.pool::<T>().is_none());
        pools.register(Prefab::new(std::any::type_name::<T>(), T::default)).unwrap();
        |pools| pools.pool::<T>().is_some() && !pools.contains_any(Handle::<T>::NULL.into())
    }
    let (mut pools, mut checks) = (MultiPool::new(), Vec::new());
    macro_rules! rows {
        ($($a:literal)*) => { $(rows!($a: 0 1 2 3 4 5 6 7);)* };
        ($a:literal: $($b:literal)*) => { $(checks.push(register::<Tagged<$a, $b>>(&mut pools));)* };
    }
    rows!(0 1 2 3 4 5 6 7);
    assert!(checks.iter().all(|check| check(&pools)));

    type Row<const B: u8> = Tagged<7, B>;
    let eight = pools
        .pools_mut::<(Row<7>, Row<6>, Row<5>, Row<4>, Row<3>, Row<2>, Row<1>, Row<0>)>()
        .unwrap();
    assert!(eight.7.spawn(|_| {}).is_ok());
}

#[test]
fn a_prefab_registered_on_a_borrowed_pool_is_found_and_reported() {
    let mut pools = game();
    let troll = pools.pool_mut().unwrap().register(numbers("troll")).unwrap();
    pools.register(Prefab::new("bolt", || 'b')).unwrap();
    assert_eq!(pools.prefab("troll"), Ok(troll));
    assert_eq!(names(&pools), ["goblin", "矢", "orc", "troll", "bolt"]);
}

#[test]
fn a_copy_must_name_every_archetype_of_both_sides() {
    let (mut pools, mut empty) = (game(), MultiPool::new());
    let left_out = ArchetypeError::LeftOut { archetype: "char" };
    assert_eq!(pools.try_clone::<(u32,)>().unwrap_err(), left_out);
    assert_eq!(empty.try_clone_from::<(u32,)>(&pools), Err(left_out));
    assert_eq!(pools.try_clone_from::<(u32,)>(&empty), Err(left_out));
    assert_eq!(
        pools.try_clone::<(u32, char, Skip<u32>)>().unwrap_err(),
        ArchetypeError::Repeated { archetype: "u32" }
    );
    assert_eq!((names(&pools).len(), names(&empty).len()), (3, 0));
}

#[test]
fn a_rollback_leaves_skipped_pools_alone() {
    struct Sound;
    type State = (u32, Skip<Sound>, char, i64);

    let log = Log::default();
    let mut pools = MultiPool::new();
    let chime = pools.register(Prefab::new("chime", || Sound)).unwrap();
    pools.register(Prefab::new("矢", || 'a')).unwrap();
    let confirmed = pools.try_clone::<State>().unwrap();
    assert_eq!(names(&confirmed), ["矢"]);
    pools.try_clone_from::<State>(&confirmed).unwrap();
    assert_eq!(names(&pools), ["chime", "矢"]);

    let sound = pools.spawn(chime, |_| {}).unwrap();
    pools.register(log.hooked(numbers("late")).prewarm(1)).unwrap();
    pools.try_clone_from::<State>(&confirmed).unwrap();
    assert!(pools.contains(sound) && pools.pool::<u32>().is_none());
    assert_eq!(
        (names(&pools), log.take()),
        (vec!["矢".into(), "chime".into()], vec!["destroy 0".into()])
    );
}

#[test]
fn skipped_prefabs_keep_their_order_when_the_copied_ones_change() {
    let mut pools = game();
    pools.register(Prefab::new("late", || ())).unwrap();
    pools.try_clone_from::<((), Skip<u32>, Skip<char>)>(&MultiPool::new()).unwrap();
    assert_eq!(names(&pools), ["goblin", "矢", "orc"]);
}

#[test]
fn a_copy_has_the_order_of_its_source_and_not_of_the_tuple() {
    let mut copy = game().try_clone::<(char, u32)>().unwrap();
    assert_eq!(format!("{copy:?}"), format!("{:?}", game()));
    assert_eq!(
        (names(&copy), expiry_order(&mut copy)),
        (names(&game()), expiry_order(&mut game()))
    );
}
