package dev.bitsieve;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One thread's memory of a {@link Filter} between batches: each dictionary's answers, and which
 * terms are cheap and selective. Its rows are the filter's, less those that an {@linkplain #attach
 * attached} one removes.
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

  private static final int SLOTS = 64;

  private final Handle handle;
  private final AtomicBoolean busy = new AtomicBoolean();

  // The columns of its own filter, of the one in each slot, and of them all.
  private final UsedColumns own;
  private final Map<Integer, UsedColumns> attached = new HashMap<>();
  private UsedColumns used;

  // Each column's latest piece, and the native copies of those, which a continued scan reads on in.
  private final Map<Integer, Batch> pieces = new HashMap<>();
  private final Handle copies = new Handle(Handle.Kind.PIECES, Native.newPieces());

  /** The row at which a continued scan would start. */
  private int nextRow;

  Evaluator(UsedColumns own, long address) {
    this.handle = new Handle(Handle.Kind.EVALUATOR, address);
    this.own = own;
    this.used = own;
  }

  /**
   * ANDs a filter over the same columns to the evaluator's own, in place of what {@code slot} held.
   * The other terms keep what they have learnt, and the filter may be closed afterwards.
   *
   * @param slot from 0 to 63
   * @throws BitsieveException if it gives a column another type or unit than the others do
   */
  public void attach(int slot, Filter filter) {
    attach(slot, filter, 0);
  }

  /**
   * As {@link #attach(int, Filter)}, for rows that the caller tests again anyway. The evaluator
   * lets failing rows through while the filter removes too few to repay its time.
   */
  public void attachOptional(int slot, Filter filter) {
    attach(slot, filter, Abi.BSV_OPTIONAL);
  }

  /** Empties a slot. */
  public void detach(int slot) {
    fill(slot, 0, null, 0);
  }

  private void attach(int slot, Filter filter, int flags) {
    long address = filter.handle.acquire();
    try {
      fill(slot, address, filter.used, flags);
    } finally {
      filter.handle.release();
    }
  }

  private void fill(int slot, long filter, UsedColumns columns, int flags) {
    Objects.checkIndex(slot, SLOTS);
    long self = enter();
    try {
      Native.attach(self, slot, filter, flags);
      attached.compute(slot, (same, replaced) -> columns);
      used = attached.values().stream().reduce(own, UsedColumns::union);
    } finally {
      leave();
    }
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
    enter();
    try {
      Column[] read = used.of(columns);
      long[] ids = dictionaryIds == null ? null : Arrays.copyOf(dictionaryIds, read.length);
      return handle.run(read, ids, rows, selection, values, validity);
    } finally {
      leave();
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
    return scan(source, rows, 0, selection, values, validity);
  }

  /**
   * Scans the {@code rows} rows that follow those of the last scan. The source and its pieces go on
   * counting rows from the first scan's start, and bit 0 of {@code values} is this call's first
   * row. Each column's latest piece is read on from where it was, so its memory must be unchanged.
   *
   * @throws BitsieveException if there was no scan, or the last one failed
   */
  public <E extends Exception> int continueScan(Source<E> source, int rows, long[] values)
      throws E {
    return continueScan(source, rows, null, values, null);
  }

  /** As {@link #continueScan(Source, int, long[])}, with the further masks of {@link Filter}. */
  public <E extends Exception> int continueScan(
      Source<E> source, int rows, long[] selection, long[] values, long[] validity) throws E {
    return scan(source, rows, Abi.BSV_CONTINUE, selection, values, validity);
  }

  private int scan(
      Source<?> source, int rows, int flags, long[] selection, long[] values, long[] validity) {
    Masks.checkAll(rows, selection, values, validity);
    long self = enter();
    try {
      int first = flags == Abi.BSV_CONTINUE ? nextRow : 0;
      if (rows > Integer.MAX_VALUE - first) {
        throw new IllegalArgumentException("a scan and those that continue it pass 2^31 - 1 rows");
      }
      Scan scan = new Scan(source, first + rows, pieces);
      long lent = copies.acquire();
      try {
        int kept = Native.scan(self, lent, scan, rows, flags, selection, values, validity);
        nextRow = first + rows;
        return kept;
      } finally {
        copies.release();
        Reference.reachabilityFence(scan);
      }
    } finally {
      leave();
    }
  }

  /** Returns the plan with what has been learnt, for people to read. Its form may change. */
  public String explain() {
    enter();
    try {
      return handle.explain();
    } finally {
      leave();
    }
  }

  /** Shuts other calls out until {@link #leave}, and returns the address. */
  private long enter() {
    long self = handle.acquire();
    if (!busy.compareAndSet(false, true)) {
      handle.release();
      throw new IllegalStateException("the evaluator is in use by another call");
    }
    return self;
  }

  private void leave() {
    busy.set(false);
    handle.release();
  }

  /** Frees the evaluator once a call under way ends. Later calls throw. */
  @Override
  public void close() {
    handle.close();
    copies.close();
  }
}
