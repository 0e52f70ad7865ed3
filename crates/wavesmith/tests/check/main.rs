//! The `check` command, and `asm --check`.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const FAULTY: &str = ".globl k\nk: ds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm\n";

fn folder_with(source: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("k.s"), format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n{source}")).unwrap();
    folder
}

/// The exit code and the messages.
fn run(folder: &TempDir, arguments: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavesmith"));
    let output = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn the_exit_code_tells_findings_from_failures() {
    let folder = folder_with(FAULTY);
    let (code, messages) = run(&folder, "check k.s");
    assert!(code == 1 && messages.contains("k.s:4:1") && messages.contains("put `s_waitcnt lgkmcnt(0)`"), "{messages}");
    let allowed = run(&folder, "check k.s --allow missing-wait");
    assert_eq!(allowed, (0, "k.s: no findings in 1 function and 3 instructions\n".to_owned()));
    assert_eq!(run(&folder, "check k.s absent.s").0, 2);
    assert_eq!(run(&folder_with("v_unknown"), "check k.s").0, 2);
    assert_eq!(run(&folder_with(""), "check k.s").0, 2);
}

#[test]
fn what_is_not_followed_is_not_called_clean() {
    let (code, messages) = run(&folder_with("s_setpc_b64 s[0:1]"), "check k.s");
    assert!(code == 0 && messages.ends_with("but not everything could be checked\n"), "{messages}");
}

#[test]
fn a_binary_is_reported_as_json() {
    let folder = folder_with(FAULTY);
    assert_eq!(run(&folder, "asm k.s").0, 0);
    let (code, messages) = run(&folder, "check k.hsaco --message-format json");
    let finding: serde_json::Value = serde_json::from_str(&messages).unwrap();
    assert_eq!((code, &finding["function"], &finding["offset"]), (1, &"k".into(), &8.into()));
    assert_eq!((&finding["rule"], &finding["fix"]), (&"missing-wait".into(), &"s_waitcnt lgkmcnt(0)".into()));
    assert_eq!(run(&folder, "check k.hsaco --mcpu gfx1100").0, 2);
}

#[test]
fn a_finding_stops_asm_from_writing() {
    let folder = folder_with(FAULTY);
    assert_eq!(run(&folder, "asm --check k.s").0, 1);
    assert!(!folder.path().join("k.hsaco").exists());
}
