#include "functions.hpp"

#include <bitsieve.hpp>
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
  char32_t escape;
  uint32_t flags;
};

using SharedPattern = std::shared_ptr<const bitsieve::Pattern>;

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

// Compiles the pattern once a query. DuckDB's threads then share it.
void bind_pattern(duckdb_bind_info info) {
  const PatternRule &rule = *static_cast<PatternRule *>(duckdb_scalar_function_bind_get_extra_info(info));
  duckdb_vector text = constant_text(info);
  if (!text) return duckdb_scalar_function_bind_set_error(info, "the pattern must be a constant VARCHAR");
  auto pattern = bitsieve::Pattern::compile_any(rule.kind, describe(text, 1, BSV_TYPE_BYTES), rule.escape, rule.flags);
  duckdb_destroy_vector(&text);
  if (!pattern.ok()) return duckdb_scalar_function_bind_set_error(info, pattern.status().message());

  auto *shared = new SharedPattern(std::make_shared<bitsieve::Pattern>(*std::move(pattern)));
  duckdb_scalar_function_set_bind_data(info, shared, [](void *data) { delete static_cast<SharedPattern *>(data); });
  duckdb_scalar_function_set_bind_data_copy(
      info, [](void *data) -> void * { return new SharedPattern(*static_cast<SharedPattern *>(data)); });
}

void match(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector result) {
  const SharedPattern &pattern = *static_cast<SharedPattern *>(duckdb_scalar_function_get_bind_data(info));
  const bsv_column strings = argument(input, 0, BSV_TYPE_BYTES);
  answer(info, strings.length, result, [&](bsv_output out) { return pattern->run(strings, out); });
}

// One overload: (type, type) -> BOOLEAN.
template <class Extra>
duckdb_scalar_function overload(const char *name, duckdb_type type, duckdb_scalar_function_t body, Extra extra) {
  duckdb_scalar_function function = duckdb_create_scalar_function();
  duckdb_logical_type operand = duckdb_create_logical_type(type),
                      boolean = duckdb_create_logical_type(DUCKDB_TYPE_BOOLEAN);
  duckdb_scalar_function_set_name(function, name);
  duckdb_scalar_function_add_parameter(function, operand);
  duckdb_scalar_function_add_parameter(function, operand);
  duckdb_scalar_function_set_return_type(function, boolean);
  duckdb_scalar_function_set_function(function, body);
  duckdb_scalar_function_set_extra_info(function, new Extra(extra),
                                        [](void *data) { delete static_cast<Extra *>(data); });
  duckdb_destroy_logical_type(&operand);
  duckdb_destroy_logical_type(&boolean);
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
    for (auto [theirs, ours] : types) overloads.push_back(overload(name, theirs, compare, Comparison{op, ours}));
    register_overloads(connection, name, overloads);
  }

  const std::pair<const char *, PatternRule> patterns[] = {{"bsv_like", {BSV_PATTERN_LIKE, U'\\', 0}},
                                                           {"bsv_ilike", {BSV_PATTERN_LIKE, U'\\', BSV_CASE_LOWER}},
                                                           {"bsv_contains", {BSV_PATTERN_CONTAINS, 0, 0}}};
  for (auto [name, rule] : patterns) {
    duckdb_scalar_function function = overload(name, DUCKDB_TYPE_VARCHAR, match, rule);
    duckdb_scalar_function_set_bind(function, bind_pattern);
    register_overloads(connection, name, {function});
  }
}
