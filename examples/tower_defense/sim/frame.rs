//! One frame of the game.

use fastrand::Rng;
use spawnpool::{Handle, Pool};

use super::geometry::{Point, point};
use super::objects::{Bullet, Enemy, Spark};
use super::{Breeds, FIELD, Game, State, borrow};

const DAMAGE: u32 = 10;
const BULLET_SPEED: f32 = 4.0;
/// How far a bullet reaches when its time is up and it bursts.
const BURST_RADIUS: f32 = 20.0;
const RELOAD_FRAMES: u32 = 18;
const BOUNTY: u64 = 4;

/// Adds to a count, which a save may have set to anything.
fn tally(count: &mut u64, amount: u64) {
    *count = count.saturating_add(amount);
}

impl Game {
    pub fn step(&mut self) {
        let mut rng = self.rng();
        let (state, breeds) = (&mut self.state, self.breeds);
        let (enemies, bullets, sparks, towers) = borrow(&mut self.pools);

        send_wave(enemies, breeds, state, &mut rng);
        enemies.retain(|_, enemy| {
            let is_under_way = enemy.walk();
            tally(&mut state.breaches, u64::from(!is_under_way));
            is_under_way
        });

        for tower in towers.values_mut() {
            tower.reload = tower.reload.saturating_sub(1);
            if tower.reload > 0 {
                continue;
            }
            if let Some((target, _)) =
                enemies.iter().find(|(_, enemy)| tower.can_reach(enemy.position))
            {
                let shot = Bullet { position: tower.position, heading: tower.facing, target };
                tally(&mut state.shots, u64::from(bullets.spawn(|bullet| *bullet = shot).is_ok()));
                tower.reload = RELOAD_FRAMES;
            }
        }

        fly(bullets, enemies, state);
        bury(enemies, sparks, breeds, state, &mut rng);

        sparks.advance(1, |_, _| {});
        for spark in sparks.values_mut() {
            spark.position = spark.position + spark.velocity;
            spark.velocity = spark.velocity * 0.94;
        }
        state.frame += 1;
    }
}

/// Each wave comes thicker and tougher than the last, and ends in a lull.
fn send_wave(enemies: &mut Pool<Enemy>, breeds: Breeds, state: &State, rng: &mut Rng) {
    let wave = state.wave().min(100) as u32;
    if state.frame % State::WAVE_FRAMES > 450 || rng.u32(..30) > wave {
        return;
    }
    let (along, side) = (rng.f32(), f32::from(rng.bool()));
    let edge = if rng.bool() {
        point(along * FIELD.x, side * FIELD.y)
    } else {
        point(side * FIELD.x, along * FIELD.y)
    };
    let (breed, health) = match rng.u8(..5) {
        0 => (breeds.brute, 60),
        1 => (breeds.slime, 30),
        _ => (breeds.runner, 10),
    };
    // A breed that is at its limit stays at home, and the report counts it.
    let _ = enemies.spawn_from(breed, |enemy| enemy.set_out(edge, health + 3 * wave, rng));
}

fn fly(bullets: &mut Pool<Bullet>, enemies: &mut Pool<Enemy>, state: &mut State) {
    bullets.retain(|_, bullet| {
        if let Some(target) = enemies.get(bullet.target) {
            bullet.heading = bullet.position.towards(target.position);
        } else if !bullet.target.is_null() {
            tally(&mut state.stale_handles, 1);
            bullet.target = Handle::NULL;
        }
        bullet.position = bullet.position + bullet.heading * BULLET_SPEED;
        !strike(enemies, bullet.position, 0.0, state)
    });
    // A release cancels the timer, so a bullet that has just hit does not burst as well.
    bullets.advance(1, |_, bullet| _ = strike(enemies, bullet.position, BURST_RADIUS, state));
}

/// Hurts one enemy within `reach` of `spot`, however many there are. Returns whether there was one.
fn strike(enemies: &mut Pool<Enemy>, spot: Point, reach: f32, state: &mut State) -> bool {
    let is_hit = |enemy: &&mut Enemy| {
        enemy.health > 0 && enemy.position.distance(spot) <= enemy.radius + reach
    };
    let Some(enemy) = enemies.values_mut().find(is_hit) else { return false };
    enemy.health = enemy.health.saturating_sub(DAMAGE);
    tally(&mut state.hits, 1);
    true
}

/// Releases the dead. It is a visit because a slime spawns into the pool that is being walked.
fn bury(
    enemies: &mut Pool<Enemy>,
    sparks: &mut Pool<Spark>,
    breeds: Breeds,
    state: &mut State,
    rng: &mut Rng,
) {
    enemies.visit(|enemies, handle| {
        let Enemy { health: 0, position, .. } = enemies[handle] else { return };
        if enemies.prefab_of(handle) == Some(breeds.slime) {
            for _ in 0..2 {
                let _ = enemies
                    .spawn_from(breeds.runner, |runner| runner.set_out(position, DAMAGE, rng));
            }
        }
        enemies.release(handle).expect("a visit shows live objects");
        sparks.spawn_batch(0..12, |_, spark, _| {
            *spark = Spark { position, velocity: Point::random(rng) * 2.0 }
        });
        tally(&mut state.kills, 1);
        tally(&mut state.gold, BOUNTY);
    });
}
