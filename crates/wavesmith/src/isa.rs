//! One target's instructions.

use std::str::FromStr;

use crate::{
    Diagnostic, Error, ErrorKind, Instruction, Instructions, Operand, Register, Result, Severity, Target, TargetError,
};

/// The instructions of one target. It costs nothing to make or to copy, and parses from a target ID.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa(wavesmith_isa::Isa);

impl Isa {
    /// The instructions of this target, at its wave size.
    pub fn new(target: Target) -> Isa {
        Isa(wavesmith_isa::Isa::new(target))
    }

    /// The target that it was made for.
    pub fn target(&self) -> Target {
        *self.0.target()
    }

    /// Whether the target has this instruction. With a suffix such as `_dpp`, it must have that form.
    ///
    /// ```
    /// let (cdna, rdna): (wavesmith::Isa, wavesmith::Isa) = ("gfx942".parse()?, "gfx1100".parse()?);
    /// assert!(cdna.has("v_mfma_f32_16x16x16_f16") && !rdna.has("v_mfma_f32_16x16x16_f16"));
    /// assert!(cdna.has("v_add_f32_sdwa") && !rdna.has("v_add_f32_sdwa"));
    /// # Ok::<(), wavesmith::Error>(())
    /// ```
    pub fn has(&self, mnemonic: &str) -> bool {
        self.0.mnemonic(mnemonic.as_bytes()).is_some_and(|mnemonic| mnemonic.has_form())
    }

    /// Every mnemonic that the target has, older spellings too, without suffixes and in alphabetical order.
    pub fn mnemonics(&self) -> impl Iterator<Item = &'static str> {
        self.0.mnemonics()
    }

    /// Decodes machine code whose first byte is at `address`.
    ///
    /// ```
    /// use wavesmith::{Isa, Role};
    ///
    /// let add = "gfx942".parse::<Isa>()?.decode(&[0x01, 0x02, 0x00, 0x80], 0).next().unwrap()?;
    /// assert_eq!(add.to_string(), "s_add_u32 s0, s1, s2");
    /// let written: Vec<_> = add.operands().filter(|it| it.role == Role::Write).map(|it| it.field).collect();
    /// assert_eq!(written, ["sdst", "scc"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn decode<'a>(&self, code: &'a [u8], address: u64) -> Instructions<'a> {
        Instructions::new(self.0, code, address)
    }

    /// Starts an instruction. A suffix such as `_e64` picks a form; without one, the shortest that fits is taken.
    ///
    /// ```
    /// use wavesmith::{Bank, Isa, Register};
    ///
    /// let isa: Isa = "gfx942".parse()?;
    /// let v = |number| Register::new(Bank::Vector, number, 1);
    /// let add = isa.build("v_add_f32").operand(v(0)).operand(v(1)).operand(0.5).modifier("clamp", 1).finish()?;
    /// assert_eq!(add.to_string(), "v_add_f32_e64 v0, v1, 0.5 clamp");
    /// assert_eq!(add.words(), [0xd101_8000, 0x0001_e101]);
    /// # Ok::<(), wavesmith::Error>(())
    /// ```
    pub fn build(&self, mnemonic: &str) -> Builder {
        Builder { isa: self.0, builder: self.0.build(mnemonic) }
    }
}

impl FromStr for Isa {
    type Err = TargetError;

    fn from_str(target_id: &str) -> Result<Isa, TargetError> {
        target_id.parse().map(Isa::new)
    }
}

/// An instruction being put together by [`Isa::build`]. The first fault is kept for [`Builder::finish`] to report.
#[must_use]
pub struct Builder {
    isa: wavesmith_isa::Isa,
    builder: wavesmith_isa::Builder,
}

impl Builder {
    /// Adds the next operand: a [`Register`], an `i64`, an `f64` or an [`Operand`]. One with a syntax of its own, such
    /// as `hwreg(...)`, is its packed integer; a branch takes its distance in words from the next instruction.
    pub fn operand(self, operand: impl Into<Operand>) -> Builder {
        Builder { builder: self.builder.operand(operand), ..self }
    }

    /// Adds an image's address as a list of registers.
    pub fn address(self, registers: &[Register]) -> Builder {
        Builder { builder: self.builder.address(registers), ..self }
    }

    /// Adds a modifier, with the name and the value that [`Instruction::modifiers`] gives. A flag's value is 1.
    pub fn modifier(self, name: &str, value: i64) -> Builder {
        Builder { builder: self.builder.modifier(name, value), ..self }
    }

    /// Starts the second half of a dual instruction.
    pub fn paired_with(self, mnemonic: &str) -> Builder {
        Builder { builder: self.builder.paired_with(mnemonic), ..self }
    }

    /// Encodes the instruction, under the same rules as text.
    pub fn finish(self) -> Result<Instruction> {
        self.builder.finish().map(|encoding| Instruction::built(self.isa, encoding)).map_err(|error| {
            let wavesmith_isa::ErrorDetails { message, rule, help, .. } = error.into_details();
            let mut diagnostic = Diagnostic::new(Severity::Error, message);
            (diagnostic.rule, diagnostic.help) = (rule, help);
            Error::new(ErrorKind::Source, vec![diagnostic], Vec::new())
        })
    }
}
