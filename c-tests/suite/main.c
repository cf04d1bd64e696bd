/* usage: suite [--short] [--heap] [--small-stack] [TEST...]
   Runs the named tests, or all, on every back end of this CPU, or only on the one that BSV_BACKEND names. If that
   is empty, the library chooses, and on some CPUs it mixes two. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "guard.h"
#include "stack.h"
#include "tests.h"
#include "value.h"

typedef struct test {
  const char *name;
  void (*sweep)(size_t rows);
  void (*once)(void);
} test;

/* CMakeLists.txt makes a ctest of each line of this table. */
static const test TESTS[] = {
    {"compare", .sweep = sweep_compare},
    {"between", .sweep = sweep_between},
    {"is", .sweep = sweep_is},
    {"in", .sweep = sweep_in},
    {"logic", .sweep = sweep_logic},
    {"arithmetic", .sweep = sweep_arithmetic},
    {"contains", .sweep = sweep_contains},
    {"match", .sweep = sweep_match},
    {"masks", .sweep = sweep_masks},
    {"compact", .sweep = sweep_compact},
    {"filter", .sweep = sweep_filter},
    {"prune", .sweep = sweep_prune},
    {"evaluator", .once = test_evaluator},
    {"clauses", .once = test_clauses},
    {"arrow", .once = test_arrow},
    {"faults", .once = test_faults},
    {"bad_arguments", .once = test_bad_arguments},
    {"bad_data", .once = test_bad_data},
    {"library", .once = test_library},
};

static void report_crash(int number) {
  fprintf(stderr, "out of bounds on %s, in case %zu: %s\n", bsv_backend(), cases_begun(), current_case());
  signal(number, SIG_DFL);
  raise(number);
}

static const test *current;
static bool small_stack;

static void run_current(void) {
  const test *t = current;
  size_t before = cases_begun();
  seed(2026);
  make_text();
  if (t->once) t->once();
  for (size_t step = 0; t->sweep && step < sweep_count(); step++) t->sweep(sweep_rows(step));
  free_guarded();
  CHECK(cases_begun() > before);
  printf("%s on %s: %zu cases passed\n", t->name, bsv_backend(), cases_begun() - before);
}

static void run_once(const test *t) {
  current = t;
  if (small_stack) on_small_stack(run_current);
  else run_current();
}

static void run(const test *t) {
  if (getenv("BSV_BACKEND")) {
    run_once(t);
    return;
  }
  CHECK(bsv_backend_at(0));
  for (size_t i = 0; bsv_backend_at(i); i++) {
    CHECK_OK(bsv_use_backend(bsv_backend_at(i), &error));
    run_once(t);
  }
}

int main(int argc, char **argv) {
  int next = 1;
  bool on_heap = false;
  for (; next < argc && argv[next][0] == '-'; next++) {
    if (!strcmp(argv[next], "--short")) shorten_sweep();
    else if (!strcmp(argv[next], "--heap")) on_heap = true;
    else if (!strcmp(argv[next], "--small-stack")) small_stack = true;
    else CHECKF(false, "unknown option %s", argv[next]);
  }
  if (on_heap) guard_by_heap();
  else signal(SIGSEGV, report_crash);

  for (size_t i = 0; next == argc && i < COUNT(TESTS); i++) run(&TESTS[i]);
  for (; next < argc; next++) {
    size_t i = 0;
    while (i < COUNT(TESTS) && strcmp(TESTS[i].name, argv[next])) i++;
    CHECKF(i < COUNT(TESTS), "unknown test %s", argv[next]);
    run(&TESTS[i]);
  }
  return EXIT_SUCCESS;
}
