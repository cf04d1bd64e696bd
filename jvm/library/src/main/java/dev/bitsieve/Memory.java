package dev.bitsieve;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/** A borrowed range of bytes, on or off the heap. Nothing is copied. */
public final class Memory {
  /** The primitive array that holds the bytes, or null for native memory. */
  final Object array;

  /** The first byte: its index in {@link #array}, or its address. */
  final long position;

  private final long size;

  /** The direct buffer that owns the address, and must stay reachable; or null. */
  private final ByteBuffer owner;

  private Memory(Object array, long position, long size, ByteBuffer owner) {
    this.array = array;
    this.position = position;
    this.size = size;
    this.owner = owner;
  }

  /** Borrows an array. */
  public static Memory of(byte[] array) {
    return whole(array, Byte.BYTES);
  }

  /** Borrows an array, as one byte an element: 1 for true and 0 for false. */
  public static Memory of(boolean[] array) {
    return whole(array, Byte.BYTES);
  }

  /** Borrows an array. */
  public static Memory of(short[] array) {
    return whole(array, Short.BYTES);
  }

  /** Borrows an array. */
  public static Memory of(int[] array) {
    return whole(array, Integer.BYTES);
  }

  /** Borrows an array. */
  public static Memory of(long[] array) {
    return whole(array, Long.BYTES);
  }

  /** Borrows an array. */
  public static Memory of(float[] array) {
    return whole(array, Float.BYTES);
  }

  /** Borrows an array. */
  public static Memory of(double[] array) {
    return whole(array, Double.BYTES);
  }

  /**
   * Borrows the bytes between a buffer's position and limit, as they are now. Numbers in them are
   * read in the machine's byte order, whatever the buffer's.
   *
   * @throws IllegalArgumentException for a read-only heap buffer, which hides its array
   */
  public static Memory of(ByteBuffer buffer) {
    ByteBuffer range = buffer.slice();
    if (range.isDirect()) {
      NativeLibrary.require();
      return new Memory(null, Native.address(range), range.capacity(), range);
    }
    if (!range.hasArray()) {
      throw new IllegalArgumentException("a read-only heap buffer cannot be read in place");
    }
    return of(range.array()).slice(range.arrayOffset(), range.capacity());
  }

  /**
   * Borrows native memory. <b>Unsafe:</b> if the range is not readable whenever a call uses it, the
   * JVM may crash.
   */
  public static Memory unsafeOf(long address, long size) {
    if (size < 0 || (address == 0 && size > 0)) {
      throw new IllegalArgumentException("no memory has address " + address + " and size " + size);
    }
    return new Memory(null, address, size, null);
  }

  private static Memory whole(Object array, long elementSize) {
    return new Memory(array, 0, Array.getLength(array) * elementSize, null);
  }

  /** Returns the number of bytes. */
  public long size() {
    return size;
  }

  /** Returns {@code size} bytes from byte {@code offset} on. */
  public Memory slice(long offset, long size) {
    checkRange(offset, size, this.size);
    return new Memory(array, position + offset, size, owner);
  }

  /** As {@link #slice}, but cut off at the end. The size of Arrow's buffers is not known. */
  Memory window(long offset, long size) {
    return new Memory(
        array, position + offset, Math.max(0, Math.min(size, this.size - offset)), owner);
  }

  /** Tells whether two ranges share a byte. {@code other} may be null. */
  boolean overlaps(Memory other) {
    return other != null
        && array == other.array
        && position < other.position + other.size
        && other.position < position + size;
  }

  void checkWritable() {
    if (owner != null && owner.isReadOnly()) {
      throw new IllegalArgumentException("an output is a read-only buffer");
    }
  }

  static void checkRange(long offset, long size, long available) {
    if (offset < 0 || size < 0 || size > available - offset) {
      throw new IndexOutOfBoundsException(
          size + " bytes from byte " + offset + " do not lie within " + available + " bytes");
    }
  }

  /** Returns this memory, after checking that it holds {@code bits} bits. */
  Memory holding(long bits, String name) {
    long needed = (bits + 7) >>> 3;
    if (needed > size) {
      throw new IndexOutOfBoundsException(
          name + ": the rows need " + needed + " bytes, and there are " + size);
    }
    return this;
  }

  /** Throws if the bytes are a view of a {@code MemorySegment} that has been closed. */
  void checkAlive() {
    if (owner != null && size > 0) {
      owner.get(0);
    }
  }
}
