//! Two-dimensional vectors.

use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

pub const fn point(x: f32, y: f32) -> Point {
    Point { x, y }
}

impl Point {
    /// Anywhere in the square from -1 to 1.
    pub fn random(rng: &mut fastrand::Rng) -> Self {
        point(rng.f32() * 2.0 - 1.0, rng.f32() * 2.0 - 1.0)
    }

    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    pub fn distance(self, other: Self) -> f32 {
        (other - self).dot(other - self).sqrt()
    }

    /// A step of length 1 towards `other`, or none if this is `other`.
    pub fn towards(self, other: Self) -> Self {
        (other - self) * (1.0 / self.distance(other).max(f32::EPSILON))
    }

    /// Turned by a right angle.
    pub fn across(self) -> Self {
        point(-self.y, self.x)
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        point(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Point {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        point(self.x * factor, self.y * factor)
    }
}
