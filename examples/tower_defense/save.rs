//! The game in a JSON file.

use std::io::{BufWriter, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use common::Result;
use sim::objects::Enemy;
use sim::{Archetypes, Game, State};

#[derive(Serialize, Deserialize)]
struct SaveFile<Pools> {
    state: State,
    pools: Pools,
}

pub fn write(game: &Game, out: &mut dyn Write) -> Result<()> {
    let pools = game.pools.snapshot::<Archetypes>()?;
    Ok(serde_json::to_writer(out, &SaveFile { state: game.state, pools })?)
}

pub fn parse(json: &str) -> Result<Game> {
    let SaveFile::<serde_json::Value> { state, pools } = serde_json::from_str(json)?;
    let mut game = Game { state, ..Game::new(state.seed)? };
    game.pools.restore::<Archetypes, _>(pools)?;

    // A loaded `Vec` has no room to spare, and the next enemy in its slot may have further to go.
    for enemy in game.pools.pools_mut::<(Enemy,)>()?.0.values_mut() {
        enemy.path.reserve(Enemy::LONGEST_PATH);
    }
    Ok(game)
}

/// Writes beside `path` and then renames, so that a failure leaves an earlier file whole.
pub fn replace_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let attempt = || -> Result<()> {
        let mut out =
            BufWriter::new(tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?);
        write(&mut out)?;
        let file = out.into_inner()?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    attempt().map_err(|error| format!("cannot save to {}: {error}", path.display()).into())
}
