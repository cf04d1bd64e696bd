package dev.bitsieve;

import dev.bitsieve.BitsieveException.Status;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.ToIntFunction;

/**
 * The methods of the JNI crate, which trust their arguments. Types, operators and flags cross as
 * the constants of {@link Abi}. Call {@link NativeLibrary#require} first.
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
      int kind, boolean any, long[] fields, Object[] arrays, int escape, int flags);

  static native long newSet(long[] fields, Object[] arrays, int count, int flags);

  static native long newBuilder();

  // Each of these is the C function bsv_node_ of its name.

  static native int column(long builder, int index, int type, int unit);

  static native int literal(long builder, long[] fields, Object[] arrays);

  static native int arithmetic(long builder, int lhs, int op, int rhs, int flags);

  static native int cast(long builder, int value, int type, int unit, int flags);

  static native int call(long builder, int function, int[] arguments, int flags);

  static native int compare(long builder, int lhs, int op, int rhs, int flags);

  static native int between(long builder, int values, int low, int high, int flags);

  static native int is(long builder, int values, int test, int flags);

  static native int match(long builder, int strings, long pattern, int flags);

  static native int in(long builder, int values, long set, int flags);

  static native int test(long builder, int values, long test, long context, int flags);

  static native int and(long builder, int[] terms);

  static native int or(long builder, int[] terms);

  static native int not(long builder, int term);

  static native long newFilter(long builder, int root);

  static native byte[] explain(int kind, long address);

  static native long newEvaluator(long filter);

  /** A {@code filter} of 0 empties the slot. */
  static native void attach(long evaluator, int slot, long filter, int flags);

  /** Returns room for the native copies of one evaluator's pieces. */
  static native long newPieces();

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
      long pieces,
      Scan scan,
      int rows,
      int flags,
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

  static <T> int flags(T[] options, ToIntFunction<T> code) {
    return Arrays.stream(options).mapToInt(code).reduce(0, (all, flag) -> all | flag);
  }

  /** Returns the member of an enum that has this constant. */
  static <T> Optional<T> find(T[] members, ToIntFunction<T> code, long wanted) {
    return Arrays.stream(members).filter(member -> code.applyAsInt(member) == wanted).findAny();
  }

  static String text(byte[] utf8) {
    return new String(utf8, StandardCharsets.UTF_8);
  }

  /** Called by the native methods to throw. */
  private static void fail(int status, int row, byte[] message) {
    // A caller's own test may fail with any number.
    Status known = find(Status.values(), each -> each.code, status).orElse(Status.DATA);
    throw new BitsieveException(known, row, text(message));
  }
}
