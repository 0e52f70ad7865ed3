//! Finding the files that source names, and listing them for Make.

use std::path::{Path, PathBuf};
use std::{fs, io};

use wavesmith_asm::{File, Resolver};

/// The assembler would refuse more, so a larger file is not even read.
const LARGEST_FILE: u64 = 1 << 30;

/// Looks in the working directory, then in each of `directories` as LLVM does, and last beside the including file.
#[derive(Clone, Default)]
pub struct SearchPath {
    pub directories: Vec<PathBuf>,
}

impl Resolver for SearchPath {
    fn resolve(&mut self, name: &str, parent: &str) -> io::Result<File> {
        let listed = self.directories.iter().map(PathBuf::as_path);
        let folders = [Path::new("")].into_iter().chain(listed).chain(Path::new(parent).parent());
        // Only regular files count: a device or a pipe might never end.
        let path = folders.map(|folder| folder.join(name)).find(|path| path.is_file()).ok_or_else(|| {
            io::Error::new(io::ErrorKind::NotFound, "no such file here, beside this source, or in a folder given by -I")
        })?;
        if path.metadata()?.len() > LARGEST_FILE {
            return Err(io::Error::new(
                io::ErrorKind::FileTooLarge,
                "it passes the limit of 1 GiB for an included file",
            ));
        }
        Ok(File { contents: fs::read(&path)?, name: path.display().to_string() })
    }
}

/// A rule for Make or Ninja: `output` depends on `input`, unless that is standard input, and on the files it read.
pub fn dependency_rule(output: &Path, input: &Path, files_read: &[String]) -> String {
    let escaped = |name: &str| name.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#");
    let input = (input != Path::new("-")).then(|| input.display().to_string());
    let needs = input.iter().chain(files_read).map(|name| format!(" {}", escaped(name)));
    format!("{}:{}\n", escaped(&output.display().to_string()), needs.collect::<Vec<_>>().join(" \\\n "))
}
