//! Legality rules that span several operands. The tables say which forms each applies to.

use arrayvec::ArrayVec;

use crate::bits::Bits;
use crate::encode::Encoder;
use crate::operand::{Bank, OperandValue, Register, Role};
use crate::register::{LITERAL_CODE, LITERAL64_CODE};
use crate::slot::{OperandSlot, Separator};
use crate::statement::{Argument, Modifier};
use crate::tables::{
    DIM, DMASK, DPP_CTRL, DPP_ROW_BROADCAST, DST_SEL, DUAL_MOVES_SKIP_BANKS, DUAL_SHARES_SOURCES, Form, GDS, Layout,
    NotationId, OP_SEL, OP_SEL_HI, TFE, TWO_CONSTANT_READS,
};
use crate::{Error, Span, explain, notation};

#[derive(Clone, Copy)]
pub enum Rule {
    /// The build script turns this into [`Behaviour::implied_reads`](crate::tables::Behaviour::implied_reads).
    ConstantBus,
    /// The constant bus carries one value even where it usually carries two.
    OneConstantRead,
    /// The constant bus, except that `m0` may select the lane besides.
    LaneSelectBus,
    AccumulatorOverlap,
    RegisterBanks,
    Unselected,
    MixedLiteral,
    GdsLast,
    ScalarPairs,
    WideLaneControl,
    WholeAccumulator,
    CompressedExport,
    GatherChannel,
    AtomicChannels,
    SwapChannels,
    Multisampled,
    TiedSelect,
    DualDot,
    CarryOrSource,
}

/// Checks a statement that fits its form. `whole` is the form with any operands that the statement leaves out.
#[inline(always)]
pub fn check(encoder: &mut Encoder, whole: Form) -> Result<(), Error> {
    let rules = encoder.layout.behaviour.rules;
    if encoder.scalar_reads > 1 {
        constant_bus(encoder, whole.layout())?;
    }
    if !encoder.statement.modifiers.is_empty() && encoder.statement.keys & encoder.layout.keys.dropped != 0 {
        dropped_modifiers(encoder)?;
    }
    let mut others = rules >> FIRST_CHECKED << FIRST_CHECKED;
    while others != 0 {
        CHECKS[(others.trailing_zeros() - FIRST_CHECKED) as usize](encoder)?;
        others &= others - 1;
    }
    Ok(())
}

const FIRST_CHECKED: u32 = Rule::AccumulatorOverlap as u32;

type Check = fn(&mut Encoder) -> Result<(), Error>;

/// The check of each rule from [`FIRST_CHECKED`] on, in the order of [`Rule`].
const CHECKS: [Check; 16] = [
    accumulator_overlap,
    register_banks,
    unselected,
    mixed_literal,
    gds_last,
    scalar_pairs,
    wide_lane_control,
    |encoder| require(encoder, DST_SEL, &[6], "an accumulator needs `dst_sel:DWORD`"),
    compressed_export,
    gather_channel,
    |encoder| require(encoder, DMASK, &[1, 3], "an atomic needs `dmask:0x1` or `dmask:0x3`"),
    swap_channels,
    |encoder| require(encoder, DIM, &[6, 7], "`dim` must be 2D_MSAA or 2D_MSAA_ARRAY here"),
    tied_select,
    dual_dot,
    carry_or_source,
];

fn require(encoder: &Encoder, modifier: NotationId, allowed: &[u32], message: &str) -> Result<(), Error> {
    let is_allowed = allowed.contains(&encoder.layout.value_of(modifier, encoder.draft.words));
    is_allowed.ok_or_else(|| Error::new(encoder.statement.span_of(modifier), message))
}

#[cold]
fn dropped_modifiers(encoder: &Encoder) -> Result<(), Error> {
    let is_dropped =
        |modifier: &&Modifier| encoder.layout.keys.dropped >> modifier.notation.key & 1 != 0 && modifier.value != 0;
    let Some(modifier) = encoder.statement.modifiers.iter().find(is_dropped) else { return Ok(()) };
    let (what, processor) = (notation::describe(modifier.notation), encoder.isa.target().processor.name);
    let error = Error::new(modifier.span.clone(), format!("{what} has no effect on this instruction on {processor}"));
    Err(error.strict("dropped-modifier").help("remove it"))
}

fn unselected(encoder: &mut Encoder) -> Result<(), Error> {
    require(encoder, OP_SEL, &[0], "on this processor, a dot product cannot pick halves with `op_sel`")?;
    require(encoder, OP_SEL_HI, &[7], "on this processor, a dot product cannot pick halves with `op_sel_hi`")
}

/// A packed operation reads only 32 bits of a scalar source, so it cannot select the high half of one.
fn scalar_pairs(encoder: &mut Encoder) -> Result<(), Error> {
    let selects_high = [OP_SEL, OP_SEL_HI].map(|modifier| encoder.layout.value_of(modifier, encoder.draft.words));
    // Both halves of `null` are zero, and LLVM takes trap registers too.
    let is_exempt = |bank| matches!(bank, Bank::Vector | Bank::Trap | Bank::Null);
    let is_scalar = |argument: &Argument| argument.operand.register().is_some_and(|it| !is_exempt(it.bank));
    let mut sources = encoder.statement.arguments.iter().skip(1).zip(0..);
    match sources
        .find(|&(argument, index)| is_scalar(argument) && (selects_high[0] | selects_high[1]) >> index & 1 != 0)
    {
        Some((argument, _)) => {
            Err(Error::new(argument.span.clone(), "only the low 32 bits of a scalar source are read here")
                .help("give it 0 in `op_sel` and `op_sel_hi`, or use VGPRs"))
        }
        None => Ok(()),
    }
}

/// Without operands, `gds` takes the place of the last one.
fn gds_last(encoder: &mut Encoder) -> Result<(), Error> {
    match &encoder.statement.modifiers[..] {
        [first, second] if first.notation == GDS => {
            Err(Error::new(second.span.clone(), "`offset` comes before `gds` here"))
        }
        _ => Ok(()),
    }
}

/// A float literal is stored in 16 bits, which a mixed-precision source reads only where `op_sel_hi` says so.
fn mixed_literal(encoder: &mut Encoder) -> Result<(), Error> {
    let reads_half = encoder.layout.value_of(OP_SEL_HI, encoder.draft.words);
    let is_misread = |&((slot, argument), index): &((&OperandSlot, &Argument), u32)| {
        let is_float = matches!(argument.operand.value, OperandValue::Float(_));
        is_float && slot.code(encoder.draft.words).0 == LITERAL_CODE && reads_half >> index & 1 == 0
    };
    let Some(((_, argument), _)) = operands(encoder).skip(1).zip(0..).find(is_misread) else { return Ok(()) };
    let error = Error::new(argument.span.clone(), "this float would be stored in 16 bits and read as 32");
    Err(error.strict("literal-width").help("write the bits of the f32 as an integer, or set its bit in `op_sel_hi`"))
}

fn gather_channel(encoder: &mut Encoder) -> Result<(), Error> {
    require(encoder, DMASK, &[1, 2, 4, 8], "a gather needs one bit set in `dmask`")?;
    let is_short = encoder.statement.arguments[0].operand.register().is_some_and(|result| result.count == 3);
    if is_short && encoder.layout.operands.1 == 4 {
        require(encoder, TFE, &[0], "a gather cannot have both `d16` and `tfe`")
    } else {
        Ok(())
    }
}

/// The accumulator is the result, so its `op_sel` element may repeat the result's, and is not encoded.
fn tied_select(encoder: &mut Encoder) -> Result<(), Error> {
    const ACCUMULATOR: u32 = 0b0100;
    const RESULT: u32 = 0b1000;
    let Some(slot) = encoder.layout.modifier(OP_SEL) else { return Ok(()) };
    let selects = encoder.draft.words.field(slot.field);
    if selects & (ACCUMULATOR | RESULT) == ACCUMULATOR {
        return Err(Error::new(
            encoder.statement.span_of(OP_SEL),
            "the accumulator is the result, so it is the same half",
        ));
    }
    encoder.draft.overwrite(slot.field, selects & !ACCUMULATOR);
    Ok(())
}

fn swap_channels(encoder: &mut Encoder) -> Result<(), Error> {
    // LLVM counts the status register of `tfe` as the second value.
    let fewest = if encoder.layout.value_of(TFE, encoder.draft.words) == 1 { 1 } else { 3 };
    require(encoder, DMASK, &[fewest, 3, 15], "a swap needs `dmask:0x3` or `dmask:0xf`")
}

fn operands<'a>(encoder: &Encoder<'a>) -> impl Iterator<Item = (&'static OperandSlot, &'a Argument)> + Clone + use<'a> {
    encoder.layout.operands().iter().zip(&encoder.statement.arguments)
}

/// A value that a vector instruction reads through the constant bus.
#[derive(Clone, Copy, PartialEq)]
enum ScalarValue {
    Register(Register),
    /// The literal, as read at 64 bits or less.
    Literal {
        is_wide: bool,
    },
}

/// LLVM counts it apart from a `vcc_lo` in an operand field, in wave32 too.
const IMPLIED_VCC: ScalarValue = ScalarValue::Register(Register::new(Bank::Vcc, 0, 2));

#[inline(never)]
fn constant_bus(encoder: &Encoder, whole: &Layout) -> Result<(), Error> {
    let has = |rule: Rule| encoder.layout.behaviour.rules >> rule as u32 & 1 != 0;
    let limit = 1 + usize::from(encoder.isa.has(TWO_CONSTANT_READS) & !has(Rule::OneConstantRead));
    if encoder.scalar_reads as usize <= limit {
        return Ok(());
    }
    let mut values = ArrayVec::<(ScalarValue, Option<&Span>), 12>::new();
    let mut add = |value, span| {
        if values.iter().all(|&(other, _)| other != value) {
            values.push((value, span));
        }
    };
    let omits_vcc = || whole.operands().iter().any(|slot| slot.role == Role::Read && slot.name.bytes() == b"vcc");
    let reads = |bank: Bank| encoder.layout.behaviour.reads >> bank as u32 & 1 != 0;
    if reads(Bank::Vcc) || (encoder.layout.behaviour.shorthand && omits_vcc()) {
        add(IMPLIED_VCC, None);
    } else if reads(Bank::M0) {
        add(ScalarValue::Register(Register::new(Bank::M0, 0, 1)), None);
    }
    for (index, (slot, argument)) in operands(encoder).enumerate().filter(|(_, (slot, _))| slot.role == Role::Read) {
        match argument.operand.value {
            OperandValue::Register(register) => match register.bank {
                Bank::Vector | Bank::Accumulator | Bank::Null | Bank::LdsDirect => {}
                Bank::Vcc if slot.field.width() == 0 => add(IMPLIED_VCC, Some(&argument.span)),
                Bank::M0 if has(Rule::LaneSelectBus) && index == 2 => {}
                _ => add(ScalarValue::Register(register), Some(&argument.span)),
            },
            _ if encoder.literal.is_some() => {
                let code = slot.code(encoder.draft.words).0;
                if matches!(code, LITERAL_CODE | LITERAL64_CODE) {
                    add(ScalarValue::Literal { is_wide: slot.registers > 1 }, Some(&argument.span));
                }
            }
            _ => {}
        }
    }
    if values.len() <= limit { Ok(()) } else { Err(crowded_bus(encoder, &values, limit)) }
}

#[cold]
fn crowded_bus(encoder: &Encoder, values: &[(ScalarValue, Option<&Span>)], limit: usize) -> Error {
    let span_of = |span: Option<&Span>| span.unwrap_or(&encoder.statement.span).clone();
    let describe = |&(value, span): &(ScalarValue, Option<&Span>)| match value {
        ScalarValue::Register(register) if span.is_none() => format!("{register} (implied)"),
        ScalarValue::Register(register) => register.to_string(),
        ScalarValue::Literal { .. } => "a literal".to_owned(),
    };
    let names: Vec<_> = values.iter().map(describe).collect();
    let room = if limit == 1 { "one scalar value" } else { "two scalar values" };
    let message = format!("the constant bus carries {room} here, but this reads {}", explain::joined(&names, "and"));
    let error = Error::new(span_of(values[limit].1), message).help("copy one of them to a VGPR first");
    values[..limit]
        .iter()
        .fold(error, |error, value| error.label(span_of(value.1), format!("reads {}", describe(value))))
}

/// A large result is written while its addend is still being read.
fn accumulator_overlap(encoder: &mut Encoder) -> Result<(), Error> {
    let arguments = &encoder.statement.arguments;
    match (arguments[0].operand.register(), arguments[3].operand.register()) {
        (Some(result), Some(addend)) if result.count > 4 && result != addend && result.overlaps(addend) => {
            let message = format!("{addend} overlaps the result in part; it must be the same registers or others");
            Err(Error::new(arguments[3].span.clone(), message).label(arguments[0].span.clone(), "the result"))
        }
        _ => Ok(()),
    }
}

/// The halves of a dual instruction read each source through one port per bank.
fn register_banks(encoder: &mut Encoder) -> Result<(), Error> {
    let is_long = encoder.layout.framing.words == 3;
    let split = encoder.layout.operands().iter().position(|slot| slot.separator == Separator::Partner).unwrap_or(0);
    if let Some((span, _)) = encoder.statement.partner_place.as_ref().filter(|place| place.1 != split) {
        return Err(Error::new(span.clone(), format!("the first half takes {split} operands")));
    }
    // By the three sources, then the result; an accumulator is a third source.
    let mut ports = [[None; 4]; 2];
    for (index, (slot, argument)) in operands(encoder).enumerate() {
        let entry = argument
            .operand
            .register()
            .filter(|register| register.bank == Bank::Vector)
            .map(|register| (register, argument));
        let half = &mut ports[usize::from(index >= split)];
        if let Some(port) = half.get_mut(usize::from(slot.msb)) {
            *port = entry;
        }
        if slot.role == Role::ReadWrite {
            half[2] = entry;
        }
    }
    let both_move = encoder.layout.operands.1 == 4 && encoder.isa.has(DUAL_MOVES_SKIP_BANKS);
    for port in [3, 0, 1, 2].into_iter().take(if both_move { 1 } else { 4 }) {
        let (Some((first, earlier)), Some((second, later))) = (ports[0][port], ports[1][port]) else { continue };
        let banks = if port < 2 || is_long { 4 } else { 2 };
        let shares_bank =
            || (first.first..first.end()).any(|a| (second.first..second.end()).any(|b| a % banks == b % banks));
        let message = match port {
            3 if first.overlaps(second) => format!("both halves write {second}"),
            3 => continue,
            _ if first == second && encoder.isa.has(DUAL_SHARES_SOURCES) => continue,
            _ if shares_bank() => {
                format!("{first} and {second} are in the same bank, as their numbers are equal modulo {banks}")
            }
            _ => continue,
        };
        let error = Error::new(later.span.clone(), message).label(earlier.span.clone(), "in the first half");
        // In VOPD3, LLVM compares the wrong operands of a dot product.
        let is_missed = is_long && encoder.layout.operands().iter().any(|slot| slot.constant.has_16_bit_parts());
        return Err(if is_missed { error.strict("operand-kind") } else { error });
    }
    Ok(())
}

/// LLVM takes no inline float for a dot product in VOPD3, and encodes the bits of one as a literal that is not there.
fn dual_dot(encoder: &mut Encoder) -> Result<(), Error> {
    let is_float = |slot: &OperandSlot| matches!(slot.code(encoder.draft.words).0, 240..=248);
    let mut sources = operands(encoder).zip(operands(encoder).skip(1));
    match sources.find(|((slot, _), (next, _))| is_float(slot) && next.constant.has_16_bit_parts()) {
        Some(((_, argument), _)) => {
            let error = Error::new(argument.span.clone(), "in the VOPD3 format, a dot product takes no float constant");
            let is_bits = matches!(argument.operand.value, OperandValue::Integer(_));
            Err(if is_bits { error.strict("operand-kind") } else { error }.help("put it in a register"))
        }
        None => Ok(()),
    }
}

/// Where SDWA leaves out its carries, LLVM takes a first source of `vcc` for one, and a modifier for the second source.
fn carry_or_source(encoder: &mut Encoder) -> Result<(), Error> {
    let first = &encoder.statement.arguments[1];
    let is_vcc = first.operand.register().is_some_and(|register| register.bank == Bank::Vcc && register.first == 0);
    if !(encoder.layout.behaviour.shorthand && is_vcc) {
        return Ok(());
    }
    let error = Error::new(first.span.clone(), "this could be the carry, with a source missing, or the first source");
    Err(error.strict("dropped-operand").help("write all the operands, with both carries"))
}

fn wide_lane_control(encoder: &mut Encoder) -> Result<(), Error> {
    if notation::shares_row(encoder.layout.value_of(DPP_CTRL, encoder.draft.words)) {
        return Ok(());
    }
    let control = if encoder.isa.has(DPP_ROW_BROADCAST) { "row_newbcast" } else { "row_share" };
    Err(Error::new(
        encoder.statement.span_of(DPP_CTRL),
        format!("with 64-bit operands, the only DPP control is `{control}`"),
    ))
}

/// A compressed export sends both halves of a register or neither, so the second of each pair only repeats the first.
fn compressed_export(encoder: &mut Encoder) -> Result<(), Error> {
    for pair in [1, 3] {
        let (low, high) = (&encoder.statement.arguments[pair], &encoder.statement.arguments[pair + 1]);
        if high.operand.value != OperandValue::Off && high.operand.value != low.operand.value {
            let error = Error::new(high.span.clone(), "with `compr`, the second register of each pair is not encoded");
            return Err(error.strict("dropped-operand").help("name the first register of the pair twice"));
        }
        let used = Bits(encoder.layout.operands()[pair].switch_bit.0, 1);
        encoder.draft.words.0[0] |= encoder.draft.words.bits(used) << (used.0 + 1);
    }
    Ok(())
}
