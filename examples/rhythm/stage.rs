//! The notes on screen, and their judging. A tick is a millisecond of song time.

use std::collections::VecDeque;
use std::ops::Range;

use spawnpool::{Handle, Pool, Prefab, peak_overlap};

use crate::chart::{Chart, Cue};
use common::Result;

/// How long before its time a note appears.
pub const APPROACH: i64 = 1500;
/// How far from its time a note can be hit.
pub const WINDOW: i64 = 120;
/// The longest frame that the pools have room for.
pub const HITCH: i64 = 250;
const FLASH: i64 = 300;

#[derive(Default)]
pub struct Note {
    cue: Cue,
    /// 1 at the top of the screen, and 0 on the line.
    pub height: f32,
}

#[derive(Default)]
pub struct Flash {
    pub lane: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Judgements {
    pub perfect: usize,
    pub great: usize,
    pub good: usize,
    pub miss: usize,
}

pub struct Stage<'a> {
    pub notes: Pool<Note>,
    pub flashes: Pool<Flash>,
    pub judgements: Judgements,
    /// For each lane, its notes in order of time. Those that expired are stale, and are skipped.
    queues: Vec<VecDeque<Handle<Note>>>,
    upcoming: &'a [Cue],
    now: i64,
}

/// The objects needed if each cue keeps one for `span` around its time. A long frame spawns before
/// it releases, so a hitch is the margin.
fn size_for<'a>(cues: impl IntoIterator<Item = &'a Cue>, span: Range<i64>) -> usize {
    peak_overlap(cues.into_iter().map(|cue| cue.time + span.start..cue.time + span.end + HITCH))
}

impl<'a> Stage<'a> {
    pub fn new(chart: &'a Chart) -> Result<Self> {
        let on_screen = -APPROACH..WINDOW + 1;
        let mut notes = Prefab::reusing("note", |_| Note::default())
            .prewarm(size_for(&chart.cues, on_screen.clone()))
            .build()?;
        notes.reserve_timers()?;
        let flashes = Prefab::reusing("flash", |_| Flash::default())
            .prewarm(size_for(&chart.cues, -WINDOW..WINDOW + FLASH))
            .lifetime(FLASH as u64)
            .build()?;

        let in_lane = |lane| chart.cues.iter().filter(move |cue| cue.lane == lane);
        let queues = (0..chart.lanes)
            .map(|lane| VecDeque::with_capacity(size_for(in_lane(lane), on_screen.clone())))
            .collect();
        let now = chart.cues.first().map_or(0, |first| first.time - APPROACH);
        Ok(Self {
            notes,
            flashes,
            judgements: Judgements::default(),
            queues,
            upcoming: &chart.cues,
            now,
        })
    }

    pub fn now(&self) -> i64 {
        self.now
    }

    pub fn is_over(&self) -> bool {
        self.upcoming.is_empty() && self.notes.is_empty() && self.flashes.is_empty()
    }

    /// Plays one frame, up to song time `end`. Each press is judged at its own time, so a long
    /// frame changes no judgement.
    pub fn play_frame(&mut self, end: i64, presses: &[Cue]) {
        let (due, later) =
            self.upcoming.split_at(self.upcoming.partition_point(|cue| cue.time - APPROACH <= end));
        self.upcoming = later;
        for &cue in due {
            let handle = self.notes.spawn(|note| note.cue = cue).expect("the pool has no limit");
            let ticks = (cue.time + WINDOW + 1 - self.now) as u64;
            self.notes.expire_after(handle, ticks).expect("it was just spawned");
            self.queues[cue.lane].push_back(handle);
        }

        for press in presses {
            self.advance_to(press.time);
            self.judge(press.lane);
        }
        self.advance_to(end);

        // Positions come from song time and not from the last frame, so they never drift.
        for note in self.notes.values_mut() {
            note.height = (note.cue.time - end) as f32 / APPROACH as f32;
        }
    }

    fn advance_to(&mut self, time: i64) {
        let ticks = (time - std::mem::replace(&mut self.now, time)) as u64;
        self.notes.advance(ticks, |_, _| self.judgements.miss += 1);
        self.flashes.advance(ticks, |_, _| {});
        for queue in &mut self.queues {
            while queue.front().is_some_and(|&note| !self.notes.contains(note)) {
                queue.pop_front();
            }
        }
    }

    fn judge(&mut self, lane: usize) {
        let Some(&note) = self.queues[lane].front() else { return };
        match (self.notes[note].cue.time - self.now).abs() {
            0..=30 => self.judgements.perfect += 1,
            31..=70 => self.judgements.great += 1,
            71..=WINDOW => self.judgements.good += 1,
            _ => return,
        }
        self.notes.release(note).expect("the front of a queue is live");
        self.flashes.spawn(|flash| flash.lane = lane).expect("the pool has no limit");
    }
}
