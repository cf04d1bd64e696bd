package dev.bitsieve;

import java.lang.ref.Reference;

/** The compiled members of an SQL {@code IN} list. */
public final class ValueSet implements AutoCloseable {
  final Handle handle;

  private ValueSet(Column members, int order) {
    NativeLibrary.require();
    Batch batch = new Batch(members);
    try {
      handle = new Handle(Handle.Kind.SET, Native.newSet(batch.fields, batch.arrays, order));
    } finally {
      Reference.reachabilityFence(batch);
    }
  }

  /** Copies the rows of a column of any type but floats. They may repeat and be null. */
  public static ValueSet compile(Column members) {
    return new ValueSet(members, 0);
  }

  /** Copies the rows of a column of any type. */
  public static ValueSet compile(Column members, FloatOrder order) {
    return new ValueSet(members, order.code);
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
