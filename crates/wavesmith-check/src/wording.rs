//! Puts hazards into words: with source lines where there are any, and otherwise with names and offsets.

use wavesmith_asm::{Assembly, Diagnostic, InstructionSite, Label, Location, Severity, Sources};
use wavesmith_disasm::Function;
use wavesmith_isa::{Printer, Text};
use wavesmith_target::Target;

use crate::Finding;
use crate::code::{Code, Step};
use crate::dataflow::Hazard;
use crate::graph::Gap;

/// In a comment, this comes before the names of the rules to allow on that line.
const ALLOW_MARKER: &str = "wavesmith: allow";

/// Where code came from.
pub enum Origin<'a> {
    Binary,
    Source { sources: &'a Sources<'a>, sites: Vec<InstructionSite> },
}

impl<'a> Origin<'a> {
    pub fn of(assembly: &'a Assembly<'a>) -> Origin<'a> {
        let mut sites = assembly.instructions.clone();
        sites.sort_by_key(|site| (site.section, site.offset));
        Origin::Source { sources: &assembly.sources, sites }
    }
}

pub fn target_gap(target: &Target, gap: &str) -> Diagnostic {
    Diagnostic::new(Severity::Warning, format!("not checked in full: {gap} on {}", target.processor.name))
}

pub struct Wording<'a> {
    pub code: &'a Code,
    pub functions: &'a [Function<'a>],
    pub origin: &'a Origin<'a>,
}

impl Wording<'_> {
    fn function_at(&self, address: u64) -> &Function<'_> {
        &self.functions[self.functions.partition_point(|function| function.address <= address).saturating_sub(1)]
    }

    /// `None` also for an instruction that was written as data.
    fn source_of(&self, address: u64) -> Option<(&Sources<'_>, Location)> {
        let Origin::Source { sources, sites } = self.origin else { return None };
        let place = (self.function_at(address).place.section, address);
        let index = sites.binary_search_by_key(&place, |site| (site.section, site.offset)).ok()?;
        Some((sources, sites[index].location))
    }

    pub fn is_allowed_by_comment(&self, hazard: &Hazard) -> bool {
        let allows = |line: &[u8]| {
            let line = String::from_utf8_lossy(line);
            let names = line.split_once(ALLOW_MARKER).map_or("", |(_, names)| names);
            names.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').any(|name| name == hazard.rule)
        };
        let source = self.source_of(self.code.step(hazard.step).address);
        source.is_some_and(|(sources, location)| sources.lines(location).any(allows))
    }

    /// Such as `scale+0x1c`.
    fn position(&self, address: u64) -> String {
        match self.function_at(address) {
            Function { name: [], .. } => format!("{address:#x}"),
            function => format!("{}+{:#x}", function.name.escape_ascii(), address - function.address),
        }
    }

    fn diagnostic(&self, severity: Severity, message: String, address: u64) -> Diagnostic {
        match self.source_of(address) {
            Some((sources, location)) => sources.diagnostic(severity, message, location),
            None => {
                let target = self.function_at(address).target;
                Diagnostic::new(severity, format!("{} ({target}): {message}", self.position(address)))
            }
        }
    }

    /// The mnemonic where a source line will be shown, and otherwise the whole instruction.
    fn quote(&self, step: &Step) -> String {
        if self.source_of(step.address).is_some() {
            return format!("`{}`", step.instruction.name());
        }
        let mut text = Text::new();
        Printer::with_vgpr_msb(self.function_at(step.address).isa(), step.vgpr_msb).print(&step.instruction, &mut text);
        format!("`{}`", text.to_string().trim())
    }

    fn name_cause(&self, cause: Option<&Step>, function: &Function<'_>) -> String {
        match cause {
            None => "an operation of the caller".to_owned(),
            Some(cause) if self.source_of(cause.address).is_some() => self.quote(cause),
            Some(cause) if function.name.is_empty() || self.function_at(cause.address).address != function.address => {
                format!("{} at {}", self.quote(cause), self.position(cause.address))
            }
            Some(cause) => format!("{} at +{:#x}", self.quote(cause), cause.address - function.address),
        }
    }

    /// The line of a cause, and those of the macro calls that led to it.
    fn labels(&self, cause: &Step) -> Option<Vec<Label>> {
        let (sources, location) = self.source_of(cause.address)?;
        let Diagnostic { place, message, trace, .. } =
            sources.diagnostic(Severity::Error, format!("{} is issued here", self.quote(cause)), location);
        let calls =
            trace.into_iter().map(|call| Label { place: call.place, message: format!("which is {}", call.message) });
        Some(place.map(|place| Label { place, message }).into_iter().chain(calls).collect())
    }

    pub fn finding(&self, hazard: Hazard) -> Finding {
        let Hazard { rule, step, cause, action, relation: (before, after), fix, wait_states, source } = hazard;
        let (step, cause) = (self.code.step(step), cause.map(|cause| self.code.step(cause)));
        let function = self.function_at(step.address);
        let message =
            format!("{} {action} {before} {} {after} [{rule}]", self.quote(step), self.name_cause(cause, function));
        let diagnostic = Diagnostic {
            labels: cause.and_then(|cause| self.labels(cause)).unwrap_or_default(),
            help: Some(format!("put `{}` before it ({source})", fix.replace('\n', "` and `"))),
            ..self.diagnostic(Severity::Error, message, step.address)
        };
        Finding {
            rule,
            target: function.target.to_string(),
            function: String::from_utf8_lossy(function.name).into_owned(),
            offset: step.address - function.address,
            cause_offset: cause.map_or(0, |cause| cause.address - self.function_at(cause.address).address),
            fix,
            wait_states,
            diagnostic,
        }
    }

    /// One warning for each kind of gap, at the first place that has it.
    pub fn gaps(&self, gaps: &[(u64, Gap)]) -> Vec<Diagnostic> {
        let mut gaps = gaps.to_vec();
        gaps.sort_by_key(|&(address, gap)| (gap as u8, address));
        let warn = |alike: &[(u64, Gap)]| {
            let (address, gap) = alike[0];
            let more =
                if alike.len() > 1 { format!(", here and in {} more places", alike.len() - 1) } else { String::new() };
            self.diagnostic(Severity::Warning, format!("not checked in full: {}{more}", gap.description()), address)
        };
        gaps.chunk_by(|a, b| a.1 == b.1).map(warn).collect()
    }
}
