//! Checks the ISA tables and turns them into static arrays. `tables/README.md` explains what it reads.

mod decoder;
mod dual;
mod format;
#[path = "../src/hash.rs"]
mod hash;
mod layout;
mod operand;
mod output;
mod scope;
mod signature;
mod source;
mod valu;
mod variant;
mod vocabulary;

use std::path::PathBuf;
use std::process::ExitCode;

use output::Output;
use source::{Fault, Tables};

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=tables");
    match generate() {
        Ok(()) => ExitCode::SUCCESS,
        Err(fault) => {
            println!("cargo::error={fault}");
            ExitCode::FAILURE
        }
    }
}

fn generate() -> Result<(), Fault> {
    let tables = Tables::read("tables".as_ref())?;
    let scopes = scope::Scopes::new(&tables)?;
    let mut output = Output::default();
    let vocabulary = vocabulary::Vocabulary::new(&tables, &scopes, &mut output)?;
    variant::emit_all(&tables, &scopes, &vocabulary, &mut output)?;
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    output.write(&folder).map_err(|error| error.to_string())
}
