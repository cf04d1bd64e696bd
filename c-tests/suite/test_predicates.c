/* Comparisons, ranges, tests, sets and logic, on every type and layout. */
#include "tests.h"
#include "trial.h"

static size_t order_count(const type *t) { return t->family == FLOATING ? COUNT(FLOAT_ORDERS) : 1; }

/* Other types accept an order and ignore it. */
static uint32_t order_flag(const type *t, size_t index) {
  return t->family == FLOATING ? FLOAT_ORDERS[index] : percent(20) ? PICK(FLOAT_ORDERS) : 0;
}

/* A constant of only nulls may as well have no type. */
static bsv_column operand(const series *s, const trial *t) {
  if (s->constant && s->values[0].null && percent(50)) return (bsv_column){.type = BSV_TYPE_NULL, .length = s->rows};
  return lay_out(s, t->selected);
}

static void compare_case(const type *of, uint32_t op, uint32_t order, size_t rows) {
  begin_case("%s, op %#x, order %#x, %zu rows", of->name, op, order, rows);
  trial t = predicate_trial(rows);
  series a = random_operand(of, rows), b = random_operand(of, rows);
  if (percent(70)) share_values(a.constant ? &b : &a, a.constant ? &a : &b);
  bsv_column lhs = operand(&a, &t), rhs = operand(&b, &t);
  for (size_t i = 0; i < rows; i++) t.expected[i] = compare_truth(of, a.values[i], op, b.values[i], order);
  CHECK_OK(bsv_compare(&lhs, op, &rhs, TAIL(t, order)));
  check_trial(&t);
}

void sweep_compare(size_t rows) {
  for (const type *of = TYPES; of < TYPES + TYPE_COUNT; of++)
    for (size_t op = 0; op < COUNT(COMPARISONS); op++)
      for (size_t i = 0; i < (of->family == STRING ? 6 : order_count(of)); i++)
        compare_case(of, COMPARISONS[op], order_flag(of, i), rows);
}

static void between_case(const type *of, uint32_t flags, size_t rows) {
  begin_case("%s, flags %#x, %zu rows", of->name, flags, rows);
  trial t = predicate_trial(rows);
  series v = random_operand(of, rows);
  series a = percent(70) ? random_constant(of, rows) : random_series(of, rows);
  series b = percent(70) ? random_constant(of, rows) : random_series(of, rows);
  share_values(&v, percent(50) ? &a : &b);
  bsv_column values = lay_out(&v, t.selected), low = operand(&a, &t), high = operand(&b, &t);
  for (size_t i = 0; i < rows; i++) t.expected[i] = between_truth(of, v.values[i], a.values[i], b.values[i], flags);
  CHECK_OK(bsv_between(&values, &low, &high, TAIL(t, flags)));
  check_trial(&t);
}

void sweep_between(size_t rows) {
  const uint32_t ends[] = {0, BSV_LOW_EXCLUSIVE, BSV_HIGH_EXCLUSIVE, BSV_LOW_EXCLUSIVE | BSV_HIGH_EXCLUSIVE};
  for (const type *of = TYPES; of < TYPES + TYPE_COUNT; of++)
    for (size_t end = 0; end < COUNT(ends); end++)
      for (size_t i = 0; i < order_count(of); i++) between_case(of, ends[end] | order_flag(of, i), rows);
}

static void is_case(const type *of, uint32_t test, size_t rows) {
  begin_case("%s, test %#x, %zu rows", of->name, test, rows);
  trial t = predicate_trial(rows);
  series v = random_operand(of, rows);
  bsv_column values = operand(&v, &t);
  for (size_t i = 0; i < rows; i++) t.expected[i] = is_truth(of, v.values[i], test);
  CHECK_OK(bsv_is(&values, test, TAIL(t, 0)));
  check_trial(&t);
}

void sweep_is(size_t rows) {
  const uint32_t float_tests[] = {BSV_IS_NAN, BSV_IS_FINITE, BSV_IS_INFINITE};
  for (const type *of = TYPES; of < TYPES + TYPE_COUNT; of++) {
    is_case(of, BSV_IS_NULL, rows);
    for (size_t i = 0; of->family == BOOLEAN && i < 6; i++) is_case(of, i % 2 ? BSV_IS_TRUE : BSV_IS_FALSE, rows);
    for (size_t i = 0; of->family == FLOATING && i < COUNT(float_tests); i++) is_case(of, float_tests[i], rows);
  }
}

static void in_case(const type *of, size_t count, uint32_t order, size_t rows) {
  begin_case("%s, %zu members, order %#x, %zu rows", of->name, count, order, rows);
  trial t = predicate_trial(rows);
  series v = random_operand(of, rows), m = random_series(of, count);
  /* Close members, with or without gaps, suit a bitmap or a range. */
  if ((of->family == SIGNED || of->family == UNSIGNED) && percent(50)) {
    uint64_t first = random_value(of).low, stride = 1 + below(3);
    for (size_t i = 0; i < count; i++) m.values[i] = integer(of, first + i * stride);
    for (size_t i = 0; !v.constant && i < rows; i += 2)
      v.values[i] = integer(of, first + below(count * stride + 4) - 2);
  } else {
    share_values(&v, &m);
  }
  bsv_column values = lay_out(&v, t.selected), members = lay_out(&m, NULL);
  bsv_set *set;
  for (size_t i = 0; i < rows; i++) t.expected[i] = in_truth(v.values[i], &m, order);
  CHECK_OK(bsv_set_new(&members, order, &set, &error));
  CHECK_OK(bsv_in(&values, set, TAIL(t, 0)));
  bsv_set_free(set);
  check_trial(&t);
}

void sweep_in(size_t rows) {
  static const size_t few[] = {0, 1, 2, 3, 4, 8}, many[] = {9, 17, 33, 100};
  for (const type *of = TYPES; of < TYPES + TYPE_COUNT; of++)
    for (size_t i = 0; i < order_count(of); i++) {
      in_case(of, PICK(few), order_flag(of, i), rows);
      in_case(of, PICK(many), order_flag(of, i), rows);
    }
}

/* An `op` of 0 stands for bsv_not. */
static void logic_case(uint32_t op, size_t rows) {
  begin_case("op %#x, %zu rows", op, rows);
  const type *boolean = type_of(BSV_TYPE_BOOL);
  trial t = predicate_trial(rows);
  series a = random_operand(boolean, rows), b = random_operand(boolean, rows);
  bsv_column lhs = operand(&a, &t), rhs = operand(&b, &t);
  if (percent(25)) { /* an operand may be the output's own words */
    lhs = (bsv_column){.type = BSV_TYPE_BOOL, .length = rows, .values = t.out.values};
    for (size_t i = 0; i < rows; i++) a.values[i] = read_value(&lhs, i);
  }
  for (size_t i = 0; i < rows; i++) {
    truth left = truth_of(a.values[i]);
    t.expected[i] = op ? logic_truth(left, op, truth_of(b.values[i])) : not_truth(left);
  }
  if (op) CHECK_OK(bsv_logic(&lhs, op, &rhs, TAIL(t, 0)));
  else CHECK_OK(bsv_not(&lhs, TAIL(t, 0)));
  check_trial(&t);
}

void sweep_logic(size_t rows) {
  const uint32_t ops[] = {BSV_AND, BSV_OR, BSV_XOR, 0};
  for (size_t i = 0; i < 8 * COUNT(ops); i++) logic_case(ops[i % COUNT(ops)], rows);
}
