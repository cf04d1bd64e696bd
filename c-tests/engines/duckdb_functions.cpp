// A filter's casts and functions against DuckDB's, on DuckDB's own vectors, on every back end.
#include <duckdb.h>

#include <bitsieve.hpp>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using bitsieve::Expr;
using bitsieve::WithUnit;

struct DataType {
  const char *sql;
  uint32_t type;
  uint32_t unit;
};

constexpr DataType boolean{"BOOLEAN", BSV_TYPE_BOOL, 0};
constexpr DataType smallint{"SMALLINT", BSV_TYPE_I16, BSV_UNIT_DECIMAL};
constexpr DataType bigint{"BIGINT", BSV_TYPE_I64, BSV_UNIT_DECIMAL};
constexpr DataType ubigint{"UBIGINT", BSV_TYPE_U64, BSV_UNIT_DECIMAL};
constexpr DataType hugeint{"HUGEINT", BSV_TYPE_I128, BSV_UNIT_DECIMAL};
constexpr DataType cents{"DECIMAL(15, 2)", BSV_TYPE_I64, BSV_UNIT_DECIMAL | 2};
constexpr DataType wide_decimal{"DECIMAL(38, 10)", BSV_TYPE_I128, BSV_UNIT_DECIMAL | 10};
constexpr DataType real{"DOUBLE", BSV_TYPE_F64, 0};
constexpr DataType date{"DATE", BSV_TYPE_I32, BSV_UNIT_DATE};
constexpr DataType timestamp{"TIMESTAMP", BSV_TYPE_I64, BSV_UNIT_TIMESTAMP | 6};
constexpr DataType text{"VARCHAR", BSV_TYPE_BYTES, 0};

// A query of one column `v`.
struct Table {
  DataType type;
  const char *rows;
};

// DuckDB keeps the very ends of dates and timestamps for its infinities.
constexpr Table dates{date, R"(SELECT DATE '1970-01-01' + range::INT v FROM range(-800, 800)
  UNION ALL SELECT DATE '1970-01-01' + (range * 181)::INT FROM range(-4500, 500)
  UNION ALL SELECT unnest(['5877642-06-25 (BC)', '5881580-07-10', '1900-02-28', '2000-02-29', NULL]))"};
constexpr Table timestamps{timestamp, R"(SELECT make_timestamp(range * 3599999999) v FROM range(-2500, 2500)
  UNION ALL SELECT make_timestamp(range * 86400000000 - range % 2) FROM range(-400, 400)
  UNION ALL SELECT unnest(['290309-12-22 (BC) 00:00:00', '294247-01-10 04:00:54.775806', NULL]))"};
constexpr Table smallints{smallint, "SELECT unnest([-32767, -1, 0, 1, 255, 32767, NULL]) v"};
constexpr Table bigints{bigint, R"(SELECT (hash(range) >> (range % 63 + 1)::UBIGINT)::BIGINT * (range % 3 - 1) v
  FROM range(3000) UNION ALL SELECT unnest([-9223372036854775807, 9223372036854775807, 9007199254740993, NULL]))"};
constexpr Table ubigints{ubigint, "SELECT unnest([0, 9223372036854775808, 18446744073709551615, NULL]) v"};
constexpr Table prices{cents, R"(SELECT range * 0.01 v FROM range(-1500, 1500)
  UNION ALL SELECT unnest([9999999999999.99, -9999999999999.99, NULL]))"};
constexpr Table wide_decimals{wide_decimal, R"(SELECT hash(range)::VARCHAR || '.' || range::VARCHAR v FROM range(3000)
  UNION ALL SELECT unnest(['-9999999999999999999999999999.9999999999', '0.0000000001', NULL]))"};
constexpr Table texts{text, R"(SELECT string_agg(['a', 'b', ' ', ' ', 'é', '日', '😀', chr(12288)]
    [1 + (hash(id * 131 + n) % 8)::INT], '' ORDER BY n) v
  FROM range(3000) ids(id), range(40) ns(n) WHERE n <= id % 40 GROUP BY id UNION ALL SELECT unnest(['', NULL]))"};

struct Case {
  Table table;
  const char *stock;
  DataType result;
  Expr (*ours)(Expr);
};

template <uint32_t function>
Expr call(Expr v) {
  return v.call(function);
}

template <const DataType &to>
Expr cast(Expr v) {
  return v.cast(to.type, to.unit);
}

Expr size_in_bytes(Expr v) { return {v.builder(), v.builder().call(BSV_FN_LENGTH, {v.node()}, BSV_BINARY)}; }

std::vector<Case> cases() {
  std::vector<Case> all = {
      {dates, "v >= DATE '1970-01-01' AND year(v) < 1972", boolean,
       [](Expr v) { return v >= 0 && v.call(BSV_FN_YEAR) < 1972; }},
      {timestamps, "v", date, cast<date>},
      {timestamps, "v::DATE", timestamp, [](Expr v) { return cast<timestamp>(cast<date>(v).cast(BSV_TYPE_I64)); }},
      {timestamps, "v::DATE = DATE '1969-12-31'", boolean, [](Expr v) { return cast<date>(v) == -1; }},
      {smallints, "v", bigint, cast<bigint>},
      {smallints, "v", cents, cast<cents>},
      {smallints, "v < 100000", boolean, [](Expr v) { return v < 100000; }},
      {smallints, "abs(v)", smallint, call<BSV_FN_ABS>},
      {bigints, "abs(v)", bigint, call<BSV_FN_ABS>},
      {bigints, "v & -6", bigint, [](Expr v) { return v.call(BSV_FN_BIT_AND, -6); }},
      {bigints, "v", real, cast<real>},
      {bigints, "v::DOUBLE = 9007199254740992", boolean, [](Expr v) { return cast<real>(v) == 9007199254740992.0; }},
      {bigints, "coalesce(v, 7)", bigint, [](Expr v) { return v.call(BSV_FN_COALESCE, 7); }},
      {bigints, "CASE WHEN v < 0 THEN v + 1 ELSE 7 END", bigint,
       [](Expr v) { return (v < 0).call(BSV_FN_IF, v + 1, 7); }},
      {ubigints, "v", hugeint, cast<hugeint>},
      {ubigints, "v", real, cast<real>},
      {ubigints, "v > -1", boolean, [](Expr v) { return v > -1; }},
      {prices, "v", wide_decimal, cast<wide_decimal>},
      {prices, "v", real, cast<real>},
      {prices, "v::DOUBLE <= 0.07::DOUBLE", boolean, [](Expr v) { return cast<real>(v) <= 0.07; }},
      {prices, "v * 1.5 + 2 > -1.005", boolean,
       [](Expr v) { return v * WithUnit{15, BSV_UNIT_DECIMAL | 1} + 2 > WithUnit{-1005, BSV_UNIT_DECIMAL | 3}; }},
      // DuckDB's own cast of a decimal past 2^53 rounds more than once, and its parser doesn't.
      {wide_decimals, "v::VARCHAR", real, cast<real>},
      {texts, "length(v)", bigint, call<BSV_FN_LENGTH>},
      {texts, "strlen(v)", bigint, size_in_bytes},
      {texts, "substring(v, 3)", text, [](Expr v) { return v.call(BSV_FN_SUBSTRING, 3); }},
      {texts, "substring(v, 20, 13)", text, [](Expr v) { return v.call(BSV_FN_SUBSTRING, 20, 13); }},
      {texts, "substring(v, 1, 2) IN ('é日', 'a', 'ab ')", boolean,
       [](Expr v) { return v.call(BSV_FN_SUBSTRING, 1, 2).in({"é日", "a", "ab "}); }},
      {texts, "trim(v, ' ')", text, call<BSV_FN_TRIM>},
      {texts, "ltrim(v, ' ')", text, call<BSV_FN_LTRIM>},
      {texts, "rtrim(v, ' ')", text, call<BSV_FN_RTRIM>},
  };
  for (const Table &times : {dates, timestamps}) {
    all.push_back({times, "year(v)", bigint, call<BSV_FN_YEAR>});
    all.push_back({times, "month(v)", bigint, call<BSV_FN_MONTH>});
    all.push_back({times, "day(v)", bigint, call<BSV_FN_DAY>});
    all.push_back({times, "isodow(v)", bigint, call<BSV_FN_DAY_OF_WEEK>});
    all.push_back({times, "hour(v)", bigint, call<BSV_FN_HOUR>});
    all.push_back({times, "minute(v)", bigint, call<BSV_FN_MINUTE>});
    all.push_back({times, "year(v) = 1969", boolean, [](Expr v) { return v.call(BSV_FN_YEAR) == 1969; }});
    all.push_back({times, "year(v) <= 0", boolean, [](Expr v) { return v.call(BSV_FN_YEAR) <= 0; }});
  }
  return all;
}

bsv_column describe(duckdb_data_chunk chunk, idx_t index, DataType type) {
  duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, index);
  bsv_column column{};
  // DuckDB's booleans are bytes.
  column.type = type.type == BSV_TYPE_BOOL ? BSV_TYPE_U8 : type.type;
  column.layout = type.type == BSV_TYPE_BYTES ? BSV_LAYOUT_POINTER_VIEW : BSV_LAYOUT_FLAT;
  column.length = duckdb_data_chunk_get_size(chunk);
  column.values = duckdb_vector_get_data(vector);
  column.validity.words = duckdb_vector_get_validity(vector);
  return column;
}

// Passes the rows where our result is not the one in column 1.
bitsieve::Filter differences(const Case &test) {
  bitsieve::Builder builder(BSV_FLOAT_TOTAL);
  const Expr ours = test.ours(builder.field(0, test.table.type.type, test.table.type.unit));
  const bool is_condition = test.result.type == BSV_TYPE_BOOL;
  const Expr stock =
      is_condition ? builder.field(1, BSV_TYPE_U8) != 0 : builder.field(1, test.result.type, test.result.unit);
  // COALESCE makes a value of a condition.
  const auto value = [&](Expr side) { return (is_condition ? side.call(BSV_FN_COALESCE) : side).node(); };
  const bsv_node differs = builder.compare(value(ours), BSV_DISTINCT, value(stock), BSV_FLOAT_TOTAL);
  return bitsieve::Filter::compile(builder, differs).value();
}

// Gives the number of rows.
size_t check(duckdb_connection connection, const Case &test) {
  const std::string typed = std::string("SELECT v::") + test.table.type.sql + " v FROM (" + test.table.rows + ")";
  const std::string sql = std::string("SELECT v, (") + test.stock + ")::" + test.result.sql + " FROM (" + typed + ")";
  duckdb_result result;
  if (duckdb_query(connection, sql.c_str(), &result)) throw std::runtime_error(duckdb_result_error(&result));
  const bitsieve::Filter filter = differences(test);
  size_t total = 0;
  while (duckdb_data_chunk chunk = duckdb_fetch_chunk(result)) {
    const size_t rows = duckdb_data_chunk_get_size(chunk);
    const bsv_column columns[] = {describe(chunk, 0, test.table.type), describe(chunk, 1, test.result)};
    std::vector<uint8_t> wrong((rows + 63) / 64 * 8);
    for (size_t i = 0; const char *backend = bsv_backend_at(i); i++) {
      bitsieve::Status::of(bsv_use_backend, backend).check();
      filter.run(columns, rows, {wrong.data(), nullptr, rows}).check();
      for (size_t row = 0; row < rows; row++)
        if (wrong[row / 8] >> row % 8 & 1)
          throw std::runtime_error("row " + std::to_string(total + row) + " differs on " + backend);
    }
    total += rows;
    duckdb_destroy_data_chunk(&chunk);
  }
  duckdb_destroy_result(&result);
  if (total == 0) throw std::runtime_error("there are no rows");
  return total;
}

}  // namespace

int main() {
  duckdb_database database;
  duckdb_connection connection;
  if (duckdb_open(nullptr, &database) || duckdb_connect(database, &connection)) return 1;
  if (duckdb_query(connection, "SET autoinstall_known_extensions = false", nullptr)) return 1;
  size_t rows = 0;
  int failures = 0;
  for (const Case &test : cases()) {
    try {
      rows += check(connection, test);
    } catch (const std::exception &error) {
      std::fprintf(stderr, "%s, from %s to %s: %s\n", test.stock, test.table.type.sql, test.result.sql, error.what());
      failures++;
    }
  }
  std::printf("%zu rows agree with DuckDB %s\n", rows, duckdb_library_version());
  duckdb_disconnect(&connection);
  duckdb_close(&database);
  return failures != 0;
}
