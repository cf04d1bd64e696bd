//! The public constants. Each family has a range of its own, so one given in another's place fails.

pub const BSV_VERSION_MAJOR: u32 = 0;
pub const BSV_VERSION_MINOR: u32 = 3;
pub const BSV_VERSION_PATCH: u32 = 0;
/// The version of this header; `bsv_version` gives that of the library.
pub const BSV_VERSION_NUMBER: u32 = BSV_VERSION_MAJOR * 10000 + BSV_VERSION_MINOR * 100 + BSV_VERSION_PATCH;

pub const BSV_OK: i32 = 0;
/// A NULL pointer, an unknown constant or flag, a stray field, or lengths or room that don't fit.
pub const BSV_ERROR_ARGUMENT: i32 = 1;
/// Types or units that the operation doesn't take.
pub const BSV_ERROR_TYPE: i32 = 2;
/// An offset, span, view, code or index out of range.
pub const BSV_ERROR_DATA: i32 = 3;
/// A malformed pattern; the message gives the position.
pub const BSV_ERROR_PATTERN: i32 = 4;
pub const BSV_ERROR_OVERFLOW: i32 = 5;
pub const BSV_ERROR_DIVIDE_BY_ZERO: i32 = 6;
/// Past a stated limit.
pub const BSV_ERROR_LIMIT: i32 = 7;
/// Something valid that bitsieve has no exact answer for, so the engine should evaluate it itself. Also a back end that
/// this CPU lacks.
pub const BSV_ERROR_UNSUPPORTED: i32 = 8;
pub const BSV_ERROR_MEMORY: i32 = 9;
/// A bug in bitsieve.
pub const BSV_ERROR_INTERNAL: i32 = 10;
/// A source of bytes could not be read.
pub const BSV_ERROR_IO: i32 = 11;

/// One bit a row; `offset` counts bits.
pub const BSV_TYPE_BOOL: u32 = 0x101;
pub const BSV_TYPE_I8: u32 = 0x102;
pub const BSV_TYPE_I16: u32 = 0x103;
pub const BSV_TYPE_I32: u32 = 0x104;
pub const BSV_TYPE_I64: u32 = 0x105;
pub const BSV_TYPE_I128: u32 = 0x106;
pub const BSV_TYPE_U8: u32 = 0x107;
pub const BSV_TYPE_U16: u32 = 0x108;
pub const BSV_TYPE_U32: u32 = 0x109;
pub const BSV_TYPE_U64: u32 = 0x10a;
pub const BSV_TYPE_U128: u32 = 0x10b;
pub const BSV_TYPE_F32: u32 = 0x10c;
pub const BSV_TYPE_F64: u32 = 0x10d;
/// Text or binary strings.
pub const BSV_TYPE_BYTES: u32 = 0x10e;
/// Every row is null. It has no buffers and goes with every type.
pub const BSV_TYPE_NULL: u32 = 0x10f;
/// For `bsv_node_column`: any column, nested Arrow types too. It allows only `BSV_IS_NULL`.
pub const BSV_TYPE_ANY: u32 = 0x110;

/// `values`: one value a row, `width` bytes for BYTES.
pub const BSV_LAYOUT_FLAT: u32 = 0;
/// One value for all rows: a number at index `offset` of `values`, or the string `data`, `data_size`.
/// Its `length` counts only when every operand is constant.
pub const BSV_LAYOUT_CONSTANT: u32 = 0x201;
/// `values`: rows + 1 int32 offsets into `data`, `data_size` (Arrow).
pub const BSV_LAYOUT_OFFSETS32: u32 = 0x202;
/// The same with int64 offsets.
pub const BSV_LAYOUT_OFFSETS64: u32 = 0x203;
/// `values`: int32 starts in `data`, `data_size`; `sizes`: int32 lengths. In any order (Spark).
pub const BSV_LAYOUT_SPANS32: u32 = 0x204;
/// `values`: 16-byte views; `data`: `data_size` buffer pointers; `sizes`: their int64 sizes (Arrow).
pub const BSV_LAYOUT_ARROW_VIEW: u32 = 0x205;
/// `values`: 16 bytes a row: a uint32 length, then up to 12 bytes inline, or a 4-byte prefix and a
/// pointer (DuckDB, Velox).
pub const BSV_LAYOUT_POINTER_VIEW: u32 = 0x206;
/// `data`, `data_size`: Parquet's RLE and bit-packed runs of `width` bits a value (0 to 32), without the length
/// or the width that may precede them. For U32, as numbers or dictionary codes, and BOOL. In this layout and the
/// next a null row has no stored value, and `offset` counts stored values to pass over.
pub const BSV_LAYOUT_PARQUET_RLE: u32 = 0x207;
/// `data`, `data_size`: Parquet's PLAIN values of BOOL, 32 or 64-bit numbers, or BYTES. `width` is 0, or the bytes
/// of a FIXED_LEN_BYTE_ARRAY: any number for BYTES, and 1 to 16 for big-endian decimals as I128.
pub const BSV_LAYOUT_PARQUET_PLAIN: u32 = 0x208;
/// `values`: `data_size` ascending run ends of type I16, I32 or I64; `dictionary`: a row for each run; `offset`:
/// the first row (Arrow).
pub const BSV_LAYOUT_RUN_ENDS: u32 = 0x209;
/// `data`, `data_size`: Parquet's DELTA_LENGTH_BYTE_ARRAY values, for BYTES. A null row has no stored value, and
/// `offset` counts stored values to pass over.
pub const BSV_LAYOUT_PARQUET_DELTA_LENGTH: u32 = 0x20a;

pub const BSV_EQ: u32 = 0x301;
pub const BSV_NE: u32 = 0x302;
pub const BSV_LT: u32 = 0x303;
pub const BSV_LE: u32 = 0x304;
pub const BSV_GT: u32 = 0x305;
pub const BSV_GE: u32 = 0x306;
/// `!=` with null as a value: never NULL.
pub const BSV_DISTINCT: u32 = 0x307;
pub const BSV_NOT_DISTINCT: u32 = 0x308;

/// On any type; never NULL.
pub const BSV_IS_NULL: u32 = 0x401;
/// On BOOL; never NULL.
pub const BSV_IS_TRUE: u32 = 0x402;
/// On BOOL; never NULL.
pub const BSV_IS_FALSE: u32 = 0x403;
/// On floats, like the next two; NULL for a null.
pub const BSV_IS_NAN: u32 = 0x404;
pub const BSV_IS_FINITE: u32 = 0x405;
pub const BSV_IS_INFINITE: u32 = 0x406;
/// On BYTES: whether they are valid UTF-8. NULL for a null.
pub const BSV_IS_UTF8: u32 = 0x407;

pub const BSV_AND: u32 = 0x501;
pub const BSV_OR: u32 = 0x502;
pub const BSV_XOR: u32 = 0x503;

pub const BSV_ADD: u32 = 0x601;
pub const BSV_SUBTRACT: u32 = 0x602;
pub const BSV_MULTIPLY: u32 = 0x603;
/// Integers truncate toward zero, and MIN / -1 overflows.
pub const BSV_DIVIDE: u32 = 0x604;
/// Has the sign of the dividend; MIN % -1 is 0.
pub const BSV_REMAINDER: u32 = 0x605;

pub const BSV_PATTERN_CONTAINS: u32 = 0x701;
pub const BSV_PATTERN_PREFIX: u32 = 0x702;
pub const BSV_PATTERN_SUFFIX: u32 = 0x703;
pub const BSV_PATTERN_EXACT: u32 = 0x704;
/// `%` is any run of characters and `_` any one, line breaks included.
pub const BSV_PATTERN_LIKE: u32 = 0x705;
/// A regular expression as RE2 reads it, matched anywhere in the row (DuckDB, Arrow C++, Velox).
pub const BSV_PATTERN_REGEX_RE2: u32 = 0x706;
/// A regular expression as `java.util.regex.Pattern.find` reads it with no flags (Spark).
pub const BSV_PATTERN_REGEX_JAVA: u32 = 0x707;
/// `BSV_PATTERN_REGEX_JAVA + 17 * BSV_PATTERN_JDK` has the word boundaries and Unicode tables of JDK 17, and so on from
/// 11. Without it they are those of JDK 25.
pub const BSV_PATTERN_JDK: u32 = 1 << 16;

/// Of a date or a naive timestamp, in the proleptic Gregorian calendar. This and the next five give I32.
pub const BSV_FN_YEAR: u32 = 0x901;
/// 1 to 12.
pub const BSV_FN_MONTH: u32 = 0x902;
/// Of the month, from 1.
pub const BSV_FN_DAY: u32 = 0x903;
/// Monday is 1 and Sunday 7.
pub const BSV_FN_DAY_OF_WEEK: u32 = 0x904;
pub const BSV_FN_HOUR: u32 = 0x905;
pub const BSV_FN_MINUTE: u32 = 0x906;
/// In code points, or bytes with `BSV_BINARY`. It gives I64.
pub const BSV_FN_LENGTH: u32 = 0x907;
/// Checked, with the flags of `bsv_arithmetic`.
pub const BSV_FN_ABS: u32 = 0x908;
/// Of two integers.
pub const BSV_FN_BIT_AND: u32 = 0x909;
/// (text, start[, count]) in code points, or bytes with `BSV_BINARY`. `start` is a literal of at least 1, and
/// `count` one of at least 0.
pub const BSV_FN_SUBSTRING: u32 = 0x90a;
/// Removes U+0020 from both ends, and no other space without `BSV_UNICODE_SPACES`.
pub const BSV_FN_TRIM: u32 = 0x90b;
pub const BSV_FN_LTRIM: u32 = 0x90c;
pub const BSV_FN_RTRIM: u32 = 0x90d;
/// The first argument that isn't null. Here and in `BSV_FN_IF`, an argument is computed only for rows that need it.
pub const BSV_FN_COALESCE: u32 = 0x90e;
/// (condition, then, else). A NULL condition takes the `else`.
pub const BSV_FN_IF: u32 = 0x90f;
/// (text, needle). Where the needle's bytes first occur, from 1, or 0 if they don't. It gives I64, in code points, or
/// bytes with `BSV_BINARY`.
pub const BSV_FN_POSITION: u32 = 0x910;

/// Add the scale, as 16 bits: `BSV_UNIT_DECIMAL | 2`, or 0 for a whole number. Kinds 1 to 0x7ff (<< 16) are the caller's own.
pub const BSV_UNIT_DECIMAL: u32 = 0x801 << 16;
/// Add 0 for days, 3 for milliseconds.
pub const BSV_UNIT_DATE: u32 = 0x802 << 16;
/// Add the digits of a second (0, 3, 6 or 9) to this and the next three.
pub const BSV_UNIT_TIME: u32 = 0x803 << 16;
pub const BSV_UNIT_TIMESTAMP: u32 = 0x804 << 16;
pub const BSV_UNIT_TIMESTAMP_ZONED: u32 = 0x805 << 16;
pub const BSV_UNIT_DURATION: u32 = 0x806 << 16;
/// An integer literal as SQL writes it: a whole number beside a decimal, and a count of the other side's unit beside a
/// date or a time. In a filter's arithmetic it takes the other side's type, if it fits.
pub const BSV_UNIT_LITERAL: u32 = 0x807 << 16;
/// For the codes of a dictionary whose entries have an order of their own, as an enum's do. `<`, `>` and `BETWEEN` refuse
/// such a column. To compare the entries' values, clear this, or in a filter cast the column to its own type.
pub const BSV_UNIT_RANK: u32 = 0x808 << 16;

/// SQL's NOT of the predicate: NULL stays NULL.
pub const BSV_NEGATE: u32 = 1 << 12;
/// Leave the output as it was at unselected rows, and past the last row.
pub const BSV_KEEP_UNSELECTED: u32 = 1 << 13;
/// Floats by their bits: -NaN < -inf, -0 < +0, +inf < +NaN (arrow-rs, Vortex). To compare floats, give
/// exactly one of the three orders. Other types ignore it.
pub const BSV_FLOAT_TOTAL: u32 = 1 << 14;
/// All NaNs are equal and greatest, and -0 = +0 (Spark, DuckDB, Velox, Polars).
pub const BSV_FLOAT_SQL: u32 = 1 << 15;
/// With a NaN only `!=` is true, and -0 = +0 (Arrow C++).
pub const BSV_FLOAT_IEEE: u32 = 1 << 16;
pub const BSV_LOW_EXCLUSIVE: u32 = 1 << 17;
pub const BSV_HIGH_EXCLUSIVE: u32 = 1 << 18;
/// Integers wrap on overflow.
pub const BSV_WRAP: u32 = 1 << 19;
/// A row that would fail becomes NULL.
pub const BSV_NULL_ON_ERROR: u32 = 1 << 20;
/// A zero divisor is an error for floats too.
pub const BSV_CHECK_DIVISOR: u32 = 1 << 21;
/// The escape may precede only `%`, `_` or itself (Spark, Velox).
pub const BSV_STRICT_ESCAPE: u32 = 1 << 22;
/// `_` is one byte, not one code point.
pub const BSV_BINARY: u32 = 1 << 23;
/// Ignore the case of A to Z (SQLite).
pub const BSV_CASE_ASCII: u32 = 1 << 24;
/// Ignore case by Unicode simple case folding (Arrow, Vortex).
pub const BSV_CASE_FOLD: u32 = 1 << 25;
/// Ignore case by the simple lower case of each code point (DuckDB).
pub const BSV_CASE_LOWER: u32 = 1 << 26;
/// For `bsv_evaluator_attach`: the engine tests these rows again, so the evaluator may let failing rows through.
pub const BSV_OPTIONAL: u32 = 1 << 27;
/// For `bsv_evaluator_scan`: these rows follow those of the last scan.
pub const BSV_CONTINUE: u32 = 1 << 28;
/// For a set: a Bloom filter will do. A member is always TRUE, and at most 1 in 100 other values are too.
pub const BSV_APPROXIMATE: u32 = 1 << 29;
/// For `BSV_FN_TRIM` and its two relatives: remove each of Unicode's space separators, such as U+00A0 (DuckDB).
pub const BSV_UNICODE_SPACES: u32 = 1 << 30;

/// The bytes of a pattern, or of all the texts of `bsv_pattern_any_new`, where each counts at least 1.
pub const BSV_MAX_PATTERN_SIZE: usize = 4 << 20;
/// The nodes of a builder, and of a tree, where a shared node counts at each use.
pub const BSV_MAX_FILTER_NODES: usize = 1 << 20;
/// Alternations of AND and OR from the root to a leaf. Chains of one kind, and NOTs, are free.
pub const BSV_MAX_FILTER_DEPTH: usize = 1000;
/// Results of arithmetic that wait at once, as two do in `(a + b) * (c + d)`. A chain needs one.
pub const BSV_MAX_FILTER_OPERANDS: usize = 16;
/// The slots of `bsv_evaluator_attach`.
pub const BSV_MAX_ATTACHED_FILTERS: usize = 64;
/// The members of a set, where a repeated one counts each time.
pub const BSV_MAX_SET_MEMBERS: usize = 1 << 30;
