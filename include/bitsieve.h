// bitsieve: SIMD predicate kernels for query engines.
// SPDX-License-Identifier: Apache-2.0
// Generated from src/ffi by `make header`.
//
// Every column kernel ends in the same four parameters:
//
//   flags      BSV_KEEP_UNSELECTED, BSV_NEGATE for a predicate, and the kernel's own.
//   selection  The rows to evaluate, or NULL for all. At offset 0 it may be the very words of the
//              output, as may a BOOL operand. No other input may overlap the output.
//   out        A predicate sets a bit of `values` where the row is selected and TRUE, and a bit of
//              `validity` where it is selected and not NULL. Every other bit of their words is 0,
//              unless BSV_KEEP_UNSELECTED keeps those of unselected rows and those past the last.
//   error      Optional, and written only on failure. A bad argument leaves the output untouched;
//              after bad data it is unspecified.
//
// Buffers may have any alignment, and nothing outside them is read. Any bytes may lie under a null
// or unselected row. Kernels never allocate, lock, print or abort. Patterns, sets and filters are
// immutable and may be shared between threads.

#ifndef BITSIEVE_H
#define BITSIEVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The structs of the Arrow C Data Interface, under their standard guard.
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char *format;
  const char *name;
  const char *metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema **children;
  struct ArrowSchema *dictionary;
  void (*release)(struct ArrowSchema *);
  void *private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void **buffers;
  struct ArrowArray **children;
  struct ArrowArray *dictionary;
  void (*release)(struct ArrowArray *);
  void *private_data;
};

#endif  // ARROW_C_DATA_INTERFACE

#define BSV_VERSION_MAJOR 0

#define BSV_VERSION_MINOR 3

#define BSV_VERSION_PATCH 0

// The version of this header; `bsv_version` gives that of the library.
#define BSV_VERSION_NUMBER (((BSV_VERSION_MAJOR * 10000) + (BSV_VERSION_MINOR * 100)) + BSV_VERSION_PATCH)

#define BSV_OK 0

// A NULL pointer, an unknown constant or flag, a stray field, or lengths or room that don't fit.
#define BSV_ERROR_ARGUMENT 1

// Types or units that the operation doesn't take.
#define BSV_ERROR_TYPE 2

// An offset, span, view, code or index out of range.
#define BSV_ERROR_DATA 3

// A malformed pattern; the message gives the position.
#define BSV_ERROR_PATTERN 4

#define BSV_ERROR_OVERFLOW 5

#define BSV_ERROR_DIVIDE_BY_ZERO 6

// Past a stated limit.
#define BSV_ERROR_LIMIT 7

// Something valid that bitsieve has no exact answer for, so the engine should evaluate it itself. Also a back end that
// this CPU lacks.
#define BSV_ERROR_UNSUPPORTED 8

#define BSV_ERROR_MEMORY 9

// A bug in bitsieve.
#define BSV_ERROR_INTERNAL 10

// A source of bytes could not be read.
#define BSV_ERROR_IO 11

// One bit a row; `offset` counts bits.
#define BSV_TYPE_BOOL 257

#define BSV_TYPE_I8 258

#define BSV_TYPE_I16 259

#define BSV_TYPE_I32 260

#define BSV_TYPE_I64 261

#define BSV_TYPE_I128 262

#define BSV_TYPE_U8 263

#define BSV_TYPE_U16 264

#define BSV_TYPE_U32 265

#define BSV_TYPE_U64 266

#define BSV_TYPE_U128 267

#define BSV_TYPE_F32 268

#define BSV_TYPE_F64 269

// Text or binary strings.
#define BSV_TYPE_BYTES 270

// Every row is null. It has no buffers and goes with every type.
#define BSV_TYPE_NULL 271

// For `bsv_node_column`: any column, nested Arrow types too. It allows only `BSV_IS_NULL`.
#define BSV_TYPE_ANY 272

// `values`: one value a row, `width` bytes for BYTES.
#define BSV_LAYOUT_FLAT 0

// One value for all rows: a number at index `offset` of `values`, or the string `data`, `data_size`.
// Its `length` counts only when every operand is constant.
#define BSV_LAYOUT_CONSTANT 513

// `values`: rows + 1 int32 offsets into `data`, `data_size` (Arrow).
#define BSV_LAYOUT_OFFSETS32 514

// The same with int64 offsets.
#define BSV_LAYOUT_OFFSETS64 515

// `values`: int32 starts in `data`, `data_size`; `sizes`: int32 lengths. In any order (Spark).
#define BSV_LAYOUT_SPANS32 516

// `values`: 16-byte views; `data`: `data_size` buffer pointers; `sizes`: their int64 sizes (Arrow).
#define BSV_LAYOUT_ARROW_VIEW 517

// `values`: 16 bytes a row: a uint32 length, then up to 12 bytes inline, or a 4-byte prefix and a
// pointer (DuckDB, Velox).
#define BSV_LAYOUT_POINTER_VIEW 518

// `data`, `data_size`: Parquet's RLE and bit-packed runs of `width` bits a value (0 to 32), without the length
// or the width that may precede them. For U32, as numbers or dictionary codes, and BOOL. In this layout and the
// next a null row has no stored value, and `offset` counts stored values to pass over.
#define BSV_LAYOUT_PARQUET_RLE 519

// `data`, `data_size`: Parquet's PLAIN values of BOOL, 32 or 64-bit numbers, or BYTES. `width` is 0, or the bytes
// of a FIXED_LEN_BYTE_ARRAY: any number for BYTES, and 1 to 16 for big-endian decimals as I128.
#define BSV_LAYOUT_PARQUET_PLAIN 520

// `values`: `data_size` ascending run ends of type I16, I32 or I64; `dictionary`: a row for each run; `offset`:
// the first row (Arrow).
#define BSV_LAYOUT_RUN_ENDS 521

// `data`, `data_size`: Parquet's DELTA_LENGTH_BYTE_ARRAY values, for BYTES. A null row has no stored value, and
// `offset` counts stored values to pass over.
#define BSV_LAYOUT_PARQUET_DELTA_LENGTH 522

#define BSV_EQ 769

#define BSV_NE 770

#define BSV_LT 771

#define BSV_LE 772

#define BSV_GT 773

#define BSV_GE 774

// `!=` with null as a value: never NULL.
#define BSV_DISTINCT 775

#define BSV_NOT_DISTINCT 776

// On any type; never NULL.
#define BSV_IS_NULL 1025

// On BOOL; never NULL.
#define BSV_IS_TRUE 1026

// On BOOL; never NULL.
#define BSV_IS_FALSE 1027

// On floats, like the next two; NULL for a null.
#define BSV_IS_NAN 1028

#define BSV_IS_FINITE 1029

#define BSV_IS_INFINITE 1030

// On BYTES: whether they are valid UTF-8. NULL for a null.
#define BSV_IS_UTF8 1031

#define BSV_AND 1281

#define BSV_OR 1282

#define BSV_XOR 1283

#define BSV_ADD 1537

#define BSV_SUBTRACT 1538

#define BSV_MULTIPLY 1539

// Integers truncate toward zero, and MIN / -1 overflows.
#define BSV_DIVIDE 1540

// Has the sign of the dividend; MIN % -1 is 0.
#define BSV_REMAINDER 1541

#define BSV_PATTERN_CONTAINS 1793

#define BSV_PATTERN_PREFIX 1794

#define BSV_PATTERN_SUFFIX 1795

#define BSV_PATTERN_EXACT 1796

// `%` is any run of characters and `_` any one, line breaks included.
#define BSV_PATTERN_LIKE 1797

// A regular expression as RE2 reads it, matched anywhere in the row (DuckDB, Arrow C++, Velox).
#define BSV_PATTERN_REGEX_RE2 1798

// A regular expression as `java.util.regex.Pattern.find` reads it with no flags (Spark).
#define BSV_PATTERN_REGEX_JAVA 1799

// `BSV_PATTERN_REGEX_JAVA + 17 * BSV_PATTERN_JDK` has the word boundaries and Unicode tables of JDK 17, and so on from
// 11. Without it they are those of JDK 25.
#define BSV_PATTERN_JDK (1 << 16)

// Of a date or a naive timestamp, in the proleptic Gregorian calendar. This and the next five give I32.
#define BSV_FN_YEAR 2305

// 1 to 12.
#define BSV_FN_MONTH 2306

// Of the month, from 1.
#define BSV_FN_DAY 2307

// Monday is 1 and Sunday 7.
#define BSV_FN_DAY_OF_WEEK 2308

#define BSV_FN_HOUR 2309

#define BSV_FN_MINUTE 2310

// In code points, or bytes with `BSV_BINARY`. It gives I64.
#define BSV_FN_LENGTH 2311

// Checked, with the flags of `bsv_arithmetic`.
#define BSV_FN_ABS 2312

// Of two integers.
#define BSV_FN_BIT_AND 2313

// (text, start[, count]) in code points, or bytes with `BSV_BINARY`. `start` is a literal of at least 1, and
// `count` one of at least 0.
#define BSV_FN_SUBSTRING 2314

// Removes U+0020 from both ends, and no other space without `BSV_UNICODE_SPACES`.
#define BSV_FN_TRIM 2315

#define BSV_FN_LTRIM 2316

#define BSV_FN_RTRIM 2317

// The first argument that isn't null. Here and in `BSV_FN_IF`, an argument is computed only for rows that need it.
#define BSV_FN_COALESCE 2318

// (condition, then, else). A NULL condition takes the `else`.
#define BSV_FN_IF 2319

// (text, needle). Where the needle's bytes first occur, from 1, or 0 if they don't. It gives I64, in code points, or
// bytes with `BSV_BINARY`.
#define BSV_FN_POSITION 2320

// Add the scale, as 16 bits: `BSV_UNIT_DECIMAL | 2`, or 0 for a whole number. Kinds 1 to 0x7ff (<< 16) are the caller's own.
#define BSV_UNIT_DECIMAL (2049 << 16)

// Add 0 for days, 3 for milliseconds.
#define BSV_UNIT_DATE (2050 << 16)

// Add the digits of a second (0, 3, 6 or 9) to this and the next three.
#define BSV_UNIT_TIME (2051 << 16)

#define BSV_UNIT_TIMESTAMP (2052 << 16)

#define BSV_UNIT_TIMESTAMP_ZONED (2053 << 16)

#define BSV_UNIT_DURATION (2054 << 16)

// An integer literal as SQL writes it: a whole number beside a decimal, and a count of the other side's unit beside a
// date or a time. In a filter's arithmetic it takes the other side's type, if it fits.
#define BSV_UNIT_LITERAL (2055 << 16)

// For the codes of a dictionary whose entries have an order of their own, as an enum's do. `<`, `>` and `BETWEEN` refuse
// such a column. To compare the entries' values, clear this, or in a filter cast the column to its own type.
#define BSV_UNIT_RANK (2056 << 16)

// SQL's NOT of the predicate: NULL stays NULL.
#define BSV_NEGATE (1 << 12)

// Leave the output as it was at unselected rows, and past the last row.
#define BSV_KEEP_UNSELECTED (1 << 13)

// Floats by their bits: -NaN < -inf, -0 < +0, +inf < +NaN (arrow-rs, Vortex). To compare floats, give
// exactly one of the three orders. Other types ignore it.
#define BSV_FLOAT_TOTAL (1 << 14)

// All NaNs are equal and greatest, and -0 = +0 (Spark, DuckDB, Velox, Polars).
#define BSV_FLOAT_SQL (1 << 15)

// With a NaN only `!=` is true, and -0 = +0 (Arrow C++).
#define BSV_FLOAT_IEEE (1 << 16)

#define BSV_LOW_EXCLUSIVE (1 << 17)

#define BSV_HIGH_EXCLUSIVE (1 << 18)

// Integers wrap on overflow.
#define BSV_WRAP (1 << 19)

// A row that would fail becomes NULL.
#define BSV_NULL_ON_ERROR (1 << 20)

// A zero divisor is an error for floats too.
#define BSV_CHECK_DIVISOR (1 << 21)

// The escape may precede only `%`, `_` or itself (Spark, Velox).
#define BSV_STRICT_ESCAPE (1 << 22)

// `_` is one byte, not one code point.
#define BSV_BINARY (1 << 23)

// Ignore the case of A to Z (SQLite).
#define BSV_CASE_ASCII (1 << 24)

// Ignore case by Unicode simple case folding (Arrow, Vortex).
#define BSV_CASE_FOLD (1 << 25)

// Ignore case by the simple lower case of each code point (DuckDB).
#define BSV_CASE_LOWER (1 << 26)

// For `bsv_evaluator_attach`: the engine tests these rows again, so the evaluator may let failing rows through.
#define BSV_OPTIONAL (1 << 27)

// For `bsv_evaluator_scan`: these rows follow those of the last scan.
#define BSV_CONTINUE (1 << 28)

// For a set: a Bloom filter will do. A member is always TRUE, and at most 1 in 100 other values are too.
#define BSV_APPROXIMATE (1 << 29)

// For `BSV_FN_TRIM` and its two relatives: remove each of Unicode's space separators, such as U+00A0 (DuckDB).
#define BSV_UNICODE_SPACES (1 << 30)

// The bytes of a pattern, or of all the texts of `bsv_pattern_any_new`, where each counts at least 1.
#define BSV_MAX_PATTERN_SIZE (4 << 20)

// The nodes of a builder, and of a tree, where a shared node counts at each use.
#define BSV_MAX_FILTER_NODES (1 << 20)

// Alternations of AND and OR from the root to a leaf. Chains of one kind, and NOTs, are free.
#define BSV_MAX_FILTER_DEPTH 1000

// Results of arithmetic that wait at once, as two do in `(a + b) * (c + d)`. A chain needs one.
#define BSV_MAX_FILTER_OPERANDS 16

// The slots of `bsv_evaluator_attach`.
#define BSV_MAX_ATTACHED_FILTERS 64

// The members of a set, where a repeated one counts each time.
#define BSV_MAX_SET_MEMBERS (1 << 30)

// A tree under construction, for one thread at a time. A node that it refuses is 0, and so is every node made from
// that, so the calls that add nodes need no checks. Its other nodes stay good.
typedef struct bsv_builder bsv_builder;

// What one thread has learnt of a filter: each dictionary's answers, and the best order for the terms. It has the
// scratch memory too. After any error it can be used again.
typedef struct bsv_evaluator bsv_evaluator;

// A compiled `WHERE` clause.
typedef struct bsv_filter bsv_filter;

// A compiled pattern.
typedef struct bsv_pattern bsv_pattern;

// A compiled `IN` list, or the keys of a join.
typedef struct bsv_set bsv_set;

// `BSV_OK` or a `BSV_ERROR_` constant.
typedef int32_t bsv_status;

// One bit a row, least significant first: an Arrow bitmap, or DuckDB's and Velox's words.
// It is read for ceil((offset + rows) / 8) bytes.
typedef struct bsv_mask {
  // NULL: every bit is set.
  const void *words;
  // The bit of row 0.
  size_t offset;
} bsv_mask;

// A column, borrowed for one call. Fields that its layout doesn't use must be zero.
typedef struct bsv_column {
  // A `BSV_TYPE_` constant. Integers of different widths compare by value, as do F32 and F64.
  uint32_t type;
  // A `BSV_LAYOUT_` constant, which says what `values`, `data` and `sizes` hold.
  uint32_t layout;
  // 0, or a `BSV_UNIT_` constant with its parameter. Decimals of different scales compare by value, as do
  // resolutions of one kind of time. A number with 0 counts the unit of a date or a time beside it, and is refused
  // beside a decimal whose scale isn't 0.
  uint32_t unit;
  // Bytes a row, for flat BYTES. The Parquet layouts use it too.
  uint32_t width;
  // Rows. The operands of a call agree.
  size_t length;
  // The index of row 0 in `values`, and in the `sizes` of spans. Not applied to `validity`.
  size_t offset;
  const void *values;
  // A set bit is a value, a clear bit a null.
  struct bsv_mask validity;
  const void *data;
  size_t data_size;
  const void *sizes;
  // Not NULL: this column holds integer codes into that one, which has no dictionary itself.
  const struct bsv_column *dictionary;
} bsv_column;

// The caller's memory for a result.
typedef struct bsv_output {
  // A predicate: ceil(rows / 64) words of 64 bits. Arithmetic: one number a row.
  void *values;
  // ceil(rows / 64) words. May be NULL for a predicate, and for arithmetic if no row can be null.
  void *validity;
  // The rows that both have room for.
  size_t capacity;
} bsv_output;

// The cause of a failure.
typedef struct bsv_error {
  bsv_status status;
  // The first row at fault, or SIZE_MAX.
  size_t row;
  // Names the argument and the cause: UTF-8, ended by NUL.
  char message[256];
} bsv_error;

// The caller's memory for the rows that `bsv_compact` keeps.
typedef struct bsv_buffers {
  // `capacity` values, codes, starts or views; `capacity` + 1 offsets; or, for BOOL, words as in `validity`.
  void *values;
  // ceil(capacity / 64) words of 64 bits. Needed if the column has validity words.
  void *validity;
  // In rows.
  size_t capacity;
  // For the offset layouts: `data_capacity` bytes, any of which may be overwritten.
  void *data;
  size_t data_capacity;
  // For spans: `capacity` int32 lengths.
  void *sizes;
} bsv_buffers;

// A node of a builder, or 0 for one that was refused. A condition is a node of type BOOL, such as a predicate, an AND
// or a column of booleans, and may be an operand too. A node may be used many times.
typedef uint32_t bsv_node;

// The engine's own predicate, for `bsv_node_test`. It sets a bit of `out->values`, which comes cleared, for each selected
// row that is TRUE. `values` has at most 4,096 rows of the operand or of its dictionary, one a row: flat numbers or
// bits, or strings in any layout that isn't encoded. The selected rows are checked and not null, and the others may hold
// anything. Any status but `BSV_OK` is the term's error.
typedef bsv_status (*bsv_test)(void *context,
                               const struct bsv_column *values,
                               const struct bsv_mask *selection,
                               const struct bsv_output *out);

// What is known of one column in each zone. Each field has a row for each zone. A field that is zeroed, or a row
// that is null, is not known.
typedef struct bsv_statistics {
  // This and `maximum` are bounds, tight or not, on the values that are neither null nor NaN. A string that
  // was cut short is a maximum only if it was then rounded up.
  struct bsv_column minimum;
  struct bsv_column maximum;
  // This and the next two are counts, of any integer type.
  struct bsv_column rows;
  struct bsv_column nulls;
  struct bsv_column nans;
} bsv_statistics;

// Some consecutive rows of one column: a page, a chunk, a lazy vector.
typedef struct bsv_piece {
  // Its `length` is the rows of the piece, for a constant too.
  struct bsv_column column;
  // The row of the scan that it starts at.
  size_t first_row;
  // As in `bsv_evaluator_run`.
  uint64_t dictionary_id;
} bsv_piece;

// Fills in a piece of `column` that holds `row`. The piece comes zeroed. It may call bitsieve, but not the evaluator
// that called it. Any status but `BSV_OK` ends the scan with that status.
typedef bsv_status (*bsv_fetch)(void *context, size_t column, size_t row, struct bsv_piece *piece);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// `lhs op rhs`, for `BSV_EQ`, `_NE`, `_LT`, `_LE`, `_GT`, `_GE`, `_DISTINCT` and `_NOT_DISTINCT`, on any type
// in any two layouts. Floats need a `BSV_FLOAT_` flag. Strings order by unsigned bytes, a prefix first.
bsv_status bsv_compare(const struct bsv_column *lhs,
                       uint32_t op,
                       const struct bsv_column *rhs,
                       uint32_t flags,
                       const struct bsv_mask *selection,
                       const struct bsv_output *out,
                       struct bsv_error *error);

// `low <= values AND values <= high`, three-valued, and in one pass between constant numbers.
// `BSV_LOW_EXCLUSIVE` and `BSV_HIGH_EXCLUSIVE` leave a bound out. Floats need a `BSV_FLOAT_` flag.
bsv_status bsv_between(const struct bsv_column *values,
                       const struct bsv_column *low,
                       const struct bsv_column *high,
                       uint32_t flags,
                       const struct bsv_mask *selection,
                       const struct bsv_output *out,
                       struct bsv_error *error);

// Tests each row for a `BSV_IS_` constant. On a BOOL dictionary, `BSV_IS_TRUE` is a fast look-up.
bsv_status bsv_is(const struct bsv_column *values,
                  uint32_t test,
                  uint32_t flags,
                  const struct bsv_mask *selection,
                  const struct bsv_output *out,
                  struct bsv_error *error);

// Three-valued `BSV_AND`, `BSV_OR` or `BSV_XOR` of two BOOL columns.
bsv_status bsv_logic(const struct bsv_column *lhs,
                     uint32_t op,
                     const struct bsv_column *rhs,
                     uint32_t flags,
                     const struct bsv_mask *selection,
                     const struct bsv_output *out,
                     struct bsv_error *error);

// Three-valued NOT of a BOOL column.
bsv_status bsv_not(const struct bsv_column *values,
                   uint32_t flags,
                   const struct bsv_mask *selection,
                   const struct bsv_output *out,
                   struct bsv_error *error);

// `BSV_ADD`, `_SUBTRACT`, `_MULTIPLY`, `_DIVIDE` or `_REMAINDER`, giving numbers of the operands' type.
// It fails at the first selected, non-null row that overflows or divides an integer by zero, unless
// `BSV_WRAP` or `BSV_NULL_ON_ERROR` says otherwise; `BSV_CHECK_DIVISOR` checks floats' divisors too.
// The number under a null or unselected row is unspecified.
bsv_status bsv_arithmetic(const struct bsv_column *lhs,
                          uint32_t op,
                          const struct bsv_column *rhs,
                          uint32_t flags,
                          const struct bsv_mask *selection,
                          const struct bsv_output *out,
                          struct bsv_error *error);

// Whether one string contains `byte`. False if `bytes` is NULL.
bool bsv_contains_byte(const void *bytes, size_t size, uint8_t byte);

// Whether each string contains the `size` bytes of `needle`, in time linear in the text.
// An empty needle matches every non-null row.
bsv_status bsv_contains(const struct bsv_column *strings,
                        const void *needle,
                        size_t size,
                        uint32_t flags,
                        const struct bsv_mask *selection,
                        const struct bsv_output *out,
                        struct bsv_error *error);

// Compiles `size` bytes of `text` as a `BSV_PATTERN_` kind; `text` is copied. `escape` is a code point, or 0
// for none, and only `BSV_PATTERN_LIKE` reads it. Flags: `BSV_STRICT_ESCAPE`, `BSV_BINARY` and one
// `BSV_CASE_` rule. On failure `*out` is left as it was.
bsv_status bsv_pattern_new(uint32_t kind,
                           const void *text,
                           size_t size,
                           uint32_t escape,
                           uint32_t flags,
                           struct bsv_pattern **out,
                           struct bsv_error *error);

// Compiles the OR of a pattern for each row of the BYTES column `texts`: "contains any of these", or
// `LIKE ANY`. It is NULL where none matches and one text is null, and FALSE with no texts.
bsv_status bsv_pattern_any_new(uint32_t kind,
                               const struct bsv_column *texts,
                               uint32_t escape,
                               uint32_t flags,
                               struct bsv_pattern **out,
                               struct bsv_error *error);

// Whether each string matches. The time is linear in the text. A run between two `%` that holds a `_`
// may take one pass over the row for each 128 of its characters.
bsv_status bsv_match(const struct bsv_column *strings,
                     const struct bsv_pattern *pattern,
                     uint32_t flags,
                     const struct bsv_mask *selection,
                     const struct bsv_output *out,
                     struct bsv_error *error);

// Frees a pattern, or does nothing with NULL.
void bsv_pattern_free(struct bsv_pattern *pattern);

// Copies the rows of `members`, of any type and layout, into a set. Its time and memory are proportional to them, and
// they are at most `BSV_MAX_SET_MEMBERS`. Floats need a `BSV_FLOAT_` flag. On failure `*out` is left as it was.
//
// With `BSV_APPROXIMATE` a Bloom filter will do: a member is always TRUE, and at most 1 in 100 other values are too.
// Such a set's test can't be negated or be an operand, and never lets pruning say TRUE.
bsv_status bsv_set_new(const struct bsv_column *members,
                       uint32_t flags,
                       struct bsv_set **out,
                       struct bsv_error *error);

// `bsv_set_new` of the rows of `count` columns of one type and unit, in any layouts, as a join's build side holds
// them. With no columns the set is empty, and serves every type.
bsv_status bsv_set_of_columns(const struct bsv_column *members,
                              size_t count,
                              uint32_t flags,
                              struct bsv_set **out,
                              struct bsv_error *error);

// `values IN set`: NULL for a null, and where nothing matches and a member is null; FALSE with no members.
// Floats follow the set's order, which `flags` may repeat but not change.
bsv_status bsv_in(const struct bsv_column *values,
                  const struct bsv_set *set,
                  uint32_t flags,
                  const struct bsv_mask *selection,
                  const struct bsv_output *out,
                  struct bsv_error *error);

// Frees a set, or does nothing with NULL.
void bsv_set_free(struct bsv_set *set);

// Counts the set bits among `rows`.
bsv_status bsv_mask_count(const struct bsv_mask *mask, size_t rows, size_t *count, struct bsv_error *error);

// Writes ceil(rows / 64) words, with a bit set for each byte that isn't 0. `BSV_NEGATE` inverts, which turns
// Spark's null bytes into validity.
bsv_status bsv_mask_from_bytes(const void *bytes,
                               size_t rows,
                               uint32_t flags,
                               void *words,
                               struct bsv_error *error);

// Writes a byte a row: 1 for a set bit and 0 for a clear one. `BSV_NEGATE` inverts.
bsv_status bsv_mask_to_bytes(const struct bsv_mask *mask,
                             size_t rows,
                             uint32_t flags,
                             void *bytes,
                             struct bsv_error *error);

// Writes ceil(rows / 64) words, with the bit of each index set. The indices ascend strictly and are below
// `rows`; otherwise it is `BSV_ERROR_DATA`, with the position in `indices` as the row.
bsv_status bsv_mask_from_indices(const uint32_t *indices,
                                 size_t count,
                                 size_t rows,
                                 void *words,
                                 struct bsv_error *error);

// Writes the indices of the set bits, ascending, for at most 2^32 rows. `*count` gets their number even if
// `capacity` is too small, which is `BSV_ERROR_ARGUMENT`.
bsv_status bsv_mask_to_indices(const struct bsv_mask *mask,
                               size_t rows,
                               uint32_t *indices,
                               size_t capacity,
                               size_t *count,
                               struct bsv_error *error);

// Copies the selected rows into `out`, in the same layout, and describes them in `*result`, which may be
// `values` itself. Offset layouts copy their bytes. Spans, views and dictionary codes are copied without
// being followed, and go on pointing at the source's bytes or dictionary. Constants and `BSV_TYPE_NULL` need
// no buffers. An encoded column is decoded, and only in the selected rows: it gives flat values or codes of its own
// `type`, with the same dictionary, or for BYTES `BSV_LAYOUT_SPANS32` into its `data`. Too little room is `BSV_ERROR_ARGUMENT`, and nothing is written.
bsv_status bsv_compact(const struct bsv_column *values,
                       const struct bsv_mask *selection,
                       const struct bsv_buffers *out,
                       struct bsv_column *result,
                       struct bsv_error *error);

// The `capacity` and `data_capacity` that `bsv_compact` needs. The column's own `length` and, for the offset
// layouts, `data_size` always suffice.
bsv_status bsv_compact_size(const struct bsv_column *values,
                            const struct bsv_mask *selection,
                            size_t *rows,
                            size_t *data_size,
                            struct bsv_error *error);

// A new builder, or NULL without memory. The functions that take a builder accept that NULL, and
// `bsv_filter_new` and `bsv_node_type` report it.
struct bsv_builder *bsv_builder_new(void);

// Frees a builder, or does nothing with NULL. The filters made from it live on.
void bsv_builder_free(struct bsv_builder *builder);

// Column `index` of each batch. `type` is that of its values (for a dictionary, of the entries); its layout
// may change from batch to batch, and it may be `BSV_TYPE_NULL` in some.
bsv_node bsv_node_column(struct bsv_builder *builder, size_t index, uint32_t type);

// `bsv_node_column` with the unit known now, which lets more be settled when the filter is built. A batch's column
// with no unit is taken to have this one, and one with another is refused.
bsv_node bsv_node_unit_column(struct bsv_builder *builder,
                              size_t index,
                              uint32_t type,
                              uint32_t unit);

// A literal of an integer type or BOOL, which `value` must fit. It has no unit, so beside a decimal with a scale use
// `bsv_node_literal`.
bsv_node bsv_node_int(struct bsv_builder *builder,
                      uint32_t type,
                      int64_t value);

// A literal of `BSV_TYPE_F64`, or rounded to `BSV_TYPE_F32`.
bsv_node bsv_node_float(struct bsv_builder *builder, uint32_t type, double value);

// A BYTES literal, copied.
bsv_node bsv_node_string(struct bsv_builder *builder, const void *bytes, size_t size);

// Any literal, copied from a constant or `BSV_TYPE_NULL` column: a null, a number with a unit, 128 bits.
bsv_node bsv_node_literal(struct bsv_builder *builder, const struct bsv_column *constant);

// As `bsv_arithmetic`, but operands of two widths are widened to one, and decimals and times are rescaled. A quotient of
// decimals or durations can only be compared, which is exact. `rhs` is not computed for rows where `lhs` is null.
bsv_node bsv_node_arithmetic(struct bsv_builder *builder,
                             bsv_node lhs,
                             uint32_t op,
                             bsv_node rhs,
                             uint32_t flags);

// Converts to its own type; to a wider integer; to a finer scale or resolution; from an integer to a float; from a
// decimal or F32 to F64; from a date to a naive timestamp, or back, rounding down. Any other cast is
// `BSV_ERROR_UNSUPPORTED`. A row that overflows is an error, or NULL with `BSV_NULL_ON_ERROR`.
bsv_node bsv_node_cast(struct bsv_builder *builder,
                       bsv_node value,
                       uint32_t type,
                       uint32_t unit,
                       uint32_t flags);

// A `BSV_FN_` function of `count` arguments.
bsv_node bsv_node_call(struct bsv_builder *builder,
                       uint32_t function,
                       const bsv_node *arguments,
                       size_t count,
                       uint32_t flags);

// As `bsv_compare`. This and the other predicates take `BSV_NEGATE`. Operands that engines compare in different ways,
// such as an integer and a float, are `BSV_ERROR_UNSUPPORTED`.
bsv_node bsv_node_compare(struct bsv_builder *builder,
                          bsv_node lhs,
                          uint32_t op,
                          bsv_node rhs,
                          uint32_t flags);

// As `bsv_between`.
bsv_node bsv_node_between(struct bsv_builder *builder,
                          bsv_node values,
                          bsv_node low,
                          bsv_node high,
                          uint32_t flags);

// As `bsv_is`.
bsv_node bsv_node_is(struct bsv_builder *builder, bsv_node values, uint32_t test, uint32_t flags);

// As `bsv_match`. The node shares the pattern, so the caller may free its own at once.
bsv_node bsv_node_match(struct bsv_builder *builder,
                        bsv_node strings,
                        const struct bsv_pattern *pattern,
                        uint32_t flags);

// As `bsv_in`. The node shares the set, so the caller may free its own at once.
bsv_node bsv_node_in(struct bsv_builder *builder, bsv_node values, const struct bsv_set *set, uint32_t flags);

// The engine's own predicate as a term: its bitmap, its Bloom filter, or a function that bitsieve lacks. A null gives
// NULL. `test` must answer a value the same way each time, from any thread that runs the filter, and `context` must
// outlive the filters.
bsv_node bsv_node_test(struct bsv_builder *builder,
                       bsv_node values,
                       bsv_test test,
                       void *context,
                       uint32_t flags);

// The AND of `count` conditions; TRUE with none.
bsv_node bsv_node_and(struct bsv_builder *builder, const bsv_node *terms, size_t count);

// The OR of `count` conditions; FALSE with none.
bsv_node bsv_node_or(struct bsv_builder *builder, const bsv_node *terms, size_t count);

// The NOT of a condition.
bsv_node bsv_node_not(struct bsv_builder *builder, bsv_node term);

// Gives a node's type and unit: BOOL for a condition, and a unit of 0 if the batch will say. For node 0 it gives the cause
// of the latest refusal. `type` and `unit` may be NULL.
bsv_status bsv_node_type(const struct bsv_builder *builder,
                         bsv_node node,
                         uint32_t *type,
                         uint32_t *unit,
                         struct bsv_error *error);

// Compiles the condition `root`. If that is 0, it gives the cause of the builder's latest refusal. On failure `*out` is
// left as it was.
bsv_status bsv_filter_new(const struct bsv_builder *builder,
                          bsv_node root,
                          struct bsv_filter **out,
                          struct bsv_error *error);

// Runs a filter on `rows` rows of `count` columns; those that it doesn't use aren't looked at. Without
// `out->validity` it gives the `WHERE` mask, and does less work than for the three-valued result.
// It never raises an error that left-to-right short-circuit evaluation would not, and skips one on a row that
// another term has decided. Its scratch memory is on the stack and doesn't grow with the rows.
bsv_status bsv_filter_run(const struct bsv_filter *filter,
                          const struct bsv_column *columns,
                          size_t count,
                          size_t rows,
                          uint32_t flags,
                          const struct bsv_mask *selection,
                          const struct bsv_output *out,
                          struct bsv_error *error);

// The same on an Arrow record batch or struct array, which stays the caller's. Its columns are read as
// `bsv_column_from_arrow_child` gives them.
bsv_status bsv_filter_run_arrow(const struct bsv_filter *filter,
                                const struct ArrowSchema *schema,
                                const struct ArrowArray *batch,
                                uint32_t flags,
                                const struct bsv_mask *selection,
                                const struct bsv_output *out,
                                struct bsv_error *error);

// Decides `zones` zones, such as pages or row groups, from the statistics of `count` columns. A zone's answer is FALSE
// if no row can pass, TRUE if every row does, and NULL if it must be read. `out->validity` is required, and
// `BSV_NEGATE` is refused.
bsv_status bsv_filter_prune(const struct bsv_filter *filter,
                            const struct bsv_statistics *columns,
                            size_t count,
                            size_t zones,
                            uint32_t flags,
                            const struct bsv_mask *selection,
                            const struct bsv_output *out,
                            struct bsv_error *error);

// Prints the plan, a step a line in the order of running, as `snprintf` would: it writes at most `capacity`
// bytes, the last of them NUL, and returns the length of the whole. The text is for people and may change.
size_t bsv_filter_explain(const struct bsv_filter *filter, char *text, size_t capacity);

// Frees a filter, or does nothing with NULL.
void bsv_filter_free(struct bsv_filter *filter);

// Makes an evaluator. It shares the filter, so the caller may free its own. On failure `*out` is left as it was.
bsv_status bsv_evaluator_new(const struct bsv_filter *filter,
                             struct bsv_evaluator **out,
                             struct bsv_error *error);

// ANDs `filter`, over the same columns, to the evaluator's own, in place of what `slot` (0 to 63) held. NULL empties the
// slot. The filter is shared, and acts as if written last. It is ordered among the other terms by what it costs, and
// they keep all that they have learnt. Call it between runs or scans. After an error the evaluator is as it was.
//
// `BSV_OPTIONAL`: the engine tests these rows again anyway. So the evaluator may let failing rows through, and does
// while the filter removes too few to repay its time. It tries it again now and then.
bsv_status bsv_evaluator_attach(struct bsv_evaluator *evaluator,
                                size_t slot,
                                const struct bsv_filter *filter,
                                uint32_t flags,
                                struct bsv_error *error);

// As `bsv_filter_run`, with the same rows and the same promise about errors. `dictionary_ids` is NULL or has `count`
// ids. For one column, the same non-zero id promises the same entries, at any address, and each is then tested only
// once. 0 promises nothing. It allocates only when it meets a larger dictionary than before.
bsv_status bsv_evaluator_run(struct bsv_evaluator *evaluator,
                             const struct bsv_column *columns,
                             const uint64_t *dictionary_ids,
                             size_t count,
                             size_t rows,
                             uint32_t flags,
                             const struct bsv_mask *selection,
                             const struct bsv_output *out,
                             struct bsv_error *error);

// Filters `rows` rows, and asks `fetch` for a column only where it has undecided rows. For each column the requests
// ascend, and no piece is asked for twice. A piece is borrowed until that column's next request, or the end of the
// call. Pieces of different columns need not line up, and those of one column may differ in layout.
//
// With `BSV_CONTINUE`, these `rows` follow those of the last scan, which must have succeeded. `fetch`, its pieces and
// errors go on counting rows from the first scan's start, and bit 0 of `selection` and `out` is this call's first row.
// The pieces that were held at the last scan's end must still be readable, and are neither asked for again nor read
// again from their start.
bsv_status bsv_evaluator_scan(struct bsv_evaluator *evaluator,
                              bsv_fetch fetch,
                              void *context,
                              size_t rows,
                              uint32_t flags,
                              const struct bsv_mask *selection,
                              const struct bsv_output *out,
                              struct bsv_error *error);

// As `bsv_filter_explain`, with the terms in their present order. Each has its time a row, the share of its rows that
// it decides, and the entries of its dictionary that have been tested. An attached filter shows its slot,
// and whether it is paused.
size_t bsv_evaluator_explain(const struct bsv_evaluator *evaluator,
                             char *text,
                             size_t capacity);

// Frees an evaluator, or does nothing with NULL.
void bsv_evaluator_free(struct bsv_evaluator *evaluator);

// Describes an Arrow array in `*out` without copying. The array stays the caller's and must outlive the
// descriptor. `dictionary` is storage for the descriptor of its dictionary or of its runs' values, and may be NULL if
// it has neither. Dates, times and decimals become integers with a unit, and Arrow's own integers have the unit of
// whole numbers. The codes of an ordered dictionary have `BSV_UNIT_RANK`. `arrow.bool8` becomes codes of BOOL, and
// DuckDB's HUGEINT I128. Nested types, decimal256, float16, intervals and extension types whose order isn't known are
// `BSV_ERROR_UNSUPPORTED`. Arrow gives no size for string bytes, so the last offset is trusted.
bsv_status bsv_column_from_arrow(const struct ArrowSchema *schema,
                                 const struct ArrowArray *array,
                                 struct bsv_column *out,
                                 struct bsv_column *dictionary,
                                 struct bsv_error *error);

// The same for column `index` of a record batch, or of a struct array with no null rows.
bsv_status bsv_column_from_arrow_child(const struct ArrowSchema *schema,
                                       const struct ArrowArray *array,
                                       size_t index,
                                       struct bsv_column *out,
                                       struct bsv_column *dictionary,
                                       struct bsv_error *error);

// The library's `BSV_VERSION_NUMBER`. A program runs on the version that it was built for and every later one.
uint32_t bsv_version(void);

// The back end in use: "portable", "avx2", "avx512" or "neon". The best for the CPU is chosen at first use,
// unless `BSV_BACKEND` in the environment names one. After a bad name there, this is "invalid" and calls fail.
// Where 512-bit instructions lower the clock, "avx512" leaves short or memory-bound work to "avx2", unless named.
const char *bsv_backend(void);

// Lists the back ends that this CPU runs, best first: NULL past the last.
const char *bsv_backend_at(size_t index);

// Switches the whole process to a back end; calls under way are not disturbed. An unknown name is
// `BSV_ERROR_ARGUMENT`, and one that this CPU can't run `BSV_ERROR_UNSUPPORTED`.
bsv_status bsv_use_backend(const char *name, struct bsv_error *error);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

// Where it can, this header keeps the names of <string.h> out of its users' programs.
#if defined(__GNUC__) || defined(__clang__)
#define BSV_MEMCPY __builtin_memcpy
#else
#include <string.h>
#define BSV_MEMCPY memcpy
#endif

// `bsv_contains_byte` for a loop over short strings, where a call would cost more than the search.
// It searches up to 64 bytes itself, and calls the library for more. `bytes` may be NULL only if
// `size` is 0.
static inline bool bsv_contains_byte_inline(const void *bytes, size_t size, uint8_t byte) {
#ifdef __cplusplus
  const uint8_t *text = static_cast<const uint8_t *>(bytes);
#else
  const uint8_t *text = bytes;
#endif
  // After an XOR with `wanted`, the bytes that match are 0. Subtracting `ones` sets a top bit that
  // was clear only if there is such a byte, whatever the byte order. The last load overlaps those
  // before it, so none passes the end.
  const uint64_t ones = UINT64_MAX / 255;
  const uint64_t wanted = ones * byte;
  uint64_t word;
  uint64_t borrows;
  size_t at;

  if (size < 4) {
    if (size < 2) return size == 1 && text[0] == byte;
    return ((text[0] == byte) | (text[1] == byte) | (text[size - 1] == byte)) != 0;
  }
  if (size < 8) {
    uint32_t half;
    BSV_MEMCPY(&half, text, 4);
    word = half;
    BSV_MEMCPY(&half, text + size - 4, 4);
    word = (word << 32 | half) ^ wanted;
    return ((word - ones) & ~word & ones << 7) != 0;
  }
  if (size > 64) return bsv_contains_byte(bytes, size, byte);
  BSV_MEMCPY(&word, text + size - 8, 8);
  word ^= wanted;
  borrows = (word - ones) & ~word;
  for (at = 0; at < size - 8; at += 8) {
    BSV_MEMCPY(&word, text + at, 8);
    word ^= wanted;
    borrows |= (word - ones) & ~word;
  }
  return (borrows & ones << 7) != 0;
}

#undef BSV_MEMCPY

#endif  /* BITSIEVE_H */
