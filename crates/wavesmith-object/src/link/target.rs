//! The one target that all inputs are for.

use wavesmith_target::{Setting, Target};

use super::{Input, LinkError};
use crate::{Header, Os};

/// The header of the output. An input that leaves a mode open takes the setting of another.
pub fn common_header<'a>(mut inputs: impl Iterator<Item = &'a Input<'a>>) -> Result<Header, LinkError> {
    let mut decider = inputs.next().ok_or(LinkError::NoInput)?;
    let mut header = decider.object.header;
    for input in inputs {
        let combined = combine(header, input.object.header).ok_or_else(|| LinkError::MixedTargets {
            inputs: [decider.name, input.name].map(str::to_owned),
            targets: [header, input.object.header].map(describe),
        })?;
        if combined != header {
            (header, decider) = (combined, input);
        }
    }
    Ok(header)
}

fn combine(a: Header, b: Header) -> Option<Header> {
    if a == b {
        return Some(a);
    }
    let version =
        a.code_object_version().filter(|&version| version >= 4 && b.code_object_version() == Some(version))?;
    let (for_a, for_b) = (a.target().ok()?, b.target().ok()?);
    let narrower = |a, b| match (a, b) {
        (Setting::Any, other) | (other, Setting::Any) => Some(other),
        _ => (a == b).then_some(a),
    };
    let (xnack, sram_ecc) = (narrower(for_a.xnack, for_b.xnack)?, narrower(for_a.sram_ecc, for_b.sram_ecc)?);
    (for_a.processor == for_b.processor).then(|| Header::new(&Target { xnack, sram_ecc, ..for_a }, Os::Hsa, version))
}

fn describe(header: Header) -> String {
    let target = header.target().map_or_else(|_| format!("flags {:#x}", header.flags), |target| target.to_string());
    match (header.code_object_version(), header.os()) {
        (Some(version), _) => format!("{target} (code object version {version})"),
        (_, Os::Pal) => format!("{target} (PAL)"),
        (_, Os::Mesa) => format!("{target} (Mesa)"),
        _ => format!("{target} (no OS)"),
    }
}
