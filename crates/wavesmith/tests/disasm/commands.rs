//! `disasm`, `info` and `extract` as people run them.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;
use wavesmith_bundle::Entry;

use crate::{build, error_of, facts, output_of, program, wavesmith};

/// A folder with `k.co`, and with `fat.bin`: a plain bundle for two targets, then a compressed one for a third.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let bundle = |ids: &[(&str, &str)]| {
        let parts: Vec<_> =
            ids.iter().map(|(id, it)| (format!("hipv4-amdgcn-amd-amdhsa--{id}"), build(&program(it)))).collect();
        wavesmith_bundle::write(&parts.iter().map(|(id, data)| Entry { id, data }).collect::<Vec<_>>(), 4096)
    };
    let plain = bundle(&[("gfx90a:xnack+", "gfx90a:xnack+"), ("gfx90a:xnack-", "gfx90a:xnack-")]);
    let compressed = wavesmith_bundle::compress(&bundle(&[("gfx1100", "gfx1100")]));
    fs::write(folder.path().join("fat.bin"), [plain, compressed].concat()).unwrap();
    fs::write(folder.path().join("escape.bin"), bundle(&[("../../x\n", "gfx942")])).unwrap();
    fs::write(folder.path().join("k.co"), build(&program("gfx942"))).unwrap();
    folder
}

fn json_of(folder: &TempDir, arguments: &str) -> Value {
    serde_json::from_str(&output_of(wavesmith(folder.path(), arguments))).unwrap()
}

#[test]
fn two_commands_make_a_round_trip() {
    let folder = folder();
    output_of(wavesmith(folder.path(), "disasm fat.bin --target gfx1100 --addresses -o k.s"));
    output_of(wavesmith(folder.path(), "asm k.s -o k2.co"));
    assert_eq!(facts(&fs::read(folder.path().join("k2.co")).unwrap()), facts(&build(&program("gfx1100"))));
    assert!(error_of(wavesmith(folder.path(), "disasm k.co -o ./k.co")).contains("would replace the input"));
}

#[test]
fn an_unclear_choice_lists_the_choices() {
    let folder = folder();
    for (arguments, expected) in [
        ("disasm fat.bin", "3 code objects match"),
        ("disasm fat.bin --target gfx90a", "\n  --index 1: gfx90a:xnack-"),
        ("disasm fat.bin --target gfx942", "the targets are:\n  gfx1100\n  gfx90a:xnack+\n"),
        ("disasm fat.bin --index 3", "they run from 0 to 2"),
        ("disasm k.co --kernel l", "2 kernels match `l`:\n  looping\n  _Z5plainPf: plain(float*)"),
        ("info k.co --kernel absent", "no kernel matches `absent`"),
    ] {
        let error = error_of(wavesmith(folder.path(), arguments));
        assert!(error.contains(expected), "{arguments}: {error}");
    }
    let source = output_of(wavesmith(folder.path(), "disasm fat.bin --target gfx90a:xnack- --kernel plain(float*)"));
    assert!(source.contains("--gfx90a:xnack-\"") && source.contains("_Z5plainPf:") && !source.contains("looping"));
}

#[test]
fn bare_code_may_be_bytes_or_hex() {
    let folder = tempfile::tempdir().unwrap();
    let disassemble = |contents: &[u8], flags: &str| {
        fs::write(folder.path().join("code"), contents).unwrap();
        wavesmith(folder.path(), &format!("disasm code{flags}"))
    };
    let utf16: Vec<u8> = "\u{feff}7D820501\r\nBF810000\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let bytes = b"[0x01,0x05,0x82,0x7d] ; caf\xe9\r0xbf810000";
    for contents in [&b"\x01\x05\x82\x7d\x00\x00\x81\xbf"[..], b"7D820501 BF810000", bytes, &utf16] {
        let source = output_of(disassemble(contents, " --mcpu gfx1030 --wave-size 64"));
        assert!(source.contains("\tv_cmp_lt_u32_e32 vcc, v1, v2\n\ts_endpgm\n"), "{source}");
    }
    assert!(error_of(disassemble(b"BF810000\nBF81000O", " --mcpu gfx1030")).contains("line 2: expected a byte"));
    assert!(error_of(disassemble(b"BF810000", "")).contains("pass `--mcpu`"));
    assert!(output_of(disassemble(b"    ", " --mcpu gfx900 --format raw")).contains("v_lshrrev_b32"));
}

#[test]
fn json_has_operands_and_branch_targets() {
    let document = json_of(&folder(), "disasm k.co --json --kernel looping");
    let instructions = &document["functions"][0]["instructions"];
    assert_eq!(instructions[4]["branch_target"], instructions[2]["address"]);
    assert_eq!(
        (&instructions[3]["bytes"], &instructions[3]["mnemonic"]),
        (&json!("ff0202020000c03f"), &json!("v_add_f32_e32"))
    );
    let destination = json!({
        "field": "vdst", "role": "write", "implicit": false,
        "kind": "register", "name": "v1", "bank": "vector", "first": 1, "count": 1,
    });
    assert_eq!(instructions[3]["operands"][0], destination);
}

#[test]
fn info_shows_resources_arguments_and_the_mix() {
    let folder = folder();
    let table = output_of(wavesmith(folder.path(), "info k.co -C"));
    let rows: Vec<_> = table.lines().skip(1).collect();
    let expected = [
        "VGPRs AGPRs SGPRs    LDS  Scratch Spills     Code Wave Waves/SIMD Limited by      Kernel",
        "   24     8    66   4096        0      3      168   64          4 LDS             looping",
        "   24     8    66   4096        0      -        8   64          8 wave slots      plain(float*)",
    ];
    assert_eq!(rows, expected);
    let document = json_of(&folder, "info fat.bin --json --args --mix --kernel looping");
    let objects = document["code_objects"].as_array().unwrap();
    let places: Vec<_> = objects.iter().map(|object| json!([object["target"], object["offset"].is_u64()])).collect();
    assert_eq!(places, [json!(["gfx90a:xnack+", true]), json!(["gfx90a:xnack-", true]), json!(["gfx1100", false])]);
    let kernel = &objects[2]["kernels"][0];
    assert_eq!((&kernel["wave_size"], &kernel["instruction_mix"]["s_movk_i32"]), (&json!(32), &json!(4)));
    assert_eq!((&kernel["arguments"][1]["name"], &kernel["arguments"][1]["offset"]), (&json!("count"), &json!(8)));
}

#[test]
fn extract_keeps_to_its_folder_and_spares_edited_files() {
    let folder = folder();
    assert_eq!(output_of(wavesmith(folder.path(), "extract escape.bin -o out")), "out/escape.bin-0-.._.._x_.co\n");
    let extract = "extract fat.bin --target gfx90a:xnack- -o out";
    let path = folder.path().join(output_of(wavesmith(folder.path(), extract)).trim_end());
    assert!(path.ends_with("out/fat.bin-1-gfx90a_xnack-.co"));
    assert_eq!(fs::read(&path).unwrap(), build(&program("gfx90a:xnack-")));
    output_of(wavesmith(folder.path(), extract));
    fs::write(&path, "patched").unwrap();
    assert!(error_of(wavesmith(folder.path(), extract)).contains("--force"));
    assert_eq!(fs::read(&path).unwrap(), b"patched");
}

#[test]
fn colour_adds_only_escapes() {
    let folder = folder();
    let coloured = output_of(wavesmith(folder.path(), "disasm k.co --color always"));
    assert!(coloured.contains("\x1b[1ms_endpgm\x1b[0m"));
    let parts = coloured.split('\x1b').enumerate();
    let plain: String =
        parts.map(|(index, part)| if index == 0 { part } else { part.split_once('m').unwrap().1 }).collect();
    assert_eq!(plain, output_of(wavesmith(folder.path(), "disasm k.co")));
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = folder();
    for arguments in ["disasm k.co", "disasm k.co --json", "info k.co", "info k.co --json", "objdump -d -"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavesmith"));
        command.args(arguments.split(' ')).current_dir(folder.path()).stdout(writer).stderr(Stdio::piped());
        let output = command.stdin(fs::File::open(folder.path().join("k.co")).unwrap()).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{arguments}");
    }
}
