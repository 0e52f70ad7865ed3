//! Linking objects into one that a runtime can load, mapped as `ld.lld -shared` maps it.

mod boundaries;
mod emit;
mod error;
mod frames;
mod gc;
mod hash;
mod layout;
mod merge;
mod options;
mod outputs;
mod pieces;
mod program;
mod references;
mod relocate;
mod resolve;
mod tables;
mod target;

pub use error::{LinkError, LinkErrors, ReferenceProblem};
pub use options::{BuildId, Input, LinkOptions, PAGE_ALIGNED_SEGMENTS, Strip};

use crate::Object;

/// Links objects into a loadable code object.
pub fn link(inputs: &[Input<'_>], options: &LinkOptions) -> Result<Vec<u8>, LinkErrors> {
    let mut program = resolve::resolve(inputs, options)?;
    let header = target::common_header(program.loaded.iter().map(|&file| &inputs[file]))?;
    pieces::split_sections(&mut program)?;
    if options.gc_sections {
        gc::collect_garbage(&mut program);
    }
    let mut outputs = outputs::gather(&mut program)?;
    let has_boundaries = boundaries::define(&mut program, &outputs);
    let needs = references::Needs::scan(&program)?;
    let symbols = hash::DynamicSymbols::new(&mut program);
    let tables = tables::Tables::add(&mut outputs, &program, &symbols, &needs);
    let is_marked = program.sections.iter().any(|input| *input.section.name == *PAGE_ALIGNED_SEGMENTS.as_bytes());
    let layout = layout::lay_out(&mut outputs, options.page_aligned_segments || is_marked);
    tables.connect(&mut outputs);
    let boundaries = outputs.iter().filter(|_| has_boundaries).map(|output| output.name).zip(0..).collect();
    emit::Linked { header, program, outputs, needs, symbols, tables, layout, boundaries }.write()
}

impl Object<'_> {
    /// Links this object alone, with the default options.
    pub fn link(&self) -> Result<Vec<u8>, LinkErrors> {
        link(&[Input { name: "object", object: self, lazy: false }], &LinkOptions::default())
    }
}
