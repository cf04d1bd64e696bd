// A query's result from DuckDB, which stands for an engine's storage here: batches of flat columns.
#pragma once

#include <duckdb.h>

#include <algorithm>
#include <bitsieve.hpp>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

class Table {
 public:
  // Each column of the result must be text or have 64 bits, as BIGINT and DECIMAL(15, 2) do.
  explicit Table(const std::string &sql) {
    duckdb_database database = nullptr;
    duckdb_connection connection = nullptr;
    if (duckdb_open(nullptr, &database) || duckdb_connect(database, &connection))
      throw std::runtime_error("can't open DuckDB");
    duckdb_result result;
    const std::string error = duckdb_query(connection, sql.c_str(), &result) ? duckdb_result_error(&result) : "";
    while (duckdb_data_chunk chunk = error.empty() ? duckdb_fetch_chunk(result) : nullptr) add(result, chunk);
    duckdb_destroy_result(&result);
    duckdb_disconnect(&connection);
    database_.reset(database);
    if (!error.empty()) throw std::runtime_error(error);
  }

  struct Batch {
    std::size_t first_row;
    std::size_t rows;
    std::vector<bsv_column> columns;
  };

  const std::vector<Batch> &batches() const { return batches_; }
  std::size_t rows() const { return batches_.empty() ? 0 : batches_.back().first_row + batches_.back().rows; }

  const Batch &batch_of(std::size_t row) const {
    return *std::partition_point(batches_.begin(), batches_.end(),
                                 [&](const Batch &batch) { return batch.first_row + batch.rows <= row; });
  }

  std::int64_t number(std::size_t column, std::size_t row) const {
    const Batch &batch = batch_of(row);
    return static_cast<const std::int64_t *>(batch.columns[column].values)[row - batch.first_row];
  }

 private:
  struct Free {
    void operator()(duckdb_database database) const { duckdb_close(&database); }
    void operator()(duckdb_data_chunk chunk) const { duckdb_destroy_data_chunk(&chunk); }
  };
  template <class Handle>
  using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Free>;

  void add(duckdb_result &result, duckdb_data_chunk chunk) {
    chunks_.emplace_back(chunk);
    Batch batch{rows(), duckdb_data_chunk_get_size(chunk), {}};
    for (idx_t column = 0; column < duckdb_data_chunk_get_column_count(chunk); column++) {
      const duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, column);
      const void *data = duckdb_vector_get_data(vector);
      const bsv_mask validity{duckdb_vector_get_validity(vector), 0};
      batch.columns.push_back(
          duckdb_column_type(&result, column) == DUCKDB_TYPE_VARCHAR
              ? bitsieve::pointer_views(static_cast<const duckdb_string_t *>(data), batch.rows, validity)
              : bitsieve::numbers(static_cast<const std::int64_t *>(data), batch.rows, validity));
    }
    batches_.push_back(std::move(batch));
  }

  Owned<duckdb_database> database_;
  std::vector<Owned<duckdb_data_chunk>> chunks_;
  std::vector<Batch> batches_;
};
