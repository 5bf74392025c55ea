//! A burst of 100,000 particles.
//!
//! They are not in the rollback copies, 600 of which would take gigabytes. A particle's place
//! follows from the frame number, so those that are still live rewind all the same.

use macroquad::prelude::*;
use spawnpool::{Pool, Prefab, PrefabError, WhenFull};

use crate::theme;
use sim::FIELD;
use sim::geometry::{Point, point};

pub const COUNT: usize = 100_000;

#[derive(Default)]
pub struct Particle {
    origin: Point,
    /// From the origin to where it comes to rest.
    flight: Point,
    frames: std::ops::Range<u64>,
}

pub struct Particles {
    pub pool: Pool<Particle>,
    /// Plotting them into one image is far quicker than 100,000 draw calls.
    canvas: Image,
    texture: Texture2D,
}

impl Particles {
    pub fn new() -> Result<Self, PrefabError> {
        let pool = Prefab::reusing("particle", |_| Particle::default())
            .prewarm(COUNT)
            .limit(COUNT, WhenFull::RecycleOldest)
            .build()?;
        let canvas = Image::gen_image_color(FIELD.x as u16, FIELD.y as u16, BLANK);
        Ok(Self { pool, texture: Texture2D::from_image(&canvas), canvas })
    }

    pub fn burst(&mut self, origin: Point, now: u64) {
        let mut rng = fastrand::Rng::with_seed(now);
        self.pool.spawn_batch(0..COUNT, |_, particle, _| {
            let (arm, reach) = (f32::from(rng.u8(..5)) / 5.0, rng.f32());
            let angle = (arm + 0.4 * reach + 0.16 * rng.f32() * rng.f32()) * std::f32::consts::TAU;
            let flight =
                point(angle.cos(), angle.sin()) * (200.0 * reach) + Point::random(&mut rng) * 4.0;
            *particle = Particle { origin, flight, frames: now..now + rng.u64(40..200) };
        });
    }

    pub fn release_spent(&mut self, now: u64) {
        self.pool.retain(|_, particle| particle.frames.contains(&now));
    }

    pub fn draw(&mut self, now: u64) {
        if self.pool.is_empty() {
            return;
        }
        let ([red, green, blue, _], pixels): ([u8; 4], _) =
            (theme::PARTICLE.into(), self.canvas.get_image_data_mut());
        pixels.fill([red, green, blue, 0]);
        for particle in self.pool.values() {
            let age = (now - particle.frames.start) as f32;
            let Point { x, y } = particle.origin + particle.flight * (age / (age + 15.0));
            if (0.0..FIELD.x).contains(&x) && (0.0..FIELD.y).contains(&y) {
                let [red, .., alpha] = &mut pixels[y as usize * FIELD.x as usize + x as usize];
                (*red, *alpha) = (red.saturating_add(6), alpha.saturating_add(60));
            }
        }
        self.texture.update(&self.canvas);
        draw_texture(&self.texture, 0.0, 0.0, WHITE);
    }
}
