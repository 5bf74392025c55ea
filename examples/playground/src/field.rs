//! Drawing the game.

use macroquad::prelude::*;

use crate::theme;
use sim::geometry::Point;
use sim::objects::{Bullet, Enemy, Spark, Tower};
use sim::{BASE, BASE_RADIUS, FIELD, Game, State};

fn line(from: Point, to: Point, width: f32, colour: Color) {
    draw_line(from.x, from.y, to.x, to.y, width, colour);
}

pub fn draw(game: &Game) {
    clear_background(theme::GROUND);
    for at in (0..FIELD.x as usize).step_by(40).map(|at| at as f32) {
        draw_rectangle(at, 0.0, 1.0, FIELD.y, theme::LINES);
        draw_rectangle(0.0, at, FIELD.x, 1.0, theme::LINES);
    }

    for (handle, enemy) in game.pool::<Enemy>() {
        let (colour, mut from) = (theme::of_enemy(game, handle), enemy.position);
        for &waypoint in enemy.path.iter().rev() {
            line(std::mem::replace(&mut from, waypoint), waypoint, 1.0, colour.with_alpha(0.1));
        }
        draw_circle(enemy.position.x, enemy.position.y, enemy.radius + 3.0, colour.with_alpha(0.2));
        draw_circle(enemy.position.x, enemy.position.y, enemy.radius, colour);
    }

    draw_hexagon(BASE.x, BASE.y, BASE_RADIUS, 2.0, true, theme::TEXT, theme::PARKED);
    draw_poly(BASE.x, BASE.y, 6, BASE_RADIUS / 2.5, 90.0, theme::TEXT);
    game.pool::<Tower>().values().for_each(|tower| draw_tower(tower, theme::TOWER));

    for bullet in game.pool::<Bullet>().values() {
        line(bullet.position - bullet.heading * 9.0, bullet.position, 2.5, theme::BULLET);
    }
    let sparks = game.pool::<Spark>();
    for (handle, spark) in sparks {
        let glow = sparks.ticks_left(handle).map_or(1.0, |ticks| (ticks as f32 / 20.0).min(1.0));
        draw_poly(spark.position.x, spark.position.y, 4, 2.5, 0.0, theme::SPARK.with_alpha(glow));
    }
}

fn draw_tower(tower: &Tower, colour: Color) {
    let (Tower { position, facing, .. }, half) = (*tower, Tower::HALF_SIZE);
    line(
        position - facing * half.x,
        position + facing * half.x,
        2.0 * half.y,
        colour.with_alpha(0.4 * colour.a),
    );
    line(position, position + facing * (half.x + 5.0), 6.0, colour);
    draw_circle(position.x, position.y, 8.0, colour);
}

pub fn draw_preview(tower: &Tower, verdict: Result<(), &str>) {
    let colour = if verdict.is_ok() { theme::GOOD } else { theme::BAD };
    let (centre, facing) =
        (vec2(tower.position.x, tower.position.y), vec2(tower.facing.x, tower.facing.y));
    let rim = |step: i16| {
        centre
            + Vec2::from_angle(Tower::ARC.acos() * f32::from(step) / 16.0).rotate(facing)
                * Tower::RANGE
    };
    (-16..16)
        .for_each(|step| draw_triangle(centre, rim(step), rim(step + 1), colour.with_alpha(0.08)));
    draw_tower(tower, colour.with_alpha(0.85));
    if let Err(reason) = verdict {
        draw_text(
            reason,
            centre.x - measure_text(reason, None, 16, 1.0).width / 2.0,
            centre.y + 46.0,
            16.0,
            colour,
        );
    }
}

pub fn draw_rewind(fullness: f32) {
    draw_rectangle(0.0, 0.0, FIELD.x, FIELD.y, theme::TOWER.with_alpha(0.1));
    draw_text("<< rewinding", FIELD.x - 200.0, 62.0, 32.0, theme::TOWER);
    draw_rectangle(0.0, 36.0, FIELD.x * fullness, 3.0, theme::TOWER);
}

pub fn draw_captions(state: &State, builds_itself: bool) {
    let State { gold, kills, breaches, stale_handles, .. } = state;
    let score = format!(
        "wave {}    gold {gold}    kills {kills}    breaches {breaches}    stale handles refused {stale_handles}",
        state.wave()
    );
    let keys = format!(
        "click: tower ({} gold)    wheel: turn it    space: 100,000 particles    hold R: rewind    A: auto-build {}",
        Tower::COST,
        if builds_itself { "on" } else { "off" }
    );
    for (top, text, colour) in [(0.0, score, theme::TEXT), (FIELD.y - 36.0, keys, theme::FAINT)] {
        draw_rectangle(0.0, top, FIELD.x, 36.0, theme::PANEL);
        draw_text(&text, 16.0, top + 22.0, 16.0, colour);
    }
}
