package dev.bitsieve;

import java.lang.ref.Reference;
import java.util.List;

/** The compiled members of an SQL {@code IN} list, or the keys of a join. */
public final class ValueSet implements AutoCloseable {
  final Handle handle;

  private ValueSet(List<Column> members, int flags) {
    NativeLibrary.require();
    Column[] columns = List.copyOf(members).toArray(new Column[0]);
    Batch batch = new Batch(columns);
    try {
      long address = Native.newSet(batch.fields, batch.arrays, columns.length, flags);
      handle = new Handle(Handle.Kind.SET, address);
    } finally {
      Reference.reachabilityFence(batch);
    }
  }

  /** Copies the rows of a column of any type but floats. They may repeat and be null. */
  public static ValueSet compile(Column members) {
    return compile(List.of(members));
  }

  /** Copies the rows of a column of any type. */
  public static ValueSet compile(Column members, FloatOrder order) {
    return compile(List.of(members), order);
  }

  /** Copies the rows of columns of one type and unit, as a join's build side holds them. */
  public static ValueSet compile(List<Column> members) {
    return new ValueSet(members, 0);
  }

  /** As {@link #compile(List)}, for floats too. */
  public static ValueSet compile(List<Column> members, FloatOrder order) {
    return new ValueSet(members, order.code);
  }

  /**
   * As {@link #compile(List)}, where a Bloom filter will do: a member is always TRUE, and at most 1
   * in 100 other values are too. A filter refuses to negate its test, or to use it as an operand.
   */
  public static ValueSet compileApproximate(List<Column> members) {
    return new ValueSet(members, Abi.BSV_APPROXIMATE);
  }

  /** As {@link #compileApproximate(List)}, for floats too. */
  public static ValueSet compileApproximate(List<Column> members, FloatOrder order) {
    return new ValueSet(members, Abi.BSV_APPROXIMATE | order.code);
  }

  /** Sets the bits of the rows that are members, clears the others, and returns how many are. */
  public int run(Column column, long[] values) {
    return run(column, null, values, null);
  }

  /** As {@link #run(Column, long[])}, with the further masks of {@link Filter}. */
  public int run(Column column, long[] selection, long[] values, long[] validity) {
    return handle.run(new Column[] {column}, null, column.rows(), selection, values, validity);
  }

  /** Frees the set once the calls under way end. Filters compiled from it keep working. */
  @Override
  public void close() {
    handle.close();
  }
}
