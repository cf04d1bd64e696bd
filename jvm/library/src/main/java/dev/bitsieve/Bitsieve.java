package dev.bitsieve;

/**
 * The native library itself, and the search of one string.
 *
 * <p>The first call that needs the library loads it, from the file that the system property {@code
 * bitsieve.library} names or else from the jar. If that fails, every such call throws an {@link
 * UnsatisfiedLinkError} with the cause.
 */
public final class Bitsieve {
  /** No operating system maps the first page, so an address there is a null array's offset. */
  private static final long LOWEST_ADDRESS = 4096;

  private Bitsieve() {}

  /** Returns the name of the instruction set in use, such as "avx2" or "neon". */
  public static String backend() {
    NativeLibrary.require();
    return Native.text(Native.backend());
  }

  /**
   * Switches this class loader's copy of the library to another instruction set. Answers never
   * depend on it.
   *
   * @throws BitsieveException if there is none of that name, or this CPU lacks it
   */
  public static void useBackend(String name) {
    NativeLibrary.require();
    if (name.indexOf(0) >= 0) {
      throw new IllegalArgumentException("name: it holds a NUL");
    }
    Native.useBackend(Encoding.utf8(name));
  }

  /**
   * Tells whether one string holds a byte. The string is given as Spark's {@code UTF8String} gives
   * it. Crossing JNI costs more than searching a short string: for columns, use {@link
   * TextPattern}.
   *
   * @param base a {@code byte[]} or {@code long[]}, which is bounds-checked; or null for native
   *     memory, which is <b>unsafe</b> as {@link Memory#unsafeOf} is
   * @param offset as {@code sun.misc.Unsafe} counts it: the array's base offset plus the index of
   *     the first byte, or an address
   */
  public static boolean containsByte(Object base, long offset, int length, byte value) {
    NativeLibrary.require();
    long position = offset;
    if (base instanceof byte[]) {
      position -= BaseOffsets.BYTES;
      Memory.checkRange(position, length, ((byte[]) base).length);
    } else if (base instanceof long[]) {
      position -= BaseOffsets.LONGS;
      Memory.checkRange(position, length, ((long[]) base).length * 8L);
    } else if (base != null) {
      throw new IllegalArgumentException("base: not a byte[] or long[], but " + base.getClass());
    } else if (length < 0 || (length > 0 && offset >= 0 && offset < LOWEST_ADDRESS)) {
      throw new IllegalArgumentException("no memory has address " + offset + " and size " + length);
    }
    return Native.containsByte(base, position, length, value);
  }

  /** A class of its own, so that nothing else needs the module {@code jdk.unsupported}. */
  private static final class BaseOffsets {
    static final long BYTES = read("ARRAY_BYTE_BASE_OFFSET");
    static final long LONGS = read("ARRAY_LONG_BASE_OFFSET");

    private static long read(String constant) {
      try {
        return Class.forName("sun.misc.Unsafe").getField(constant).getLong(null);
      } catch (ReflectiveOperationException failure) {
        throw new UnsupportedOperationException("arrays' offsets need sun.misc.Unsafe", failure);
      }
    }
  }
}
