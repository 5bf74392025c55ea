//! Pools that a checkpoint or a save leaves out with `Skip`.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use spawnpool::{Handle, MultiCheckpoint, MultiPool, Prefab, Skip};

#[derive(Default)]
struct Sound;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Orc {
    roars: Vec<Handle<Sound>>,
}

type Saved = (Orc, Skip<Sound>);

fn play_sound(pools: &mut MultiPool) -> Handle<Sound> {
    let sound = pools.get_or_register("sound", |name| Prefab::new(name, || Sound)).unwrap();
    pools.spawn(sound, |_| {}).unwrap()
}

/// Plays run after run, each from what the last one saved. Only the orc's own fields ever change.
fn assert_roars_stay_refused<S>(save: fn(&MultiPool) -> S, load: fn(&mut MultiPool, S)) {
    for has_menu in [true, false] {
        let mut last = None;
        for _ in 0..5 {
            let mut pools = MultiPool::new();
            let orc = pools.register(Prefab::new("orc", Orc::default)).unwrap();
            let music = has_menu.then(|| play_sound(&mut pools));
            match last.take() {
                Some(saved) => {
                    load(&mut pools, saved);
                    assert_eq!(
                        (pools.len(), music.is_some_and(|own| pools.contains(own))),
                        (1, false)
                    );
                }
                None => _ = pools.spawn(orc, |_| {}),
            }
            let roar = play_sound(&mut pools);
            let orc = pools.pool_mut::<Orc>().unwrap().values_mut().next().unwrap();
            assert!(!orc.roars.contains(&roar));
            orc.roars.push(roar);
            last = Some(save(&pools));
        }
    }
}

#[test]
fn a_saved_handle_into_a_skipped_pool_is_refused_run_after_run() {
    assert_roars_stay_refused::<Value>(
        |pools| json!(pools.snapshot::<Saved>().unwrap()),
        |pools, save| pools.restore::<Saved, _>(save).unwrap(),
    );
    assert_roars_stay_refused::<MultiCheckpoint<Saved>>(
        |pools| pools.checkpoint().unwrap(),
        |pools, checkpoint| pools.load(checkpoint).unwrap(),
    );
}

#[test]
fn a_skipped_pool_changes_no_bytes_and_a_rewind_leaves_it_alone() {
    let mut pools = MultiPool::new();
    pools.register(Prefab::new("orc", Orc::default)).unwrap();
    let before = json!(pools.checkpoint::<Saved>().unwrap());
    play_sound(&mut pools);
    pools.load(pools.checkpoint::<Saved>().unwrap()).unwrap();
    let (checkpoint, sound) = (pools.checkpoint::<Saved>().unwrap(), play_sound(&mut pools));
    pools.rewind(&checkpoint).unwrap();
    assert!(pools.contains(sound));
    assert_eq!(json!(pools.checkpoint::<Saved>().unwrap()), before);
}

#[test]
fn no_load_gives_a_skipped_pool_a_name_that_it_has_had() {
    type All = (f32, Skip<char>);
    let new_run = || {
        let mut pools = MultiPool::new();
        pools
            .register(Prefab::new("depth", || 0.0_f32))
            .and(pools.register(Prefab::new("letter", || 'a')))
            .unwrap();
        pools
    };
    for (depths, is_one_run) in
        [([-5.0, -80.0, 0.25, 0.5], false), ([-5.0, -5.0, -80.0, -5.0], true)]
    {
        let (mut pools, mut letters) = (new_run(), Vec::new());
        let depth = pools.spawn_named("depth", |_| {}).unwrap().downcast::<f32>().unwrap();
        for value in depths {
            pools[depth] = value;
            let save = json!(pools.snapshot::<All>().unwrap());
            if !is_one_run {
                pools = new_run();
            }
            pools.restore::<All, _>(save).unwrap();
            let letter = pools.spawn_named("letter", |_| {}).unwrap();
            assert!(letters.iter().all(|&earlier| !pools.contains_any(earlier)));
            letters.push(letter);
        }
    }
}

#[test]
fn a_load_leaves_the_clock_of_a_skipped_pool() {
    let mut pools = MultiPool::new();
    play_sound(&mut pools);
    pools.advance(7, |_, _| {});
    pools.load(pools.checkpoint::<Saved>().unwrap()).unwrap();
    assert_eq!(pools.pool::<Sound>().unwrap().now(), 7);
}
