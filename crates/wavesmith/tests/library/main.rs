//! The public library, beyond what its documentation shows.

use wavesmith::{Assembler, CodeObject, ErrorKind, Format, Isa, Linker, PROCESSORS, Target, WaveSize};

const KERNEL: &str = include_str!("../drop_in/kernel.s");

fn assembler(target: &str) -> Assembler {
    Assembler::new().target(target.parse().unwrap())
}

#[test]
fn source_reads_no_file_without_a_resolver() {
    for directive in [".include", ".incbin"] {
        let source = format!("{directive} {:?}", concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"));
        assert!(wavesmith::assemble(source, "gfx942").unwrap_err().to_string().contains("may not read files"));
    }
}

#[test]
fn each_failure_has_its_kind() {
    let object = assembler("gfx942").format(Format::Relocatable).assemble(KERNEL).unwrap().bytes;
    let two_sections = "s_nop 0\n.section .text.other, \"ax\"\ns_nop 0";
    for (result, kind, message) in [
        (wavesmith::assemble("", "gfx9422"), ErrorKind::Options, "did you mean `gfx942`"),
        (assembler("gfx942").code_object_version(9).assemble("").map(|it| it.bytes), ErrorKind::Options, "4, 5 or 6"),
        (assembler("gfx942").allow("nothing").assemble("").map(|it| it.bytes), ErrorKind::Options, "`nothing`"),
        (wavesmith::assemble("s_branch nowhere", "gfx942"), ErrorKind::Source, "nowhere"),
        (assembler("gfx942").format(Format::Raw).assemble(two_sections).map(|it| it.bytes), ErrorKind::Link, "both"),
        (wavesmith::link(&[&object, &object]), ErrorKind::Link, "scale"),
        (wavesmith::link(&[&object[..], b"text"]), ErrorKind::Object, "object 1: not an ELF file"),
        (wavesmith::disassemble(&object[..100]).map(String::into_bytes), ErrorKind::Object, "damaged"),
    ] {
        let error = result.unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(message), "{error:?}");
    }
}

#[test]
fn warnings_and_printed_text_come_back_as_data() {
    let source = ".print \"hello\"\n.warning \"careful\"\n";
    let output = assembler("gfx942").assemble(source).unwrap();
    assert_eq!((&output.printed[..], &*output.warnings[0].message), (&b"hello\n"[..], "careful"));
    let error = assembler("gfx942").assemble(format!("{source}.error \"stop\"")).unwrap_err();
    assert_eq!((error.printed(), error.diagnostics().len()), (&b"hello\n"[..], 2));
}

#[test]
fn one_call_equals_assembling_then_linking() {
    let object = assembler("gfx1100").format(Format::Relocatable).assemble(KERNEL).unwrap().bytes;
    assert_eq!(wavesmith::link(&[&object]).unwrap(), wavesmith::assemble(KERNEL, "gfx1100").unwrap());
    assert!(Linker::new().strip(true).link(&[&object]).unwrap().len() < wavesmith::link(&[&object]).unwrap().len());
}

#[test]
fn kernels_have_their_resources_and_code() {
    let file = assembler("gfx1100").wave_size(WaveSize::Wave64).define("SCALE", 9).assemble(KERNEL).unwrap().bytes;
    let object = CodeObject::parse(&file).unwrap();
    let (kernel, function) = (&object.kernels().unwrap()[0], &object.functions()[0]);
    assert_eq!((&*kernel.name, kernel.wave_size, kernel.vgprs), ("scale", WaveSize::Wave64, 8));
    let code: Vec<_> = function.instructions().map(Result::unwrap).collect();
    assert_eq!(code[0].to_string(), "v_mov_b32_e32 v1, 9");
    assert_eq!(code[3].branch_target(), Some(code[1].address()));
    assert_eq!(Assembler::new().assemble(object.source()).unwrap().bytes.len(), file.len());
}

#[test]
fn threads_share_an_assembler_and_get_the_same_bytes() {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(wavesmith::Error, wavesmith::Output, Linker, CodeObject<'_>, wavesmith::Instructions<'_>)>();
    let assembler = assembler("gfx942");
    let expected = assembler.assemble(KERNEL).unwrap().bytes;
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(assembler.assemble(KERNEL).unwrap().bytes, expected));
        }
    });
}

#[test]
fn decoding_accounts_for_every_byte() {
    let mut random = fastrand::Rng::with_seed(6);
    for processor in PROCESSORS {
        let code: Vec<u8> = (0..random.usize(400..500)).map(|_| random.u8(..)).collect();
        let mut copy = Vec::new();
        for item in Isa::new(Target::new(processor)).decode(&code, 0) {
            match item {
                Ok(instruction) => instruction.append_to(&mut copy),
                Err(skipped) => copy.extend(&code[skipped.address as usize..][..skipped.size]),
            }
        }
        assert_eq!(copy, code, "{}", processor.name);
    }
}
