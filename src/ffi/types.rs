//! The public structs. They never change shape.

use std::ffi::{c_char, c_void};

/// `BSV_OK` or a `BSV_ERROR_` constant.
pub type bsv_status = i32;

/// The cause of a failure.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct bsv_error {
    pub status: bsv_status,
    /// The first row at fault, or SIZE_MAX.
    pub row: usize,
    /// Names the argument and the cause: UTF-8, ended by NUL.
    pub message: [c_char; 256],
}

/// One bit a row, least significant first: an Arrow bitmap, or DuckDB's and Velox's words.
/// It is read for ceil((offset + rows) / 8) bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct bsv_mask {
    /// NULL: every bit is set.
    pub words: *const c_void,
    /// The bit of row 0.
    pub offset: usize,
}

/// A column, borrowed for one call. Fields that its layout doesn't use must be zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct bsv_column {
    /// A `BSV_TYPE_` constant. Integers of different widths compare by value, as do F32 and F64.
    pub r#type: u32,
    /// A `BSV_LAYOUT_` constant, which says what `values`, `data` and `sizes` hold.
    pub layout: u32,
    /// 0, or a `BSV_UNIT_` constant with its parameter. Decimals of different scales compare by value, as do
    /// resolutions of one kind of time. A number with 0 counts the unit of a date or a time beside it, and is refused
    /// beside a decimal whose scale isn't 0.
    pub unit: u32,
    /// Bytes a row, for flat BYTES. The Parquet layouts use it too.
    pub width: u32,
    /// Rows. The operands of a call agree.
    pub length: usize,
    /// The index of row 0 in `values`, and in the `sizes` of spans. Not applied to `validity`.
    pub offset: usize,
    pub values: *const c_void,
    /// A set bit is a value, a clear bit a null.
    pub validity: bsv_mask,
    pub data: *const c_void,
    pub data_size: usize,
    pub sizes: *const c_void,
    /// Not NULL: this column holds integer codes into that one, which has no dictionary itself.
    pub dictionary: *const bsv_column,
}

/// The caller's memory for a result.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct bsv_output {
    /// A predicate: ceil(rows / 64) words of 64 bits. Arithmetic: one number a row.
    pub values: *mut c_void,
    /// ceil(rows / 64) words. May be NULL for a predicate, and for arithmetic if no row can be null.
    pub validity: *mut c_void,
    /// The rows that both have room for.
    pub capacity: usize,
}

/// The caller's memory for the rows that `bsv_compact` keeps.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct bsv_buffers {
    /// `capacity` values, codes, starts or views; `capacity` + 1 offsets; or, for BOOL, words as in `validity`.
    pub values: *mut c_void,
    /// ceil(capacity / 64) words of 64 bits. Needed if the column has validity words.
    pub validity: *mut c_void,
    /// In rows.
    pub capacity: usize,
    /// For the offset layouts: `data_capacity` bytes, any of which may be overwritten.
    pub data: *mut c_void,
    pub data_capacity: usize,
    /// For spans: `capacity` int32 lengths.
    pub sizes: *mut c_void,
}

/// Some consecutive rows of one column: a page, a chunk, a lazy vector.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct bsv_piece {
    /// Its `length` is the rows of the piece, for a constant too.
    pub column: bsv_column,
    /// The row of the scan that it starts at.
    pub first_row: usize,
    /// As in `bsv_evaluator_run`.
    pub dictionary_id: u64,
}

/// Fills in a piece of `column` that holds `row`. The piece comes zeroed. It may call bitsieve, but not the evaluator
/// that called it. Any status but `BSV_OK` ends the scan with that status.
pub type bsv_fetch =
    Option<unsafe extern "C" fn(context: *mut c_void, column: usize, row: usize, piece: *mut bsv_piece) -> bsv_status>;

/// The engine's own predicate, for `bsv_node_test`. It sets a bit of `out->values`, which comes cleared, for each selected
/// row that is TRUE. `values` has at most 4,096 rows of the operand or of its dictionary, one a row: flat numbers or
/// bits, or strings in any layout that isn't encoded. The selected rows are checked and not null, and the others may hold
/// anything. Any status but `BSV_OK` is the term's error.
pub type bsv_test = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        values: *const bsv_column,
        selection: *const bsv_mask,
        out: *const bsv_output,
    ) -> bsv_status,
>;

/// What is known of one column in each zone. Each field has a row for each zone. A field that is zeroed, or a row
/// that is null, is not known.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct bsv_statistics {
    /// This and `maximum` are bounds, tight or not, on the values that are neither null nor NaN. A string that
    /// was cut short is a maximum only if it was then rounded up.
    pub minimum: bsv_column,
    pub maximum: bsv_column,
    /// This and the next two are counts, of any integer type.
    pub rows: bsv_column,
    pub nulls: bsv_column,
    pub nans: bsv_column,
}

/// The schema struct of the Arrow C Data Interface.
#[repr(C)]
#[derive(Debug, Default)]
pub struct ArrowSchema {
    pub format: *const c_char,
    pub name: *const c_char,
    pub metadata: *const c_char,
    pub flags: i64,
    pub n_children: i64,
    pub children: *mut *mut ArrowSchema,
    pub dictionary: *mut ArrowSchema,
    pub release: Option<unsafe extern "C" fn(*mut ArrowSchema)>,
    pub private_data: *mut c_void,
}

/// The array struct of the Arrow C Data Interface.
#[repr(C)]
#[derive(Debug, Default)]
pub struct ArrowArray {
    pub length: i64,
    pub null_count: i64,
    pub offset: i64,
    pub n_buffers: i64,
    pub n_children: i64,
    pub buffers: *mut *const c_void,
    pub children: *mut *mut ArrowArray,
    pub dictionary: *mut ArrowArray,
    pub release: Option<unsafe extern "C" fn(*mut ArrowArray)>,
    pub private_data: *mut c_void,
}
