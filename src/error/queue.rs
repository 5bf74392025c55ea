//! Why a queue refused a call.

use core::error::Error;
use core::fmt;

/// Why a [`Queue`](crate::Queue) recorded nothing, or could not be applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum QueueError {
    /// The queue has not been opened since it was made or last applied.
    Closed,
    /// It has given out all of its handles.
    ShareUsedUp {
        /// The share that it was made with.
        spawns: usize,
    },
    /// It has recorded all the releases that it has room for.
    TooManyReleases {
        /// The room that it was made with.
        releases: usize,
    },
    /// It was opened by another pool, or before this pool was rewound, loaded, restarted or copied over.
    Foreign,
}

impl fmt::Display for QueueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Closed => f.write_str("the queue is closed: call `open_queues` first"),
            Self::ShareUsedUp { spawns } => {
                write!(f, "the queue's share of {spawns} spawns is used up: make it larger")
            }
            Self::TooManyReleases { releases } => {
                write!(f, "the queue's room for {releases} releases is used up: make it larger")
            }
            Self::Foreign => f.write_str(
                "the queue was opened by another pool, or before a rewind or a load: open it again",
            ),
        }
    }
}

impl Error for QueueError {}
