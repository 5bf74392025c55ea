//! Charts in the JSON format of setchi's NoteEditor.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, de};

use common::Result;

/// The most that the editor allows.
const MOST_LANES: usize = 200;
const LONGEST_SONG_SECONDS: f64 = 3600.0;

#[derive(Deserialize)]
struct ChartFile {
    name: String,
    #[serde(rename = "maxBlock", deserialize_with = "whole_number")]
    lanes: i64,
    #[serde(rename = "BPM")]
    beats_per_minute: f64,
    /// In audio samples. The file does not say how many make a second.
    offset: f64,
    notes: Vec<NoteEntry>,
}

#[derive(Deserialize)]
struct NoteEntry {
    #[serde(rename = "LPB", deserialize_with = "whole_number")]
    lines_per_beat: i64,
    #[serde(rename = "num", deserialize_with = "whole_number")]
    line: i64,
    #[serde(rename = "block", deserialize_with = "whole_number")]
    lane: i64,
    /// The later points of a long note.
    #[serde(default)]
    notes: Vec<NoteEntry>,
    #[serde(flatten)]
    other_keys: BTreeMap<String, serde_json::Value>,
}

/// Takes `4.0` as well as `4`, since some tools write every number as a float.
fn whole_number<'de, D: Deserializer<'de>>(input: D) -> std::result::Result<i64, D::Error> {
    let number = f64::deserialize(input)?;
    if number.fract() != 0.0 {
        return Err(de::Error::invalid_value(de::Unexpected::Float(number), &"a whole number"));
    }
    Ok(number as i64)
}

/// One point to be hit, in milliseconds of song time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cue {
    pub time: i64,
    pub lane: usize,
}

pub struct Chart {
    pub name: String,
    pub lanes: usize,
    /// In order of time.
    pub cues: Vec<Cue>,
}

impl Chart {
    pub fn parse(json: &str, sample_rate: u32) -> Result<Self> {
        let file: ChartFile = common::from_json(json)?;
        if file.beats_per_minute <= 0.0 {
            return Err(format!("BPM is {}, and must be above 0", file.beats_per_minute).into());
        }
        if !(1..=MOST_LANES as i64).contains(&file.lanes) {
            return Err(
                format!("maxBlock is {}, and must be from 1 to {MOST_LANES}", file.lanes).into()
            );
        }

        let mut cues = Vec::new();
        for (note, number) in file.notes.iter().zip(1..) {
            file.add_cues(note, sample_rate, &mut cues)
                .map_err(|error| format!("note {number}: {error}"))?;
        }
        cues.sort_by_key(|cue| (cue.time, cue.lane));
        // Lowering `maxBlock` in the editor leaves the notes of the lanes that it hides.
        let lanes = cues.iter().map(|cue| cue.lane + 1).fold(file.lanes as usize, usize::max);
        Ok(Self { name: file.name, lanes, cues })
    }
}

impl ChartFile {
    fn add_cues(&self, note: &NoteEntry, sample_rate: u32, cues: &mut Vec<Cue>) -> Result<()> {
        let &NoteEntry { lines_per_beat, line, lane, .. } = note;
        // Editors add keys of their own, but a list of objects is most likely notes that would be lost.
        if let Some((key, _)) = note.other_keys.iter().find(|(_, value)| value[0].is_object()) {
            return Err(format!(
                "unknown list {key:?}: the points of a long note go under \"notes\""
            )
            .into());
        }
        if lines_per_beat <= 0 {
            return Err(format!("LPB is {lines_per_beat}, and must be above 0").into());
        }
        if !(0..MOST_LANES as i64).contains(&lane) {
            return Err(format!(
                "lane (block) {lane} is out of range: there are at most {MOST_LANES}"
            )
            .into());
        }
        let seconds = line as f64 * 60.0 / (self.beats_per_minute * lines_per_beat as f64)
            + self.offset / f64::from(sample_rate);
        if !(-LONGEST_SONG_SECONDS..=LONGEST_SONG_SECONDS).contains(&seconds) {
            return Err(format!(
                "num {line}, at BPM {:?} with offset {:?}, is past the longest song length of {LONGEST_SONG_SECONDS} s",
                self.beats_per_minute, self.offset
            )
            .into());
        }
        cues.push(Cue { time: (seconds * 1000.0).round() as i64, lane: lane as usize });
        note.notes.iter().try_for_each(|point| self.add_cues(point, sample_rate, cues))
    }
}
