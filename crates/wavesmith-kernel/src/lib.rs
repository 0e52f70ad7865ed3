//! What a kernel declares: descriptors and metadata. No I/O happens here.
