//! Makes the compiler output that the checker is measured on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use wavesmith_target::Target;

use super::kernels;

/// libclc is compiled in this many parts, so that a run can be a sample, or can be taken up again.
const PARTS: usize = 16;
/// llc-22 crashes on parts of libclc for GFX7.
const PROCESSORS: &str = "gfx803,gfx900,gfx908,gfx90a,gfx942,gfx950,gfx1030,gfx1100,gfx1201,gfx1250";

#[derive(clap::Args)]
pub struct Arguments {
    /// Where the objects go, in the folders `libclc` and `generated`
    #[arg(long, default_value = "target/hazards")]
    folder: PathBuf,
    #[arg(long, value_delimiter = ',', default_value = PROCESSORS)]
    mcpu: Vec<String>,
    /// How many of libclc's 16 parts to compile
    #[arg(long, default_value_t = PARTS)]
    parts: usize,
    /// From Debian's libclc-22
    #[arg(long, default_value = "/usr/lib/clc/amdgcn-amd-amdhsa.bc")]
    libclc: PathBuf,
    /// The seed of the generated kernels
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let [libclc, generated] = ["libclc", "generated"].map(|name| arguments.folder.join(name));
    [&libclc, &generated].into_iter().try_for_each(fs::create_dir_all)?;
    let part = |index: usize| libclc.join(format!("part{index}"));
    if arguments.parts > 0 && !part(PARTS - 1).exists() {
        let mut split = Command::new("llvm-split-22");
        finish(split.arg(format!("-j={PARTS}")).arg(&arguments.libclc).arg("-o").arg(libclc.join("part")))?;
    }
    for processor in &arguments.mcpu {
        let target: Target = processor.parse()?;
        let source = generated.join(format!("{processor}-{}.ll", arguments.seed));
        fs::write(&source, kernels::module(&target, arguments.seed))?;
        compile(&source, processor, &source.with_extension("o"))?;
        for index in 0..arguments.parts.min(PARTS) {
            compile(&part(index), processor, &libclc.join(format!("{processor}-{index}.o")))?;
        }
    }
    Ok(())
}

fn compile(source: &Path, processor: &str, object: &Path) -> anyhow::Result<()> {
    if object.exists() {
        return Ok(());
    }
    println!("compiling {}", object.display());
    let unfinished = object.with_extension("unfinished");
    let mut llc = Command::new("llc-22");
    finish(llc.arg(format!("-mcpu={processor}")).arg("-filetype=obj").arg(source).arg("-o").arg(&unfinished))?;
    Ok(fs::rename(unfinished, object)?)
}

fn finish(command: &mut Command) -> anyhow::Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}
