//! Whether each kernel's code, descriptor and metadata agree.
//!
//! While the source is read, [`Evidence`] keeps what will be needed, with where it was written. [`check`] then judges
//! the finished object.

mod code;
mod declarations;
mod reach;

use wavesmith_isa::{Cursor, Error, Span};
use wavesmith_object::Object;

pub use code::{record_data, record_jump, record_peak, settle_peaks};
pub use declarations::declare;

use super::CHECKS;
use crate::assembler::Assembler;
use crate::section::Position;
use crate::syntax::{Syntax, show};
use crate::{Location, Result};

#[derive(Default)]
pub struct Evidence {
    /// The rules that the source turns off.
    allowed: Vec<&'static str>,
    peaks: Vec<code::Peak>,
    /// How many of them come before the last label, jump or data. The others are all reached together.
    settled_peaks: usize,
    /// The instructions after which control may not go on to the next.
    jumps: Vec<Position>,
    /// Whether code was written as numbers, which may be further jumps.
    has_raw_code: bool,
    declared: Vec<declarations::Declared>,
}

/// A broken rule, which is an error unless it is turned off.
struct Finding {
    location: Location,
    error: Error,
    /// Another place that takes part.
    other: Option<(Location, &'static str)>,
}

impl Finding {
    fn new(location: Location, error: Error) -> Finding {
        Finding { location, error, other: None }
    }

    fn with(self, location: Option<Location>, text: &'static str) -> Finding {
        Finding { other: location.map(|location| (location, text)), ..self }
    }
}

pub fn allow(assembler: &mut Assembler<'_>, _: &Span, cursor: &mut Cursor<'_>) -> Result {
    loop {
        let start = cursor.start();
        cursor.advance(cursor.rest().iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'-').count());
        let name = &cursor.text()[start..cursor.position()];
        let rule = CHECKS.iter().find(|rule| rule.as_bytes() == name).ok_or_else(|| {
            let error = match name {
                [] => cursor.expected("the name of a check"),
                _ => Error::new(
                    cursor.since(start),
                    format!("no check that can be turned off is called `{}`", show(name)),
                ),
            };
            error.help(format!("the checks are `{}`", CHECKS.join("`, `")))
        })?;
        if !assembler.amdgpu.checks.allowed.contains(rule) {
            assembler.amdgpu.checks.allowed.push(rule);
        }
        if !cursor.eat(b',') {
            return Ok(());
        }
    }
}

/// Reports each rule that a kernel of the finished object breaks.
pub fn check(assembler: &mut Assembler<'_>, object: &Object<'_>) {
    let Evidence { allowed, peaks, jumps, has_raw_code, declared, .. } = std::mem::take(&mut assembler.amdgpu.checks);
    let mut findings = Vec::new();
    declarations::check_descriptors(assembler, object, &mut findings);
    code::check(assembler, object, peaks, (!has_raw_code).then_some(&jumps), &mut findings);
    declarations::check_metadata(assembler, declared, &mut findings);
    for Finding { location, error, other } in findings {
        let rule = error.rule.unwrap_or_default();
        if !allowed.contains(&rule) && !assembler.options.allowed.iter().any(|allowed| allowed == rule) {
            let labels = other.map(|(location, text)| (location, text.to_owned()));
            assembler.report_with_labels(location, error, labels.into_iter().collect());
        }
    }
}
