//! The table files as rows of words.

use std::fs;
use std::path::Path;

/// What is wrong with the tables.
pub type Fault = String;

/// A line, with the indented lines that continue it.
pub struct Row {
    pub section: String,
    pub words: Vec<String>,
    place: String,
}

impl Row {
    pub fn name(&self) -> &str {
        &self.words[0]
    }

    pub fn word(&self, index: usize) -> Result<&str, Fault> {
        self.words.get(index).map(String::as_str).ok_or_else(|| format!("column {} is missing", index + 1))
    }

    pub fn words_from(&self, index: usize) -> impl Iterator<Item = &str> {
        self.words.iter().skip(index).map(String::as_str)
    }

    /// Names this row in any fault that `work` finds.
    pub fn blame<T>(&self, work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
        work().map_err(|fault| format!("{} `{}`: {fault}", self.place, self.name()))
    }
}

pub struct Tables {
    rows: Vec<Row>,
}

impl Tables {
    pub fn read(folder: &Path) -> Result<Tables, Fault> {
        let entries = fs::read_dir(folder).map_err(|error| error.to_string())?;
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "txt"));
        paths.sort();
        let mut tables = Tables { rows: Vec::new() };
        for path in paths {
            tables.add(&path, &fs::read_to_string(&path).map_err(|error| error.to_string())?);
        }
        Ok(tables)
    }

    fn add(&mut self, path: &Path, text: &str) {
        let mut section = "";
        for (index, line) in text.lines().enumerate() {
            let line = line.split('#').next().unwrap_or_default().trim_end();
            let words = line.split_whitespace().map(str::to_owned);
            if let Some(title) = line.strip_prefix('[') {
                section = title.trim_end_matches(']');
            } else if let Some(row) = self.rows.last_mut().filter(|_| line.starts_with(' ')) {
                row.words.extend(words);
            } else if !line.is_empty() {
                let place = format!("{}:{}", path.display(), index + 1);
                self.rows.push(Row { section: section.to_owned(), words: words.collect(), place });
            }
        }
    }

    pub fn section<'a>(&'a self, title: &'a str) -> impl Iterator<Item = &'a Row> {
        self.rows.iter().filter(move |row| row.section == title)
    }

    /// The rows under a format's name.
    pub fn instructions(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.section.starts_with(char::is_uppercase))
    }
}

pub fn number(text: &str) -> Result<u32, Fault> {
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ => (text, 10),
    };
    u32::from_str_radix(digits, radix).map_err(|_| format!("`{text}` is not a number"))
}

/// `name(arguments)` as its two parts; without brackets there are no arguments.
pub fn call(text: &str) -> (&str, &str) {
    text.strip_suffix(')').and_then(|text| text.split_once('(')).unwrap_or((text, ""))
}

/// The name that Rust gives to the variant that a table spells in snake case.
pub fn camel_case(name: &str) -> String {
    name.split('_').filter(|part| !part.is_empty()).map(|part| part[..1].to_uppercase() + &part[1..]).collect()
}
