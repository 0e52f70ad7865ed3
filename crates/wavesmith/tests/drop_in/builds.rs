//! Build tools rebuild when an included file changes, and only then.

use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::folder::Folder;

const COMPILE: &str = "clang -x assembler --target=amdgcn-amd-amdhsa -mcpu=gfx942 -c -MD -MF top.d top.s -o top.o";

fn project() -> Folder {
    let folder = Folder::ours();
    folder.write("top.s", ".include \"delay.inc\"\n");
    folder.write("delay.inc", "s_nop 1\n");
    // Time stamps are coarse, and ccache distrusts a file that has only just been written.
    age(&folder, "top.s");
    age(&folder, "delay.inc");
    folder
}

fn age(folder: &Folder, name: &str) {
    File::open(folder.path(name)).unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
}

fn rebuilds_after_a_change(folder: &Folder, build: &str) {
    assert!(folder.run(build).contains("top.s"));
    assert!(!folder.run(build).contains("top.s"));
    folder.run("sleep 0.1; echo s_nop 2 > delay.inc");
    assert!(folder.run(build).contains("top.s"));
    assert!(folder.run("llvm-objdump -d top.o").contains("s_nop 2"));
}

#[test]
#[ignore = "needs Make"]
fn make() {
    let folder = project();
    folder.write("Makefile", format!("top.o: top.s\n\t{COMPILE}\n-include top.d\n"));
    rebuilds_after_a_change(&folder, "make");
}

#[test]
#[ignore = "needs Ninja"]
fn ninja() {
    let folder = project();
    let rule = format!("rule as\n  command = {COMPILE}\n  depfile = top.d\n  deps = gcc\nbuild top.o: as top.s\n");
    folder.write("build.ninja", rule);
    rebuilds_after_a_change(&folder, "ninja");
}

#[test]
#[ignore = "needs ccache"]
fn ccache() {
    let folder = project();
    let ccache = r#"CCACHE_DIR="$PWD/cache" CCACHE_EXTRAFILES=delay.inc ccache"#;
    let build = format!("rm -f top.o; {ccache} {COMPILE}; llvm-objdump -d top.o; {ccache} --print-stats");
    assert!(folder.run(&build).contains("\ncache_miss\t1\n"));
    let cached = folder.run(&build);
    assert!(cached.contains("\ncache_miss\t1\n") && cached.contains("s_nop 1"));
    folder.write("delay.inc", "s_nop 2\n");
    assert!(folder.run(&build).contains("s_nop 2"));
}
