//! From the library's data to the classes of `_types.py`.

use std::fmt::Debug;

use pyo3::prelude::*;
use wavesmith::{Diagnostic, ErrorKind, Place, Report};

/// An instance of one of those classes.
pub type Record<'py> = PyResult<Bound<'py, PyAny>>;

pub fn class<'py>(py: Python<'py>, name: &str) -> Record<'py> {
    py.import(pyo3::intern!(py, "wavesmith._types"))?.getattr(name)
}

/// Calls a class with keywords: first the fields of a value that keep their names, then any others.
macro_rules! record {
    ($py:expr, $class:ident $(, ..$from:ident.{$($same:ident),+})? $(, $key:ident = $value:expr)* $(,)?) => {{
        let fields = pyo3::types::PyDict::new($py);
        $($(fields.set_item(pyo3::intern!($py, stringify!($same)), &$from.$same)?;)+)?
        $(fields.set_item(pyo3::intern!($py, stringify!($key)), $value)?;)*
        crate::records::class($py, stringify!($class))?.call((), Some(&fields))
    }};
}
pub(crate) use record;

pub fn list<'py, T>(
    items: impl IntoIterator<Item = T>,
    convert: impl Fn(T) -> Record<'py>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    items.into_iter().map(convert).collect()
}

/// A variant's name as Python would write it: `ReadWrite` is `read_write`.
pub fn variant_name(variant: impl Debug) -> String {
    heck::ToSnakeCase::to_snake_case(format!("{variant:?}").as_str())
}

fn place<'py>(py: Python<'py>, place: &Place) -> Record<'py> {
    record!(py, Place, ..place.{file, line, column, text})
}

pub fn diagnostic<'py>(py: Python<'py>, diagnostic: &Diagnostic) -> Record<'py> {
    let note = |message: &str, at: &Place| record!(py, Note, message = message, place = place(py, at)?);
    record!(
        py,
        Diagnostic,
        ..diagnostic.{message, rule, help},
        severity = diagnostic.severity.to_string(),
        place = diagnostic.place.as_ref().map(|at| place(py, at)).transpose()?,
        labels = list(&diagnostic.labels, |label| note(&label.message, &label.place))?,
        trace = list(&diagnostic.trace, |call| note(&call.message, &call.place))?,
        rendered = diagnostic.to_string(),
    )
}

pub fn report<'py>(py: Python<'py>, report: &Report) -> Record<'py> {
    let findings = list(&report.findings, |finding| {
        let diagnostic = diagnostic(py, &finding.diagnostic)?;
        record!(py, Finding, ..finding.{rule, target, function, offset, cause_offset, fix}, diagnostic = diagnostic)
    })?;
    record!(py, Report, findings = findings, unchecked = list(&report.unchecked, |it| diagnostic(py, it))?)
}

pub fn exception(py: Python<'_>, error: &wavesmith::Error) -> PyErr {
    let name = match error.kind() {
        ErrorKind::Options => "OptionsError",
        ErrorKind::Source => "SourceError",
        ErrorKind::Link => "LinkError",
        ErrorKind::Object => "ObjectError",
        _ => "Error",
    };
    let make = || class(py, name)?.call1((error.to_string(), list(error.diagnostics(), |it| diagnostic(py, it))?));
    make().map_or_else(|failure| failure, PyErr::from_value)
}

/// Calls the library with the GIL released, and raises its error.
pub fn detached<T: Send>(py: Python<'_>, call: impl FnOnce() -> wavesmith::Result<T> + Send) -> PyResult<T> {
    py.detach(call).map_err(|error| exception(py, &error))
}
