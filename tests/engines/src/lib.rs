//! Tests that no command at the root builds: `cargo test -p spawnpool-engines`.

#[cfg(test)]
mod bevy;
#[cfg(test)]
mod rollback;
