//! A rhythm game whose pools are sized from its chart, and which plays itself.

mod chart;
mod stage;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::chart::{Chart, Cue};
use crate::stage::{HITCH, Judgements, Stage};

const DEFAULT_CHART: &str = include_str!("chart.json");
const FRAME: i64 = 16;

/// Plays a NoteEditor chart with no window and no sound.
#[derive(Parser)]
struct Options {
    /// A chart of at most 16 MiB, 200 lanes and one hour [default: a built-in one]
    chart: Option<PathBuf>,
    /// The same seed makes the same mistakes
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Makes one frame in twenty take 250 ms
    #[arg(long)]
    hitches: bool,
    /// The song's samples a second, in which the chart's offset is counted
    #[arg(long, default_value_t = 44_100, value_parser = clap::value_parser!(u32).range(1..))]
    sample_rate: u32,
}

/// What a decent player does: skips a few notes, and is a little off on the rest.
fn presses(chart: &Chart, seed: u64) -> Vec<Cue> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut press = |cue: &Cue| {
        let error = rng.i64(-50..=50) + rng.i64(-50..=50);
        (rng.u8(..20) > 0).then_some(Cue { time: cue.time + error, ..*cue })
    };
    let mut presses: Vec<Cue> = chart.cues.iter().filter_map(&mut press).collect();
    presses.sort_by_key(|press| press.time);
    presses
}

/// Plays to the end, and returns the number of calls that the allocator saw.
fn play(stage: &mut Stage<'_>, mut presses: &[Cue], hitches: bool) -> u64 {
    let allocations = allocation_counter::measure(|| {
        let mut frame = 0;
        while !stage.is_over() {
            frame += 1;
            let end = stage.now() + if hitches && frame % 20 == 0 { HITCH } else { FRAME };
            let (due, later) = presses.split_at(presses.partition_point(|press| press.time <= end));
            stage.play_frame(end, due);
            presses = later;
        }
    });
    allocations.count_total
}

fn run(options: &Options) -> common::Result<()> {
    let parse = |json: &str| Chart::parse(json, options.sample_rate);
    let chart = match &options.chart {
        Some(path) => common::read(path, parse)?,
        None => parse(DEFAULT_CHART)?,
    };
    let mut stage = Stage::new(&chart)?;
    let allocations = play(&mut stage, &presses(&chart, options.seed), options.hitches);

    let Judgements { perfect, great, good, miss } = stage.judgements;
    println!("chart: {}\nnotes: {}", common::printable(&chart.name), chart.cues.len());
    println!("perfect: {perfect}\ngreat: {great}\ngood: {good}\nmiss: {miss}");
    println!("\n{}\n\n{}\n", stage.notes.report(), stage.flashes.report());
    println!("allocations during play: {allocations}");
    Ok(())
}

fn main() -> ExitCode {
    common::exit_code(run(&Options::parse()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chart_of(header: &str, notes: &str) -> common::Result<Chart> {
        Chart::parse(&format!(r#"{{"name": "", {header}, "notes": [{notes}]}}"#), 1000)
    }

    const HEADER: &str = r#""maxBlock": 2, "BPM": 120, "offset": 100"#;

    #[test]
    fn every_note_is_judged_once_with_no_allocation_even_through_hitches() {
        let dense: Vec<_> = (0..2000)
            .map(|n| format!(r#"{{"LPB": 64, "num": {n}, "block": {}}}"#, n % 2))
            .collect();
        let last_lane = r#"{"LPB": 1, "num": 4, "block": 199}"#;
        let charts = [
            (Chart::parse(DEFAULT_CHART, 44_100), 51),
            (chart_of(HEADER, &dense.join(",")), 2000),
            (chart_of(HEADER, ""), 0),
            (chart_of(r#""maxBlock": 200, "BPM": 120, "offset": 0"#, last_lane), 1),
            // `maxBlock` was lowered after the note was placed.
            (chart_of(HEADER, last_lane), 1),
        ];
        for (chart, notes) in charts {
            let chart = chart.unwrap();
            let [smooth, hitched] = [false, true].map(|hitches| {
                let mut stage = Stage::new(&chart).unwrap();
                assert_eq!(play(&mut stage, &presses(&chart, 1), hitches), 0);
                stage.judgements
            });
            assert_eq!(
                (smooth.perfect + smooth.great + smooth.good + smooth.miss, smooth),
                (notes, hitched)
            );
        }
    }

    #[test]
    fn a_note_falls_to_the_line_and_is_a_miss_once_its_window_closes() {
        let chart = chart_of(HEADER, r#"{"LPB": 1, "num": 4, "block": 0}"#).unwrap();
        let mut stage = Stage::new(&chart).unwrap();
        stage.play_frame(2100 - stage::APPROACH / 2, &[]);
        assert_eq!(stage.notes.values().next().unwrap().height, 0.5);
        for (time, misses) in [(2100 + stage::WINDOW, 0), (2101 + stage::WINDOW, 1)] {
            stage.play_frame(time, &[]);
            assert_eq!(stage.judgements.miss, misses);
        }
    }

    #[test]
    fn each_point_has_its_own_lines_per_beat_and_the_offset_counts_samples() {
        let long_note =
            r#"{"LPB": 4, "num": 4, "block": 0, "notes": [{"LPB": 3, "num": 6, "block": 1}]}"#;
        assert_eq!(
            chart_of(HEADER, long_note).unwrap().cues,
            [Cue { time: 600, lane: 0 }, Cue { time: 1100, lane: 1 }]
        );
    }

    #[test]
    fn a_chart_with_a_byte_order_mark_reads_the_same() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("\u{feff}{DEFAULT_CHART}")).unwrap();
        let cues = |json: &str| Ok(Chart::parse(json, 44_100)?.cues);
        assert_eq!(common::read(file.path(), cues).unwrap(), cues(DEFAULT_CHART).unwrap());
    }

    #[test]
    fn a_chart_in_a_legacy_encoding_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for (title, encoding) in
            [("Café", encoding_rs::WINDOWS_1252), ("桜", encoding_rs::SHIFT_JIS)]
        {
            let chart = DEFAULT_CHART.replace("First Steps", title);
            let read = |bytes: &[u8]| {
                std::fs::write(&file, bytes).unwrap();
                common::read(file.path(), |json| Chart::parse(json, 1000)).map(|chart| chart.name)
            };
            assert_eq!(read(chart.as_bytes()).unwrap(), title);
            assert!(
                read(&encoding.encode(&chart).0).unwrap_err().to_string().contains("is not UTF-8")
            );
        }
    }

    #[test]
    fn whole_numbers_may_be_written_as_floats() {
        let note = r#"{"LPB": 2.0, "num": 8.0, "block": 3.0, "type": 1.0, "colour": [1, 2]}"#;
        let chart = chart_of(r#""maxBlock": 4.0, "BPM": 60, "offset": 0"#, note).unwrap();
        assert_eq!(
            (chart.lanes, chart.cues.len(), chart.cues[0].time, chart.cues[0].lane),
            (4, 1, 4000, 3)
        );
    }

    #[test]
    fn bad_charts_are_named() {
        for (header, note, expected) in [
            (r#""maxBlock": 2, "BPM": 0, "offset": 0"#, "", "BPM is 0"),
            (r#""maxBlock": 201, "BPM": 1, "offset": 0"#, "", "maxBlock is 201"),
            (r#""maxBlock": 4.5, "BPM": 1, "offset": 0"#, "", "maxBlock: invalid value"),
            (
                HEADER,
                r#"{"LPB": 1, "num": 1, "block": 0, "Notes": [{}]}"#,
                r#"unknown list "Notes""#,
            ),
            (HEADER, r#"{"LPB": 1, "num": "8", "block": 0}"#, "notes[0].num: invalid type"),
            (HEADER, r#"{"LPB": 0, "num": 1, "block": 0}"#, "note 1: LPB is 0"),
            (HEADER, r#"{"LPB": 1, "num": 1, "block": 200}"#, "lane (block) 200 is out of range"),
            (HEADER, r#"{"LPB": 1, "num": 1, "block": -1}"#, "lane (block) -1 is out of range"),
            (HEADER, r#"{"LPB": 1, "num": 999999999999, "block": 0}"#, "longest song length"),
        ] {
            let error = chart_of(header, note).err().unwrap().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
