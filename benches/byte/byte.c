// Times bsv_contains_byte_inline beside a word loop that is inlined too, at each length.
//
// No row holds the byte, or half do, at a random place. Each figure is the quickest of several
// alternating runs over the same rows.

#define _POSIX_C_SOURCE 200809L

#include <bitsieve.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_ROWS = 16384, MOST_BYTES = 512 << 10, RUNS = 100, WANTED = '@' };

static uint8_t text[MOST_BYTES];
static uint32_t offsets[MOST_ROWS + 1];

// The search that an engine would write for itself: eight bytes at a time, and then one.
static inline bool word_loop(const void *bytes, size_t size, uint8_t byte) {
  const uint8_t *row = bytes;
  const uint64_t ones = UINT64_MAX / 255;
  size_t at = 0;
  for (; at + 8 <= size; at += 8) {
    uint64_t word;
    memcpy(&word, row + at, 8);
    word ^= ones * byte;
    if ((word - ones) & ~word & ones << 7) return true;
  }
  for (; at < size; at++) {
    if (row[at] == byte) return true;
  }
  return false;
}

typedef size_t (*Counter)(size_t rows, uint8_t byte);

#define DEFINE_COUNTER(name, contains)                                              \
  static size_t name(size_t rows, uint8_t byte) {                                   \
    size_t hits = 0;                                                                \
    for (size_t row = 0; row < rows; row++) {                                       \
      hits += contains(text + offsets[row], offsets[row + 1] - offsets[row], byte); \
    }                                                                               \
    return hits;                                                                    \
  }

DEFINE_COUNTER(count_inline, bsv_contains_byte_inline)
DEFINE_COUNTER(count_by_words, word_loop)

// Volatile, so that the compiler can't specialise a counter for its arguments.
static Counter volatile counters[2] = {count_inline, count_by_words};

static double now_in_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

// Fills the text with rows of `size` bytes, and gives how many.
static size_t fill(size_t size, bool with_hits) {
  size_t rows = size * MOST_ROWS <= MOST_BYTES ? MOST_ROWS : MOST_BYTES / size;
  for (size_t at = 0; at < rows * size; at++) text[at] = (uint8_t)('a' + rand() % 26);
  for (size_t row = 0; row < rows; row++) {
    offsets[row + 1] = (uint32_t)((row + 1) * size);
    if (with_hits && rand() % 2) text[row * size + (size_t)rand() % size] = WANTED;
  }
  return rows;
}

// Prints both times and their ratio, and gives the ratio.
static double race(size_t size, bool with_hits) {
  size_t rows = fill(size, with_hits);
  size_t hits[2];
  double quickest[2] = {1e18, 1e18};
  for (int run = 0; run < 2 * RUNS; run++) {
    int side = run % 2;
    double start = now_in_ns();
    hits[side] = counters[side](rows, WANTED);
    double each = (now_in_ns() - start) / (double)rows;
    if (each < quickest[side]) quickest[side] = each;
  }
  if (hits[0] != hits[1]) {
    fprintf(stderr, "the searches disagree on rows of %zu bytes\n", size);
    exit(1);
  }
  double speedup = quickest[1] / quickest[0];
  printf(" %.1f | %.1f | %.2f |", quickest[0], quickest[1], speedup);
  return speedup;
}

int main(void) {
  double worst = 1e18;
  puts(
      "| bytes | absent: inline, ns | word loop, ns | speed-up "
      "| in half: inline, ns | word loop, ns | speed-up |");
  puts("| --- | --- | --- | --- | --- | --- | --- |");
  for (size_t size = 1; size <= 4096; size = size < 80 ? size + 1 : size == 80 ? 128 : 2 * size) {
    printf("| %zu |", size);
    for (int with_hits = 0; with_hits < 2; with_hits++) {
      double speedup = race(size, with_hits);
      if (speedup < worst) worst = speedup;
    }
    puts("");
  }
  printf("\nThe least speed-up is %.2f.\n", worst);
  return 0;
}
