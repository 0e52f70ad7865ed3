//! The directories and files of a line table.

use std::collections::BTreeMap;

use gimli::constants::*;
use hashbrown::HashMap;

use super::appender::{Address, Appender};
use crate::assembler::Assembler;

#[derive(Clone, Default)]
pub struct File {
    pub name: Vec<u8>,
    pub md5: Option<[u8; 16]>,
    pub source: Option<Vec<u8>>,
}

#[derive(Default)]
pub struct FileTable {
    /// Directory 0 and file 0, which only DWARF 5 lists.
    root_directory: Vec<u8>,
    root: Option<File>,
    /// Each with its number, from 1.
    directories: HashMap<Vec<u8>, u32>,
    /// By number, each with the number of its directory.
    files: BTreeMap<u32, (File, u32)>,
}

impl FileTable {
    pub fn is_empty(&self) -> bool {
        self.root.is_none() && self.files.is_empty()
    }

    pub fn has(&self, number: u32) -> bool {
        self.files.contains_key(&number)
    }

    pub fn next_number(&self) -> u32 {
        self.files.last_key_value().map_or(1, |(last, _)| last + 1)
    }

    /// The lowest number that is skipped.
    pub fn first_gap(&self) -> Option<u32> {
        (1..).zip(self.files.keys()).find(|&(expected, &number)| number != expected).map(|(expected, _)| expected)
    }

    pub fn is_root(&self, file: &File) -> bool {
        self.root.as_ref().is_some_and(|root| root.name == file.name && root.md5 == file.md5)
    }

    pub fn set_root(&mut self, directory: &[u8], file: File) {
        (self.root_directory, self.root) = (directory.to_vec(), Some(file));
    }

    /// Drops every file. The root directory stays.
    pub fn clear(&mut self) {
        *self = FileTable { root_directory: std::mem::take(&mut self.root_directory), ..FileTable::default() };
    }

    pub fn insert(&mut self, number: u32, directory: &[u8], file: File) {
        let (directory, name) = match (directory, &file.name[..]) {
            (_, []) => (&[][..], &b"<stdin>"[..]),
            (directory, path) if directory.is_empty() || directory == self.root_directory => split_path(path),
            both => both,
        };
        let next = self.directories.len() as u32 + 1;
        let index = if directory.is_empty() { 0 } else { *self.directories.entry_ref(directory).or_insert(next) };
        self.files.insert(number, (File { name: name.to_vec(), ..file }, index));
    }

    fn directories(&self) -> Vec<&[u8]> {
        let mut ordered = vec![&[][..]; self.directories.len()];
        self.directories.iter().for_each(|(name, &number)| ordered[number as usize - 1] = name);
        ordered
    }

    /// The lists of DWARF 2 to 4.
    pub fn write_plain(&self, table: &mut Appender) {
        self.directories().into_iter().for_each(|directory| table.string(directory));
        table.put(&[0]);
        for (file, directory) in self.files.values() {
            table.string(&file.name);
            table.unsigned(*directory);
            // No modification time and no size.
            table.put(&[0, 0]);
        }
        table.put(&[0]);
    }

    /// The lists of DWARF 5, whose strings go to `.debug_line_str`.
    pub fn write_described(&self, table: &mut Appender, assembler: &mut Assembler<'_>) {
        let working_directory = assembler.options.debug_directory.as_bytes();
        let section = Appender::open(assembler, ".debug_line_str");
        let mut strings = Strings { section, known: HashMap::new() };
        write_format(table, &[(DW_LNCT_path, DW_FORM_line_strp)]);
        table.unsigned(self.directories.len() as u64 + 1);
        let first = if self.root_directory.is_empty() { working_directory } else { &self.root_directory };
        [first].into_iter().chain(self.directories()).for_each(|directory| table.offset(strings.add(directory)));

        let numbered = self.files.values().map(|(file, directory)| (file, *directory));
        let root = self.root.as_ref().map(|root| (root, 0)).or(numbered.clone().next());
        let files: Vec<_> = root.into_iter().chain(numbered).collect();
        let has_md5 = files.iter().all(|(file, _)| file.md5.is_some());
        let has_source = files.iter().any(|(file, _)| file.source.is_some());
        let mut format = vec![(DW_LNCT_path, DW_FORM_line_strp), (DW_LNCT_directory_index, DW_FORM_udata)];
        format.extend(has_md5.then_some((DW_LNCT_MD5, DW_FORM_data16)));
        format.extend(has_source.then_some((DW_LNCT_LLVM_source, DW_FORM_line_strp)));
        write_format(table, &format);
        table.unsigned(files.len() as u64);
        for (file, directory) in files {
            table.offset(strings.add(&file.name));
            table.unsigned(directory);
            table.bytes.extend(file.md5.iter().flatten().filter(|_| has_md5));
            if has_source {
                // An empty string means that the source is missing, so an empty file is one empty line.
                let source = file.source.as_deref().map(|text| if text.is_empty() { b"\n" } else { text });
                table.offset(strings.add(source.unwrap_or_default()));
            }
        }
        strings.section.close(assembler);
    }
}

fn split_path(path: &[u8]) -> (&[u8], &[u8]) {
    let Some(slash) = path.iter().rposition(|&byte| byte == b'/') else { return (&[], path) };
    let directory_end = path[..slash].iter().rposition(|&byte| byte != b'/').map_or(1, |last| last + 1);
    if slash + 1 == path.len() { (&[], path) } else { (&path[..directory_end], &path[slash + 1..]) }
}

fn write_format(table: &mut Appender, fields: &[(DwLnct, DwForm)]) {
    table.put(&[fields.len() as u8]);
    for (content, form) in fields {
        table.unsigned(content.0);
        table.unsigned(form.0);
    }
}

struct Strings<'t> {
    section: Appender,
    known: HashMap<&'t [u8], Address>,
}

impl<'t> Strings<'t> {
    fn add(&mut self, text: &'t [u8]) -> Address {
        *self.known.entry(text).or_insert_with(|| {
            let start = self.section.here();
            self.section.string(text);
            start
        })
    }
}
