//! Prints the native checksums, as `wasm.mjs` prints those of the wasm build.

fn main() {
    for seed in 1..=3 {
        println!("{}", replay::checksum(seed));
    }
}
