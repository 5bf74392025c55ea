//! `Arena`, against `SlotMap`.

#![no_main]

libfuzzer_sys::fuzz_target!(|ops: Vec<model::arena::Op>| model::arena::play(&ops));
