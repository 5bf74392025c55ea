//! Every prefab's statistics, as data and as a table.

mod sizing;
mod stats;

use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::cmp::Reverse;
use core::{fmt, iter};

pub use self::sizing::peak_overlap;
pub use self::stats::Stats;
use crate::prefab::Policy;
use crate::support::text::Printable;

/// Each prefab's settings and counts. `Display` prints them as a table, and then the
/// [`lines`](Self::lines) as a second table if there are any.
///
/// `live` at the end of a scene shows a leak. `grown` above 0 means that `prewarm` was too small,
/// and `peak` is what it should have been. `recycled` and `rejected` show a limit at work. The
/// table has a column `suspended` only while some object is.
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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Report {
    /// A row for each prefab, in the order of registration.
    pub rows: Vec<ReportRow>,
    /// The live and suspended objects by prefab and by the line that spawned them, the most first. It is empty
    /// until [`record_callers`](crate::Pool::record_callers), and leaves out the objects whose line
    /// is not known.
    pub lines: Vec<ReportLine>,
}

/// One prefab in a [`Report`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ReportRow {
    /// Its name.
    pub prefab: Arc<str>,
    /// Its settings.
    pub policy: Policy,
    /// Its counts.
    pub stats: Stats,
}

/// One line of your program in a [`Report`], with the objects of one prefab that it has spawned.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ReportLine {
    /// How many of them are live or suspended.
    pub live: usize,
    /// The prefab's name.
    pub prefab: Arc<str>,
    /// The source file.
    pub file: Arc<str>,
    /// The line in that file, from 1.
    pub line: u32,
}

impl Report {
    pub(crate) fn new(rows: Vec<ReportRow>, mut lines: Vec<ReportLine>) -> Self {
        lines.sort_by_key(|line| Reverse(line.live));
        Self { rows, lines }
    }
}

/// One column of a printed table.
struct Column {
    /// The heading, and then a cell for each row.
    cells: Vec<String>,
    is_text: bool,
}

impl Column {
    fn numbers<Row, N: ToString>(heading: &str, rows: &[Row], cell: impl Fn(&Row) -> N) -> Self {
        let cells = rows.iter().map(|row| cell(row).to_string());
        Self { cells: iter::once(heading.into()).chain(cells).collect(), is_text: false }
    }

    fn text<Row, S: AsRef<str>>(heading: &str, rows: &[Row], cell: impl Fn(&Row) -> S) -> Self {
        let printable = |row: &Row| Printable(cell(row).as_ref()).to_string();
        Self { is_text: true, ..Self::numbers(heading, rows, printable) }
    }

    fn width(&self) -> usize {
        self.cells.iter().map(|cell| cell.chars().count()).fold(0, usize::max)
    }
}

/// Text goes to the left and numbers to the right. No line break follows the last row.
fn write_table(f: &mut fmt::Formatter<'_>, columns: &[Column]) -> fmt::Result {
    let widths: Vec<usize> = columns.iter().map(Column::width).collect();
    let line = |row: usize| {
        let cells = columns.iter().zip(&widths).map(|(column, width)| {
            let cell = column.cells[row].as_str();
            // Padded by hand, since a format width above 65,535 panics.
            let padding = " ".repeat(width - cell.chars().count());
            if column.is_text { [cell, &padding].concat() } else { [&padding, cell].concat() }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_string()
    };
    f.write_str(&(0..columns[0].cells.len()).map(line).collect::<Vec<_>>().join("\n"))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = &self.rows[..];
        let limit =
            |row: &ReportRow| row.policy.limit.map_or("-".into(), |limit| limit.to_string());
        let mut columns = vec![
            Column::text("prefab", rows, |row| row.prefab.clone()),
            Column::numbers("live", rows, |row| row.stats.live),
        ];
        let has_suspended = rows.iter().any(|row| row.stats.suspended > 0);
        if has_suspended {
            columns.push(Column::numbers("suspended", rows, |row| row.stats.suspended));
        }
        columns.extend([
            Column::numbers("parked", rows, |row| row.stats.parked),
            Column::numbers("peak", rows, |row| row.stats.peak),
            Column::numbers("prewarm", rows, |row| row.policy.prewarm),
            Column::numbers("limit", rows, limit),
            Column::numbers("built", rows, |row| row.stats.built),
            Column::numbers("grown", rows, |row| row.stats.grown),
            Column::numbers("destroyed", rows, |row| row.stats.destroyed),
            Column::numbers("recycled", rows, |row| row.stats.recycled),
            Column::numbers("rejected", rows, |row| row.stats.rejected),
        ]);
        write_table(f, &columns)?;

        if self.lines.is_empty() {
            return Ok(());
        }
        f.write_str("\n\n")?;
        let lines = &self.lines[..];
        write_table(
            f,
            &[
                Column::numbers(
                    if has_suspended { "live or suspended" } else { "live" },
                    lines,
                    |own| own.live,
                ),
                Column::text("prefab", lines, |own| own.prefab.clone()),
                Column::text("spawned at", lines, |own| format!("{}:{}", own.file, own.line)),
            ],
        )
    }
}
