package dev.bitsieve;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One thread's memory of a {@link Filter} between batches: each dictionary's answers, and which
 * terms are cheap and selective. Its rows are always the filter's.
 *
 * <p>For one column, the same non-zero <i>dictionary id</i> promises the same entries, wherever
 * they lie in memory. An id of 0 promises nothing.
 *
 * <p>A call that starts while another is under way throws {@link IllegalStateException}. After any
 * exception the evaluator can be used again.
 */
public final class Evaluator implements AutoCloseable {
  /**
   * Gives a scan its columns, a piece at a time.
   *
   * @param <E> what reading a piece may throw
   */
  @FunctionalInterface
  public interface Source<E extends Exception> {
    /**
     * Returns a piece of {@code column} that holds {@code row}. For each column the rows ascend,
     * and a piece is read only until that column's next request.
     */
    Piece fetch(int column, int row) throws E;
  }

  private final Filter filter;
  private final Handle handle;
  private final AtomicBoolean busy = new AtomicBoolean();

  Evaluator(Filter filter, long address) {
    this.filter = filter;
    this.handle = new Handle(Handle.Kind.EVALUATOR, address);
  }

  /** As {@link Filter#run(Column[], int, long[])}, with no dictionary ids. */
  public int run(Column[] columns, int rows, long[] values) {
    return run(columns, null, rows, null, values, null);
  }

  /**
   * As {@link Filter#run(Column[], int, long[], long[], long[])}.
   *
   * @param dictionaryIds null, or an id for each of {@code columns}
   */
  public int run(
      Column[] columns,
      long[] dictionaryIds,
      int rows,
      long[] selection,
      long[] values,
      long[] validity) {
    if (dictionaryIds != null && dictionaryIds.length != columns.length) {
      throw new IllegalArgumentException(
          dictionaryIds.length + " dictionary ids for " + columns.length + " columns");
    }
    Column[] used = filter.usedColumns(columns);
    long[] ids = dictionaryIds == null ? null : Arrays.copyOf(dictionaryIds, used.length);
    enter();
    try {
      return handle.run(used, ids, rows, selection, values, validity);
    } finally {
      busy.set(false);
    }
  }

  /**
   * Filters {@code rows} rows, and asks for a column only where it has undecided rows. It sets the
   * bits of the TRUE rows, clears the others, and returns how many are set.
   *
   * <p>Pieces of different columns need not line up. A piece in native memory is read in place. One
   * on the heap is copied, because Java code cannot run while an array is pinned.
   *
   * @throws E as the source threw it
   */
  public <E extends Exception> int scan(Source<E> source, int rows, long[] values) throws E {
    return scan(source, rows, null, values, null);
  }

  /** As {@link #scan(Source, int, long[])}, with the further masks of {@link Filter}. */
  public <E extends Exception> int scan(
      Source<E> source, int rows, long[] selection, long[] values, long[] validity) throws E {
    Masks.checkAll(rows, selection, values, validity);
    Scan scan = new Scan(source, filter.columnCount(), rows);
    enter();
    try {
      long address = handle.acquire();
      try {
        return Native.scan(address, scan, filter.columnCount(), rows, selection, values, validity);
      } finally {
        handle.release();
        Reference.reachabilityFence(scan);
      }
    } finally {
      busy.set(false);
    }
  }

  /** Returns the plan with what has been learnt, for people to read. Its form may change. */
  public String explain() {
    enter();
    try {
      return handle.explain();
    } finally {
      busy.set(false);
    }
  }

  private void enter() {
    if (!busy.compareAndSet(false, true)) {
      throw new IllegalStateException("the evaluator is in use by another call");
    }
  }

  /** Frees the evaluator once a call under way ends. Later calls throw. */
  @Override
  public void close() {
    handle.close();
  }
}
