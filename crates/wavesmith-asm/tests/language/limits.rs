//! Tests run on threads with 2 MB of stack, as a library's callers may.

use crate::*;

#[test]
fn endless_sources_are_refused_by_name() {
    assert_refused(".macro m\nm\nm\n.endm\nm", "limit of 256 nested macro calls");
    assert_refused(".rept 1000000000\n.endr", "bytes of text");
    assert_refused(&format!(".macro m a\nm {}\n.endm\nm x", "\\a".repeat(2000)), "bytes of text");
    assert_refused(".fill 1<<40, 4, 1", "bytes of section data");
    assert_refused(".fill n, 4, 1\nn = 1<<40", "bytes of section data");
    assert_refused(".p2align 31", "bytes of alignment");
    assert_refused("a: .space b-a+1\nb:", "passes to settle");
    assert_refused(&format!(".long {}1", "-(".repeat(100_000)), "nested parentheses");
}

#[test]
fn the_deepest_expression_fits_inside_the_deepest_macro() {
    let expression = format!("{}1{}", "1||1&&1==1+1|1*(".repeat(256), ")".repeat(256));
    let source = format!(".macro m n\n.if \\n\nm \\n-1\n.else\ns_mov_b32 s0, {expression}\n.endif\n.endm\nm 255");
    assert_eq!(words(&source), [0xbe80_0081]);
}

#[test]
fn long_chains_need_no_stack() {
    const LENGTH: u32 = 50_000;
    let chain: String =
        (0..LENGTH).map(|index| format!("a{} = a{index} + a{index} - a{index} + 1\n", index + 1)).collect();
    assert_eq!(words(&format!("{chain}.long a{LENGTH}\na0 = 0")), [LENGTH]);
    assert_eq!(words(&format!(".long x{}\nx = 0", "+1".repeat(LENGTH as usize))), [LENGTH]);
}

#[test]
fn a_chain_that_is_evaluated_at_each_link_is_refused() {
    let source: String = (0..10_000).map(|index| format!("a{index} = a{} + 1\nx = a0\n", index + 1)).collect();
    assert_refused(&source, "steps to evaluate symbols");
}

#[test]
fn repeated_errors_are_folded_and_capped() {
    let folded = assembly(".rept 1000\n.byte 256\n.endr").diagnostics;
    assert_eq!((folded.len(), folded[0].repeats), (1, 999));
    let capped = Options { error_limit: Some(3), ..options("gfx900") };
    let diagnostics = assemble("test.s", ".err\n".repeat(10).as_bytes(), &capped, &mut NoFiles).diagnostics;
    assert_eq!((diagnostics.len(), diagnostics[3].message.as_str()), (4, "stopped after 3 errors"));
}
