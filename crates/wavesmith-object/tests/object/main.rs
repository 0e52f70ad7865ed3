//! Tests of ELF files and linking, on objects that are built in memory.

mod elf;
mod errors;
mod linking;
mod sample;
