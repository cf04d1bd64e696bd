// bitsieve.hpp: sets of a join's keys, attached filters, and scans that are continued.
#include "fixture.hpp"

namespace {

bs::Result<bs::Filter> quantity_above(int least) {
  bs::Builder b;
  return bs::Filter::compile(b.field(1, BSV_TYPE_I32) > least);
}

bs::Evaluator mode_has_ai() {
  bs::Builder b;
  return *bs::Evaluator::create(*bs::Filter::compile(b.field(0, BSV_TYPE_BYTES).like("%AI%")));
}

void sets_of_columns() {
  const std::vector batches{bs::numbers(quantities, 1), bs::numbers(quantities + 2, 1)};
  CHECK(bs::Set::of_columns(batches)->run(quantity, out).ok() && mask == 0b0101);
  CHECK(bs::Set::of_columns({bs::constant(std::string("MAIL")), bs::constant("AIR")})->run(modes, out).ok() &&
        mask == 0b1001);
  CHECK(bs::Set::of_columns({})->run(modes, out).ok() && mask == 0);
  CHECK(bs::Set::of_columns({quantity, modes}).status().code() == BSV_ERROR_TYPE);

  const auto approximate = *bs::Set::of_columns(batches, BSV_APPROXIMATE);
  CHECK(approximate.run(quantity, out).ok() && (mask & 0b0101) == 0b0101);
  CHECK(std::strstr(approximate.run(quantity, out, BSV_NEGATE).message(), "approximate"));
}

void attached_filters() {
  bs::Evaluator evaluator = mode_has_ai();
  const auto kept = [&] { return evaluator.run({modes, quantity}, nullptr, 4, out).ok() ? mask : ~0; };
  CHECK(evaluator.attach(3, *quantity_above(0)).ok() && kept() == 0b0011);
  CHECK(evaluator.attach(3, *quantity_above(10)).ok() && kept() == 0b0010);

  // None of these may empty the slot.
  bs::Builder b;
  CHECK(evaluator.attach(3, *bs::Filter::compile(b.field(0, BSV_TYPE_BYTES).like("a\\", U'\\'))).code() ==
        BSV_ERROR_PATTERN);
  CHECK(evaluator.attach(3, bs::Filter()).code() == BSV_ERROR_ARGUMENT);
  CHECK(evaluator.attach(64, *quantity_above(0)).code() == BSV_ERROR_ARGUMENT);
  CHECK(kept() == 0b0010);

  CHECK(evaluator.detach(3).ok() && kept() == 0b1011);
  CHECK(evaluator.attach(0, *quantity_above(10), BSV_OPTIONAL).ok() && (kept() & 0b0110) == 0b0010);
  CHECK(evaluator.explain().find("optional") != std::string::npos);
}

void continued_scans() {
  bs::Evaluator evaluator = mode_has_ai();
  int fetched[2] = {};
  const auto whole_columns = [&](std::size_t column, std::size_t, bsv_piece &piece) {
    fetched[column]++;
    piece = {column ? quantity : modes, 0, 0};
    return BSV_OK;
  };
  CHECK(evaluator.scan(whole_columns, 1, out, BSV_CONTINUE).code() == BSV_ERROR_ARGUMENT);
  CHECK(evaluator.scan(whole_columns, 1, out).ok() && mask == 0b1);
  CHECK(evaluator.attach(0, *quantity_above(10)).ok());
  CHECK(evaluator.scan(whole_columns, 3, out, BSV_CONTINUE).ok() && mask == 0b001);
  CHECK(fetched[0] == 1 && fetched[1] == 1);
}

}  // namespace

int main() {
  sets_of_columns();
  attached_filters();
  continued_scans();
}
