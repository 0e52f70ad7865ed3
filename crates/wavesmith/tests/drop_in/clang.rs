//! The rest of clang's command line.

use wavesmith::CodeObject;

use crate::folder::Folder;

#[test]
fn the_version_is_honest_and_has_what_tools_look_for() {
    let text = Folder::ours().run("amdclang++ --version");
    let first_line = text.lines().next().unwrap();
    assert!(first_line.starts_with("wavesmith ") && first_line.contains("clang"));
    assert_eq!(text.split("version ").nth(1).unwrap().split_whitespace().next(), Some("22.1.8"));
    assert!(text.contains("not clang") && text.contains("Target: amdgcn"));
}

#[test]
fn what_cannot_be_done_is_an_error_that_says_so() {
    let folder = Folder::ours();
    for (arguments, message) in [
        ("-c host.cpp", "host.cpp is C++, which needs the real clang"),
        ("-x hip kernel.s", "kernel.s is HIP"),
        ("-c kernel.S", "the C preprocessor"),
        ("- < kernel.s", "needs `-x assembler`"),
        ("-S kernel.s", "-S is not supported"),
        ("-flto kernel.s", "-flto is not supported"),
        ("-gsplit-dwarf kernel.s", "-gsplit-dwarf is not supported"),
        // MIOpen asks with this flag whether it is talking to an old assembler.
        ("-mno-code-object-v3 kernel.s", "-mno-code-object-v3 is not supported"),
        ("-Wa,--noexecstack kernel.s", "--noexecstack is not supported"),
        ("-Wa,--allow=nothing kernel.s", "no check is called `nothing`"),
        ("-Wl,-r kernel.s", "-r is not supported"),
        ("-Xclangas -target-feature -Xclangas +dpp kernel.s", "`+dpp` is not supported"),
        ("-mcode-object-version=3 kernel.s", "must be 4, 5 or 6"),
        ("--target=x86_64-linux-gnu kernel.s", "`x86_64-linux-gnu` is not a target"),
        ("-c kernel.s kernel.s -o both.o", "several sources"),
        ("kernel.s -o kernel.s", "would replace the source"),
        ("", "no input files"),
    ] {
        let errors = folder.fail(&format!("clang -mcpu=gfx942 {arguments}"));
        assert!(errors.contains(message), "{arguments}: {errors}");
    }
    assert!(!folder.path("a.out").exists());
    assert_eq!(folder.text("kernel.s"), include_str!("kernel.s"));
}

#[test]
fn xnack_flags_set_the_target() {
    let folder = Folder::ours();
    folder.run("clang -target amdgcn--amdhsa -mno-xnack -mcpu=gfx942 kernel.s");
    assert_eq!(CodeObject::parse(&folder.read("a.out")).unwrap().target().to_string(), "gfx942:xnack-");
}

#[test]
fn sources_and_objects_link_in_order_and_must_define_what_they_use() {
    let folder = Folder::ours();
    folder.write("caller.s", ".globl caller\ncaller: s_add_u32 s0, s0, callee@rel32@lo\n");
    folder.write("callee.s", ".globl callee\n.hidden callee\n.type callee, @function\ncallee: s_endpgm\n");
    folder.run("clang -mcpu=gfx942 -c callee.s kernel.s; clang -mcpu=gfx942 caller.s callee.o kernel.s -o out");
    let file = folder.read("out");
    let object = CodeObject::parse(&file).unwrap();
    let names: Vec<_> = object.functions().into_iter().map(|it| it.name).filter(|it| !it.is_empty()).collect();
    assert_eq!(names, ["caller", "callee", "scale"]);
    assert!(folder.fail("clang -mcpu=gfx942 caller.s kernel.o -o out").contains("callee"));
    assert_eq!(folder.read("out"), file);
}

#[test]
fn warnings_can_be_hidden_or_fatal() {
    let folder = Folder::ours();
    folder.write("warns.s", ".warning \"careful\"\n");
    assert!(folder.fail("clang -mcpu=gfx942 -c -Wa,--fatal-warnings warns.s").contains("error: careful"));
    assert!(!folder.path("warns.o").exists());
    assert!(folder.run("clang -mcpu=gfx942 -c warns.s 2>&1").starts_with("warns.s:1:1: warning: careful"));
    assert_eq!(folder.run("clang -mcpu=gfx942 -c -Wa,--no-warn warns.s"), "");
}

#[test]
fn dependency_files_name_what_was_read() {
    let folder = Folder::ours();
    folder.run("mkdir 'my lib'; echo s_nop 0 > 'my lib/a.inc'; echo '.include \"a.inc\"' > top.s");
    for (flags, file, rule) in [
        ("-MD", "top.d", "top.o: top.s \\\n  my\\ lib/a.inc\n"),
        ("-MMD -MP -MFdeps -MT '$(OUT) b'", "deps", "$(OUT) b: top.s \\\n  my\\ lib/a.inc\nmy\\ lib/a.inc:\n"),
        ("-Wp,-MD,other -MQ '$x'", "other", "$$x: top.s \\\n  my\\ lib/a.inc\n"),
    ] {
        folder.run(&format!("clang -mcpu=gfx942 -c -I 'my lib' {flags} top.s"));
        assert_eq!(folder.text(file), rule);
    }
}
