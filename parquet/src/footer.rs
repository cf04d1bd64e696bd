//! Finding and checking a file's footer.

use crate::error::{Error, Result, fail};
use crate::io::Io;
use crate::limits::{self, MAX_GROUP_ROWS, MAX_METADATA_BYTES, MAX_SCHEMA_DEPTH};
use crate::thrift::{Fault, Reader, kind};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};

/// Most footers fit this, and so take one read.
const LIKELY_BYTES: u64 = 64 << 10;
const MAGIC: &[u8; 4] = b"PAR1";
const ENCRYPTED_MAGIC: &[u8; 4] = b"PARE";
/// The magic at each end, and the footer's size.
const FRAME_BYTES: u64 = 12;

/// Fields of Thrift's `FileMetaData` and `SchemaElement`.
const SCHEMA: i64 = 2;
const ENCRYPTION_ALGORITHM: i64 = 8;
const NUM_CHILDREN: i64 = 5;

pub struct Footer {
    pub metadata: ParquetMetaData,
    /// Whether some columns are encrypted, although the footer isn't.
    pub has_encrypted_columns: bool,
}

pub fn read(io: &Io) -> Result<Footer> {
    let size = io.size();
    match size {
        0 => fail!(Data, "the file is empty"),
        1..FRAME_BYTES => fail!(Data, "it is not a Parquet file: it has only {size} bytes"),
        _ => {}
    }
    let tail = io.read(size.saturating_sub(LIKELY_BYTES)..size)?;
    let (tail, magic) = tail.split_last_chunk().expect("the frame fits");
    let (tail, footer_size) = tail.split_last_chunk().expect("the frame fits");
    match magic {
        MAGIC => {}
        ENCRYPTED_MAGIC => fail!(Unsupported, "the file is encrypted"),
        _ if io.read(0..4)?.as_slice() == MAGIC => fail!(Data, "the file is cut short: it has no Parquet footer"),
        _ => fail!(Data, "it is not a Parquet file: it doesn't end in PAR1"),
    }
    let footer_size = u32::from_le_bytes(*footer_size);
    if u64::from(footer_size) > size - FRAME_BYTES {
        fail!(Data, "the footer claims {footer_size} bytes, but the file has {size}");
    }
    let footer_size = limits::checked("the footer's size", footer_size, MAX_METADATA_BYTES)?;
    match tail.len().checked_sub(footer_size) {
        Some(start) => decode(&tail[start..]),
        None => decode(&io.read(size - 8 - footer_size as u64..size - 8)?),
    }
}

fn decode(bytes: &[u8]) -> Result<Footer> {
    // The `parquet` crate allocates what a list claims, and recurses as deep as a schema nests. So walk it first.
    let mut depth = 0;
    let mut has_encrypted_columns = false;
    let walked = Reader(bytes).fields(|reader, id, kind| {
        has_encrypted_columns |= id == ENCRYPTION_ALGORITHM;
        match (id, kind) {
            (SCHEMA, kind::LIST) => schema_depth(reader).map(|found| depth = found.max(depth)),
            _ => reader.skip(kind),
        }
    });
    walked.map_err(|_| Error::data("the footer is damaged"))?;
    limits::checked("the depth of the schema", depth as u64, MAX_SCHEMA_DEPTH)?;

    let metadata =
        ParquetMetaDataReader::decode_metadata(bytes).map_err(|error| Error::from(error).within("the footer"))?;
    let leaves = metadata.file_metadata().schema_descr().num_columns();
    for (index, group) in metadata.row_groups().iter().enumerate() {
        limits::checked("the number of rows in a row group", group.num_rows(), MAX_GROUP_ROWS)?;
        if group.num_columns() != leaves {
            fail!(Data, "row group {index} has {} columns, but the schema has {leaves}", group.num_columns());
        }
    }
    Ok(Footer { metadata, has_encrypted_columns })
}

/// Walks the schema's elements, which are a tree in depth-first order.
fn schema_depth(reader: &mut Reader) -> Result<usize, Fault> {
    let (elements, _) = reader.list()?;
    // For each group on the path to the next element, its children that are still to come.
    let mut awaited: Vec<u64> = Vec::new();
    let mut depth = 0;
    for _ in 0..elements {
        let mut children = 0;
        reader.fields(|reader, id, kind| match (id, kind) {
            (NUM_CHILDREN, kind::I32) => reader.int().map(|count| children = count as u64),
            (NUM_CHILDREN, _) => Err(Fault::Malformed),
            _ => reader.skip(kind),
        })?;
        if children >= elements {
            return Err(Fault::Malformed);
        }
        depth = depth.max(awaited.len());
        awaited.push(children);
        while awaited.pop_if(|count| *count == 0).is_some() {
            awaited.last_mut().into_iter().for_each(|count| *count -= 1);
        }
    }
    Ok(depth)
}
