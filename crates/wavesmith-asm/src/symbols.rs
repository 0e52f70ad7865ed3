//! The symbol table, and the ways a symbol gets its value.

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use foldhash::HashMap;
use wavesmith_isa::{Error, Span, Value, predefined_constant};
use wavesmith_object::SymbolPlace;
use wavesmith_object::abi::{STT_NOTYPE, STV_DEFAULT};

use crate::assembler::Assembler;
use crate::names::NameTable;
use crate::section::Position;
use crate::syntax::show;
use crate::{Location, Result, amdgpu};

/// Counted from 1, so that an `Option` of it takes no more room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(NonZeroU32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Undefined,
    Label(Position),
    /// From `.set` or `=`. A deferred value is a [`Node::Variable`](crate::expression::Node::Variable).
    Variable(Value),
    /// Room that the linker or the loader finds: a common or an LDS symbol.
    Allocated {
        place: SymbolPlace,
        alignment: u64,
    },
}

#[derive(Clone, Debug)]
pub struct Symbol {
    name: (u32, u32),
    pub definition: Definition,
    /// A variable's first value, which is what uses before its definition get.
    pub first_value: Option<Value>,
    /// Where it was defined, unless it is a constant.
    pub location: Option<Location>,
    /// An `STB_*` value. Without one, it is local if defined and global if not.
    pub binding: Option<u8>,
    /// An `STT_*` value.
    pub kind: u8,
    /// An `STV_*` value.
    pub visibility: u8,
    pub size: Option<Value>,
    /// Whether the object lists it even if no relocation needs it.
    pub listed: bool,
    /// Whether `.set` must leave it alone.
    pub fixed: bool,
    pub weak_if_undefined: bool,
    /// Whether a function has the same name, which a `(` after it would call.
    pub names_function: bool,
}

/// The two labels of one number that `1b` and `1f` mean.
#[derive(Clone, Copy, Default)]
struct NumberedLabels {
    previous: Option<SymbolId>,
    next: Option<SymbolId>,
}

pub struct Symbols {
    symbols: Vec<Symbol>,
    names: Vec<u8>,
    by_name: NameTable<SymbolId>,
    numbered: HashMap<i64, NumberedLabels>,
}

impl Symbols {
    /// With room for a small kernel, whose time would otherwise go to growing.
    pub fn new() -> Symbols {
        const COUNT: usize = 56;
        let (symbols, names) = (Vec::with_capacity(COUNT), Vec::with_capacity(16 * COUNT));
        Symbols { symbols, names, by_name: NameTable::with_capacity(COUNT), numbered: HashMap::default() }
    }

    pub fn len(&self) -> usize {
        self.symbols.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.symbols.len()).map(SymbolId::at)
    }

    #[inline]
    pub fn name(&self, id: SymbolId) -> &[u8] {
        self[id].name_in(&self.names)
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        self.find_at_start(name, name.len())
    }

    /// The symbol whose name is the first `length` bytes of `text`. With text after it, a name is found sooner.
    #[inline(always)]
    pub fn find_at_start(&self, text: &[u8], length: usize) -> Option<SymbolId> {
        self.by_name.find(text, length, |id| self.name(id))
    }

    /// The symbol of this name, made if it is new.
    #[inline(never)]
    pub fn intern(&mut self, name: &[u8]) -> SymbolId {
        self.find(name).unwrap_or_else(|| self.insert(name))
    }

    #[inline(never)]
    fn insert(&mut self, name: &[u8]) -> SymbolId {
        let id = self.unnamed(name);
        match predefined_constant(name) {
            Some(value) => self[id].set(Value::Constant(value)),
            None => self[id].listed = !is_temporary(name),
        }
        self[id].names_function = amdgpu::Function::named(name).is_some();
        self.by_name.insert(name, id);
        id
    }

    /// A new symbol that source cannot name. Messages call it `description`.
    pub fn unnamed(&mut self, description: &[u8]) -> SymbolId {
        let start = self.names.len() as u32;
        self.names.extend_from_slice(description);
        self.symbols.push(Symbol {
            name: (start, self.names.len() as u32),
            definition: Definition::Undefined,
            first_value: None,
            location: None,
            binding: None,
            kind: STT_NOTYPE,
            visibility: STV_DEFAULT,
            size: None,
            listed: false,
            fixed: false,
            weak_if_undefined: false,
            names_function: false,
        });
        SymbolId::at(self.symbols.len() - 1)
    }

    /// The label that `1b` means.
    pub fn previous_numbered(&self, number: i64) -> Option<SymbolId> {
        self.numbered.get(&number)?.previous
    }

    /// The label that `1f` means.
    pub fn next_numbered(&mut self, number: i64) -> SymbolId {
        let next = self.numbered.get(&number).and_then(|labels| labels.next);
        let next = next.unwrap_or_else(|| self.unnamed(format!("{number}f").as_bytes()));
        self.numbered.entry(number).or_default().next = Some(next);
        next
    }

    /// The label that `1:` defines.
    pub fn pass_numbered(&mut self, number: i64) -> SymbolId {
        let label = self.next_numbered(number);
        self.numbered.insert(number, NumberedLabels { previous: Some(label), next: None });
        label
    }

    /// Sets a built-in constant. The object lists it only if the source sets it too.
    pub fn predefine(&mut self, name: &[u8], value: i64) -> SymbolId {
        let id = self.intern(name);
        self[id].listed = false;
        self[id].set(Value::Constant(value));
        id
    }
}

/// Whether a name is one that objects leave out.
pub fn is_temporary(name: &[u8]) -> bool {
    name.starts_with(b".L")
}

impl SymbolId {
    fn at(index: usize) -> SymbolId {
        SymbolId(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl Symbol {
    #[inline]
    fn name_in<'a>(&self, names: &'a [u8]) -> &'a [u8] {
        &names[self.name.0 as usize..self.name.1 as usize]
    }

    pub fn is_defined(&self) -> bool {
        self.definition != Definition::Undefined
    }

    pub fn position(&self) -> Option<Position> {
        match self.definition {
            Definition::Label(position) => Some(position),
            _ => None,
        }
    }

    #[inline]
    pub fn set(&mut self, value: Value) {
        self.definition = Definition::Variable(value);
        self.first_value.get_or_insert(value);
    }
}

impl Index<SymbolId> for Symbols {
    type Output = Symbol;

    #[inline]
    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.index()]
    }
}

impl IndexMut<SymbolId> for Symbols {
    #[inline]
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id.index()]
    }
}

impl Assembler<'_> {
    /// Gives an undefined symbol its definition. Reports it if it has one.
    pub fn define(&mut self, id: SymbolId, definition: Definition, span: Span) {
        if self.symbols[id].is_defined() {
            return self.report_redefinition(id, span);
        }
        self.symbols[id].location = Some(self.locate(span));
        self.symbols[id].definition = definition;
    }

    /// A new label at the current position, which source cannot name.
    pub fn temporary_label(&mut self) -> SymbolId {
        let id = self.symbols.unnamed(b".");
        self.symbols[id].definition = Definition::Label(self.position());
        id
    }

    /// Sets a variable, whose name is at `span`.
    #[inline]
    pub fn assign(&mut self, name: &[u8], value: Value, span: Span) -> Result {
        if name == b"." {
            return self.advance_to(value, 0, span);
        }
        let id = self.symbols.intern(name);
        let symbol = &mut self.symbols[id];
        if symbol.fixed || !matches!(symbol.definition, Definition::Undefined | Definition::Variable(_)) {
            self.report_redefinition(id, span);
            return Ok(());
        }
        symbol.listed = !is_temporary(name);
        if name.starts_with(b".amdgcn") {
            amdgpu::forget_registers(self);
        }
        let value = match value {
            Value::Constant(_) => value,
            Value::Deferred(value) => {
                self.symbols[id].location = Some(self.locate(span));
                self.expressions.variable(id, value)
            }
        };
        self.symbols[id].set(value);
        Ok(())
    }

    #[cold]
    pub fn report_redefinition(&mut self, id: SymbolId, span: Span) {
        let location = self.locate(span.clone());
        let mut error = Error::new(span, format!("`{}` is already defined", show(self.symbols.name(id))));
        let earlier = self.symbols[id].location;
        if earlier.is_some_and(|earlier| earlier.start == location.start) {
            error = error.help("this line is assembled more than once; use a numbered label such as `1:`, or `\\@`");
        }
        let earlier = earlier.filter(|earlier| earlier.start != location.start);
        self.report_with_labels(
            location,
            error,
            earlier.map(|at| (at, "first defined here".into())).into_iter().collect(),
        );
    }
}
