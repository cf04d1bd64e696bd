// The example's scalar functions against DuckDB's own operators, row by row, on every back end.
#include <bitsieve.h>

#include <cstdio>

#include "database.hpp"

namespace {

int checks;

// Over all rows, and over a thinned table, whose vectors DuckDB slices. Some rows must pass, or the case
// would prove little.
void agree(Database &db, const std::string &table, const std::string &ours, const std::string &stock) {
  for (const char *rows : {"true", "id % 7 < 3"}) {
    std::string from = " FROM " + table + " WHERE " + rows;
    int64_t wrong = db.query("SELECT count(*) FILTER ((" + ours + ") IS DISTINCT FROM (" + stock + "))" + from);
    if (wrong)
      throw std::runtime_error(ours + " differs from " + stock + " in " + std::to_string(wrong) + " rows" + from);
  }
  if (!db.query("SELECT count(*) FROM " + table + " WHERE (" + ours + ") IS NOT FALSE"))
    throw std::runtime_error("no row passes " + ours);
  checks++;
}

void refused(Database &db, const std::string &sql, const std::string &cause) {
  try {
    db.query(sql);
  } catch (const std::runtime_error &error) {
    if (std::string(error.what()).find(cause) != std::string::npos) return;
    throw;
  }
  throw std::runtime_error(sql + " should fail");
}

struct Type {
  std::string name;
  const char *values;
};

const Type types[] = {
    {"TINYINT", "'-128', '-1', '0', '1', '127'"},
    {"UTINYINT", "'0', '1', '127', '128', '255'"},
    {"SMALLINT", "'-32768', '-1', '0', '256', '32767'"},
    {"USMALLINT", "'0', '255', '32767', '32768', '65535'"},
    {"INTEGER", "'-2147483648', '-1', '0', '65536', '2147483647'"},
    {"UINTEGER", "'0', '1', '2147483647', '2147483648', '4294967295'"},
    {"BIGINT", "'-9223372036854775808', '-1', '0', '4294967296', '9223372036854775807'"},
    {"UBIGINT", "'0', '1', '9223372036854775807', '9223372036854775808', '18446744073709551615'"},
    {"HUGEINT", "'-18446744073709551616', '-1', '0', '9223372036854775808', '18446744073709551616'"},
    {"UHUGEINT", "'0', '1', '18446744073709551615', '18446744073709551616', '340282366920938463463374607431768211455'"},
    {"FLOAT", "'-inf', '-0.0', '0.0', '1.5', 'inf', 'nan', '-nan'"},
    {"DOUBLE", "'-inf', '-0.0', '0.0', '1.5', 'inf', 'nan', '-nan'"},
    {"DATE", "'-infinity', '1969-12-31', '1970-01-01', '2026-12-25', 'infinity'"},
    {"TIMESTAMP", "'-infinity', '1969-12-31 23:59:59', '1970-01-01', '2026-12-25 10:00:00.000001', 'infinity'"},
    {"VARCHAR", "'', 'a', 'twelve bytes', 'twelve bytes!', 'twelve bytes, then more', 'twelve bytes, then morf', 'é'"},
    {"BLOB", R"('', '\x00', '\x00\x00', '\xFF', 'more than twelve \x00', 'more than twelve \x80')"},
};

void create_tables(Database &db) {
  // An index of 0, or past the end, gives NULL.
  db.query("CREATE MACRO pick(list, id, salt) AS list[(hash(id * 131 + salt) % (len(list) + 1))::INT]");
  for (const Type &type : types) {
    std::string list = std::string("[") + type.values + "]::" + type.name + "[]";
    db.query("CREATE TABLE of_" + type.name + " AS SELECT range id, pick(" + list + ", id, 1) a, pick(" + list +
             ", id, 2) b FROM range(2500)");
  }
  db.query(
      R"(CREATE TABLE texts AS SELECT id, CASE WHEN id % 11 > 0 THEN coalesce(string_agg(word, '' ORDER BY n), '') END s FROM (
    SELECT id, n, pick(['special ', 'SPECIAL ', 'requests', 'a', 'A', '%', '_', '\', chr(10), 'é', 'É', 'İ', 'i', 'ſ', 's', 'k',
                        chr(8490), '😀'], id, n) word
    FROM range(5000) ids(id), range(12) ns(n) WHERE n <= id % 12) GROUP BY id)");
  db.query("CREATE TYPE few AS ENUM (SELECT DISTINCT s[:1] FROM texts WHERE s IS NOT NULL)");
  db.query("CREATE TYPE many AS ENUM (SELECT DISTINCT s FROM texts WHERE s IS NOT NULL)");
  db.query("CREATE TABLE enums AS SELECT id, s[:1]::few AS few, s::many AS many FROM texts");
}

void comparisons(Database &db) {
  const std::pair<std::string, std::string> ops[] = {{"eq", "="},  {"ne", "<>"}, {"lt", "<"},
                                                     {"le", "<="}, {"gt", ">"},  {"ge", ">="}};
  for (const Type &type : types) {
    for (const auto &[name, symbol] : ops) agree(db, "of_" + type.name, "bsv_" + name + "(a, b)", "a " + symbol + " b");
    std::string constant = std::string("[") + type.values + "][3]::" + type.name;
    agree(db, "of_" + type.name, "bsv_le(a, " + constant + ")", "a <= " + constant);
  }
}

void patterns(Database &db) {
  for (const char *text : {"%",         "",       "_",    "___",  "a%",  "%a",    "%special%", "%special%requests%",
                           "%spec_al%", "a_%_a%", "%\\%", "%\\_", "%\\", "%\\a%", "%é%",       "%É_",
                           "%😀_%",     "%i%",    "%s",   "k%",   "%\n%"}) {
    std::string pattern = quoted(text);
    agree(db, "texts", "bsv_like(s, " + pattern + ")", "s LIKE " + pattern);
    agree(db, "texts", "bsv_ilike(s, " + pattern + ")", "s ILIKE " + pattern);
  }
  for (const char *text : {"", "%", "special requests", "😀"})
    agree(db, "texts", "bsv_contains(s, " + quoted(text) + ")", "contains(s, " + quoted(text) + ")");
  agree(db, "texts", "bsv_contains(s, 'a' || chr(0)) OR s = 'a'", "contains(s, 'a' || chr(0)) OR s = 'a'");
  agree(db, "texts", "bsv_like(s, NULL::VARCHAR)", "s LIKE NULL");
  for (const char *text : {"(?i)^special .*s$", "\\ba\\b", "é|É.?k", "^[^a]{3,5}$"})
    agree(db, "texts", "bsv_regexp_matches(s, " + quoted(text) + ")", "regexp_matches(s, " + quoted(text) + ")");
  agree(db, "texts", "bsv_like('abc', 'a%')", "true");
  agree(db, "enums", "bsv_ilike(few, '%A%')", "few ILIKE '%A%'");
  agree(db, "enums", "bsv_like(many, '%special%')", "many LIKE '%special%'");
  refused(db, "SELECT bsv_regexp_matches(s, '(a') FROM texts", "group");
  refused(db, "SELECT bsv_like(id, 'a') FROM texts", "VARCHAR or an ENUM");
  refused(db, "SELECT bsv_like(s, s) FROM texts", "constant");
}

// DuckDB's side of the differences that docs/engines/duckdb.md lists, so that a release that changes one is noticed.
void listed_differences(Database &db) {
  for (const char *fact :
       {"'low'::ENUM('low', 'high') < 'high'::ENUM('low', 'high')", "7 // 0 IS NULL", "'%' ILIKE 'X%' ESCAPE 'x'",
        "'%' LIKE chr(0) || '%' ESCAPE chr(0)", "trim(chr(12288)) = ''", "year('infinity'::DATE) IS NULL"})
    if (!db.query(std::string("SELECT (") + fact + ")::INT"))
      throw std::runtime_error(std::string("no longer true: ") + fact);
  refused(db, "SELECT (-2147483648)::INT % -1", "Overflow");
}

}  // namespace

int main() try {
  Database db;
  db.query("SET threads = 2");
  create_tables(db);
  listed_differences(db);
  for (size_t i = 0; const char *backend = bsv_backend_at(i); i++) {
    if (bsv_use_backend(backend, nullptr) != BSV_OK) return 1;
    checks = 0;
    comparisons(db);
    patterns(db);
    std::printf("%s: %d expressions agree with DuckDB %s\n", backend, checks, duckdb_library_version());
  }
} catch (const std::exception &error) {
  std::fprintf(stderr, "on %s: %s\n", bsv_backend(), error.what());
  return 1;
}
