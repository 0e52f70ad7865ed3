//! Why objects do not link.

use std::fmt;

use crate::abi::relocation_name;

/// A link stops collecting errors at this many.
const ERROR_LIMIT: usize = 20;

/// The errors of a failed link: at least one, and at most 20. It displays one on each line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LinkErrors(pub Vec<LinkError>);

/// One reason why objects do not link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkError {
    /// There is no object, or only lazy ones.
    NoInput,
    /// Two objects are for different targets.
    MixedTargets {
        /// The names of the two inputs.
        inputs: [String; 2],
        /// What each is for.
        targets: [String; 2],
    },
    /// Two objects define a symbol, and neither definition is weak.
    DuplicateSymbol {
        /// Its name.
        symbol: String,
        /// The names of the two inputs.
        inputs: [String; 2],
    },
    /// A relocation cannot be applied.
    Reference {
        /// The name of the input that has it.
        input: String,
        /// The section that it applies to.
        section: String,
        /// Its offset in that section.
        offset: u64,
        /// Its `R_AMDGPU_*` type.
        kind: u32,
        /// The symbol that it refers to.
        symbol: String,
        /// What is wrong.
        problem: ReferenceProblem,
    },
    /// A section or a common symbol cannot be placed.
    Section {
        /// The name of the input that has it.
        input: String,
        /// Its name.
        section: String,
        /// What is wrong.
        problem: &'static str,
    },
    /// The output would pass this limit.
    Limit(&'static str),
}

/// Why a relocation cannot be applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceProblem {
    /// No input defines the symbol.
    Undefined,
    /// The symbol is in a section that was dropped.
    Discarded,
    /// The loader may bind the symbol elsewhere, and cannot update this field.
    Replaceable,
    /// The value depends on the load address, and the loader cannot update this field.
    NeedsLoadAddress,
    /// The reference is PC-relative and the symbol is a constant.
    RelativeToConstant,
    /// The symbol is a variable in the local data share.
    Lds,
    /// This value does not fit the field.
    Overflow(i64),
    /// A branch goes this many bytes, which is not a whole number of words.
    Misaligned(i64),
    /// The reference is to a byte that its section of merged constants does not have.
    OutsideTarget,
    /// The field is not inside its section.
    OutsideSection,
    /// The type is not one that a linker applies here.
    UnknownKind,
}

impl LinkErrors {
    pub(super) fn add(&mut self, error: impl FnOnce() -> LinkError) {
        if self.0.len() < ERROR_LIMIT {
            self.0.push(error());
        }
    }

    pub(super) fn or<T>(self, value: T) -> Result<T, LinkErrors> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl From<LinkError> for LinkErrors {
    fn from(error: LinkError) -> LinkErrors {
        LinkErrors(vec![error])
    }
}

/// A name from a file, made safe to print.
pub(super) fn printable(name: &[u8]) -> String {
    String::from_utf8_lossy(name).escape_debug().to_string()
}

impl fmt::Display for LinkErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(LinkError::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            LinkError::NoInput => f.write_str("no objects to link; an archive's members are taken only when needed"),
            LinkError::MixedTargets { inputs: [a, b], targets: [for_a, for_b] } => {
                write!(f, "cannot link objects for different targets: {a} is for {for_a}, but {b} is for {for_b}")
            }
            LinkError::DuplicateSymbol { symbol, inputs: [a, b] } => {
                write!(f, "duplicate symbol `{symbol}`: defined in {a} and in {b}")
            }
            LinkError::Reference { input, section, offset, kind, symbol, problem } => {
                write!(f, "{input}:({section}+{offset:#x}): ")?;
                let kind = relocation_name(*kind).map_or_else(|| format!("type {kind}"), str::to_owned);
                problem.explain(&kind, symbol, f)
            }
            LinkError::Section { input, section, problem } => write!(f, "{input}:({section}): {problem}"),
            LinkError::Limit(limit) => write!(f, "the linked object would pass the limit of {limit}"),
        }
    }
}

impl ReferenceProblem {
    fn explain(self, kind: &str, symbol: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undefined => write!(f, "undefined symbol `{symbol}`"),
            Self::Discarded => write!(f, "`{symbol}` is in a discarded section, such as a repeated COMDAT group"),
            Self::Replaceable => write!(
                f,
                "{kind} cannot refer to `{symbol}`, which the loader may replace; mark it `.protected` or `.hidden`, \
                 or load its address with `@gotpcrel32@lo` and `@gotpcrel32@hi`"
            ),
            Self::NeedsLoadAddress => write!(
                f,
                "{kind} needs the address of `{symbol}`, which the loader stores only in 64-bit fields of writable \
                 sections; use `@rel32@lo` and `@rel32@hi`, or `.quad` in `.data`"
            ),
            Self::RelativeToConstant => {
                write!(f, "{kind} is PC-relative, but `{symbol}` is a constant, not an address")
            }
            Self::Lds => write!(
                f,
                "`{symbol}` is an LDS variable, which only a driver that loads relocatable objects can place; \
                 use a fixed offset, or stop at the .o file"
            ),
            Self::Overflow(value) => write!(f, "{kind} to `{symbol}` is out of range: {value} does not fit the field"),
            Self::Misaligned(bytes) => write!(f, "the branch to `{symbol}` goes {bytes} bytes, not a multiple of 4"),
            Self::OutsideTarget => write!(f, "the reference to `{symbol}` is outside its section of merged constants"),
            Self::OutsideSection => write!(f, "the field of {kind} is outside the section's contents"),
            Self::UnknownKind => write!(f, "relocation {kind} to `{symbol}` is not supported here"),
        }
    }
}

impl std::error::Error for LinkErrors {}
impl std::error::Error for LinkError {}
