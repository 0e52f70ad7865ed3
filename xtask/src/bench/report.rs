//! Markdown for what was measured.

use std::time::Duration;

use super::measure::Clock;
use super::process::Call;

pub fn machine(clock: Clock) -> anyhow::Result<String> {
    let processors = std::fs::read_to_string("/proc/cpuinfo")?;
    let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let model = model.map_or("An unnamed processor", |(_, model)| model);
    let cores = std::thread::available_parallelism()?;
    let version = Call::new("llvm-mc-22").flags("--version").output()?;
    let version = version.lines().find(|line| line.contains("version")).unwrap_or_default().trim();
    Ok(format!("{model}, {cores} cores. {version}. {clock:?} time."))
}

pub fn heading(title: &str, columns: &[&str]) -> String {
    format!("## {title}\n\n{}\n{}", line(columns), line(&vec!["---"; columns.len()]))
}

pub fn commands<'a>(row: &str, calls: impl IntoIterator<Item = &'a Call>) -> String {
    let calls = calls.into_iter().map(|call| format!("\n{}", call.0.join(" ".as_ref()).display()));
    format!("# {row}{}", calls.collect::<String>())
}

pub fn line(cells: &[&str]) -> String {
    format!("| {} |", cells.join(" | "))
}

pub fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{} s", rounded(seconds)),
        seconds @ 1e-3.. => format!("{} ms", rounded(seconds * 1e3)),
        seconds => format!("{} µs", rounded(seconds * 1e6)),
    }
}

/// Three significant digits, or all before the point.
pub fn rounded(value: f64) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$}")
}

/// A count with its thousands separated, and its unit.
pub fn count(count: usize, unit: &str) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {unit}", groups.join(","))
}
