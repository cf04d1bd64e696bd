//! Buffers that are used again. Fresh memory costs a page fault for each 4 KiB, which is as dear as decoding it.

use crate::error::{Error, ErrorKind, Result};
use arrow_buffer::{Buffer, MutableBuffer};

/// Enough for a dictionary, the pages in use and those that the caller's last batch still holds.
const MOST_BUFFERS: usize = 6;

/// Remembers the buffers that it has shared, and takes one back when nobody else holds it.
#[derive(Default)]
pub struct Pool {
    shared: Vec<Buffer>,
}

impl Pool {
    /// A buffer of at least `size` bytes, with any contents.
    pub fn take(&mut self, size: usize) -> Result<MutableBuffer> {
        // The latest is the likeliest to be in the cache.
        let free = self.shared.iter().rposition(|buffer| buffer.strong_count() == 1);
        let mut buffer = free.and_then(|index| self.shared.remove(index).into_mutable().ok()).unwrap_or_default();
        grow(&mut buffer, size)?;
        Ok(buffer)
    }

    /// The first `size` bytes of a buffer from [`Pool::take`].
    pub fn share(&mut self, buffer: MutableBuffer, size: usize) -> Buffer {
        if self.shared.len() == MOST_BUFFERS {
            self.shared.remove(0);
        }
        let whole = Buffer::from(buffer);
        self.shared.push(whole.clone());
        whole.slice_with_length(0, size)
    }
}

/// Makes a buffer at least `size` bytes long.
pub fn grow(buffer: &mut MutableBuffer, size: usize) -> Result {
    let failure = |_| Error::new(ErrorKind::Memory, format_args!("out of memory for {size} bytes"));
    buffer.try_resize(size.max(buffer.len()), 0).map_err(failure)
}

#[cfg(test)]
mod tests {
    use super::Pool;

    #[test]
    fn a_buffer_comes_back_only_when_nobody_holds_it() {
        let mut pool = Pool::default();
        let first = pool.take(100).unwrap();
        let held = pool.share(first, 10);
        let address = held.as_ptr();
        assert_ne!(pool.take(100).unwrap().as_ptr(), address);
        drop(held);
        assert_eq!(pool.take(100).unwrap().as_ptr(), address);
    }
}
