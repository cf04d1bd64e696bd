/* Makes one call between trace_begin and trace_end.
 *
 *   driver ROWS bitsieve|baseline u8|i64|u64|f64 pair|constant
 *   driver ROWS like|ilike PATTERN
 *   driver ROWS codes BITS
 *
 * On x86-64 it steps through the call itself and prints each address. Elsewhere qemu logs them. */
#define _GNU_SOURCE
#include <bitsieve.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { MOST_ROWS = 8192, ROW_BYTES = 48 };

typedef void baseline(const void *lhs, const void *rhs, bool pair, uint64_t *words, size_t count);
baseline shift_and_or_u8, shift_and_or_i64, shift_and_or_u64, shift_and_or_f64;

static uint64_t words[MOST_ROWS / 64];
static const bsv_output out = {words, NULL, MOST_ROWS};
static bsv_error error;

#ifdef __x86_64__
enum { TRAP_FLAG = 0x100, MOST_STEPS = 1 << 22 };
static greg_t steps[MOST_STEPS];
static volatile size_t step_count;
static volatile sig_atomic_t tracing;

static void on_step(int signal, siginfo_t *info, void *context) {
  (void)signal, (void)info;
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  if (step_count == MOST_STEPS) abort();
  steps[step_count++] = registers[REG_RIP];
  registers[REG_EFL] = tracing ? registers[REG_EFL] | TRAP_FLAG : registers[REG_EFL] & ~TRAP_FLAG;
}

static void set_tracing(bool on) {
  tracing = on;
  if (on) {
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    raise(SIGTRAP);
  } else {
    for (size_t step = 0; step < step_count; step++) printf("[0/%llx/\n", steps[step]);
  }
}
#else
static void set_tracing(bool on) { (void)on; }
#endif

__attribute__((noipa)) static void trace_begin(void) {}
__attribute__((noipa)) static void trace_end(void) {}

#define TRACE(call) (set_tracing(true), trace_begin(), call, trace_end(), set_tracing(false))

static void compare(size_t rows, bool ours, const char *name, bool pair) {
  static const struct {
    const char *name;
    uint32_t type;
    baseline *loop;
  } types[] = {{"u8", BSV_TYPE_U8, shift_and_or_u8},
               {"i64", BSV_TYPE_I64, shift_and_or_i64},
               {"u64", BSV_TYPE_U64, shift_and_or_u64},
               {"f64", BSV_TYPE_F64, shift_and_or_f64}};
  /* The loops don't branch on the values, but a constant at the end of its range would need no loop. */
  static _Alignas(64) double left[MOST_ROWS], right[MOST_ROWS];
  memset(right, 0x42, sizeof right);
  for (size_t index = 0; index < sizeof types / sizeof *types; index++) {
    if (strcmp(name, types[index].name) != 0) continue;
    bsv_column lhs = {.type = types[index].type, .length = rows, .values = left}, rhs = lhs;
    rhs.values = right;
    rhs.layout = pair ? BSV_LAYOUT_FLAT : BSV_LAYOUT_CONSTANT;
    if (ours) {
      TRACE(bsv_compare(&lhs, BSV_GE, &rhs, BSV_FLOAT_TOTAL, NULL, &out, &error));
    } else {
      TRACE(types[index].loop(left, right, pair, words, rows / 64));
    }
  }
}

static uint32_t next_random(void) {
  static uint32_t state = 1;
  state = state * 1664525 + 1013904223;
  return state >> 16;
}

/* Rows of random lower-case letters. */
static void match(size_t rows, uint32_t flags, const char *text) {
  static _Alignas(64) char bytes[MOST_ROWS * ROW_BYTES];
  static int32_t offsets[MOST_ROWS + 1];
  for (size_t at = 0; at < rows * ROW_BYTES; at++) bytes[at] = (char)('a' + next_random() % 26);
  for (size_t row = 0; row <= rows; row++) offsets[row] = (int32_t)(row * ROW_BYTES);
  bsv_column strings = {.type = BSV_TYPE_BYTES, .layout = BSV_LAYOUT_OFFSETS32, .length = rows};
  strings.values = offsets;
  strings.data = bytes;
  strings.data_size = rows * ROW_BYTES;
  bsv_pattern *pattern;
  if (bsv_pattern_new(BSV_PATTERN_LIKE, text, strlen(text), 0, flags, &pattern, &error) != BSV_OK) return;
  TRACE(bsv_match(&strings, pattern, 0, NULL, &out, &error));
  bsv_pattern_free(pattern);
}

/* A Parquet page of random codes in bit-packed runs of 504, as writers make them. The dictionary has an entry for every
 * code, and an evaluator has tested them all before the trace. */
static void look_up_codes(size_t rows, uint32_t width) {
  enum { MOST_BITS = 17, RUN_GROUPS = 63, RUNS = MOST_ROWS / (8 * RUN_GROUPS) + 1 };
  static uint8_t page[RUNS * (1 + RUN_GROUPS * MOST_BITS)];
  static int32_t entries[1 << MOST_BITS];
  if (width > MOST_BITS) abort();
  const size_t run_size = 1 + RUN_GROUPS * width;
  for (size_t at = 0; at < RUNS * run_size; at++) page[at] = at % run_size ? next_random() : 2 * RUN_GROUPS + 1;
  bsv_column dictionary = {.type = BSV_TYPE_I32, .length = (size_t)1 << width, .values = entries};
  bsv_column codes = {.type = BSV_TYPE_U32, .layout = BSV_LAYOUT_PARQUET_RLE, .width = width, .length = MOST_ROWS};
  codes.data = page;
  codes.data_size = RUNS * run_size;
  codes.dictionary = &dictionary;

  bsv_builder *b = bsv_builder_new();
  bsv_node test = bsv_node_compare(b, bsv_node_column(b, 0, BSV_TYPE_I32), BSV_EQ, bsv_node_int(b, BSV_TYPE_I32, 0), 0);
  bsv_filter *filter = NULL;
  bsv_evaluator *evaluator = NULL;
  const uint64_t id = 1;
  if (bsv_filter_new(b, test, &filter, &error) == BSV_OK && bsv_evaluator_new(filter, &evaluator, &error) == BSV_OK &&
      bsv_evaluator_run(evaluator, &codes, &id, 1, MOST_ROWS, 0, NULL, &out, &error) == BSV_OK) {
    codes.length = rows;
    TRACE(bsv_evaluator_run(evaluator, &codes, &id, 1, rows, 0, NULL, &out, &error));
  }
  bsv_evaluator_free(evaluator);
  bsv_filter_free(filter);
  bsv_builder_free(b);
}

int main(int count, char **arguments) {
  size_t rows = count > 3 ? strtoul(arguments[1], NULL, 10) : 0;
  if (rows == 0 || rows > MOST_ROWS) {
    fprintf(stderr, "usage: see the top of driver.c; at most %d rows\n", MOST_ROWS);
    return 2;
  }
  bsv_backend(); /* Chooses the back end before the trace. */
  if (count == 5) {
    compare(rows, strcmp(arguments[2], "bitsieve") == 0, arguments[3], strcmp(arguments[4], "pair") == 0);
  } else if (strcmp(arguments[2], "codes") == 0) {
    look_up_codes(rows, strtoul(arguments[3], NULL, 10));
  } else {
    match(rows, strcmp(arguments[2], "ilike") == 0 ? BSV_CASE_ASCII : 0, arguments[3]);
  }
  if (error.status != BSV_OK) fprintf(stderr, "%s\n", error.message);
  return error.status;
}
