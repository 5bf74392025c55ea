//! The game in a JSON file.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::iter;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize};

use common::Result;
use sim::objects::Enemy;
use sim::{Archetypes, Game, State};

/// Ends a loop of symbolic links.
const MOST_LINKS: usize = 40;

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
    let Read { state, pools } = serde_json::from_str(json)?;
    let mut game = Game { state, ..pools };

    // A loaded `Vec` has no room to spare, and the next enemy in its slot may have further to go.
    for enemy in game.pools.pools_mut::<(Enemy,)>()?.0.values_mut() {
        enemy.path.reserve(Enemy::LONGEST_PATH);
    }
    Ok(game)
}

/// The file that `path` leads to, which need not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    iter::successors(Some(path.into()), follow).take(MOST_LINKS).last().unwrap_or_default()
}

/// Writes beside `path` and then renames, so that a failure leaves an earlier file whole. A link
/// stays a link, and the file has the permissions that writing in place would give it.
pub fn replace_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let attempt = || -> Result<()> {
        let path = follow_links(path);
        let folder = path.parent().unwrap_or(&path);
        let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        match path.symlink_metadata() {
            Ok(old) if old.is_file() => file.as_file().set_permissions(old.permissions())?,
            Ok(_) => return Err("it is not a regular file".into()),
            Err(_) => {}
        }
        let mut out = BufWriter::new(file);
        write(&mut out)?;
        let file = out.into_inner()?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    attempt().map_err(|error| format!("cannot save to {}: {error}", path.display()).into())
}
