//! `SideTable`, against a map.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: (u32, Vec<model::side_table::Op>)| {
    model::side_table::play(input.0, &input.1);
});
