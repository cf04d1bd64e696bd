#define _DEFAULT_SOURCE /* MAP_ANONYMOUS */
#include "guard.h"

#include <stdlib.h>
#include <string.h>

#include "check.h"

/* Slots are mapped once and reused, since system calls would dominate under emulation. A guard covers any page size. */
enum { SLOTS = 1024, SLOT_SIZE = 1 << 20, GUARD_SIZE = 1 << 16 };

#ifdef _WIN32
#include <windows.h>

static uint8_t *map_slot(void) {
  uint8_t *region = VirtualAlloc(NULL, SLOT_SIZE + 2 * GUARD_SIZE, MEM_RESERVE, PAGE_NOACCESS);
  CHECK(region && VirtualAlloc(region + GUARD_SIZE, SLOT_SIZE, MEM_COMMIT, PAGE_READWRITE));
  return region + GUARD_SIZE;
}
#else
#include <sys/mman.h>

static uint8_t *map_slot(void) {
  uint8_t *region = mmap(NULL, SLOT_SIZE + 2 * GUARD_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(region != MAP_FAILED && mprotect(region + GUARD_SIZE, SLOT_SIZE, PROT_READ | PROT_WRITE) == 0);
  return region + GUARD_SIZE;
}
#endif

static uint8_t *slots[SLOTS];
static size_t used;
static bool on_heap;

void guard_by_heap(void) { on_heap = true; }

static uint8_t *place(size_t size) {
  size_t side = below(5), skew = 1 + below(15);
  if (!size) return NULL;
  CHECK(used < SLOTS && size + skew <= SLOT_SIZE);
  uint8_t **slot = &slots[used++];
  if (!*slot) *slot = on_heap ? malloc(size) : map_slot();
  CHECK(*slot);
  if (on_heap || side < 1) return *slot;
  return side < 2 ? *slot + skew : *slot + SLOT_SIZE - size;
}

void *guarded(size_t size) {
  uint8_t *bytes = place(size);
  for (size_t at = 0; at < size; at += 8) {
    uint64_t noise = random_bits();
    memcpy(bytes + at, &noise, size - at < 8 ? size - at : 8);
  }
  return bytes;
}

void *guarded_copy(const void *bytes, size_t size) {
  uint8_t *copy = place(size);
  return copy ? memcpy(copy, bytes, size) : NULL;
}

void free_guarded(void) {
  for (size_t i = 0; on_heap && i < used; i++) {
    free(slots[i]);
    slots[i] = NULL;
  }
  used = 0;
}
