//! The part of `include/bitsieve.h` that the race calls, loaded at run time. Linking the crate
//! instead would compile it with the peers' `target-cpu`, which is not how it ships.

use std::ffi::{CStr, c_char, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use libloading::Library;

pub const TYPE_BOOL: u32 = 257;
pub const TYPE_I8: u32 = 258;
pub const TYPE_I16: u32 = 259;
pub const TYPE_I32: u32 = 260;
pub const TYPE_I64: u32 = 261;
pub const TYPE_I128: u32 = 262;
pub const TYPE_U8: u32 = 263;
pub const TYPE_U16: u32 = 264;
pub const TYPE_U32: u32 = 265;
pub const TYPE_U64: u32 = 266;
pub const TYPE_F32: u32 = 268;
pub const TYPE_F64: u32 = 269;
pub const TYPE_BYTES: u32 = 270;

pub const LAYOUT_CONSTANT: u32 = 513;
pub const LAYOUT_OFFSETS32: u32 = 514;
pub const LAYOUT_OFFSETS64: u32 = 515;
pub const LAYOUT_SPANS32: u32 = 516;
pub const LAYOUT_ARROW_VIEW: u32 = 517;
pub const LAYOUT_POINTER_VIEW: u32 = 518;
pub const LAYOUT_PARQUET_RLE: u32 = 519;
pub const LAYOUT_PARQUET_PLAIN: u32 = 520;

pub const EQ: u32 = 769;
pub const NE: u32 = 770;
pub const LT: u32 = 771;
pub const LE: u32 = 772;
pub const GT: u32 = 773;
pub const GE: u32 = 774;
pub const IS_TRUE: u32 = 1026;
pub const ADD: u32 = 1537;
pub const SUBTRACT: u32 = 1538;
pub const MULTIPLY: u32 = 1539;
pub const DIVIDE: u32 = 1540;

pub const UNIT_DECIMAL: u32 = 0x801 << 16;
pub const UNIT_DATE: u32 = 0x802 << 16;
pub const UNIT_TIMESTAMP: u32 = 0x804 << 16;

pub const FN_YEAR: u32 = 0x901;
pub const FN_MONTH: u32 = 0x902;
pub const FN_DAY: u32 = 0x903;
pub const FN_HOUR: u32 = 0x905;
pub const FN_LENGTH: u32 = 0x907;
pub const FN_ABS: u32 = 0x908;
pub const FN_BIT_AND: u32 = 0x909;
pub const FN_SUBSTRING: u32 = 0x90a;
pub const FN_TRIM: u32 = 0x90b;
pub const FN_COALESCE: u32 = 0x90e;

pub const PATTERN_CONTAINS: u32 = 1793;
pub const PATTERN_PREFIX: u32 = 1794;
pub const PATTERN_SUFFIX: u32 = 1795;
pub const PATTERN_EXACT: u32 = 1796;
pub const PATTERN_LIKE: u32 = 1797;
pub const NEGATE: u32 = 1 << 12;
pub const PATTERN_REGEX_RE2: u32 = 0x706;
pub const FLOAT_TOTAL: u32 = 1 << 14;
pub const FLOAT_SQL: u32 = 1 << 15;
pub const FLOAT_IEEE: u32 = 1 << 16;
pub const BINARY: u32 = 1 << 23;
pub const CASE_ASCII: u32 = 1 << 24;
pub const CASE_FOLD: u32 = 1 << 25;
pub const OPTIONAL: u32 = 1 << 27;
pub const CONTINUE: u32 = 1 << 28;
pub const APPROXIMATE: u32 = 1 << 29;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Mask {
    pub words: *const c_void,
    pub offset: usize,
}

/// `bsv_column`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Descriptor {
    pub kind: u32,
    pub layout: u32,
    pub unit: u32,
    pub width: u32,
    pub length: usize,
    pub offset: usize,
    pub values: *const c_void,
    pub validity: Mask,
    pub data: *const c_void,
    pub data_size: usize,
    pub sizes: *const c_void,
    pub dictionary: *const Descriptor,
}

#[repr(C)]
pub struct Piece {
    pub column: Descriptor,
    pub first_row: usize,
    pub dictionary_id: u64,
}

type Fetch = unsafe extern "C" fn(*mut c_void, usize, usize, &mut Piece) -> i32;

#[repr(C)]
pub struct Output {
    pub values: *mut u8,
    pub validity: *mut u8,
    pub capacity: usize,
}

#[repr(C)]
pub struct Buffers {
    pub values: *mut u8,
    pub validity: *mut u8,
    pub capacity: usize,
    pub data: *mut u8,
    pub data_capacity: usize,
    pub sizes: *mut u8,
}

#[repr(C)]
pub struct Error {
    status: i32,
    row: usize,
    message: [u8; 256],
}

impl Error {
    pub fn new() -> Self {
        Self { status: 0, row: 0, message: [0; 256] }
    }

    /// Makes a call that reports to this error, and stops the race if it fails.
    #[inline]
    pub fn check(&mut self, call: impl FnOnce(&mut Self) -> i32) {
        if call(self) != 0 {
            panic!("bitsieve refused a case: {:?}", CStr::from_bytes_until_nul(&self.message).unwrap());
        }
    }
}

/// A pattern, set, builder or filter.
pub type Handle = *mut c_void;
type In<'a> = &'a Descriptor;
type Selection<'a> = Option<&'a Mask>;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        pub struct Api {
            $(pub $name: unsafe extern "C-unwind" fn($($parameter),*) -> $result,)*
        }

        fn resolve(library: &'static Library) -> Api {
            Api { $($name: {
                /// Stands in for a function that an older release lacks, so that its other cases can be timed.
                extern "C-unwind" fn missing($(_: $parameter),*) -> $result {
                    panic!("this library has no bsv_{}", stringify!($name))
                }
                // SAFETY: each type is the one that the header declares, and the library stays loaded.
                let found = unsafe { library.get(concat!("bsv_", stringify!($name)).replace("r#", "").as_bytes()) };
                found.map_or(missing as unsafe extern "C-unwind" fn($($parameter),*) -> $result, |function| *function)
            },)* }
        }
    };
}

functions! {
    backend() -> *const c_char;
    compare(In, u32, In, u32, Selection, &Output, &mut Error) -> i32;
    arithmetic(In, u32, In, u32, Selection, &Output, &mut Error) -> i32;
    between(In, In, In, u32, Selection, &Output, &mut Error) -> i32;
    contains(In, *const u8, usize, u32, Selection, &Output, &mut Error) -> i32;
    contains_byte(*const u8, usize, u8) -> bool;
    pattern_new(u32, *const u8, usize, u32, u32, &mut Handle, &mut Error) -> i32;
    pattern_any_new(u32, In, u32, u32, &mut Handle, &mut Error) -> i32;
    r#match(In, Handle, u32, Selection, &Output, &mut Error) -> i32;
    set_new(In, u32, &mut Handle, &mut Error) -> i32;
    r#in(In, Handle, u32, Selection, &Output, &mut Error) -> i32;
    compact(In, &Mask, &Buffers, &mut Descriptor, &mut Error) -> i32;
    builder_new() -> Handle;
    node_column(Handle, usize, u32) -> u32;
    node_unit_column(Handle, usize, u32, u32) -> u32;
    node_cast(Handle, u32, u32, u32, u32) -> u32;
    node_call(Handle, u32, *const u32, usize, u32) -> u32;
    node_literal(Handle, In) -> u32;
    node_compare(Handle, u32, u32, u32, u32) -> u32;
    node_between(Handle, u32, u32, u32, u32) -> u32;
    node_match(Handle, u32, Handle, u32) -> u32;
    node_in(Handle, u32, Handle, u32) -> u32;
    node_and(Handle, *const u32, usize) -> u32;
    node_or(Handle, *const u32, usize) -> u32;
    node_not(Handle, u32) -> u32;
    filter_new(Handle, u32, &mut Handle, &mut Error) -> i32;
    node_arithmetic(Handle, u32, u32, u32, u32) -> u32;
    is(In, u32, u32, Selection, &Output, &mut Error) -> i32;
    evaluator_new(Handle, &mut Handle, &mut Error) -> i32;
    evaluator_run(Handle, *const Descriptor, *const u64, usize, usize, u32, Selection, &Output, &mut Error) -> i32;
    evaluator_scan(Handle, Fetch, *mut c_void, usize, u32, Selection, &Output, &mut Error) -> i32;
    evaluator_attach(Handle, usize, Handle, u32, &mut Error) -> i32;
    node_int(Handle, u32, i64) -> u32;
    set_free(Handle) -> ();
    builder_free(Handle) -> ();
    filter_free(Handle) -> ();
    filter_run(Handle, *const Descriptor, usize, usize, u32, Selection, &Output, &mut Error) -> i32;
}

static API: OnceLock<Api> = OnceLock::new();
static BASELINE: OnceLock<Api> = OnceLock::new();
static USES_BASELINE: AtomicBool = AtomicBool::new(false);

/// Loads the library that `BITSIEVE_LIBRARY` names, and any that `BITSIEVE_BASELINE` does. Returns the name of the
/// back end.
pub fn load() -> Result<String, String> {
    let path = std::env::var("BITSIEVE_LIBRARY").map_err(|error| format!("BITSIEVE_LIBRARY: {error}"))?;
    let backend = open(&path, &API)?;
    if let Ok(path) = std::env::var("BITSIEVE_BASELINE") {
        open(&path, &BASELINE)?;
    }
    Ok(backend)
}

fn open(path: &str, api: &OnceLock<Api>) -> Result<String, String> {
    // SAFETY: the user names a build of libbitsieve, whose initialisers do nothing unsound.
    let library = unsafe { Library::new(path) }.map_err(|error| error.to_string())?;
    let functions = resolve(Box::leak(Box::new(library)));
    // SAFETY: the function takes no arguments and returns a static C string.
    let name = unsafe { CStr::from_ptr((api.get_or_init(|| functions).backend)()) };
    if name == c"invalid" {
        return Err("BSV_BACKEND names no back end that this CPU runs".into());
    }
    Ok(name.to_string_lossy().into_owned())
}

pub fn has_baseline() -> bool {
    BASELINE.get().is_some()
}

/// Runs `work` with the baseline as the [`api`].
pub fn with_baseline(work: impl FnOnce()) {
    USES_BASELINE.store(true, Relaxed);
    work();
    USES_BASELINE.store(false, Relaxed);
}

pub fn api() -> &'static Api {
    let api = if USES_BASELINE.load(Relaxed) { &BASELINE } else { &API };
    api.get().expect("`load` comes first")
}
