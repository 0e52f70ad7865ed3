//! Why text is no instruction. Nothing here runs unless something has failed.

mod form;

pub use form::{constant, mismatch};
use wavesmith_target::{PROCESSORS, Target, WaveSize};

use crate::isa::split_suffix;
use crate::register::scalar_alignment;
use crate::tables::Names;
use crate::{Bank, Error, Isa, Register, Span, notation};

/// A list of choices longer than this is not shown.
const MAX_CHOICES: usize = 12;

/// `a, b and c`.
pub fn joined(items: &[impl AsRef<str>], conjunction: &str) -> String {
    let items: Vec<_> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// The candidate that `word` most likely misspells.
pub fn nearest<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (word, limit) = (word.to_ascii_lowercase(), (word.len() / 4).clamp(1, 3));
    // Each edit changes the count of at most two letters, which rules most candidates out cheaply.
    let letters = |text: &str| text.bytes().fold(0u64, |set, byte| set | 1 << (byte.to_ascii_lowercase() % 64));
    let wanted = letters(&word);
    let is_near = |name: &&str| {
        name.len().abs_diff(word.len()) <= limit && (letters(name) ^ wanted).count_ones() as usize <= 2 * limit
    };
    let distances =
        candidates.filter(is_near).map(|name| (strsim::osa_distance(&word, &name.to_ascii_lowercase()), name));
    distances.filter(|&(distance, _)| distance <= limit).min_by_key(|&(distance, _)| distance).map(|(_, name)| name)
}

/// The processors for which `has` holds, with each run of neighbours as its two ends.
fn processors_with(has: impl Fn(&Isa) -> bool) -> Option<String> {
    let models: Vec<_> = PROCESSORS.iter().filter(|processor| !processor.is_generic()).collect();
    let holds: Vec<_> =
        models.iter().map(|processor| (processor.name, has(&Isa::new(Target::new(processor))))).collect();
    let mut parts = Vec::new();
    for run in holds.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1) {
        match run {
            [(first, _), _, _, _, .., (last, _)] => parts.push(format!("{first} to {last}")),
            _ => parts.extend(run.iter().map(|(name, _)| (*name).to_owned())),
        }
    }
    (!parts.is_empty()).then(|| joined(&parts, "and"))
}

/// An error for something that the target lacks, naming the processors that have it.
fn absent(isa: &Isa, what: &str, span: Span, has: impl Fn(&Isa) -> bool) -> Option<Error> {
    let others = processors_with(has)?;
    Some(Error::new(span, format!("{} has no {what}; it is on {others}", isa.target().processor.name)))
}

impl Isa {
    /// Says why [`Isa::mnemonic`] found nothing: which processors have the name, or the nearest spelling.
    pub fn unknown_mnemonic(&self, name: &[u8], span: Span) -> Error {
        let written = String::from_utf8_lossy(name);
        if Isa::new(Target { wave_size: WaveSize::Wave32, ..*self.target() }).mnemonic(name).is_some() {
            return Error::new(span, format!("`{written}` is only for wave32, and this is assembled for wave64"));
        }
        absent(self, &format!("instruction `{written}`"), span.clone(), |other| other.mnemonic(name).is_some())
            .unwrap_or_else(|| {
                let (stem, suffix) = written.split_at_checked(split_suffix(name).0.len()).unwrap_or((&written, ""));
                let hint = nearest(stem, self.mnemonics()).map(|name| format!("; did you mean `{name}{suffix}`?"));
                Error::new(span, format!("unknown instruction `{written}`{}", hint.unwrap_or_default()))
            })
    }

    /// The register that an undefined symbol most likely misspells.
    pub fn nearest_register(&self, symbol: &str) -> Option<String> {
        let registers = (0..256).flat_map(|code| [1, 2].map(|count| self.variant.registers.register_at(code, count)));
        let names: Vec<_> = registers
            .flatten()
            .filter(|register| !register.bank.is_numbered())
            .map(|named| named.to_string())
            .collect();
        nearest(symbol, names.iter().map(String::as_str)).map(str::to_owned)
    }
}

pub fn nearest_modifier(word: &str) -> Option<&'static str> {
    nearest(word, notation::modifier_words())
}

#[cold]
pub fn unknown_modifier(word: &[u8], span: Span) -> Error {
    let word = String::from_utf8_lossy(word);
    let hint = nearest_modifier(&word).map(|name| format!("; did you mean `{name}`?"));
    Error::new(span, format!("unknown modifier `{word}`{}", hint.unwrap_or_default()))
}

#[cold]
pub fn unknown_name(isa: &Isa, names: Names, word: &[u8], span: Span) -> Error {
    let what = format!("`{}`", String::from_utf8_lossy(word));
    absent(isa, &what, span.clone(), |other| names.value_of(other, word).is_some())
        .unwrap_or_else(|| not_among(word, names.on(isa).map(|named| named.name.text()), span))
}

#[cold]
pub fn not_among<'a>(word: &[u8], choices: impl Iterator<Item = &'a str>, span: Span) -> Error {
    let (word, choices) = (String::from_utf8_lossy(word), choices.collect::<Vec<_>>());
    let found = if word.is_empty() { "nothing".to_owned() } else { format!("`{word}`") };
    let expected = match choices.first() {
        Some(example) if choices.len() > MAX_CHOICES => format!("a name such as {example}"),
        Some(_) => joined(&choices, "or"),
        None => return Error::new(span, format!("this processor has no {found}")),
    };
    let hint = nearest(&word, choices.into_iter()).map(|name| format!("; did you mean `{name}`?"));
    Error::new(span, format!("expected {expected}, found {found}{}", hint.unwrap_or_default()))
}

#[cold]
pub fn out_of_range(what: &str, value: i64, min: i64, max: i64, span: Span) -> Error {
    let range = if min == max { format!("{min}") } else { format!("from {min} to {max}") };
    Error::new(span, format!("{what} must be {range}, not {value}"))
}

fn bank_extent(isa: &Isa, bank: Bank) -> String {
    let last = Register::new(bank, isa.variant.registers.size_of(bank).saturating_sub(1), 1);
    format!("{} has {} to {last}", isa.target().processor.name, Register::new(bank, 0, 1))
}

#[cold]
pub fn register_range(isa: &Isa, bank: Bank, first: i64, last: i64, span: Span) -> Error {
    let range =
        if first == last { format!("{}[{first}]", bank.name()) } else { format!("{}[{first}:{last}]", bank.name()) };
    match first > last {
        true => Error::new(span, format!("{range} ends before it starts")),
        false => Error::new(span, format!("{range} is out of range; {}", bank_extent(isa, bank))),
    }
}

#[cold]
pub fn register(isa: &Isa, register: Register, span: Span) -> Error {
    let size = |isa: &Isa| isa.variant.registers.size_of(register.bank);
    let alignment = scalar_alignment(register.count);
    let message = match size(isa) {
        0 => match absent(isa, &format!("register {register}"), span.clone(), |other| size(other) > 0) {
            Some(error) if isa.variant.registers.is_retired(register.bank) => return error.strict("absent-register"),
            Some(error) => return error,
            None => format!("there is no register {register}"),
        },
        size if register.end() > size => format!("{register} is out of range; {}", bank_extent(isa, register.bank)),
        _ if register.bank == Bank::Trap && !register.count.is_power_of_two() => {
            "a tuple of trap registers has 2, 4, 8 or 16".to_owned()
        }
        _ if register.half.is_some() && !isa.target().accepts_halves => {
            "`.l` and `.h` need the feature `real-true16`".to_owned()
        }
        _ if register.half.is_some() => "only a single VGPR has `.l` and `.h` halves".to_owned(),
        _ => {
            format!("{register} is misaligned: {} scalar registers start at a multiple of {alignment}", register.count)
        }
    };
    Error::new(span, message)
}
