use crate::*;

fn printed(source: &str) -> String {
    let assembly = assembly(source);
    assert_eq!(assembly.diagnostics, []);
    String::from_utf8(assembly.printed).unwrap()
}

#[test]
fn calls_are_cut_into_arguments_as_in_llvm() {
    let cases = [
        ("1 + 2 3 4 , 5", "1+2|3|4 , 5"),
        ("1 -2, (a , b) x", "1-2|(a , b)|x"),
        ("a% b", "a%|b|"),
        (",,1", "|9|1"),
        ("b = 2, a=x", "x|2|"),
        ("a == b ; comment", "a==b|9|"),
        ("\"x y\", \"\"", "x y||"),
    ];
    for (call, expected) in cases {
        let source = format!(".macro m a b=9 c:vararg\n.print \"\\a|\\b|\\c\"\n.endm\nm {call}");
        assert_eq!(printed(&source).trim_end(), expected, "{call}");
    }
}

#[test]
fn counters_and_separators_expand() {
    assert_eq!(
        printed(".macro n\n.endm\n.macro .m a\n.print \"\\a\\()x \\@ \\+\"\n.endm\nn\n.m p\n.m q"),
        "px 1 0\nqx 2 1\n"
    );
    assert_eq!(
        bytes(".rept 3\n.byte \\+\n.endr\n.irp v, 7 8\n.irpc d, 12\n.byte \\v\\d\n.endr\n.endr"),
        [0, 1, 2, 71, 72, 81, 82]
    );
}

#[test]
fn exitm_leaves_the_innermost_expansion_and_its_conditions() {
    assert_eq!(bytes(".macro m\n.rept 3\n.byte 1\n.if 1\n.exitm\n.endif\n.endr\n.byte 2\n.endm\nm"), [1, 2]);
}

#[test]
fn altmacro_replaces_bare_names_except_before_a_parenthesis() {
    assert_eq!(bytes(".altmacro\n.macro m n\n.if n\n.byte n\nm %n-1\n.endif\n.endm\nm 3"), [3, 2, 1]);
    assert_eq!(
        printed(".altmacro\n.macro m a\n.print \"a&x \\a a(\\a)\"\n.endm\nm <1 !> 2>"),
        "1 > 2x 1 > 2 a(1 > 2)\n"
    );
}

#[test]
fn altmacro_leaves_a_symbol_alone_that_an_unused_parameter_would_hide() {
    assert_eq!(bytes("b = 7\n.altmacro\n.macro m a, b, c\n.byte \\a, b, c\n.endm\nm 1, 2, 3"), [1, 7, 3]);
    assert_eq!(bytes("b = 7\n.altmacro\n.macro m a, b\n.byte a, b\n.endm\nm 1, 2"), [1, 2]);
}

#[test]
fn skipped_text_may_hide_directives_in_comments() {
    assert_eq!(
        bytes(".if 0\nx /*\n.endif\n*/\n.ascii \"/*\" ; /*\n.if 1\n.endif\n.elseif 1\n.byte 1\n.else\n.byte 2\n.endif"),
        [1]
    );
}

#[test]
fn an_error_points_at_the_body_then_at_each_call() {
    let source = ".macro outer a\n.macro inner b\n\n.byte \\a, \\b, ?\n.endm\ninner 1000-999\n.endm\n\nouter 1+1+1+1+1";
    let diagnostic = &assembly(source).diagnostics[0];
    let place = diagnostic.place.as_ref().unwrap();
    assert_eq!((place.line, place.column, &place.text[place.span.clone()]), (4, 15, "?"));
    assert_eq!(diagnostic.trace.iter().map(|call| call.place.line).collect::<Vec<_>>(), [6, 9]);
}

#[test]
fn instructions_can_be_traced_to_their_lines() {
    let source = b".macro m\ns_nop 1 ; inner\n.endm\ns_nop 0\nm ; outer";
    let assembly =
        assemble("test.s", source, &Options { record_instructions: true, ..options("gfx900") }, &mut NoFiles);
    let site = assembly.instructions[1];
    assert_eq!((site.section, site.offset), (0, 4));
    assert_eq!(assembly.sources.lines(site.location).collect::<Vec<_>>(), [&b"s_nop 1 ; inner"[..], b"m ; outer"]);
}
