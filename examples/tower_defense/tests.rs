use spawnpool::{Handle, Prefab, PrefabId};

use crate::{play, play_with_leak, save};
use sim::geometry::{Point, point};
use sim::objects::{Bullet, Enemy, Spark, Tower};
use sim::{BASE, Game};

const SPOT: Point = point(200.0, 200.0);

fn saved(game: &Game) -> String {
    let mut json = Vec::new();
    save::write(game, &mut json).unwrap();
    String::from_utf8(json).unwrap()
}

fn enemy(game: &mut Game, breed: PrefabId<Enemy>, health: u32) -> Handle<Enemy> {
    game.pools
        .spawn(breed, |enemy| enemy.set_out(SPOT, health, &mut fastrand::Rng::with_seed(1)))
        .unwrap()
}

fn bullet(game: &mut Game, position: Point, ticks: u64) {
    let bullets = game.pools.pool_mut::<Bullet>().unwrap();
    let handle = bullets.spawn(|bullet| bullet.position = position).unwrap();
    bullets.expire_after(handle, ticks).unwrap();
}

#[test]
fn a_game_refuses_stale_handles_recycles_sparks_and_allocates_nothing() {
    let mut game = Game::new(1).unwrap();
    assert_eq!(play(&mut game, 3600), 0);
    assert!(game.state.kills > 100 && game.state.stale_handles > 100);
    assert!(game.pool::<Spark>().stats().recycled > 0);
}

#[test]
fn a_bullet_deals_its_damage_once() {
    // It touches two enemies; does that as it expires; and only reaches them by bursting.
    for (position, ticks) in [(SPOT, 9), (SPOT, 1), (SPOT + point(25.0, 0.0), 1)] {
        let mut game = Game::new(1).unwrap();
        let brute = game.breeds.brute;
        let pair = [(); 2].map(|()| enemy(&mut game, brute, 100));
        bullet(&mut game, position, ticks);
        (0..20).for_each(|_| game.step());
        assert_eq!(pair.map(|handle| game.pools[handle].health), [90, 100]);
    }
}

#[test]
fn a_slime_splits_into_two_runners() {
    let mut game = Game::new(1).unwrap();
    let breeds = game.breeds;
    let slime = enemy(&mut game, breeds.slime, 1);
    bullet(&mut game, SPOT, 9);
    game.step();
    let runners = game
        .pool()
        .iter_of(breeds.runner)
        .unwrap()
        .filter(|(_, runner)| runner.position.distance(SPOT) < 2.0);
    assert_eq!((game.pools.contains(slime), runners.count()), (false, 2));
}

#[test]
fn towers_cost_gold_and_may_not_overlap() {
    let (east, south) = (point(1.0, 0.0), point(0.0, 1.0));
    let mut game = Game::new(1).unwrap();
    game.state.gold = 2 * Tower::COST;
    assert_eq!(game.build(Tower::new(SPOT, east)), Ok(()));
    assert_eq!(game.build(Tower::new(BASE, east)), Err("overlaps the base"));
    assert_eq!(game.build(Tower::new(point(5.0, 200.0), east)), Err("off the field"));
    // At this distance, only the way that it is turned decides.
    assert_eq!(game.build(Tower::new(SPOT + east * 34.0, south)), Err("overlaps a tower"));
    assert_eq!(game.build(Tower::new(SPOT + east * 34.0, east)), Ok(()));
    assert_eq!(game.build(Tower::new(SPOT * 3.0, east)), Err("not enough gold"));
}

#[test]
fn a_game_saved_half_way_ends_exactly_as_an_uninterrupted_one() {
    for seed in 0..30 {
        let mut whole = Game::new(seed).unwrap();
        play(&mut whole, 500 + 7 * seed);
        let mut resumed = save::parse(&saved(&whole)).unwrap();
        assert_eq!((play(&mut whole, 1200), play(&mut resumed, 1200)), (0, 0));
        assert_eq!(saved(&resumed), saved(&whole), "seed {seed}");
    }
}

#[test]
fn a_failed_write_leaves_the_earlier_save_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (path, game) = (folder.path().join("game.json"), Game::new(1).unwrap());
    save::replace_file(&path, |out| save::write(&game, out)).unwrap();

    let failed = save::replace_file(&path, |out| {
        out.write_all(&[b'x'; 100_000])?;
        Err("the disk is full".into())
    });
    assert!(failed.unwrap_err().to_string().contains("game.json: the disk is full"));
    assert_eq!(saved(&common::read(&path, save::parse).unwrap()), saved(&game));
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_save_edited_to_hold_a_spare_tower_and_huge_counts_plays_on() {
    let mut game = Game::new(1).unwrap();
    let roomy =
        Prefab::reusing("tower", |_| Tower::default()).prewarm(Tower::MOST + 1).build().unwrap();
    let towers = game.pools.pool_mut().unwrap();
    *towers = roomy;
    towers.spawn_batch(0..Tower::MOST, |_, tower, _| *tower = Tower::new(SPOT, point(1.0, 0.0)));
    let state = &mut game.state;
    [state.gold, state.kills, state.breaches, state.shots, state.hits, state.stale_handles] =
        [u64::MAX; 6];

    let mut loaded = save::parse(&saved(&game)).unwrap();
    play(&mut loaded, 1200);
    assert_eq!(loaded.build(Tower::new(SPOT * 3.0, point(1.0, 0.0))), Err("no towers left"));
    assert_eq!(loaded.pool::<Tower>().len(), Tower::MOST);
}

#[cfg(unix)]
#[test]
fn a_save_goes_through_a_link_and_has_ordinary_permissions() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [link, file, plain, cycle] =
        ["link", "file", "plain", "cycle"].map(|name| folder.path().join(name));
    let save = |path, text: &str| save::replace_file(path, |out| Ok(write!(out, "{text}")?));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    symlink("file", &link).unwrap();
    symlink("cycle", &cycle).unwrap();
    fs::write(&plain, "").unwrap();

    assert!(save(&link, "").unwrap_err().to_string().contains("not a regular file"));
    save(&file, "first").unwrap();
    assert_eq!(mode(&file), mode(&plain));
    fs::set_permissions(&file, Permissions::from_mode(0o640)).unwrap();
    save(&link, "second").unwrap();
    assert_eq!((mode(&file), fs::read_to_string(&file).unwrap()), (0o640, "second".into()));
    assert!(save(&cycle, "").unwrap_err().to_string().contains("not a regular file"));
    assert!(link.is_symlink() && cycle.is_symlink());
}

#[test]
fn the_planted_leak_is_the_reports_top_line_as_the_readme_shows() {
    let mut game = Game::new(1).unwrap();
    assert!(play_with_leak(&mut game, 3600).unwrap() > 0);
    let report = game.pools.report();
    assert!(report.lines[0].file.ends_with("main.rs"));
    let text = report.to_string().replace('\\', "/");
    let top = Vec::from_iter(text.lines().skip_while(|line| !line.starts_with("live")).take(3));
    assert!(include_str!("../../README.md").contains(&top.join("\n")), "{text}");
}
