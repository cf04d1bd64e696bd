/* Random trees. Each node is built together with its answer for every row. */
#include <string.h>

#include "guard.h"
#include "scan.h"
#include "tests.h"
#include "trial.h"

enum { NUMBERS, MORE_NUMBERS, FLOATS, STRINGS, BOOLEANS, COLUMNS };

typedef struct tree {
  bsv_builder *builder;
  series columns[COLUMNS];
  size_t rows;
  uint32_t order;
} tree;

typedef struct operand {
  bsv_node node;
  series values;
} operand;

typedef struct predicate {
  bsv_node node;
  uint8_t *truths;
} predicate;

static operand column(tree *t, size_t index) {
  return (operand){bsv_node_column(t->builder, index, t->columns[index].type->id), t->columns[index]};
}

/* Often one of the column's own values. */
static operand literal(tree *t, size_t index) {
  const series *s = &t->columns[index];
  value v = percent(70) ? s->values[below(t->rows)] : random_value(s->type);
  series constant = constant_series(s->type, t->rows, v);
  if (!v.null && s->type->family == STRING) return (operand){bsv_node_string(t->builder, v.bytes, v.size), constant};
  if (!v.null && s->type->family == SIGNED)
    return (operand){bsv_node_int(t->builder, s->type->id, (int64_t)v.low), constant};
  bsv_column described = lay_out(&constant, NULL);
  return (operand){bsv_node_literal(t->builder, &described), constant};
}

static operand random_operand_node(tree *t, size_t index) {
  const uint32_t ops[] = {BSV_ADD, BSV_SUBTRACT, BSV_MULTIPLY, BSV_DIVIDE, BSV_REMAINDER};
  if (index != NUMBERS || percent(70)) return column(t, index);
  operand a = column(t, NUMBERS), b = percent(50) ? column(t, MORE_NUMBERS) : literal(t, NUMBERS);
  uint32_t op = PICK(ops), flags = BSV_NULL_ON_ERROR | (percent(50) ? BSV_WRAP : 0);
  series results = random_series(a.values.type, t->rows);
  for (size_t i = 0; i < t->rows; i++)
    calculate(results.type, a.values.values[i], op, b.values.values[i], flags, &results.values[i]);
  return (operand){bsv_node_arithmetic(t->builder, a.node, op, b.node, flags), results};
}

static bsv_node compare_leaf(tree *t, size_t index, uint32_t flags, uint8_t *truths) {
  operand a = random_operand_node(t, index);
  operand b = index == NUMBERS && percent(30) ? column(t, MORE_NUMBERS) : literal(t, index);
  uint32_t op = PICK(COMPARISONS);
  for (size_t i = 0; i < t->rows; i++)
    truths[i] = compare_truth(a.values.type, a.values.values[i], op, b.values.values[i], t->order);
  return bsv_node_compare(t->builder, a.node, op, b.node, flags | t->order);
}

static bsv_node between_leaf(tree *t, size_t index, uint32_t flags, uint8_t *truths) {
  operand v = random_operand_node(t, index), low = literal(t, index), high = literal(t, index);
  flags |= t->order | (percent(50) ? BSV_LOW_EXCLUSIVE : 0);
  for (size_t i = 0; i < t->rows; i++)
    truths[i] = between_truth(v.values.type, v.values.values[i], low.values.values[i], high.values.values[i], flags);
  return bsv_node_between(t->builder, v.node, low.node, high.node, flags);
}

static bsv_node is_leaf(tree *t, size_t index, uint32_t flags, uint8_t *truths) {
  operand v = random_operand_node(t, index);
  uint32_t test = percent(50)         ? BSV_IS_NULL
                  : index == FLOATS   ? BSV_IS_NAN
                  : index == BOOLEANS ? BSV_IS_FALSE
                                      : BSV_IS_NULL;
  for (size_t i = 0; i < t->rows; i++) truths[i] = is_truth(v.values.type, v.values.values[i], test);
  return bsv_node_is(t->builder, v.node, test, flags);
}

/* The set and the pattern are freed at once: the builder holds its own share. */
static bsv_node in_leaf(tree *t, size_t index, uint32_t flags, uint8_t *truths) {
  operand v = random_operand_node(t, index);
  series m = random_series(v.values.type, below(12));
  share_values(&m, &v.values);
  for (size_t i = 0; i < t->rows; i++) truths[i] = in_truth(v.values.values[i], &m, t->order);
  bsv_column members = lay_out_plain(&m, NULL);
  bsv_set *set;
  CHECK_OK(bsv_set_new(&members, t->order, &set, &error));
  bsv_node node = bsv_node_in(t->builder, v.node, set, flags);
  bsv_set_free(set);
  return node;
}

static bsv_node match_leaf(tree *t, uint32_t flags, uint8_t *truths) {
  static const char *const texts[] = {"%ab%", "a%", "%b", "%a_b%a%", "_"};
  const char *text = PICK(texts);
  value like = {.bytes = (const uint8_t *)text, .size = strlen(text)};
  for (size_t i = 0; i < t->rows; i++)
    truths[i] = match_truth(t->columns[STRINGS].values[i], BSV_PATTERN_LIKE, like, 0, 0);
  bsv_pattern *pattern;
  CHECK_OK(bsv_pattern_new(BSV_PATTERN_LIKE, text, like.size, 0, 0, &pattern, &error));
  bsv_node node = bsv_node_match(t->builder, column(t, STRINGS).node, pattern, flags);
  bsv_pattern_free(pattern);
  return node;
}

static predicate random_leaf(tree *t) {
  static const size_t indices[] = {NUMBERS, NUMBERS, NUMBERS, FLOATS, FLOATS, STRINGS, BOOLEANS};
  predicate p = {0, guarded(t->rows)};
  size_t index = PICK(indices);
  uint32_t flags = percent(20) ? BSV_NEGATE : 0;
  switch (below(8)) {
    case 0: p.node = between_leaf(t, index, flags, p.truths); break;
    case 1: p.node = is_leaf(t, index, flags, p.truths); break;
    case 2: p.node = in_leaf(t, index, flags, p.truths); break;
    case 3: p.node = match_leaf(t, flags, p.truths); break;
    default: p.node = compare_leaf(t, index, flags, p.truths);
  }
  for (size_t i = 0; flags && i < t->rows; i++) p.truths[i] = not_truth(p.truths[i]);
  return p;
}

static predicate random_predicate(tree *t, int depth) {
  if (!depth || percent(15)) return random_leaf(t);
  uint32_t op = percent(50) ? BSV_AND : BSV_OR;
  predicate p = {0, guarded(t->rows)};
  bsv_node terms[4];
  size_t count = percent(5) ? 0 : 1 + below(3);
  for (size_t i = 0; i < t->rows; i++) p.truths[i] = op == BSV_AND ? YES : NO;
  for (size_t k = 0; k < count; k++) {
    predicate term = random_predicate(t, depth - 1);
    terms[k] = term.node;
    for (size_t i = 0; i < t->rows; i++) p.truths[i] = logic_truth(p.truths[i], op, term.truths[i]);
  }
  if (percent(15)) {
    terms[count++] = column(t, BOOLEANS).node;
    for (size_t i = 0; i < t->rows; i++)
      p.truths[i] = logic_truth(p.truths[i], op, truth_of(t->columns[BOOLEANS].values[i]));
  }
  p.node = (op == BSV_AND ? bsv_node_and : bsv_node_or)(t->builder, terms, count);
  if (percent(75)) return p;
  for (size_t i = 0; i < t->rows; i++) p.truths[i] = not_truth(p.truths[i]);
  p.node = bsv_node_not(t->builder, p.node);
  return p;
}

/* An evaluator gives the filter's rows, whatever it has learnt from the batches before. */
static void check_evaluator(const bsv_filter *filter, const tree *built, uint8_t *expected) {
  const uint64_t ids[COLUMNS] = {1, 2, 3, 4, 5};
  bsv_column columns[COLUMNS];
  bsv_evaluator *evaluator;
  for (size_t i = 0; i < COLUMNS; i++) columns[i] = lay_out(&built->columns[i], NULL);
  CHECK_OK(bsv_evaluator_new(filter, &evaluator, &error));
  for (int round = 0; round < 3; round++) {
    trial t = predicate_trial(built->rows);
    scan pieces = {.columns = built->columns};
    t.expected = expected;
    if (round < 2) CHECK_OK(bsv_evaluator_run(evaluator, columns, ids, COLUMNS, t.rows, TAIL(t, 0)));
    else CHECK_OK(bsv_evaluator_scan(evaluator, fetch_piece, &pieces, t.rows, TAIL(t, 0)));
    check_trial(&t);
  }
  bsv_evaluator_free(evaluator);
}

static void filter_case(size_t rows) {
  const uint32_t integers[] = {BSV_TYPE_I8, BSV_TYPE_I32, BSV_TYPE_I64, BSV_TYPE_U16, BSV_TYPE_U64};
  const uint32_t number = PICK(integers);
  const uint32_t types[COLUMNS] = {number, number, percent(50) ? BSV_TYPE_F32 : BSV_TYPE_F64, BSV_TYPE_BYTES,
                                   BSV_TYPE_BOOL};
  begin_case("%zu rows", rows);
  trial t = predicate_trial(rows);
  tree built = {.builder = bsv_builder_new(), .rows = rows, .order = PICK(FLOAT_ORDERS)};
  bsv_column columns[COLUMNS];
  for (size_t i = 0; i < COLUMNS; i++) {
    built.columns[i] = percent(10) ? random_constant(type_of(types[i]), rows) : random_series(type_of(types[i]), rows);
    columns[i] = lay_out(&built.columns[i], t.selected);
  }
  predicate root = random_predicate(&built, 3);
  t.expected = root.truths;

  bsv_filter *filter;
  CHECK_OK(bsv_filter_new(built.builder, root.node, &filter, &error));
  bsv_builder_free(built.builder);
  CHECK_OK(bsv_filter_run(filter, columns, COLUMNS, rows, TAIL(t, 0)));
  check_trial(&t);
  check_evaluator(filter, &built, root.truths);

  size_t size = bsv_filter_explain(filter, NULL, 0), capacity = 1 + below(size + 1);
  char *plan = guarded(capacity);
  CHECK(size > 0 && bsv_filter_explain(filter, plan, capacity) == size && strlen(plan) == capacity - 1);
  bsv_filter_free(filter);
}

void sweep_filter(size_t rows) {
  for (int i = 0; i < 20; i++) filter_case(rows);
}
