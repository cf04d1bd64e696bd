//! The C ABI of `bitsieve_parquet.h`.

#![allow(non_camel_case_types, reason = "these are C's names")]

mod boundary;
mod source;
mod stream;

use crate::error::{Result, fail};
use crate::file::ParquetFile;
use arrow_array::ffi::FFI_ArrowSchema as ArrowSchema;
use bitsieve::{bsv_error, bsv_status};
use boundary::{enter, required, text};
use source::{CallerSource, bsv_source};
use std::ffi::{CStr, c_char};
use std::path::Path;
use std::ptr::NonNull;
use stream::ArrowArrayStream;

/// A Parquet file whose footer has been read. It is immutable, and threads may scan it at once.
pub struct bsv_parquet(ParquetFile);

/// Opens a local file, and reads its footer. A failed read is `BSV_ERROR_IO`, and a file that is damaged or is not
/// Parquet is `BSV_ERROR_DATA`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_parquet_open(
    path: *const c_char,
    out: *mut *mut bsv_parquet,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller promises that each pointer is NULL or valid, and that `path` ends in NUL.
    unsafe {
        enter(error, || {
            let out = required("out", out)?;
            let path = CStr::from_ptr(required("path", path)?.as_ptr());
            out.write(handle(ParquetFile::open(native_path(path)?)?));
            Ok(())
        })
    }
}

/// Reads the footer of any source of bytes. It copies `*source`, and owns its context from then on: if it fails, it
/// calls `release` before it returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_parquet_open_source(
    source: *const bsv_source,
    out: *mut *mut bsv_parquet,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller promises that each pointer is NULL or valid, and that the source keeps its contract.
    unsafe {
        enter(error, || {
            let source = CallerSource::new(required("source", source)?.read())?;
            let out = required("out", out)?;
            out.write(handle(ParquetFile::open_source("the source", source)?));
            Ok(())
        })
    }
}

/// Describes the file's columns, as a struct. They have the types that the `parquet` crate gives them, but that text is
/// views. The caller releases `*out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_parquet_schema(
    file: *const bsv_parquet,
    out: *mut ArrowSchema,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller promises that each pointer is NULL or valid.
    unsafe {
        enter(error, || {
            let file = &required("file", file)?.as_ref().0;
            required("out", out)?.write(ArrowSchema::try_from(&**file.schema())?);
            Ok(())
        })
    }
}

/// Frees a file, or does nothing for NULL. Its streams stay good.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_parquet_free(file: *mut bsv_parquet) {
    // SAFETY: the caller promises that `file` is NULL, or came from this library and is not used again.
    drop(NonNull::new(file).map(|file| unsafe { Box::from_raw(file.as_ptr()) }));
}

/// The rows that pass `where` (SQL, or NULL for all), in the file's order, as an Arrow C stream that shares the file.
/// `columns` are `count` names, or NULL for all. With none, the batches have only lengths. The scan covers share `part`
/// of `parts` of the row groups, so that threads can divide a file: 0 of 1 is the whole.
///
/// It reads nothing itself. When reading fails later, `get_next` returns an errno value from then on, and
/// `get_last_error` names the file and the cause. Batches may outlive the stream and the file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bsv_parquet_scan(
    file: *const bsv_parquet,
    r#where: *const c_char,
    columns: *const *const c_char,
    count: usize,
    part: usize,
    parts: usize,
    out: *mut ArrowArrayStream,
    error: *mut bsv_error,
) -> bsv_status {
    // SAFETY: the caller promises that each pointer is NULL or valid, that `columns` has `count` pointers, and that
    // each string ends in NUL.
    unsafe {
        enter(error, || {
            let mut scan = required("file", file)?.as_ref().0.scan().part(part, parts);
            let out = required("out", out)?;
            if !r#where.is_null() {
                scan = scan.sql(text("where", r#where)?);
            }
            if !columns.is_null() {
                let names = (0..count).map(|index| text("a name in columns", *columns.add(index)));
                scan = scan.columns(names.collect::<Result<Vec<_>>>()?);
            } else if count != 0 {
                fail!(Argument, "columns is NULL, but count is {count}");
            }
            out.write(ArrowArrayStream::new(scan.build()?));
            Ok(())
        })
    }
}

fn handle(file: ParquetFile) -> *mut bsv_parquet {
    Box::into_raw(Box::new(bsv_parquet(file)))
}

#[cfg(unix)]
fn native_path(path: &CStr) -> Result<&Path> {
    Ok(Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path.to_bytes())))
}

#[cfg(not(unix))]
fn native_path(path: &CStr) -> Result<&Path> {
    path.to_str().map(Path::new).or_else(|_| fail!(Argument, "path is not UTF-8"))
}
