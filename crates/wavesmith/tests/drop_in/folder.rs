//! A folder in which LLVM's program names lead either to wavesmith or to LLVM 22.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

pub struct Folder(TempDir);

impl Folder {
    pub fn ours() -> Folder {
        let folder = Folder::new();
        folder.run(&format!("'{}' shims bin", env!("CARGO_BIN_EXE_wavesmith")));
        folder
    }

    pub fn llvm() -> Folder {
        let folder = Folder::new();
        folder.run(
            r#"mkdir bin
            for tool in clang ld.lld llvm-objdump clang-offload-bundler; do ln -s "$(command -v $tool-22)" bin/$tool; done
            ln -s clang bin/amdclang++"#,
        );
        folder
    }

    fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        folder.write("kernel.s", include_str!("kernel.s"));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Runs a shell script that must succeed with nothing on standard error, and gives what it prints.
    pub fn run(&self, script: &str) -> String {
        let output = self.output(script);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && errors.is_empty(), "{script}\n{errors}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs a script that must fail, and gives its errors.
    pub fn fail(&self, script: &str) -> String {
        let output = self.output(script);
        assert_eq!(output.status.code(), Some(1), "{script}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn output(&self, script: &str) -> Output {
        let path = format!("{}:{}", self.path("bin").display(), std::env::var("PATH").unwrap());
        Command::new("sh").args(["-ec", script]).env("PATH", path).current_dir(&self.0).output().unwrap()
    }
}
