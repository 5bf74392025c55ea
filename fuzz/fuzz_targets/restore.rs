//! Raw bytes, and valid saves with one thing changed.

#![no_main]

use model::damage::Damage;
use model::{Container, Op, Setup};

libfuzzer_sys::fuzz_target!(|input: (bool, Setup, Damage, Vec<Op>, Vec<Op>)| {
    let (multi, setup, damage, before, after) = input;
    let container = if multi { Container::MultiPool } else { Container::Pool };
    model::damage::play(container, &setup, &before, &damage, &after);
});
