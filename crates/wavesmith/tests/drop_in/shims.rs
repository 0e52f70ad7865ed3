//! `shims`, `completions` and the choice of a command by the program's name.

use crate::folder::Folder;

const WAVESMITH: &str = concat!("'", env!("CARGO_BIN_EXE_wavesmith"), "'");

#[test]
fn every_name_selects_its_tool_with_or_without_a_version() {
    let folder = Folder::ours();
    folder.run(&format!("{WAVESMITH} shims bin --suffix 99"));
    for (name, command) in [
        ("clang", "clang"),
        ("amdclang++", "clang"),
        ("llvm-mc", "mc"),
        ("ld.lld", "ld"),
        ("llvm-objdump", "objdump"),
        ("clang-offload-bundler", "bundler"),
    ] {
        let help = folder.run(&format!("{WAVESMITH} {command} --help"));
        assert!(help.contains(&format!("wavesmith {command}")), "{help}");
        assert_eq!(folder.run(&format!("{name} --help")), help);
        assert_eq!(folder.run(&format!("{name}-99 --help")), help);
    }
}

#[test]
fn another_program_is_replaced_only_by_force() {
    let folder = Folder::ours();
    folder.run("mkdir tools; echo real > tools/ld.lld");
    assert!(folder.fail(&format!("{WAVESMITH} shims tools")).contains("tools/ld.lld is another program"));
    assert_eq!(folder.run("ls tools; cat tools/ld.lld"), "ld.lld\nreal\n");
    assert!(folder.run(&format!("{WAVESMITH} shims tools --force; tools/ld.lld --version")).starts_with("wavesmith"));
}

#[test]
fn a_link_to_an_earlier_copy_is_renewed() {
    let script = format!("ln -sf /gone/wavesmith bin/clang; {WAVESMITH} shims bin; bin/clang --version");
    assert!(Folder::ours().run(&script).starts_with("wavesmith"));
}

#[test]
fn completions_have_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Folder::ours().run(&format!("{WAVESMITH} completions {shell}"));
        assert!(["disasm", "objdump", "out-dir", "mcpu"].iter().all(|word| script.contains(word)), "{shell}");
    }
}
