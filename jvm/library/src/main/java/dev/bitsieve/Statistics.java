package dev.bitsieve;

import java.util.Arrays;
import java.util.Objects;

/**
 * What is known of one column in each zone, for {@link Filter#prune}. A zone is a page, a row group
 * or a file. Each {@link Column} here has a row for each zone, and a null row is not known.
 */
public final class Statistics {
  /** Nothing is known. The {@code with} methods add to it. */
  public static final Statistics UNKNOWN = new Statistics();

  /** How many columns describe one, as in {@code bsv_statistics}. */
  static final int PARTS = 5;

  private static final int MINIMUM = 0;
  private static final int MAXIMUM = 1;
  private static final int ROWS = 2;
  private static final int NULLS = 3;
  private static final int NANS = 4;

  final Column[] parts = new Column[PARTS];

  private Statistics() {
    Arrays.fill(parts, Column.constantNull());
  }

  /** Adds bounds, tight or not, on the values that are neither null nor NaN. */
  public Statistics withBounds(Column minimum, Column maximum) {
    return with(MINIMUM, minimum).with(MAXIMUM, maximum);
  }

  /** Adds {@link Type#I64} counts of the rows and of the nulls among them. */
  public Statistics withCounts(Column rows, Column nulls) {
    return with(ROWS, rows).with(NULLS, nulls);
  }

  /** Adds {@link Type#I64} counts of NaNs. Without them, any zone of floats may hold a NaN. */
  public Statistics withNaNs(Column nans) {
    return with(NANS, nans);
  }

  private Statistics with(int part, Column column) {
    Statistics result = new Statistics();
    System.arraycopy(parts, 0, result.parts, 0, PARTS);
    result.parts[part] = Objects.requireNonNull(column, "column");
    return result;
  }
}
