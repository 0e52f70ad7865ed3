//! `-MD` and its companions.

use std::path::{Path, PathBuf};

use crate::asm::dependency_rule;
use crate::files;
use crate::llvm::flags::Flags;

#[derive(Default)]
pub struct Dependencies {
    is_wanted: bool,
    file: Option<PathBuf>,
    /// From `-MT`, which are written as they are.
    targets: Vec<String>,
    /// From `-MQ`, which are escaped for Make.
    quoted_targets: Vec<PathBuf>,
    /// An empty rule for each included file lets Make go on when one is deleted.
    has_empty_rules: bool,
}

impl Dependencies {
    /// Tells whether the current flag is one of these, and if so takes it.
    pub fn take(&mut self, flags: &mut Flags) -> anyhow::Result<bool> {
        if flags.is(&["MD", "MMD"]) {
            self.is_wanted = true;
        } else if let Some(file) = flags.joined("Wp,-MD,")?.or(flags.joined("Wp,-MMD,")?) {
            (self.is_wanted, self.file) = (true, Some(file.into()));
        } else if flags.is(&["MP"]) {
            self.has_empty_rules = true;
        } else if let Some(file) = flags.joined("MF")? {
            self.file = Some(file.into());
        } else if let Some(target) = flags.joined("MT")? {
            self.targets.push(target.to_string_lossy().into_owned());
        } else if let Some(target) = flags.joined("MQ")? {
            self.quoted_targets.push(target.into());
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Writes the rule for an output, given each of its sources with the files that it read.
    pub fn write(&self, output: &Path, sources: &[(&PathBuf, Vec<String>)]) -> anyhow::Result<()> {
        if !self.is_wanted {
            return Ok(());
        }
        let mut text = String::new();
        for (source, files_read) in sources {
            if !self.targets.is_empty() {
                text += &(self.targets.join(" ") + &dependency_rule(Path::new(""), source, files_read));
            } else if self.quoted_targets.is_empty() {
                text += &dependency_rule(output, source, files_read);
            }
            text.extend(self.quoted_targets.iter().map(|target| dependency_rule(target, source, files_read)));
            let emptied = files_read.iter().filter(|_| self.has_empty_rules);
            text.extend(emptied.map(|file| dependency_rule(file.as_ref(), Path::new("-"), &[])));
        }
        files::write(&self.file.clone().unwrap_or_else(|| output.with_extension("d")), text.as_bytes())
    }
}
