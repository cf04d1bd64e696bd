// Where it can, this header keeps the names of <string.h> out of its users' programs.
#if defined(__GNUC__) || defined(__clang__)
#define BSV_MEMCPY __builtin_memcpy
#else
#include <string.h>
#define BSV_MEMCPY memcpy
#endif

// `bsv_contains_byte` for a loop over short strings, where a call would cost more than the search.
// It searches up to 64 bytes itself, and calls the library for more. `bytes` may be NULL only if
// `size` is 0.
static inline bool bsv_contains_byte_inline(const void *bytes, size_t size, uint8_t byte) {
#ifdef __cplusplus
  const uint8_t *text = static_cast<const uint8_t *>(bytes);
#else
  const uint8_t *text = bytes;
#endif
  // After an XOR with `wanted`, the bytes that match are 0. Subtracting `ones` sets a top bit that
  // was clear only if there is such a byte, whatever the byte order. The last load overlaps those
  // before it, so none passes the end.
  const uint64_t ones = UINT64_MAX / 255;
  const uint64_t wanted = ones * byte;
  uint64_t word;
  uint64_t borrows;
  size_t at;

  if (size < 4) {
    if (size < 2) return size == 1 && text[0] == byte;
    return ((text[0] == byte) | (text[1] == byte) | (text[size - 1] == byte)) != 0;
  }
  if (size < 8) {
    uint32_t half;
    BSV_MEMCPY(&half, text, 4);
    word = half;
    BSV_MEMCPY(&half, text + size - 4, 4);
    word = (word << 32 | half) ^ wanted;
    return ((word - ones) & ~word & ones << 7) != 0;
  }
  if (size > 64) return bsv_contains_byte(bytes, size, byte);
  BSV_MEMCPY(&word, text + size - 8, 8);
  word ^= wanted;
  borrows = (word - ones) & ~word;
  for (at = 0; at < size - 8; at += 8) {
    BSV_MEMCPY(&word, text + at, 8);
    word ^= wanted;
    borrows |= (word - ones) & ~word;
  }
  return (borrows & ones << 7) != 0;
}

#undef BSV_MEMCPY
