// bitsieve's Parquet scan for C++17: an owning file, an owning stream, and errors as values.
//
// bitsieve_parquet.h documents what each call does. Nothing here needs libbitsieve at link time.
#ifndef BITSIEVE_PARQUET_HPP
#define BITSIEVE_PARQUET_HPP

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bitsieve.hpp"
#include "bitsieve_parquet.h"

namespace bitsieve::parquet {

/// Owns a struct of the Arrow C interface, until an importer such as `arrow::ImportRecordBatchReader` takes it.
template <class Struct>
class Owned {
 public:
  Owned() noexcept = default;
  Owned(Owned &&other) noexcept : held_(std::exchange(other.held_, Struct{})) {}
  Owned &operator=(Owned other) noexcept {
    std::swap(held_, other.held_);
    return *this;
  }
  ~Owned() {
    if (held_.release) held_.release(&held_);
  }

  Struct *get() noexcept { return &held_; }
  Struct *operator->() noexcept { return &held_; }
  /// False once it has been taken, and for the array that ends a stream.
  explicit operator bool() const noexcept { return held_.release != nullptr; }

 private:
  Struct held_{};
};

using Schema = Owned<ArrowSchema>;
using Batch = Owned<ArrowArray>;
using Stream = Owned<ArrowArrayStream>;

/// What to scan. By default it is every row of every column.
struct Query {
  /// A SQL clause.
  std::optional<std::string> where{};
  /// With an empty list, the batches have only lengths.
  std::optional<std::vector<std::string>> columns{};
  /// Share `part` of `parts` of the row groups.
  std::size_t part = 0;
  std::size_t parts = 1;
};

/// A file whose footer has been read. Threads may scan it at once, and its streams may outlive it.
class File {
 public:
  static Result<File> open(const char *path) noexcept { return open_by(bsv_parquet_open, path); }
  static Result<File> open(const bsv_source &source) noexcept { return open_by(bsv_parquet_open_source, &source); }

  Result<Schema> schema() const noexcept {
    Schema schema;
    const Status status = Status::of(bsv_parquet_schema, get(), schema.get());
    return {status, std::move(schema)};
  }

  Result<Stream> scan(const Query &query = {}) const {
    std::vector<const char *> names;
    if (query.columns) {
      for (const std::string &name : *query.columns) names.push_back(whole(name));
    }
    const std::size_t count = names.size();
    names.push_back(nullptr);  // An empty vector may have no address, which would mean every column.
    Stream stream;
    const Status status =
        Status::of(bsv_parquet_scan, get(), query.where ? whole(*query.where) : nullptr,
                   query.columns ? names.data() : nullptr, count, query.part, query.parts, stream.get());
    return {status, std::move(stream)};
  }

  const bsv_parquet *get() const noexcept { return handle_.get(); }

 private:
  struct Free {
    void operator()(bsv_parquet *file) const noexcept { bsv_parquet_free(file); }
  };

  template <class Open, class From>
  static Result<File> open_by(Open open, From from) noexcept {
    bsv_parquet *opened = nullptr;
    const Status status = Status::of(open, from, &opened);
    File file;
    file.handle_.reset(opened);
    return {status, std::move(file)};
  }

  /// C would cut a string at a NUL, and so change its meaning. One that holds a NUL becomes one that is refused.
  static const char *whole(const std::string &text) noexcept {
    return text.find('\0') == std::string::npos ? text.c_str() : "\xff";
  }

  std::unique_ptr<bsv_parquet, Free> handle_;
};

}  // namespace bitsieve::parquet

#endif  // BITSIEVE_PARQUET_HPP
