//! The tower defence in a window, with a live view of its pools.

mod field;
mod panel;
mod particles;
mod rewind;
mod theme;

use std::error::Error;

use macroquad::prelude::*;

use crate::panel::Panel;
use crate::particles::Particles;
use crate::rewind::History;
use sim::geometry::point;
use sim::objects::Tower;
use sim::{FIELD, Game};

const FRAME_SECONDS: f32 = 1.0 / 60.0;
const TURN_A_NOTCH: f32 = std::f32::consts::PI / 12.0;

fn window() -> Conf {
    Conf {
        window_title: "spawnpool playground".into(),
        window_width: (FIELD.x + panel::WIDTH) as i32,
        window_height: FIELD.y as i32,
        window_resizable: false,
        sample_count: 4,
        ..Conf::default()
    }
}

#[macroquad::main(window)]
async fn main() -> Result<(), Box<dyn Error>> {
    let mut game = Game::new(1)?;
    let (mut history, mut particles, mut panel) =
        (History::new(&game)?, Particles::new()?, Panel::new());
    let (mut angle, mut unplayed_seconds, mut builds_itself) = (0.0_f32, 0.0, false);

    while !is_key_pressed(KeyCode::Escape) {
        // Platforms disagree on how far one notch scrolls.
        let wheel = mouse_wheel().1;
        if wheel != 0.0 {
            angle += wheel.signum() * TURN_A_NOTCH;
        }
        let (x, y) = mouse_position();
        let preview = Tower::new(point(x, y), point(angle.cos(), angle.sin()));
        let is_rewinding = is_key_down(KeyCode::R);
        builds_itself ^= is_key_pressed(KeyCode::A);
        unplayed_seconds += get_frame_time().min(0.25);

        let allocations = allocation_counter::measure(|| {
            if is_mouse_button_pressed(MouseButton::Left) {
                // The preview already says why a site is refused.
                let _ = game.build(preview);
            }
            if is_key_pressed(KeyCode::Space) {
                particles.burst(preview.position, game.state.frame);
            }
            while unplayed_seconds >= FRAME_SECONDS {
                unplayed_seconds -= FRAME_SECONDS;
                if is_rewinding {
                    history.step_back(&mut game);
                    continue;
                }
                history.record(&game);
                if builds_itself {
                    game.build_somewhere();
                }
                game.step();
            }
            particles.release_spent(game.state.frame);
        });

        field::draw(&game);
        particles.draw(game.state.frame);
        if is_rewinding {
            field::draw_rewind(history.fullness());
        } else if x < FIELD.x {
            field::draw_preview(&preview, game.check_site(&preview));
        }
        field::draw_captions(&game.state, builds_itself);
        panel.draw(&game, &particles.pool, allocations.count_total);
        next_frame().await;
    }
    Ok(())
}
