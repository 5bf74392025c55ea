//! Every prefab's statistics, as data and as a table, and working out a size before play.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::Range;
use core::{fmt, iter};

use crate::policy::Policy;
use crate::support::Printable;

/// Counts for a pool, or for one of its prefabs.
///
/// `live + suspended + parked + retired == built - destroyed`, always. Copies and saves carry the counts.
///
/// # Examples
///
/// ```
/// let mut pool = spawnpool::Pool::<u32>::with_capacity(2);
/// pool.spawn_batch(0..3, |_, _, _| {});
/// assert_eq!((pool.stats().peak, pool.stats().grown), (3, 1)); // prewarm 3 next time
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
#[non_exhaustive]
pub struct Stats {
    /// Objects that are in play: spawned, and neither released nor suspended.
    pub live: usize,
    /// Objects that are [suspended](crate::Pool::suspend).
    pub suspended: usize,
    /// Objects that wait for a spawn.
    pub parked: usize,
    /// The most objects that were live or suspended at once.
    pub peak: usize,
    /// Objects left in slots that were used 2³⁰ times, and are not used again.
    pub retired: usize,
    /// Objects built, in all.
    pub built: u64,
    /// Objects built after prewarming, because a spawn found none parked.
    pub grown: u64,
    /// Objects destroyed by [`shrink`](crate::Pool::shrink), `trim`, `unload`, `restart` or `replace_prefab`.
    pub destroyed: u64,
    /// Objects released to make room for a newer one.
    pub recycled: u64,
    /// Spawns refused because the prefab was full or could not grow, or a queue's share was used up.
    pub rejected: u64,
}

impl Stats {
    /// The counts of a pool with these prefabs. Their peaks need not have come together.
    pub(crate) fn sum(prefabs: impl Iterator<Item = Self>, peak: usize) -> Self {
        prefabs.fold(Self { peak, ..Self::default() }, |sum, part| Self {
            live: sum.live + part.live,
            suspended: sum.suspended + part.suspended,
            parked: sum.parked + part.parked,
            peak,
            retired: sum.retired + part.retired,
            built: sum.built.saturating_add(part.built),
            grown: sum.grown.saturating_add(part.grown),
            destroyed: sum.destroyed.saturating_add(part.destroyed),
            recycled: sum.recycled.saturating_add(part.recycled),
            rejected: sum.rejected.saturating_add(part.rejected),
        })
    }
}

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
    #[cfg_attr(feature = "serde", serde(with = "crate::save::values::name"))]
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
    #[cfg_attr(feature = "serde", serde(with = "crate::save::values::name"))]
    pub prefab: Arc<str>,
    /// The source file.
    #[cfg_attr(feature = "serde", serde(with = "crate::save::values::name"))]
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

/// The most spans that are alive at once: the size that a pool needs for objects whose lives are
/// known beforehand.
///
/// Spans are half-open, so one that ends at `t` makes room for one that starts at `t`. They may
/// come in any order. Empty and reversed spans count for nothing.
///
/// Add a margin to the result: a pool of exactly this size overflows at the first long frame.
///
/// Cost: O(n log n) time and O(n) memory.
///
/// # Examples
///
/// ```
/// // Ten spawns a second that live ten seconds, in milliseconds.
/// let lives = (0..600).map(|n| n * 100..n * 100 + 10_000);
/// assert_eq!(spawnpool::peak_overlap(lives), 100);
/// ```
#[must_use]
pub fn peak_overlap<K: Ord + Copy>(spans: impl IntoIterator<Item = Range<K>>) -> usize {
    let (mut starts, mut ends): (Vec<K>, Vec<K>) = spans
        .into_iter()
        .filter(|span| !span.is_empty())
        .map(|span| (span.start, span.end))
        .unzip();
    starts.sort_unstable();
    ends.sort_unstable();

    // Each span takes over the object of one that has ended if it can, and needs a new one if not.
    let mut ends = ends.into_iter().peekable();
    starts.into_iter().filter(|start| ends.next_if(|end| end <= start).is_none()).count()
}
