//! Lines with their outcomes, from the files in `tests/examples`.
//!
//! A row has a processor, a line, and after `=>` its words or its error. `WAVESMITH_REFRESH=1` rewrites the outcomes.

use std::fs;

use crate::{hex, isa, refreshing};

fn outcome(processor: &str, line: &str) -> String {
    match isa(processor).parse_line(line.as_bytes()) {
        Ok(parsed) => hex(parsed.instruction.words()),
        Err(error) => {
            let labels = error.labels.iter().map(|(span, text)| format!(" | `{}` {text}", &line[span.clone()]));
            let help = error.help.iter().map(|help| format!(" | help: {help}"));
            format!("at `{}`: {error}{}", line[error.span.clone()].trim_end(), labels.chain(help).collect::<String>())
        }
    }
}

fn check(file: &str) {
    let path = format!("{}/tests/examples/{file}", env!("CARGO_MANIFEST_DIR"));
    let expected = fs::read_to_string(&path).unwrap();
    let mut actual = String::new();
    for row in expected.lines().filter(|row| !row.starts_with("    => ")) {
        actual += &format!("{row}\n");
        if let Some((processor, line)) = row.split_once(' ').filter(|_| !row.starts_with('#')) {
            actual += &format!("    => {}\n", outcome(processor, line.trim_start()));
        }
    }
    if refreshing() {
        return fs::write(path, actual).unwrap();
    }
    actual.lines().zip(expected.lines()).for_each(|(actual, expected)| assert_eq!(actual, expected));
    assert_eq!(actual.lines().count(), expected.lines().count());
}

#[test]
fn spellings_give_their_words() {
    check("spellings.txt");
}

#[test]
fn faults_give_their_messages() {
    check("faults.txt");
}
