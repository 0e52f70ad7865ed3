//! The symbols that mark where output sections start and end.

use std::cell::LazyCell;

use hashbrown::HashSet;

use super::outputs::Output;
use super::program::{Home, Program};
use crate::abi::*;

/// Hidden symbols that the linker provides: the name, its section, and whether it is at the end.
#[rustfmt::skip]
const BOUNDARIES: [(&str, &str, bool); 10] = [
    ("__init_array_start",    ".init_array",    false),
    ("__init_array_end",      ".init_array",    true),
    ("__fini_array_start",    ".fini_array",    false),
    ("__fini_array_end",      ".fini_array",    true),
    ("__preinit_array_start", ".preinit_array", false),
    ("__preinit_array_end",   ".preinit_array", true),
    ("_DYNAMIC",              ".dynamic",       false),
    ("__ehdr_start",          "",               false),
    ("__executable_start",    "",               false),
    ("__dso_handle",          "",               false),
];

/// Defines those that an input mentions, and tells whether there are any.
pub fn define<'a>(program: &mut Program<'a>, outputs: &[Output<'a>]) -> bool {
    let sections = LazyCell::new(|| outputs.iter().map(|output| output.name).collect::<HashSet<_>>());
    let mut any = false;
    for global in program.globals.iter_mut().filter(|global| global.used && global.home == Home::Undefined) {
        let Some((home, visibility)) = boundary(&global.symbol.name, |name| sections.contains(name)) else { continue };
        (global.home, global.binding, any) = (home, STB_GLOBAL, true);
        global.restrict_visibility(visibility);
    }
    any
}

fn boundary(name: &[u8], is_section: impl Fn(&[u8]) -> bool) -> Option<(Home<'_>, u8)> {
    if let Some(&(_, section, end)) = BOUNDARIES.iter().find(|(known, ..)| known.as_bytes() == name) {
        return Some((Home::Boundary { section: section.as_bytes(), end }, STV_HIDDEN));
    }
    let section = name.strip_prefix(b"__start_").or_else(|| name.strip_prefix(b"__stop_"))?;
    let is_identifier = section.iter().all(|&byte| byte == b'_' || byte.is_ascii_alphanumeric());
    let home = Home::Boundary { section, end: name.starts_with(b"__stop_") };
    (is_identifier && is_section(section)).then_some((home, STV_PROTECTED))
}
