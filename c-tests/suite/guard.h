/* Buffers that catch a read or write one byte out of bounds. They last until the next case begins. */
#ifndef GUARD_H
#define GUARD_H

#include <stddef.h>

/* Random bytes that, by chance, end at a guard page, start at one, or are misaligned. NULL for a size of 0. */
void *guarded(size_t size);
void *guarded_copy(const void *bytes, size_t size);
void free_guarded(void);

/* Takes buffers from malloc instead, for AddressSanitizer and valgrind, which watch both ends of those at once. */
void guard_by_heap(void);

#endif
