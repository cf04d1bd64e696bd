//! Where a file's bytes come from.

use std::fs::File;
use std::io;
use std::path::Path;

/// A file's bytes, wherever they are: an object store, a cache, Hadoop. They must not change.
///
/// It is read only on the threads that call this crate.
pub trait ByteSource: Send + Sync {
    /// The number of bytes.
    fn size(&self) -> u64;

    /// Fills all of `into` with the bytes from `offset` on, which lie within the size.
    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()>;

    /// Whether a read costs little more than copying its bytes. Less is then read ahead.
    fn is_local(&self) -> bool {
        false
    }
}

impl ByteSource for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        io::Read::read_exact(&mut self.get(offset as usize..).unwrap_or_default(), into)
    }

    fn is_local(&self) -> bool {
        true
    }
}

/// It is not mapped, because a mapped file that is cut short ends the process.
pub(crate) struct LocalFile {
    file: File,
    size: u64,
}

impl LocalFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        // Opening a pipe would wait for its writer.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let file = File::open(path)?;
        Ok(Self { size: file.metadata()?.len(), file })
    }
}

impl ByteSource for LocalFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        read_exact_at(&self.file, offset, into).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => io::Error::other("the file was cut short after it was opened"),
            _ => error,
        })
    }

    fn is_local(&self) -> bool {
        true
    }
}

#[cfg(unix)]
fn read_exact_at(file: &File, offset: u64, into: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, into, offset)
}

#[cfg(windows)]
fn read_exact_at(file: &File, offset: u64, into: &mut [u8]) -> io::Result<()> {
    let mut filled = 0;
    while filled < into.len() {
        match std::os::windows::fs::FileExt::seek_read(file, &mut into[filled..], offset + filled as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            size => filled += size,
        }
    }
    Ok(())
}
