//! Comparisons with LLVM's own tools.

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Output, Stdio};
use std::thread;

use fastrand::Rng;
use wavesmith_kernel::code_header::CodeHeader;
use wavesmith_kernel::descriptor::{Descriptor, Directives, Field};
use wavesmith_kernel::metadata::{self, Booleans, Node};
use wavesmith_kernel::{Demand, Resources};
use wavesmith_object::{Note, Object, SectionData};
use wavesmith_target::{PROCESSORS, Setting, Target};

use crate::descriptor::random_block;
use crate::metadata::{EXAMPLES, random_node};

fn run(command: &str, input: &[u8]) -> Output {
    let mut words = command.split(' ');
    let mut command = Command::new(words.next().unwrap());
    let mut child =
        command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input).unwrap());
        child.wait_with_output().unwrap()
    })
}

fn assemble(os: &str, target: &Target, source: &str) -> Output {
    let xnack = if target.xnack == Setting::Off { " -mattr=-xnack" } else { "" };
    let name = target.processor.name;
    run(&format!("llvm-mc-22 -triple=amdgcn-amd-{os} -mcpu={name}{xnack} -filetype=obj -o -"), source.as_bytes())
}

fn section(output: &Output, name: &str) -> Vec<u8> {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let object = Object::parse(&output.stdout).unwrap();
    match &object.sections.iter().find(|section| &*section.name == name.as_bytes()).unwrap().data {
        SectionData::Bytes(bytes) => bytes.to_vec(),
        SectionData::Zeros(_) => panic!("{name} has no contents"),
    }
}

/// Every processor that LLVM 22 has, every other one with `xnack-`.
fn targets() -> impl Iterator<Item = Target> {
    let known = PROCESSORS.iter().filter(|processor| !["gfx940", "gfx941"].contains(&processor.name));
    known.enumerate().map(|(index, processor)| match Target::new(processor) {
        target if processor.has_xnack() && index % 2 == 0 => Target { xnack: Setting::Off, ..target },
        target => target,
    })
}

fn kernels<'a>(blocks: impl IntoIterator<Item = &'a Directives>) -> String {
    let kernel = |(index, block)| format!(".amdhsa_kernel k{index}\n{block}.end_amdhsa_kernel\n");
    ".rodata\n".to_owned() + &blocks.into_iter().enumerate().map(kernel).collect::<String>()
}

#[test]
#[ignore = "needs LLVM 22"]
fn descriptors_are_accepted_refused_and_listed_alike() {
    let mut rng = Rng::with_seed(1);
    for target in targets() {
        let blocks = (0..600).map(|_| random_block(&mut rng, &target));
        let (accepted, mut refused): (Vec<_>, Vec<_>) = blocks.partition(|block| block.encode(&target).is_ok());

        let descriptors: Vec<_> = accepted.iter().map(|block| block.encode(&target).unwrap()).collect();
        let recovered: Vec<_> = descriptors.iter().map(|descriptor| descriptor.directives(&target, 40)).collect();
        let all = || accepted.iter().chain(recovered.iter().filter(|block| block.raw.is_empty()));
        let output = assemble("amdhsa", &target, &kernels(all()));
        for (block, bytes) in all().zip(section(&output, ".rodata").chunks(Descriptor::SIZE)) {
            assert_eq!(block.encode(&target).unwrap().bytes, bytes, "{target}\n{block}");
        }

        if target.processor.version[0] >= 8 {
            let listing = String::from_utf8(run("llvm-objdump-22 -D -j .rodata -", &output.stdout).stdout).unwrap();
            for (index, descriptor) in descriptors.iter().enumerate() {
                let (ours, start) = (descriptor.listing(6).to_string(), format!(".amdhsa_kernel k{index}\n"));
                let theirs = listing.split_once(&start).and_then(|(_, rest)| rest.split_once(".end_amdhsa_kernel"));
                assert_eq!(Some(&*ours), theirs.map(|(lines, _)| lines), "{target}");
            }
        }

        refused.retain(|block| block.encode(&target).unwrap_err().rule.is_none());
        let errors = String::from_utf8(assemble("amdhsa", &target, &kernels(&refused)).stderr).unwrap();
        let lines: Vec<usize> = errors.lines().filter_map(|line| line.split(':').nth(1)?.parse().ok()).collect();
        let mut first = 2;
        for block in &refused {
            let last = first + block.iter().count() + 1;
            assert!(lines.iter().any(|line| (first..=last).contains(line)), "LLVM accepts on {target}:\n{block}");
            first = last + 1;
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn code_headers_have_the_same_bytes() {
    let mut rng = Rng::with_seed(2);
    for target in targets() {
        let mut header = CodeHeader { bytes: [0; CodeHeader::SIZE] };
        rng.fill(&mut header.bytes);
        let mut assignments = header.assignments(&target);
        assignments.raw.clear();
        assignments.values.retain(|_| rng.bool());
        let source = format!(".amd_kernel_code_t\n{assignments}.end_amd_kernel_code_t\n");
        let bytes = section(&assemble("mesa3d", &target, &source), ".text");
        assert_eq!(assignments.encode(&target).bytes, *bytes, "{target}\n{assignments}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn metadata_has_the_same_bytes() {
    let mut rng = Rng::with_seed(3);
    let written =
        |node: Node| node.to_yaml().lines().skip(1).filter(|&line| line != "...").collect::<Vec<_>>().join("\n  ");
    let trees = (0..1000).map(|_| format!("z:\n  {}", written(random_node(&mut rng, 3))));
    let examples = EXAMPLES.iter().map(|(yaml, _)| yaml.to_string());
    let blocks: Vec<_> = examples
        .chain(trees)
        .map(|yaml| format!("amdhsa.version: [1, 2]\namdhsa.kernels: []\n{yaml}\n\n...\n"))
        .collect();
    let source: String = blocks.iter().map(|yaml| format!(".amdgpu_metadata\n{yaml}.end_amdgpu_metadata\n")).collect();
    let section = section(&assemble("amdhsa", &crate::target("gfx900"), &source), ".note");
    let notes = Note::parse_all(&section).unwrap();
    assert_eq!(notes.len(), blocks.len());
    for (yaml, note) in blocks.iter().zip(notes) {
        assert_eq!(metadata::assemble(yaml.as_bytes(), Booleans::Lowercase).unwrap().to_msgpack(), note.data, "{yaml}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn occupancy_is_the_compilers() {
    let cases = [(1, 0, 256), (41, 0, 64), (65, 0, 256), (97, 0, 128), (200, 0, 256), (8, 20480, 256), (8, 10240, 64)];
    let mut module = String::new();
    for (index, (vgprs, lds, size)) in cases.into_iter().enumerate() {
        let last = vgprs - 1;
        let attributes = format!(r#""amdgpu-flat-work-group-size"="{size},{size}" "amdgpu-lds-size"="{lds}""#);
        let body = format!(r#"call void asm sideeffect "", "~{{v{last}}}"() ret void"#);
        writeln!(module, "define amdgpu_kernel void @k{index}() {attributes} {{ {body} }}").unwrap();
    }
    for target in targets().filter(|target| !target.processor.is_generic()) {
        let output =
            run(&format!("llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu={}", target.processor.name), module.as_bytes());
        let text = String::from_utf8(output.stdout).unwrap();
        let theirs: Vec<u32> =
            text.lines().filter_map(|line| line.strip_prefix("; Occupancy: ")?.parse().ok()).collect();
        let resources = Resources::new(target.processor, target.wave_size);
        let wgp_mode = Field::WorkGroupProcessorMode.exists_on(target.processor);
        let demand =
            |(vgprs, lds_bytes, work_group_size)| Demand { vgprs, sgprs: 16, lds_bytes, work_group_size, wgp_mode };
        assert_eq!(theirs, cases.map(|case| resources.occupancy(&demand(case)).waves_per_simd), "{target}");
    }
}
