use std::borrow::Cow;
use std::collections::BTreeMap;

use fastrand::Rng;
use wavesmith_kernel::metadata::{self, Booleans, MAX_DEPTH, Node, Property, Value, pal};

/// YAML, and the MessagePack that LLVM 22 makes of it.
#[rustfmt::skip]
pub const EXAMPLES: &[(&str, &[u8])] = &[
    ("z: [1, -1, 0x10, 010, 0b11, 0o17, -200, 200]", b"\x81\xa1z\x98\x01\xff\x10\x08\x03\x0f\xd1\xff\x38\xcc\xc8"),
    ("z: [08, 1.5, 0.0, .inf]", b"\x81\xa1z\x94\xca\x41\0\0\0\xca\x3f\xc0\0\0\xcb\0\0\0\0\0\0\0\0\xa4.inf"),
    ("z: [y, True, null, '1', \"true\"]", b"\x81\xa1z\x95\xa1y\xa4True\xa4null\x01\xc3"),
    ("z: [!str 1, !!str 1, !int 5, !nil x, !bool y, !other 1]", b"\x81\xa1z\x96\xa11\x01\x05\xc0\xc3\xa11"),
    ("b: 1\nB: 2\ntrue: 3\n7: 4\n-1: 5", b"\x85\xff\x05\x07\x04\xc3\x03\xa1B\x02\xa1b\x01"),
    ("y:\nz: {b, c: , d: 1,}", b"\x82\xa1y\x90\xa1z\x83\xa1b\x90\xa1c\x90\xa1d\x01"),
    ("x: a ; one\n// two\ny: b// three\nz: c # four", b"\x83\xa1x\xa1a\xa1y\xa1b\xa1z\xa1c"),
    ("z: \"a;b//c #\"", b"\x81\xa1z\xa8a;b//c #"),
    ("z: a[1],{2}:b#c", b"\x81\xa1z\xaca[1],{2}:b#c"),
    ("z: \"\\x41\\xff\\u00e9\\n\\0\"", b"\x81\xa1z\xa7A\xc3\xbf\xc3\xa9\n\0"),
    ("z: 'it''s \\n'", b"\x81\xa1z\xa7it's \\n"),
    ("z: a\n  b\n\n  c", b"\x81\xa1z\xa5a b\nc"),
    ("z: \"a\n  b\"", b"\x81\xa1z\xa3a b"),
    ("x: |\n  a\n   b\ny: >\n  a\n  b\nz: |-\n  12", b"\x83\xa1x\xa5a\n b\n\xa1y\xa4a b\n\xa1z\x0c"),
    ("z:\n- 1\n- - 2\n  - 3\n-\n  a: 1\n- b: 2\n  c: 3", b"\x81\xa1z\x94\x01\x92\x02\x03\x81\xa1a\x01\x82\xa1b\x02\xa1c\x03"),
    ("z:\n\t-\t1", b"\x81\xa1z\x91\x01"),
    ("z: [a: 1, b c,\n  d:e, {\"f\":2}]", b"\x81\xa1z\x94\x81\xa1a\x01\xa3b c\xa3d:e\x81\xa1f\x02"),
    ("? y\n: &anchor 1\nz : 2", b"\x82\xa1y\x01\xa1z\x02"),
];

const KERNEL: &str = "\
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: add
    .symbol: add.kd
    .args:
      - { .name: out, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .offset: !str 8, .size: 4, .value_kind: by_value, .type_name: 'uint' }
    .kernarg_segment_size: 12
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 10
    .vgpr_count: 3
    .max_flat_workgroup_size: 1024
    .reqd_workgroup_size: [16, 4, 2]
    .vendor_key: kept
";

fn msgpack(yaml: &str) -> Vec<u8> {
    Node::from_yaml(yaml.as_bytes()).unwrap_or_else(|error| panic!("{error} in {yaml:?}")).to_msgpack()
}

/// A tree whose strings are made of the pieces that mean something to YAML or to the assembler.
pub fn random_node(rng: &mut Rng, depth: u8) -> Node<'static> {
    let value = match rng.u8(..if depth == 0 { 7 } else { 11 }) {
        0 => Value::Unsigned(rng.u64(..) >> rng.u8(..64)),
        1 => Value::Signed(!(rng.i64(0..) >> rng.u8(..63))),
        2 => [Value::Nil, Value::Bool(true), Value::Float(0.5), Value::Float(1e300)][rng.usize(..4)].clone(),
        3..7 => Value::String(Cow::Owned(random_text(rng).into_bytes())),
        7 | 8 => Value::List((0..rng.u8(..4)).map(|_| random_node(rng, depth - 1)).collect()),
        _ => {
            let keys = (0..rng.u8(..4)).map(|_| format!(".k{}", random_text(rng))).collect::<Vec<_>>();
            let entries: BTreeMap<_, _> = keys.into_iter().map(|key| (key, random_node(rng, depth - 1))).collect();
            let entry = |(key, value): (String, _)| [Value::String(key.into_bytes().into()).into(), value];
            Value::Map(entries.into_iter().map(entry).collect())
        }
    };
    value.into()
}

fn random_text(rng: &mut Rng) -> String {
    const PIECES: &str = "a|1|0x1p3|true|inf|nan(1)|-|- |: | #|;|//|/*|'|\"|\\|\n|\r|\t| |\0|é|😀|[|}|,|!|&|*|...|---|.end_amdgpu_metadata";
    let pieces: Vec<_> = PIECES.split('|').collect();
    (0..rng.u8(..4)).map(|_| *rng.choice(&pieces).unwrap()).collect()
}

#[test]
fn yaml_gives_llvms_bytes_with_any_line_ending() {
    for (yaml, bytes) in EXAMPLES {
        for ending in ["\n", "\r\n", "\r"] {
            assert_eq!(msgpack(&format!("---\n{yaml}\n...\n").replace('\n', ending)), *bytes, "{yaml:?}");
        }
    }
}

#[test]
fn any_tree_comes_back_through_both_forms() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let node = random_node(&mut rng, 3);
        assert_eq!(msgpack(&node.to_yaml()), node.to_msgpack(), "{}", node.to_yaml());
        assert_eq!(Node::from_msgpack(&node.to_msgpack()).unwrap(), node);
    }
}

#[test]
fn damaged_yaml_is_read_or_refused_with_a_span_inside_it() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..20_000 {
        let mut yaml = if rng.bool() { KERNEL } else { rng.choice(EXAMPLES).unwrap().0 }.as_bytes().to_vec();
        for _ in 0..rng.u8(1..4) {
            let at = rng.usize(..=yaml.len());
            let end = (at + rng.usize(..3)).min(yaml.len());
            yaml.splice(at..end, random_text(&mut rng).into_bytes());
        }
        yaml.truncate(rng.usize(..=2 * yaml.len()));
        if let Err(error) = metadata::assemble(&yaml, Booleans::Lowercase) {
            assert!(error.span.start <= error.span.end && error.span.end <= yaml.len(), "{}", yaml.escape_ascii());
        }
    }
}

#[test]
fn damaged_notes_are_refused() {
    let note = msgpack(KERNEL);
    assert!((0..note.len()).all(|length| Node::from_msgpack(&note[..length]).is_err()));
    assert!(Node::from_msgpack(b"\xdd\xff\xff\xff\xff").unwrap_err().message.contains("cut short"));
}

#[test]
fn depth_is_limited() {
    for opener in ["[", "- ", "{a: "] {
        let error = Node::from_yaml(opener.repeat(100_000).as_bytes()).unwrap_err();
        assert!(error.message.contains(&format!("limit of {MAX_DEPTH}")), "{error}");
    }
    assert!(Node::from_msgpack(&[0x91; 100_000]).unwrap_err().message.contains("limit"));
}

#[test]
fn a_foreign_note_is_reported_as_inexact() {
    let note = metadata::assemble(KERNEL.as_bytes(), Booleans::Lowercase).unwrap().to_msgpack();
    assert!(metadata::recover(&note).unwrap().is_exact);
    let unsorted = b"\x82\xaeamdhsa.version\x92\x01\x02\xaeamdhsa.kernels\x90";
    let wide = b"\x82\xaeamdhsa.kernels\x90\xaeamdhsa.version\x92\x01\xcc\x02";
    assert!(!metadata::recover(unsorted).unwrap().is_exact);
    assert!(!metadata::recover(wide).unwrap().is_exact);
}

#[test]
fn kernels_have_a_typed_view() {
    let root = metadata::assemble(KERNEL.as_bytes(), Booleans::Lowercase).unwrap();
    let kernel = metadata::kernels(&root).next().unwrap();
    assert_eq!((kernel.name(), kernel.symbol()), (&b"add"[..], &b"add.kd"[..]));
    assert_eq!((kernel.number(Property::Vgprs), kernel.work_group_size()), (Some(3), Some(128)));
    let arguments: Vec<_> = kernel.arguments().iter().map(|argument| (argument.offset, argument.size)).collect();
    assert_eq!(arguments, [(0, 8), (8, 4)]);
}

#[test]
fn version_2_arguments_get_offsets_from_their_alignment() {
    let yaml = "Kernels:\n- Name: k\n  Args: [{Size: 1, Align: 1}, {Size: 8, Align: 8}]\n  CodeProps: {NumSGPRs: 9}";
    let root = Node::from_yaml(yaml.as_bytes()).unwrap();
    let kernel = metadata::kernels(&root).next().unwrap();
    assert_eq!((kernel.name(), kernel.number(Property::Sgprs)), (&b"k"[..], Some(9)));
    assert_eq!(kernel.arguments()[1].offset, 8);
}

#[test]
fn pal_registers_lose_their_names_and_are_sorted() {
    let yaml = b"amdpal.pipelines:\n- .registers:\n    0x2c0a (SPI_SHADER_PGM_RSRC1_PS): 0x42\n    11: 3";
    let note = pal::assemble(yaml).unwrap().to_msgpack();
    assert_eq!(note, b"\x81\xb0amdpal.pipelines\x91\x81\xaa.registers\x82\x0b\x03\xcd\x2c\x0a\x42");
    assert!(pal::recover(&note).unwrap().is_exact);
}

#[test]
fn pal_register_pairs_are_merged() {
    let mut registers = pal::Registers::default();
    [(5, 1), (3, 2), (5, 2)].into_iter().for_each(|(register, bits)| registers.set(register, bits));
    assert_eq!(registers.to_note(), [3_u32, 2, 5, 3].map(u32::to_le_bytes).as_flattened());
    assert_eq!(pal::Registers::from_note(&registers.to_note()), Some(registers));
    assert_eq!(pal::Registers::from_note(&[0; 16]), None);
}

#[test]
fn a_block_comment_does_not_become_a_key() {
    assert_eq!(msgpack("a: 1\n/* one\ntwo */\nb: 2"), msgpack("a: 1\nb: 2"));
}

#[test]
fn retired_processors_keep_the_booleans_of_their_llvm() {
    let yaml = b"amdhsa.version: [1, 2]\namdhsa.kernels: []\nz: [True, off, !str yes]";
    let note = |id| metadata::assemble(yaml, Booleans::of(crate::target(id).processor)).unwrap().to_msgpack();
    assert!(note("gfx941").ends_with(b"\xc3\xc2\xa3yes"));
    assert!(note("gfx942").ends_with(b"\xa4True\xa3off\xa3yes"));
}
