//! The crate's interface, with an empty instruction table behind it.
#![allow(unused_variables, dead_code)]

use wavesmith_target::Target;

use crate::{Cursor, DecodedOperand, Error, Span, Text};

/// The instructions of one target. It is cheap to make and to copy.
#[derive(Clone, Copy, Debug)]
pub struct Isa {
    target: Target,
}

/// An instruction name that the target has.
#[derive(Clone, Copy, Debug)]
pub struct Mnemonic(u16);

/// The value of an expression in an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Constant(i64),
    /// Not known yet. The number is the caller's own, and comes back in a [`Fixup`].
    Deferred(u32),
}

/// How much text an expression may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// One term with its unary operators, so that the `|` that closes `|x|` is left alone.
    Term,
}

/// Parses the expressions inside operands: the assembler's side of [`Isa::parse`].
pub trait Expressions {
    /// Skips space, and takes an expression. It stops before anything that cannot continue one.
    fn parse(&mut self, cursor: &mut Cursor<'_>, extent: Extent) -> Result<Value, Error>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixupKind {
    Literal32,
    Literal64,
    /// A 16-bit count of words from the end of the instruction.
    Branch,
}

/// A field that waits for the value of an expression.
#[derive(Clone, Debug)]
pub struct Fixup {
    pub kind: FixupKind,
    /// Bytes from the start of the instruction.
    pub offset: u8,
    /// The number from [`Value::Deferred`].
    pub expression: u32,
    pub span: Span,
}

impl Fixup {
    /// Stores a value in `field`, the bytes from `offset` on, unless it would lose its meaning there.
    /// For a branch, the value is the distance in bytes from the start of the instruction to its target.
    pub fn apply(&self, value: i64, field: &mut [u8]) -> Result<(), Error> {
        Err(Error::new(self.span.clone(), "no instruction has this field"))
    }
}

/// For each bank, one more than the highest register that is named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterUsage {
    pub vgprs: u16,
    pub agprs: u16,
    pub sgprs: u16,
}

/// An instruction from source.
#[derive(Clone, Debug)]
pub struct Parsed {
    pub instruction: Instruction,
    pub fixup: Option<Fixup>,
    pub usage: RegisterUsage,
}

/// Bytes that start no instruction of the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Undecodable {
    /// How many bytes an instruction of this format takes, with its literal; 4 if the format is unknown too.
    /// It exceeds the input where that is cut short.
    pub size: usize,
}

/// The kind of an instruction, which is the same across generations and across its forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    ScalarAlu,
    /// The SOPP format: branches, waits, messages.
    Control,
    ScalarMemory,
    VectorAlu,
    /// MFMA, SMFMAC, WMMA and SWMMAC.
    Matrix,
    /// VOPD.
    Dual,
    Interpolation,
    LdsDirect,
    DataShare,
    Buffer,
    Image,
    Flat,
    Global,
    Scratch,
    Export,
}

/// Where execution goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    Next,
    Branch,
    ConditionalBranch,
    /// To a branch target or through a register, and later back.
    Call,
    /// Through a register; a function returns this way.
    IndirectJump,
    End,
}

/// An instruction: its words, and which form they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    words: [u32; 6],
    length: u8,
}

impl Instruction {
    /// The words, with the literal if there is one.
    pub fn words(&self) -> &[u32] {
        &self.words[..self.length.into()]
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        4 * usize::from(self.length)
    }

    /// Appends the instruction's bytes.
    pub fn append_to(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.words().iter().flat_map(|word| word.to_le_bytes()));
    }

    /// The mnemonic without a suffix such as `_e64`.
    pub fn name(&self) -> &'static str {
        ""
    }

    /// The mnemonic as printed.
    pub fn mnemonic(&self) -> &'static str {
        ""
    }

    /// The name of the format in AMD's guides, such as `VOP3` or `VOP2_DPP16`.
    pub fn format(&self) -> &'static str {
        ""
    }

    pub fn family(&self) -> Family {
        Family::Control
    }

    pub fn flow(&self) -> Flow {
        Flow::Next
    }

    /// The distance in bytes from the start of a branch or call to its target.
    pub fn branch_distance(&self) -> Option<i64> {
        None
    }

    /// The literal's offset in bytes and its bits. It runs to the end of the instruction.
    pub fn literal(&self) -> Option<(usize, u64)> {
        None
    }

    /// Each modifier that the form has, with its value, written or not.
    pub fn modifiers(&self) -> impl Iterator<Item = (&'static str, i64)> {
        std::iter::empty()
    }
}

impl Isa {
    pub fn new(target: Target) -> Isa {
        Isa { target }
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Looks up a name in either case, with or without a suffix such as `_e64`.
    pub fn mnemonic(&self, name: &[u8]) -> Option<Mnemonic> {
        None
    }

    /// Says why [`Isa::mnemonic`] found nothing: which processors have the name, or the nearest spelling.
    pub fn unknown_mnemonic(&self, name: &[u8], span: Span) -> Error {
        Error::new(span, "unknown instruction")
    }

    /// Parses the operands after a mnemonic that started at `start`, up to the end of the statement.
    pub fn parse(
        &self,
        mnemonic: Mnemonic,
        start: usize,
        cursor: &mut Cursor<'_>,
        expressions: &mut impl Expressions,
    ) -> Result<Parsed, Error> {
        Err(Error::new(start..start, "unknown instruction"))
    }

    /// The DWARF number of the register at the cursor, if one is there.
    pub fn parse_dwarf_register(&self, cursor: &mut Cursor<'_>) -> Option<u32> {
        None
    }

    /// The instruction at the start of `bytes`.
    pub fn decode(&self, bytes: &[u8]) -> Result<Instruction, Undecodable> {
        Err(Undecodable { size: 4 })
    }

    /// The operands in written order, then the implicit ones. `vgpr_msb` is the state that
    /// [`Isa::vgpr_msb_after`] tracks, 0 at the start of a function.
    pub fn operands(&self, instruction: &Instruction, vgpr_msb: u8) -> impl Iterator<Item = DecodedOperand> {
        std::iter::empty()
    }

    /// The high register bits that gfx1250 applies after this instruction, given those before it.
    pub fn vgpr_msb_after(&self, instruction: &Instruction, vgpr_msb: u8) -> u8 {
        vgpr_msb
    }
}

/// Prints instructions in order, as `s_set_vgpr_msb` changes how later ones read.
#[derive(Clone, Debug)]
pub struct Printer {
    isa: Isa,
}

impl Printer {
    pub fn new(isa: Isa) -> Printer {
        Printer { isa }
    }

    /// Appends the text that LLVM prints, with no indent or line break.
    pub fn print(&mut self, instruction: &Instruction, text: &mut Text) {}

    /// Like [`Printer::print`], with `symbol` in place of the branch offset or the literal.
    pub fn print_symbolic(&mut self, instruction: &Instruction, symbol: &[u8], text: &mut Text) {}

    /// Appends text for editing, and tells whether assembling it gives the same bits back.
    /// `symbol`, if given, stands for the branch offset or the literal.
    pub fn print_source(&mut self, instruction: &Instruction, symbol: Option<&[u8]>, text: &mut Text) -> bool {
        false
    }
}
