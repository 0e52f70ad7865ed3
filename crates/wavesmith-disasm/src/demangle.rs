//! C++ names as people read them.

use std::fmt;

/// Back-references let a short name stand for an exponentially long one.
const LONGEST_NAME: usize = 1 << 16;

const INTEGER_SUFFIXES: [(&str, &str); 5] = [
    ("(unsigned int)", "u"),
    ("(long)", "l"),
    ("(unsigned long)", "ul"),
    ("(long long)", "ll"),
    ("(unsigned long long)", "ull"),
];

/// The C++ declaration that a symbol's name encodes, if it is a mangled name. A suffix such as `.kd` is kept in
/// brackets, as LLVM shows it.
///
/// ```
/// assert_eq!(wavesmith_disasm::demangle(b"_Z5scaleIfEvPT_").as_deref(), Some("void scale<float>(float*)"));
/// assert_eq!(wavesmith_disasm::demangle(b"scale"), None);
/// ```
pub fn demangle(name: &[u8]) -> Option<String> {
    let name = str::from_utf8(name).ok().filter(|name| name.starts_with("_Z"))?;
    let (mangled, suffix) = name.split_at(name.find('.').unwrap_or(name.len()));
    let mut demangled = Bounded(String::new());
    cpp_demangle::Symbol::new(mangled).ok()?.structured_demangle(&mut demangled, &Default::default()).ok()?;
    let declaration = in_llvm_style(&demangled.0);
    Some(if suffix.is_empty() { declaration } else { format!("{declaration} ({suffix})") })
}

/// Writes `>>` for `> >`, and `4u` for `(unsigned int)4`.
fn in_llvm_style(declaration: &str) -> String {
    let (mut styled, mut rest) = (String::with_capacity(declaration.len()), declaration);
    while let Some(next) = rest.chars().next() {
        let cast = INTEGER_SUFFIXES.iter().filter(|_| next == '(').find_map(|&(cast, suffix)| {
            let after = rest.strip_prefix(cast)?;
            let end = after.find(|it: char| !it.is_ascii_digit() && it != '-').filter(|&end| end > 0)?;
            Some((after.split_at(end), suffix))
        });
        if let Some(((number, after), suffix)) = cast {
            styled.extend([number, suffix]);
            rest = after;
        } else {
            styled.push(next);
            rest = &rest[if rest.starts_with("> >") { 2 } else { next.len_utf8() }..];
        }
    }
    styled
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LONGEST_NAME { Err(fmt::Error) } else { Ok(()) }
    }
}
