//! Markdown for what was measured.

use std::time::Duration;

use super::measure::{Case, Clock, Cost};
use super::process::Call;
use super::rows::{Row, Table};

pub fn machine(clock: Clock) -> anyhow::Result<String> {
    let processors = std::fs::read_to_string("/proc/cpuinfo")?;
    let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let model = model.map_or("An unnamed processor", |(_, model)| model);
    let cores = std::thread::available_parallelism()?;
    let version = Call::new("llvm-mc-22").flags("--version").output()?;
    let version = version.lines().find(|line| line.contains("version")).unwrap_or_default().trim();
    Ok(format!("{model}, {cores} cores. {version}. {clock:?} time."))
}

pub fn heading(table: &Table) -> String {
    let Table { title, subject, baseline, .. } = table;
    let columns = ["Row", "Work", "Input", subject, baseline, "Ratio", "Goal", "Peak memory", "Memory ratio"];
    format!("## {title}\n\n{}\n{}", line(&columns), line(&["---"; 9]))
}

pub fn row(row: &Row, case: &Case, costs: &[Cost]) -> String {
    let [subject, baseline] = [0, 1].map(|side| costs.get(side).map_or(String::new(), |cost| time(cost.time)));
    let ratio = |figure: fn(&Cost) -> f64| match costs {
        [subject, baseline] => format!("{}x", rounded(figure(baseline) / figure(subject))),
        _ => String::new(),
    };
    let peaks: Vec<_> = costs.iter().map(|cost| rounded(cost.peak_kibibytes as f64 / 1024.0)).collect();
    let peaks = format!("{} MiB", peaks.join(" and "));
    let ratios = [ratio(|cost| cost.time.as_secs_f64()), ratio(|cost| cost.peak_kibibytes as f64)];
    line(&[row.name, row.work, &case.size, &subject, &baseline, &ratios[0], row.goal, &peaks, &ratios[1]])
}

/// The first call of each side.
pub fn commands(row: &Row, case: &Case) -> String {
    let calls = std::iter::once(&case.subject).chain(&case.baseline).filter_map(|side| side.calls.first());
    let calls = calls.map(|call| format!("\n{}", call.0.join(" ".as_ref()).display()));
    format!("# {}{}", row.name, calls.collect::<String>())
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
