//! Seeded, quick runs of the interpreters that the fuzz targets drive.

use std::cell::Cell;
use std::fmt::Debug;

use arbitrary::{Arbitrary, Unstructured};
use proptest::collection::vec;
use proptest::prelude::{Strategy, any};
use proptest::strategy::Union;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::ops::{Action, Naming, Pick, Scope, SpawnCall};
use crate::{self as model, Container, Op, Setup};

/// Decodes a value as the fuzzer does, so that both drivers share one definition of operations.
fn decoded<T: for<'a> Arbitrary<'a> + Debug>(bytes: usize) -> impl Strategy<Value = T> {
    vec(any::<u8>(), bytes)
        .no_shrink()
        .prop_map(|bytes| T::arbitrary(&mut Unstructured::new(&bytes)).unwrap())
}

fn ops(most: usize) -> impl Strategy<Value = Vec<Op>> {
    vec(decoded(40), 0..most)
}

fn holds<S: Strategy>(cases: u32, inputs: S, property: impl Fn(S::Value)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&inputs, |input| {
        property(input);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn an_arena_agrees_with_slotmap() {
    holds(100, vec(decoded(24), 0..60), |ops| model::arena::play(&ops));
}

#[test]
fn a_side_table_agrees_with_a_map() {
    holds(200, (decoded(4), vec(decoded(8), 0..60)), |(first, ops)| {
        model::side_table::play(first, &ops)
    });
}

#[test]
fn a_pool_agrees_with_the_model() {
    holds(200, (decoded::<Setup>(64), ops(80)), |(setup, ops)| {
        model::play(Container::Pool, &setup, &ops)
    });
}

#[test]
fn a_pool_with_no_options_agrees_with_the_model() {
    holds(100, (decoded::<Setup>(64), ops(120)), |(setup, ops)| {
        model::play(Container::Pool, &Setup { no_options: true, ..setup }, &ops)
    });
}

#[test]
fn queues_agree_with_the_model_whatever_happens_while_they_are_open() {
    let on_a_queue = decoded(16).prop_map(|(prefab, is_second, call)| Op {
        prefab,
        action: Action::Queue { is_second, call },
    });
    let shrink =
        decoded(2).prop_map(|(prefab, scope)| Op { prefab, action: Action::Shrink(scope) });
    let kinds = vec![(5, on_a_queue.boxed()), (1, shrink.boxed()), (5, decoded(40).boxed())];
    let ops = vec(Union::new_weighted(kinds), 0..100);
    holds(200, (decoded::<Setup>(64), ops), |(setup, ops)| {
        model::play(Container::Pool, &setup, &ops)
    });
}

#[test]
fn suspended_objects_agree_with_the_model_whatever_happens_around_them() {
    for container in [Container::Pool, Container::MultiPool] {
        let holding = decoded(4).prop_map(|(prefab, which, n): (_, u8, _)| {
            let action = match which % 8 {
                0..3 => Action::Suspend(Pick::Live(n)),
                3 => Action::Suspend(Pick::Current),
                4 | 5 => Action::Resume(Pick::Suspended(n)),
                _ => Action::Spawn(SpawnCall::Plain, Naming::ById),
            };
            Op { prefab, action }
        });
        let ops = vec(Union::new([holding.boxed(), decoded(40).boxed()]), 0..100);
        holds(120, (decoded::<Setup>(64), ops), |(setup, ops)| {
            model::play(container, &setup, &ops)
        });
    }
}

#[test]
fn recorded_lines_and_replaced_prefabs_agree_with_the_model() {
    for container in [Container::Pool, Container::MultiPool] {
        let replace = decoded(16).prop_map(|(prefab, recipe, fault)| Op {
            prefab,
            action: Action::ReplacePrefab { recipe, fault },
        });
        let ops =
            vec(Union::new_weighted(vec![(1, replace.boxed()), (12, decoded(40).boxed())]), 0..100);
        holds(100, (decoded::<Setup>(64), ops), |(setup, mut ops)| {
            ops.insert(0, Op { prefab: 0, action: Action::RecordCallers(Scope::AllPools) });
            model::play(container, &setup, &ops)
        });
    }
}

#[test]
fn rewinds_agree_with_the_model_whatever_was_registered_or_moved_since() {
    for container in [Container::Pool, Container::MultiPool] {
        let rollback = decoded(16).prop_map(|(prefab, which, lazily, recipe): (_, u8, _, _)| {
            let action = match which % 8 {
                0 => Action::Checkpoint { over_the_last: lazily },
                1..4 => Action::Rewind,
                4 => Action::Unload(Scope::OnePool),
                _ => Action::Register { lazily, recipe },
            };
            Op { prefab, action }
        });
        let ops = vec(Union::new([rollback.boxed(), decoded(40).boxed()]), 0..80);
        holds(100, (decoded::<Setup>(64), ops), |(setup, ops)| {
            model::play(container, &setup, &ops)
        });
    }
}

#[test]
fn copies_and_loads_agree_with_the_model_whatever_was_registered_since() {
    for container in [Container::Pool, Container::MultiPool] {
        let going_back =
            decoded(24).prop_map(|(prefab, which, flag, recipe, format): (_, u8, _, _, _)| {
                let action = match which % 16 {
                    0 => Action::Copy { over_the_last: flag },
                    1..4 => Action::RollBack,
                    4 => Action::Save(format),
                    5..7 => Action::Load,
                    7 => Action::Checkpoint { over_the_last: flag },
                    8..10 => Action::Rewind,
                    10 => Action::Shrink(Scope::AllPools),
                    11 => Action::ReplacePrefab { recipe, fault: 0 },
                    _ => Action::Register { lazily: flag, recipe: Some(recipe) },
                };
                Op { prefab, action }
            });
        let ops = vec(Union::new([going_back.boxed(), decoded(40).boxed()]), 0..80);
        holds(150, (decoded::<Setup>(64), ops), |(setup, mut ops)| {
            ops.insert(0, Op { prefab: 0, action: Action::Copy { over_the_last: false } });
            model::play(container, &setup, &ops)
        });
    }
}

#[test]
fn a_multi_pool_agrees_with_the_model() {
    holds(120, (decoded::<Setup>(64), ops(100)), |(setup, ops)| {
        model::play(Container::MultiPool, &setup, &ops)
    });
}

#[test]
fn a_damaged_save_is_refused_or_gives_a_sound_pool() {
    for container in [Container::Pool, Container::MultiPool] {
        let accepted = Cell::new(0);
        holds(
            150,
            (decoded::<Setup>(64), ops(15), decoded(16), ops(10)),
            |(setup, before, damage, after)| {
                accepted.set(
                    accepted.get()
                        + u32::from(model::damage::play(
                            container, &setup, &before, &damage, &after,
                        )),
                );
            },
        );
        assert!((1..150).contains(&accepted.get()), "both outcomes should be tried");
    }
}

#[test]
fn peak_overlap_agrees_with_counting_at_every_moment() {
    holds(200, vec((0..20_i32, 0..20_i32), 0..30), |ends| {
        let spans = || ends.iter().map(|&(start, end)| start..end);
        let counted =
            (0..20).map(|moment| spans().filter(|span| span.contains(&moment)).count()).max();
        assert_eq!(Some(spawnpool::peak_overlap(spans())), counted);
    });
}
