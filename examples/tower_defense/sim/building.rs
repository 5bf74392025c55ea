//! Placing towers.

use super::geometry::{Point, point};
use super::objects::Tower;
use super::{BASE, BASE_RADIUS, FIELD, Game, borrow};

impl Game {
    /// Says why `tower` cannot be built, if it cannot.
    pub fn check_site(&self, tower: &Tower) -> Result<(), &'static str> {
        let (towers, from_base) = (self.pool::<Tower>(), tower.position - BASE);
        let is_within =
            |axis: Point| from_base.dot(axis).abs() + tower.extent(axis) <= FIELD.dot(axis) / 2.0;
        if !(is_within(point(1.0, 0.0)) && is_within(point(0.0, 1.0))) {
            Err("off the field")
        } else if tower.position.distance(BASE)
            <= BASE_RADIUS + tower.extent(BASE.towards(tower.position))
        {
            Err("overlaps the base")
        } else if towers.values().any(|other| other.overlaps(tower)) {
            Err("overlaps a tower")
        } else if self.state.gold < Tower::COST {
            Err("not enough gold")
        } else if towers.len() >= Tower::MOST {
            Err("no towers left")
        } else {
            Ok(())
        }
    }

    pub fn build(&mut self, tower: Tower) -> Result<(), &'static str> {
        self.check_site(&tower)?;
        let (.., towers) = borrow(&mut self.pools);
        towers.spawn(|new| *new = tower).map_err(|_| "no towers left")?;
        self.state.gold -= Tower::COST;
        Ok(())
    }

    /// Stands in for a player: tries one site near the base, facing outward.
    pub fn build_somewhere(&mut self) {
        let position = BASE + Point::random(&mut self.rng().fork()) * 170.0;
        // Most sites are refused, and the next frame tries another.
        let _ = self.build(Tower::new(position, BASE.towards(position)));
    }
}
