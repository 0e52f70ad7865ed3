//! What C gets back.

use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use wavesmith::{ErrorKind, Severity};

/// How a call went.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Status {
    /// It succeeded, perhaps with warnings.
    Ok,
    /// A target, an option or a pointer is not valid.
    InvalidArgument,
    /// Source does not assemble.
    SourceError,
    /// Objects do not link.
    LinkError,
    /// Bytes are not the kind of file that was expected, or are damaged.
    ObjectError,
    /// A fault in the library itself. Later calls are not affected.
    InternalError,
}

/// An error or a warning. No string is NULL.
#[repr(C)]
pub struct Diagnostic {
    /// False for a warning.
    pub is_error: bool,
    /// What is wrong.
    pub message: *const c_char,
    /// It is empty if no line is to blame.
    pub file: *const c_char,
    /// From 1; or 0 if no line is to blame.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
}

/// The result of a call. A pointer to one is never NULL.
#[repr(C)]
pub struct Outcome {
    /// How it went.
    pub status: Status,
    /// The output, which is empty after a failure. A NUL follows it, so text can be used as a string.
    pub data: *const u8,
    /// The bytes of output, without that NUL.
    pub size: usize,
    /// All the diagnostics as text for people, with their source lines. It is empty if there are none.
    pub log: *const c_char,
    /// Errors and warnings, in the order that they were found.
    pub diagnostics: *const Diagnostic,
    /// How many there are.
    pub diagnostic_count: usize,
}

/// An outcome with the memory that it points to. It comes first, so a pointer to it is one to the whole.
#[repr(C)]
struct Owner {
    outcome: Outcome,
    data: Vec<u8>,
    diagnostics: Vec<Diagnostic>,
    strings: Vec<CString>,
}

pub struct Product {
    pub data: Vec<u8>,
    pub diagnostics: Vec<wavesmith::Diagnostic>,
}

pub struct Failure(Status, Vec<wavesmith::Diagnostic>);

impl Failure {
    fn new(status: Status, message: impl Into<String>) -> Failure {
        Failure(status, vec![wavesmith::Diagnostic::new(Severity::Error, message)])
    }

    pub fn invalid(message: impl Into<String>) -> Failure {
        Failure::new(Status::InvalidArgument, message)
    }
}

impl From<Vec<u8>> for Product {
    fn from(data: Vec<u8>) -> Product {
        Product { data, diagnostics: Vec::new() }
    }
}

impl<E: Into<wavesmith::Error>> From<E> for Failure {
    fn from(error: E) -> Failure {
        let error = error.into();
        let status = match error.kind() {
            ErrorKind::Options => Status::InvalidArgument,
            ErrorKind::Source => Status::SourceError,
            ErrorKind::Link => Status::LinkError,
            _ => Status::ObjectError,
        };
        Failure(status, error.diagnostics().to_vec())
    }
}

/// Runs a call and hands its outcome to C. A panic stops here; the library has no state that it could leave broken.
pub fn guarded(call: impl FnOnce() -> Result<Product, Failure>) -> *mut Outcome {
    catch_unwind(AssertUnwindSafe(|| publish(call()))).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        publish(Err(Failure::new(Status::InternalError, message.unwrap_or("wavesmith panicked"))))
    })
}

fn publish(result: Result<Product, Failure>) -> *mut Outcome {
    let (status, mut data, found) = match result {
        Ok(product) => (Status::Ok, product.data, product.diagnostics),
        Err(Failure(status, diagnostics)) => (status, Vec::new(), diagnostics),
    };
    let size = data.len();
    data.reserve_exact(1);
    data.push(0);
    let mut strings = Vec::new();
    let mut keep = |text: &str| {
        strings.push(CString::new(text.replace('\0', "\\0")).unwrap_or_default());
        strings[strings.len() - 1].as_ptr()
    };
    let log = keep(&found.iter().fold(String::new(), |log, diagnostic| log + &diagnostic.to_string() + "\n"));
    let describe = |diagnostic: &wavesmith::Diagnostic| {
        let (file, line, column) = diagnostic.place.as_ref().map_or(("", 0, 0), |at| (&at.file, at.line, at.column));
        let is_error = diagnostic.severity == Severity::Error;
        Diagnostic { is_error, message: keep(&diagnostic.title()), file: keep(file), line, column }
    };
    let diagnostics: Vec<_> = found.iter().map(describe).collect();
    let (data_start, diagnostic_count) = (data.as_ptr(), diagnostics.len());
    let outcome = Outcome { status, data: data_start, size, log, diagnostics: diagnostics.as_ptr(), diagnostic_count };
    Box::into_raw(Box::new(Owner { outcome, data, diagnostics, strings })).cast()
}

/// The pointer must have come from [`guarded`], and not be used again.
pub unsafe fn free(outcome: *mut Outcome) {
    // SAFETY: it is the first field of a boxed `Owner`.
    drop(unsafe { Box::from_raw(outcome.cast::<Owner>()) });
}
