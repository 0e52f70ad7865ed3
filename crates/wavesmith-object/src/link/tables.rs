//! The sections that the linker makes for the loader.

use object::elf::{self as dt, DynamicTag};

use super::hash::DynamicSymbols;
use super::outputs::Output;
use super::program::Program;
use super::references::Needs;
use super::{BuildId, layout};
use crate::Note;
use crate::abi::*;
use crate::elf::{RELA_SIZE, SYMBOL_SIZE, SectionHeader};

pub const DYNAMIC_ENTRY_SIZE: u64 = 16;
pub const GOT_ENTRY_SIZE: u64 = 8;
pub const BUILD_ID_SECTION: &str = ".note.gnu.build-id";
/// A build ID starts this far into its note.
pub const BUILD_ID_OFFSET: usize = 16;

const ARRAYS: [(&[u8], DynamicTag, DynamicTag); 3] = [
    (b".preinit_array", dt::DT_PREINIT_ARRAY, dt::DT_PREINIT_ARRAYSZ),
    (b".init_array", dt::DT_INIT_ARRAY, dt::DT_INIT_ARRAYSZ),
    (b".fini_array", dt::DT_FINI_ARRAY, dt::DT_FINI_ARRAYSZ),
];

/// The value of an entry of `.dynamic`.
#[derive(Clone, Copy)]
pub enum DynamicValue {
    Number(u64),
    AddressOf(usize),
    /// The address of this global.
    Symbol(usize),
}

/// The linker's own sections, as indices into the outputs.
pub struct Tables {
    pub build_id: Option<usize>,
    pub symbols: usize,
    pub gnu_hash: usize,
    pub elf_hash: usize,
    pub dynamic: usize,
    pub names: usize,
    pub relocations: Option<usize>,
    pub got: Option<usize>,
    pub dynamic_entries: Vec<(DynamicTag, DynamicValue)>,
}

impl Tables {
    /// Adds the sections with their sizes. Their contents wait for the addresses.
    pub fn add(
        outputs: &mut Vec<Output<'_>>,
        program: &Program<'_>,
        symbols: &DynamicSymbols,
        needs: &Needs<'_>,
    ) -> Tables {
        let mut add = |name: &'static str, kind, flags, entry_size, alignment, size| {
            let header =
                SectionHeader { flags: flags | SHF_ALLOC, size, ..SectionHeader::table(kind, entry_size, alignment) };
            outputs.push(Output::new(name.as_bytes(), header));
            outputs.len() - 1
        };
        let note_size = program.options.build_id.as_ref().map(|id| (BUILD_ID_OFFSET + build_id_size(id)) as u64);
        let (relocations, got) = ((needs.rebased + needs.bound) as u64, needs.got.len() as u64);
        let mut tables = Tables {
            build_id: note_size.map(|size| add(BUILD_ID_SECTION, SHT_NOTE, 0, 0, 4, size)),
            symbols: add(".dynsym", SHT_DYNSYM, 0, SYMBOL_SIZE, 8, SYMBOL_SIZE * symbols.count()),
            gnu_hash: add(".gnu.hash", SHT_GNU_HASH, 0, 0, 8, symbols.gnu_hash_size()),
            elf_hash: add(".hash", SHT_HASH, 0, 4, 4, symbols.elf_hash_size()),
            dynamic: add(".dynamic", SHT_DYNAMIC, SHF_WRITE, DYNAMIC_ENTRY_SIZE, 8, 0),
            names: add(".dynstr", SHT_STRTAB, 0, 0, 1, symbols.names.0.len() as u64),
            relocations: (relocations > 0)
                .then(|| add(".rela.dyn", SHT_RELA, 0, RELA_SIZE, 8, RELA_SIZE * relocations)),
            got: (got > 0).then(|| add(".got", SHT_PROGBITS, SHF_WRITE, 0, 8, GOT_ENTRY_SIZE * got)),
            dynamic_entries: Vec::new(),
        };
        add(layout::RELRO_PADDING, SHT_NOBITS, SHF_WRITE, 0, 1, 0);
        tables.dynamic_entries = tables.list_dynamic_entries(outputs, program, needs);
        outputs[tables.dynamic].header.size = DYNAMIC_ENTRY_SIZE * tables.dynamic_entries.len() as u64;
        tables
    }

    fn list_dynamic_entries(
        &self,
        outputs: &[Output<'_>],
        program: &Program<'_>,
        needs: &Needs<'_>,
    ) -> Vec<(DynamicTag, DynamicValue)> {
        use DynamicValue::*;
        let size_of = |id: usize| Number(outputs[id].header.size);
        let mut entries = Vec::with_capacity(12);
        entries.extend(program.options.symbolic.then_some((dt::DT_FLAGS, Number(dt::DF_SYMBOLIC.0))));
        if let Some(id) = self.relocations {
            entries.extend([
                (dt::DT_RELA, AddressOf(id)),
                (dt::DT_RELASZ, size_of(id)),
                (dt::DT_RELAENT, Number(RELA_SIZE)),
            ]);
            entries.extend((needs.rebased > 0).then_some((dt::DT_RELACOUNT, Number(needs.rebased as u64))));
        }
        entries.extend([
            (dt::DT_SYMTAB, AddressOf(self.symbols)),
            (dt::DT_SYMENT, Number(SYMBOL_SIZE)),
            (dt::DT_STRTAB, AddressOf(self.names)),
            (dt::DT_STRSZ, size_of(self.names)),
            (dt::DT_GNU_HASH, AddressOf(self.gnu_hash)),
            (dt::DT_HASH, AddressOf(self.elf_hash)),
        ]);
        for (name, address_tag, size_tag) in ARRAYS {
            if let Some(id) = outputs.iter().position(|output| output.name == name) {
                entries.extend([(address_tag, AddressOf(id)), (size_tag, size_of(id))]);
            }
        }
        for (name, tag) in [(b"_init", dt::DT_INIT), (b"_fini", dt::DT_FINI)] {
            let function =
                program.globals.iter().position(|global| *global.symbol.name == *name && global.is_defined());
            entries.extend(function.map(|index| (tag, Symbol(index))));
        }
        entries.push((dt::DT_NULL, Number(0)));
        entries
    }

    /// Sets the section indices that the tables' headers hold.
    pub fn connect(&self, outputs: &mut [Output<'_>]) {
        let links = [
            (self.symbols, self.names),
            (self.dynamic, self.names),
            (self.gnu_hash, self.symbols),
            (self.elf_hash, self.symbols),
        ];
        for (from, to) in links.into_iter().chain(self.relocations.map(|id| (id, self.symbols))) {
            outputs[from].header.link = outputs[to].index;
        }
        // Only the null symbol is local.
        outputs[self.symbols].header.info = 1;
    }
}

fn build_id_size(id: &BuildId) -> usize {
    match id {
        BuildId::Hash(size) => usize::from(*size),
        BuildId::Fixed(bytes) => bytes.len(),
    }
}

/// The note that identifies a file, given the rest of that file.
pub fn build_id_note(id: &BuildId, file: &[u8]) -> Vec<u8> {
    let data = match id {
        BuildId::Fixed(bytes) => bytes.clone(),
        &BuildId::Hash(size) => {
            let digest = xxhash_rust::xxh3::xxh3_128(file).to_le_bytes();
            let more = (0..).flat_map(|seed| xxhash_rust::xxh3::xxh3_64_with_seed(&digest, seed).to_le_bytes());
            digest.into_iter().chain(more).take(size.into()).collect()
        }
    };
    let mut note = Vec::new();
    Note { name: b"GNU", kind: NT_GNU_BUILD_ID, data: &data }.write(&mut note);
    note.truncate(BUILD_ID_OFFSET + data.len());
    note
}
