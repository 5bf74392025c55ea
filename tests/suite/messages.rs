//! What people read: errors, panics, `Debug` and the report.

use std::panic::Location;
use std::sync::Mutex;

use spawnpool::{
    AnyHandle, ArchetypeError, Arena, Cause, Event, Handle, HandleError, MultiPool, Pool, Prefab,
    PrefabError, Queue, QueueError, ReserveError, SpawnError, SpawnNamedError, WhenFull,
};

use crate::support::{numbers, panic_message, spawn};

#[test]
fn errors_name_their_cause() {
    let (prefab, archetype) = (std::sync::Arc::<str>::from("orc\n"), "Enemy");
    let reason = ReserveError::OutOfMemory { requested: 77 };
    let name = || prefab.clone();
    let cases: [(&dyn std::error::Error, &str); 30] = [
        (&HandleError::Null, "null"),
        (&HandleError::Stale, "stale"),
        (&HandleError::Foreign, "not issued here"),
        (&HandleError::Repeated, "twice"),
        (&HandleError::Unregistered, "register a prefab"),
        (&ReserveError::TooManySlots { requested: 77 }, "77: handles can name 4294967294 slots"),
        (
            &PrefabError::PrewarmAboveLimit { prefab: name(), prewarm: 9, limit: 8 },
            r#""orc\n": a prewarm of 9 is above its limit of 8"#,
        ),
        (&PrefabError::ZeroBatch { prefab: name() }, r#""orc\n": grow_by is 0"#),
        (&PrefabError::RecycleWithoutLimit { prefab: name() }, "needs a limit"),
        (
            &PrefabError::NoRoom { prefab: name(), reason },
            r#""orc\n": no room for 77: the allocator"#,
        ),
        (&PrefabError::Duplicate { prefab: name() }, r#""orc\n": the name is already"#),
        (
            &PrefabError::Unknown {
                prefab: name(), known: vec!["तीर्".into(), "b".into()]
            },
            r#"are ["तीर्", "b"]"#,
        ),
        (
            &PrefabError::WrongArchetype { prefab: name(), requested: "A", actual: "B" },
            "makes `B`, not `A`",
        ),
        (&PrefabError::Misnamed { prefab: name(), actual: "b".into() }, r#"not "b""#),
        (
            &PrefabError::LimitBelowLive { prefab: name(), live: 9, limit: 8 },
            "9 objects are live, above a limit of 8",
        ),
        (&PrefabError::NoAgeOrder { prefab: name() }, "`keep_age_order`"),
        (&PrefabError::ForeignId, "another pool"),
        (&SpawnError::<u8>::Full { prefab: name(), limit: 8 }, r#""orc\n" is at its limit of 8"#),
        (&SpawnError::<u8>::NoRoom { prefab: name(), reason }, "cannot grow: no room for 77"),
        (&SpawnError::<u8>::ForeignId, "another pool"),
        (&SpawnError::Init("no path"), "init failed: no path"),
        (&SpawnNamedError::Refused(SpawnError::ForeignId), "another pool"),
        (&QueueError::Closed, "call `open_queues`"),
        (&QueueError::ShareUsedUp { spawns: 8 }, "share of 8 spawns"),
        (&QueueError::TooManyReleases { releases: 8 }, "room for 8 releases"),
        (&QueueError::Foreign, "another pool, or before a rewind"),
        (&ArchetypeError::Unregistered { archetype }, "no pool holds `Enemy`"),
        (&ArchetypeError::Repeated { archetype }, "`Enemy` is in the tuple twice"),
        (&ArchetypeError::LeftOut { archetype }, "`Skip<Enemy>`"),
        (&ArchetypeError::NameClash { archetype }, "another pool's name"),
    ];
    for (error, expected) in cases {
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn indexing_with_a_stale_handle_panics_at_the_callers_line_and_shows_the_handle() {
    static FILES: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let (thread, previous) = (std::thread::current().id(), std::panic::take_hook());
    std::panic::set_hook(Box::new(move |panic| {
        if std::thread::current().id() == thread {
            FILES.lock().unwrap().extend(panic.location().map(Location::file).map(String::from));
        }
        previous(panic);
    }));

    let (mut arena, mut pool, mut pools) =
        (Arena::named("default"), Pool::default(), MultiPool::new());
    let handle = arena.insert(0_u32);
    arena.clear();
    spawn(&mut pool, 0);
    pool.release_all();
    let unregistered =
        [panic_message(|| _ = pools[handle].pow(2)), panic_message(|| pools[handle] = 1)];
    pools.register(numbers("default")).unwrap();
    pools.pool_mut().unwrap().clone_from(&pool);
    let stale = [
        panic_message(|| _ = arena[handle].pow(2)),
        panic_message(|| arena[handle] = 1),
        panic_message(|| _ = pool[handle].pow(2)),
        panic_message(|| pool[handle] = 1),
        panic_message(|| _ = pools[handle].pow(2)),
        panic_message(|| pools[handle] = 1),
    ];

    let files = FILES.lock().unwrap().clone();
    assert_eq!(files, [file!(); 8]);
    assert_eq!(
        stale,
        [(); 6].map(|()| format!("cannot index with {handle:?}: {}", HandleError::Stale))
    );
    assert!(unregistered.iter().all(|message| message.contains("register a prefab")));
}

#[test]
fn debug_output_is_readable() {
    let handle = Handle::<u32>::from_bits(17 << 32 | 3).unwrap();
    assert_eq!(
        format!("{handle:?} {:?} {:?}", Handle::<u32>::NULL, AnyHandle::from(handle)),
        "Handle(3v17) Handle(null) AnyHandle(3v17)"
    );
    let events = [Event::Spawned { handle }, Event::Released { handle, cause: Cause::Expired }];
    assert_eq!(
        format!("{events:?}"),
        "[Spawned { handle: Handle(3v17) }, Released { handle: Handle(3v17), cause: Expired }]"
    );
    assert!(
        format!("{:?}", numbers("orc").prewarm(3))
            .starts_with(r#"Prefab { name: "orc", policy: Policy { prewarm: 3,"#)
    );

    let mut pools = MultiPool::new();
    let orc = pools.register(numbers("orc").prewarm(2)).unwrap();
    let handle = pools.spawn(orc, |number| *number = 7).unwrap();
    assert!(format!("{orc:?}").starts_with("PrefabId(0, 0x"));
    assert_eq!(
        format!("{:?}", Queue::<_, ()>::new(orc, 1, 1)),
        "Queue { is_open: false, recorded: 0, spawns_left: 0, .. }"
    );
    assert_eq!(
        format!("{pools:?} {:?}", pools.pool::<u32>().unwrap()),
        format!(r#"{{"u32": 1}} {{{handle:?}: 7}}"#)
    );
}

#[test]
fn the_report_is_a_table_that_no_name_can_break() {
    let mut pool =
        numbers("géant\u{1b}[2J\n").prewarm(2).limit(100_000, WhenFull::Reject).build().unwrap();
    pool.register(numbers(r#"orc's "axe""#)).unwrap();
    pool.spawn_batch(0..3, |_, _, _| {});
    let expected = r#"
prefab            live  parked  peak  prewarm   limit  built  grown  destroyed  recycled  rejected
géant\u{1b}[2J\n     3       0     3        2  100000      3      1          0         0         0
orc's "axe"          0       0     0        0       -      0      0          0         0         0"#;
    assert_eq!(format!("\n{}", pool.report()), expected);

    let long = Prefab::new("x".repeat(70_000), || ()).build().unwrap();
    assert_eq!(long.report().to_string().lines().count(), 2);
}
