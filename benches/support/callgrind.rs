//! Counting instructions, which unlike times are the same in every run. It needs valgrind.
//!
//! A program runs itself under callgrind once for each row, and only what happens inside `counted` counts.

use std::hint::black_box;
use std::process::Command;

const ROW_VARIABLE: &str = "SPAWNPOOL_COUNTED_ROW";

#[inline(never)]
pub fn counted(work: &mut dyn FnMut()) {
    black_box(work)();
    // Keeps the call from being a jump, after which callgrind would not see it return.
    black_box(());
}

/// The row that this run is to play, and then print the number of objects of.
pub fn asked_row() -> Option<usize> {
    std::env::var(ROW_VARIABLE).ok().map(|row| row.parse().unwrap())
}

/// Leaves the profile in `folder`.
pub fn instructions_for_each_object(folder: &str, row: usize) -> f64 {
    let profile = format!("{folder}/row-{row}.callgrind");
    let output = Command::new("valgrind")
        .args(["--tool=callgrind", "--toggle-collect=support::callgrind::counted"])
        .arg(format!("--callgrind-out-file={profile}"))
        .arg(std::env::current_exe().unwrap())
        .env(ROW_VARIABLE, row.to_string())
        .output()
        .expect("this benchmark needs valgrind");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let objects: f64 = String::from_utf8_lossy(&output.stdout).trim().parse().unwrap();
    let profile = std::fs::read_to_string(profile).unwrap();
    let total = profile.lines().find_map(|line| line.strip_prefix("totals: ")).unwrap();
    let total: f64 = total.parse().unwrap();
    assert!(total > 0.0, "row {row} counted nothing");
    total / objects
}
