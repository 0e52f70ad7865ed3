//! Why a file gives no bundles.

use std::fmt;

use crate::DECOMPRESSED_SIZE_LIMIT;

/// Why a file, or a bundle in it, cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The file is no code object, bundle, host file or archive.
    UnknownFormat,
    /// The file is a host file or an archive with no GPU code in it.
    NoGpuCode,
    /// The archive only names its members' files.
    ThinArchive,
    /// A compressed bundle has this format version.
    UnknownVersion(u16),
    /// A compressed bundle uses this compression method.
    UnknownMethod(u16),
    /// A compressed bundle states this size, which is over [`DECOMPRESSED_SIZE_LIMIT`].
    TooLarge(u64),
    /// The file contradicts itself in this way.
    Damaged(String),
}

impl Error {
    pub(crate) fn damaged(problem: impl fmt::Display) -> Error {
        Error::Damaged(problem.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::UnknownFormat => f.write_str("not a code object, offload bundle, host binary or archive"),
            Error::NoGpuCode => f.write_str("no AMD GPU code found: no code object, and no .hip_fatbin section"),
            Error::ThinArchive => f.write_str("a thin archive holds no code; name its members' files instead"),
            Error::UnknownVersion(version) => {
                write!(f, "a compressed bundle has format version {version}; expected 1, 2 or 3")
            }
            Error::UnknownMethod(method) => {
                write!(f, "a bundle is compressed with method {method}; expected 0 (zlib) or 1 (zstd)")
            }
            Error::TooLarge(size) => write!(
                f,
                "a bundle would decompress to {size} bytes, over the limit of {} GiB on decompressed size",
                DECOMPRESSED_SIZE_LIMIT >> 30
            ),
            Error::Damaged(problem) => write!(f, "truncated or damaged file: {problem}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Error {
        Error::damaged(error)
    }
}
