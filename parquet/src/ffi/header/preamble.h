// bitsieve's Parquet scan: a file, a SQL clause and some columns go in, and Arrow batches come out.
// SPDX-License-Identifier: Apache-2.0
// Generated from parquet/src/ffi by `make header`.
//
// These functions are in libbitsieve_parquet. It takes only its statuses and `bsv_error` from bitsieve.h, so a program
// may link it with libbitsieve or without. `error` is optional, and is written only on failure, when `out` is not.
