//! Reading arguments.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::PyString;
use wavesmith::{Format, Target, WaveSize};

use crate::records::{class, exception};

/// Text or bytes, which can be read without the GIL.
pub enum Source {
    Text(PyBackedStr),
    Bytes(PyBackedBytes),
}

impl Source {
    pub fn new(source: &Bound<'_, PyAny>) -> PyResult<Source> {
        if source.is_instance_of::<PyString>() {
            return Ok(Source::Text(source.extract()?));
        }
        match source.extract() {
            Ok(bytes) => Ok(Source::Bytes(bytes)),
            Err(_) => {
                Err(PyTypeError::new_err(format!("source must be str or bytes, not {}", source.get_type().name()?)))
            }
        }
    }

    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Source::Text(text) => text.as_bytes(),
            Source::Bytes(bytes) => bytes,
        }
    }
}

fn invalid(py: Python<'_>, message: String) -> PyErr {
    class(py, "OptionsError").and_then(|class| class.call1((message,))).map_or_else(|it| it, PyErr::from_value)
}

pub fn target(py: Python<'_>, id: &str, lanes: Option<u32>) -> PyResult<Target> {
    let raise = |error: wavesmith::TargetError| exception(py, &error.into());
    let mut target: Target = id.parse().map_err(raise)?;
    if let Some(lanes) = lanes {
        target.set_wave_size(wave_size(py, lanes)?).map_err(raise)?;
    }
    Ok(target)
}

pub fn wave_size(py: Python<'_>, lanes: u32) -> PyResult<WaveSize> {
    match lanes {
        32 => Ok(WaveSize::Wave32),
        64 => Ok(WaveSize::Wave64),
        _ => Err(invalid(py, format!("wave_size must be 32 or 64, not {lanes}"))),
    }
}

pub fn format(py: Python<'_>, name: &str) -> PyResult<Format> {
    match name {
        "loadable" => Ok(Format::Loadable),
        "relocatable" => Ok(Format::Relocatable),
        "raw" => Ok(Format::Raw),
        _ => Err(invalid(py, format!("format must be 'loadable', 'relocatable' or 'raw', not '{name}'"))),
    }
}
