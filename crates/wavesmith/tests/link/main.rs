//! `ld`, `bundler` and debug information, through the command line.

mod bundler;
mod debug;
mod ld;
mod workspace;
