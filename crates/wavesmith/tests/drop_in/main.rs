//! The command lines of ROCm's builds, run through the links that `wavesmith shims` makes.

#![cfg(all(unix, feature = "cli"))]

mod builds;
mod clang;
mod command_lines;
mod folder;
mod shims;
