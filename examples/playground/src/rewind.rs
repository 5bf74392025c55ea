//! The last ten seconds, as rollback copies.

use std::collections::VecDeque;

use spawnpool::{ArchetypeError, MultiPool};

use sim::{Archetypes, Game, State};

const FRAMES: usize = 600;
const COVERED: &str = "`Archetypes` names every pool";

/// Every copy is made once, up front, and then only copied over.
pub struct History {
    /// The latest frame is at the back.
    copies: VecDeque<(MultiPool, State)>,
    recorded: usize,
}

impl History {
    pub fn new(game: &Game) -> Result<Self, ArchetypeError> {
        let copy = |_| Ok((game.pools.try_clone::<Archetypes>()?, game.state));
        Ok(Self { copies: (0..FRAMES).map(copy).collect::<Result<_, _>>()?, recorded: 0 })
    }

    pub fn record(&mut self, game: &Game) {
        self.copies.rotate_left(1);
        let (pools, state) = &mut self.copies[FRAMES - 1];
        pools.try_clone_from::<Archetypes>(&game.pools).expect(COVERED);
        *state = game.state;
        self.recorded = FRAMES.min(self.recorded + 1);
    }

    pub fn step_back(&mut self, game: &mut Game) {
        if self.recorded > 0 {
            let (pools, state) = &self.copies[FRAMES - 1];
            game.pools.try_clone_from::<Archetypes>(pools).expect(COVERED);
            game.state = *state;
            self.copies.rotate_right(1);
            self.recorded -= 1;
        }
    }

    /// From 0 to 1.
    pub fn fullness(&self) -> f32 {
        self.recorded as f32 / FRAMES as f32
    }
}
