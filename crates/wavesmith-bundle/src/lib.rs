//! Offload bundles, and the host files that hold them. No I/O happens here.
//!
//! [`find`] gives the bundles in any file; [`write`] and [`compress`] make one.
//!
//! ```
//! use wavesmith_bundle::{Entry, find, write};
//!
//! let file = write(&[Entry { id: "hipv4-amdgcn-amd-amdhsa--gfx942", data: b"code" }], 4096);
//! let bundle = find(&file).next().unwrap()?;
//! assert_eq!(bundle.entries().next().unwrap().target_id(), Some("gfx942"));
//! # Ok::<(), wavesmith_bundle::Error>(())
//! ```

mod bundle;
mod compressed;
mod error;
mod find;
mod id;

pub use bundle::{Bundle, Entry, write};
pub use compressed::{DECOMPRESSED_SIZE_LIMIT, compress};
pub use error::Error;
pub use find::{ArchiveMember, archive_members, find};
pub use id::BundleId;
