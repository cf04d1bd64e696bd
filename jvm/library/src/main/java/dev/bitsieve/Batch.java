package dev.bitsieve;

/**
 * Columns in the form that crosses JNI: numbers in {@link #fields}, heap memory in {@link #arrays}.
 * The crate's {@code batch.rs} reads it. A batch keeps its direct buffers alive while it is
 * reachable.
 */
final class Batch {
  private static final int TYPE = 0;
  private static final int LAYOUT = 1;
  private static final int UNIT = 2;
  private static final int WIDTH = 3;
  private static final int ROWS = 4;
  private static final int OFFSET = 5;
  private static final int VALIDITY_OFFSET = 6;
  private static final int DATA_SIZE = 7;
  private static final int POSITIONS = 8;
  private static final int ON_HEAP = 12;
  private static final int NULL_BYTES = 13;
  private static final int DICTIONARY = 14;
  private static final int BUFFER_SIZES = 15;
  private static final int FIELDS = 19;
  private static final int BUFFERS = 4;

  final long[] fields;
  final Object[] arrays;
  private final Column[] columns;

  /** Encodes the columns, then their dictionaries. Nobody else may hold the array. */
  Batch(Column... columns) {
    this.columns = columns;
    int total = columns.length;
    for (Column column : columns) {
      total += column.dictionary == null ? 0 : 1;
    }
    fields = new long[Math.multiplyExact(total, FIELDS)];
    arrays = new Object[total * BUFFERS];
    int next = columns.length;
    for (int index = 0; index < columns.length; index++) {
      put(index, columns[index]);
      if (columns[index].dictionary != null) {
        fields[index * FIELDS + DICTIONARY] = next;
        put(next++, columns[index].dictionary);
      }
    }
  }

  private void put(int index, Column column) {
    int at = index * FIELDS;
    Storage storage = column.storage;
    fields[at + TYPE] = storage.type.code;
    fields[at + LAYOUT] = storage.layout.code;
    fields[at + UNIT] = storage.unit;
    fields[at + WIDTH] = storage.width;
    fields[at + ROWS] = column.rows();
    fields[at + OFFSET] = column.offset;
    if (storage.layout == Storage.Layout.RUN_ENDS) {
      fields[at + DATA_SIZE] = storage.values.size() * 8 / storage.type.bits;
    } else if (storage.data != null) {
      fields[at + DATA_SIZE] = storage.data.size();
    }
    put(index, 0, storage.values);
    put(index, 2, storage.data);
    put(index, 3, storage.sizes);
    if (column.nulls != null) {
      fields[at + VALIDITY_OFFSET] = column.nulls.offset;
      fields[at + NULL_BYTES] = column.nulls.bytePerRow ? 1 : 0;
      put(index, 1, column.nulls.memory);
    }
  }

  private void put(int index, int buffer, Memory memory) {
    if (memory != null) {
      memory.checkAlive();
      fields[index * FIELDS + POSITIONS + buffer] = memory.position;
      fields[index * FIELDS + BUFFER_SIZES + buffer] = memory.size();
      fields[index * FIELDS + ON_HEAP] |= memory.array == null ? 0 : 1 << buffer;
      arrays[index * BUFFERS + buffer] = memory.array;
    }
  }

  /** Decodes a column in native memory, which its dictionary follows. */
  static Column decode(long[] fields) {
    return decode(fields, 0, fields[DICTIONARY] == 0 ? null : decode(fields, FIELDS, null));
  }

  private static Column decode(long[] fields, int at, Column dictionary) {
    long rows = fields[at + ROWS];
    if (rows < 0 || rows > Integer.MAX_VALUE) {
      throw new IllegalArgumentException("a column holds at most 2^31 - 1 rows, not " + rows);
    }
    Type type = Native.find(Type.values(), each -> each.code, fields[at + TYPE]).orElseThrow();
    Storage.Layout layout =
        Native.find(Storage.Layout.values(), each -> each.code, fields[at + LAYOUT]).orElseThrow();
    // Only the size of the data or of the run ends is known, and only that is read again.
    boolean hasRuns = layout == Storage.Layout.RUN_ENDS;
    long size = fields[at + DATA_SIZE];
    Storage storage =
        new Storage(
            type,
            layout,
            (int) fields[at + UNIT],
            (int) fields[at + WIDTH],
            Memory.unsafeOf(fields[at + POSITIONS], hasRuns ? size * type.bits / 8 : 0),
            Memory.unsafeOf(fields[at + POSITIONS + 2], hasRuns ? 0 : size),
            Memory.unsafeOf(fields[at + POSITIONS + 3], 0));
    long validity = fields[at + POSITIONS + 1];
    Nulls nulls = new Nulls(Memory.unsafeOf(validity, 0), fields[at + VALIDITY_OFFSET], false);
    return new Column(
        storage, fields[at + OFFSET], (int) rows, validity == 0 ? null : nulls, dictionary);
  }

  void checkRows(int rows) {
    for (int index = 0; index < columns.length; index++) {
      if (!columns[index].isConstant() && columns[index].rows() != rows) {
        throw new IllegalArgumentException(
            "column " + index + " has " + columns[index].rows() + " rows, not " + rows);
      }
    }
  }

  /** Refuses an output that a column reads: writing could change offsets after their check. */
  void checkApart(String name, long[] output) {
    for (Object array : arrays) {
      if (array == output) {
        throw new IllegalArgumentException(name + ": a column reads the same array");
      }
    }
  }
}
