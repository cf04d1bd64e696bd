// bitsieve's kernels as DuckDB scalar functions, through DuckDB's C API (1.4 or later).
#pragma once

#include <duckdb.h>

// Registers:
//   bsv_like, bsv_ilike, bsv_contains (text, pattern)   the pattern is a constant; the escape of the first two is
//   \ (backslash) bsv_eq, bsv_ne, bsv_lt, bsv_le, bsv_gt, bsv_ge (a, b)   on integers, floats, dates, timestamps, text
//   and blobs
// Throws std::runtime_error if DuckDB refuses one.
void register_bitsieve(duckdb_connection connection);
