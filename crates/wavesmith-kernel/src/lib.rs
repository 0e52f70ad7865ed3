//! What a kernel declares: descriptors and metadata. No I/O happens here.
//!
//! - [`descriptor`]: the 64 bytes behind `.amdhsa_kernel`, in both directions.
//! - [`code_header`]: the 256 bytes behind `.amd_kernel_code_t`, in both directions.
//! - [`metadata`]: YAML and MessagePack, and a typed view of the kernels that they describe.
//! - [`Resources`]: what a processor has to give, and how many waves fit.
//! - [`rules`]: whether a kernel's code, descriptor and metadata agree.

mod bits;
pub mod code_header;
pub mod descriptor;
mod fault;
pub mod metadata;
mod resources;
pub mod rules;

pub use bits::RawBits;
pub use fault::{Fault, Subject};
pub use resources::{Demand, Limit, Occupancy, Resources, SpecialSgprs, waves_by_sgprs, waves_by_vgprs};
