//! Java passes an enum's ordinal, or a set of options as bits by ordinal. These tables give the C constants.

use bitsieve::*;

/// `Type`.
pub const TYPES: [u32; 16] = [
    BSV_TYPE_BOOL,
    BSV_TYPE_I8,
    BSV_TYPE_I16,
    BSV_TYPE_I32,
    BSV_TYPE_I64,
    BSV_TYPE_I128,
    BSV_TYPE_U8,
    BSV_TYPE_U16,
    BSV_TYPE_U32,
    BSV_TYPE_U64,
    BSV_TYPE_U128,
    BSV_TYPE_F32,
    BSV_TYPE_F64,
    BSV_TYPE_BYTES,
    BSV_TYPE_NULL,
    BSV_TYPE_ANY,
];

/// `Storage.Layout`.
pub const LAYOUTS: [u32; 9] = [
    BSV_LAYOUT_FLAT,
    BSV_LAYOUT_CONSTANT,
    BSV_LAYOUT_OFFSETS32,
    BSV_LAYOUT_OFFSETS64,
    BSV_LAYOUT_SPANS32,
    BSV_LAYOUT_ARROW_VIEW,
    BSV_LAYOUT_PARQUET_RLE,
    BSV_LAYOUT_PARQUET_PLAIN,
    BSV_LAYOUT_RUN_ENDS,
];

/// `BitsieveException.Status`.
pub const STATUSES: [bsv_status; 10] = [
    BSV_ERROR_ARGUMENT,
    BSV_ERROR_TYPE,
    BSV_ERROR_DATA,
    BSV_ERROR_PATTERN,
    BSV_ERROR_OVERFLOW,
    BSV_ERROR_DIVIDE_BY_ZERO,
    BSV_ERROR_LIMIT,
    BSV_ERROR_UNSUPPORTED,
    BSV_ERROR_MEMORY,
    BSV_ERROR_INTERNAL,
];

// `Handle.Kind`.
pub const PATTERN: i32 = 0;
pub const SET: i32 = 1;
pub const FILTER: i32 = 2;
pub const BUILDER: i32 = 3;
pub const EVALUATOR: i32 = 4;

/// `FloatOrder`, as options.
pub const FLOAT_ORDERS: [u32; 3] = [BSV_FLOAT_TOTAL, BSV_FLOAT_SQL, BSV_FLOAT_IEEE];

/// `TextPattern.Kind`.
pub const PATTERN_KINDS: [u32; 7] = [
    BSV_PATTERN_CONTAINS,
    BSV_PATTERN_PREFIX,
    BSV_PATTERN_SUFFIX,
    BSV_PATTERN_EXACT,
    BSV_PATTERN_LIKE,
    BSV_PATTERN_REGEX_RE2,
    BSV_PATTERN_REGEX_JAVA,
];

/// `TextPattern.Option`.
pub const PATTERN_OPTIONS: [u32; 5] = [BSV_STRICT_ESCAPE, BSV_BINARY, BSV_CASE_ASCII, BSV_CASE_FOLD, BSV_CASE_LOWER];

/// `Expr.Arithmetic`.
pub const ARITHMETIC_OPTIONS: [u32; 3] = [BSV_WRAP, BSV_NULL_ON_ERROR, BSV_CHECK_DIVISOR];

#[derive(Clone, Copy)]
pub enum Op {
    Column,
    Compare(u32),
    Between,
    Is(u32),
    Arithmetic(u32),
    Match,
    In,
    And,
    Or,
    Not,
    Cast,
    Call(u32),
    CallOnBytes(u32),
}

/// `Expr.Op`, without its last member: a literal has its own entry point.
pub const OPS: [Op; 44] = [
    Op::Column,
    Op::Compare(BSV_EQ),
    Op::Compare(BSV_NE),
    Op::Compare(BSV_LT),
    Op::Compare(BSV_LE),
    Op::Compare(BSV_GT),
    Op::Compare(BSV_GE),
    Op::Compare(BSV_DISTINCT),
    Op::Compare(BSV_NOT_DISTINCT),
    Op::Between,
    Op::Is(BSV_IS_NULL),
    Op::Is(BSV_IS_TRUE),
    Op::Is(BSV_IS_FALSE),
    Op::Is(BSV_IS_NAN),
    Op::Is(BSV_IS_FINITE),
    Op::Is(BSV_IS_INFINITE),
    Op::Arithmetic(BSV_ADD),
    Op::Arithmetic(BSV_SUBTRACT),
    Op::Arithmetic(BSV_MULTIPLY),
    Op::Arithmetic(BSV_DIVIDE),
    Op::Arithmetic(BSV_REMAINDER),
    Op::Match,
    Op::In,
    Op::And,
    Op::Or,
    Op::Not,
    Op::Cast,
    Op::Call(BSV_FN_YEAR),
    Op::Call(BSV_FN_MONTH),
    Op::Call(BSV_FN_DAY),
    Op::Call(BSV_FN_DAY_OF_WEEK),
    Op::Call(BSV_FN_HOUR),
    Op::Call(BSV_FN_MINUTE),
    Op::Call(BSV_FN_LENGTH),
    Op::CallOnBytes(BSV_FN_LENGTH),
    Op::Call(BSV_FN_ABS),
    Op::Call(BSV_FN_BIT_AND),
    Op::Call(BSV_FN_SUBSTRING),
    Op::CallOnBytes(BSV_FN_SUBSTRING),
    Op::Call(BSV_FN_TRIM),
    Op::Call(BSV_FN_LTRIM),
    Op::Call(BSV_FN_RTRIM),
    Op::Call(BSV_FN_COALESCE),
    Op::Call(BSV_FN_IF),
];

/// The flags of `table` whose positions are set in `options`.
pub fn flags(table: &[u32], options: i32) -> u32 {
    table.iter().enumerate().filter(|(bit, _)| options >> bit & 1 == 1).fold(0, |all, (_, flag)| all | flag)
}

/// The ordinal of `code`, or -1.
pub fn ordinal<T: PartialEq>(table: &[T], code: T) -> i32 {
    table.iter().position(|entry| *entry == code).map_or(-1, |position| position as i32)
}
