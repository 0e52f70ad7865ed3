//! Offload bundles, and the host files that hold them. No I/O happens here.
