package dev.bitsieve;

import java.util.Arrays;

/** A compiled {@code WHERE} clause, to be run on any number of batches from any thread. */
public final class Filter implements AutoCloseable {
  private final Handle handle;

  /** The indices of the columns that it reads, ascending. */
  private final int[] used;

  private Filter(Expr predicate, int order) {
    FilterCompiler compiler = new FilterCompiler(order);
    handle = compiler.compile(predicate);
    used = compiler.columns();
  }

  /**
   * Compiles a predicate that compares no floats.
   *
   * @throws BitsieveException if its types disagree or it passes a limit
   */
  public static Filter compile(Expr predicate) {
    return new Filter(predicate, 0);
  }

  /** Compiles a predicate whose comparisons of floats follow {@code order}. */
  public static Filter compile(Expr predicate, FloatOrder order) {
    return new Filter(predicate, Native.bits(order));
  }

  /**
   * Sets the bits of the rows for which the predicate is TRUE, clears the others, and returns how
   * many are set.
   *
   * @param columns each has {@code rows} rows or is a constant; unused ones may be null
   * @param values a {@linkplain Masks mask}; words past the one of the last row are left alone
   * @throws BitsieveException if a column has the wrong type or bad data, or arithmetic fails
   */
  public int run(Column[] columns, int rows, long[] values) {
    return run(columns, rows, null, values, null);
  }

  /**
   * As {@link #run(Column[], int, long[])}, with two more masks, either of which may be null.
   *
   * @param selection the rows to test; the others get clear bits. It may be {@code values} itself
   * @param validity receives a set bit for each selected row whose answer is not NULL
   */
  public int run(Column[] columns, int rows, long[] selection, long[] values, long[] validity) {
    return handle.run(usedColumns(columns), rows, selection, values, validity);
  }

  private Column[] usedColumns(Column[] columns) {
    for (int index : used) {
      if (index >= columns.length || columns[index] == null) {
        throw new IllegalArgumentException(
            "the filter reads column " + index + ", which is absent");
      }
    }
    Column[] copy = new Column[used.length == 0 ? 0 : used[used.length - 1] + 1];
    Arrays.fill(copy, Column.constantNull());
    for (int index : used) {
      copy[index] = columns[index];
    }
    return copy;
  }

  /** Returns the plan, for people to read. Its form may change. */
  public String explain() {
    long address = handle.acquire();
    try {
      return Native.text(Native.explain(address));
    } finally {
      handle.release();
    }
  }

  /** Frees the filter once the calls under way end. Later calls throw. */
  @Override
  public void close() {
    handle.close();
  }
}
