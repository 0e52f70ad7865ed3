//! The native part of the Python package. Its plain data and exceptions are declared in `wavesmith/_types.py`.

mod assembler;
mod instruction;
mod objects;
mod options;
mod records;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::assembler::{Assembler, assemble};
    #[pymodule_export]
    use crate::instruction::{Instruction, decode, has_instruction, processors};
    #[pymodule_export]
    use crate::objects::{Function, check, disassemble, extract, functions, kernels, link};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", wavesmith::VERSION)
    }
}
