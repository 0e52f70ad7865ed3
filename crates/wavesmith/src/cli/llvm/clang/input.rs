//! Telling source from objects, and refusing other languages.

use std::path::Path;

use anyhow::bail;

/// Each language that needs a compiler: what to call it, its names after `-x`, and its extensions.
#[rustfmt::skip]
const OTHER_LANGUAGES: &[(&str, &[&str], &[&str])] = &[
    ("assembly for the C preprocessor", &["assembler-with-cpp"], &["S", "sx"]),
    ("C",                               &["c"],                  &["c", "i", "h"]),
    ("C++",                             &["c++"],                &["cc", "cpp", "cxx", "c++", "C", "ii", "hpp"]),
    ("HIP",                             &["hip"],                &["hip", "cu"]),
    ("OpenCL C",                        &["cl"],                 &["cl", "clcpp"]),
    ("LLVM IR",                         &["ir"],                 &["ll", "bc"]),
];

/// Whether an input is assembly source, rather than something to link. `language` is the `-x` in force.
pub fn is_source(path: &Path, language: Option<&str>) -> anyhow::Result<bool> {
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    let other = OTHER_LANGUAGES.iter().find_map(|&(title, names, extensions)| {
        language.map_or(extensions.contains(&extension), |language| names.contains(&language)).then_some(title)
    });
    match (language, other.or(language)) {
        (Some("assembler"), _) => Ok(true),
        (_, Some(title)) => bail!(
            "{} is {title}, which needs the real clang; wavesmith takes only assembly (.s or -x assembler) and objects",
            path.display()
        ),
        _ if path == Path::new("-") => bail!("source on standard input needs `-x assembler` before the `-`"),
        _ => Ok(matches!(extension, "s" | "asm")),
    }
}
