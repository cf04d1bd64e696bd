package dev.bitsieve;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class ContainsByteTest {
  private static final byte WANTED = (byte) 0xbe;

  @Test
  void findsAByteOnlyWithinTheRange() throws ReflectiveOperationException {
    byte[] bytes = new byte[200];
    bytes[100] = WANTED;
    ByteBuffer direct = ByteBuffer.allocateDirect(200).put(bytes).flip();
    long address = Memory.of(direct).position;
    long base = baseOffset("BYTE");
    for (int from = 0; from <= 110; from += 11) {
      for (int length = 0; from + length <= 200; length++) {
        boolean expected = from <= 100 && 100 < from + length;
        assertEquals(expected, Bitsieve.containsByte(bytes, base + from, length, WANTED));
        assertEquals(expected, Bitsieve.containsByte(null, address + from, length, WANTED));
      }
    }
    assertEquals(WANTED, direct.get(100));
  }

  @Test
  void searchesLongStringsAndSparksPagesOfLongs() throws ReflectiveOperationException {
    long[] page = new long[300_000];
    page[page.length - 1] = 0xbebebebebebebebeL;
    assertTrue(Bitsieve.containsByte(page, baseOffset("LONG"), page.length * 8, WANTED));
    assertFalse(Bitsieve.containsByte(page, baseOffset("LONG"), page.length * 8 - 8, WANTED));
  }

  @Test
  void findsAByteOnEitherSideOfTheCrossingToNativeCode() throws ReflectiveOperationException {
    int longest = Bitsieve.LONGEST_IN_JAVA + 9;
    byte[] bytes = new byte[3 + longest];
    long start = baseOffset("BYTE") + 3;
    for (int at = 0; at < longest; at++) {
      bytes[3 + at] = WANTED;
      assertFalse(Bitsieve.containsByte(bytes, start, at, WANTED));
      assertTrue(Bitsieve.containsByte(bytes, start, at + 1, WANTED));
      assertTrue(Bitsieve.containsByte(bytes, start, longest, WANTED));
      bytes[3 + at] = 0;
    }
  }

  @Test
  void checksItsBounds() throws ReflectiveOperationException {
    long base = baseOffset("BYTE");
    for (long[] range :
        new long[][] {{0, 1}, {base, 9}, {base + 8, 1}, {base, -1}, {Long.MIN_VALUE, 1}}) {
      assertThrows(
          IndexOutOfBoundsException.class,
          () -> Bitsieve.containsByte(new byte[8], range[0], (int) range[1], WANTED));
    }
    assertThrows(
        IllegalArgumentException.class, () -> Bitsieve.containsByte("text", base, 1, WANTED));
    assertThrows(
        IllegalArgumentException.class, () -> Bitsieve.containsByte(null, base, 1, WANTED));
  }

  private static long baseOffset(String element) throws ReflectiveOperationException {
    return Class.forName("sun.misc.Unsafe")
        .getField("ARRAY_" + element + "_BASE_OFFSET")
        .getLong(null);
  }
}
