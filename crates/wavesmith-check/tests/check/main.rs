//! The checker, from source to findings.

mod flow;
mod properties;
mod wait_states;
mod waits;

use wavesmith_asm::{NoFiles, Options, assemble};
use wavesmith_check::{Report, check_assembly};

/// `|` separates lines.
fn check_allowing(target: &str, source: &str, allowed: &[String]) -> Report {
    let options = Options { target: Some(target.parse().unwrap()), record_instructions: true, ..Options::default() };
    let source = source.replace('|', "\n");
    let assembly = assemble("k.s", source.as_bytes(), &options, &mut NoFiles);
    assert!(assembly.object.is_some(), "{}", assembly.diagnostics[0]);
    check_assembly(&assembly, allowed)
}

fn check(target: &str, source: &str) -> Report {
    check_allowing(target, source, &[])
}

/// The source with each finding's fix before its line.
fn mended(source: &str, report: &Report) -> String {
    let mut lines: Vec<_> = source.split('|').map(str::to_owned).collect();
    for finding in &report.findings {
        let line = &mut lines[finding.diagnostic.place.as_ref().unwrap().line - 1];
        *line = format!("{}|{line}", finding.fix);
    }
    lines.join("|")
}

/// Checks rows of a target, source, and the one fix that it needs, if any.
fn expect_fixes(rows: &[(&str, &str, &str)]) {
    for &(target, source, fix) in rows {
        let report = check(target, source);
        let fixes: Vec<_> = report.findings.iter().map(|finding| finding.fix.as_str()).collect();
        assert_eq!(fixes.join(" and "), fix, "{target}: {source}");
        assert_eq!(check(target, &mended(source, &report)).findings, [], "{target}, mended: {source}");
    }
}
