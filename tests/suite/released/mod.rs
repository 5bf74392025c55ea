//! What programs written against a release rely on: its items and their traits, and how it plays.

mod api;
mod second_api;
mod trace;
