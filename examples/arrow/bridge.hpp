// From Arrow C++ to bitsieve, through the C Data Interface. No buffer is copied.
#pragma once

#include <arrow/api.h>
#include <arrow/c/bridge.h>

#include <bitsieve.hpp>
#include <stdexcept>

inline void check(const arrow::Status &status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class T>
T unwrap(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

// Keeps the buffers of an array or a batch alive while bitsieve borrows them.
class Exported {
 public:
  explicit Exported(const arrow::Array &source) { check(arrow::ExportArray(source, &array, &schema)); }
  explicit Exported(const arrow::RecordBatch &source) { check(arrow::ExportRecordBatch(source, &array, &schema)); }
  Exported(const Exported &) = delete;
  ~Exported() {
    array.release(&array);
    schema.release(&schema);
  }

  bsv_column column() {
    bsv_column described;
    bitsieve::Status::of(bsv_column_from_arrow, &schema, &array, &described, &dictionary_).check();
    return described;
  }

  ArrowSchema schema;
  ArrowArray array;

 private:
  bsv_column dictionary_;
};

// Has `kernel` write its three-valued result straight into a new Arrow array.
template <class Kernel>
std::shared_ptr<arrow::BooleanArray> boolean_array(int64_t rows, Kernel kernel) {
  std::shared_ptr<arrow::Buffer> values = unwrap(arrow::AllocateBuffer((rows + 63) / 64 * 8));
  std::shared_ptr<arrow::Buffer> validity = unwrap(arrow::AllocateBuffer(values->size()));
  kernel(bsv_output{values->mutable_data(), validity->mutable_data(), static_cast<size_t>(rows)}).check();
  return std::make_shared<arrow::BooleanArray>(rows, values, validity);
}
