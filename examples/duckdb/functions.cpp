#include "functions.hpp"

#include <algorithm>
#include <bitsieve.hpp>
#include <iterator>
#include <vector>

namespace {

constexpr std::pair<duckdb_type, uint32_t> types[] = {
    {DUCKDB_TYPE_TINYINT, BSV_TYPE_I8},    {DUCKDB_TYPE_UTINYINT, BSV_TYPE_U8},   {DUCKDB_TYPE_SMALLINT, BSV_TYPE_I16},
    {DUCKDB_TYPE_USMALLINT, BSV_TYPE_U16}, {DUCKDB_TYPE_INTEGER, BSV_TYPE_I32},   {DUCKDB_TYPE_UINTEGER, BSV_TYPE_U32},
    {DUCKDB_TYPE_BIGINT, BSV_TYPE_I64},    {DUCKDB_TYPE_UBIGINT, BSV_TYPE_U64},   {DUCKDB_TYPE_HUGEINT, BSV_TYPE_I128},
    {DUCKDB_TYPE_UHUGEINT, BSV_TYPE_U128}, {DUCKDB_TYPE_FLOAT, BSV_TYPE_F32},     {DUCKDB_TYPE_DOUBLE, BSV_TYPE_F64},
    {DUCKDB_TYPE_DATE, BSV_TYPE_I32},      {DUCKDB_TYPE_TIMESTAMP, BSV_TYPE_I64}, {DUCKDB_TYPE_VARCHAR, BSV_TYPE_BYTES},
    {DUCKDB_TYPE_BLOB, BSV_TYPE_BYTES}};

// DuckDB's own values, string views and validity words. The C API hands a function only flat vectors.
bsv_column describe(duckdb_vector vector, idx_t rows, uint32_t type) {
  bsv_column column{};
  column.type = type;
  column.layout = type == BSV_TYPE_BYTES ? BSV_LAYOUT_POINTER_VIEW : BSV_LAYOUT_FLAT;
  column.length = rows;
  column.values = duckdb_vector_get_data(vector);
  column.validity.words = duckdb_vector_get_validity(vector);
  return column;
}

bsv_column argument(duckdb_data_chunk input, idx_t index, uint32_t type) {
  return describe(duckdb_data_chunk_get_vector(input, index), duckdb_data_chunk_get_size(input), type);
}

// `kernel` writes the result's validity words in place. Only the values need widening, as DuckDB's booleans are bytes.
template <class Kernel>
void answer(duckdb_function_info info, size_t rows, duckdb_vector result, Kernel kernel) {
  constexpr size_t max_rows = 2048;
  if (rows > max_rows)
    return duckdb_scalar_function_set_error(info, "this DuckDB was built with vectors of over 2,048 rows");
  uint64_t words[max_rows / 64];
  const bsv_mask mask{words, 0};
  duckdb_vector_ensure_validity_writable(result);
  bitsieve::Status status = kernel(bsv_output{words, duckdb_vector_get_validity(result), rows});
  if (status.ok()) status = bitsieve::Status::of(bsv_mask_to_bytes, &mask, rows, 0, duckdb_vector_get_data(result));
  if (!status.ok()) duckdb_scalar_function_set_error(info, status.message());
}

struct Comparison {
  uint32_t op, type;
};

void compare(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector result) {
  const Comparison &c = *static_cast<Comparison *>(duckdb_scalar_function_get_extra_info(info));
  const bsv_column lhs = argument(input, 0, c.type), rhs = argument(input, 1, c.type);
  answer(info, lhs.length, result,
         [&](bsv_output out) { return bitsieve::compare(lhs, c.op, rhs, out, BSV_FLOAT_SQL); });
}

struct PatternRule {
  uint32_t kind;
  uint32_t flags;
};

// What a call of a pattern function compiles once a query. DuckDB's threads share it.
struct Search {
  bitsieve::Filter filter;
  // An ENUM's rows are codes of this type into the labels below. For a VARCHAR it is BSV_TYPE_BYTES.
  uint32_t row_type = BSV_TYPE_BYTES;
  std::string labels;
  std::vector<int64_t> label_offsets{0};
};

using SharedSearch = std::shared_ptr<const Search>;

template <class T>
void destroy(void *object) {
  delete static_cast<T *>(object);
}

void read_labels(duckdb_logical_type type, Search &search) {
  const duckdb_type codes = duckdb_enum_internal_type(type);
  search.row_type =
      std::find_if(std::begin(types), std::end(types), [&](auto pair) { return pair.first == codes; })->second;
  for (idx_t code = 0; code < duckdb_enum_dictionary_size(type); code++) {
    char *label = duckdb_enum_dictionary_value(type, code);
    search.labels += label;
    search.label_offsets.push_back(search.labels.size());
    duckdb_free(label);
  }
}

// Whether the first argument is a VARCHAR or an ENUM.
bool read_text_type(duckdb_bind_info info, Search &search) {
  duckdb_expression expression = duckdb_scalar_function_bind_get_argument(info, 0);
  duckdb_logical_type type = duckdb_expression_return_type(expression);
  const duckdb_type id = duckdb_get_type_id(type);
  if (id == DUCKDB_TYPE_ENUM) read_labels(type, search);
  duckdb_destroy_logical_type(&type);
  duckdb_destroy_expression(&expression);
  return id == DUCKDB_TYPE_ENUM || id == DUCKDB_TYPE_VARCHAR;
}

// The second argument as a vector of one row, or null unless it is constant text. A C string would end at a NUL.
duckdb_vector constant_text(duckdb_bind_info info) {
  duckdb_expression expression = duckdb_scalar_function_bind_get_argument(info, 1);
  duckdb_logical_type type = duckdb_expression_return_type(expression);
  duckdb_client_context context;
  duckdb_scalar_function_get_client_context(info, &context);
  duckdb_value value = nullptr;
  duckdb_vector vector = nullptr;
  if (duckdb_get_type_id(type) == DUCKDB_TYPE_VARCHAR && duckdb_expression_is_foldable(expression)) {
    duckdb_error_data error = duckdb_expression_fold(context, expression, &value);
    duckdb_destroy_error_data(&error);
  }
  if (value) {
    vector = duckdb_create_vector(type, 1);
    duckdb_vector_reference_value(vector, value);
  }
  duckdb_destroy_value(&value);
  duckdb_destroy_client_context(&context);
  duckdb_destroy_logical_type(&type);
  duckdb_destroy_expression(&expression);
  return vector;
}

void bind_search(duckdb_bind_info info) {
  const PatternRule &rule = *static_cast<PatternRule *>(duckdb_scalar_function_bind_get_extra_info(info));
  auto search = std::make_shared<Search>();
  if (!read_text_type(info, *search))
    return duckdb_scalar_function_bind_set_error(info, "the text must be a VARCHAR or an ENUM");
  duckdb_vector text = constant_text(info);
  if (!text) return duckdb_scalar_function_bind_set_error(info, "the pattern must be a constant VARCHAR");
  const auto pattern = *bitsieve::Pattern::compile_any(rule.kind, describe(text, 1, BSV_TYPE_BYTES), 0, rule.flags);
  duckdb_destroy_vector(&text);

  bitsieve::Builder builder;
  auto filter = bitsieve::Filter::compile(builder.field(0, BSV_TYPE_BYTES).matches(pattern));
  if (!filter.ok()) return duckdb_scalar_function_bind_set_error(info, filter.status().message());
  search->filter = *std::move(filter);
  duckdb_scalar_function_set_bind_data(info, new SharedSearch(search), destroy<SharedSearch>);
  duckdb_scalar_function_set_bind_data_copy(
      info, [](void *data) -> void * { return new SharedSearch(*static_cast<SharedSearch *>(data)); });
}

// Gives each of DuckDB's threads an evaluator of its own. If that fails, running it reports why.
void start_thread(duckdb_init_info info) {
  const Search &search = **static_cast<SharedSearch *>(duckdb_scalar_function_init_get_bind_data(info));
  duckdb_scalar_function_init_set_state(info, new bitsieve::Evaluator(*bitsieve::Evaluator::create(search.filter)),
                                        destroy<bitsieve::Evaluator>);
}

void run_search(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector result) {
  const Search &search = **static_cast<SharedSearch *>(duckdb_scalar_function_get_bind_data(info));
  auto &evaluator = *static_cast<bitsieve::Evaluator *>(duckdb_scalar_function_get_state(info));
  const bsv_column labels = bitsieve::strings(search.label_offsets.data(), search.label_offsets.size() - 1,
                                              search.labels.data(), search.labels.size());
  bsv_column rows = argument(input, 0, search.row_type);
  if (search.row_type != BSV_TYPE_BYTES) rows.dictionary = &labels;
  // The labels never change, so with one id for all vectors each is tested once.
  const uint64_t dictionary_id = 1;
  answer(info, rows.length, result,
         [&](bsv_output out) { return evaluator.run({rows}, &dictionary_id, rows.length, out); });
}

// One overload: (left, right) -> BOOLEAN.
template <class Extra>
duckdb_scalar_function overload(const char *name, duckdb_type left, duckdb_type right, duckdb_scalar_function_t body,
                                Extra extra) {
  duckdb_scalar_function function = duckdb_create_scalar_function();
  duckdb_scalar_function_set_name(function, name);
  for (duckdb_type id : {left, right}) {
    duckdb_logical_type parameter = duckdb_create_logical_type(id);
    duckdb_scalar_function_add_parameter(function, parameter);
    duckdb_destroy_logical_type(&parameter);
  }
  duckdb_logical_type boolean = duckdb_create_logical_type(DUCKDB_TYPE_BOOLEAN);
  duckdb_scalar_function_set_return_type(function, boolean);
  duckdb_destroy_logical_type(&boolean);
  duckdb_scalar_function_set_function(function, body);
  duckdb_scalar_function_set_extra_info(function, new Extra(extra), destroy<Extra>);
  return function;
}

void register_overloads(duckdb_connection connection, const char *name, std::vector<duckdb_scalar_function> overloads) {
  duckdb_scalar_function_set set = duckdb_create_scalar_function_set(name);
  bool failed = false;
  for (duckdb_scalar_function &function : overloads) {
    failed |= duckdb_add_scalar_function_to_set(set, function) == DuckDBError;
    duckdb_destroy_scalar_function(&function);
  }
  failed = failed || duckdb_register_scalar_function_set(connection, set) == DuckDBError;
  duckdb_destroy_scalar_function_set(&set);
  if (failed) throw std::runtime_error(std::string("DuckDB refused the function ") + name);
}

}  // namespace

void register_bitsieve(duckdb_connection connection) {
  const std::pair<const char *, uint32_t> comparisons[] = {{"bsv_eq", BSV_EQ}, {"bsv_ne", BSV_NE}, {"bsv_lt", BSV_LT},
                                                           {"bsv_le", BSV_LE}, {"bsv_gt", BSV_GT}, {"bsv_ge", BSV_GE}};
  for (auto [name, op] : comparisons) {
    std::vector<duckdb_scalar_function> overloads;
    for (auto [theirs, ours] : types)
      overloads.push_back(overload(name, theirs, theirs, compare, Comparison{op, ours}));
    register_overloads(connection, name, overloads);
  }

  const std::pair<const char *, PatternRule> patterns[] = {{"bsv_like", {BSV_PATTERN_LIKE, 0}},
                                                           {"bsv_ilike", {BSV_PATTERN_LIKE, BSV_CASE_LOWER}},
                                                           {"bsv_contains", {BSV_PATTERN_CONTAINS, 0}},
                                                           {"bsv_regexp_matches", {BSV_PATTERN_REGEX_RE2, 0}}};
  for (auto [name, rule] : patterns) {
    duckdb_scalar_function function = overload(name, DUCKDB_TYPE_ANY, DUCKDB_TYPE_VARCHAR, run_search, rule);
    duckdb_scalar_function_set_bind(function, bind_search);
    duckdb_scalar_function_set_init(function, start_thread);
    register_overloads(connection, name, {function});
  }
}
