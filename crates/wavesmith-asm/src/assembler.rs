//! The assembler's state, and the order of its stages.

use wavesmith_isa::{Error, Isa, Span, Value};
use wavesmith_object::Object;
use wavesmith_target::Target;

use crate::directives::{Condition, Includes, SectionStack};
use crate::expression::Expressions;
use crate::fixups::Field;
use crate::limits::SOURCE_SIZE;
use crate::macros::Macros;
use crate::report::Reports;
use crate::section::{Position, Sections};
use crate::source::FileText;
use crate::symbols::Symbols;
use crate::{Assembly, InstructionSite, Location, Options, Resolver, Result, Sources, Statement};
use crate::{amdgpu, decode_text, dwarf};

/// The most room that is set aside for code before any is seen.
const EXPECTED_CODE: usize = 8 << 20;

/// Assembles a saved file, which messages call `name`, into a relocatable object.
pub fn assemble<'a>(name: &str, source: &'a [u8], options: &Options, resolver: &mut dyn Resolver) -> Assembly<'a> {
    run(name, source, options, resolver, None)
}

/// Hands each statement to `listener` instead of building an object. Symbols may stay undefined.
pub fn expand<'a>(
    name: &str,
    source: &'a [u8],
    options: &Options,
    resolver: &mut dyn Resolver,
    listener: &mut dyn FnMut(Statement<'_>),
) -> Assembly<'a> {
    run(name, source, options, resolver, Some(listener))
}

fn run<'a>(
    name: &str,
    source: &'a [u8],
    options: &Options,
    resolver: &mut dyn Resolver,
    listener: Option<&mut dyn FnMut(Statement<'_>)>,
) -> Assembly<'a> {
    let text = FileText::from(decode_text(source));
    let mut assembler = Assembler::new(options, resolver, listener.map(|listener| listener as _));
    assembler.read(name, text.clone(), source);
    let wants_object = assembler.listener.is_none() && assembler.flow != Flow::Stop;
    let object = if wants_object { assembler.finish() } else { None };
    let sites = assembler.instructions.iter().map(|&(position, location)| InstructionSite {
        section: position.section,
        offset: assembler.sections.offset(position),
        location,
    });
    Assembly {
        object,
        target: assembler.target().copied(),
        instructions: sites.collect(),
        diagnostics: assembler.reports.diagnostics,
        printed: assembler.printed,
        files_read: assembler.includes.files_read,
        sources: assembler.sources.with_main_text(text),
    }
}

/// Whether statements go on being read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Continue,
    /// After `.exitm`, until the innermost macro or repetition is left.
    Exit,
    /// After `.end`.
    End,
    /// After an error that makes the rest pointless.
    Stop,
}

pub struct Assembler<'a> {
    pub options: &'a Options,
    pub resolver: &'a mut dyn Resolver,
    pub listener: Option<&'a mut dyn FnMut(Statement<'_>)>,
    pub isa: Option<Isa>,
    pub flow: Flow,
    /// How many macros, repetitions and includes are open.
    pub depth: u64,
    pub expanded_bytes: u64,
    pub sources: Sources<'a>,
    pub reports: Reports,
    pub symbols: Symbols,
    pub expressions: Expressions,
    pub sections: Sections,
    pub section_stack: SectionStack,
    pub fields: Vec<Field>,
    /// The operand of each `.size`.
    pub sizes: Vec<(Value, Location)>,
    pub macros: Macros,
    pub conditions: Vec<Condition>,
    /// How many of those belong to texts around the one that is being read.
    pub outer_conditions: usize,
    pub includes: Includes,
    pub printed: Vec<u8>,
    pub instructions: Vec<(Position, Location)>,
    pub amdgpu: amdgpu::State,
    pub dwarf: dwarf::State,
}

impl<'a> Assembler<'a> {
    fn new(
        options: &'a Options,
        resolver: &'a mut dyn Resolver,
        listener: Option<&'a mut dyn FnMut(Statement<'_>)>,
    ) -> Self {
        Assembler {
            options,
            resolver,
            listener,
            isa: None,
            flow: Flow::Continue,
            depth: 0,
            expanded_bytes: 0,
            sources: Sources::default(),
            reports: Reports::default(),
            symbols: Symbols::new(),
            expressions: Expressions::default(),
            sections: Sections::default(),
            section_stack: SectionStack::default(),
            fields: Vec::new(),
            macros: Macros::default(),
            conditions: Vec::new(),
            outer_conditions: 0,
            sizes: Vec::new(),
            includes: Includes::default(),
            printed: Vec::new(),
            instructions: Vec::new(),
            amdgpu: amdgpu::State::default(),
            dwarf: dwarf::State::default(),
        }
    }

    /// Gives up on the rest of the source.
    pub fn stop(&mut self) {
        self.flow = Flow::Stop;
    }

    pub fn target(&self) -> Option<&Target> {
        self.isa.as_ref().map(Isa::target)
    }

    pub fn set_target(&mut self, target: Target) {
        self.isa = Some(Isa::new(target));
    }

    /// The instruction set that the statement at `span` needs. Without one, nothing that follows can be judged.
    #[inline]
    pub fn require_isa(&mut self, span: &Span) -> Result<Isa> {
        self.isa.ok_or_else(|| {
            self.stop();
            no_target(span.clone())
        })
    }

    fn read(&mut self, name: &str, text: FileText<'a>, saved: &[u8]) {
        if let Err(error) = self.enforce(&SOURCE_SIZE, text.len() as u64, &(0..0)) {
            return self.report_unplaced(error);
        }
        let file = self.sources.add(name.to_owned(), text);
        let text = self.sources.enter_file(file, 0..0);
        let code = self.standard_section(".text");
        self.sections[code].alignment = 4;
        // About what a compiler's output needs. Growing would copy the code and leave holes in the heap.
        self.sections[code].bytes.reserve((text.len() / 6).min(EXPECTED_CODE));
        amdgpu::start(self);
        dwarf::start(self, saved);
        for (name, value) in &self.options.definitions {
            let id = self.symbols.intern(name.as_bytes());
            self.symbols[id].set(Value::Constant(*value));
        }
        self.statements(&text, 0);
    }

    fn finish(&mut self) -> Option<Object<'static>> {
        if self.isa.is_none() && !self.has_errors() {
            self.report_unplaced(no_target(0..0));
        }
        self.isa?;
        amdgpu::before_layout(self);
        self.lay_out();
        amdgpu::after_layout(self);
        dwarf::after_layout(self);
        let relocations = self.settle_fields();
        let header = amdgpu::header(self)?;
        let object = self.build_object(header, relocations)?;
        amdgpu::check(self, &object);
        (!self.has_errors()).then_some(object)
    }
}

#[cold]
fn no_target(span: Span) -> Error {
    Error::new(span, "no processor has been chosen")
        .help("start the source with `.amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"`, or pass `--mcpu gfx942`")
}
