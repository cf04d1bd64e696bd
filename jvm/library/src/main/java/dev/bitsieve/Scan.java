package dev.bitsieve;

import java.util.Map;
import java.util.Objects;

/** One call of {@link Evaluator#scan}, which the crate's {@code scan.rs} asks for pieces. */
final class Scan {
  private final Evaluator.Source<?> source;

  /** The row after this call's last. */
  private final int end;

  /** The evaluator's latest piece of each column, which keeps its direct buffers alive. */
  private final Map<Integer, Batch> pieces;

  Scan(Evaluator.Source<?> source, int end, Map<Integer, Batch> pieces) {
    this.source = Objects.requireNonNull(source, "source");
    this.end = end;
    this.pieces = pieces;
  }

  /** Returns a piece's fields, its arrays, and its first row, rows and dictionary id. */
  Object[] fetch(int column, int row) throws Exception {
    Piece piece = Objects.requireNonNull(source.fetch(column, row), "the source gave no piece");
    Batch batch = new Batch(piece.column.trimmed());
    pieces.put(column, batch);
    int length =
        piece.column.isConstant() ? Math.max(0, end - piece.firstRow) : piece.column.rows();
    return new Object[] {
      batch.fields, batch.arrays, new long[] {piece.firstRow, length, piece.dictionaryId}
    };
  }
}
