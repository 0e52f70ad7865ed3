//! The table of directives that any target has.

mod conditions;
mod data;
mod files;
mod messages;
mod sections;
mod symbols;

use wavesmith_isa::{Cursor, Error, Span};
use wavesmith_object::abi::*;

pub use conditions::Condition;
pub use files::Includes;
pub use sections::SectionStack;

use crate::assembler::Assembler;
use crate::report::{nearest, suggest};
use crate::syntax::{Syntax, show};
use crate::{Result, Statement, amdgpu, dwarf};
use data::AlignmentUnit::{Bytes, PowerOfTwo};

/// Takes a directive's operands. The span is that of its name.
type Handler = fn(&mut Assembler<'_>, &mut Cursor<'_>, &Span) -> Result;

/// Makes the lookup function, and the list of names for suggestions, from rows of `names => handler`.
macro_rules! directives {
    ($(#[$doc:meta])* $lookup:ident, $names:ident, |$a:ident, $c:ident, $at:ident| $($($name:literal)|+ => $body:expr,)*) => {
        const $names: &[&[u8]] = &[$($($name),+),*];

        $(#[$doc])*
        #[inline(always)]
        #[allow(unused_variables, reason = "each handler uses what it needs")]
        fn $lookup(name: &[u8]) -> Option<Handler> {
            match name {
                $($($name)|+ => Some(|$a, $c, $at| $body),)*
                _ => None,
            }
        }
    };
}

directives! {
    /// The directives that decide which text is assembled.
    steering, STEERING, |a, c, at|
    b".if" | b".ifne"       => a.if_number(c, at, |value| value != 0),
    b".ifeq"                => a.if_number(c, at, |value| value == 0),
    b".ifgt"                => a.if_number(c, at, |value| value > 0),
    b".ifge"                => a.if_number(c, at, |value| value >= 0),
    b".iflt"                => a.if_number(c, at, |value| value < 0),
    b".ifle"                => a.if_number(c, at, |value| value <= 0),
    b".ifdef"               => a.if_test(c, at, Assembler::is_defined, true),
    b".ifndef" | b".ifnotdef" => a.if_test(c, at, Assembler::is_defined, false),
    b".ifb"                 => a.if_test(c, at, conditions::is_blank, true),
    b".ifnb"                => a.if_test(c, at, conditions::is_blank, false),
    b".ifc"                 => a.if_test(c, at, conditions::same_text, true),
    b".ifnc"                => a.if_test(c, at, conditions::same_text, false),
    b".ifeqs"               => a.if_test(c, at, conditions::same_strings, true),
    b".ifnes"               => a.if_test(c, at, conditions::same_strings, false),
    b".else"                => a.end_branch(c, at, true),
    b".elseif"              => a.end_branch(c, at, false),
    b".endif"               => a.end_condition(at),
    b".macro"               => a.define_macro(c, at),
    b".purgem"              => a.purge_macro(c),
    b".exitm"               => a.exit_macro(at),
    b".altmacro"            => a.set_alternate_macros(true),
    b".noaltmacro"          => a.set_alternate_macros(false),
    b".rept" | b".rep"      => a.repeat(c, at),
    b".irp"                 => a.repeat_for_arguments(c, at),
    b".irpc"                => a.repeat_for_characters(c, at),
    b".endm" | b".endmacro" => Err(Error::new(at.clone(), "no `.macro` is open here")),
    b".endr"                => Err(Error::new(at.clone(), "no `.rept`, `.irp` or `.irpc` is open here")),
    b".include"             => a.include(c, at),
    b".end"                 => a.end(),
    b".abort"               => a.abort(c, at),
    b".err"                 => Err(Error::new(at.clone(), "`.err` was reached")),
    b".error"               => Err(Error::new(at.clone(), messages::message(c, ".error")?)),
    b".warning"             => a.warning(c, at),
    b".print"               => a.print(c),
}

directives! {
    /// The directives that add to the object.
    building, BUILDING, |a, c, at|
    b".set" | b".equ"       => a.set(c, true),
    b".equiv"               => a.set(c, false),
    b".globl" | b".global"  => a.bind(c, STB_GLOBAL),
    b".local"               => a.bind(c, STB_LOCAL),
    b".weak"                => a.bind(c, STB_WEAK),
    b".hidden"              => a.set_visibility(c, STV_HIDDEN),
    b".internal"            => a.set_visibility(c, STV_INTERNAL),
    b".protected"           => a.set_visibility(c, STV_PROTECTED),
    b".type"                => a.set_type(c),
    b".size"                => a.set_size(c),
    b".comm" | b".common"   => a.common(c, false),
    b".lcomm"               => a.common(c, true),
    b".weakref"             => a.weak_reference(c),
    b".byte" | b".dc.b"     => a.integers(c, 1),
    b".short" | b".2byte" | b".value" | b".dc" | b".dc.w" => a.integers(c, 2),
    b".long" | b".4byte" | b".int" | b".dc.l" => a.integers(c, 4),
    b".quad" | b".8byte" | b".dc.a" => a.integers(c, 8),
    b".octa"                => a.wide_integers(c),
    b".float" | b".single" | b".dc.s" => a.floats(c, 4),
    b".double" | b".dc.d"   => a.floats(c, 8),
    b".ascii"               => a.strings(c, b""),
    b".asciz" | b".string"  => a.strings(c, b"\0"),
    b".base64"              => a.base64_strings(c),
    b".uleb128"             => a.leb128s(c, false),
    b".sleb128"             => a.leb128s(c, true),
    b".zero" | b".space" | b".skip" => a.space(c),
    b".fill"                => a.fill(c),
    b".ds.b"                => a.zeros(c, 1),
    b".ds" | b".ds.w"       => a.zeros(c, 2),
    b".ds.l" | b".ds.s"     => a.zeros(c, 4),
    b".ds.d"                => a.zeros(c, 8),
    b".ds.p" | b".ds.x"     => a.zeros(c, 12),
    b".dcb.b"               => a.block(c, 1, Assembler::integer_bits),
    b".dcb" | b".dcb.w"     => a.block(c, 2, Assembler::integer_bits),
    b".dcb.l"               => a.block(c, 4, Assembler::integer_bits),
    b".dcb.s"               => a.block(c, 4, Assembler::float_bits),
    b".dcb.d"               => a.block(c, 8, Assembler::float_bits),
    b".align" | b".balign"  => a.alignment(c, Bytes, 1),
    b".balignw"             => a.alignment(c, Bytes, 2),
    b".balignl" | b".align32" => a.alignment(c, Bytes, 4),
    b".p2align"             => a.alignment(c, PowerOfTwo, 1),
    b".p2alignw"            => a.alignment(c, PowerOfTwo, 2),
    b".p2alignl"            => a.alignment(c, PowerOfTwo, 4),
    b".org"                 => a.origin(c),
    b".reloc"               => a.explicit_field(c),
    b".incbin"              => a.include_bytes(c),
    b".text"                => a.enter_standard_section(c, ".text"),
    b".data"                => a.enter_standard_section(c, ".data"),
    b".rodata"              => a.enter_standard_section(c, ".rodata"),
    b".bss"                 => a.enter_standard_section(c, ".bss"),
    b".tdata"               => a.enter_standard_section(c, ".tdata"),
    b".tbss"                => a.enter_standard_section(c, ".tbss"),
    b".section"             => a.enter_section(c),
    b".pushsection"         => a.push_section(c),
    b".popsection"          => a.pop_section(at),
    b".previous"            => a.previous_section(at),
    b".subsection"          => a.subsection(c),
    b".ident"               => a.identify(c),
    b".version"             => a.version_note(c),
    // Hints that change nothing that is loaded.
    b".addrsig" | b".addrsig_sym" | b".extern" | b".line" | b".cg_profile" | b".no_dead_strip" => messages::ignore(c),
}

impl Assembler<'_> {
    /// Takes a statement that starts with a dot. A macro hides a directive of the same name, but for the conditions.
    #[inline(never)]
    pub fn directive(&mut self, name: &[u8], span: Span, cursor: &mut Cursor<'_>) -> Result {
        if let Some(called) = self.macros.find(name).filter(|_| conditions::Part::of(name).is_none()) {
            return self.call_macro(&called, span, cursor);
        }
        self.built_in(name, &span, cursor).unwrap_or_else(|| self.respelt_directive(name, &span, cursor))?;
        cursor.expect_end()
    }

    #[inline]
    fn built_in(&mut self, name: &[u8], span: &Span, cursor: &mut Cursor<'_>) -> Option<Result> {
        if let Some(handler) = steering(name) {
            return Some(handler(self, cursor, span));
        }
        let outcome = match building(name) {
            Some(handler) => handler(self, cursor, span),
            None => self.other_directive(name, span, cursor)?,
        };
        if outcome.is_ok() {
            self.announce(|| Statement::Directive(&cursor.text()[cursor.since(span.start)]));
        }
        Some(outcome)
    }

    #[inline(never)]
    fn other_directive(&mut self, name: &[u8], span: &Span, cursor: &mut Cursor<'_>) -> Option<Result> {
        dwarf::directive(self, name, span, cursor).or_else(|| amdgpu::directive(self, name, span, cursor))
    }

    #[cold]
    fn respelt_directive(&mut self, name: &[u8], span: &Span, cursor: &mut Cursor<'_>) -> Result {
        self.built_in(&name.to_ascii_lowercase(), span, cursor).unwrap_or_else(|| {
            let known =
                STEERING.iter().chain(BUILDING).copied().chain(amdgpu::directive_names()).chain(self.macros.names());
            Err(suggest(Error::new(span.clone(), format!("unknown directive `{}`", show(name))), nearest(name, known)))
        })
    }

    /// Takes items with commas between them. There may be none.
    #[inline]
    fn list(&mut self, cursor: &mut Cursor<'_>, mut item: impl FnMut(&mut Self, &mut Cursor<'_>) -> Result) -> Result {
        while !cursor.at_statement_end() {
            item(self, cursor)?;
            if !cursor.at_statement_end() {
                cursor.expect(b',')?;
            }
        }
        Ok(())
    }
}
