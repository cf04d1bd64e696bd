// bitsieve's Parquet scan: a file, a SQL clause and some columns go in, and Arrow batches come out.
// SPDX-License-Identifier: Apache-2.0
// Generated from parquet/src/ffi by `make header`.
//
// These functions are in libbitsieve_parquet. It takes only its statuses and `bsv_error` from bitsieve.h, so a program
// may link it with libbitsieve or without. `error` is optional, and is written only on failure, when `out` is not.

#ifndef BITSIEVE_PARQUET_H
#define BITSIEVE_PARQUET_H

#include "bitsieve.h"

// The struct of the Arrow C Stream Interface, under its standard guard.
#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
  int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
  const char *(*get_last_error)(struct ArrowArrayStream *);
  void (*release)(struct ArrowArrayStream *);
  void *private_data;
};

#endif  // ARROW_C_STREAM_INTERFACE

// A Parquet file whose footer has been read. It is immutable, and threads may scan it at once.
typedef struct bsv_parquet bsv_parquet;

// A file's bytes, wherever they are: an object store, a cache, Hadoop.
typedef struct bsv_source {
  void *context;
  uint64_t size;
  // Fills all of `into`, on the thread that called bitsieve. Its error's message reaches the caller. If threads scan
  // the file at once, they call it at once.
  bsv_status (*read)(void *context, uint64_t offset, size_t size, void *into, bsv_error *error);
  // NULL, or called once, when the file and its last stream are gone.
  void (*release)(void *context);
} bsv_source;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Opens a local file, and reads its footer. A failed read is `BSV_ERROR_IO`, and a file that is damaged or is not
// Parquet is `BSV_ERROR_DATA`.
bsv_status bsv_parquet_open(const char *path,
                            struct bsv_parquet **out,
                            bsv_error *error);

// Reads the footer of any source of bytes. It copies `*source`, and owns its context from then on: if it fails, it
// calls `release` before it returns.
bsv_status bsv_parquet_open_source(const struct bsv_source *source,
                                   struct bsv_parquet **out,
                                   bsv_error *error);

// Describes the file's columns, as a struct. They have the types that the `parquet` crate gives them, but that text is
// views. The caller releases `*out`.
bsv_status bsv_parquet_schema(const struct bsv_parquet *file,
                              struct ArrowSchema *out,
                              bsv_error *error);

// Frees a file, or does nothing for NULL. Its streams stay good.
void bsv_parquet_free(struct bsv_parquet *file);

// The rows that pass `where` (SQL, or NULL for all), in the file's order, as an Arrow C stream that shares the file.
// `columns` are `count` names, or NULL for all. With none, the batches have only lengths. The scan covers share `part`
// of `parts` of the row groups, so that threads can divide a file: 0 of 1 is the whole.
//
// It reads nothing itself. When reading fails later, `get_next` returns an errno value from then on, and
// `get_last_error` names the file and the cause. Batches may outlive the stream and the file.
bsv_status bsv_parquet_scan(const struct bsv_parquet *file,
                            const char *where,
                            const char *const *columns,
                            size_t count,
                            size_t part,
                            size_t parts,
                            struct ArrowArrayStream *out,
                            bsv_error *error);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BITSIEVE_PARQUET_H */
