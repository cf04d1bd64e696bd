// bitsieve.hpp: encoded columns, expressions, evaluators, pruning, and the lifetimes of constants and causes.
#include <numeric>

#include "fixture.hpp"

// A descriptor copied from a temporary string's constant would dangle.
static_assert(!std::is_convertible_v<decltype(bs::constant(std::string())), bsv_column>);
static_assert(std::is_same_v<decltype(bs::constant(std::declval<const std::string &>())), bsv_column>);

namespace {

void encoded_columns() {
  const std::uint8_t runs[] = {3 << 1, 2, 2 << 1, 0};  // three of 2, then two of 0
  CHECK(bs::contains(bs::parquet_rle(runs, sizeof runs, 2, 5, &modes), "TRUCK", out).ok() && mask == 0b00111);
  const std::uint32_t zero = 0;
  CHECK(bs::compare(bs::parquet_rle(runs, sizeof runs, 2, 5), BSV_EQ, bs::constant(&zero), out).ok() &&
        mask == 0b11000);

  const char page[] = "\3\0\0\0AIR\4\0\0\0RAIL";
  const std::uint8_t outer_rows = 0b101;
  const bsv_column plain = bs::parquet_plain(BSV_TYPE_BYTES, page, sizeof page - 1, 3, {&outer_rows, 0});
  CHECK(bs::contains(plain, "RA", out).ok() && mask == 0b100 && validity == 0b101);

  // Blocks of 128 in 4 parts, 2 lengths, the first 3. Then a block whose least step is 1, with parts of no bits.
  const char delta[] = "\x80\1\4\2\6\2\0\0\0\0AIRRAIL";
  CHECK(bs::contains(bs::parquet_delta_length(delta, sizeof delta - 1, 3, {&outer_rows, 0}), "RA", out).ok() &&
        mask == 0b100 && validity == 0b101);

  const std::int16_t ends[] = {1, 3, 4, 7};
  CHECK(bs::contains(bs::run_ends(ends, 4, &modes, 7), "AIL", out).ok() && mask == 0b1110110);
}

void temporary_strings() {
  const auto kept = bs::constant(std::string(100, 'N'));
  const std::string reuses_the_memory(100, 'A');
  CHECK(bs::compare(modes, BSV_GT, kept, out).ok() && mask == 0b0110);

  bs::Builder b;
  const bsv_node literal = b.literal(bs::constant(std::string("AIR")));
  const auto filter = *bs::Filter::compile(b, b.compare(b.column(0, BSV_TYPE_BYTES), BSV_EQ, literal));
  CHECK(filter.run({bs::constant(std::string("AIR"), 4), modes}, 4, out).ok() && mask == 0b1111);
}

// The rows that `condition` keeps, of a batch with the columns that expressions() names.
unsigned rows_kept(const bs::Expr &condition) {
  static const std::int64_t cents[] = {99, 100, 250, 1000};
  static const std::int32_t days[] = {-1, 8766, 9130, 9131};  // 1969-12-31, 1994-01-01, 1994-12-31, 1995-01-01
  static const double weights[] = {0.5, 1, 2.5, 1e30};
  static const std::int8_t sizes[] = {-128, 0, 100, 127};
  const bs::Status status = bs::Filter::compile(condition)->run(
      {modes, quantity, bs::numbers(cents, 4), bs::numbers(days, 4), bs::numbers(weights, 4), bs::numbers(sizes, 4)}, 4,
      out);
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.message());
  return status.ok() ? mask : ~0u;
}

void expressions() {
  bs::Builder b(BSV_FLOAT_SQL);
  const bs::Expr mode = b.field(0, BSV_TYPE_BYTES), count = b.field(1, BSV_TYPE_I32);
  const bs::Expr price = b.field(2, BSV_TYPE_I64, BSV_UNIT_DECIMAL | 2), day = b.field(3, BSV_TYPE_I32, BSV_UNIT_DATE);
  const bs::Expr weight = b.field(4, BSV_TYPE_F64), size = b.field(5, BSV_TYPE_I8);

  CHECK(rows_kept(count == 20) == 0b0010 && rows_kept(count != 20) == 0b0101);
  CHECK(rows_kept(count < 20) == 0b0001 && rows_kept(count <= 20) == 0b0011);
  CHECK(rows_kept(count > 20) == 0b0100 && rows_kept(count >= 20) == 0b0110);
  CHECK(rows_kept(20 > count) == 0b0001 && rows_kept(size < count) == 0b0011);
  CHECK(rows_kept(count + 1 == 6) == 0b0001 && rows_kept(50 - count == 20) == 0b0100);
  CHECK(rows_kept(count * count == 400) == 0b0010 && rows_kept(count / 7 == 4) == 0b0100 &&
        rows_kept(count % 4 == 1) == 0b0001);
  CHECK(rows_kept((mode == "AIR" || mode == std::string("MAIL")) && !count.is(BSV_IS_NULL)) == 0b0001);
  CHECK(rows_kept((count > 5).call(BSV_FN_IF, 1, 0) == 1) == 0b0110);

  CHECK(rows_kept(size < 1000) == 0b1111 && rows_kept(size > -129) == 0b1111 && rows_kept(size == 256) == 0);
  CHECK(rows_kept(size < UINT64_MAX) == 0b1111 && rows_kept(size < 100u) == 0b0011);
  CHECK(rows_kept(price >= 1) == 0b1110 && rows_kept(price + 1 > 3) == 0b1100 && rows_kept(price * 2 == 5) == 0b0100);
  CHECK(rows_kept(price == bs::WithUnit{25, BSV_UNIT_DECIMAL | 1}) == 0b0100);
  CHECK(rows_kept(weight * 2 > 1) == 0b1110 && rows_kept(weight.between(1, 2.5, BSV_HIGH_EXCLUSIVE)) == 0b0010);
  CHECK(rows_kept(price.cast(BSV_TYPE_F64) == weight) == 0b0110);

  CHECK(rows_kept(mode.in({"MAIL", "SHIP", "AIR"})) == 0b1001 && rows_kept(price.in({1, 10, 250})) == 0b1010);
  CHECK(rows_kept(count.in(std::vector{5, 30})) == 0b0101 && rows_kept(!count.in(std::vector<int>{})) == 0b1111);
  CHECK(rows_kept(count.in(*bs::Set::compile(bs::numbers(quantities, 1)))) == 0b0001);
  CHECK(rows_kept(mode.like("_ail", 0, BSV_CASE_ASCII)) == 0b1010);
  CHECK(rows_kept(mode.matches(*bs::Pattern::compile(BSV_PATTERN_REGEX_RE2, "^[AM].*[LR]$"))) == 0b1001);

  CHECK(rows_kept(day.call(BSV_FN_YEAR) == 1994) == 0b0110 &&
        rows_kept(day < bs::WithUnit{8766, BSV_UNIT_DATE}) == 0b0001);
  CHECK(rows_kept(mode.call(BSV_FN_SUBSTRING, 2, 2) == "AI") == 0b1010 &&
        rows_kept(mode.call(BSV_FN_LENGTH) + 1 == 4) == 0b0001);
  CHECK(rows_kept(mode.call(BSV_FN_POSITION, "AI") == 2) == 0b1010);
  CHECK(rows_kept(count.call(BSV_FN_COALESCE, 7) < 10) == 0b1001);
  CHECK(rows_kept((count > 5).call(BSV_FN_IF, 5, price) < 6) == 0b0111);

  std::vector<long> many(300000);
  std::iota(many.begin(), many.end(), 2);
  CHECK(rows_kept(price.in(many)) == 0b1000 && rows_kept(size.in(many)) == 0b1100);
  CHECK(rows_kept(mode.in(std::vector<std::string>(100, "RAIL"))) == 0b0010);
  CHECK(rows_kept(price / 4 > bs::WithUnit{2475, BSV_UNIT_DECIMAL | 4}) == 0b1110);
  CHECK(rows_kept((count > 5) == (price > 1)) == 0b0101 && rows_kept(day + size > 9000) == 0b1100);

  const auto is_odd_hundred = [](const bsv_column &values, const bsv_mask &, const bsv_output &answers) noexcept {
    for (std::size_t row = 0; row < values.length; row++)
      if (static_cast<const std::int64_t *>(values.values)[row] / 100 % 2)
        static_cast<std::uint8_t *>(answers.values)[row / 8] |= static_cast<std::uint8_t>(1 << row % 8);
    return BSV_OK;
  };
  CHECK(rows_kept(price.test(&is_odd_hundred)) == 0b0010);

  // A refusal spoils only its own nodes.
  CHECK(!mode.like("a\\%").node() && std::strstr(b.type(0).message(), "backslash"));
  CHECK(!(count > weight).node() && b.type(0).code() == BSV_ERROR_UNSUPPORTED);
  CHECK(rows_kept(mode.like("\\AIR", U'\\')) == 0b0001 && rows_kept(mode.like("\\AIR", 0)) == 0);
  CHECK(!bs::Pattern::compile_any(BSV_PATTERN_LIKE, bs::constant("a\\")).ok());
  CHECK(bs::Pattern::compile_any(BSV_PATTERN_LIKE, modes).ok());
  std::uint32_t type = 0, unit = 0;
  CHECK(b.type((price * price).node(), &type, &unit).ok() && type == BSV_TYPE_I64 && unit == (BSV_UNIT_DECIMAL | 4));

  bs::Builder other;
  CHECK(!bs::Filter::compile(count == other.field(1, BSV_TYPE_I32)).ok());
  CHECK(std::strstr(bs::Filter::compile(other.field(4, BSV_TYPE_F64) < 1.5).status().message(), "BSV_FLOAT_"));
}

void evaluators() {
  bs::Builder b;
  const auto filter = *bs::Filter::compile(b.field(0, BSV_TYPE_BYTES).like("%AIL") && b.field(1, BSV_TYPE_I32) > 10);
  bs::Evaluator evaluator = *bs::Evaluator::create(filter);
  const std::uint8_t codes[] = {1, 3, 2, 1};
  const std::uint64_t ids[] = {7, 0};
  CHECK(evaluator.run({bs::dictionary(codes, 4, &modes), quantity}, ids, 4, out).ok() && mask == 0b0010);
  CHECK(evaluator.run(std::vector{modes, quantity}, nullptr, 4, out, BSV_NEGATE).ok() && mask == 0b0101);
  CHECK(evaluator.explain().find("column 1") != std::string::npos);

  const auto whole_columns = [](std::size_t column, std::size_t, bsv_piece &piece) {
    piece = {column ? quantity : modes, 0, 0};
    return BSV_OK;
  };
  CHECK(evaluator.scan([](std::size_t, std::size_t, bsv_piece &) { return BSV_ERROR_LIMIT; }, 4, out).code() ==
        BSV_ERROR_LIMIT);
#if THROWS
  try {
    (void)evaluator.scan([](std::size_t, std::size_t, bsv_piece &) -> bsv_status { throw std::out_of_range("page"); },
                         4, out);
    CHECK(false);
  } catch (const std::out_of_range &error) {
    CHECK(!std::strcmp(error.what(), "page"));
  }
#endif
  CHECK(evaluator.scan(whole_columns, 4, out).ok() && mask == 0b0010);

  const std::int32_t least[] = {1, 5}, most[] = {10, 40};
  bsv_statistics counts{};
  counts.minimum = bs::numbers(least, 2);
  counts.maximum = bs::numbers(most, 2);
  CHECK(filter.prune({bsv_statistics{}, counts}, 2, out).ok() && mask == 0 && validity == 0b01);
}

// Whatever is made from a pattern or a set that didn't compile tells why it didn't.
void causes_are_kept() {
  const auto bad = [] { return bs::Pattern::compile(BSV_PATTERN_LIKE, "a\\", U'\\'); };
  const auto has_the_cause = [&](const bs::Status &status) {
    return status.code() == BSV_ERROR_PATTERN && !std::strcmp(status.message(), bad().status().message());
  };
  CHECK(has_the_cause((*bad()).run(modes, out)));
  bs::Builder b;
  auto filter = bs::Filter::compile(b, b.match(b.column(0, BSV_TYPE_BYTES), *bad()));
  CHECK(has_the_cause(filter.status()) && has_the_cause(filter->run({modes}, 4, out)));
  CHECK(has_the_cause((*bs::Evaluator::create(*filter)).run({modes}, nullptr, 4, out)));

  const double weight = 1;
  bs::Builder unordered;
  const bs::Expr in_list = unordered.field(0, BSV_TYPE_F64).in(*bs::Set::compile(bs::numbers(&weight, 1)));
  CHECK(std::strstr(bs::Filter::compile(in_list).status().message(), "BSV_FLOAT_"));
}

}  // namespace

int main() {
  encoded_columns();
  temporary_strings();
  expressions();
  evaluators();
  causes_are_kept();
}
