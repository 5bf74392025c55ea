//! Printing the names that users choose.

use core::fmt::{self, Write};

/// Escapes control characters, which could break a table or steer a terminal. Unlike `{:?}`, it
/// leaves combining marks alone, and so every script.
pub(crate) struct Printable<'a>(pub(crate) &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(name) = self;
        name.chars().try_for_each(|c| {
            if c.is_control() { c.escape_debug().fmt(f) } else { f.write_char(c) }
        })
    }
}

/// [`Printable`], in quotes.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(name) = self;
        write!(f, "\"{}\"", Printable(name))
    }
}
