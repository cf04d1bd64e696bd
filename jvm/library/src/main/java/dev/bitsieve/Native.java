package dev.bitsieve;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * The methods of the JNI crate, which trust their arguments. Enums cross as ordinals, so their
 * order must match the crate's {@code codes.rs}. Call {@link NativeLibrary#require} first.
 */
final class Native {
  private Native() {}

  static native int version();

  static native byte[] backend();

  static native void useBackend(byte[] name);

  static native boolean avx512LowersClock();

  static native long address(ByteBuffer direct);

  /** Returns a column's {@link Batch} fields. A negative {@code child} means the array itself. */
  static native long[] fromArrow(long schema, long array, int child);

  static native long newPattern(
      int kind, boolean any, long[] fields, Object[] arrays, int escape, int options);

  static native long newSet(long[] fields, Object[] arrays, int order);

  static native long newBuilder();

  static native int addLiteral(long builder, long[] fields, Object[] arrays);

  static native int addNode(
      long builder,
      int op,
      int[] operands,
      long subject,
      int type,
      int unit,
      int options,
      int order);

  static native long newFilter(long builder, int root);

  static native byte[] explain(int kind, long address);

  static native long newEvaluator(long filter);

  static native void free(int kind, long address);

  static native int run(
      int kind,
      long address,
      long[] fields,
      Object[] arrays,
      long[] dictionaryIds,
      int count,
      int rows,
      long[] selection,
      long[] values,
      long[] validity);

  /** Calls {@link Scan#fetch}, and lets what that throws pass. */
  static native int scan(
      long evaluator,
      Scan scan,
      int count,
      int rows,
      long[] selection,
      long[] values,
      long[] validity);

  /** The batch has {@link Statistics#PARTS} columns for each of the filter's {@code count}. */
  static native void prune(
      long filter,
      long[] fields,
      Object[] arrays,
      int count,
      int zones,
      long[] values,
      long[] validity);

  /** Writes into the buffers of the output column, whose rows are its capacity. */
  static native int decode(
      long[] fields, Object[] arrays, long[] selection, long[] outputFields, Object[] outputArrays);

  /** Counts the rows that a column's own nulls leave. */
  static native int countValid(long[] fields, Object[] arrays);

  static native int toIndices(long[] mask, int rows, int[] indices, int capacity);

  static native boolean containsByte(Object array, long position, int size, byte value);

  /** Encodes options as one bit for each ordinal. */
  static int bits(Enum<?>... options) {
    int bits = 0;
    for (Enum<?> option : options) {
      bits |= 1 << option.ordinal();
    }
    return bits;
  }

  static String text(byte[] utf8) {
    return new String(utf8, StandardCharsets.UTF_8);
  }

  /** Called by the native methods to throw. */
  private static void fail(int status, int row, byte[] message) {
    throw new BitsieveException(BitsieveException.Status.values()[status], row, text(message));
  }
}
