// bitsieve's kernels as DuckDB scalar functions, through DuckDB's C API (1.5 or later).
#pragma once

#include <duckdb.h>

// Registers two families of functions.
// - bsv_like, bsv_ilike, bsv_contains and bsv_regexp_matches take a VARCHAR or an ENUM, and a constant pattern.
// - bsv_eq, bsv_ne, bsv_lt, bsv_le, bsv_gt and bsv_ge take two integers, floats, dates, timestamps, texts or blobs.
// Throws std::runtime_error if DuckDB refuses one.
void register_bitsieve(duckdb_connection connection);
