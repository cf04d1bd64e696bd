#include "trial.h"

#include <string.h>

#include "guard.h"

size_t mask_size(size_t rows) { return (rows + 63) / 64 * 8; }

trial selection_trial(size_t rows) {
  static const unsigned rates[] = {0, 2, 2, 50, 50, 97, 100};
  trial t = {.rows = rows, .selected = guarded(rows), .has_selection = percent(50)};
  unsigned rate = t.has_selection ? PICK(rates) : 100;
  bool patchy = t.has_selection && percent(30);
  for (size_t i = 0; i < rows; i++) {
    if (patchy && i % 64 == 0) rate = PICK(rates);
    t.selected[i] = percent(rate);
  }
  if (t.has_selection) t.selection = lay_out_mask(t.selected, rows);
  return t;
}

trial predicate_trial(size_t rows) {
  trial t = selection_trial(rows);
  if (percent(30)) t.flags |= BSV_NEGATE;
  if (percent(20)) t.flags |= BSV_KEEP_UNSELECTED;
  t.out.capacity = rows;
  t.out.values = guarded(mask_size(rows));
  if (percent(60)) {
    t.out.validity = guarded(mask_size(rows));
    t.old_validity = guarded_copy(t.out.validity, mask_size(rows));
  } else if (t.has_selection && percent(50)) { /* in place, as a chain of conjuncts runs */
    for (size_t i = 0; i < rows; i++) put_bit(t.out.values, i, t.selected[i]);
    t.selection = (bsv_mask){t.out.values, 0};
  }
  t.old_values = guarded_copy(t.out.values, mask_size(rows));
  t.expected = guarded(rows);
  return t;
}

void check_trial(const trial *t) {
  for (size_t i = 0; i < 8 * mask_size(t->rows); i++) {
    bool is_true = false, is_valid = false;
    if (i < t->rows && t->selected[i]) {
      is_true = t->expected[i] == (t->flags & BSV_NEGATE ? NO : YES);
      is_valid = t->expected[i] != UNKNOWN;
    } else if (t->flags & BSV_KEEP_UNSELECTED) {
      is_true = get_bit(t->old_values, i);
      is_valid = t->out.validity && get_bit(t->old_validity, i);
    }
    CHECKF(get_bit(t->out.values, i) == is_true, "value bit %zu should be %d (flags %#x)", i, is_true, t->flags);
    CHECKF(!t->out.validity || get_bit(t->out.validity, i) == is_valid, "validity bit %zu should be %d (flags %#x)", i,
           is_valid, t->flags);
  }
}

series random_operand(const type *t, size_t rows) {
  return percent(25) ? random_constant(t, rows) : random_series(t, rows);
}
