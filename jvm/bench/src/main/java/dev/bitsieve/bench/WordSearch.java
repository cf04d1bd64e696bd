package dev.bitsieve.bench;

import org.apache.spark.unsafe.Platform;

/** The baseline for one byte: plain Java that tests eight bytes a step, without bounds checks. */
final class WordSearch {
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private WordSearch() {}

  static boolean containsByte(Object base, long offset, int length, byte value) {
    if (length < Long.BYTES) {
      for (int at = 0; at < length; at++) {
        if (Platform.getByte(base, offset + at) == value) {
          return true;
        }
      }
      return false;
    }
    long repeated = (value & 0xffL) * LOW_BITS;
    int last = length - Long.BYTES;
    for (int at = 0; at < last; at += Long.BYTES) {
      if (hasZeroByte(Platform.getLong(base, offset + at) ^ repeated)) {
        return true;
      }
    }
    // The last word overlaps the one before, so there is no tail of bytes.
    return hasZeroByte(Platform.getLong(base, offset + last) ^ repeated);
  }

  private static boolean hasZeroByte(long word) {
    return ((word - LOW_BITS) & ~word & HIGH_BITS) != 0;
  }
}
