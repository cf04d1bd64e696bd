package dev.bitsieve;

import java.util.Objects;

/**
 * Helpers for masks. A mask is a {@code long[]} with one bit a row, least significant first, as
 * {@link java.util.BitSet#valueOf(long[])} reads it.
 */
public final class Masks {
  private Masks() {}

  /** Returns a clear mask with room for {@code rows} rows. */
  public static long[] allocate(int rows) {
    return new long[words(rows)];
  }

  /** Returns a row's bit. */
  public static boolean get(long[] mask, int row) {
    return (mask[row >> 6] >>> row & 1) != 0;
  }

  /**
   * Writes the numbers of the set rows in ascending order, and returns how many there are.
   *
   * @throws BitsieveException if {@code indices} is too short for them
   */
  public static int toIndices(long[] mask, int rows, int[] indices) {
    check("mask", mask, rows);
    NativeLibrary.require();
    return Native.toIndices(mask, rows, indices, indices.length);
  }

  /** Checks the masks of one call, of which {@code selection} and {@code validity} may be null. */
  static void checkAll(int rows, long[] selection, long[] values, long[] validity) {
    check("values", values, rows);
    if (selection != null) {
      check("selection", selection, rows);
    }
    if (validity != null) {
      check("validity", validity, rows);
      if (validity == values || validity == selection) {
        throw new IllegalArgumentException("validity: it must be an array of its own");
      }
    }
  }

  static void check(String name, long[] mask, int rows) {
    if (Objects.requireNonNull(mask, name).length < words(rows)) {
      throw new IndexOutOfBoundsException(
          name + ": " + rows + " rows need " + words(rows) + " words, and it has " + mask.length);
    }
  }

  private static int words(int rows) {
    if (rows < 0) {
      throw new IllegalArgumentException("rows is negative: " + rows);
    }
    return (rows + 63) >>> 6;
  }
}
