//! Choosing among the code objects and kernels of a file. `disasm`, `info` and `extract` share these options.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use anyhow::{Context, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use wavesmith_bundle::{Bundle, Entry};
use wavesmith_disasm::{CodeObject, demangle};
use wavesmith_target::{Setting, Target};

use crate::files::Contents;

/// Mapped pages are given back each time that this much of the file has been passed.
const RELEASE_INTERVAL: usize = 8 << 20;
/// Less input than this is done before a progress bar could be read.
const PROGRESS_SIZE: usize = 4 << 20;
const LISTED_CHOICES: usize = 24;

#[derive(Clone, clap::Args)]
pub struct Selection {
    /// Only code for this processor, such as gfx942 or gfx90a:xnack-
    #[arg(short, long, value_name = "TARGET")]
    target: Option<String>,
    /// Only this kernel: its name, or part of its mangled or demangled name. May be repeated
    #[arg(short, long = "kernel", value_name = "NAME")]
    pub kernels: Vec<String>,
    /// Only the code object with this number, as `info` shows it
    #[arg(long, value_name = "NUMBER")]
    index: Option<usize>,
}

/// A code object in a file.
pub struct Found<'a> {
    /// Its number among all those of the file, from 0.
    pub index: usize,
    /// Its target ID.
    pub target: String,
    pub entry: Entry<'a>,
    pub member: Option<&'a str>,
    /// Where it starts in the file, unless it is compressed.
    pub offset: Option<usize>,
}

impl Selection {
    /// Whether no option narrows the choice.
    pub fn is_everything(&self) -> bool {
        self.target.is_none() && self.index.is_none() && self.kernels.is_empty()
    }

    /// The same choice, with this target unless it has one.
    pub fn or_target(&self, target: Option<&str>) -> Selection {
        Selection { target: self.target.clone().or(target.map(str::to_owned)), ..self.clone() }
    }

    /// Visits each code object of the chosen target that has a chosen kernel, and fails if there is none.
    pub fn visit(
        &self,
        file: &Contents,
        show_progress: bool,
        mut visit: impl FnMut(&Found<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let progress = progress_bar("Reading", file.len(), show_progress);
        let mut search =
            Search { selection: self, file, count: 0, visited: 0, targets: BTreeSet::new(), has_target: false };
        let mut unreleased = 0;
        for bundle in wavesmith_bundle::find(file) {
            let bundle = bundle?;
            for entry in bundle.entries().filter(Entry::is_code_object) {
                search.consider(&bundle, entry, &mut visit)?;
                unreleased += entry.data.len();
                if unreleased >= RELEASE_INTERVAL {
                    release_pages(file);
                    unreleased = 0;
                }
            }
            progress.set_position(bundle.file_range().end as u64);
            if self.index.is_some_and(|index| index < search.count) {
                break;
            }
        }
        search.finish()
    }

    fn has_target(&self, found: &Found<'_>) -> bool {
        let Some(wanted) = &self.target else { return true };
        let serves = |wanted: Setting, has: Setting| wanted == has || wanted == Setting::Any || has == Setting::Any;
        match (wanted.parse::<Target>(), found.target.parse::<Target>()) {
            (Ok(wanted), Ok(has)) => {
                wanted.processor == has.processor
                    && serves(wanted.xnack, has.xnack)
                    && serves(wanted.sram_ecc, has.sram_ecc)
            }
            // `extract` also serves processors that are newer than this program.
            _ => *wanted == found.target || wanted == found.entry.id,
        }
    }

    /// The names that any `--kernel` stands for; all of them if there is no such option.
    pub fn chosen_kernels<'n>(&self, names: &[&'n [u8]]) -> BTreeSet<&'n [u8]> {
        match self.kernels.as_slice() {
            [] => names.iter().copied().collect(),
            patterns => patterns.iter().flat_map(|pattern| matching(pattern, names)).collect(),
        }
    }
}

/// The kernel with exactly this name, or else all whose names hold it.
pub fn matching<'n>(pattern: &str, names: &[&'n [u8]]) -> Vec<&'n [u8]> {
    let holds = |name: &[u8]| {
        String::from_utf8_lossy(name).contains(pattern) || demangle(name).is_some_and(|name| name.contains(pattern))
    };
    match names.iter().find(|&&name| name == pattern.as_bytes()) {
        Some(exact) => vec![exact],
        None => names.iter().copied().filter(|name| holds(name)).collect(),
    }
}

/// What a walk through a file has met so far.
struct Search<'a> {
    selection: &'a Selection,
    file: &'a [u8],
    count: usize,
    visited: usize,
    targets: BTreeSet<String>,
    has_target: bool,
}

impl Search<'_> {
    fn consider(
        &mut self,
        bundle: &Bundle<'_>,
        entry: Entry<'_>,
        visit: &mut impl FnMut(&Found<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let from_header = || CodeObject::parse(entry.data).map_or("unknown".to_owned(), |it| it.target().to_string());
        let found = Found {
            index: self.count,
            target: entry.target_id().map_or_else(from_header, str::to_owned),
            entry,
            member: bundle.member(),
            offset: entry.data.first().and_then(|first| self.file.element_offset(first)),
        };
        self.count += 1;
        if self.targets.len() <= LISTED_CHOICES {
            self.targets.insert(found.target.clone());
        }
        if self.selection.index.is_some_and(|index| index != found.index) || !self.selection.has_target(&found) {
            return Ok(());
        }
        self.has_target = true;
        if self.selection.kernels.is_empty()
            || !self.selection.chosen_kernels(&found.parse()?.kernel_names()).is_empty()
        {
            self.visited += 1;
            visit(&found)?;
        }
        Ok(())
    }

    fn finish(self) -> anyhow::Result<()> {
        let Selection { target, kernels, index } = self.selection;
        match (index, target) {
            _ if self.visited > 0 => Ok(()),
            _ if self.count == 0 => {
                bail!("its bundles hold no AMD GPU code object, only host code or intermediate code")
            }
            (Some(index), _) if *index >= self.count => {
                bail!("there is no code object number {index}; they run from 0 to {}", self.count - 1)
            }
            (Some(index), Some(target)) if !self.has_target => bail!("code object {index} is not for {target}"),
            (_, Some(target)) if !self.has_target => {
                bail!("no code object is for {target}; the targets are:{}", choices(&self.targets))
            }
            _ => bail!("no kernel matches `{}`; `wavesmith info` lists the kernels", kernels.join("` or `")),
        }
    }
}

impl<'a> Found<'a> {
    pub fn parse(&self) -> anyhow::Result<CodeObject<'a>> {
        let object = CodeObject::parse(self.entry.data);
        if self.entry.id.is_empty() && self.member.is_none() {
            Ok(object?)
        } else {
            object.context(format!("in {self}"))
        }
    }
}

impl fmt::Display for Found<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "code object {} ({}", self.index, printable(&self.target))?;
        if let Some(member) = self.member {
            write!(f, ", in {}", printable(member))?;
        }
        f.write_char(')')
    }
}

/// An indented list for an error message, cut short if it is long.
pub fn choices(choices: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut choices = choices.into_iter();
    let lines = choices.by_ref().take(LISTED_CHOICES).map(|choice| format!("\n  {}", printable(choice.as_ref())));
    lines.collect::<String>() + if choices.next().is_some() { "\n  and more, which `wavesmith info` lists" } else { "" }
}

/// Text from a file, in which nothing can control the terminal or start a line.
pub fn printable(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        text.split_inclusive(char::is_control).try_for_each(|part| match part.char_indices().next_back() {
            Some((end, last)) if last.is_control() => write!(f, "{}{}", &part[..end], last.escape_default()),
            _ => f.write_str(part),
        })
    })
}

/// A bar for work on `size` bytes. It shows only on a terminal, and leaves nothing behind.
pub fn progress_bar(action: &'static str, size: usize, is_wanted: bool) -> ProgressBar {
    if !is_wanted || size < PROGRESS_SIZE {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%").expect("the template is valid");
    ProgressBar::new(size as u64).with_style(style).with_message(action).with_finish(ProgressFinish::AndClear)
}

/// Takes the pages that have been read out of this process, so that its memory does not grow with the file.
#[cfg(unix)]
fn release_pages(file: &Contents) {
    if let Contents::Mapped(map) = file {
        // SAFETY: the mapping is read-only and backed by a file, so a page that is read again has the same bytes.
        // Failure only means that the pages stay.
        #[allow(unsafe_code)]
        let _ = unsafe { map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
    }
}

#[cfg(not(unix))]
fn release_pages(_: &Contents) {}
