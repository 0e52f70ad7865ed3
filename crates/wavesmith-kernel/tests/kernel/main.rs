//! Descriptors, metadata and resources, by example, by property and against LLVM.

mod descriptor;
mod llvm;
mod metadata;
mod resources;

use wavesmith_target::Target;

fn target(id: &str) -> Target {
    id.parse().unwrap()
}
