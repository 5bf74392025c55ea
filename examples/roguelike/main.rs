//! A ring of monsters with its sizes in a file, which change half-way, and a renderer that follows
//! it through events.

mod dungeon;
mod renderer;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::dungeon::{Dungeon, Policies};
use crate::renderer::Renderer;

const DEFAULT_POLICIES: &str = include_str!("pools.toml");

/// Plays a roguelike with no player, and draws its last turn.
#[derive(Parser)]
struct Options {
    /// A TOML file like examples/roguelike/pools.toml, with no size above 100,000
    policies: Option<PathBuf>,
    /// The same seed plays the same game
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The turns to play
    #[arg(long, default_value_t = 200)]
    turns: u32,
}

fn run(options: &Options) -> common::Result<()> {
    let open = |toml: &str| Dungeon::new(Policies::parse(toml)?, options.seed);
    let mut dungeon = match &options.policies {
        Some(path) => common::read(path, open)?,
        None => open(DEFAULT_POLICIES)?,
    };
    let mut renderer = Renderer::default();
    for turn in 0..options.turns {
        if turn == options.turns / 2 {
            dungeon.descend()?;
        }
        dungeon.take_turn();
        renderer.follow(&mut dungeon.actors);
    }
    println!("{}\n{}", renderer.draw(&dungeon.actors), dungeon.actors.report());
    Ok(())
}

fn main() -> ExitCode {
    common::exit_code(run(&Options::parse()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sprites_stay_in_step_through_recycling_and_expiry() {
        let mut dungeon = Dungeon::new(Policies::parse(DEFAULT_POLICIES).unwrap(), 1).unwrap();
        let mut renderer = Renderer::default();
        for _ in 0..500 {
            dungeon.take_turn();
            for (handle, actor) in &dungeon.actors {
                assert!(
                    renderer.sprites.contains(handle) || actor.scale == 1.0,
                    "a spawn kept an old scale"
                );
            }
            renderer.follow(&mut dungeon.actors);
            let sprites = renderer.sprites.iter().map(|(handle, sprite)| (handle, sprite.colour));
            assert!(
                sprites.eq(dungeon.actors.iter().map(|(handle, actor)| (handle, actor.colour)))
            );
        }
        let monsters = dungeon.actors.report().rows[0].stats;
        assert_eq!((monsters.built, monsters.peak, monsters.recycled), (12, 12, renderer.recycled));
        assert!(renderer.recycled > 100 && renderer.expired > 10);
    }

    #[test]
    fn the_later_policies_take_over_at_once() {
        let mut dungeon = Dungeon::new(Policies::parse(DEFAULT_POLICIES).unwrap(), 1).unwrap();
        let mut renderer = Renderer::default();
        (0..50).for_each(|_| dungeon.take_turn());
        let before = dungeon.actors.report().rows[0].stats;
        dungeon.descend().unwrap();
        let after = dungeon.actors.report().rows[0].stats;
        assert_eq!((before.live, after.live, after.recycled - before.recycled), (12, 6, 6));
        renderer.follow(&mut dungeon.actors);
        assert!(renderer.sprites.handles().eq(dungeon.actors.handles()));
    }

    #[test]
    fn one_later_table_may_bring_any_limit() {
        for when_full in ["reject", "recycle_oldest"] {
            let toml = format!(
                "[monster]\n[corpse]\nlimit = 7\n[later.monster]\nlimit = 2\nwhen_full = '{when_full}'"
            );
            let mut dungeon = Dungeon::new(Policies::parse(&toml).unwrap(), 1).unwrap();
            (0..50).for_each(|_| dungeon.take_turn());
            dungeon.descend().unwrap();
            let rows = dungeon.actors.report().rows;
            assert_eq!((rows[0].stats.live, rows[1].policy.limit), (2, Some(7)));
        }
    }

    #[test]
    fn bad_policies_are_named() {
        for (monster, expected) in [
            ("prewram = 1", "unknown field `prewram`"),
            ("prewarm = 4000000000", "4000000000 is above"),
            ("[later.monster]\nlimit = 100001", "later.monster.limit: 100001"),
            ("[later.corpse]\ngrow_by = 0", r#""later.corpse": grow_by is 0"#),
            ("[later.later.corpse]", "unknown field `later`"),
            ("prewarm = 9\nlimit = 8", "above its limit of 8"),
        ] {
            let toml = format!("[corpse]\n[monster]\n{monster}");
            let error = Policies::parse(&toml)
                .and_then(|policies| Dungeon::new(policies, 1))
                .err()
                .unwrap();
            assert!(error.to_string().contains(expected), "{error}");
        }
    }
}
