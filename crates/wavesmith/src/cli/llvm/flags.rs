//! LLVM's way of writing flags: one dash or two, and a value after `=` or as the next argument.

use std::ffi::{OsStr, OsString};

use anyhow::{Context, bail};

use crate::files;

/// Response files may name others; deeper than this, one must be naming itself.
const RESPONSE_FILE_DEPTH: usize = 32;

/// A command line, read one argument at a time. Each method looks at the current argument.
pub struct Flags {
    remaining: std::vec::IntoIter<OsString>,
    current: OsString,
}

impl Flags {
    /// Replaces each `@file` with the arguments in that file.
    pub fn new(arguments: &[OsString]) -> anyhow::Result<Flags> {
        let mut expanded = Vec::new();
        expand(arguments.iter().cloned(), 0, &mut expanded)?;
        Ok(Flags { remaining: expanded.into_iter(), current: OsString::new() })
    }

    /// Moves to the next argument, if there is one. Empty ones are skipped, as clang skips them.
    pub fn advance(&mut self) -> bool {
        self.remaining.find(|argument| !argument.is_empty()).map(|argument| self.current = argument).is_some()
    }

    pub fn current(&self) -> &OsStr {
        &self.current
    }

    /// The argument without its dashes, unless it is a file name or `-`.
    pub fn flag(&self) -> Option<&str> {
        let flag = self.current.to_str()?.strip_prefix('-').filter(|flag| !flag.is_empty())?;
        Some(flag.trim_prefix('-'))
    }

    /// Whether the argument is one of these flags.
    pub fn is(&self, names: &[&str]) -> bool {
        self.flag().is_some_and(|flag| names.contains(&flag))
    }

    /// The value, if the argument is one of these flags: `-name=value`, `-name value`, or `-Xvalue` for one letter.
    pub fn value(&mut self, names: &[&str]) -> anyhow::Result<Option<OsString>> {
        if self.is(names) {
            return self
                .remaining
                .next()
                .map(Some)
                .with_context(|| format!("{} needs a value", self.current.display()));
        }
        let Some(flag) = self.flag() else { return Ok(None) };
        let one_dash = !self.current.as_encoded_bytes().starts_with(b"--");
        Ok(names.iter().find_map(|name| {
            let rest = flag.strip_prefix(name)?;
            rest.strip_prefix('=').or((name.len() == 1 && one_dash).then_some(rest)).map(OsString::from)
        }))
    }

    /// The value, if the argument is `-name value` or `-namevalue`.
    pub fn joined(&mut self, name: &str) -> anyhow::Result<Option<OsString>> {
        match self.flag().and_then(|flag| flag.strip_prefix(name)) {
            Some("") => self.value(&[name]),
            rest => Ok(rest.map(OsString::from)),
        }
    }

    /// Like [`Flags::value`], for a value that is no path.
    pub fn text(&mut self, names: &[&str]) -> anyhow::Result<Option<String>> {
        Ok(self.value(names)?.map(|value| value.to_string_lossy().into_owned()))
    }
}

fn expand(arguments: impl Iterator<Item = OsString>, depth: usize, expanded: &mut Vec<OsString>) -> anyhow::Result<()> {
    for argument in arguments {
        let Some(path) = argument.to_str().and_then(|argument| argument.strip_prefix('@')) else {
            expanded.push(argument);
            continue;
        };
        if depth == RESPONSE_FILE_DEPTH {
            bail!("response file {path} is nested more than {RESPONSE_FILE_DEPTH} deep; does it name itself?");
        }
        let contents = files::read(path.as_ref())?;
        // Like any source, it may have a byte order mark, be UTF-16 or end its lines with CR.
        let text = encoding_rs::UTF_8.decode(&contents).0.replace('\r', "\n");
        let words = shlex::split(&text).with_context(|| format!("response file {path} has an unclosed quote"))?;
        expand(words.into_iter().map(OsString::from), depth + 1, expanded)?;
    }
    Ok(())
}
