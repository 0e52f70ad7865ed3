//! The files that are timed, in target/bench/inputs. Generators are seeded, so every run has the same ones.

pub mod bulk;
mod compiled;
pub mod macros;
pub mod named;
mod shipped;

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::Context;

use super::process::Call;
use super::report::count;
use super::{Arguments, Profile, target_folder, workspace};

pub struct Inputs {
    folder: PathBuf,
    binary: PathBuf,
    library: PathBuf,
    pub(super) profile: Profile,
    pub igemm: Option<PathBuf>,
}

pub struct Input {
    pub path: PathBuf,
    /// For the table, with its unit.
    pub size: String,
}

impl Input {
    fn text(path: PathBuf) -> anyhow::Result<Input> {
        let lines = fs::read(&path)?.iter().filter(|&&byte| byte == b'\n').count();
        Ok(Input { path, size: count(lines, "lines") })
    }

    fn binary(path: PathBuf) -> anyhow::Result<Input> {
        let size = path.metadata().with_context(|| format!("cannot read {}", path.display()))?.len();
        Ok(Input { path, size: count(size as usize / 1000, "kB") })
    }
}

impl Inputs {
    pub fn new(arguments: &Arguments) -> anyhow::Result<Inputs> {
        let folder = target_folder().join("bench/inputs");
        fs::create_dir_all(&folder)?;
        let binary = match &arguments.binary {
            Some(binary) => path::absolute(binary)?,
            None => arguments.profile.build("--package wavesmith")?.join("wavesmith"),
        };
        let igemm = arguments.igemm.as_deref().map(path::absolute).transpose()?;
        Ok(Inputs { folder, binary, library: path::absolute(&arguments.library)?, profile: arguments.profile, igemm })
    }

    /// The program under test.
    pub fn wavesmith(&self, flags: &str) -> Call {
        Call::new(&self.binary).flags(flags)
    }

    pub fn text(&self, name: &str, text: &str) -> anyhow::Result<Input> {
        Input::text(self.write(name, text.as_bytes())?)
    }

    fn write(&self, name: &str, contents: &[u8]) -> anyhow::Result<PathBuf> {
        let path = self.folder.join(name);
        if !fs::read(&path).is_ok_and(|old| old == contents) {
            fs::write(&path, contents)?;
        }
        Ok(path)
    }

    /// The file that `tool` makes of a source. It is kept until the source changes.
    fn built(&self, name: &str, source: &Path, tool: Call) -> anyhow::Result<PathBuf> {
        let path = self.folder.join(name);
        let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
        if modified(&path) < modified(source) {
            eprintln!("making {}", path.display());
            tool.argument(source).argument("-o").argument(&path).output()?;
        }
        Ok(path)
    }

    /// The assembly that clang makes of random kernels.
    pub fn compiled(&self, name: &str, kernels: usize, flags: &str) -> anyhow::Result<Input> {
        let program = format!("// {flags}\n{}", compiled::program(kernels));
        let source = self.write(&format!("{name}.cl"), program.as_bytes())?;
        let clang = Call::new("clang-22").flags("-target amdgcn-amd-amdhsa -nogpulib -O2 -S").flags(flags);
        Input::text(self.built(&format!("{name}.s"), &source, clang)?)
    }

    /// About 400,000 lines of that.
    pub fn plain(&self, processor: &str) -> anyhow::Result<Input> {
        let kernels = if processor.starts_with("gfx9") { 240 } else { 220 };
        self.compiled(&format!("plain-{processor}"), kernels, &format!("-mcpu={processor}"))
    }

    /// Those lines as a loadable object.
    pub fn compiled_object(&self, processor: &str) -> anyhow::Result<Input> {
        Input::code_object(self.assembled(&self.plain(processor)?, "co", "")?.path, processor)
    }

    pub fn example(&self) -> Input {
        Input { path: workspace().join("examples/softmax.s"), size: "examples/softmax.s".to_owned() }
    }

    /// What `wavesmith asm` makes of a source, as the input of another command.
    pub fn assembled(&self, source: &Input, extension: &str, flags: &str) -> anyhow::Result<Input> {
        let path = self.folder.join(source.path.file_name().unwrap_or_default()).with_extension(extension);
        self.wavesmith("asm").flags(flags).argument(&source.path).argument("-o").argument(&path).output()?;
        Input::binary(path)
    }

    /// A folder of sources.
    pub fn many(&self, folder: &str, count: usize, source: fn(usize) -> String) -> anyhow::Result<Vec<PathBuf>> {
        fs::create_dir_all(self.folder.join(folder))?;
        (0..count).map(|number| self.write(&format!("{folder}/{number}.s"), source(number).as_bytes())).collect()
    }
}

/// Replaces each `$` and the character after it.
fn substitute(template: &str, mut value: impl FnMut(char) -> String) -> String {
    let mut pieces = template.split('$').map(str::chars);
    let start = pieces.next().into_iter().flatten().collect();
    pieces.fold(start, |text: String, mut piece| text + &piece.next().map_or_default(&mut value) + piece.as_str())
}
