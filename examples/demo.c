/* usage: demo FILE NEEDLE [MIN_LENGTH]
          demo FILE --regex REGEX [MIN_LENGTH]
   Loads a file's lines as a column and runs: WHERE length(line) >= MIN_LENGTH AND contains(line, NEEDLE), or the same
   with a regular expression in RE2's dialect. */
#include <bitsieve.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SHOWN_LINES = 5, SHOWN_BYTES = 110 };

typedef struct query {
  const char *needle;
  size_t needle_size;
  bool is_regex;
  int32_t min_length;
  bsv_filter *filter;
  char *text; /* the file, as it was read: the lines are spans of it */
  size_t size, rows;
  int32_t *starts, *lengths;
  uint8_t *kept;
} query;

static void die(const char *what, const char *why) {
  fprintf(stderr, "demo: %s: %s\n", what, why);
  exit(EXIT_FAILURE);
}

static void *resize(void *memory, size_t size) {
  if (!(memory = realloc(memory, size + 1))) die("loading", "out of memory");
  return memory;
}

static void load(query *q, const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file) die(path, strerror(errno));
  for (size_t capacity = 1 << 16; !feof(file); capacity *= 2) {
    q->text = resize(q->text, capacity);
    q->size += fread(q->text + q->size, 1, capacity - q->size, file);
    if (ferror(file)) die(path, strerror(errno));
    if (q->size > INT32_MAX) die(path, "this demo takes files under 2 GiB");
  }
  fclose(file);
  if (q->size && q->text[q->size - 1] != '\n') q->text[q->size++] = '\n';

  for (size_t i = 0; i < q->size; i++) q->rows += q->text[i] == '\n';
  q->starts = resize(NULL, q->rows * sizeof *q->starts);
  q->lengths = resize(NULL, q->rows * sizeof *q->lengths);
  q->kept = resize(NULL, (q->rows + 63) / 64 * 8);
  const char *line = q->text;
  for (size_t row = 0; row < q->rows; row++) {
    const char *end = memchr(line, '\n', (size_t)(q->text + q->size - line));
    q->starts[row] = (int32_t)(line - q->text);
    q->lengths[row] = (int32_t)(end - line) - (end > line && end[-1] == '\r');
    line = end + 1;
  }
}

/* Once a query. Column 0 is the lines, and column 1 their lengths. */
static void compile(query *q) {
  bsv_error error;
  bsv_pattern *pattern;
  uint32_t kind = q->is_regex ? BSV_PATTERN_REGEX_RE2 : BSV_PATTERN_CONTAINS;
  if (bsv_pattern_new(kind, q->needle, q->needle_size, 0, 0, &pattern, &error))
    die(q->is_regex ? "REGEX" : "NEEDLE", error.message);
  bsv_builder *b = bsv_builder_new();
  bsv_node terms[] = {
      bsv_node_match(b, bsv_node_column(b, 0, BSV_TYPE_BYTES), pattern, 0),
      bsv_node_compare(b, bsv_node_column(b, 1, BSV_TYPE_I32), BSV_GE, bsv_node_int(b, BSV_TYPE_I32, q->min_length), 0),
  };
  if (bsv_filter_new(b, bsv_node_and(b, terms, 2), &q->filter, &error)) die("compiling", error.message);
  bsv_builder_free(b);
  bsv_pattern_free(pattern);
}

/* Once a batch. */
static size_t with_bitsieve(const query *q) {
  const bsv_column columns[] = {
      {.type = BSV_TYPE_BYTES,
       .layout = BSV_LAYOUT_SPANS32,
       .length = q->rows,
       .values = q->starts,
       .sizes = q->lengths,
       .data = q->text,
       .data_size = q->size},
      {.type = BSV_TYPE_I32, .length = q->rows, .values = q->lengths},
  };
  const bsv_output out = {.values = q->kept, .capacity = q->rows};
  bsv_error error;
  size_t count = 0;
  if (bsv_filter_run(q->filter, columns, 2, q->rows, 0, NULL, &out, &error) ||
      bsv_mask_count(&(bsv_mask){q->kept, 0}, q->rows, &count, &error))
    die("filtering", error.message);
  return count;
}

static bool contains(const char *line, size_t length, const char *needle, size_t size) {
  if (!size || size > length) return !size;
  for (const char *end = line + length - size + 1; (line = memchr(line, needle[0], (size_t)(end - line))); line++)
    if (!memcmp(line, needle, size)) return true;
  return false;
}

static size_t with_plain_loop(const query *q) {
  size_t count = 0;
  for (size_t row = 0; row < q->rows; row++)
    count += q->lengths[row] >= q->min_length &&
             contains(q->text + q->starts[row], (size_t)q->lengths[row], q->needle, q->needle_size);
  return count;
}

/* The mean of as many runs as fill a tenth of a second. `run` is volatile so that the compiler can't merge them. */
static double microseconds(size_t (*volatile run)(const query *), const query *q, size_t expected) {
  for (long runs = 1;; runs *= 2) {
    clock_t start = clock();
    for (long i = 0; i < runs; i++)
      if (run(q) != expected) die("checking", "the plain loop and bitsieve disagree");
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    if (seconds >= 0.1) return seconds * 1e6 / (double)runs;
  }
}

int main(int argc, char **argv) {
  bool is_regex = argc > 3 && !strcmp(argv[2], "--regex");
  int needle = is_regex ? 3 : 2;
  if (argc <= needle || argc > needle + 2) die("usage", "demo FILE (NEEDLE | --regex REGEX) [MIN_LENGTH]");
  const char *length = argv[needle + 1];
  char *end = NULL;
  long long min_length = length ? strtoll(length, &end, 10) : 1;
  if (end && (*end || end == length || min_length < 0 || min_length > INT32_MAX))
    die("MIN_LENGTH", "must be a whole number from 0 to 2147483647");

  query q = {.needle = argv[needle],
             .needle_size = strlen(argv[needle]),
             .is_regex = is_regex,
             .min_length = (int32_t)min_length};
  load(&q, argv[1]);
  compile(&q);
  size_t count = with_bitsieve(&q);

  for (size_t row = 0, shown = 0; row < q.rows && shown < SHOWN_LINES; row++) {
    if (!(q.kept[row / 8] >> row % 8 & 1)) continue;
    bool cut = q.lengths[row] > SHOWN_BYTES;
    printf("%7zu: %.*s%s\n", row + 1, cut ? SHOWN_BYTES : (int)q.lengths[row], q.text + q.starts[row],
           cut ? "..." : "");
    shown++;
  }
  printf("%zu of %zu lines %s \"%s\" and have a length of at least %lld\n", count, q.rows,
         is_regex ? "match" : "contain", q.needle, min_length);
  double ours = microseconds(with_bitsieve, &q, count);
  if (is_regex) {
    printf("bitsieve on %s: %.1f us (%.1f GB/s)\n", bsv_backend(), ours, (double)q.size / ours / 1e3);
  } else {
    double plain = microseconds(with_plain_loop, &q, count);
    printf("bitsieve on %s: %.1f us; a plain loop of memchr and memcmp: %.1f us (%.1fx)\n", bsv_backend(), ours, plain,
           plain / ours);
  }

  bsv_filter_free(q.filter);
  free(q.text);
  free(q.starts);
  free(q.lengths);
  free(q.kept);
  return EXIT_SUCCESS;
}
