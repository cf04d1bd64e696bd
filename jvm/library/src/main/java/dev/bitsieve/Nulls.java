package dev.bitsieve;

/** Which rows of a column are null: validity bits, or a byte a row that is not 0 for a null. */
final class Nulls {
  final Memory memory;

  /** The bit or byte of row 0. */
  final long offset;

  final boolean bytePerRow;

  Nulls(Memory memory, long offset, boolean bytePerRow) {
    this.memory = memory;
    this.offset = offset;
    this.bytePerRow = bytePerRow;
  }

  Nulls skip(int rows) {
    return new Nulls(memory, offset + rows, bytePerRow);
  }

  /** Returns the same nulls, with no more memory than {@code rows} rows need. */
  Nulls trimmed(int rows) {
    if (bytePerRow) {
      return new Nulls(memory.window(offset, rows), 0, true);
    }
    return new Nulls(memory.window(offset / 8, (offset % 8 + rows + 7) / 8), offset % 8, false);
  }
}
