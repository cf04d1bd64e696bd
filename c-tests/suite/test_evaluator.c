/* What an evaluator adds to a filter. test_filter.c checks its rows on random trees. */
#include "answers.h"
#include "guard.h"
#include "refusal.h"
#include "tests.h"

enum { ROWS = 4 };

static const int32_t keys[ROWS] = {1, 2, 3, 4};
static const uint8_t codes[ROWS] = {0, 1, 1, 0};
static const bsv_column key_column = {.type = BSV_TYPE_I32, .length = ROWS, .values = keys};

/* Column 0 > `least` AND column 1 = 'ab'. The evaluator outlives its filter. */
static bsv_evaluator *new_evaluator(int least) {
  bsv_builder *b = bsv_builder_new();
  const bsv_node terms[] = {
      bsv_node_compare(b, bsv_node_column(b, 0, BSV_TYPE_I32), BSV_GT, bsv_node_int(b, BSV_TYPE_I32, least), 0),
      bsv_node_compare(b, bsv_node_column(b, 1, BSV_TYPE_BYTES), BSV_EQ, bsv_node_string(b, "ab", 2), 0)};
  bsv_filter *filter;
  bsv_evaluator *evaluator;
  CHECK_OK(bsv_filter_new(b, bsv_node_and(b, terms, 2), &filter, &error));
  REFUSED(BSV_ERROR_ARGUMENT, NO_ROW, "filter NULL", bsv_evaluator_new(NULL, &evaluator, &error));
  REFUSED(BSV_ERROR_ARGUMENT, NO_ROW, "out NULL", bsv_evaluator_new(filter, NULL, &error));
  CHECK_OK(bsv_evaluator_new(filter, &evaluator, &error));
  bsv_filter_free(filter);
  bsv_builder_free(b);
  return evaluator;
}

/* `entries` is two strings of two bytes. They get a new address each time. */
static bool run_answers(bsv_evaluator *evaluator, const char *entries, uint64_t id, const char *expected) {
  const bsv_column dictionary = {.type = BSV_TYPE_BYTES, .width = 2, .length = 2, .values = guarded_copy(entries, 4)};
  const bsv_column batch[] = {key_column,
                              {.type = BSV_TYPE_U8, .length = ROWS, .values = codes, .dictionary = &dictionary}};
  const uint64_t ids[] = {0, id};
  CHECK_OK(bsv_evaluator_run(evaluator, batch, ids, 2, ROWS, 0, NULL, &ANSWERS, &error));
  return answers_are(expected);
}

static void dictionary_ids(void) {
  begin_case("dictionary ids");
  bsv_evaluator *evaluator = new_evaluator(1);
  CHECK(run_answers(evaluator, "abcd", 7, "FFFT") && run_answers(evaluator, "abcd", 7, "FFFT"));
  CHECK(run_answers(evaluator, "cdab", 8, "FTTF") && run_answers(evaluator, "abcd", 7, "FFFT"));
  CHECK(run_answers(evaluator, "cdab", 0, "FTTF") && run_answers(evaluator, "abab", 0, "FTTT"));

  const size_t size = bsv_evaluator_explain(evaluator, NULL, 0);
  char *text = guarded(size + 1);
  CHECK(bsv_evaluator_explain(evaluator, text, size + 1) == size && strlen(text) == size && strstr(text, "column 1"));
  CHECK(bsv_evaluator_explain(evaluator, text, 5) == size && strlen(text) == 4);
  bsv_evaluator_free(evaluator);
  bsv_evaluator_free(NULL);
}

typedef struct source {
  bsv_piece text; /* the only piece of column 1 */
  bsv_status text_status;
  int text_requests;
} source;

static bsv_status fetch(void *context, size_t column, size_t row, bsv_piece *piece) {
  source *s = context;
  CHECK(row < ROWS);
  *piece = column ? s->text : (bsv_piece){.column = key_column};
  s->text_requests += column == 1;
  return column ? s->text_status : BSV_OK;
}

static bsv_status run_scan(bsv_evaluator *evaluator, source *s) {
  return bsv_evaluator_scan(evaluator, fetch, s, ROWS, 0, NULL, &ANSWERS, &error);
}

static void scans(void) {
  begin_case("scans");
  const source good = {.text.column = {.type = BSV_TYPE_BYTES, .width = 2, .length = ROWS, .values = "ababcdab"}};
  source s = good;
  bsv_evaluator *evaluator = new_evaluator(ROWS);
  CHECK_OK(run_scan(evaluator, &s));
  CHECK(answers_are("FFFF") && s.text_requests == 0);
  bsv_evaluator_free(evaluator);

  evaluator = new_evaluator(1);
  s.text_status = BSV_ERROR_LIMIT;
  CHECK(run_scan(evaluator, &s) == BSV_ERROR_LIMIT && strstr(error.message, "fetch"));
  s = good;
  s.text.first_row = ROWS;
  CHECK(run_scan(evaluator, &s) == BSV_ERROR_ARGUMENT && strstr(error.message, "piece"));
  s.text = (bsv_piece){.column = key_column};
  CHECK(run_scan(evaluator, &s) == BSV_ERROR_TYPE && strstr(error.message, "column 1"));
  REFUSED(BSV_ERROR_ARGUMENT, NO_ROW, "fetch NULL",
          bsv_evaluator_scan(evaluator, NULL, &s, ROWS, 0, NULL, &ANSWERS, &error));
  REFUSED(BSV_ERROR_ARGUMENT, NO_ROW, "evaluator NULL", run_scan(NULL, &s));

  s = good;
  CHECK_OK(run_scan(evaluator, &s));
  CHECK(answers_are("FTFT") && s.text_requests == 1);
  bsv_evaluator_free(evaluator);
}

void test_evaluator(void) {
  dictionary_ids();
  scans();
}
