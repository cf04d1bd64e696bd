#include <math.h>

#include "guard.h"
#include "tests.h"
#include "trial.h"

static bool same_number(const type *of, value a, value b) {
  return a.low == b.low || (of->family == FLOATING && isnan(as_double(of, a)) && isnan(as_double(of, b)));
}

/* Leaves one failing row or none, so that late errors and whole results are tested too. */
static void tame(series *a, uint32_t op, series *b, uint32_t flags) {
  size_t spared = percent(50) ? below(a->rows) : SIZE_MAX;
  series *changed = b->constant ? a : b;
  for (size_t i = 0; !changed->constant && i < a->rows; i++) {
    value result;
    if (i == spared || calculate(a->type, a->values[i], op, b->values[i], flags, &result) == BSV_OK) continue;
    changed->values[i] = integer(a->type, op != BSV_ADD && op != BSV_SUBTRACT);
  }
}

static void arithmetic_case(const type *of, uint32_t op, uint32_t flags, size_t rows) {
  begin_case("%s, op %#x, flags %#x, %zu rows", of->name, op, flags, rows);
  trial t = selection_trial(rows);
  series a = random_operand(of, rows), b = random_operand(of, rows);
  if (percent(80)) tame(&a, op, &b, flags);
  bsv_column lhs = lay_out_plain(&a, t.selected), rhs = lay_out_plain(&b, t.selected);
  bool nullable = lhs.validity.words || rhs.validity.words || flags & BSV_NULL_ON_ERROR || t.has_selection;
  t.out = (bsv_output){guarded(rows * of->size), nullable || percent(50) ? guarded(mask_size(rows)) : NULL, rows};
  bsv_status status = bsv_arithmetic(&lhs, op, &rhs, TAIL(t, flags));

  bsv_column results = {.type = of->id, .length = rows, .values = t.out.values, .validity = {t.out.validity, 0}};
  for (size_t i = 0; i < rows; i++) {
    value expected = {.null = true};
    bsv_status failure = t.selected[i] ? calculate(of, a.values[i], op, b.values[i], flags, &expected) : BSV_OK;
    if (failure != BSV_OK) {
      CHECKF(status == failure && error.row == i, "row %zu should fail with %d, not %d", i, failure, status);
      return;
    }
    if (status != BSV_OK) continue;
    value found = read_value(&results, i);
    CHECKF(found.null == expected.null && (found.null || same_number(of, found, expected)), "row %zu is wrong", i);
  }
  CHECKF(status == BSV_OK, "no row fails, but: %s", error.message);
  for (size_t i = rows; t.out.validity && i < 8 * mask_size(rows); i++) CHECK(!get_bit(t.out.validity, i));
}

void sweep_arithmetic(size_t rows) {
  const uint32_t ops[] = {BSV_ADD, BSV_SUBTRACT, BSV_MULTIPLY, BSV_DIVIDE, BSV_REMAINDER};
  const uint32_t modes[] = {BSV_WRAP, BSV_NULL_ON_ERROR, BSV_WRAP | BSV_NULL_ON_ERROR, BSV_CHECK_DIVISOR,
                            BSV_CHECK_DIVISOR | BSV_NULL_ON_ERROR};
  for (const type *of = TYPES; of < TYPES + TYPE_COUNT; of++)
    for (size_t op = 0; of->size && of->size <= 8 && op < COUNT(ops); op++) {
      arithmetic_case(of, ops[op], 0, rows);
      arithmetic_case(of, ops[op], PICK(modes), rows);
    }
}
