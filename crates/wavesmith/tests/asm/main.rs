//! The `asm` and `mc` commands.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

const END: &[u8] = &[0, 0, 0x81, 0xbf];

fn run(folder: impl AsRef<Path>, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_wavesmith")).args(arguments.split(' ')).current_dir(folder).output().unwrap()
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

/// Each `diagnostics/NAME.s` must fail with the text in `NAME.txt`. Its first line is a comment that holds flags.
/// Set `WAVESMITH_REFRESH=1` to write those files instead.
#[test]
fn diagnostics_match_their_files() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/asm/diagnostics");
    let paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let sources: Vec<_> = paths.filter(|path| path.extension().is_some_and(|extension| extension == "s")).collect();
    assert!(!sources.is_empty());
    for path in sources {
        let source = fs::read_to_string(&path).unwrap();
        let flags = source.lines().next().unwrap().trim_start_matches("; ");
        let output = run(&folder, &format!("{flags} {} -o -", path.file_name().unwrap().display()));
        assert_eq!(output.status.code(), Some(1), "{}", path.display());
        if std::env::var_os("WAVESMITH_REFRESH").is_some() {
            fs::write(path.with_extension("txt"), &output.stderr).unwrap();
        }
        assert_eq!(text(&output.stderr), fs::read_to_string(path.with_extension("txt")).unwrap(), "{}", path.display());
    }
}

#[test]
fn includes_and_definitions_reach_the_output_and_the_rule_for_make() {
    let folder = folder_with(&[
        ("src/k.s", ".include \"near.inc\""),
        ("src/near.inc", ".include \"far x.inc\""),
        ("lib/far x.inc", "s_nop n"),
    ]);
    assert!(run(&folder, "asm src/k.s --mcpu gfx900 -I lib --defsym n=0x10 --raw -MD").status.success());
    assert_eq!(fs::read(folder.path().join("k.bin")).unwrap(), [0x10, 0, 0x80, 0xbf]);
    let rule = fs::read_to_string(folder.path().join("k.d")).unwrap();
    assert_eq!(rule, "k.bin: src/k.s \\\n  src/near.inc \\\n  lib/far\\ x.inc\n");
}

#[test]
fn one_bad_file_stops_no_other_and_keeps_its_earlier_output() {
    let folder = folder_with(&[("a.s", "s_endpgm"), ("b.s", ".err"), ("c.s", "s_endpgm"), ("out/b.bin", "earlier")]);
    let output = run(&folder, "asm a.s b.s c.s --mcpu gfx900 --raw --out-dir out");
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("1 of 3 files failed"));
    let written = ["a", "b", "c"].map(|name| fs::read(folder.path().join(format!("out/{name}.bin"))).unwrap());
    assert_eq!(written, [END, b"earlier", END]);
}

#[test]
fn every_file_is_assembled_when_no_thread_can_be_started() {
    let folder = folder_with(&[("a.s", "s_endpgm"), ("b.s", "s_endpgm")]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavesmith"));
    command.args("asm a.s b.s --mcpu gfx900 --raw --jobs 2 --out-dir out".split(' ')).current_dir(&folder);
    let output = command.env("RUST_MIN_STACK", (usize::MAX / 4).to_string()).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    let written = ["a", "b"].map(|name| fs::read(folder.path().join(format!("out/{name}.bin"))).unwrap());
    assert_eq!(written, [END, END]);
}

#[cfg(unix)]
#[test]
fn a_replaced_output_keeps_its_mode_and_its_link_and_leaves_nothing_behind() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = folder_with(&[("a.s", "s_endpgm"), ("out/a.bin", "earlier")]);
    let output = folder.path().join("out/a.bin");
    fs::set_permissions(&output, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&output, folder.path().join("link")).unwrap();
    assert!(run(&folder, "asm a.s --mcpu gfx900 --raw -o link").status.success());
    assert_eq!(fs::read(&output).unwrap(), END);
    assert_eq!(fs::metadata(&output).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(folder.path().join("out")).unwrap().count(), 1);
}

#[test]
fn no_output_replaces_a_source_or_another_output() {
    let folder = folder_with(&[("a.s", "s_endpgm"), ("other/a.s", "s_endpgm")]);
    assert!(text(&run(&folder, "asm a.s --mcpu gfx900 -o ./a.s").stderr).contains("would replace the source"));
    assert!(
        text(&run(&folder, "asm a.s other/a.s --mcpu gfx900 --out-dir out").stderr).contains("would both be written")
    );
    assert_eq!(fs::read_to_string(folder.path().join("a.s")).unwrap(), "s_endpgm");
}

#[test]
fn mc_shows_encodings_and_goes_on_after_an_error() {
    let folder =
        folder_with(&[("a.s", ".err\nl: s_branch l\ns_endpgm"), ("a.txt", "[0xff,0xff,0xff,0xff] 0,0,0x81,0xbf")]);
    let output = run(&folder, "mc -triple=amdgcn -mcpu=gfx900 -show-encoding a.s");
    assert!(text(&output.stderr).starts_with("a.s:1:1: error: "));
    let listed = text(&output.stdout).split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(listed, "l: s_branch l ; encoding: [A,A,0x82,0xbf] s_endpgm ; encoding: [0x00,0x00,0x81,0xbf]");
    assert_eq!(text(&run(&folder, "mc -arch=amdgcn -mcpu=gfx900 -disassemble a.txt").stdout), "\ts_endpgm\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_fits_in_little_address_space() {
    let folder = folder_with(&[("k.s", ".fill 0x40000, 4, 0xbf810000")]);
    let script = "ulimit -v 60000 && exec \"$0\" asm k.s --mcpu gfx900 --raw";
    let shell = Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_wavesmith")]).current_dir(&folder).output();
    assert_eq!(text(&shell.unwrap().stderr), "");
    assert_eq!(fs::read(folder.path().join("k.bin")).unwrap(), END.repeat(0x40000));
}
