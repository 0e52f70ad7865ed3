//! The C interface. The comments on its public items become those of `include/wavesmith.h`.

#![expect(clippy::missing_safety_doc, reason = "the header states the contract once, for all functions")]

mod arguments;
mod outcome;

use std::ffi::{c_char, c_void};
use std::panic::catch_unwind;

use wavesmith::{CodeObject, Isa};

pub use arguments::{Bytes, Definition, Format, Options, ResolveFn};
use arguments::{slice, text};
pub use outcome::{Diagnostic, Outcome, Status};
use outcome::{Product, guarded};

/// The library's version, such as "0.1.0". The string is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn wavesmith_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Assembles `size` bytes of source, by default into a loadable code object. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavesmith_assemble(
    source: *const c_char,
    size: usize,
    options: *const Options,
) -> *mut Outcome {
    // SAFETY: the caller's pointers are null or valid during the call.
    guarded(|| unsafe {
        let source = slice("source", source.cast::<u8>(), size)?;
        let output = options.as_ref().unwrap_or(&Options::default()).assemble(source)?;
        let hazards = output.report.iter().flat_map(wavesmith::Report::diagnostics).cloned();
        Ok(Product { data: output.bytes, diagnostics: output.warnings.into_iter().chain(hazards).collect() })
    })
}

/// Links `count` relocatable objects into a loadable code object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavesmith_link(objects: *const Bytes, count: usize) -> *mut Outcome {
    // SAFETY: the caller's pointers are null or valid during the call.
    guarded(|| unsafe {
        let objects = slice("objects", objects, count)?.iter().map(|object| object.get());
        Ok(wavesmith::link(&objects.collect::<Result<Vec<_>, _>>()?)?.into())
    })
}

/// Turns a code object into source that assembles to the same. With a `target` that is not NULL, `data` is bare
/// machine code for that target instead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavesmith_disassemble(
    data: *const c_void,
    size: usize,
    target: *const c_char,
) -> *mut Outcome {
    // SAFETY: the caller's pointers are null or valid during the call.
    guarded(|| unsafe {
        let data = Bytes { data, size }.get()?;
        let source = match text(target) {
            Some(id) => CodeObject::from_code(data, id.parse()?).source(),
            None => wavesmith::disassemble(data)?,
        };
        Ok(source.into_bytes().into())
    })
}

/// Looks for missing waits and hardware hazards in a code object, bundle or host library. The result has no data.
/// The code is known to be clean only if it succeeds with no diagnostics.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavesmith_check(data: *const c_void, size: usize) -> *mut Outcome {
    guarded(|| {
        // SAFETY: the caller's pointer is null or valid during the call.
        let report = wavesmith::check(unsafe { Bytes { data, size }.get()? }, &[])?;
        Ok(Product { data: Vec::new(), diagnostics: report.diagnostics().cloned().collect() })
    })
}

/// Whether `target`, such as "gfx942", is known and has this instruction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavesmith_has_instruction(target: *const c_char, mnemonic: *const c_char) -> bool {
    // SAFETY: the caller's pointers are null or valid during the call.
    let answer = catch_unwind(|| unsafe { Some(text(target)?.parse::<Isa>().ok()?.has(&text(mnemonic)?)) });
    matches!(answer, Ok(Some(true)))
}

/// Frees a result and all that it points to. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavesmith_free(result: *mut Outcome) {
    if !result.is_null() {
        // SAFETY: the caller got it from one of the functions above, and frees it once.
        unsafe { outcome::free(result) }
    }
}
