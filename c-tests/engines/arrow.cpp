// bitsieve against Arrow compute, on arrays that Arrow C++ built and exported: every supported type, on every back end.
#include <arrow/compute/api.h>
#include <arrow/json/from_string.h>

#include <cstdio>
#include <random>

#include "../../examples/arrow/bridge.hpp"

namespace compute = arrow::compute;
using Array = std::shared_ptr<arrow::Array>;
using TypePtr = std::shared_ptr<arrow::DataType>;

namespace {

std::mt19937 random_numbers;
int checks;

// Under Arrow's comparisons NaN is unordered and the zeros are equal.
constexpr uint32_t order = BSV_FLOAT_IEEE;

template <class Kernel>
void agree(const std::string &what, const Array &input, const arrow::Datum &expected, Kernel kernel) {
  auto found = boolean_array(input->length(), kernel);
  if (!found->Equals(expected.make_array()))
    throw std::runtime_error(what + " on " + input->type()->ToString() + " differs:\n" +
                             found->Diff(*expected.make_array()));
  checks++;
}

arrow::Datum call(const std::string &name, const std::vector<arrow::Datum> &arguments,
                  const compute::FunctionOptions *options = nullptr) {
  return unwrap(compute::CallFunction(name, arguments, options));
}

// Rows drawn from a JSON list, sliced so that no offset is 0.
struct Sample {
  Array ours;   // in the type under test
  Array plain;  // the same rows, in a type that all of Arrow's kernels take
};

Sample sample(const TypePtr &type, const TypePtr &plain, const std::vector<std::string> &values, int rows) {
  int offset = 1 + static_cast<int>(random_numbers() % 70);
  std::string json = "[null";
  for (int i = 1; i < offset + rows; i++)
    json += "," + (random_numbers() % 8 ? values[random_numbers() % values.size()] : "null");
  Array expected = unwrap(arrow::json::ArrayFromJSONString(plain, json + "]"));
  Array ours;
  if (type->id() == arrow::Type::DICTIONARY) {
    ours = unwrap(compute::Cast(call("dictionary_encode", {expected}), type)).make_array();
  } else if (type->id() == arrow::Type::RUN_END_ENCODED) {
    const compute::RunEndEncodeOptions options(static_cast<arrow::RunEndEncodedType &>(*type).run_end_type());
    ours = call("run_end_encode", {expected}, &options).make_array();
  } else {
    ours = unwrap(arrow::json::ArrayFromJSONString(type, json + "]"));
  }
  return {ours->Slice(offset), expected->Slice(offset)};
}

void patterns(const Sample &s, const bsv_column &column) {
  bool binary = !arrow::is_string(s.plain->type_id());
  for (const char *text : {"%", "", "_", "tw%", "%e", "%bytes%", "%w_l%then%", "%\\%", "%É", "%S,%"}) {
    for (bool ignore_case : {false, true}) {
      if (binary && ignore_case) continue;  // Arrow folds bytes as Latin-1.
      compute::MatchSubstringOptions options(text, ignore_case);
      uint32_t flags = (ignore_case ? BSV_CASE_FOLD : 0) | (binary ? BSV_BINARY : 0);
      auto pattern = bitsieve::Pattern::compile(BSV_PATTERN_LIKE, text, U'\\', flags).value();
      agree(std::string("LIKE ") + text, s.ours, call("match_like", {s.plain}, &options),
            [&](auto out) { return pattern.run(column, out); });
    }
  }
  compute::MatchSubstringOptions needle("e b");
  agree("contains", s.ours, call("match_substring", {s.plain}, &needle),
        [&](auto out) { return bitsieve::contains(column, "e b", out); });
}

void check_rows(const TypePtr &type, const TypePtr &plain, const std::vector<std::string> &values, int rows) {
  const std::pair<const char *, uint32_t> ops[] = {{"equal", BSV_EQ},   {"not_equal", BSV_NE},
                                                   {"less", BSV_LT},    {"less_equal", BSV_LE},
                                                   {"greater", BSV_GT}, {"greater_equal", BSV_GE}};
  Sample a = sample(type, plain, values, rows), b = sample(type, plain, values, rows),
         list = sample(type, plain, values, 3);
  Exported left(*a.ours), right(*b.ours), members(*list.ours);
  const bsv_column lhs = left.column(), rhs = right.column();

  for (auto [name, op] : ops)
    agree(name, a.ours, call(name, {a.plain, b.plain}),
          [&, op = op](auto out) { return bitsieve::compare(lhs, op, rhs, out, order); });
  agree("is_null", a.ours, call("is_null", {a.plain}), [&](auto out) { return bitsieve::is(lhs, BSV_IS_NULL, out); });

  // Arrow's is_in goes by bits, and its INCONCLUSIVE is SQL's rule for nulls.
  compute::SetLookupOptions lookup(list.plain, compute::SetLookupOptions::INCONCLUSIVE);
  auto set = bitsieve::Set::compile(members.column(), BSV_FLOAT_TOTAL).value();
  agree("is_in", a.ours, call("is_in", {a.plain}, &lookup), [&](auto out) { return set.run(lhs, out); });
  if (arrow::is_base_binary_like(plain->id())) patterns(a, lhs);

  auto batch = arrow::RecordBatch::Make(arrow::schema({{"a", type}, {"b", type}}), rows, {a.ours, b.ours});
  Exported exported(*batch);
  bitsieve::Builder tree;
  uint32_t of = lhs.dictionary ? lhs.dictionary->type : lhs.type;
  bsv_node x = tree.column(0, of), y = tree.column(1, of);
  auto filter =
      bitsieve::Filter::compile(tree, tree.any({tree.compare(x, BSV_LT, y, order), tree.is(y, BSV_IS_NULL)})).value();
  agree("a filter", a.ours, call("or_kleene", {call("less", {a.plain, b.plain}), call("is_null", {b.plain})}),
        [&](auto out) { return filter.run_arrow(exported.schema, exported.array, out); });
}

void check_type(const TypePtr &type, const std::vector<std::string> &values, const TypePtr &plain = nullptr) {
  for (int rows : {0, 63, 1000}) check_rows(type, plain ? plain : type, values, rows);
}

void every_type() {
  using namespace arrow;
  const std::vector<std::string> small{"-128", "-1", "0", "1", "127"}, natural{"0", "1", "127", "128", "255"};
  const std::vector<std::string> wide{"-9223372036854775808", "-1", "0", "4294967296", "9223372036854775807"};
  const std::vector<std::string> floats{"-Inf", "-0.0", "0.0", "1.5", "Inf", "NaN"};
  const std::vector<std::string> decimals{R"("-1234.50")", R"("-0.01")", R"("0.00")", R"("0.01")", R"("9999.99")"};
  const std::vector<std::string> texts{R"("")",
                                       R"("é")",
                                       R"("É")",
                                       R"("50%")",
                                       R"("twelve bytes")",
                                       R"("twelve bytes, then more")",
                                       R"("twelve bytes, then\nmore")",
                                       R"("twelve\u0000")"};

  check_type(null(), {"null"}, int8());
  check_type(boolean(), {"true", "false"});
  for (const TypePtr &type : {int8(), int16(), int32(), date32()}) check_type(type, small);
  for (const TypePtr &type : {uint8(), uint16(), uint32()}) check_type(type, natural);
  check_type(int64(), wide);
  check_type(uint64(), {"0", "9223372036854775807", "9223372036854775808", "18446744073709551615"});
  for (const TypePtr &type : {float32(), float64()}) check_type(type, floats);
  for (const TypePtr &type : {decimal32(6, 2), decimal64(12, 2), decimal128(30, 2)})
    check_type(type, decimals, decimal128(30, 2));
  check_type(decimal128(30, 0),
             {R"("-18446744073709551616")", R"("-1")", R"("9223372036854775808")", R"("18446744073709551616")"});
  check_type(date64(), {"-86400000", "0", "86400000"});
  for (auto unit : TimeUnit::values()) {
    for (const TypePtr &type : {timestamp(unit), timestamp(unit, "UTC"), duration(unit)}) check_type(type, wide);
    check_type(unit <= TimeUnit::MILLI ? time32(unit) : time64(unit), natural);
  }
  for (const TypePtr &type : {utf8(), large_utf8(), binary(), large_binary()}) check_type(type, texts);
  check_type(utf8_view(), texts, utf8());
  check_type(binary_view(), texts, binary());
  check_type(fixed_size_binary(3), {R"("e b")", R"("abc")", R"("éa")", R"("ab\u0000")"}, binary());
  check_type(fixed_size_binary(0), {R"("")"}, binary());
  for (const TypePtr &codes : {int8(), int16(), int32(), int64(), uint8(), uint16(), uint32(), uint64()}) {
    check_type(dictionary(codes, utf8()), texts, utf8());
    check_type(dictionary(codes, int64()), wide, int64());
  }
  for (const TypePtr &ends : {int16(), int32(), int64()}) {
    check_type(run_end_encoded(ends, utf8()), texts, utf8());
    check_type(run_end_encoded(ends, int64()), wide, int64());
  }
}

void unsupported_types() {
  using namespace arrow;
  for (const TypePtr &type : {float16(), decimal256(50, 2), month_interval(), list(int8())}) {
    try {
      Exported(*unwrap(MakeArrayOfNull(type, 3))).column();
    } catch (const bitsieve::Error &error) {
      if (error.code() == BSV_ERROR_UNSUPPORTED) continue;
    }
    throw std::runtime_error(type->ToString() + " should be refused as unsupported");
  }
}

}  // namespace

int main() try {
  check(compute::Initialize());
  unsupported_types();
  for (size_t i = 0; const char *backend = bsv_backend_at(i); i++) {
    bitsieve::Status::of(bsv_use_backend, backend).check();
    checks = 0;
    every_type();
    std::printf("%s: %d results agree with Arrow %s\n", backend, checks, ARROW_VERSION_STRING);
  }
} catch (const std::exception &error) {
  std::fprintf(stderr, "on %s: %s\n", bsv_backend(), error.what());
  return 1;
}
