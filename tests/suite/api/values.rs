//! Constants, enums and public fields.

use super::*;

#[test]
fn constants_and_variance() {
    fn shorten<'a>(arena: Arena<&'static str>, handle: Handle<&'static str>) -> Option<&'a str> {
        let (mut arena, handle): (Arena<&'a str>, Handle<&'a str>) = (arena, handle);
        arena.remove(handle)
    }
    static ARENAS: [Arena<u8>; 2] = [Arena::new(), Arena::named("a")];
    const NULL: (bool, usize, u64) =
        (Handle::<u8>::NULL.is_null(), Handle::<u8>::NULL.index(), Handle::<u8>::NULL.to_bits());

    let mut arena = Arena::new();
    let handle = arena.insert("a");
    assert_eq!(shorten(arena, handle), Some("a"));
    assert!(ARENAS.iter().all(Arena::is_empty));
    assert_eq!(NULL, (true, u32::MAX as usize, 0x1_ffff_ffff));
    assert_eq!(Handle::<u8>::from_bits(NULL.2), Some(Handle::NULL));
    assert_eq!(peak_overlap([0..2, 1..3]), 2);

    // A container may outlive what its values borrow, as a `Vec` may.
    let mut outliving = Arena::new();
    let text = String::from("b");
    outliving.insert(&text);
}

#[test]
fn exhaustive_enums_and_public_fields() {
    let describe = |event: Event<u8>| match event {
        Event::Spawned { handle } => (handle, 0),
        Event::Released { handle, cause: Cause::Released } => (handle, 1),
        Event::Released { handle, cause: Cause::Expired } => (handle, 2),
        Event::Released { handle, cause: Cause::Recycled } => (handle, 3),
    };
    let handle = Handle::NULL;
    assert_eq!(describe(Event::Released { handle, cause: Cause::Recycled }), (handle, 3));

    let Report { rows, .. } = Pool::<u8>::with_capacity(2).report();
    let ReportRow { prefab, policy, stats, .. } = rows[0].clone();
    let Policy { prewarm, grow_by, limit, when_full, lifetime, .. } = policy;
    let rejects = match when_full {
        WhenFull::Reject => true,
        WhenFull::RecycleOldest => false,
    };
    assert_eq!((prefab, prewarm, grow_by), (Arc::from("default"), 2_usize, 1_usize));
    assert_eq!((limit, lifetime, rejects), (None::<usize>, None::<u64>, true));
    let Stats { live, parked, peak, retired, built, grown, destroyed, recycled, rejected, .. } =
        stats;
    assert_eq!([live, parked, peak, retired], [0_usize, 2, 0, 0]);
    assert_eq!([built, grown, destroyed, recycled, rejected], [2_u64, 0, 0, 0, 0]);
}
