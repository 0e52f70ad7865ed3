//! The compressed offload bundle: a header, then a plain bundle as one zlib or zstd stream.

use std::io::{self, Read};

use md5::{Digest, Md5};
use ruzstd::decoding::StreamingDecoder;
use ruzstd::encoding::CompressionLevel;

use crate::Error;
use crate::bundle::{take, take_number};

pub const MAGIC: &[u8] = b"CCOB";
/// The most bytes that one bundle may decompress to.
pub const DECOMPRESSED_SIZE_LIMIT: u64 = 4 << 30;

const ZLIB: u16 = 0;
const ZSTD: u16 = 1;
/// The window that zstd picks at most when it does not know the size of its input.
const USUAL_WINDOW_LIMIT: u64 = 128 << 20;

/// Decompresses the bundle at the start of `data`, and tells where it ends.
pub fn decompress(data: &[u8]) -> Result<(Vec<u8>, usize), Error> {
    let mut rest = &data[MAGIC.len()..];
    let (version, method) = (take_number::<2>(&mut rest)? as u16, take_number::<2>(&mut rest)? as u16);
    let (total_size, size) = match version {
        1 => (None, take_number::<4>(&mut rest)?),
        2 => (Some(take_number::<4>(&mut rest)?), take_number::<4>(&mut rest)?),
        3 => (Some(take_number::<8>(&mut rest)?), take_number::<8>(&mut rest)?),
        _ => return Err(Error::UnknownVersion(version)),
    };
    let expected_hash = take(&mut rest, 8)?;
    if size > DECOMPRESSED_SIZE_LIMIT {
        return Err(Error::TooLarge(size));
    }
    let header_size = (data.len() - rest.len()) as u64;
    // Version 1 does not say where it ends: its stream does.
    let plain = match total_size {
        Some(total_size) => read_stream(&mut take(&mut rest, total_size.wrapping_sub(header_size))?, method, size)?,
        None => read_stream(&mut rest, method, size)?,
    };
    if plain.len() as u64 != size || hash(&plain) != expected_hash {
        return Err(Error::damaged("a decompressed bundle does not have the size and hash that its header states"));
    }
    Ok((plain, data.len() - rest.len()))
}

fn read_stream(stream: &mut &[u8], method: u16, size: u64) -> Result<Vec<u8>, Error> {
    // The buffer grows with what the stream really holds, so a false size allocates nothing.
    let mut plain = Vec::new();
    let outcome = match method {
        ZLIB => flate2::bufread::ZlibDecoder::new(stream).take(size + 1).read_to_end(&mut plain),
        ZSTD => StreamingDecoder::new_with_max_window_size(stream, size.max(USUAL_WINDOW_LIMIT))
            .map_err(io::Error::other)
            .and_then(|decoder| decoder.take(size + 1).read_to_end(&mut plain)),
        _ => return Err(Error::UnknownMethod(method)),
    };
    outcome.map_err(|error| Error::Damaged(format!("a bundle does not decompress: {error}")))?;
    Ok(plain)
}

/// Compresses a plain bundle with zstd.
///
/// The header is of version 2, which more runtimes load, unless a size needs the 64 bits of version 3.
pub fn compress(plain: &[u8]) -> Vec<u8> {
    let stream = ruzstd::encoding::compress_to_vec(plain, CompressionLevel::Fastest);
    let fits_32_bits = u32::try_from(plain.len().max(stream.len() + 24)).is_ok();
    let (version, width) = if fits_32_bits { (2u16, 4) } else { (3, 8) };
    let total_size = 16 + 2 * width + stream.len();
    let [total_size, size] = [total_size, plain.len()].map(|size| (size as u64).to_le_bytes());
    let format = [version, ZSTD].map(u16::to_le_bytes);
    [MAGIC, format.as_flattened(), &total_size[..width], &size[..width], &hash(plain), &stream].concat()
}

fn hash(plain: &[u8]) -> [u8; 8] {
    let digest = Md5::digest(plain);
    std::array::from_fn(|at| digest[at])
}
