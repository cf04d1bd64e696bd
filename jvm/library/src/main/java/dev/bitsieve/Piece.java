package dev.bitsieve;

import java.util.Objects;

/** Some consecutive rows of one column, such as a page, for {@link Evaluator#scan}. */
public final class Piece {
  final Column column;
  final int firstRow;
  final long dictionaryId;

  private Piece(Column column, int firstRow, long dictionaryId) {
    if (firstRow < 0) {
      throw new IllegalArgumentException("firstRow is negative: " + firstRow);
    }
    this.column = Objects.requireNonNull(column, "column");
    this.firstRow = firstRow;
    this.dictionaryId = dictionaryId;
  }

  /** Returns the rows from {@code firstRow} on. A constant stands for the rest of the call. */
  public static Piece of(Column column, int firstRow) {
    return new Piece(column, firstRow, 0);
  }

  /** As {@link #of(Column, int)}, with a dictionary id as {@link Evaluator} describes it. */
  public static Piece of(Column column, int firstRow, long dictionaryId) {
    return new Piece(column, firstRow, dictionaryId);
  }
}
