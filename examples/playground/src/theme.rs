//! Colours.

use macroquad::color::Color;
use spawnpool::Handle;

use sim::Game;
use sim::objects::Enemy;

pub const GROUND: Color = Color::from_hex(0x11_16_1f);
pub const LINES: Color = Color::from_hex(0x19_20_2c);
pub const PANEL: Color = Color::from_hex(0x0a_0d_13);
pub const PARKED: Color = Color::from_hex(0x25_2d_3c);
pub const TEXT: Color = Color::from_hex(0xe4_e9_f2);
pub const FAINT: Color = Color::from_hex(0x8d_99_ad);
pub const GOOD: Color = Color::from_hex(0x4a_de_80);
pub const BAD: Color = Color::from_hex(0xf8_55_55);

pub const RUNNER: Color = Color::from_hex(0xfb_92_3c);
pub const BRUTE: Color = Color::from_hex(0xc0_84_fc);
pub const SLIME: Color = Color::from_hex(0xa3_e6_35);
pub const BULLET: Color = Color::from_hex(0xfd_f0_8a);
pub const SPARK: Color = Color::from_hex(0xfb_71_85);
pub const TOWER: Color = Color::from_hex(0x60_a5_fa);
pub const PARTICLE: Color = Color::from_hex(0x2d_d4_bf);

pub fn of_enemy(game: &Game, enemy: Handle<Enemy>) -> Color {
    match game.pool().prefab_of(enemy) {
        Some(breed) if breed == game.breeds.brute => BRUTE,
        Some(breed) if breed == game.breeds.slime => SLIME,
        _ => RUNNER,
    }
}
