package dev.bitsieve;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;

/**
 * Searches one string for a byte in Java, eight bytes a step, which spares a short string the cost
 * of crossing JNI.
 *
 * <p>XOR with the repeated byte turns each match into a zero byte. Subtracting 1 from every byte
 * then sets a high bit that was clear only if some byte was zero.
 */
final class ByteSearch {
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  // Handles, because javac refuses sun.misc.Unsafe. The JIT inlines them as plain loads.
  private static final MethodHandle GET_BYTE = reader("getByte", byte.class);
  private static final MethodHandle GET_LONG = reader("getLong", long.class);

  /** False where the JVM lacks or forbids {@code sun.misc.Unsafe}. */
  static final boolean AVAILABLE = GET_BYTE != null && GET_LONG != null;

  private ByteSearch() {}

  /** Reads without checks: the caller has made sure of the range. */
  static boolean contains(Object base, long offset, int length, byte value) {
    try {
      return length < Long.BYTES
          ? inBytes(base, offset, length, value)
          : inLongs(base, offset, length, (value & 0xffL) * LOW_BITS);
    } catch (RuntimeException | Error failure) {
      throw failure;
    } catch (Throwable failure) {
      throw new AssertionError("a load threw a checked exception", failure);
    }
  }

  private static boolean inBytes(Object base, long offset, int length, byte value)
      throws Throwable {
    for (int at = 0; at < length; at++) {
      if ((byte) GET_BYTE.invokeExact(base, offset + at) == value) {
        return true;
      }
    }
    return false;
  }

  private static boolean inLongs(Object base, long offset, int length, long repeated)
      throws Throwable {
    int last = length - Long.BYTES;
    for (int at = 0; at < last; at += Long.BYTES) {
      if (hasZeroByte((long) GET_LONG.invokeExact(base, offset + at) ^ repeated)) {
        return true;
      }
    }
    // The last load overlaps the one before, so there is no tail of bytes.
    return hasZeroByte((long) GET_LONG.invokeExact(base, offset + last) ^ repeated);
  }

  private static boolean hasZeroByte(long bytes) {
    return ((bytes - LOW_BITS) & ~bytes & HIGH_BITS) != 0;
  }

  private static MethodHandle reader(String name, Class<?> type) {
    try {
      Class<?> unsafe = Class.forName("sun.misc.Unsafe");
      Field instance = unsafe.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      MethodHandle reader =
          MethodHandles.publicLookup()
              .findVirtual(unsafe, name, MethodType.methodType(type, Object.class, long.class))
              .bindTo(instance.get(null));
      // A JVM that denies memory access throws here.
      reader.invoke(new long[1], unsafe.getField("ARRAY_LONG_BASE_OFFSET").getLong(null));
      return reader;
    } catch (Throwable unavailable) {
      return null;
    }
  }
}
