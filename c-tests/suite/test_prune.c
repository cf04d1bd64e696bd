/* Pruning of BETWEEN, on zones of a few random rows. It must never lie, and must decide what the bounds settle. */
#include "guard.h"
#include "refusal.h"
#include "tests.h"
#include "trial.h"

enum { ZONE_ROWS = 2 };

static bool is_less(const type *of, value a, value b) { return compare_truth(of, a, BSV_LT, b, 0) == YES; }

static bsv_filter *between_filter(const series *low, const series *high) {
  const bsv_column from = lay_out(low, NULL), to = lay_out(high, NULL);
  bsv_builder *b = bsv_builder_new();
  const bsv_node root = bsv_node_between(b, bsv_node_column(b, 0, low->type->id), bsv_node_literal(b, &from),
                                         bsv_node_literal(b, &to), 0);
  bsv_filter *filter;
  CHECK_OK(bsv_filter_new(b, root, &filter, &error));
  bsv_builder_free(b);
  return filter;
}

static void prune_case(const type *of, size_t zones) {
  begin_case("%s, %zu zones", of->name, zones);
  const type *count = type_of(BSV_TYPE_I64);
  const series rows = random_series(of, zones * ZONE_ROWS);
  const series low = constant_series(of, 0, random_value(of)), high = constant_series(of, 0, random_value(of));
  const series sizes = constant_series(count, zones, integer(count, ZONE_ROWS));
  series least = random_series(of, zones), most = random_series(of, zones), nulls = random_series(count, zones);
  for (size_t zone = 0; zone < zones; zone++) {
    value *minimum = &least.values[zone], *maximum = &most.values[zone];
    *minimum = *maximum = (value){.null = true};
    nulls.values[zone] = integer(count, 0);
    for (const value *v = rows.values + zone * ZONE_ROWS; v < rows.values + (zone + 1) * ZONE_ROWS; v++) {
      nulls.values[zone].low += v->null;
      if (!v->null && (minimum->null || is_less(of, *v, *minimum))) *minimum = *v;
      if (!v->null && (maximum->null || is_less(of, *maximum, *v))) *maximum = *v;
    }
  }

  const bsv_statistics statistics = {.minimum = lay_out_plain(&least, NULL),
                                     .maximum = lay_out_plain(&most, NULL),
                                     .rows = lay_out_plain(&sizes, NULL),
                                     .nulls = lay_out_plain(&nulls, NULL)};
  const bsv_output out = {guarded(mask_size(zones)), guarded(mask_size(zones)), zones};
  bsv_filter *filter = between_filter(&low, &high);
  CHECK_OK(bsv_filter_prune(filter, &statistics, 1, zones, 0, NULL, &out, &error));
  for (size_t zone = 0; zone < zones; zone++) {
    size_t passing = 0;
    for (size_t i = 0; i < ZONE_ROWS; i++)
      passing += between_truth(of, rows.values[zone * ZONE_ROWS + i], *low.values, *high.values, 0) == YES;
    const bool outside = is_less(of, most.values[zone], *low.values) || is_less(of, *high.values, least.values[zone]);
    if (get_bit(out.validity, zone))
      CHECKF(passing == (get_bit(out.values, zone) ? ZONE_ROWS : 0), "zone %zu is wrong", zone);
    else CHECKF(!outside && passing < ZONE_ROWS, "zone %zu should be decided", zone);
  }

  if (zones) {
    const bsv_statistics unknown = {0};
    CHECK_OK(bsv_filter_prune(filter, &unknown, 1, zones, 0, NULL, &out, &error));
    CHECK(is_less(of, *high.values, *low.values) || !get_bit(out.validity, 0));
    REFUSED(BSV_ERROR_ARGUMENT, NO_ROW, "",
            bsv_filter_prune(filter, &statistics, 1, zones, BSV_NEGATE, NULL, &out, &error));
    REFUSED(BSV_ERROR_ARGUMENT, NO_ROW, "validity",
            bsv_filter_prune(filter, &statistics, 1, zones, 0, NULL, &(bsv_output){out.values, NULL, zones}, &error));
  }
  bsv_filter_free(filter);
}

void sweep_prune(size_t zones) {
  for (const type *of = TYPES; of < TYPES + TYPE_COUNT; of++)
    if (of->family != FLOATING && of->family != BOOLEAN) prune_case(of, zones);
}
