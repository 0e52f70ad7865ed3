//! The report on a code object, as a line of a JSON document.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;
use wavesmith_disasm::{Argument, Kernel, demangle};

use super::{Report, View, code_size, instruction_mix};
use crate::disasm::json::{as_map, separator};

#[derive(Serialize)]
struct ObjectRecord<'a> {
    index: usize,
    target: String,
    os: &'static str,
    code_object_version: Option<u8>,
    linked: bool,
    size: usize,
    offset: Option<usize>,
    bundle_id: Option<&'a str>,
    archive_member: Option<&'a str>,
    kernels: Vec<KernelRecord<'a>>,
}

#[derive(Serialize)]
struct KernelRecord<'a> {
    name: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    demangled: Option<String>,
    address: Option<u64>,
    code_size: Option<usize>,
    wave_size: u8,
    vgprs: u32,
    agprs: u32,
    sgprs: Option<u32>,
    lds_size: u32,
    scratch_size: u32,
    dynamic_stack: bool,
    vgpr_spills: Option<u32>,
    sgpr_spills: Option<u32>,
    kernarg_size: u32,
    work_group_size: Option<u32>,
    waves_per_simd: u32,
    limited_by: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<Vec<ArgumentRecord<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instruction_mix: Option<Mix>,
}

#[derive(Serialize)]
struct ArgumentRecord<'a> {
    offset: u64,
    size: u64,
    kind: &'a str,
    name: &'a str,
    type_name: &'a str,
    address_space: &'a str,
}

#[derive(Serialize)]
struct Mix(#[serde(serialize_with = "as_map")] Vec<(&'static str, u64)>);

/// Writes the report that comes after `earlier` others.
pub(super) fn write(report: &Report<'_>, view: &View, earlier: usize, output: &mut dyn Write) -> io::Result<()> {
    let Report { found, object, kernels } = report;
    let record = ObjectRecord {
        index: found.index,
        target: object.target().to_string(),
        os: report.os(),
        code_object_version: object.header().code_object_version(),
        linked: object.is_linked(),
        size: found.entry.data.len(),
        offset: found.offset,
        bundle_id: Some(found.entry.id).filter(|id| !id.is_empty()),
        archive_member: found.member,
        kernels: kernels.iter().map(|kernel| kernel_record(kernel, view)).collect(),
    };
    write!(output, "{}{}", if earlier == 0 { r#"{"code_objects":["# } else { "" }, separator(earlier))?;
    output.write_all(&serde_json::to_vec(&record)?)
}

pub(super) fn finish(output: &mut dyn Write) -> io::Result<()> {
    writeln!(output, "]}}")
}

fn kernel_record<'a>(kernel: &'a Kernel<'_>, view: &View) -> KernelRecord<'a> {
    KernelRecord {
        name: String::from_utf8_lossy(kernel.name),
        demangled: view.demangle.then(|| demangle(kernel.name)).flatten(),
        address: kernel.function.as_ref().map(|function| function.address),
        code_size: code_size(kernel),
        wave_size: kernel.wave_size as u8,
        vgprs: kernel.vgprs,
        agprs: kernel.agprs,
        sgprs: kernel.sgprs,
        lds_size: kernel.lds_bytes,
        scratch_size: kernel.scratch_bytes,
        dynamic_stack: kernel.has_dynamic_stack,
        vgpr_spills: kernel.vgpr_spills,
        sgpr_spills: kernel.sgpr_spills,
        kernarg_size: kernel.kernarg_bytes,
        work_group_size: kernel.work_group_size,
        waves_per_simd: kernel.occupancy.waves_per_simd,
        limited_by: kernel.occupancy.limit.name(),
        arguments: view.arguments.then(|| kernel.arguments.iter().map(argument_record).collect()),
        instruction_mix: view.mix.then(|| Mix(instruction_mix(kernel))),
    }
}

fn argument_record(argument: &Argument) -> ArgumentRecord<'_> {
    let Argument { name, type_name, kind, address_space, offset, size } = argument;
    ArgumentRecord { offset: *offset, size: *size, kind, name, type_name, address_space }
}
