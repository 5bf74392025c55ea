//! The golden digests are never written again. `v1-*` were taken at commit 2f52725, and `v2-*` at
//! 6aaef95.

use super::script::{self, Options};

fn assert_lines(golden: &str, actual: impl Iterator<Item = String>) {
    let actual: Vec<String> = actual.collect();
    assert_eq!(actual.len(), golden.lines().count());
    actual.iter().zip(golden.lines()).for_each(|(actual, golden)| assert_eq!(actual, golden));
}

fn under_every_combination(play: fn(Options, u32) -> u64) -> impl Iterator<Item = String> {
    let line = move |(options, seed): (Options, u32)| {
        format!("{} {:016x}", options.label(), play(options, seed))
    };
    Options::all().zip(1..).map(line)
}

#[test]
fn a_pool_plays_as_released_under_every_combination_of_options() {
    let golden = include_str!("../../golden/v1-pool.digests");
    assert_lines(golden, under_every_combination(script::pool));
}

#[test]
fn a_multi_pool_plays_as_released_under_every_combination_of_options() {
    let golden = include_str!("../../golden/v1-multi-pool.digests");
    assert_lines(golden, under_every_combination(script::multi_pool));
}

#[test]
fn an_arena_plays_as_released() {
    let lines = ["", "bullet", "火"].into_iter().flat_map(|name| {
        [0, 1, 100, 5000]
            .map(|room| format!("\"{name}\" {room} {:016x}", script::arena(name, room)))
    });
    assert_lines(include_str!("../../golden/v1-arena.digests"), lines);
}

#[cfg(feature = "serde")]
mod second_release {
    use super::script::second;
    use super::{assert_lines, under_every_combination};

    #[test]
    fn a_pool_plays_as_released() {
        let golden = include_str!("../../golden/v2-pool.digests");
        assert_lines(golden, under_every_combination(second::pool));
    }

    #[test]
    fn a_multi_pool_plays_as_released() {
        let golden = include_str!("../../golden/v2-multi-pool.digests");
        assert_lines(golden, under_every_combination(second::multi_pool));
    }

    #[test]
    fn an_arena_and_a_side_table_play_as_released() {
        let line = |seed| format!("{seed} {:016x}", second::arena_and_side_table(seed));
        assert_lines(include_str!("../../golden/v2-arena.digests"), (0..12).map(line));
    }
}
