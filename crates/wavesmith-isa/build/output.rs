//! What is generated: Rust source for structured tables, and little-endian words for the large indexes.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

/// An array in which equal runs of items are stored once.
struct Pool<T> {
    items: Vec<T>,
    starts: HashMap<Vec<T>, usize>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Pool { items: Vec::new(), starts: HashMap::new() }
    }
}

impl<T: Clone + Eq + std::hash::Hash> Pool<T> {
    fn add(&mut self, run: &[T]) -> usize {
        if let Some(&start) = self.starts.get(run) {
            return start;
        }
        self.starts.insert(run.to_vec(), self.items.len());
        self.items.extend_from_slice(run);
        self.items.len() - run.len()
    }
}

#[derive(Default)]
pub struct Output {
    source: String,
    /// By `NAME: [Type`.
    arrays: BTreeMap<&'static str, Pool<String>>,
    constants: HashMap<String, usize>,
    text: Pool<u8>,
    index: Pool<u32>,
    forms: Vec<u32>,
    form_numbers: HashMap<([u32; FORM_WORDS], u32), usize>,
}

/// How many words a form takes in `forms.bin`.
pub const FORM_WORDS: usize = 5;

impl Output {
    pub fn line(&mut self, line: std::fmt::Arguments<'_>) {
        self.source += &format!("{line}\n");
    }

    /// Adds items to a static array, and returns the index of the first.
    pub fn items(&mut self, array: &'static str, items: &[String]) -> usize {
        self.arrays.entry(array).or_default().add(items)
    }

    /// Like [`Output::items`], as a `Run`.
    pub fn run(&mut self, array: &'static str, items: &[String]) -> String {
        format!("Run({}, {})", self.items(array, items), items.len())
    }

    /// A short name for a value that many items share, which keeps the generated source quick to compile.
    pub fn constant(&mut self, kind: &str, value: String) -> String {
        let next = self.constants.len();
        let number = *self.constants.entry(value.clone()).or_insert(next);
        if number == next {
            self.line(format_args!("const C{number}: {kind} = {value};"));
        }
        format!("C{number}")
    }

    /// A string's start and length, packed as `Name` holds them.
    pub fn packed_name(&mut self, name: &str) -> u32 {
        if name.is_empty() { 0 } else { (self.text.add(name.as_bytes()) << 8 | name.len()) as u32 }
    }

    pub fn name(&mut self, name: &str) -> String {
        format!("Name({})", self.packed_name(name))
    }

    pub fn index(&mut self, words: &[u32]) -> u32 {
        self.index.add(words) as u32
    }

    /// Adds words after their count.
    pub fn list(&mut self, words: &[u32]) -> u32 {
        self.index(&[&[words.len() as u32], words].concat())
    }

    /// Adds a form's record, and returns a `Form` of the library.
    pub fn form(&mut self, words: [u32; FORM_WORDS], layout: u32) -> Result<u32, String> {
        let next = self.form_numbers.len();
        let number = *self.form_numbers.entry((words, layout)).or_insert(next);
        if number == next {
            self.forms.extend(words);
        }
        let (Ok(number), Ok(layout)) = (u16::try_from(number), u16::try_from(layout)) else {
            return Err("there are more forms or layouts than 16 bits can number".into());
        };
        Ok(u32::from(layout) << 16 | u32::from(number))
    }

    pub fn write(mut self, folder: &Path) -> io::Result<()> {
        // Names are copied in blocks of a fixed size, which must not run off the end.
        let text = format!("{}{:64}", String::from_utf8_lossy(&self.text.items), "");
        let _ = writeln!(self.source, "pub static TEXT: &str = {text:?};");
        for (declaration, pool) in &self.arrays {
            let (count, items) = (pool.items.len(), pool.items.join(",\n"));
            let _ = writeln!(self.source, "pub static {declaration}; {count}] = [\n{items}];");
        }
        for (name, words) in [("INDEX", &self.index.items), ("FORMS", &self.forms)] {
            let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            let size = bytes.len();
            let _ = writeln!(self.source, "pub static {name}: [u8; {size}] = *include_bytes!(\"{name}.bin\");");
            fs::write(folder.join(format!("{name}.bin")), bytes)?;
        }
        fs::write(folder.join("tables.rs"), self.source)
    }
}
