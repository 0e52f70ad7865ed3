//! `.amdhsa_kernel`: a kernel's descriptor and its symbol.

use wavesmith_isa::{Cursor, Error, Span, Value};
use wavesmith_kernel::descriptor::{Descriptor, Directives, Field};
use wavesmith_kernel::{Subject, rules};
use wavesmith_object::abi::{STB_GLOBAL, STB_LOCAL, STT_OBJECT, STV_DEFAULT, STV_PROTECTED};
use wavesmith_target::Target;

use super::block::{Contents, Entry, Grammar};
use crate::assembler::Assembler;
use crate::expression::{Binary, Specifier};
use crate::report::{nearest, suggest};
use crate::section::Position;
use crate::symbols::{Definition, SymbolId};
use crate::syntax::{Syntax, show};
use crate::{Location, Result};

pub const END: &str = ".end_amdhsa_kernel";
/// What the name of a descriptor adds to that of its code.
pub const SUFFIX: &[u8] = b".kd";

const GRAMMAR: Grammar<Field> = Grammar { end: END, size: Descriptor::SIZE, field };

/// A kernel that the source declares.
pub struct Kernel {
    pub code: SymbolId,
    /// The descriptor's.
    pub symbol: SymbolId,
    pub position: Position,
    /// The name after `.amdhsa_kernel`.
    pub location: Location,
    /// `None` until every value is known, and if one is wrong.
    pub descriptor: Option<Descriptor>,
    target: Target,
    contents: Contents<Field>,
}

impl Kernel {
    /// The line that sets a field, if there is one.
    pub fn location_of(&self, field: Field) -> Option<Location> {
        self.contents.entries.iter().find(|entry| entry.field == field).map(|entry| entry.location)
    }

    /// Where a fault in the descriptor is shown.
    pub fn place_of(&self, subject: &Subject) -> Location {
        if let Subject::Field(field) = *subject { self.location_of(field) } else { None }.unwrap_or(self.location)
    }

    fn encode(&mut self, assembler: &mut Assembler<'_>) {
        let mut directives = Directives::default();
        directives.raw.clone_from(&self.contents.raw);
        let set = |field, value| {
            directives.set(field, value);
            Ok(())
        };
        if !self.contents.evaluate(assembler, set) {
            return;
        }
        match directives.encode(&self.target) {
            Ok(descriptor) => self.descriptor = Some(descriptor),
            Err(mut fault) => {
                // LLVM checks nothing that depends on a late value.
                if self.contents.is_late() && fault.subject != Subject::Descriptor {
                    fault.rule = Some(rules::FIELD_OVERFLOW);
                }
                return assembler.report_at(self.place_of(&fault.subject), fault.at(0..0));
            }
        }
        let room = assembler.sections.bytes_at(self.position).first_chunk_mut();
        room.into_iter().zip(self.descriptor).for_each(|(room, descriptor)| *room = descriptor.bytes);
    }
}

pub fn amdhsa_kernel(assembler: &mut Assembler<'_>, span: &Span, cursor: &mut Cursor<'_>) -> Result {
    let target = *assembler.require_isa(span)?.target();
    let start = cursor.start();
    let name = cursor.symbol_name().inspect_err(|_| _ = cursor.raw_lines(span, END))?;
    let name_span = cursor.since(start);
    let contents = GRAMMAR.parse(assembler, span, cursor)?;

    let (position, location) = (assembler.position(), assembler.locate(name_span.clone()));
    let code = assembler.symbols.intern(&name);
    let symbol = assembler.symbols.intern(&[&name, SUFFIX].concat());
    assembler.define(symbol, Definition::Label(position), name_span);
    copy_attributes(assembler, code, symbol);
    reserve(assembler, code, symbol, location);
    if let Some(contents) = contents {
        let mut kernel = Kernel { code, symbol, position, location, descriptor: None, target, contents };
        if !kernel.contents.is_late() {
            kernel.encode(assembler);
        }
        assembler.amdgpu.kernels.push(kernel);
    }
    Ok(())
}

fn field(earlier: &[Entry<Field>], name: &[u8], span: Span, _: &mut Cursor<'_>) -> Result<Option<Field>> {
    match Field::named(name) {
        Some(field) if earlier.iter().any(|entry| entry.field == field) => {
            Err(Error::new(span, format!("this kernel already has `{}`", field.directive())))
        }
        Some(field) => Ok(Some(field)),
        None if name.starts_with(b".amdhsa_") && name != b".amdhsa_kernel" => {
            let error = Error::new(span, format!("a kernel descriptor has no `{}`", show(name)));
            Err(suggest(error, nearest(name, Field::ALL.iter().map(|field| field.directive().as_bytes()))))
        }
        None => Err(Error::new(span, format!("expected an `.amdhsa_` field or `{END}`, found `{}`", show(name)))
            .help("nothing else runs inside the block; work out a value with `.set` before it")),
    }
}

/// Makes the descriptor as visible as the code is so far. The code then becomes protected, as the distance to it
/// must be fixed at link time.
fn copy_attributes(assembler: &mut Assembler<'_>, code: SymbolId, descriptor: SymbolId) {
    let code = &mut assembler.symbols[code];
    let binding = code.binding.unwrap_or(if code.is_defined() { STB_LOCAL } else { STB_GLOBAL });
    let visibility = code.visibility;
    if visibility == STV_DEFAULT {
        code.visibility = STV_PROTECTED;
    }
    let descriptor = &mut assembler.symbols[descriptor];
    (descriptor.binding, descriptor.visibility) = (Some(binding), visibility);
    (descriptor.kind, descriptor.size) = (STT_OBJECT, Some(Value::Constant(Descriptor::SIZE as i64)));
}

/// Emits zeros, around the relocation that gives the distance to the code.
fn reserve(assembler: &mut Assembler<'_>, code: SymbolId, descriptor: SymbolId, location: Location) {
    let expressions = &mut assembler.expressions;
    let (code, descriptor) = (expressions.symbol(code), expressions.symbol(descriptor));
    let code = expressions.specified(code, Specifier::REL64);
    let distance = expressions.binary(Binary::Subtract, code, descriptor);
    assembler.emit_bytes(&[0; Descriptor::ENTRY_OFFSET]);
    assembler.emit_field(distance, size_of::<i64>(), location);
    assembler.emit_bytes(&[0; Descriptor::SIZE - Descriptor::ENTRY_OFFSET - size_of::<i64>()]);
}

/// Fills in the descriptors that had to wait.
pub fn finish(assembler: &mut Assembler<'_>) {
    let mut kernels = std::mem::take(&mut assembler.amdgpu.kernels);
    kernels.iter_mut().filter(|kernel| kernel.contents.is_late()).for_each(|kernel| kernel.encode(assembler));
    assembler.amdgpu.kernels = kernels;
}
