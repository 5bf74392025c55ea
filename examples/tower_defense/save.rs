//! The game in a JSON file.

use std::io::Write;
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

pub fn to_json(game: &Game) -> Result<String> {
    let pools = game.pools.snapshot::<Archetypes>()?;
    Ok(serde_json::to_string(&Written { state: game.state, pools })?)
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

/// Replaces what is at `path` in one step, so that a failure leaves an earlier save whole.
pub fn replace_file(path: &Path, contents: &[u8]) -> Result<()> {
    let attempt = || {
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(contents)?;
        file.commit()
    };
    attempt().map_err(|error| format!("cannot save to {}: {error}", path.display()).into())
}
