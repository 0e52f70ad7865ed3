//! Whether a kernel's descriptor, symbols and metadata are sound, and agree with each other.

use foldhash::HashMap;
use wavesmith_isa::{Error, Span};
use wavesmith_kernel::descriptor::Descriptor;
use wavesmith_kernel::metadata::{self, Property};
use wavesmith_kernel::{Subject, rules};
use wavesmith_object::Object;
use wavesmith_object::abi::STB_LOCAL;

use super::{Finding, reach};
use crate::Location;
use crate::amdgpu::descriptor::{Kernel, SUFFIX};
use crate::assembler::Assembler;
use crate::section::Position;
use crate::symbols::SymbolId;
use crate::syntax::show;

/// What is kept of a kernel's metadata, as its descriptor may come later.
pub struct Declared {
    name: Box<[u8]>,
    symbol: Box<[u8]>,
    /// The value of `.symbol`.
    location: Location,
    numbers: [Option<(Property, u64, Location)>; rules::SHARED.len()],
    argument_faults: Vec<Finding>,
}

impl Declared {
    fn number(&self, wanted: Property) -> Option<(u64, Location)> {
        let found = self.numbers.iter().flatten().find(|(property, ..)| *property == wanted);
        found.map(|&(_, number, location)| (number, location))
    }
}

/// Takes note of a kernel in YAML that starts at `start` in the text that is being read.
pub fn declare(assembler: &mut Assembler<'_>, kernel: &metadata::Kernel<'_>, start: usize) {
    let mut locate = |span: Span| assembler.sources.locate(start + span.start..start + span.end);
    let argument_faults = rules::check_arguments(kernel).into_iter().filter_map(|fault| match fault.subject.clone() {
        Subject::Metadata(span) => Some(Finding::new(locate(span), fault.at(0..0))),
        _ => None,
    });
    let argument_faults = argument_faults.collect();
    let location = locate(kernel.symbol_span());
    let numbers = rules::SHARED.map(|(property, ..)| {
        let node = kernel.node(property)?;
        Some((property, node.as_u64()?, locate(node.span())))
    });
    let (name, symbol) = (kernel.name().into(), kernel.symbol().into());
    assembler.amdgpu.checks.declared.push(Declared { name, symbol, location, numbers, argument_faults });
}

pub(super) fn check_descriptors(assembler: &Assembler<'_>, object: &Object<'_>, findings: &mut Vec<Finding>) {
    for kernel in &assembler.amdgpu.kernels {
        let faults = kernel.descriptor.iter().flat_map(rules::check_descriptor);
        findings.extend(faults.map(|fault| Finding::new(kernel.place_of(&fault.subject), fault.at(0..0))));
        findings.extend(check_alignment(assembler, object, kernel));
        if is_local(assembler, kernel.symbol) && !is_local(assembler, kernel.code) {
            let name = show(assembler.symbols.name(kernel.code));
            let error = Error::new(0..0, format!("`{name}` becomes global only later, so `{name}.kd` stays local"));
            let error = error.strict(rules::KERNEL_SYMBOL).help(format!("move `.globl {name}` above this block"));
            findings.push(Finding::new(kernel.location, error));
        }
    }
}

fn is_defined(assembler: &Assembler<'_>, name: &[u8]) -> bool {
    assembler.symbols.find(name).is_some_and(|id| assembler.symbols[id].is_defined())
}

fn is_local(assembler: &Assembler<'_>, id: SymbolId) -> bool {
    let symbol = &assembler.symbols[id];
    symbol.binding.map_or(symbol.is_defined(), |binding| binding == STB_LOCAL)
}

/// A descriptor for code that is elsewhere, or for none, is only held to its offset, as it may not be meant to run.
fn check_alignment(assembler: &Assembler<'_>, object: &Object<'_>, kernel: &Kernel) -> Vec<Finding> {
    let code = &assembler.symbols[kernel.code];
    let offset = |position| assembler.sections.offset(position);
    let holds_code =
        |&entry: &Position| entry != kernel.position && offset(entry) < reach::code(object, entry.section).len() as u64;
    let entry = code.position().filter(holds_code);
    let check = |what: &str, position: Position, alignment: u64, location: Location| {
        let section = &object.sections[position.section as usize];
        let complaint = match offset(position) {
            offset if offset % alignment != 0 => format!("is at offset {offset} of `{}`", show(&section.name)),
            _ if section.alignment < alignment && entry.is_some() => {
                format!("`{}` is only aligned to {}", show(&section.name), section.alignment)
            }
            _ => return None,
        };
        let name = show(assembler.symbols.name(kernel.code));
        let error =
            Error::new(0..0, format!("the {what} of `{name}` must be aligned to {alignment} bytes, but {complaint}"));
        let error =
            error.strict(rules::KERNEL_ALIGNMENT).help(format!("put `.p2align {}` before it", alignment.ilog2()));
        Some(Finding::new(location, error))
    };
    let label = code.location.unwrap_or(kernel.location);
    let misplaced_code = entry.and_then(|entry| check("code", entry, Descriptor::ENTRY_ALIGNMENT, label));
    misplaced_code
        .into_iter()
        .chain(check("descriptor", kernel.position, Descriptor::ALIGNMENT, kernel.location))
        .collect()
}

pub(super) fn check_metadata(assembler: &Assembler<'_>, declared: Vec<Declared>, findings: &mut Vec<Finding>) {
    let kernels: HashMap<_, _> = assembler.amdgpu.kernels.iter().map(|kernel| (kernel.symbol, kernel)).collect();
    let kernel_at = |symbol: &[u8]| kernels.get(&assembler.symbols.find(symbol)?).copied();
    for mut declared in declared {
        let error = check_symbol(assembler, &declared, kernel_at).map(|error| error.strict(rules::KERNEL_SYMBOL));
        findings.extend(error.map(|error| Finding::new(declared.location, error)));
        // Metadata for a kernel of another object is that object's to answer for.
        if assembler.options.standalone || is_defined(assembler, &declared.symbol) {
            findings.append(&mut declared.argument_faults);
        }
        let Some(kernel @ Kernel { descriptor: Some(descriptor), .. }) = kernel_at(&declared.symbol) else { continue };
        for fault in rules::check_metadata(descriptor, |property| Some(declared.number(property)?.0)) {
            if let Subject::Property(property, field) = fault.subject
                && let Some((_, location)) = declared.number(property)
            {
                findings.push(Finding::new(location, fault.at(0..0)).with(kernel.location_of(field), "declared here"));
            }
        }
    }
}

/// Whether the runtime will find a descriptor under `.symbol`. Another object may define it, and data may spell it out.
fn check_symbol<'k>(
    assembler: &Assembler<'_>,
    declared: &Declared,
    kernel_at: impl Fn(&[u8]) -> Option<&'k Kernel>,
) -> Option<Error> {
    let (symbol, is_final) = (show(&declared.symbol), assembler.options.standalone);
    let refuse = |complaint: &str| Error::new(0..0, format!("`.symbol` names `{symbol}`, which {complaint}"));
    if let Some(kernel) = kernel_at(&declared.symbol) {
        let help = || format!("put `.globl {}` before its `.amdhsa_kernel`", show(assembler.symbols.name(kernel.code)));
        let is_hidden = is_final && is_local(assembler, kernel.symbol) && is_local(assembler, kernel.code);
        return is_hidden.then(|| refuse("is local, so the runtime cannot find it").help(help()));
    }
    let descriptor_of = |code: &[u8]| kernel_at(&[code, SUFFIX].concat());
    let suggest = |kernel: &Kernel| format!("write `{}`", show(assembler.symbols.name(kernel.symbol)));
    if let Some(kernel) = descriptor_of(&declared.symbol) {
        return Some(refuse("is the kernel's code, not its descriptor").help(suggest(kernel)));
    }
    if is_defined(assembler, &declared.symbol) {
        return None;
    }
    match descriptor_of(&declared.name) {
        Some(kernel) => Some(refuse("is not defined").help(suggest(kernel))),
        None => is_final.then(|| refuse("is not defined").help("`.amdhsa_kernel NAME` defines `NAME.kd`")),
    }
}
