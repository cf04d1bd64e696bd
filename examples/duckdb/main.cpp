// Loads a file into DuckDB, and times a WHERE clause beside the same one written with bitsieve's functions.
#include <cstdio>

#include "../timing.hpp"
#include "database.hpp"

int main(int argc, char **argv) try {
  if (argc < 4 || argc % 2)
    throw std::runtime_error(
        "usage: duckdb_filter FILE STOCK OURS [STOCK OURS]...\n"
        "For example: duckdb_filter orders.parquet \"o_comment LIKE '%spec_al%'\" \"bsv_like(o_comment, "
        "'%spec_al%')\"");
  Database db;
  db.query("CREATE TABLE t AS FROM " + quoted(argv[1]));
  db.query("SET threads = 1");
  const long long rows = db.query("SELECT count(*) FROM t");

  for (int i = 2; i < argc; i += 2) {
    const std::string count = "SELECT count(*) FROM t WHERE ", stock = count + argv[i], ours = count + argv[i + 1];
    const long long expected = db.query(stock), found = db.query(ours);
    if (found != expected)
      throw std::runtime_error("the two clauses keep " + std::to_string(expected) + " and " + std::to_string(found) +
                               " rows");
    auto [our_time, stock_time] = race([&] { db.query(ours); }, [&] { db.query(stock); });
    std::printf("%s: %lld of %lld rows pass\n  with bitsieve: %.1f ms; DuckDB %s alone: %.1f ms (%.2fx)\n", argv[i],
                found, rows, our_time, duckdb_library_version(), stock_time, stock_time / our_time);
  }
} catch (const std::exception &error) {
  std::fprintf(stderr, "duckdb_filter: %s\n", error.what());
  return 1;
}
