//! Regular expression engines: Rust's `regex`, and RE2 and Hyperscan where they are installed.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr;
use std::sync::{Arc, LazyLock};

use arrow_array::BooleanArray;
use arrow_array::cast::AsArray;
use arrow_buffer::BooleanBufferBuilder;
use libloading::Library;

use super::rowwise::each_row;
use crate::case::Contender;
use crate::data::Batch;

/// Rust's `regex` and RE2, a row at a time, as Polars and Arrow C++ call them.
pub fn row_by_row(expression: &str, batches: &[Batch]) -> Vec<Contender> {
    let regex = regex::bytes::Regex::new(expression).expect("a valid expression");
    vec![
        each_row("regex", batches, move |row| regex.is_match(row)),
        #[cfg(re2)]
        re2(expression, batches),
    ]
}

#[cfg(re2)]
fn re2(expression: &str, batches: &[Batch]) -> Contender {
    unsafe extern "C" {
        fn race_re2_new(text: *const u8, size: usize) -> *const c_void;
        fn race_re2_matches(expression: *const c_void, row: *const u8, size: usize) -> bool;
    }
    // SAFETY: the pointer comes with its string's length.
    let compiled = unsafe { race_re2_new(expression.as_ptr(), expression.len()) };
    assert!(!compiled.is_null(), "RE2 refused {expression}");
    // SAFETY: `compiled` is never freed, and the pointer comes with its slice's length.
    each_row("RE2", batches, move |row| unsafe { race_re2_matches(compiled, row.as_ptr(), row.len()) })
}

type Out = *mut *mut c_void;
type Compile = unsafe extern "C" fn(*const c_char, u32, u32, *const c_void, Out, Out) -> c_int;
type AllocScratch = unsafe extern "C" fn(*const c_void, Out) -> c_int;
type OnMatch = unsafe extern "C" fn(u32, u64, u64, u32, *mut c_void) -> c_int;
type Scan = unsafe extern "C" fn(*const c_void, *const u8, u32, u32, *mut c_void, OnMatch, *mut c_void) -> c_int;

const HS_FLAG_MULTILINE: u32 = 4;
const HS_FLAG_UTF8: u32 = 32;
const HS_FLAG_UCP: u32 = 64;
const HS_MODE_BLOCK: u32 = 1;

/// Vectorscan has the same name and interface.
// SAFETY: loading it runs only its own initialisers.
static HYPERSCAN: LazyLock<Option<Library>> = LazyLock::new(|| unsafe { Library::new("libhs.so.5") }.ok());

pub fn has_hyperscan() -> bool {
    HYPERSCAN.is_some()
}

/// A batch as lines of one text, which is how Hyperscan is quickest. Joining them is not timed.
struct Lines {
    text: Vec<u8>,
    ends: Vec<usize>,
}

/// Takes the matches of one scan, which come in order, to their rows.
struct Hits<'a> {
    ends: &'a [usize],
    row: usize,
    bits: BooleanBufferBuilder,
}

/// # Safety
/// `context` points to a `Hits` that nothing else is using.
unsafe extern "C" fn on_match(_id: u32, _from: u64, to: u64, _flags: u32, context: *mut c_void) -> c_int {
    // SAFETY: the caller's promise.
    let hits = unsafe { &mut *context.cast::<Hits>() };
    while hits.ends[hits.row] < to as usize {
        hits.row += 1;
    }
    hits.bits.set_bit(hits.row, true);
    0
}

/// One scan of each batch. The expression must not match across a line feed.
pub fn hyperscan(expression: &str, batches: &[Batch]) -> Contender {
    let library = HYPERSCAN.as_ref().expect("Hyperscan is installed");
    let is_unicode = !expression.is_ascii() || expression.contains(r"\p");
    let flags = HS_FLAG_MULTILINE | if is_unicode { HS_FLAG_UTF8 | HS_FLAG_UCP } else { 0 };
    let text = CString::new(expression).expect("no NUL");
    let [mut database, mut scratch, mut error] = [ptr::null_mut(); 3];
    // SAFETY: the types are those of `hs.h`, and each pointer is to a live local.
    let scan = unsafe {
        let compile = library.get::<Compile>(b"hs_compile").unwrap();
        let status = compile(text.as_ptr(), flags, HS_MODE_BLOCK, ptr::null(), &mut database, &mut error);
        assert_eq!(status, 0, "Hyperscan refused {expression}");
        assert_eq!(library.get::<AllocScratch>(b"hs_alloc_scratch").unwrap()(database, &mut scratch), 0);
        *library.get::<Scan>(b"hs_scan").unwrap()
    };
    let join = |batch: &Batch| {
        let mut lines = Lines { text: Vec::new(), ends: Vec::new() };
        for row in batch[0].as_string::<i32>().iter().flatten() {
            lines.text.extend(row.bytes());
            lines.ends.push(lines.text.len());
            lines.text.push(b'\n');
        }
        lines
    };
    let call = move |lines: &Lines| {
        let mut hits = Hits { ends: &lines.ends, row: 0, bits: BooleanBufferBuilder::new(lines.ends.len()) };
        hits.bits.append_n(lines.ends.len(), false);
        let size = lines.text.len() as u32;
        // SAFETY: the database and scratch are never freed, and `on_match` is given a `Hits` of its own.
        let status = unsafe { scan(database, lines.text.as_ptr(), size, 0, scratch, on_match, (&raw mut hits).cast()) };
        assert_eq!(status, 0);
        hits.bits.finish()
    };
    Contender::new("Hyperscan", batches.iter().map(join).collect(), call, |_, bits| Arc::new(BooleanArray::from(bits)))
}
