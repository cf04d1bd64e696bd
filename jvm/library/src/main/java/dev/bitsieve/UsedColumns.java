package dev.bitsieve;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The columns that a filter reads. Only those cross JNI, so that the others are never pinned. */
final class UsedColumns {
  /** Ascending. */
  final int[] indices;

  UsedColumns(int[] indices) {
    this.indices = indices;
  }

  UsedColumns union(UsedColumns other) {
    IntStream both = IntStream.concat(Arrays.stream(indices), Arrays.stream(other.indices));
    return new UsedColumns(both.sorted().distinct().toArray());
  }

  /** Returns one more than the highest index. */
  int count() {
    return indices.length == 0 ? 0 : indices[indices.length - 1] + 1;
  }

  /** Returns the first {@link #count} of a batch, with the null constant for each unused one. */
  Column[] of(Column[] columns) {
    for (int index : indices) {
      if (index >= columns.length || columns[index] == null) {
        throw new IllegalArgumentException(
            "the filter reads column " + index + ", which is absent");
      }
    }
    Column[] copy = new Column[count()];
    Arrays.fill(copy, Column.constantNull());
    for (int index : indices) {
      copy[index] = columns[index];
    }
    return copy;
  }
}
