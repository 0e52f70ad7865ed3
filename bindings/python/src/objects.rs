//! Linking and reading code objects.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use wavesmith::{CodeObject, Isa, Linker};

use crate::records::{self, Record, detached, list, record};
use crate::{instruction, options};

/// Links relocatable objects into a loadable code object.
#[pyfunction]
#[pyo3(signature = (objects, *, no_undefined=false, gc_sections=false, strip=false))]
pub fn link(
    py: Python<'_>,
    objects: Vec<PyBackedBytes>,
    no_undefined: bool,
    gc_sections: bool,
    strip: bool,
) -> PyResult<Bound<'_, PyBytes>> {
    let linker = Linker::new().no_undefined(no_undefined).gc_sections(gc_sections).strip(strip);
    Ok(PyBytes::new(py, &detached(py, || linker.link(&objects))?))
}

/// Gives source that assembles to the same code object. With `mcpu`, `data` may also be bare machine code.
#[pyfunction]
#[pyo3(signature = (data, mcpu=None, *, wave_size=None))]
pub fn disassemble(
    py: Python<'_>,
    data: PyBackedBytes,
    mcpu: Option<&str>,
    wave_size: Option<u32>,
) -> PyResult<String> {
    let target = mcpu.map(|id| options::target(py, id, wave_size)).transpose()?;
    detached(py, || match target {
        Some(target) if !data.starts_with(b"\x7fELF") && wavesmith::extract(&data).is_err() => {
            Ok(CodeObject::from_code(&data, target).source())
        }
        _ => wavesmith::disassemble(&data),
    })
}

/// The code objects in an offload bundle, a HIP program, library or object, or an archive.
#[pyfunction]
pub fn extract(py: Python<'_>, data: PyBackedBytes) -> PyResult<Vec<Bound<'_, PyAny>>> {
    let found = detached(py, || wavesmith::extract(&data))?;
    list(found, |it| record!(py, Extracted, ..it.{target}, data = PyBytes::new(py, &it.bytes)))
}

/// Looks for missing waits and hardware hazards in a code object, or in each one that `extract` would find.
#[pyfunction]
#[pyo3(signature = (data, *, allow=Vec::new()))]
pub fn check(py: Python<'_>, data: PyBackedBytes, allow: Vec<String>) -> Record<'_> {
    records::report(py, &detached(py, || wavesmith::check(&data, &allow))?)
}

/// The kernels of a code object, in the order of their code.
#[pyfunction]
pub fn kernels(py: Python<'_>, data: PyBackedBytes) -> PyResult<Vec<Bound<'_, PyAny>>> {
    list(detached(py, || CodeObject::parse(&data)?.kernels())?, |kernel| {
        let arguments = list(
            &kernel.arguments,
            |it| record!(py, Argument, ..it.{name, type_name, kind, address_space, offset, size}),
        )?;
        record!(
            py,
            Kernel,
            ..kernel.{name, vgprs, agprs, sgprs, lds_bytes, scratch_bytes, kernarg_bytes, work_group_size, waves_per_simd},
            wave_size = kernel.wave_size as u32,
            arguments = arguments,
        )
    })
}

/// All the code of a code object, in order, without padding and data.
#[pyfunction]
pub fn functions(py: Python<'_>, data: PyBackedBytes) -> PyResult<Vec<Function>> {
    detached(py, || Ok(CodeObject::parse(&data)?.functions().into_iter().map(Function::new).collect()))
}

/// A kernel's code, a function, or a run of code that no symbol describes.
#[pyclass(frozen, module = "wavesmith")]
pub struct Function {
    /// The name of its symbol, which is empty if there is none.
    #[pyo3(get)]
    name: String,
    /// The address of the first instruction.
    #[pyo3(get)]
    address: u64,
    /// Whether hardware launches it.
    #[pyo3(get)]
    is_kernel: bool,
    /// Its instructions' bytes.
    #[pyo3(get)]
    code: Vec<u8>,
    isa: Isa,
}

impl Function {
    fn new(function: wavesmith::Function<'_>) -> Function {
        let wavesmith::Function { name, address, is_kernel, code, target, .. } = function;
        Function { name: name.into_owned(), address, is_kernel, code: code.to_vec(), isa: Isa::new(target) }
    }
}

#[pymethods]
impl Function {
    /// Decodes the code.
    fn instructions<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        instruction::collect(py, self.isa.decode(&self.code, self.address))
    }

    fn __repr__(&self) -> String {
        format!("<Function {:?} at {:#x}, {} bytes>", self.name, self.address, self.code.len())
    }
}
