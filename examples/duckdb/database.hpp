// An in-memory DuckDB with bitsieve's functions.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "functions.hpp"

class Database {
 public:
  Database() {
    if (duckdb_open(nullptr, &database_) || duckdb_connect(database_, &connection_))
      throw std::runtime_error("can't open DuckDB");
    register_bitsieve(connection_);
    query("SET autoinstall_known_extensions = false");
  }
  Database(const Database &) = delete;
  ~Database() {
    duckdb_disconnect(&connection_);
    duckdb_close(&database_);
  }

  // The first value of the result, as an integer.
  int64_t query(const std::string &sql) {
    duckdb_result result;
    std::string error = duckdb_query(connection_, sql.c_str(), &result) ? duckdb_result_error(&result) : "";
    int64_t value = error.empty() ? duckdb_value_int64(&result, 0, 0) : 0;
    duckdb_destroy_result(&result);
    if (!error.empty()) throw std::runtime_error(error);
    return value;
  }

 private:
  duckdb_database database_ = nullptr;
  duckdb_connection connection_ = nullptr;
};

inline std::string quoted(const std::string &text) {
  std::string literal = "'";
  for (char c : text) literal.append(c == '\'' ? 2 : 1, c);
  return literal + "'";
}
