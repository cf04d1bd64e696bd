// Filters a CSV or Parquet file with bitsieve and with Arrow compute, and prints the rows and both times.
#include <arrow/compute/api.h>
#include <arrow/csv/api.h>
#include <arrow/io/api.h>
#include <parquet/arrow/reader.h>

#include <cstdio>
#include <deque>
#include <iostream>
#include <map>
#include <set>

#include "../timing.hpp"
#include "bridge.hpp"

namespace compute = arrow::compute;

namespace {

constexpr const char *usage =
    "usage: arrow_filter FILE COLUMN OP VALUE [COLUMN OP VALUE]...\n"
    "Keeps the rows that pass every test. OP is one of = != < <= > >= like ilike.";
constexpr int64_t batch_rows = 65536, shown_rows = 5;

std::shared_ptr<arrow::Table> read_table(const std::string &path) {
  auto file = unwrap(arrow::io::ReadableFile::Open(path));
  if (path.ends_with(".parquet"))
    return unwrap(unwrap(parquet::arrow::OpenFile(file, arrow::default_memory_pool()))->ReadTable());
  auto conversion = arrow::csv::ConvertOptions::Defaults();
  conversion.strings_can_be_null = true;
  return unwrap(
      unwrap(arrow::csv::TableReader::Make(arrow::io::default_io_context(), file, arrow::csv::ReadOptions::Defaults(),
                                           arrow::csv::ParseOptions::Defaults(), conversion))
          ->Read());
}

// bitsieve takes views as they are, but Arrow compute has few kernels for them, and both must get the same batches.
std::shared_ptr<arrow::Table> without_views(std::shared_ptr<arrow::Table> table) {
  for (int i = 0; i < table->num_columns(); i++) {
    auto field = table->field(i);
    if (!arrow::is_binary_view_like(field->type()->id())) continue;
    auto type = field->type()->id() == arrow::Type::STRING_VIEW ? arrow::utf8() : arrow::binary();
    table = unwrap(
        table->SetColumn(i, field->WithType(type), unwrap(compute::Cast(table->column(i), type)).chunked_array()));
  }
  return table;
}

// One test, in both libraries' terms.
struct Term {
  int column;
  bsv_node node;
  compute::Expression expression;
};

Term term(bitsieve::Builder &b, const arrow::Schema &schema, const std::string &name, const std::string &op,
          const std::string &text) {
  static const std::map<std::string, std::pair<uint32_t, const char *>> comparisons = {
      {"=", {BSV_EQ, "equal"}},       {"!=", {BSV_NE, "not_equal"}}, {"<", {BSV_LT, "less"}},
      {"<=", {BSV_LE, "less_equal"}}, {">", {BSV_GT, "greater"}},    {">=", {BSV_GE, "greater_equal"}}};
  int index = schema.GetFieldIndex(name);
  if (index < 0)
    throw std::runtime_error("no single column is named '" + name + "'. The file has:\n" + schema.ToString(false));

  if (op == "like" || op == "ilike") {
    auto pattern = bitsieve::Pattern::compile(BSV_PATTERN_LIKE, text, U'\\', op == "ilike" ? BSV_CASE_FOLD : 0).value();
    return {
        index, b.match(b.column(index, BSV_TYPE_BYTES), pattern),
        compute::call("match_like", {compute::field_ref(index)}, compute::MatchSubstringOptions(text, op == "ilike"))};
  }
  auto comparison = comparisons.find(op);
  if (comparison == comparisons.end()) throw std::runtime_error("unknown operator '" + op + "'\n" + usage);

  // bitsieve doesn't parse text, so Arrow parses the value into the column's type. A one-row array then describes it,
  // unit and all.
  auto type = schema.field(index)->type();
  if (type->id() == arrow::Type::DICTIONARY) type = static_cast<arrow::DictionaryType &>(*type).value_type();
  auto scalar = unwrap(compute::Cast(arrow::MakeScalar(text), type)).scalar();
  Exported one(*unwrap(arrow::MakeArrayFromScalar(*scalar, 1)));
  bsv_column value = one.column();
  value.layout = BSV_LAYOUT_CONSTANT;
  bsv_node literal = value.type == BSV_TYPE_BYTES ? b.literal(text) : b.literal(value);
  return {index, b.compare(b.column(index, value.type), comparison->second.first, literal, BSV_FLOAT_IEEE),
          compute::call(comparison->second.second, {compute::field_ref(index), compute::literal(scalar)})};
}

// The evaluator remembers its answers for a dictionary whose id it has seen. Here a dictionary's address will do as its
// id, since every batch lives as long as the evaluator. A reader that frees its batches would count dictionaries
// instead.
std::shared_ptr<arrow::BooleanArray> evaluate(bitsieve::Evaluator &evaluator, const arrow::RecordBatch &batch,
                                              const std::set<int> &used_columns) {
  std::deque<Exported> exports;
  std::vector<bsv_column> columns(batch.num_columns());
  std::vector<uint64_t> dictionary_ids(batch.num_columns());
  for (int index : used_columns) {
    columns[index] = exports.emplace_back(*batch.column(index)).column();
    dictionary_ids[index] = reinterpret_cast<uintptr_t>(batch.column_data(index)->dictionary.get());
  }
  return boolean_array(batch.num_rows(), [&](bsv_output out) {
    return evaluator.run(columns, dictionary_ids.data(), batch.num_rows(), out);
  });
}

void print_rows(const arrow::RecordBatch &batch) {
  for (int64_t row = 0; row < batch.num_rows(); row++)
    for (int i = 0; i < batch.num_columns(); i++)
      std::cout << unwrap(batch.column(i)->GetScalar(row))->ToString() << (i + 1 < batch.num_columns() ? ',' : '\n');
}

void run(const std::vector<std::string> &arguments) {
  check(compute::Initialize());
  auto table = unwrap(without_views(read_table(arguments[0]))->CombineChunks());
  arrow::TableBatchReader reader(*table);
  reader.set_chunksize(batch_rows);
  const auto batches = unwrap(reader.ToRecordBatches());

  bitsieve::Builder builder;
  std::set<int> used_columns;
  std::vector<bsv_node> nodes;
  std::vector<compute::Expression> expressions;
  for (size_t i = 1; i < arguments.size(); i += 3) {
    Term t = term(builder, *table->schema(), arguments[i], arguments[i + 1], arguments[i + 2]);
    used_columns.insert(t.column);
    nodes.push_back(t.node);
    expressions.push_back(t.expression);
  }
  const auto filter = bitsieve::Filter::compile(builder, builder.all(nodes)).value();
  auto evaluator = bitsieve::Evaluator::create(filter).value();
  const auto expression = unwrap(compute::and_(expressions).Bind(*table->schema()));

  auto with_bitsieve = [&](const arrow::RecordBatch &batch) { return evaluate(evaluator, batch, used_columns); };
  auto with_arrow = [&](const arrow::RecordBatch &batch) {
    return unwrap(compute::ExecuteScalarExpression(expression, compute::ExecBatch(batch))).make_array();
  };

  int64_t count = 0;
  for (const auto &batch : batches) {
    auto mask = with_bitsieve(*batch);
    if (!mask->Equals(with_arrow(*batch))) throw std::runtime_error("bitsieve and Arrow compute disagree");
    if (count < shown_rows)
      print_rows(*unwrap(compute::Filter(batch, mask)).record_batch()->Slice(0, shown_rows - count));
    count += mask->true_count();
  }
  auto all_batches = [&](auto contender) {
    return [&batches, contender] {
      for (const auto &batch : batches) contender(*batch);
    };
  };
  auto [ours, theirs] = race(all_batches(with_bitsieve), all_batches(with_arrow));
  std::cout << count << " of " << table->num_rows() << " rows pass" << std::endl;
  std::printf("bitsieve on %s: %.2f ms; Arrow compute %s: %.2f ms (%.1fx)\n", bsv_backend(), ours, ARROW_VERSION_STRING,
              theirs, theirs / ours);
}

}  // namespace

int main(int argc, char **argv) try {
  if (argc < 5 || argc % 3 != 2) throw std::runtime_error(usage);
  run({argv + 1, argv + argc});
} catch (const std::exception &error) {
  std::cerr << "arrow_filter: " << error.what() << '\n';
  return 1;
}
