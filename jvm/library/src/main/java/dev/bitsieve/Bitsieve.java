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

  /** Java searches about this much in the time of a crossing. See the benchmark OneString. */
  static final int LONGEST_IN_JAVA = 512;

  /** A longer string starts in Java too, so that a byte near its start costs no crossing. */
  static final int HEAD_IN_JAVA = 64;

  /** Whether {@link #useBackend} has succeeded. The class's lock guards it. */
  private static boolean backendWasNamed;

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
  public static synchronized void useBackend(String name) {
    NativeLibrary.require();
    if (name.indexOf(0) >= 0) {
      throw new IllegalArgumentException("name: it holds a NUL");
    }
    Native.useBackend(Encoding.utf8(name));
    backendWasNamed = true;
  }

  /**
   * Switches from AVX-512 to AVX2 on a CPU whose clock AVX-512 lowers, which is one without VBMI2.
   * That suits a host whose filters are a small part of its work. It does nothing on other CPUs, or
   * once {@link #useBackend} or the variable {@code BSV_BACKEND} has named an instruction set.
   */
  public static synchronized void avoidDownclocking() {
    String requested = System.getenv("BSV_BACKEND");
    boolean named = backendWasNamed || (requested != null && !requested.isEmpty());
    if (!named && backend().equals("avx512") && Native.avx512LowersClock()) {
      Native.useBackend(Encoding.utf8("avx2"));
    }
  }

  /**
   * Tells whether one string holds a byte. The string is given as Spark's {@code UTF8String} gives
   * it. A short one is searched in Java, eight bytes a step. For columns, {@link TextPattern} is
   * faster.
   *
   * @param base a {@code byte[]} or {@code long[]}, which is bounds-checked; or null for native
   *     memory, which is <b>unsafe</b> as {@link Memory#unsafeOf} is
   * @param offset as {@code sun.misc.Unsafe} counts it: the array's base offset plus the index of
   *     the first byte, or an address
   */
  public static boolean containsByte(Object base, long offset, int length, byte value) {
    NativeLibrary.require();
    // Each call has its own static type, so that the JIT knows what kind of memory it reads.
    if (base instanceof byte[]) {
      byte[] bytes = (byte[]) base;
      Memory.checkRange(offset - BaseOffsets.BYTES, length, bytes.length);
      return search(bytes, BaseOffsets.BYTES, offset, length, value);
    }
    if (base instanceof long[]) {
      long[] longs = (long[]) base;
      Memory.checkRange(offset - BaseOffsets.LONGS, length, longs.length * 8L);
      return search(longs, BaseOffsets.LONGS, offset, length, value);
    }
    if (base != null) {
      throw new IllegalArgumentException("base: not a byte[] or long[], but " + base.getClass());
    }
    if (length < 0 || (length > 0 && offset >= 0 && offset < LOWEST_ADDRESS)) {
      throw new IllegalArgumentException("no memory has address " + offset + " and size " + length);
    }
    return search(null, 0, offset, length, value);
  }

  private static boolean search(Object base, long baseOffset, long offset, int length, byte value) {
    if (!ByteSearch.AVAILABLE) {
      return Native.containsByte(base, offset - baseOffset, length, value);
    }
    if (length <= LONGEST_IN_JAVA) {
      return ByteSearch.contains(base, offset, length, value);
    }
    long rest = offset - baseOffset + HEAD_IN_JAVA;
    return ByteSearch.contains(base, offset, HEAD_IN_JAVA, value)
        || Native.containsByte(base, rest, length - HEAD_IN_JAVA, value);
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
