//! The IDs of bundle entries.

use std::fmt;

/// The parts of an ID such as `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`. It displays in LLVM's normal form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BundleId<'a> {
    /// The offload kind: `host`, `hip`, `hipv4` or `openmp`.
    pub kind: &'a str,
    /// Architecture, vendor, OS and environment.
    pub triple: [&'a str; 4],
    /// The processor and its settings, or nothing.
    pub target_id: &'a str,
}

impl<'a> BundleId<'a> {
    /// Splits an ID. As in older bundles, the environment may be left out.
    pub fn parse(id: &'a str) -> Option<BundleId<'a>> {
        let mut parts = id.splitn(5, '-');
        let [kind, architecture, vendor, os] = [parts.next()?, parts.next()?, parts.next()?, parts.next()?];
        let (environment, target_id) = match parts.next().unwrap_or_default() {
            rest if rest.starts_with("gfx") => ("", rest),
            rest => rest.split_once('-').unwrap_or((rest, "")),
        };
        let known = |part: &'a str| if part.is_empty() { "unknown" } else { part };
        let environment = match (os, environment) {
            ("amdhsa", "" | "unknown") => "",
            _ => known(environment),
        };
        Some(BundleId { kind, triple: [known(architecture), known(vendor), known(os), environment], target_id })
    }

    /// Whether an entry with this ID serves a request for that one: it has the same triple and processor, and needs
    /// no setting that the request lacks.
    pub fn serves(&self, request: &BundleId<'_>) -> bool {
        let same_kind = self.kind == request.kind || self.is_hip() && request.is_hip();
        same_kind
            && self.triple == request.triple
            && self.processor() == request.processor()
            && self.settings().all(|needed| request.settings().any(|setting| setting == needed))
    }

    /// Whether the two could not share a bundle, since for one processor only one of them leaves a setting open.
    pub fn conflicts_with(&self, other: &BundleId<'_>) -> bool {
        let sets_all_of = |a: &BundleId<'_>, b: &BundleId<'_>| {
            let name = |setting: &str| setting.trim_end_matches(['+', '-']).to_owned();
            b.settings().all(|theirs| a.settings().any(|ours| name(ours) == name(theirs)))
        };
        self.processor() == other.processor() && !(sets_all_of(self, other) && sets_all_of(other, self))
    }

    /// Whether the offload kind is one of HIP's.
    pub fn is_hip(&self) -> bool {
        matches!(self.kind, "hip" | "hipv4")
    }

    fn processor(&self) -> &'a str {
        self.target_id.split(':').next().unwrap_or_default()
    }

    fn settings(&self) -> impl Iterator<Item = &'a str> {
        self.target_id.split(':').skip(1)
    }
}

impl fmt::Display for BundleId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}-{}", self.kind, self.triple.join("-"), self.target_id)
    }
}
