//! Assembling.

use std::io;

use pyo3::exceptions::{PyKeyError, PyOSError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyMapping};
use wavesmith::{File, NoFiles, Output, Resolver};

use crate::options::{self, Source};
use crate::records::{self, Record};

/// Assembles source, by default into a loadable code object. It takes the options of `Assembler`.
#[pyfunction]
#[pyo3(signature = (source, mcpu=None, **options))]
pub fn assemble<'py>(
    source: &Bound<'py, PyAny>,
    mcpu: Option<&str>,
    options: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyBytes>> {
    source.py().get_type::<Assembler>().call((mcpu,), options)?.cast::<Assembler>()?.get().assemble(source)
}

/// Options for assembling any number of sources, on any number of threads.
///
/// Without `mcpu`, the source names its target. `includes` maps names to contents, or is called with a name and the
/// name of the including file; without it, source can read no file. `debug_directory` turns on DWARF for the source.
#[pyclass(frozen, module = "wavesmith")]
pub struct Assembler {
    assembler: wavesmith::Assembler,
    includes: Option<Py<PyAny>>,
    name: String,
}

#[pymethods]
impl Assembler {
    #[new]
    #[pyo3(signature = (
        mcpu=None, *, format="loadable", wave_size=None, code_object_version=None, defines=None, includes=None,
        name="<source>", debug_directory=None, allow=Vec::new()
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        py: Python<'_>,
        mcpu: Option<&str>,
        format: &str,
        wave_size: Option<u32>,
        code_object_version: Option<u8>,
        defines: Option<&Bound<'_, PyMapping>>,
        includes: Option<Bound<'_, PyAny>>,
        name: &str,
        debug_directory: Option<&str>,
        allow: Vec<String>,
    ) -> PyResult<Assembler> {
        let mut assembler = wavesmith::Assembler::new().format(options::format(py, format)?);
        if let Some(id) = mcpu {
            assembler = assembler.target(options::target(py, id, wave_size)?);
        } else if let Some(lanes) = wave_size {
            assembler = assembler.wave_size(options::wave_size(py, lanes)?);
        }
        if let Some(version) = code_object_version {
            assembler = assembler.code_object_version(version);
        }
        if let Some(directory) = debug_directory {
            assembler = assembler.debug_information(directory);
        }
        for item in defines.map(PyMappingMethods::items).transpose()?.into_iter().flatten() {
            let (name, value): (String, Bound<'_, PyAny>) = item.extract()?;
            assembler = assembler.define(name, value.extract().or_else(|_| value.extract().map(u64::cast_signed))?);
        }
        if includes.as_ref().is_some_and(|it| !it.is_callable() && it.cast::<PyMapping>().is_err()) {
            return Err(PyTypeError::new_err("includes must be a mapping from names to contents, or a function"));
        }
        let assembler = allow.into_iter().fold(assembler, wavesmith::Assembler::allow);
        Ok(Assembler { assembler, includes: includes.map(Bound::unbind), name: name.to_owned() })
    }

    /// Gives the file. Each warning is issued as a `SourceWarning`, and `.print` writes to `sys.stdout`.
    fn assemble<'py>(&self, source: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(source.py(), &self.run(&self.assembler, source)?.bytes))
    }

    /// Looks for missing waits and hardware hazards in source.
    fn check<'py>(&self, source: &Bound<'py, PyAny>) -> Record<'py> {
        let assembler = self.assembler.clone().format(wavesmith::Format::Relocatable).check(true);
        records::report(source.py(), &self.run(&assembler, source)?.report.unwrap_or_default())
    }
}

impl Assembler {
    fn run(&self, assembler: &wavesmith::Assembler, source: &Bound<'_, PyAny>) -> PyResult<Output> {
        let (py, source) = (source.py(), Source::new(source)?);
        let mut includes = Includes { supplier: self.includes.as_ref(), failure: None };
        let outcome = py.detach(|| assembler.assemble_with(&self.name, source.as_bytes(), &mut includes));
        if let Some(failure) = includes.failure {
            return Err(failure);
        }
        let printed = outcome.as_ref().map_or_else(wavesmith::Error::printed, |output| &output.printed);
        if !printed.is_empty() {
            py.import("sys")?.getattr("stdout")?.call_method1("write", (String::from_utf8_lossy(printed),))?;
        }
        let output = outcome.map_err(|error| records::exception(py, &error))?;
        for warning in &output.warnings {
            let warning = records::class(py, "SourceWarning")?.call1((records::diagnostic(py, warning)?,))?;
            py.import("warnings")?.call_method1("warn", (warning,))?;
        }
        Ok(output)
    }
}

/// Asks the caller's mapping or function for files.
struct Includes<'a> {
    supplier: Option<&'a Py<PyAny>>,
    /// An exception that does not just mean a missing file, to be raised when assembling ends.
    failure: Option<PyErr>,
}

impl Resolver for Includes<'_> {
    fn resolve(&mut self, name: &str, parent: &str) -> io::Result<File> {
        let Some(supplier) = self.supplier.filter(|_| self.failure.is_none()) else {
            return NoFiles.resolve(name, parent);
        };
        Python::attach(|py| {
            let supplier = supplier.bind(py);
            let contents =
                if supplier.is_callable() { supplier.call1((name, parent)) } else { supplier.get_item(name) };
            match contents.and_then(|contents| Source::new(&contents)) {
                Ok(contents) => Ok(File { name: name.to_owned(), contents: contents.as_bytes().to_vec() }),
                Err(error) if error.is_instance_of::<PyKeyError>(py) => Err(io::Error::other("`includes` lacks it")),
                Err(error) if error.is_instance_of::<PyOSError>(py) => Err(io::Error::other(error.to_string())),
                Err(error) => Err(io::Error::other(self.failure.insert(error).to_string())),
            }
        })
    }
}
