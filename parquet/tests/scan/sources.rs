//! What a scan asks of its source, and what it does when the source fails.

use crate::files::{ROWS, ids, ids_of, orders, small_pages, write};
use bitsieve_parquet::{ByteSource, ErrorKind, ParquetFile};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// It fails once it has been read `most_reads` times.
struct Counted {
    bytes: Vec<u8>,
    reads: Arc<AtomicUsize>,
    most_reads: usize,
}

impl ByteSource for Counted {
    fn size(&self) -> u64 {
        self.bytes.size()
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        if self.reads.fetch_add(1, Relaxed) >= self.most_reads {
            return Err(io::Error::other("the store is down"));
        }
        self.bytes.read_at(offset, into)
    }
}

fn counted(most_reads: usize) -> (ParquetFile, Arc<AtomicUsize>) {
    let reads = Arc::new(AtomicUsize::new(0));
    let source = Counted { bytes: write(&orders(), small_pages()), reads: reads.clone(), most_reads };
    (ParquetFile::open_source("orders", source).unwrap(), reads)
}

#[test]
fn neighbouring_chunks_are_read_together() {
    let (file, reads) = counted(usize::MAX);
    assert_eq!(ids(&mut file.scan().read_size(1 << 20).build().unwrap()).len(), ROWS as usize);
    assert_eq!(reads.load(Relaxed), 1 + 4, "the footer, and each row group");
}

#[test]
fn a_failed_read_is_reported_and_the_position_says_where_to_go_on() {
    for most_reads in 1..4 {
        let mut scan = counted(most_reads).0.scan().batch_rows(700).build().unwrap();
        let mut returned = Vec::new();
        let error = loop {
            match scan.next_batch() {
                Ok(batch) => returned.extend(ids_of(&batch.expect("it doesn't end in silence"))),
                Err(error) => break error,
            }
        };
        let message = error.to_string();
        assert!(message.starts_with("orders: row group ") && message.ends_with("the store is down"), "{message}");
        assert_eq!(error.kind(), ErrorKind::Io);
        assert_eq!(returned, Vec::from_iter(0..scan.position() as i64));
        assert_eq!(scan.next_batch().err(), Some(error));
    }
}
