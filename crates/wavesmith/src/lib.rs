//! An assembler, linker and disassembler for AMD GPUs.
