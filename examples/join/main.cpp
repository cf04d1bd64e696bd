// A hash join and a Top-N on TPC-H, which push their keys and their threshold into a running scan. docs/joins.md walks
// through it.
#include <cinttypes>
#include <cstdio>
#include <set>
#include <tuple>
#include <unordered_map>

#include "table.hpp"

namespace {

constexpr const char *query =
    "SELECT l_extendedprice, l_orderkey, l_linenumber, o_custkey FROM lineitem JOIN orders ON l_orderkey = o_orderkey "
    "WHERE o_orderpriority = '1-URGENT' AND l_comment LIKE '%express%' "
    "ORDER BY l_extendedprice DESC, l_orderkey, l_linenumber LIMIT 10";
constexpr std::size_t limit = 10;

enum OrdersColumn { o_orderkey, o_custkey, o_orderpriority };
enum LineitemColumn { l_orderkey, l_linenumber, l_extendedprice, l_comment };
enum Slot { join_keys, top_n_threshold };

// The scan stops after this many rows, so that the Top-N can tighten its threshold.
constexpr std::size_t step_rows = 1024;

struct Row {
  std::int64_t cents, order, line, customer;

  // The order of the query's result.
  auto key() const { return std::tuple(-cents, order, line, customer); }
  bool operator<(const Row &other) const { return key() < other.key(); }
  bool operator==(const Row &other) const { return key() == other.key(); }
};

// The rows of a batch that pass a filter.
class Selection {
 public:
  explicit Selection(std::size_t rows) : rows_(rows), words_((rows + 63) / 64) {}
  bsv_output out() { return {words_.data(), nullptr, rows_}; }

  std::vector<std::uint32_t> indices() const {
    const bsv_mask mask{words_.data(), 0};
    std::vector<std::uint32_t> indices(rows_);
    std::size_t count = 0;
    bitsieve::Status::of(bsv_mask_to_indices, &mask, rows_, indices.data(), indices.size(), &count).check();
    indices.resize(count);
    return indices;
  }

 private:
  std::size_t rows_;
  std::vector<std::uint64_t> words_;
};

// The build side of the join: the urgent orders.
struct Build {
  std::unordered_map<std::int64_t, std::int64_t> customer_of_order;
  std::vector<std::vector<std::int64_t>> key_batches;
};

Build build(const Table &orders) {
  bitsieve::Builder b;
  const auto is_urgent = bitsieve::Filter::compile(b.field(o_orderpriority, BSV_TYPE_BYTES) == "1-URGENT").value();
  Build side;
  for (const Table::Batch &batch : orders.batches()) {
    Selection urgent(batch.rows);
    is_urgent.run(batch.columns, batch.rows, urgent.out()).check();
    std::vector<std::int64_t> &keys = side.key_batches.emplace_back();
    for (const std::size_t index : urgent.indices()) {
      keys.push_back(orders.number(o_orderkey, batch.first_row + index));
      side.customer_of_order[keys.back()] = orders.number(o_custkey, batch.first_row + index);
    }
  }
  return side;
}

// The join looks each row up again, so a Bloom filter will do.
bitsieve::Filter has_a_key_of(const Build &side) {
  std::vector<bsv_column> columns;
  for (const auto &keys : side.key_batches) columns.push_back(bitsieve::numbers(keys.data(), keys.size()));
  const auto keys = bitsieve::Set::of_columns(columns, BSV_APPROXIMATE).value();
  bitsieve::Builder b;
  return bitsieve::Filter::compile(b.field(l_orderkey, BSV_TYPE_I64).in(keys)).value();
}

// An equal price may still win by its order key.
bitsieve::Filter costs_at_least(std::int64_t cents) {
  bitsieve::Builder b;
  return bitsieve::Filter::compile(b.field(l_extendedprice, BSV_TYPE_I64) >= cents).value();
}

std::set<Row> probe(const Table &lineitem, const Build &side) {
  bitsieve::Builder b;
  const auto is_express = bitsieve::Filter::compile(b.field(l_comment, BSV_TYPE_BYTES).like("%express%")).value();
  auto evaluator = bitsieve::Evaluator::create(is_express).value();
  evaluator.attach(join_keys, has_a_key_of(side), BSV_OPTIONAL).check();

  const auto fetch = [&](std::size_t column, std::size_t row, bsv_piece &piece) {
    const Table::Batch &batch = lineitem.batch_of(row);
    piece = {batch.columns[column], batch.first_row, 0};
    return BSV_OK;
  };
  std::set<Row> best;
  std::size_t joined = 0;
  for (std::size_t first = 0; first < lineitem.rows(); first += step_rows) {
    const std::size_t rows = std::min(step_rows, lineitem.rows() - first);
    Selection passed(rows);
    evaluator.scan(fetch, rows, passed.out(), first == 0 ? 0 : BSV_CONTINUE).check();

    bool has_improved = false;
    for (const std::size_t index : passed.indices()) {
      joined++;
      const auto number = [&](LineitemColumn column) { return lineitem.number(column, first + index); };
      const auto match = side.customer_of_order.find(number(l_orderkey));
      if (match == side.customer_of_order.end()) continue;
      best.insert({number(l_extendedprice), match->first, number(l_linenumber), match->second});
      if (best.size() > limit) best.erase(std::prev(best.end()));
      has_improved = true;
    }
    if (has_improved && best.size() == limit)
      evaluator.attach(top_n_threshold, costs_at_least(best.rbegin()->cents), BSV_OPTIONAL).check();
  }
  std::printf("%zu of %zu rows reached the join, by this plan:\n%s\n", joined, lineitem.rows(),
              evaluator.explain().c_str());
  return best;
}

// Runs `sql` in DuckDB, on the two tables in `folder`.
Table select(const std::string &folder, const std::string &sql) {
  std::string literal;
  for (const char letter : folder) literal.append(letter == '\'' ? 2 : 1, letter);
  return Table("CREATE VIEW orders AS FROM '" + literal + "/orders.parquet';" +
               "CREATE VIEW lineitem AS SELECT * REPLACE (l_linenumber::BIGINT AS l_linenumber) FROM '" + literal +
               "/lineitem.parquet';" + sql);
}

}  // namespace

int main(int argc, char **argv) try {
  if (argc != 2)
    throw std::runtime_error(
        "usage: tpch_join FOLDER\n"
        "To fill it: tpchgen-cli parquet --scale-factor 1 --tables orders,lineitem --output-dir FOLDER");
  const Table orders = select(argv[1], "SELECT o_orderkey::BIGINT, o_custkey::BIGINT, o_orderpriority FROM orders");
  const Table lineitem = select(
      argv[1], "SELECT l_orderkey::BIGINT, l_linenumber, l_extendedprice::DECIMAL(15, 2), l_comment FROM lineitem");

  const std::set<Row> best = probe(lineitem, build(orders));
  for (const Row &row : best)
    std::printf("%" PRId64 ".%02" PRId64 "  order %" PRId64 ", line %" PRId64 ", customer %" PRId64 "\n",
                row.cents / 100, row.cents % 100, row.order, row.line, row.customer);

  const Table answer = select(argv[1], query);
  std::set<Row> expected;
  for (std::size_t row = 0; row < answer.rows(); row++)
    expected.insert({answer.number(0, row), answer.number(1, row), answer.number(2, row), answer.number(3, row)});
  if (best != expected) throw std::runtime_error("DuckDB gives other rows");
  std::printf("DuckDB gives the same %zu rows\n", expected.size());
} catch (const std::exception &error) {
  std::fprintf(stderr, "tpch_join: %s\n", error.what());
  return 1;
}
