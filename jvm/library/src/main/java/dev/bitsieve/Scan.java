package dev.bitsieve;

import java.util.Objects;

/** One call of {@link Evaluator#scan}, which the crate's {@code scan.rs} asks for pieces. */
final class Scan {
  private final Evaluator.Source<?> source;
  private final int rows;

  /** Each column's current piece, which keeps its direct buffers alive. */
  private final Batch[] pieces;

  Scan(Evaluator.Source<?> source, int columns, int rows) {
    this.source = Objects.requireNonNull(source, "source");
    this.rows = rows;
    this.pieces = new Batch[columns];
  }

  /** Returns a piece's fields, its arrays, and its first row, rows and dictionary id. */
  Object[] fetch(int column, int row) throws Exception {
    Piece piece = Objects.requireNonNull(source.fetch(column, row), "the source gave no piece");
    Batch batch = new Batch(piece.column.trimmed());
    pieces[column] = batch;
    int length =
        piece.column.isConstant() ? Math.max(0, rows - piece.firstRow) : piece.column.rows();
    return new Object[] {
      batch.fields, batch.arrays, new long[] {piece.firstRow, length, piece.dictionaryId}
    };
  }
}
