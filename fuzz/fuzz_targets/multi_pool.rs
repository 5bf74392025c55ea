//! `MultiPool`, against the model.

#![no_main]

use model::{Container, Op, Setup};

libfuzzer_sys::fuzz_target!(|input: (Setup, Vec<Op>)| {
    model::play(Container::MultiPool, &input.0, &input.1);
});
