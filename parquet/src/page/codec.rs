//! Calling each codec's library, with buffers that are used again.

use crate::error::{Error, Result, fail};
use crate::pool::Pool;
use crate::thrift::Reader;
use arrow_buffer::Buffer;
use parquet::basic::CompressionCodec as Codec;
use std::cell::RefCell;
use std::io::{self, Read};

thread_local! {
    /// One for all columns, so that its tables stay in the cache.
    static ZSTANDARD: RefCell<zstd::bulk::Decompressor<'static>> = RefCell::default();
}

/// Decompresses `input`, which must give exactly `size` bytes.
pub fn decompress(codec: Codec, input: Buffer, size: usize, pool: &mut Pool) -> Result<Buffer> {
    match codec {
        _ if size == 0 => return Ok(Buffer::default()),
        Codec::UNCOMPRESSED => return Ok(input),
        Codec::LZO => fail!(Unsupported, "LZO compression is not supported"),
        Codec::SNAPPY => {
            let mut rest = Reader(&input);
            if rest.varint() != Ok(size as u64) {
                fail!(Data, "a SNAPPY page is damaged: it doesn't have the {size} bytes that its header says");
            }
            if is_one_snappy_literal(rest.0, size) {
                return Ok(input.slice(input.len() - size));
            }
        }
        _ => {}
    }
    let mut output = pool.take(size)?;
    let damaged = |cause| Error::data(format_args!("a {codec:?} page is damaged: {cause}"));
    let filled = fill(codec, &input, &mut output[..size]).map_err(damaged)?;
    if filled != size {
        fail!(Data, "a {codec:?} page is damaged: it has {filled} bytes, where its header says {size}");
    }
    Ok(pool.share(output, size))
}

/// Packed codes seldom compress. Their page is then a tag, a length of 1 to 4 bytes, and the bytes as they are.
fn is_one_snappy_literal(elements: &[u8], size: usize) -> bool {
    /// The tag of a literal whose length, less one, is in the next byte. Each further byte adds 4.
    const LONG_LITERAL: usize = 60 << 2;
    match elements.len().checked_sub(size + 1) {
        Some(width @ 1..=4) => {
            usize::from(elements[0]) == LONG_LITERAL + 4 * (width - 1)
                && elements[1..=width].iter().rev().fold(0, |length, byte| length << 8 | usize::from(*byte)) == size - 1
        }
        _ => false,
    }
}

/// Gives the number of bytes that it wrote.
fn fill(codec: Codec, input: &[u8], output: &mut [u8]) -> io::Result<usize> {
    match codec {
        Codec::SNAPPY => Ok(snap::raw::Decoder::new().decompress(input, output)?),
        Codec::ZSTD => ZSTANDARD.with_borrow_mut(|context| context.decompress_to_buffer(input, output)),
        Codec::GZIP => read_all(flate2::bufread::MultiGzDecoder::new(input), output),
        Codec::BROTLI => read_all(brotli_decompressor::Decompressor::new(input, 4096), output),
        Codec::LZ4_RAW => lz4_block(input, output),
        // Writers have meant three formats by this one name.
        Codec::LZ4 => lz4_hadoop(input, output)
            .or_else(|_| read_all(lz4_flex::frame::FrameDecoder::new(input), output))
            .or_else(|_| lz4_block(input, output)),
        Codec::UNCOMPRESSED | Codec::LZO => unreachable!("the caller has dealt with {codec:?}"),
    }
}

fn read_all(mut decoder: impl Read, output: &mut [u8]) -> io::Result<usize> {
    decoder.read_exact(output)?;
    // Reading to the end checks the stream's own checksum.
    Ok(output.len() + decoder.read(&mut [0])?)
}

fn lz4_block(input: &[u8], output: &mut [u8]) -> io::Result<usize> {
    lz4_flex::block::decompress_into(input, output).map_err(io::Error::other)
}

/// Hadoop's frames each have their size, and then blocks that each have their compressed size.
fn lz4_hadoop(mut input: &[u8], output: &mut [u8]) -> io::Result<usize> {
    let read_size = |input: &mut &[u8]| {
        let mut bytes = [0; 4];
        input.read_exact(&mut bytes).map(|()| u32::from_be_bytes(bytes) as usize)
    };
    let mut filled = 0;
    while !input.is_empty() {
        let frame_end = read_size(&mut input)?.saturating_add(filled);
        while filled < frame_end {
            let size = read_size(&mut input)?;
            let block = input.split_off(..size).ok_or(io::ErrorKind::UnexpectedEof)?;
            filled += lz4_block(block, output.get_mut(filled..frame_end).ok_or(io::ErrorKind::InvalidData)?)?;
        }
    }
    if filled == output.len() { Ok(filled) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
