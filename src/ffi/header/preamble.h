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
