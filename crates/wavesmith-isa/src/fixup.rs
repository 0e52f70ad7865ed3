//! Fields that wait for the value of an expression.

use crate::constant::Constant;
use crate::{Error, Span, explain};

// As wide as it takes to leave a `Fixup` without padding, which would be copied piece by piece.
#[repr(u16)]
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
    /// The number from [`Value::Deferred`](crate::Value::Deferred).
    pub expression: u32,
    pub span: Span,
    constant: Constant,
}

impl Fixup {
    pub(crate) fn new(kind: FixupKind, offset: u8, expression: u32, span: Span, constant: Constant) -> Fixup {
        Fixup { kind, offset, expression, span, constant }
    }

    /// Stores a value in `field`, the bytes from `offset` on, unless it would lose its meaning there.
    /// For a branch, the value is the distance in bytes from the start of the instruction to its target.
    pub fn apply(&self, value: i64, field: &mut [u8]) -> Result<(), Error> {
        let short = self.constant.late_literal(value);
        let (bits, size) = match self.kind {
            FixupKind::Branch => (self.branch_offset(value)?.into(), 2),
            FixupKind::Literal32 => (short.map_err(|fault| explain::constant(fault, self.span.clone()))?.into(), 4),
            // As when it is known at once, a 32-bit integer is a double's high half.
            FixupKind::Literal64 if self.constant == Constant::F64 && short.is_ok() => (value << 32, 8),
            FixupKind::Literal64 => (value, 8),
        };
        field.iter_mut().zip(&bits.to_le_bytes()[..size]).for_each(|(byte, &value)| *byte = value);
        Ok(())
    }

    fn branch_offset(&self, distance: i64) -> Result<i16, Error> {
        let error = |message| Error::new(self.span.clone(), message);
        if distance % 4 != 0 {
            let message = format!("the branch target is {distance} bytes away, which is not a multiple of 4");
            return Err(error(message).strict("branch-alignment").help("put `.p2align 2` before the label"));
        }
        i16::try_from(distance / 4 - 1).map_err(|_| {
            error(format!("the branch target is {distance} bytes away, but a branch reaches from -131068 to 131072"))
                .help("branch to a nearer label, or jump through a register with `s_setpc_b64`")
        })
    }
}
