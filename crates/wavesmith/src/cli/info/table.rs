//! The report on a code object, as a table.

use std::fmt::{self, Display};
use std::io::{self, Write};

use anstyle::Style;
use wavesmith_disasm::Kernel;

use super::{Report, View, code_size, instruction_mix};
use crate::disasm::readable;
use crate::disasm::selection::printable;

const HEADINGS: &str = "VGPRs AGPRs SGPRs    LDS  Scratch Spills     Code Wave Waves/SIMD Limited by      Kernel";

/// Writes the report that comes after `earlier` others.
pub(super) fn write(report: &Report<'_>, view: &View, earlier: usize, output: &mut dyn Write) -> io::Result<()> {
    let (title, headings) =
        if view.colour { (Style::new().bold(), Style::new().underline()) } else { Default::default() };
    if earlier > 0 {
        writeln!(output)?;
    }
    writeln!(output, "{title}#{} {}{title:#}: {}", report.found.index, report.object.target(), summary(report))?;
    if report.kernels.is_empty() {
        return writeln!(output, "no kernels; functions: {}", report.object.functions().len());
    }
    writeln!(output, "{headings}{HEADINGS}{headings:#}")?;
    for kernel in &report.kernels {
        write_row(kernel, view, output)?;
        if view.arguments {
            write_arguments(kernel, output)?;
        }
        if view.mix {
            write_mix(kernel, output)?;
        }
    }
    Ok(())
}

fn summary(report: &Report<'_>) -> impl Display {
    fmt::from_fn(|f| {
        let Report { found, object, .. } = report;
        f.write_str(report.os())?;
        if let Some(version) = object.header().code_object_version() {
            write!(f, " v{version}")?;
        }
        write!(f, ", {}, {} bytes", if object.is_linked() { "linked" } else { "not linked" }, found.entry.data.len())?;
        match found.offset {
            Some(0) => {}
            Some(offset) => write!(f, " at offset {offset}")?,
            None => f.write_str(" once decompressed")?,
        }
        found.member.map_or(Ok(()), |member| write!(f, ", in {}", printable(member)))
    })
}

fn write_row(kernel: &Kernel<'_>, view: &View, output: &mut dyn Write) -> io::Result<()> {
    let Kernel { vgprs, agprs, lds_bytes, scratch_bytes, occupancy, .. } = kernel;
    let spills = kernel.vgpr_spills.into_iter().chain(kernel.sgpr_spills).reduce(u32::saturating_add);
    let (sgprs, spills, code) = (optional(kernel.sgprs), optional(spills), optional(code_size(kernel)));
    let stack = if kernel.has_dynamic_stack { '+' } else { ' ' };
    let (lanes, waves, limit) = (kernel.wave_size as u8, occupancy.waves_per_simd, occupancy.limit.name());
    let name = if view.demangle { readable(kernel.name).into() } else { String::from_utf8_lossy(kernel.name) };
    write!(output, "{vgprs:5} {agprs:5} {sgprs:>5} {lds_bytes:6} {scratch_bytes:8}{stack}{spills:>6} {code:>8} ")?;
    writeln!(output, "{lanes:4} {waves:10} {limit:15} {}", printable(&name))
}

/// A number, or a dash if the file does not say.
fn optional(number: Option<impl Display>) -> impl Display {
    fmt::from_fn(move |f| match &number {
        Some(number) => number.fmt(f),
        None => f.pad("-"),
    })
}

fn write_arguments(kernel: &Kernel<'_>, output: &mut dyn Write) -> io::Result<()> {
    writeln!(output, "      Offset   Size Kind                         Argument")?;
    for argument in &kernel.arguments {
        let words = [&argument.address_space, &argument.type_name, &argument.name];
        let declaration = words.into_iter().filter(|word| !word.is_empty()).cloned().collect::<Vec<_>>().join(" ");
        let line = format!("{:12} {:6} {:28} {declaration}", argument.offset, argument.size, argument.kind);
        writeln!(output, "{}", printable(line.trim_end()))?;
    }
    Ok(())
}

fn write_mix(kernel: &Kernel<'_>, output: &mut dyn Write) -> io::Result<()> {
    let mix = instruction_mix(kernel);
    let total: u64 = mix.iter().map(|&(_, count)| count).sum();
    writeln!(output, "       Count  Share Instruction")?;
    for (name, count) in mix {
        writeln!(output, "{count:12} {:5.1}% {name}", 100.0 * count as f64 / total as f64)?;
    }
    Ok(())
}
