//! Each file in `cases` has `// ld: FLAGS` lines, then objects that start with `// --- NAME [FLAGS]`.

use wavesmith_object::Image;
use wavesmith_object::abi::{SHF_ALLOC, SHT_PROGBITS};

use crate::workspace::{LLVM, OURS, Tools, Workspace, cases, check_expected, digest};

const KERNEL: &str = ".globl k\nk: s_endpgm\n.data\n.quad helper\n";
const HELPER: &str = ".globl helper\nhelper: s_setpc_b64 s[30:31]\n";

/// The target, the segments, and each section that is loaded or holds debug information.
fn describe(file: &[u8]) -> String {
    let Image { object, addresses, .. } = Image::parse(file).unwrap();
    let program_headers = &file[64..][..56 * usize::from(file[56])];
    let mut text = format!("  flags {:#x}, segments {:08x}\n", object.header.flags, digest(program_headers));
    for (section, address) in object.sections.iter().zip(addresses) {
        if section.flags & SHF_ALLOC != 0 || section.kind == SHT_PROGBITS && *section.name != *b".comment" {
            let (name, data) = (String::from_utf8_lossy(&section.name), &section.data);
            text += &format!("  {name:20} {address:#8x} {:6} {:08x}\n", data.size(), digest(data.bytes()));
        }
    }
    text
}

fn link_cases(tools: &Tools) {
    for (path, text) in cases("cases") {
        let workspace = Workspace::new();
        for part in text.split("// --- ").skip(1) {
            let (heading, source) = part.split_once('\n').unwrap();
            let (name, flags) = heading.split_once(' ').unwrap_or((heading, ""));
            workspace.assemble(tools, name, flags, source);
        }
        let descriptions = text.lines().filter_map(|line| line.strip_prefix("// ld: ")).map(|flags| {
            workspace.run(&format!("{} {flags} -o out", tools.ld));
            format!("{flags}\n{}", describe(&workspace.read("out")))
        });
        check_expected(&path, tools, &descriptions.collect::<String>());
    }
}

#[test]
fn cases_map_as_expected() {
    link_cases(&OURS);
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_expected_maps_are_those_of_lld() {
    link_cases(&LLVM);
}

fn with_objects() -> Workspace {
    let workspace = Workspace::new();
    workspace.assemble(&OURS, "k", "", KERNEL);
    workspace.assemble(&OURS, "helper", "", HELPER);
    let helper = workspace.read("helper.o");
    workspace.write(
        "libhelp.a",
        [format!("!<arch>\n{:48}{:<10}`\n", "helper.o/", helper.len()).into_bytes(), helper].concat(),
    );
    workspace.write("list", "k.o\r\n\"helper.o\"\r\n");
    workspace
}

/// As clang, HIP's driver, Triton and Tensile write them. Each links both objects.
const COMMAND_LINES: [&str; 6] = [
    "--no-undefined -shared -plugin-opt=mcpu=gfx90a k.o helper.o -plugin-opt=-mattr=-xnack -o out",
    "-flavor gnu -m elf64_amdgpu --no-undefined -shared -plugin-opt=-amdgpu-internalize-symbols --lto-partitions=8 \
     --whole-archive -o out k.o libhelp.a --no-whole-archive",
    "-flavor gnu -shared k.o helper.o -oout",
    "--no-undefined -shared @list --build-id=none -o out",
    "-shared -z defs --gc-sections k.o -L nowhere -L. -lhelp --output=out",
    "-shared --start-group -L . -l:libhelp.a k.o --end-group -o out",
];

#[test]
fn real_command_lines_link_both_objects() {
    let workspace = with_objects();
    for flags in COMMAND_LINES {
        workspace.run(&format!("wavesmith ld {flags}"));
        let linked = workspace.read("out");
        let sections = Image::parse(&linked).unwrap().object.sections;
        assert_eq!(sections.iter().find(|section| *section.name == *b".text").unwrap().data.size(), 8, "{flags}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn real_command_lines_map_as_with_lld() {
    let workspace = with_objects();
    for flags in COMMAND_LINES {
        let [ours, theirs] = [OURS, LLVM].map(|tools| {
            workspace.run(&format!("{} {flags}", tools.ld));
            describe(&workspace.read("out"))
        });
        assert_eq!(ours, theirs, "{flags}");
    }
}

#[test]
fn failures_name_the_cause_and_keep_the_earlier_output() {
    let workspace = with_objects();
    workspace.write("out", "earlier");
    for (flags, expected) in [
        ("-shared --no-undefined k.o", "k.o:(.data+0x0): undefined symbol `helper`"),
        ("-shared helper.o --whole-archive libhelp.a", "defined in helper.o and in libhelp.a(helper.o)"),
        ("-shared k.s", "k.s: not an ELF file"),
        ("-shared k.o -lmissing", "cannot find libmissing.a"),
        ("-shared k.o --version-script=v", "--version-script=v is not supported"),
        ("-shared k.o -z notext", "-z notext is not supported"),
        ("-shared k.o --build-id=0x123", "pairs of hex digits"),
        ("k.o", "add -shared"),
    ] {
        let errors = workspace.fail(&format!("wavesmith ld {flags} -o out"));
        assert!(errors.contains(expected), "{errors}");
        assert_eq!(workspace.read("out"), b"earlier");
    }
}
