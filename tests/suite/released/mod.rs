//! What programs written against a release rely on. Tests are added here, and never loosened.

mod api;
mod digests;
mod script;
mod second_api;
