//! Instructions from values instead of text.

use crate::statement::{Modifier, Spelt, Statement};
use crate::tables::modifier_named;
use crate::{Error, Instruction, Isa, Operand, OperandValue, Parsed, Register, explain};

/// An instruction being put together. The first fault is kept, and [`Builder::finish`] reports it.
#[must_use]
pub struct Builder {
    isa: Isa,
    statement: Result<Statement, Error>,
}

impl Isa {
    /// Starts an instruction. A suffix such as `_e64` picks a form; without one, the shortest that fits is taken.
    pub fn build(&self, mnemonic: &str) -> Builder {
        let found = self.mnemonic(mnemonic.as_bytes()).ok_or_else(|| self.unknown_mnemonic(mnemonic.as_bytes(), 0..0));
        Builder { isa: *self, statement: found.map(|mnemonic| Statement::new(mnemonic, 0..0)) }
    }
}

impl Builder {
    fn then(mut self, step: impl FnOnce(&Isa, &mut Statement) -> Result<(), Error>) -> Builder {
        if let Ok(statement) = &mut self.statement
            && let Err(error) = step(&self.isa, statement)
        {
            self.statement = Err(error);
        }
        self
    }

    /// Adds the next operand. One with a syntax of its own, such as `hwreg(...)`, is its packed integer.
    pub fn operand(self, operand: impl Into<Operand>) -> Builder {
        let operand = operand.into();
        self.then(|isa, statement| {
            if let Some(register) = operand.register() {
                isa.check_register(&register, || 0..0)?;
            }
            statement.add_operand(isa.variant.registers, &operand, 0..0).map(drop)
        })
    }

    /// Adds an image's address as a list of registers.
    pub fn address(self, registers: &[Register]) -> Builder {
        registers.iter().fold(self, |builder, &register| builder.operand(register)).then(|_, statement| {
            statement.listed = registers.len() as u8;
            Ok(())
        })
    }

    /// Adds a modifier, with the name and the value that [`Instruction::modifiers`] gives. A flag's value is 1.
    pub fn modifier(self, name: &str, value: i64) -> Builder {
        self.then(|_, statement| {
            let notation =
                modifier_named(name.as_bytes()).ok_or_else(|| explain::unknown_modifier(name.as_bytes(), 0..0))?;
            statement.add_modifier(Modifier { notation, value, spelling: Spelt::Plainly, span: 0..0 })
        })
    }

    /// Starts the second half of a dual instruction.
    pub fn paired_with(self, mnemonic: &str) -> Builder {
        self.then(|_, statement| statement.add_partner(mnemonic.as_bytes(), 0..0))
    }

    /// Encodes the instruction, under the same rules as text.
    pub fn finish(self) -> Result<Instruction, Error> {
        let mut parsed = Parsed::default();
        self.isa.encode(&self.statement?, &mut parsed)?;
        match parsed.fixup {
            None => Ok(parsed.instruction),
            Some(_) => Err(Error::new(0..0, "an operand has no value yet")),
        }
    }
}

impl From<OperandValue> for Operand {
    fn from(value: OperandValue) -> Operand {
        Operand::new(value)
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Operand {
        Operand::new(OperandValue::Register(register))
    }
}

impl From<i64> for Operand {
    fn from(value: i64) -> Operand {
        Operand::new(OperandValue::Integer(value))
    }
}

impl From<f64> for Operand {
    fn from(value: f64) -> Operand {
        Operand::new(OperandValue::Float(value))
    }
}
