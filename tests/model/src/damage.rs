//! Damaged saves: each must be refused with the container untouched, or give one that works.

use arbitrary::Arbitrary;
use serde_json::Value;

use super::format_3::in_format_3;
use super::interpreter::{Container, Run};
use super::ops::{Format, NAMES, Op, Setup};
use super::subject::Save;

#[derive(Arbitrary, Clone, Debug)]
pub enum Damage {
    /// Changes one field of a valid JSON save.
    Field(u16, Change),
    /// The same, once the save is put in format 3.
    OldField(u16, Change),
    /// Overwrites one byte of a valid postcard save.
    Byte(u16, u8),
    Truncate {
        format: Format,
        length: u16,
    },
    Raw {
        format: Format,
        bytes: Vec<u8>,
    },
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Change {
    Nudge(i8),
    Small(u8),
    /// A power of two, or one less.
    Huge(u8),
    Name(u8),
    Remove,
    Repeat,
    Reverse,
}

/// The JSON pointer of everything inside `value`.
fn pointers(value: &Value, at: &str, all: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => {
            items.iter().enumerate().map(|(n, item)| (n.to_string(), item)).collect()
        }
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), field)).collect(),
        _ => return,
    };
    for (key, child) in children {
        let pointer = format!("{at}/{key}");
        pointers(child, &pointer, all);
        all.push(pointer);
    }
}

fn change_field(save: &mut Value, which: u16, change: Change) {
    let mut all = Vec::new();
    pointers(save, "", &mut all);
    let pointer = &all[usize::from(which) % all.len()];
    let (parent, key) = pointer.rsplit_once('/').unwrap();

    let field = save.pointer_mut(pointer).unwrap();
    let old = field.as_u64().or_else(|| field.as_str()?.parse().ok()).unwrap_or(0);
    let mut set = |number: u64| {
        *field = if field.is_string() { number.to_string().into() } else { number.into() }
    };
    match change {
        Change::Nudge(by) => set(old.wrapping_add_signed((by % 3).into())),
        Change::Small(number) => set((number % 16).into()),
        Change::Huge(power) => set((u64::MAX >> (power % 64)).saturating_add((power / 128).into())),
        Change::Name(number) => *field = NAMES[usize::from(number) % NAMES.len()].into(),
        Change::Remove | Change::Repeat | Change::Reverse => {
            match (save.pointer_mut(parent).unwrap(), change) {
                (Value::Array(items), Change::Remove) => drop(items.remove(key.parse().unwrap())),
                (Value::Array(items), Change::Repeat) => {
                    items.push(items[key.parse::<usize>().unwrap()].clone())
                }
                (Value::Array(items), _) => items.reverse(),
                (fields, _) => drop(fields.as_object_mut().unwrap().remove(key)),
            }
        }
    }
}

impl Damage {
    /// `save` writes a valid save.
    pub(super) fn apply(&self, save: impl Fn(Format) -> Save) -> Save {
        let bytes = |format| {
            let (Save::Json(bytes) | Save::Postcard(bytes)) = save(format);
            bytes
        };
        let wrap = |format, bytes| match format {
            Format::Json => Save::Json(bytes),
            Format::Postcard => Save::Postcard(bytes),
        };
        match *self {
            Self::Field(which, change) | Self::OldField(which, change) => {
                let mut value = serde_json::from_slice(&bytes(Format::Json)).unwrap();
                if matches!(self, Self::OldField(..)) {
                    value = in_format_3(&value);
                }
                change_field(&mut value, which, change);
                Save::json(&value)
            }
            Self::Byte(at, byte) => {
                let mut bytes = bytes(Format::Postcard);
                let at = usize::from(at) % bytes.len();
                bytes[at] = byte;
                Save::Postcard(bytes)
            }
            Self::Truncate { format, length } => {
                let bytes = bytes(format);
                wrap(format, bytes[..usize::from(length) % bytes.len()].to_vec())
            }
            Self::Raw { format, ref bytes } => wrap(format, bytes.clone()),
        }
    }
}

/// Plays `before`, loads a damaged save of the result, and plays `after`. Returns whether the save
/// was accepted.
pub fn play(
    container: Container,
    setup: &Setup,
    before: &[Op],
    damage: &Damage,
    after: &[Op],
) -> bool {
    let mut accepted = false;
    Run::with(container, setup, |run, subject| {
        run.play(subject, before);
        let save = damage.apply(|format| subject.save(format));
        accepted = run.load_untrusted(subject, &save);
        assert!(
            !(accepted && matches!(damage, Damage::Truncate { .. })),
            "a truncated save was accepted"
        );
        // A save may bring a policy that builds more than a test has time for.
        if subject.report().rows.iter().all(|row| row.policy.prewarm.max(row.policy.grow_by) < 500)
        {
            run.play(subject, after);
        }
    });
    accepted
}
