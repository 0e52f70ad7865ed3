//! `wavesmith disasm --json`: one document, with an instruction on each line.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};

use serde::{Serialize, Serializer};
use wavesmith_disasm::{CodeObject, Decoded, Function};
use wavesmith_isa::{Bank, DecodedOperand, Half, OperandValue, Printer, Register, Role, Text, hex_digits};

#[derive(Serialize)]
struct InstructionRecord<'a> {
    address: u64,
    #[serde(serialize_with = "as_hex")]
    bytes: &'a [u8],
    mnemonic: Option<&'static str>,
    format: Option<&'static str>,
    text: Option<&'a str>,
    operands: &'a [OperandRecord],
    #[serde(serialize_with = "as_map")]
    modifiers: &'a [(&'static str, i64)],
    branch_target: Option<u64>,
}

#[derive(Serialize)]
struct OperandRecord {
    field: &'static str,
    role: &'static str,
    implicit: bool,
    #[serde(flatten)]
    value: ValueRecord,
    #[serde(skip_serializing_if = "is_false")]
    neg: bool,
    #[serde(skip_serializing_if = "is_false")]
    abs: bool,
    #[serde(skip_serializing_if = "is_false")]
    sext: bool,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum ValueRecord {
    Register {
        #[serde(serialize_with = "as_text")]
        name: Register,
        bank: &'static str,
        first: u16,
        count: u8,
        #[serde(skip_serializing_if = "Option::is_none")]
        half: Option<&'static str>,
    },
    Integer {
        value: i64,
    },
    Float {
        value: f64,
    },
    Off,
}

/// Writes the chosen kernels, or with none chosen, every function.
pub fn write(
    object: &CodeObject<'_>,
    kernels: &[Vec<u8>],
    output: &mut dyn Write,
    progress: &mut dyn FnMut(f64),
) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(64 << 10, output);
    let mut functions = object.functions();
    functions.retain(|function| kernels.is_empty() || kernels.iter().any(|name| name == function.name));
    write!(output, r#"{{"target":"{}","functions":["#, object.target())?;
    for (index, function) in functions.iter().enumerate() {
        progress(index as f64 / functions.len() as f64);
        let [name, section] = [function.name, object.section_name(function.place.section).unwrap_or_default()]
            .map(|name| serde_json::Value::from(String::from_utf8_lossy(name)));
        let Function { address, is_kernel, .. } = function;
        let (size, lanes) = (function.code.len(), function.target.wave_size as u8);
        write!(
            output,
            r#"{}{{"name":{name},"section":{section},"address":{address},"size":{size},"#,
            separator(index)
        )?;
        write!(output, r#""kernel":{is_kernel},"wave_size":{lanes},"instructions":["#)?;
        write_instructions(function, &mut output)?;
        output.write_all(b"]}")?;
    }
    output.write_all(b"]}\n")?;
    output.flush()
}

/// What comes before an item of a list that has one item on each line.
pub fn separator(index: usize) -> &'static str {
    if index == 0 { "\n" } else { ",\n" }
}

fn write_instructions(function: &Function<'_>, output: &mut impl Write) -> io::Result<()> {
    let isa = function.isa();
    let (mut printer, mut text, mut operands, mut modifiers) = (Printer::new(isa), Text::new(), Vec::new(), Vec::new());
    for (index, decoded) in function.instructions().enumerate() {
        let Decoded { address, bytes, instruction, .. } = decoded;
        text.clear();
        operands.clear();
        modifiers.clear();
        if let Some(instruction) = &instruction {
            printer.print(instruction, &mut text);
            operands.extend(decoded.operands(&isa).map(OperandRecord::from));
            modifiers.extend(instruction.modifiers());
        }
        let record = InstructionRecord {
            address,
            bytes,
            mnemonic: instruction.map(|instruction| instruction.mnemonic()),
            format: instruction.map(|instruction| instruction.format()),
            text: instruction.and(str::from_utf8(text.as_bytes()).ok()),
            operands: &operands,
            modifiers: &modifiers,
            branch_target: decoded.branch_target(),
        };
        output.write_all(separator(index).as_bytes())?;
        serde_json::to_writer(&mut *output, &record)?;
    }
    Ok(())
}

impl From<DecodedOperand> for OperandRecord {
    fn from(DecodedOperand { field, role, implicit, operand }: DecodedOperand) -> OperandRecord {
        let role = match role {
            Role::Read => "read",
            Role::Write => "write",
            Role::ReadWrite => "read_write",
        };
        let value = match operand.value {
            OperandValue::Register(register) => ValueRecord::Register {
                name: register,
                bank: bank_name(register.bank),
                first: register.first,
                count: register.count,
                half: register.half.map(|half| if half == Half::Low { "low" } else { "high" }),
            },
            OperandValue::Integer(value) => ValueRecord::Integer { value },
            OperandValue::Float(value) => ValueRecord::Float { value },
            OperandValue::Off | OperandValue::Deferred(_) => ValueRecord::Off,
        };
        OperandRecord { field, role, implicit, value, neg: operand.neg, abs: operand.abs, sext: operand.sext }
    }
}

fn bank_name(bank: Bank) -> &'static str {
    match bank {
        Bank::Vector => "vector",
        Bank::Accumulator => "accumulator",
        Bank::Scalar => "scalar",
        Bank::Trap => "trap",
        _ => "special",
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}

fn as_text<S: Serializer>(value: &impl Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

fn as_hex<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    let digits = |chunk: &[u8]| hex_digits(chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), b'a');
    let write = |f: &mut fmt::Formatter<'_>, chunk: &[u8]| {
        f.write_str(str::from_utf8(&digits(chunk)[16 - 2 * chunk.len()..]).map_err(|_| fmt::Error)?)
    };
    serializer.collect_str(&fmt::from_fn(|f| bytes.chunks(8).try_for_each(|chunk| write(f, chunk))))
}

pub fn as_map<S: Serializer>(pairs: &[(&str, impl Serialize)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}
