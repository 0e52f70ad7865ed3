//! Listings in the format of `llvm-objdump`.

mod columns;
mod headings;
mod lines;
mod section;
mod tables;
mod windows;

use std::io::{self, Write};
use std::num::NonZeroUsize;

use wavesmith_isa::{Isa, Text};
use wavesmith_object::{Section, SectionId};

use crate::CodeObject;
use crate::code_object::is_code;
use headings::Headings;
use lines::LineTable;
use section::SectionListing;
pub use tables::Table;

/// What a listing shows. Each field names the `llvm-objdump` flag that it stands for.
#[derive(Clone, Debug, Default)]
pub struct ListingOptions {
    /// `-D`: decode data sections too, and show kernel descriptors as directives.
    pub all_sections: bool,
    /// `-j`: only the sections with these names.
    pub sections: Vec<String>,
    /// `--disassemble-symbols`: only the symbols with these names.
    pub symbols: Vec<String>,
    /// `-r`: relocations among the instructions.
    pub relocations: bool,
    /// `-C`
    pub demangle: bool,
    /// `-l`
    pub line_numbers: bool,
    /// `--symbolize-operands`: invent a label for each branch target.
    pub label_branches: bool,
    /// `--no-leading-addr`
    pub hide_addresses: bool,
    /// `-z`: decode runs of zeros rather than skip them.
    pub zeros: bool,
    /// How many threads may work on a large section. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
}

impl ListingOptions {
    fn selects(&self, section: &Section<'_>) -> bool {
        self.sections.is_empty() || self.sections.iter().any(|name| name.as_bytes() == &*section.name)
    }

    fn disassembles(&self, section: &Section<'_>) -> bool {
        section.data.size() > 0
            && self.selects(section)
            && (is_code(section) || self.all_sections || !self.sections.is_empty())
    }

    fn push_name(&self, name: &[u8], text: &mut Text) {
        match self.demangle.then(|| crate::demangle(name)).flatten() {
            Some(demangled) => text.push_str(&demangled),
            None => text.push_bytes(name),
        }
    }
}

impl CodeObject<'_> {
    /// Writes what `llvm-objdump -d` prints after its `file format` line, a block at a time.
    /// Returns the names in [`ListingOptions::symbols`] that it found.
    pub fn write_listing<'o>(&self, options: &'o ListingOptions, output: &mut dyn Write) -> io::Result<Vec<&'o str>> {
        let isa = Isa::new(*self.target());
        let listed: Vec<SectionId> =
            self.sections().filter(|(_, section)| options.disassembles(section)).map(|(id, _)| id).collect();
        let headings = Headings::new(self, &isa, &listed, options);
        let lines = options.line_numbers.then(|| LineTable::new(self));
        let mut found = Vec::new();
        let mut text = Text::new();
        for &id in &listed {
            let listing = SectionListing::new(self, isa, id, &headings, lines.as_ref(), options);
            found.extend(listing.requested_symbols().map(|index| options.symbols[index].as_str()));
            if !listing.span().is_empty() {
                listing.push_title(&mut text);
                windows::write(&listing, options.threads, &mut text, output)?;
            }
        }
        Ok(found)
    }
}
