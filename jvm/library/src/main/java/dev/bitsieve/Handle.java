package dev.bitsieve;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Owns a native object. Calls are counted, so a close that races them leaves the freeing to the
 * last one out. The garbage collector frees an object that was never closed.
 */
final class Handle {
  /** Its ordinal crosses JNI, where the crate's {@code kinds.rs} has the same numbers. */
  enum Kind {
    PATTERN,
    SET,
    FILTER,
    BUILDER,
    EVALUATOR,
    PIECES
  }

  private static final Cleaner CLEANER = Cleaner.create();
  private static final int CLOSED = Integer.MIN_VALUE;

  private final Kind kind;
  private final long address;
  private final Cleaner.Cleanable free;

  /** The calls under way, with {@link #CLOSED} in the sign bit. */
  private final AtomicInteger state = new AtomicInteger();

  Handle(Kind kind, long address) {
    this.kind = kind;
    this.address = address;
    this.free = CLEANER.register(this, () -> Native.free(kind.ordinal(), address));
  }

  /** Returns the address, which stays valid until {@link #release}. */
  long acquire() {
    if (state.getAndUpdate(calls -> calls < 0 ? calls : calls + 1) < 0) {
      throw new IllegalStateException("the " + kind.name().toLowerCase(Locale.ROOT) + " is closed");
    }
    return address;
  }

  void release() {
    if (state.decrementAndGet() == CLOSED) {
      free.clean();
    }
    Reference.reachabilityFence(this);
  }

  /** Evaluates this object over the columns, and returns the number of TRUE rows. */
  int run(
      Column[] columns,
      long[] dictionaryIds,
      int rows,
      long[] selection,
      long[] values,
      long[] validity) {
    Batch batch = new Batch(columns);
    batch.checkRows(rows);
    Masks.checkAll(rows, selection, values, validity);
    batch.checkApart("values", values);
    if (validity != null) {
      batch.checkApart("validity", validity);
    }
    long self = acquire();
    try {
      return Native.run(
          kind.ordinal(),
          self,
          batch.fields,
          batch.arrays,
          dictionaryIds,
          columns.length,
          rows,
          selection,
          values,
          validity);
    } finally {
      release();
      Reference.reachabilityFence(batch);
    }
  }

  /** Returns the plan of a filter or an evaluator. */
  String explain() {
    long self = acquire();
    try {
      return Native.text(Native.explain(kind.ordinal(), self));
    } finally {
      release();
    }
  }

  void close() {
    if (state.getAndUpdate(calls -> calls | CLOSED) == 0) {
      free.clean();
    }
  }
}
