//! A folder in which to run wavesmith and LLVM's tools.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

/// The commands of one of the two implementations.
pub struct Tools {
    pub mc: &'static str,
    pub ld: &'static str,
    pub bundler: &'static str,
}

pub const OURS: Tools = Tools { mc: "wavesmith mc", ld: "wavesmith ld", bundler: "wavesmith bundler" };
pub const LLVM: Tools = Tools { mc: "llvm-mc-22", ld: "ld.lld-22", bundler: "clang-offload-bundler-22" };

pub struct Workspace(TempDir);

impl Workspace {
    pub fn new() -> Workspace {
        Workspace(tempfile::tempdir().unwrap())
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// Runs a command that must succeed, and gives what it prints.
    pub fn run(&self, command: &str) -> String {
        let output = self.output(command);
        assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs a command that must fail, and gives its errors.
    pub fn fail(&self, command: &str) -> String {
        let output = self.output(command);
        assert_eq!(output.status.code(), Some(1), "{command}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Assembles `NAME.o`. The flags may replace the default triple and processor.
    pub fn assemble(&self, tools: &Tools, name: &str, flags: &str, source: &str) {
        self.write(&format!("{name}.s"), source);
        self.run(&format!("{} {} {flags} {name}.s -o {name}.o", tools.mc, Workspace::MC_FLAGS));
    }

    pub const MC_FLAGS: &str = "-triple=amdgcn-amd-amdhsa -mcpu=gfx90a -filetype=obj";

    fn output(&self, command: &str) -> Output {
        let mut words = command.split_whitespace();
        let program = words.next().map(|name| if name == "wavesmith" { env!("CARGO_BIN_EXE_wavesmith") } else { name });
        Command::new(program.unwrap()).args(words).current_dir(&self.0).output().unwrap()
    }
}

/// The `.s` files of a folder beside this file, each with its text.
pub fn cases(folder: &str) -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/link").join(folder);
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let sources = paths.filter(|path| path.extension().is_some_and(|extension| extension == "s"));
    let cases: Vec<_> = sources.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect();
    assert!(!cases.is_empty());
    cases
}

/// Checks a description of some output against the case's `.expected` file, which holds LLVM's.
/// With `WAVESMITH_REFRESH` set, LLVM's runs write that file.
pub fn check_expected(case: &Path, tools: &Tools, description: &str) {
    let path = case.with_extension("expected");
    if tools.mc == LLVM.mc && std::env::var_os("WAVESMITH_REFRESH").is_some() {
        fs::write(&path, description).unwrap();
    }
    let expected = fs::read_to_string(&path).unwrap();
    for (number, (found, expected)) in (1..).zip(description.lines().zip(expected.lines())) {
        assert_eq!(found, expected, "{}:{number}", path.display());
    }
    assert_eq!(description.lines().count(), expected.lines().count(), "{}", path.display());
}

/// The FNV-1a hash.
pub fn digest(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x100_0193))
}
