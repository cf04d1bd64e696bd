// The part of bitsieve.hpp that version 0.1.0 had. ../compatibility also builds this with that version's headers, so
// tests of later additions go in scans.cpp.
#include "fixture.hpp"

static_assert(bs::type_of<signed char> == BSV_TYPE_I8 && bs::type_of<unsigned char> == BSV_TYPE_U8);
static_assert(bs::type_of<short> == BSV_TYPE_I16 && bs::type_of<const std::uint16_t> == BSV_TYPE_U16);
static_assert(bs::type_of<int> == BSV_TYPE_I32 && bs::type_of<unsigned> == BSV_TYPE_U32);
static_assert(bs::type_of<long long> == BSV_TYPE_I64 && bs::type_of<std::uint64_t> == BSV_TYPE_U64);
static_assert(bs::type_of<float> == BSV_TYPE_F32 && bs::type_of<double> == BSV_TYPE_F64);
#ifdef __SIZEOF_INT128__
static_assert(bs::type_of<__int128_t> == BSV_TYPE_I128 && bs::type_of<__uint128_t> == BSV_TYPE_U128);
#endif
static_assert(!std::is_copy_constructible_v<bs::Filter> && std::is_nothrow_move_assignable_v<bs::Filter>);

namespace {

void columns() {
  const std::int64_t wide[] = {0, 3, 7};
  CHECK(bs::contains(modes, "AI", out).ok() && mask == 0b1011);
  CHECK(bs::contains(bs::strings(wide, 2, "AIRRAIL", 7), "L", out).ok() && mask == 0b10);

  const std::int32_t starts[] = {3, 0}, sizes[] = {4, 3};
  CHECK(bs::compare(bs::spans(starts, sizes, 2, "AIRRAIL", 7), BSV_EQ, bs::constant("AIR"), out).ok() && mask == 0b10);

  const struct {
    std::uint32_t size;
    char bytes[12];
  } views[] = {{3, "AIR"}, {4, "RAIL"}};
  CHECK(bs::compare(bs::pointer_views(views, 2), BSV_GT, bs::constant(std::string("B")), out).ok() && mask == 0b10);

  const std::uint8_t codes[] = {2, 0, 2};
  CHECK(bs::contains(bs::dictionary(codes, 3, &modes), "TRUCK", out).ok() && mask == 0b101);
}

void kernels() {
  const std::int32_t low = 10, high = 30;
  const std::uint8_t odd = 0b1010;
  const bsv_mask selection{&odd, 0};
  CHECK(bs::compare(quantity, BSV_GT, bs::constant(&low), out).ok() && mask == 0b0110 && validity == 0b0111);
  CHECK(bs::compare(quantity, BSV_LT, bs::constant(&low), out, BSV_NEGATE, &selection).ok() && mask == 0b0010);
  CHECK(bs::between(quantity, bs::constant(&low), bs::constant(&high), out, BSV_HIGH_EXCLUSIVE).ok() && mask == 0b0010);
  CHECK(bs::is(quantity, BSV_IS_NULL, out).ok() && mask == 0b1000);
  CHECK(bs::logic(bs::bits(&odd, 4), BSV_XOR, bs::bits(&not_the_last, 4), out).ok() && mask == 0b1101);
  CHECK(bs::negate(bs::bits(&odd, 4), out).ok() && mask == 0b0101);

  std::int32_t less[4];
  CHECK(bs::arithmetic(quantity, BSV_SUBTRACT, bs::constant(&low), {less, validity_bytes, 4}).ok() && less[0] == -5 &&
        less[2] == 20);
  std::size_t count = 0;
  CHECK(bs::Status::of(bsv_mask_count, &selection, 4, &count).ok() && count == 2);
}

void handles() {
  auto like = bs::Pattern::compile(BSV_PATTERN_LIKE, "_ail", U'\\', BSV_CASE_ASCII);
  CHECK(like.ok() && like->run(modes, out).ok() && mask == 0b1010);
  bs::Pattern moved = *std::move(like);
  CHECK(moved.run(modes, out, BSV_NEGATE).ok() && mask == 0b0101);
  CHECK(like->run(modes, out).code() == BSV_ERROR_ARGUMENT);
  moved = *bs::Pattern::compile_any(BSV_PATTERN_PREFIX, bs::strings(offsets, 2, "AIRRAIL", 7));
  CHECK(moved.run(modes, out).ok() && mask == 0b0011);

  const bs::Set set = *bs::Set::compile(bs::numbers(quantities + 1, 2));
  CHECK(set.run(quantity, out).ok() && mask == 0b0110);

  bs::Filter filter;
  {
    bs::Builder b;
    bsv_node mode = b.column(0, BSV_TYPE_BYTES), count = b.column<std::int32_t>(1);
    std::vector<bsv_node> terms{
        b.all({b.in(count, set), b.negate(b.compare(mode, BSV_EQ, b.literal("RAIL"))), b.literal(true)}),
        b.all({b.is(count, BSV_IS_NULL), b.match(mode, *bs::Pattern::compile(BSV_PATTERN_SUFFIX, "IL"))}),
        b.between(b.arithmetic(count, BSV_ADD, b.literal(1)), b.literal(6), b.literal(7))};
    filter = *bs::Filter::compile(b, b.any(terms));
  }
  CHECK(filter.run({modes, quantity}, 4, out).ok() && mask == 0b1101);
  CHECK(filter.run(std::vector{modes, quantity}, 4, out, BSV_NEGATE).ok() && mask == 0b0010);
  CHECK(!filter.explain().empty() && filter.explain().size() == std::strlen(filter.explain().c_str()));
  CHECK(filter.run_arrow(ArrowSchema{}, ArrowArray{}, out).code() == BSV_ERROR_ARGUMENT);
}

void errors() {
  bs::Status fine = bs::is(quantity, BSV_IS_NULL, out);
  CHECK(fine.code() == BSV_OK && fine.row() == SIZE_MAX && !*fine.message());

  const std::int32_t huge = INT32_MAX - 10;
  std::int32_t sums[4];
  bs::Status overflow = bs::arithmetic(quantity, BSV_ADD, bs::constant(&huge), {sums, validity_bytes, 4});
  CHECK(!overflow.ok() && overflow.code() == BSV_ERROR_OVERFLOW && overflow.row() == 1 &&
        std::strstr(overflow.message(), "overflow"));

  auto bad = bs::Pattern::compile(BSV_PATTERN_LIKE, "a\\", U'\\');
  CHECK(!bad.ok() && bad.status().code() == BSV_ERROR_PATTERN && !bad->get());

#if THROWS
  fine.check();
  CHECK(bs::Set::compile(quantity).value().get());
  int thrown = 0;
  try {
    overflow.check();
  } catch (const bs::Error &error) {
    thrown += error.code() == BSV_ERROR_OVERFLOW && error.row() == 1 && !std::strcmp(error.what(), overflow.message());
  }
  try {
    std::move(bad).value();
  } catch (const std::exception &error) {
    thrown += !std::strcmp(error.what(), bad.status().message());
  }
  CHECK(thrown == 2);
#endif
}

}  // namespace

int main() {
  columns();
  kernels();
  handles();
  errors();
}
