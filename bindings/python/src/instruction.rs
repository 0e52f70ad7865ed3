//! Decoding, and asking about instructions.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{IntoPyDict, PyBytes, PyDict};
use wavesmith::{DecodedOperand, Instructions, Isa, OperandValue, PROCESSORS};

use crate::options;
use crate::records::{Record, list, record, variant_name};

/// Decodes bare machine code whose first byte is at `address`. Every byte belongs to exactly one item.
#[pyfunction]
#[pyo3(signature = (code, mcpu, *, wave_size=None, address=0))]
pub fn decode<'py>(
    py: Python<'py>,
    code: PyBackedBytes,
    mcpu: &str,
    wave_size: Option<u32>,
    address: u64,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    collect(py, Isa::new(options::target(py, mcpu, wave_size)?).decode(&code, address))
}

pub fn collect<'py>(py: Python<'py>, instructions: Instructions<'_>) -> PyResult<Vec<Bound<'py, PyAny>>> {
    list(py.detach(|| instructions.collect::<Vec<_>>()), |item| match item {
        Ok(instruction) => Instruction(instruction).into_bound_py_any(py),
        Err(undecodable) => record!(py, Undecodable, ..undecodable.{address, size}),
    })
}

/// Whether the target has this instruction. With a suffix such as `_dpp`, it must have that form.
#[pyfunction]
pub fn has_instruction(py: Python<'_>, mnemonic: &str, mcpu: &str) -> PyResult<bool> {
    Ok(Isa::new(options::target(py, mcpu, None)?).has(mnemonic))
}

/// The name of every processor.
#[pyfunction]
pub fn processors() -> Vec<&'static str> {
    PROCESSORS.iter().map(|processor| processor.name).collect()
}

/// A decoded instruction. `str` gives LLVM's text, and `bytes` its encoding.
#[pyclass(frozen, eq, module = "wavesmith")]
#[derive(PartialEq)]
pub struct Instruction(wavesmith::Instruction);

#[pymethods]
impl Instruction {
    /// The address of its first byte.
    #[getter]
    fn address(&self) -> u64 {
        self.0.address()
    }

    /// The size in bytes.
    #[getter]
    fn size(&self) -> usize {
        self.0.size()
    }

    /// The mnemonic without a suffix such as `_e64`.
    #[getter]
    fn name(&self) -> &'static str {
        self.0.name()
    }

    /// The name of its format in AMD's guides, such as `VOP3`.
    #[getter]
    fn format(&self) -> &'static str {
        self.0.format()
    }

    /// Its kind, such as `vector_alu`, `matrix` or `global`.
    #[getter]
    fn family(&self) -> String {
        variant_name(self.0.family())
    }

    /// Where execution goes after it.
    #[getter]
    fn flow(&self) -> String {
        variant_name(self.0.flow())
    }

    /// The address that a branch or a direct call goes to.
    #[getter]
    fn branch_target(&self) -> Option<u64> {
        self.0.branch_target()
    }

    /// The operands in written order, then the implicit ones.
    #[getter]
    fn operands<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        list(self.0.operands(), |decoded| operand(py, decoded))
    }

    /// Each modifier that it can have, with the value of its field.
    #[getter]
    fn modifiers<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.0.modifiers().into_py_dict(py)
    }

    fn __bytes__<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        let mut bytes = Vec::new();
        self.0.append_to(&mut bytes);
        PyBytes::new(py, &bytes)
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Instruction at {:#x}: {}>", self.0.address(), self.0)
    }
}

fn operand(py: Python<'_>, decoded: DecodedOperand) -> Record<'_> {
    let DecodedOperand { field, role, implicit, operand } = decoded;
    let value = match operand.value {
        OperandValue::Register(it) => {
            record!(py, Register, ..it.{first, count}, bank = variant_name(it.bank), half = it.half.map(variant_name))?
        }
        OperandValue::Integer(value) => value.into_bound_py_any(py)?,
        OperandValue::Float(value) => value.into_bound_py_any(py)?,
        _ => py.None().into_bound(py),
    };
    record!(
        py,
        Operand,
        ..operand.{neg, abs, sext},
        text = operand.to_string(),
        field = field,
        value = value,
        role = variant_name(role),
        implicit = implicit,
    )
}
