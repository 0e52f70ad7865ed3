//! Why a statement fits none of its mnemonic's forms: the fault in the form that came closest.

use wavesmith_target::{Generation, Target, WaveSize};

use super::{joined, out_of_range, processors_with};
use crate::constant::ConstantFault;
use crate::isa::SUFFIXES;
use crate::notation::{Syntax, describe, range};
use crate::slot::{Accepts, OperandSlot, Switch};
use crate::statement::{Argument, Fault, Mismatch, Modifier, Statement};
use crate::tables::{Form, Layout, NOTATIONS, NotationId, OP_SEL, Sign, TH};
use crate::{Bank, Error, Isa, OperandValue, Role, Span, Storage};

#[cold]
pub fn mismatch(isa: &Isa, statement: &Statement) -> Error {
    let attempts = statement.mnemonic.forms().map(|form| (attempt(isa, statement, form), form));
    // Of forms that come equally close, the last is the most general.
    let Some(((_, mismatch), form)) = attempts.max_by_key(|&((closeness, _), _)| closeness) else {
        return missing_form(statement);
    };
    let case = Case { isa, statement, layout: form.layout(), name: statement.mnemonic.printed_name() };
    match mismatch {
        Mismatch::Partner => {
            Error::new(statement.span.clone(), format!("`{}` needs `::` and a second half", case.name))
        }
        Mismatch::Count => case.count(),
        // LLVM also drops any modifier that follows so many operands.
        Mismatch::Keys if statement.listed >= 12 || statement.keys & case.layout.keys.dropped != 0 => {
            case.keys().strict("dropped-modifier")
        }
        Mismatch::Keys => case.keys(),
        Mismatch::FixedBits => case.returning(),
        Mismatch::Modifier(index, fault) => case.modifier(&statement.modifiers[usize::from(index)], fault),
        Mismatch::Operand(index, slot, fault) => {
            let slot = &case.layout.operands()[usize::from(slot)];
            let error = case.operand(&statement.arguments[usize::from(index)], slot, fault);
            match case.hidden_by_llvm(slot, fault) {
                Some(rule) => error.strict(rule),
                None => error,
            }
        }
    }
}

/// The fault in one form, after a measure of how close it came.
fn attempt(isa: &Isa, statement: &Statement, form: Form) -> ((u8, i32, u8), Mismatch) {
    let layout = form.layout();
    let mismatch = isa.attempt(statement, form).err().unwrap_or(Mismatch::Count);
    let closeness = match mismatch {
        Mismatch::Partner => (0, 0, 0),
        Mismatch::Count => (1, -(usize::from(layout.operands.1).abs_diff(statement.arguments.len()) as i32), 0),
        Mismatch::Keys => {
            let unmet = (statement.keys & !layout.keys.accepted | layout.keys.required & !statement.keys).count_ones();
            (2, -(unmet as i32), isa.fits_operands(statement, form).into())
        }
        Mismatch::Modifier(index, _) => (3, index.into(), 0),
        Mismatch::Operand(_, _, Fault::Constant(ConstantFault::MisplacedLiteral | ConstantFault::Extended { .. })) => {
            (5, 1, 0)
        }
        Mismatch::Operand(_, _, Fault::Constant(ConstantFault::NoLiteral64 | ConstantFault::ForcedLiteral)) => {
            (5, 0, 0)
        }
        Mismatch::Operand(index, _, fault) => (4, index.into(), specificity(fault)),
        Mismatch::FixedBits => (5, 0, 0),
    };
    (closeness, mismatch)
}

fn specificity(fault: Fault) -> u8 {
    match fault {
        Fault::Class => 0,
        Fault::SourceModifier(_) | Fault::AddressList { .. } => 1,
        Fault::Constant(ConstantFault::NeedsLiteral | ConstantFault::CannotFold) | Fault::HalfOutOfReach => 2,
        Fault::Size { .. } | Fault::NoHalves | Fault::NotYetKnown => 3,
        _ => 4,
    }
}

fn missing_form(statement: &Statement) -> Error {
    let has = |spelling| statement.mnemonic.all_forms().any(|form| form.layout().behaviour.spelling == spelling);
    let asked = SUFFIXES
        .iter()
        .find(|(_, spelling)| Some(*spelling) == statement.mnemonic.suffix)
        .map_or("", |suffix| suffix.0);
    let present: Vec<_> =
        SUFFIXES.iter().filter(|(_, spelling)| has(*spelling)).map(|(suffix, _)| format!("`{suffix}`")).collect();
    let name = statement.mnemonic.printed_name();
    Error::new(statement.span.clone(), format!("`{name}` has no `{asked}` form here, only {}", joined(&present, "and")))
}

pub fn constant(fault: ConstantFault, span: Span) -> Error {
    let error = |message: &str| Error::new(span.clone(), message);
    match fault {
        ConstantFault::NeedsLiteral => error("this operand has no room for a literal")
            .help("the inline constants are -16 to 64, ±0.5, ±1.0, ±2.0 and ±4.0; put any other in a register"),
        ConstantFault::ForcedLiteral => error("`lit` asks for a literal, and this operand has no room for one")
            .strict("literal-width")
            .help("write the number alone"),
        ConstantFault::NotPlain => {
            error("this operand takes only -16 to 64, ±0.5, ±1.0, ±2.0 and ±4.0, written that way")
                .strict("operand-kind")
                .help("write the number instead of its bits, or put it in a register")
        }
        ConstantFault::TooWide { bits } => {
            let (min, max) = (-1i64 << (bits - 1), (1i64 << bits) - 1);
            error(&format!("this value does not fit in {bits} bits: the range is from {min} to {max}"))
                .strict("field-overflow")
        }
        ConstantFault::FloatOutOfRange => {
            error("this float is too large or too small for the operand's type").strict("float-range")
        }
        ConstantFault::FloatForInteger => error("expected an integer, found a float")
            .strict("float-for-integer")
            .help("write the bits that are meant as an integer"),
        ConstantFault::Extended { literal, signed } => {
            let value = if signed { i64::from(literal as i32) } else { literal.into() };
            error(&format!("the hardware extends this 32-bit literal to {value:#018x}, which is not the value written"))
                .strict("literal-extension")
                .help(format!("if that is meant, write `{value}`; if not, build the value in a register pair"))
        }
        ConstantFault::Inexact => {
            error("a literal holds only the high 32 bits of a double, so this value would not be exact")
                .strict("inexact-double")
                .help("write the high 32 bits as an integer, or build the value in a register pair")
        }
        ConstantFault::NoLiteral64 => {
            error("a 64-bit literal cannot follow this form, and `lit` or `lit64` asks for one")
                .strict("literal-width")
                .help("write the number alone, or put it in a register pair")
        }
        ConstantFault::MisplacedLiteral => {
            error("in a 64-bit operand, `lit` gives the low 32 bits of a 64-bit literal")
                .strict("literal-width")
                .help("write `lit64(...)`")
        }
        ConstantFault::CannotFold => error("`neg` and `abs` do not apply to the bits of a double; write it as a float"),
    }
}

struct Case<'a> {
    isa: &'a Isa,
    statement: &'a Statement,
    layout: &'static Layout,
    name: &'a str,
}

impl Case<'_> {
    fn count(&self) -> Error {
        let (expected, found) = (
            self.layout.operands().len(),
            self.statement.arguments.len() - usize::from(self.statement.listed.saturating_sub(1)),
        );
        let fields: Vec<_> = self.layout.operands().iter().map(|slot| slot.name.text()).collect();
        let takes = match expected {
            0 => "no operands".to_owned(),
            1 => format!("1 operand ({})", fields[0]),
            _ => format!("{expected} operands ({})", fields.join(", ")),
        };
        let surplus = self.statement.arguments.get(expected).filter(|_| found > expected);
        let span = surplus.map_or(&self.statement.span, |argument| &argument.span);
        Error::new(span.clone(), format!("`{}` takes {takes}, but has {found}", self.name))
    }

    fn keys(&self) -> Error {
        let accepts = |layout: &Layout, modifier: &Modifier| layout.keys.accepted >> modifier.notation.key & 1 != 0;
        let Some(modifier) = self.statement.modifiers.iter().find(|modifier| !accepts(self.layout, modifier)) else {
            let key = (self.layout.keys.required & !self.statement.keys).trailing_zeros();
            let missing =
                NotationId(NOTATIONS.iter().position(|notation| u32::from(notation.key) == key).unwrap_or(0) as u8);
            return match missing.syntax {
                Syntax::Temporal(_) => self.returning(),
                _ => {
                    Error::new(self.statement.span.clone(), format!("`{}` needs {} here", self.name, describe(missing)))
                }
            };
        };
        let has_it = |isa: &Isa| {
            isa.mnemonic(self.name.as_bytes())
                .is_some_and(|found| found.all_forms().any(|form| accepts(form.layout(), modifier)))
        };
        let place = match processors_with(has_it) {
            _ if has_it(self.isa) => " with these operands and modifiers".to_owned(),
            Some(others) => format!(" on {}; it does on {others}", self.isa.target().processor.name),
            None => String::new(),
        };
        Error::new(
            modifier.span.clone(),
            format!("`{}` does not take {}{place}", self.name, describe(modifier.notation)),
        )
    }

    /// A modifier says that an atomic returns a value, and the operands disagree.
    fn returning(&self) -> Error {
        let returns = self.layout.operands().first().is_some_and(|slot| slot.role != Role::Read);
        let span = self.statement.modifiers.last().map_or(self.statement.span_of(TH), |modifier| modifier.span.clone());
        if returns {
            return Error::new(
                span,
                "an atomic with a result needs `glc`, `sc0` or `th:TH_ATOMIC_RETURN` to return it",
            );
        }
        Error::new(span, "this cache policy makes the atomic return a value, but it has no operand for one")
            .strict("dropped-operand")
            .help("name a register for the result, or remove the policy")
    }

    fn modifier(&self, modifier: &Modifier, fault: Fault) -> Error {
        let (span, what) = (modifier.span.clone(), describe(modifier.notation));
        match fault {
            Fault::OutOfRange => {
                let (min, max) = self
                    .layout
                    .modifier(modifier.notation)
                    .map_or((0, 0), |slot| range(slot.notation.sign, slot.field));
                out_of_range(&what, modifier.value, min, max, span).strict("field-overflow")
            }
            Fault::WrongHint => Error::new(span, "this hint is for another kind of access (load, store or atomic)"),
            Fault::HintScope => {
                Error::new(span, "with `scope:SCOPE_SYS`, and only with it, this value of `th` is written BYPASS")
            }
            Fault::NoSwizzle => Error::new(span, "only `ds_swizzle_b32` takes `swizzle(...)`"),
            _ => Error::new(span, format!("{what} sets something that `{}` does not have here", self.name))
                .strict("dropped-modifier")
                .help("write 0 in its place"),
        }
    }

    fn operand(&self, argument: &Argument, slot: &OperandSlot, fault: Fault) -> Error {
        let span = argument.span.clone();
        let error = |message: String| Error::new(span.clone(), message);
        let (field, found) = (slot.name.text(), found(argument));
        match fault {
            Fault::Size { expected } if self.fits_other_wave_size() => {
                let wave_size = self.isa.target().wave_size as u32;
                error(format!(
                    "in wave{wave_size} mode, {field} takes {}, but this is {found}",
                    registers(expected, slot)
                ))
                .help("check the wave size that this is assembled for")
            }
            Fault::Size { expected: 0 } => {
                error(format!("expected `off`, as there is no `offen` or `idxen`; found {found}"))
            }
            Fault::Size { expected } => {
                error(format!("{field} takes {} here, but this is {found}", registers(expected, slot)))
            }
            Fault::AddressList { expected } => {
                error(format!("with this `dim` and `a16`, the address takes {expected} VGPRs"))
                    .help("list them in brackets, or name them as one tuple")
            }
            Fault::NoHalves => error(format!("{field} takes a whole register, not a half")),
            Fault::HalfOutOfReach => error("this form reaches the 16-bit halves of v0 to v127 only".to_owned()),
            Fault::SourceModifier(wrapper) => {
                let name = format!("{wrapper:?}").to_lowercase();
                error(format!("{field} of `{}` takes no `{name}` in this form", self.name)).strict("dropped-modifier")
            }
            Fault::Unencodable => error(format!("{field} has too few bits to name {found}")).strict("field-overflow"),
            Fault::Constant(fault) => constant(fault, span),
            Fault::NegatedSymbol => {
                error("the minus sign negates this symbol as an integer, which is not the negated float".to_owned())
                    .strict("negated-symbol")
                    .help("write `neg(name)` for the float, or `0-name` for the integer")
            }
            Fault::NotYetKnown => {
                error(format!("{field} needs a value that is known here")).help("define the symbol before this line")
            }
            Fault::OutOfRange => {
                let (min, max) = range(slot.notation.map_or(Sign::Unsigned, |notation| notation.sign), slot.field);
                let value = if let OperandValue::Integer(value) = argument.operand.value { value } else { 0 };
                out_of_range(&format!("this {}-bit operand", slot.field.width()), value, min, max, span)
                    .strict("field-overflow")
            }
            Fault::Misaligned => {
                error(format!("{found} is misaligned: on this processor it must start at an even register"))
            }
            Fault::HalfConflict => error(format!("{found} does not name the half that `op_sel` picks"))
                .help("write `.l` or `.h`; `op_sel` can then be left out"),
            Fault::SharedSwitch if slot.switch == Switch::Opposite => {
                error("the two results of a dual instruction must be one even and one odd register".to_owned())
            }
            Fault::SharedSwitch => error("the data operands must be all VGPRs or all AGPRs".to_owned()),
            Fault::SecondLiteral => error("an instruction has room for one literal, and this is a second".to_owned()),
            _ => error(format!("expected {} for {field}, found {found}", class(slot))),
        }
    }

    /// The strict rule, for a fault that LLVM usually reports but here encodes as something else.
    fn hidden_by_llvm(&self, slot: &OperandSlot, fault: Fault) -> Option<&'static str> {
        let forces_literal =
            self.statement.arguments.iter().any(|argument| argument.operand.storage != Storage::Shortest);
        let selects_nothing = |modifier: &Modifier| modifier.notation.key == OP_SEL.key && modifier.value == 0;
        match fault {
            Fault::Class | Fault::Size { .. } if self.layout.behaviour.lax => Some("operand-kind"),
            Fault::Constant(ConstantFault::NeedsLiteral) if self.layout.behaviour.lax => Some("operand-kind"),
            Fault::Constant(ConstantFault::NeedsLiteral) if slot.constant.has_16_bit_parts() || slot.plain_numbers => {
                Some("literal-width")
            }
            Fault::Size { .. } if slot.is_address() && self.statement.listed > 1 => Some("operand-kind"),
            Fault::SecondLiteral if forces_literal => Some("literal-width"),
            Fault::HalfConflict if self.statement.modifiers.iter().any(selects_nothing) => Some("dropped-modifier"),
            _ => None,
        }
    }

    fn fits_other_wave_size(&self) -> bool {
        let target = *self.isa.target();
        let wave_size = if target.wave_size == WaveSize::Wave32 { WaveSize::Wave64 } else { WaveSize::Wave32 };
        let other = Isa::new(Target { wave_size, ..target });
        let fits = |form: Form| other.attempt(self.statement, form).is_ok();
        let forms = other.mnemonic(self.name.as_bytes()).map(|mnemonic| mnemonic.all_forms());
        target.generation() >= Generation::Gfx10 && forms.is_some_and(|mut forms| forms.any(fits))
    }
}

fn found(argument: &Argument) -> String {
    match argument.operand.value {
        OperandValue::Register(register) => register.to_string(),
        OperandValue::Integer(_) | OperandValue::Float(_) => "a constant".to_owned(),
        OperandValue::Deferred(_) => "a symbol".to_owned(),
        OperandValue::Off => "`off`".to_owned(),
    }
}

fn registers(count: u8, slot: &OperandSlot) -> String {
    let kind =
        if slot.accepts.has_bank(Bank::Vector) && !slot.accepts.has_bank(Bank::Scalar) { "VGPR" } else { "register" };
    format!("{count} {kind}{}", if count == 1 { "" } else { "s" })
}

/// What a slot takes, in words.
fn class(slot: &OperandSlot) -> String {
    let (accepts, scalar) = (slot.accepts, slot.accepts.has_bank(Bank::Scalar));
    let exclusions = match (accepts.has_bank(Bank::Vcc), accepts.has_bank(Bank::Exec), accepts.has_bank(Bank::M0)) {
        (false, ..) => "an SGPR tuple",
        (true, false, false) => "an SGPR other than exec or m0",
        (true, false, true) => "an SGPR other than exec",
        _ => "an SGPR",
    };
    let members = [
        (accepts.has_bank(Bank::Vector), "a VGPR"),
        (accepts.has_bank(Bank::Accumulator), "an AGPR"),
        (scalar, exclusions),
        (!scalar && accepts.has_bank(Bank::Vcc), "vcc"),
        (!scalar && accepts.has_bank(Bank::M0), "m0"),
        (!scalar && accepts.has_bank(Bank::Null), "null"),
        (accepts.has(Accepts::LITERAL), "a constant"),
        (accepts.has(Accepts::INLINE) && !accepts.has(Accepts::LITERAL), "an inline constant"),
        (accepts.has(Accepts::OFF), "`off`"),
        (slot.notation.is_some(), "an integer"),
    ];
    joined(&members.iter().filter(|member| member.0).map(|member| member.1).collect::<Vec<_>>(), "or")
}
