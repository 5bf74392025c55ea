//! The four archetypes.

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use spawnpool::{Handle, Prefab, Reuse};

use super::BASE;
use super::geometry::{Point, point};

#[derive(Default, Serialize, Deserialize)]
pub struct Enemy {
    pub position: Point,
    pub radius: f32,
    pub speed: f32,
    pub health: u32,
    /// The waypoints still ahead, the next one last.
    pub path: Vec<Point>,
}

impl Enemy {
    pub const LONGEST_PATH: usize = 12;

    /// Each spawn starts clean, and keeps only the memory of the last one's path.
    pub fn breed(name: &str, radius: f32, speed: f32) -> Prefab<Self> {
        Prefab::reusing(name, move |old: &mut Self| Self {
            radius,
            speed,
            path: old.path.reuse(Self::LONGEST_PATH),
            ..Self::default()
        })
    }

    /// Starts on a winding way to the base.
    pub fn set_out(&mut self, from: Point, health: u32, rng: &mut Rng) {
        (self.position, self.health) = (from, health);
        let legs = (BASE.distance(from) as usize / 50).clamp(1, Self::LONGEST_PATH);
        self.path.extend((0..legs).map(|leg| {
            let share = leg as f32 / legs as f32;
            BASE + (from - BASE) * share + Point::random(rng) * (60.0 * share)
        }));
    }

    /// Returns whether there is still a way to go.
    pub fn walk(&mut self) -> bool {
        let Some(&waypoint) = self.path.last() else { return false };
        self.position = self.position + self.position.towards(waypoint) * self.speed;
        if self.position.distance(waypoint) <= self.speed {
            self.path.pop();
        }
        true
    }
}

// A derived `Clone` would allocate a new path at every rollback.
impl Clone for Enemy {
    fn clone(&self) -> Self {
        let mut copy = Self { path: Vec::with_capacity(Self::LONGEST_PATH), ..Self::default() };
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.path.clone_from(&source.path);
        *self = Self { path: std::mem::take(&mut self.path), ..*source };
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Bullet {
    pub position: Point,
    pub heading: Point,
    /// It often dies first, and its slot goes to another enemy.
    pub target: Handle<Enemy>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Spark {
    pub position: Point,
    pub velocity: Point,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tower {
    pub position: Point,
    /// Of length 1.
    pub facing: Point,
    pub reload: u32,
}

impl Tower {
    pub const MOST: usize = 32;
    pub const COST: u64 = 50;
    pub const RANGE: f32 = 190.0;
    /// The cosine of the furthest that it can aim to either side.
    pub const ARC: f32 = 0.34;
    /// Half of its footprint, along its facing and across it.
    pub const HALF_SIZE: Point = point(15.0, 23.0);

    pub fn new(position: Point, facing: Point) -> Self {
        Self { position, facing, reload: 0 }
    }

    pub fn can_reach(&self, target: Point) -> bool {
        self.position.distance(target) <= Self::RANGE
            && self.position.towards(target).dot(self.facing) >= Self::ARC
    }

    /// How far the footprint reaches from its centre along `axis`.
    pub fn extent(&self, axis: Point) -> f32 {
        self.facing.dot(axis).abs() * Self::HALF_SIZE.x
            + self.facing.across().dot(axis).abs() * Self::HALF_SIZE.y
    }

    /// Two rectangles overlap unless one of their sides separates them.
    pub fn overlaps(&self, other: &Self) -> bool {
        let (apart, axes) = (
            other.position - self.position,
            [self.facing, self.facing.across(), other.facing, other.facing.across()],
        );
        axes.into_iter().all(|axis| apart.dot(axis).abs() < self.extent(axis) + other.extent(axis))
    }
}
