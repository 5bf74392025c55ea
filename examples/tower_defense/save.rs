//! The game in a JSON file.

use std::io::{BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use serde::{Deserialize, Deserializer, Serialize};

use common::Result;
use sim::objects::Enemy;
use sim::{Archetypes, Game, State};

#[derive(Serialize)]
struct Written<Pools> {
    state: State,
    pools: Pools,
}

#[derive(Deserialize)]
struct Read {
    state: State,
    #[serde(deserialize_with = "new_game_with_pools")]
    pools: Game,
}

fn new_game_with_pools<'de, D: Deserializer<'de>>(pools: D) -> std::result::Result<Game, D::Error> {
    let mut game = Game::new(0).map_err(serde::de::Error::custom)?;
    game.pools.restore::<Archetypes, _>(pools).map(|()| game)
}

pub fn write(game: &Game, out: &mut dyn Write) -> Result<()> {
    let pools = game.pools.snapshot::<Archetypes>()?;
    Ok(serde_json::to_writer(out, &Written { state: game.state, pools })?)
}

pub fn parse(json: &str) -> Result<Game> {
    let Read { state, pools } = common::from_json(json)?;
    let mut game = Game { state, ..pools };

    // A loaded `Vec` has no room to spare, and the next enemy in its slot may have further to go.
    for enemy in game.pools.pools_mut::<(Enemy,)>()?.0.values_mut() {
        enemy.path.reserve(Enemy::LONGEST_PATH);
    }
    Ok(game)
}

/// Replaces the file at `path` in one step, so that a failure leaves an earlier one whole.
pub fn replace_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let attempt = || -> Result<()> {
        // The library would put the save in place of a link or a device.
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        if target.symlink_metadata().is_ok_and(|old| !old.is_file()) {
            return Err("it is not a regular file".into());
        }
        let mut out = BufWriter::new(AtomicWriteFile::open(target)?);
        write(&mut out)?;
        Ok(out.into_inner()?.commit()?)
    };
    attempt().map_err(|error| format!("cannot save to {}: {error}", path.display()).into())
}
