package dev.bitsieve;

import static org.junit.jupiter.api.Assertions.assertEquals;

/** Three-valued results as text: T, F or N for each row. */
final class Answers {
  private Answers() {}

  static String of(Expr predicate, Column... columns) {
    return of(predicate, FloatOrder.SQL, columns);
  }

  static String of(Expr predicate, FloatOrder order, Column... columns) {
    int rows = columns[0].rows();
    long[] values = Masks.allocate(rows);
    long[] validity = Masks.allocate(rows);
    try (Filter filter = Filter.compile(predicate, order)) {
      return text(filter.run(columns, rows, null, values, validity), rows, values, validity);
    }
  }

  /** Runs a pattern alone and in a filter, and closes it. */
  static String of(TextPattern pattern, Column strings) {
    try (pattern) {
      long[] values = Masks.allocate(strings.rows());
      long[] validity = Masks.allocate(strings.rows());
      String alone =
          text(pattern.run(strings, null, values, validity), strings.rows(), values, validity);
      assertEquals(alone, of(Expr.column(0, Type.BYTES).matches(pattern), strings));
      return alone;
    }
  }

  /** Runs a set alone and in a filter, and closes it. */
  static String of(ValueSet set, Column column) {
    try (set) {
      long[] values = Masks.allocate(column.rows());
      long[] validity = Masks.allocate(column.rows());
      String alone = text(set.run(column, null, values, validity), column.rows(), values, validity);
      assertEquals(alone, of(Expr.column(0, column.type()).in(set), column));
      return alone;
    }
  }

  private static String text(int count, int rows, long[] values, long[] validity) {
    StringBuilder text = new StringBuilder();
    for (int row = 0; row < rows; row++) {
      text.append(Masks.get(values, row) ? 'T' : Masks.get(validity, row) ? 'F' : 'N');
    }
    assertEquals(text.chars().filter(answer -> answer == 'T').count(), count);
    return text.toString();
  }
}
