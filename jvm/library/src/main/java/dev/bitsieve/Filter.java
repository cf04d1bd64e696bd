package dev.bitsieve;

import java.lang.ref.Reference;
import java.util.Arrays;

/** A compiled {@code WHERE} clause, to be run on any number of batches from any thread. */
public final class Filter implements AutoCloseable {
  /** The Spark extension lends this to its scan. */
  final Handle handle;

  final UsedColumns used;

  private Filter(Expr predicate, int order) {
    FilterCompiler compiler = new FilterCompiler(order);
    handle = compiler.compile(predicate);
    used = new UsedColumns(compiler.columns());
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
    return new Filter(predicate, order.code);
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
    return handle.run(used.of(columns), null, rows, selection, values, validity);
  }

  /** Returns a new evaluator, for one thread. It keeps working after this filter is closed. */
  public Evaluator newEvaluator() {
    long address = handle.acquire();
    try {
      return new Evaluator(used, Native.newEvaluator(address));
    } finally {
      handle.release();
    }
  }

  /**
   * Decides from statistics which zones must be read, and returns how many.
   *
   * @param columns the statistics of each column; those that are null or left off are not known
   * @param mayPass receives a clear bit for each zone in which no row can pass
   * @param allPass null, or receives a set bit for each zone in which every row is sure to pass
   */
  public int prune(Statistics[] columns, int zones, long[] mayPass, long[] allPass) {
    Masks.check("mayPass", mayPass, zones);
    if (allPass != null) {
      Masks.check("allPass", allPass, zones);
    }
    if (allPass == mayPass) {
      throw new IllegalArgumentException("allPass: it must be an array of its own");
    }
    Batch batch = new Batch(usedStatistics(columns, zones));
    long[] passes = Masks.allocate(zones);
    long[] decided = Masks.allocate(zones);
    long address = handle.acquire();
    try {
      Native.prune(address, batch.fields, batch.arrays, used.count(), zones, passes, decided);
    } finally {
      handle.release();
      Reference.reachabilityFence(batch);
    }

    int toRead = 0;
    for (int word = 0; word < passes.length; word++) {
      long inRange = -1L >>> Math.max(0, 64L * (word + 1) - zones);
      mayPass[word] = (passes[word] | ~decided[word]) & inRange;
      toRead += Long.bitCount(mayPass[word]);
    }
    if (allPass != null) {
      System.arraycopy(passes, 0, allPass, 0, passes.length);
    }
    return toRead;
  }

  private Column[] usedStatistics(Statistics[] columns, int zones) {
    Column[] parts = new Column[Math.multiplyExact(used.count(), Statistics.PARTS)];
    Arrays.fill(parts, Column.constantNull());
    for (int index : used.indices) {
      if (index >= columns.length || columns[index] == null) {
        continue;
      }
      for (Column part : columns[index].parts) {
        if (!part.isConstant() && part.rows() != zones) {
          throw new IllegalArgumentException(
              "the statistics of column "
                  + index
                  + " have "
                  + part.rows()
                  + " zones, not "
                  + zones);
        }
      }
      System.arraycopy(columns[index].parts, 0, parts, index * Statistics.PARTS, Statistics.PARTS);
    }
    return parts;
  }

  /** Returns the plan, for people to read. Its form may change. */
  public String explain() {
    return handle.explain();
  }

  /** Frees the filter once the calls under way end. Later calls throw. */
  @Override
  public void close() {
    handle.close();
  }
}
