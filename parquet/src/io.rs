//! Reading only the ranges that are needed, in few requests.

use crate::error::{Error, ErrorKind, Result, fail};
use crate::pool::Pool;
use crate::source::ByteSource;
use arrow_buffer::Buffer;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// Reading through a gap this small is cheaper than another request, even on a local disk.
const NEAR_BYTES: u64 = 16 << 10;
/// A chunk is read ahead by this much at first, and again after a jump.
const LEAST_AHEAD: u64 = 4 << 10;
/// While it is read in order, that doubles up to this, or for a local source to the second.
const MOST_AHEAD: u64 = 1 << 20;
const MOST_LOCAL_AHEAD: u64 = 64 << 10;
/// What was read ahead is copied to join the rest of its page. After a page this large, a local source is cheaper to
/// ask again, so only the next header is read.
const LARGE_PAGE_BYTES: u64 = 4 << 10;
const HEADER_BYTES: u64 = 512;

#[derive(Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, count: u64) {
        self.0.fetch_add(count, Relaxed);
    }

    /// Adds the nanoseconds that `work` takes.
    pub fn time<T>(&self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.add(started.elapsed().as_nanos() as u64);
        result
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

/// One scan's way to the source, and what has gone through it.
pub struct Io {
    source: Arc<dyn ByteSource>,
    /// The least that is read of a chunk at a time, if the source is far away.
    read_size: u64,
    pub bytes_read: Counter,
    pub pages_read: Counter,
    pub pages_passed_over: Counter,
    pub bytes_passed_over: Counter,
    pub read_time: Counter,
    pub decompression_time: Counter,
    /// The first failure of a page that the `parquet` crate asked for. The crate passes on only its text.
    pub failure: OnceLock<Error>,
}

impl Io {
    pub fn new(source: Arc<dyn ByteSource>, read_size: u64) -> Self {
        let [bytes_read, pages_read, pages_passed_over, bytes_passed_over, read_time, decompression_time] =
            Default::default();
        Self {
            source,
            read_size,
            bytes_read,
            pages_read,
            pages_passed_over,
            bytes_passed_over,
            read_time,
            decompression_time,
            failure: OnceLock::new(),
        }
    }

    pub fn size(&self) -> u64 {
        self.source.size()
    }

    fn most_ahead(&self) -> u64 {
        if self.source.is_local() { MOST_LOCAL_AHEAD } else { MOST_AHEAD }
    }

    fn check(&self, Range { start, end }: &Range<u64>) -> Result<usize> {
        if *end > self.size() {
            fail!(Data, "bytes {start} to {end} are needed, but the file has {}", self.size());
        }
        Ok((end - start) as usize)
    }

    fn fill(&self, offset: u64, into: &mut [u8]) -> Result {
        let size = into.len();
        self.bytes_read.add(size as u64);
        let failure = |cause| Error::new(ErrorKind::Io, format_args!("reading {size} bytes at {offset}: {cause}"));
        if size == 0 { Ok(()) } else { self.read_time.time(|| self.source.read_at(offset, into)).map_err(failure) }
    }

    pub fn read(&self, range: Range<u64>) -> Result<Buffer> {
        let mut buffer = Pool::default().take(self.check(&range)?)?;
        self.fill(range.start, &mut buffer)?;
        Ok(buffer.into())
    }

    /// Plans to read those of `ranges` that are small and near each other in one request.
    pub fn join(&self, mut ranges: Vec<Range<u64>>) -> Extents {
        let most = self.read_size.max(self.most_ahead());
        let near = NEAR_BYTES.max(self.read_size / 8);
        ranges.retain(|range| range.end - range.start <= most / 2 && range.end <= self.size());
        ranges.sort_unstable_by_key(|range| range.start);
        let mut joined: Vec<Range<u64>> = Vec::new();
        for range in ranges {
            match joined.last_mut() {
                Some(last) if range.start <= last.end + near && range.end - last.start <= most => {
                    last.end = last.end.max(range.end);
                }
                _ => joined.push(range),
            }
        }
        Extents(joined.into_iter().map(|range| (range, OnceLock::new())).collect())
    }
}

/// Ranges of the file that are each read whole, when any part is first needed.
#[derive(Clone, Default)]
pub struct Extents(Arc<[(Range<u64>, OnceLock<Buffer>)]>);

impl Extents {
    /// The bytes from the start of `range` to the end of the extent that holds it, if one does.
    fn read_on(&self, io: &Io, range: &Range<u64>) -> Result<Option<Buffer>> {
        let before = &self.0[..self.0.partition_point(|(extent, _)| extent.start <= range.start)];
        let Some((extent, held)) = before.last().filter(|(extent, _)| range.end <= extent.end) else { return Ok(None) };
        if held.get().is_none() {
            _ = held.set(io.read(extent.clone())?);
        }
        Ok(held.get().map(|bytes| bytes.slice((range.start - extent.start) as usize)))
    }

    pub fn read(&self, io: &Io, range: Range<u64>) -> Result<Buffer> {
        let size = (range.end - range.start) as usize;
        self.read_on(io, &range)?.map_or_else(|| io.read(range), |bytes| Ok(bytes.slice_with_length(0, size)))
    }
}

/// Reads one column's chunks, and holds the bytes that it read last.
pub struct ReadAhead {
    pub io: Arc<Io>,
    extents: Extents,
    /// Nothing is read ahead past this.
    chunk_end: u64,
    held_offset: u64,
    held: Buffer,
    ahead: u64,
    pool: Pool,
}

impl ReadAhead {
    pub fn new(io: Arc<Io>) -> Self {
        let (extents, held, pool) = Default::default();
        Self { io, extents, chunk_end: 0, held_offset: 0, held, ahead: LEAST_AHEAD, pool }
    }

    pub fn enter(&mut self, chunk_end: u64, extents: Extents) {
        self.chunk_end = chunk_end.min(self.io.size());
        self.extents = extents;
        self.held = Buffer::default();
        self.ahead = LEAST_AHEAD;
    }

    pub fn holds(&self, range: &Range<u64>) -> bool {
        self.held_offset <= range.start && range.end <= self.held_offset + self.held.len() as u64
    }

    /// The bytes of `range`, and any that are held after them.
    pub fn read_on(&mut self, range: Range<u64>) -> Result<Buffer> {
        if !self.holds(&range) {
            self.held = match self.extents.read_on(&self.io, &range)? {
                Some(bytes) => bytes,
                None => self.refill(&range)?,
            };
            self.held_offset = range.start;
        }
        Ok(self.held.slice((range.start - self.held_offset) as usize))
    }

    fn refill(&mut self, range: &Range<u64>) -> Result<Buffer> {
        self.io.check(range)?;
        let is_in_order = self.holds(&(range.start..range.start));
        let last = std::mem::take(&mut self.held);
        let kept = if is_in_order { &last[(range.start - self.held_offset) as usize..] } else { &[] };
        self.ahead = match is_in_order {
            _ if self.io.source.is_local() && range.end - range.start >= LARGE_PAGE_BYTES => HEADER_BYTES,
            true => (2 * self.ahead).clamp(LEAST_AHEAD, self.io.most_ahead()),
            false => LEAST_AHEAD,
        };
        let wished_end = (range.end + self.ahead).max(range.start.saturating_add(self.io.read_size));
        let size = (wished_end.min(self.chunk_end).max(range.end) - range.start) as usize;

        let mut buffer = self.pool.take(size)?;
        buffer[..kept.len()].copy_from_slice(kept);
        self.io.fill(range.start + kept.len() as u64, &mut buffer[kept.len()..size])?;
        Ok(self.pool.share(buffer, size))
    }
}
