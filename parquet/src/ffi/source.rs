//! The caller's own source of bytes.

use crate::error::{Result, fail};
use crate::source::ByteSource;
use bitsieve::{BSV_OK, bsv_error, bsv_status};
use std::ffi::c_void;
use std::io;

/// A file's bytes, wherever they are: an object store, a cache, Hadoop.
#[repr(C)]
pub struct bsv_source {
    pub context: *mut c_void,
    pub size: u64,
    /// Fills all of `into`, on the thread that called bitsieve. Its error's message reaches the caller. If threads scan
    /// the file at once, they call it at once.
    pub read: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            offset: u64,
            size: usize,
            into: *mut c_void,
            error: *mut bsv_error,
        ) -> bsv_status,
    >,
    /// NULL, or called once, when the file and its last stream are gone.
    pub release: Option<unsafe extern "C" fn(context: *mut c_void)>,
}

pub struct CallerSource(bsv_source);

// SAFETY: its functions run only within the caller's own calls, on whichever threads the caller makes those.
unsafe impl Send for CallerSource {}
// SAFETY: the same. The header says that threads that scan at once read at once.
unsafe impl Sync for CallerSource {}

impl CallerSource {
    /// The functions of `source` may be called with its context until it is released.
    pub unsafe fn new(source: bsv_source) -> Result<Self> {
        let source = Self(source);
        if source.0.read.is_none() {
            fail!(Argument, "source.read is NULL");
        }
        Ok(source)
    }
}

impl ByteSource for CallerSource {
    fn size(&self) -> u64 {
        self.0.size
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let read = self.0.read.expect("it was checked");
        let mut error = bsv_error { status: BSV_OK, row: usize::MAX, message: [0; _] };
        // SAFETY: the source has not been released, and `into` and `error` are writable.
        let status = unsafe { read(self.0.context, offset, into.len(), into.as_mut_ptr().cast(), &mut error) };
        if status == BSV_OK {
            return Ok(());
        }
        let message: Vec<_> = error.message.iter().map(|byte| *byte as u8).take_while(|byte| *byte != 0).collect();
        Err(io::Error::other(match message.is_empty() {
            true => format!("the source failed with status {status}"),
            false => String::from_utf8_lossy(&message).into_owned(),
        }))
    }
}

impl Drop for CallerSource {
    fn drop(&mut self) {
        if let Some(release) = self.0.release {
            // SAFETY: this is its one release, and nothing reads after it.
            unsafe { release(self.0.context) };
        }
    }
}
