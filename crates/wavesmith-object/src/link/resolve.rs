//! Choosing the files and COMDAT groups that take part, and one definition for each symbol.

use hashbrown::{HashMap, HashSet};

use super::error::printable;
use super::program::{File, Global, GlobalIndex, Home, InputSection, Program, symbol_name};
use super::tables::BUILD_ID_SECTION;
use super::{Input, LinkError, LinkErrors, LinkOptions, Strip};
use crate::abi::*;
use crate::{Section, Symbol, SymbolPlace};

/// Notes to the linker, which do not reach its output.
const DROPPED_SECTIONS: [&[u8]; 2] = [b".note.GNU-stack", b".note.gnu.property"];

pub fn resolve<'a>(inputs: &'a [Input<'a>], options: &'a LinkOptions) -> Result<Program<'a>, LinkErrors> {
    let eager = inputs.iter().filter(|input| !input.lazy).map(|input| input.object);
    let global_count = eager.clone().flat_map(|object| &object.symbols).filter(|symbol| is_global(symbol)).count();
    let program = Program {
        options,
        files: inputs.iter().map(|input| File { input, sections: 0..0, globals: Vec::new() }).collect(),
        loaded: Vec::with_capacity(inputs.len()),
        sections: Vec::with_capacity(eager.map(|object| object.sections.len()).sum()),
        globals: Vec::with_capacity(global_count),
    };
    let mut resolver = Resolver {
        program,
        by_name: HashMap::with_capacity(global_count),
        offers: HashMap::new(),
        groups: HashSet::new(),
        is_loaded: vec![false; inputs.len()],
        errors: LinkErrors::default(),
    };
    for (file, input) in inputs.iter().enumerate() {
        if !input.lazy || resolver.offer(file) {
            resolver.load(file);
        }
    }
    resolver.errors.or(resolver.program)
}

fn is_global(symbol: &Symbol<'_>) -> bool {
    symbol.binding != STB_LOCAL
}

struct Resolver<'a> {
    program: Program<'a>,
    by_name: HashMap<&'a [u8], GlobalIndex>,
    /// The first lazy file that defines each symbol.
    offers: HashMap<GlobalIndex, usize>,
    groups: HashSet<&'a [u8]>,
    is_loaded: Vec<bool>,
    errors: LinkErrors,
}

impl<'a> Resolver<'a> {
    fn mention(&mut self, file: usize, symbol: &'a Symbol<'a>) -> GlobalIndex {
        let globals = &mut self.program.globals;
        *self.by_name.entry(&symbol.name).or_insert_with(|| {
            let (home, binding, visibility) = (Home::Undefined, STB_WEAK, STV_DEFAULT);
            globals.push(Global { symbol, file, home, binding, visibility, used: false, dynamic_index: 0 });
            globals.len() as GlobalIndex - 1
        })
    }

    /// Notes what a lazy file defines, and tells whether any of it is needed already.
    fn offer(&mut self, file: usize) -> bool {
        let symbols = self.program.files[file].input.object.symbols.iter();
        symbols.filter(|symbol| is_global(symbol) && symbol.place != SymbolPlace::Undefined).any(|symbol| {
            let index = self.mention(file, symbol);
            self.offers.entry(index).or_insert(file);
            self.is_needed(index)
        })
    }

    fn is_needed(&self, index: GlobalIndex) -> bool {
        let global = &self.program.globals[index as usize];
        global.home == Home::Undefined && global.binding != STB_WEAK
    }

    /// Loads a file and, depth first, the lazy files that it needs.
    fn load(&mut self, file: usize) {
        self.add_definitions(file);
        let mut unfinished = vec![(file, 0)];
        while let Some((file, next)) = unfinished.last_mut() {
            let (file, id) = (*file, std::mem::replace(next, *next + 1));
            let Some(symbol) = self.program.files[file].input.object.symbols.get(id) else {
                unfinished.pop();
                continue;
            };
            if symbol.place == SymbolPlace::Undefined
                && let Some(index) = self.program.files[file].globals[id]
                && let Some(provider) = self.add_reference(index, symbol)
            {
                self.add_definitions(provider);
                unfinished.push((provider, 0));
            }
        }
    }

    /// Gives the lazy file that this reference calls for.
    fn add_reference(&mut self, index: GlobalIndex, symbol: &Symbol<'_>) -> Option<usize> {
        let global = &mut self.program.globals[index as usize];
        if !global.is_defined() && symbol.binding != STB_WEAK {
            global.binding = symbol.binding;
        }
        self.offers.get(&index).copied().filter(|&provider| self.is_needed(index) && !self.is_loaded[provider])
    }

    fn add_definitions(&mut self, file: usize) {
        self.is_loaded[file] = true;
        self.program.loaded.push(file);
        self.add_sections(file);
        let symbols = self.program.files[file].input.object.symbols.iter();
        let globals = symbols.map(|symbol| is_global(symbol).then(|| self.add_symbol(file, symbol))).collect();
        self.program.files[file].globals = globals;
    }

    fn add_sections(&mut self, file: usize) {
        let Program { files, sections, options, .. } = &mut self.program;
        let (object, first) = (files[file].input.object, sections.len());
        sections.extend(object.sections.iter().map(|section| {
            let live = !is_dropped(section, options, files.len());
            InputSection { file, section, live, output: 0, offset: 0, pieces: Vec::new() }
        }));
        files[file].sections = first..sections.len();
        for group in object.groups.iter().filter(|group| group.comdat) {
            if !self.groups.insert(symbol_name(object, &object.symbols[group.signature as usize])) {
                group.members.iter().for_each(|&id| sections[first + id as usize].live = false);
            }
        }
        for (id, section) in object.sections.iter().enumerate() {
            if section.linked_to.is_some_and(|other| !sections[first + other as usize].live) {
                sections[first + id].live = false;
            }
        }
    }

    fn add_symbol(&mut self, file: usize, symbol: &'a Symbol<'a>) -> GlobalIndex {
        let index = self.mention(file, symbol);
        let home = self.program.stated_home(file, symbol);
        let global = &mut self.program.globals[index as usize];
        global.restrict_visibility(symbol.visibility);
        if !std::mem::replace(&mut global.used, true) {
            (global.symbol, global.file) = (symbol, file);
        }
        let (ours, theirs) = (strength(global.home, global.binding), strength(home, symbol.binding));
        match (global.home, home) {
            (Home::Common(a), Home::Common(b)) => {
                global.home = Home::Common(a.max(b));
                if symbol.size > global.symbol.size {
                    (global.symbol, global.file) = (symbol, file);
                }
            }
            _ if theirs > ours => {
                (global.symbol, global.file, global.home, global.binding) = (symbol, file, home, symbol.binding);
            }
            (Home::Absolute(a), Home::Absolute(b)) | (Home::Lds(a), Home::Lds(b)) if a == b => {}
            _ if theirs == Strength::Strong && !self.program.options.allow_multiple_definitions => {
                let inputs = [global.file, file].map(|file| self.program.files[file].input.name);
                let error = || LinkError::DuplicateSymbol {
                    symbol: printable(&symbol.name),
                    inputs: inputs.map(str::to_owned),
                };
                self.errors.add(error);
            }
            _ => {}
        }
        index
    }
}

/// Of two symbols with one name, the stronger wins, or else the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Reference,
    Discarded,
    Weak,
    Common,
    Strong,
}

fn strength(home: Home<'_>, binding: u8) -> Strength {
    match home {
        Home::Undefined => Strength::Reference,
        Home::Discarded => Strength::Discarded,
        Home::Common(_) => Strength::Common,
        _ if binding == STB_GLOBAL => Strength::Strong,
        _ => Strength::Weak,
    }
}

fn is_dropped(section: &Section<'_>, options: &LinkOptions, file_count: usize) -> bool {
    let keeps_build_id = file_count == 1 && options.build_id.is_none() && !options.drop_build_id;
    let is_debug = section.flags & SHF_ALLOC == 0 && section.name.starts_with(b".debug");
    section.flags & SHF_EXCLUDE != 0
        || DROPPED_SECTIONS.contains(&&*section.name)
        || *section.name == *BUILD_ID_SECTION.as_bytes() && !keeps_build_id
        || is_debug && options.strip >= Strip::Debug
}
