//! Each pool's slots and counts.

use macroquad::prelude::*;
use spawnpool::{Handle, Pool, Stats};

use crate::particles::{self, Particle};
use crate::theme;
use sim::objects::{Bullet, Spark, Tower};
use sim::{FIELD, Game};

pub const WIDTH: f32 = GRID_WIDTH + 2.0 * MARGIN;
const MARGIN: f32 = 20.0;
const LEFT: f32 = FIELD.x + MARGIN;
const COLUMNS: usize = 32;
const CELL: f32 = 12.0;
const GRID_WIDTH: f32 = COLUMNS as f32 * CELL;
const PARTICLE_COLUMNS: usize = 500;

pub struct Panel {
    /// Where the next thing is drawn.
    top: f32,
    /// One pixel for each particle slot.
    slots: Image,
    texture: Texture2D,
}

impl Panel {
    pub fn new() -> Self {
        let slots = Image::gen_image_color(
            PARTICLE_COLUMNS as u16,
            (particles::COUNT / PARTICLE_COLUMNS) as u16,
            BLANK,
        );
        Self { top: 0.0, texture: Texture2D::from_image(&slots), slots }
    }

    pub fn draw(&mut self, game: &Game, particles: &Pool<Particle>, allocations: u64) {
        draw_rectangle(FIELD.x, 0.0, WIDTH, FIELD.y, theme::PANEL);
        let colour = if allocations == 0 { theme::GOOD } else { theme::BAD };
        draw_text(
            format!("simulation allocations in this frame: {allocations}"),
            LEFT,
            22.0,
            16.0,
            colour,
        );
        self.top = 38.0;
        self.row(
            "",
            theme::FAINT,
            ["live", "peak", "recycled", "rejected"].map(String::from),
            theme::FAINT,
        );

        self.section(game.pool(), &[theme::RUNNER, theme::BRUTE, theme::SLIME], |enemy| {
            theme::of_enemy(game, enemy)
        });
        self.section(game.pool::<Bullet>(), &[theme::BULLET], |_| theme::BULLET);
        self.section(game.pool::<Spark>(), &[theme::SPARK], |_| theme::SPARK);
        self.section(game.pool::<Tower>(), &[theme::TOWER], |_| theme::TOWER);

        self.counts(particles, &[theme::PARTICLE]);
        let pixels = self.slots.get_image_data_mut();
        pixels.fill(theme::PARKED.into());
        particles
            .handles()
            .for_each(|handle| pixels[handle.index() % particles::COUNT] = theme::PARTICLE.into());
        self.texture.update(&self.slots);
        let size = vec2(GRID_WIDTH - 2.0, FIELD.y - 40.0 - self.top);
        draw_texture_ex(
            &self.texture,
            LEFT,
            self.top,
            WHITE,
            DrawTextureParams { dest_size: Some(size), ..Default::default() },
        );
        draw_text(
            "a cell is a slot: lit is live, dark is parked",
            LEFT,
            FIELD.y - 14.0,
            16.0,
            theme::FAINT,
        );
    }

    fn row(&mut self, name: &str, colour: Color, cells: [String; 4], cell_colour: Color) {
        self.top += 18.0;
        draw_text(name, LEFT, self.top, 16.0, colour);
        for (cell, right) in cells.iter().zip([150.0, 220.0, 302.0, GRID_WIDTH]) {
            draw_text(
                cell,
                LEFT + right - measure_text(cell, None, 16, 1.0).width,
                self.top,
                16.0,
                cell_colour,
            );
        }
    }

    fn counts<T>(&mut self, pool: &Pool<T>, colours: &[Color]) {
        self.top += 10.0;
        for (row, &colour) in pool.report().rows.iter().zip(colours) {
            let Stats { live, peak, recycled, rejected, .. } = row.stats;
            self.row(
                &row.prefab,
                colour,
                [live as u64, peak as u64, recycled, rejected].map(|n| n.to_string()),
                theme::TEXT,
            );
        }
        self.top += 9.0;
    }

    fn section<T>(
        &mut self,
        pool: &Pool<T>,
        colours: &[Color],
        colour_of: impl Fn(Handle<T>) -> Color,
    ) {
        self.counts(pool, colours);
        let cell = |slot: usize, colour| {
            let (x, y) = ((slot % COLUMNS) as f32 * CELL, (slot / COLUMNS) as f32 * CELL);
            draw_rectangle(LEFT + x, self.top + y, CELL - 2.0, CELL - 2.0, colour);
        };
        let slots = pool.len() + pool.stats().parked;
        (0..slots).for_each(|slot| cell(slot, theme::PARKED));
        pool.handles().for_each(|handle| cell(handle.index(), colour_of(handle)));
        self.top += slots.div_ceil(COLUMNS) as f32 * CELL;
    }
}
