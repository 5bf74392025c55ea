//! Every prefab's statistics, as data and as a table.

use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::{array, fmt, iter};

use crate::ledger::{Ledger, PrefabIndex};
use crate::prefab::Policy;
use crate::stats::Stats;
use crate::text::Printable;

/// A row for each prefab, in the order of registration. `Display` prints it as a table.
///
/// `live` at the end of a scene shows a leak. `grown` above 0 means that `prewarm` was too small,
/// and `peak` is what it should have been. `recycled` and `rejected` show a limit at work.
///
/// # Examples
///
/// ```
/// let mut sparks = spawnpool::Prefab::new("spark", || 0).prewarm(2).build()?;
/// sparks.spawn_batch(0..3, |_, _, _| {});
/// assert_eq!(
///     sparks.report().to_string(),
///     "\
/// prefab  live  parked  peak  prewarm  limit  built  grown  destroyed  recycled  rejected
/// spark      3       0     3        2      -      3      1          0         0         0"
/// );
/// # Ok::<(), spawnpool::PrefabError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The rows.
    pub rows: Vec<ReportRow>,
}

/// One prefab in a [`Report`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReportRow {
    /// Its name.
    pub prefab: Arc<str>,
    /// Its settings.
    pub policy: Policy,
    /// Its counts.
    pub stats: Stats,
}

const HEADINGS: [&str; 11] = [
    "prefab",
    "live",
    "parked",
    "peak",
    "prewarm",
    "limit",
    "built",
    "grown",
    "destroyed",
    "recycled",
    "rejected",
];

impl ReportRow {
    pub(crate) fn of(ledger: &Ledger, index: PrefabIndex) -> Self {
        let state = &ledger.prefabs()[index];
        Self { prefab: state.name().clone(), policy: *state.policy(), stats: state.stats() }
    }

    fn cells(&self) -> [String; HEADINGS.len()] {
        let Self { prefab, policy, stats } = self;
        [
            Printable(prefab).to_string(),
            stats.live.to_string(),
            stats.parked.to_string(),
            stats.peak.to_string(),
            policy.prewarm.to_string(),
            policy.limit.map_or_else(|| "-".into(), |limit| limit.to_string()),
            stats.built.to_string(),
            stats.grown.to_string(),
            stats.destroyed.to_string(),
            stats.recycled.to_string(),
            stats.rejected.to_string(),
        ]
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = iter::once(HEADINGS.map(String::from))
            .chain(self.rows.iter().map(ReportRow::cells))
            .collect();
        let widths: [usize; HEADINGS.len()] = array::from_fn(|column| {
            lines.iter().map(|line| line[column].chars().count()).fold(0, usize::max)
        });

        let mut separator = "";
        for [name, numbers @ ..] in &lines {
            // Padded by hand, since a format width above 65,535 panics.
            write!(f, "{separator}{name}{}", " ".repeat(widths[0] - name.chars().count()))?;
            for (number, &width) in numbers.iter().zip(&widths[1..]) {
                write!(f, "  {number:>width$}")?;
            }
            separator = "\n";
        }
        Ok(())
    }
}
