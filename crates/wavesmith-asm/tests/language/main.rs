//! The source language, through the library. Expected bytes are those of LLVM 22 unless a test says otherwise.

mod directives;
mod expressions;
mod inputs;
mod kernels;
mod layout;
mod limits;
mod macros;

use wavesmith_asm::{Assembly, NoFiles, Options, assemble};
use wavesmith_object::{Object, Section, Symbol};

fn options(processor: &str) -> Options {
    Options { target: Some(processor.parse().unwrap()), ..Options::default() }
}

fn assembly(source: &str) -> Assembly<'_> {
    assemble("test.s", source.as_bytes(), &options("gfx900"), &mut NoFiles)
}

#[track_caller]
fn finished(assembly: Assembly<'_>) -> Object<'static> {
    assembly.object.unwrap_or_else(|| panic!("{}", assembly.diagnostics[0]))
}

#[track_caller]
fn object(source: &str) -> Object<'static> {
    finished(assembly(source))
}

fn section<'a>(object: &'a Object<'_>, name: &str) -> &'a Section<'a> {
    object.sections.iter().find(|section| *section.name == *name.as_bytes()).unwrap()
}

fn symbol<'a>(object: &'a Object<'_>, name: &str) -> Option<&'a Symbol<'a>> {
    object.symbols.iter().find(|symbol| *symbol.name == *name.as_bytes())
}

/// The bytes of `.text`.
#[track_caller]
fn bytes(source: &str) -> Vec<u8> {
    section(&object(source), ".text").data.bytes().to_vec()
}

fn as_words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

#[track_caller]
fn words(source: &str) -> Vec<u32> {
    as_words(&bytes(source))
}

#[track_caller]
fn assert_refused(source: &str, part: &str) {
    let assembly = assembly(source);
    assert!(assembly.object.is_none(), "accepted");
    assert!(assembly.diagnostics[0].title().contains(part), "{}", assembly.diagnostics[0]);
}
