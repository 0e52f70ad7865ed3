//! `wavesmith bundler`, with the command lines that Tensile and clang give.

use crate::workspace::{LLVM, OURS, Tools, Workspace};

const TARGETS: &str =
    "host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-,hipv4-amdgcn-amd-amdhsa--gfx1100";

fn with_inputs() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("empty", "");
    workspace.write("a", (0..100_000u32).flat_map(|n| (n % 1000 * 7).to_le_bytes()).collect::<Vec<_>>());
    workspace.write("b", "other code");
    workspace
}

fn bundle(workspace: &Workspace, tools: &Tools, flags: &str) -> Vec<u8> {
    let files = "--input=empty --input=a --input=b --output=bundle";
    workspace.run(&format!("{} --type=o {flags} --targets={TARGETS} {files}", tools.bundler));
    workspace.read("bundle")
}

fn bundle_and_open(maker: &Tools, opener: &Tools) {
    let workspace = with_inputs();
    for flags in ["", "--bundle-align=4096", "--compress --bundle-align=4096"] {
        let size = bundle(&workspace, maker, flags).len();
        assert_eq!(size < 100_000, flags.contains("compress"));
        let listing = workspace.run(&format!("{} --type=o --input=bundle -list", opener.bundler));
        let mut ids: Vec<_> = listing.lines().collect();
        ids.sort_unstable();
        let expected =
            "hipv4-amdgcn-amd-amdhsa--gfx1100 hipv4-amdgcn-amd-amdhsa--gfx90a:xnack- host-x86_64-unknown-linux-gnu-";
        assert_eq!(ids.join(" "), expected);
        let targets = "hip-amdgcn-amd-amdhsa--gfx1100,hipv4-amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-";
        let files = "--input=bundle --output=b2 --output=a2";
        workspace.run(&format!("{} --type=o --targets={targets} {files} --unbundle", opener.bundler));
        assert!(workspace.read("a2") == workspace.read("a") && workspace.read("b2") == workspace.read("b"));
    }
}

#[test]
fn bundles_are_listed_and_opened() {
    bundle_and_open(&OURS, &OURS);
}

#[test]
#[ignore = "needs LLVM 22"]
fn each_bundler_opens_the_bundles_of_the_other() {
    bundle_and_open(&OURS, &LLVM);
    bundle_and_open(&LLVM, &OURS);
    let workspace = with_inputs();
    for flags in ["", "--bundle-align=4096"] {
        assert!(bundle(&workspace, &OURS, flags) == bundle(&workspace, &LLVM, flags));
    }
}

#[test]
fn failures_name_the_cause() {
    let workspace = with_inputs();
    bundle(&workspace, &OURS, "");
    let gfx906 = "hip-amdgcn-amd-amdhsa--gfx906";
    for (flags, expected) in [
        (format!("--type=o --unbundle --targets={gfx906} --input=bundle"), "has no entry for"),
        (format!("--type=o --targets={gfx906},{gfx906}:xnack+ --inputs=a,b"), "conflict"),
        (format!("--type=o --targets={gfx906} --inputs=a,b"), "one --input for each"),
        (format!("--type=ll --targets={gfx906} --input=a"), "--type=ll is not supported"),
        ("--type=o --targets=gfx906 --input=a".to_owned(), "invalid target `gfx906`"),
    ] {
        let errors = workspace.fail(&format!("wavesmith bundler {flags} --output=out"));
        assert!(errors.contains(expected), "{errors}");
    }
    workspace.run(&format!(
        "wavesmith bundler -type=o -unbundle -allow-missing-bundles -targets={gfx906} -input=bundle -output=out"
    ));
    assert_eq!(workspace.read("out"), b"");
}
