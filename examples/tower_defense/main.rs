//! A seeded, headless tower defence that allocates nothing once its pools are prewarmed.

mod save;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use spawnpool::Prefab;

use sim::objects::Bullet;
use sim::{Game, State};

/// Plays a tower defence with no window, and reports on its pools.
#[derive(Parser)]
struct Options {
    /// The same seed plays the same game
    #[arg(long, default_value_t = 1, conflicts_with = "load")]
    seed: u64,
    /// The frame to stop at, counted from the start of the game even after a load
    #[arg(long, default_value_t = 3600)]
    frames: u64,
    /// Saves the game when it stops
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Resumes a saved game, of at most 16 MiB
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Plants a leak, and reports the line that causes it
    #[arg(long, conflicts_with_all = ["save", "load"])]
    leak: bool,
}

/// Plays up to frame `end`, and returns the number of calls that the allocator saw.
fn play(game: &mut Game, end: u64) -> u64 {
    let allocations = allocation_counter::measure(|| {
        while game.state.frame < end {
            game.build_somewhere();
            game.step();
        }
    });
    allocations.count_total
}

/// [`play`] with a planted bug: it fires flares, and their prefab was given no lifetime.
fn play_with_leak(game: &mut Game, end: u64) -> common::Result<u64> {
    game.pools.record_callers()?;
    let flare = game.pools.register(Prefab::reusing("flare", |_| Bullet::default()))?;
    let allocations = allocation_counter::measure(|| {
        while game.state.frame < end {
            _ = game.pools.spawn(flare, |flare| *flare = Bullet::default());
            play(game, end.min(game.state.frame + 10));
        }
    });
    Ok(allocations.count_total)
}

fn run(options: &Options) -> common::Result<()> {
    let mut game = match &options.load {
        Some(path) => common::read(path, save::parse)?,
        None => Game::new(options.seed)?,
    };
    let allocations = if options.leak {
        play_with_leak(&mut game, options.frames)?
    } else {
        play(&mut game, options.frames)
    };
    if let Some(path) = &options.save {
        save::replace_file(path, |out| save::write(&game, out))?;
    }

    let State { seed, frame, gold, kills, breaches, shots, hits, stale_handles } = game.state;
    println!("seed {seed}, frame {frame}: {kills} kills, {breaches} breaches, {gold} gold");
    println!("{shots} shots, {hits} hits\n\n{}\n", game.pools.report());
    println!("stale handles refused: {stale_handles}");
    println!("allocations after prewarm: {allocations}");
    Ok(())
}

fn main() -> ExitCode {
    common::exit_code(run(&Options::parse()))
}
