//! Sprites, which the pool does not own and no hook touches.

use std::io::IsTerminal;

use spawnpool::{Cause, Event, Pool, SideTable};

use crate::dungeon::{Actor, Colour, HEIGHT, WIDTH};

pub struct Sprite {
    pub colour: Colour,
    born: u64,
}

#[derive(Default)]
pub struct Renderer {
    pub sprites: SideTable<Actor, Sprite>,
    pub recycled: u64,
    pub expired: u64,
}

impl Renderer {
    /// Catches up with the pool. Call it once a turn.
    pub fn follow(&mut self, actors: &mut Pool<Actor>) {
        while let Some(event) = actors.next_event() {
            match event {
                Event::Spawned { handle } => {
                    // An actor that came and went within the turn needs no sprite.
                    let sprite =
                        |actor: &Actor| Sprite { colour: actor.colour, born: actors.now() };
                    self.sprites.extend(actors.get(handle).map(|actor| (handle, sprite(actor))));
                }
                Event::Released { handle, cause } => {
                    self.sprites.remove(handle);
                    self.recycled += u64::from(cause == Cause::Recycled);
                    self.expired += u64::from(cause == Cause::Expired);
                }
            }
        }
    }

    /// The room as text. Swollen monsters are capitals.
    pub fn draw(&self, actors: &Pool<Actor>) -> String {
        let mut room = vec![vec![String::from("."); WIDTH]; HEIGHT];
        for (handle, sprite) in &self.sprites {
            let actor = &actors[handle];
            let glyph = actor.animation[(actors.now() - sprite.born) as usize % 2];
            let glyph = if actor.scale > 1.5 { glyph.to_ascii_uppercase() } else { glyph };
            room[actor.y][actor.x] = paint(glyph, sprite.colour);
        }
        let rows: Vec<String> = room.iter().map(|row| row.concat()).collect();
        let (sprites, Self { recycled, expired, .. }) = (self.sprites.len(), self);
        format!(
            "{}\n\nsprites: {sprites}, for {} actors ({recycled} were recycled, {expired} expired)\n",
            rows.join("\n"),
            actors.len()
        )
    }
}

fn paint(glyph: char, colour: Colour) -> String {
    let code = match colour {
        Colour::Grey => 90,
        Colour::Red => 31,
        Colour::Green => 32,
        Colour::Blue => 34,
    };
    if std::io::stdout().is_terminal() {
        format!("\x1b[{code}m{glyph}\x1b[0m")
    } else {
        glyph.into()
    }
}
