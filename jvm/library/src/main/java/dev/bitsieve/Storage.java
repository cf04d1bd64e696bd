package dev.bitsieve;

/** How a column's values lie in memory: the part of a {@code bsv_column} that slices share. */
final class Storage {
  enum Layout {
    FLAT(Abi.BSV_LAYOUT_FLAT),
    CONSTANT(Abi.BSV_LAYOUT_CONSTANT),
    OFFSETS32(Abi.BSV_LAYOUT_OFFSETS32),
    OFFSETS64(Abi.BSV_LAYOUT_OFFSETS64),
    SPANS32(Abi.BSV_LAYOUT_SPANS32),
    ARROW_VIEW(Abi.BSV_LAYOUT_ARROW_VIEW),
    PARQUET_RLE(Abi.BSV_LAYOUT_PARQUET_RLE),
    PARQUET_PLAIN(Abi.BSV_LAYOUT_PARQUET_PLAIN),
    PARQUET_DELTA_LENGTH(Abi.BSV_LAYOUT_PARQUET_DELTA_LENGTH),
    RUN_ENDS(Abi.BSV_LAYOUT_RUN_ENDS);

    final int code;

    Layout(int code) {
      this.code = code;
    }
  }

  final Type type;
  final Layout layout;
  final int unit;
  final int width;

  // Each is null where the layout has no use for it.
  final Memory values;
  final Memory data;
  final Memory sizes;

  Storage(Type type, Layout layout, int unit, int width, Memory values, Memory data, Memory sizes) {
    this.type = type;
    this.layout = layout;
    this.unit = unit;
    this.width = width;
    this.values = values;
    this.data = data;
    this.sizes = sizes;
  }

  static Storage numbers(Type type, Layout layout, Memory values) {
    return new Storage(type, layout, 0, 0, values, null, null);
  }

  static Storage strings(Layout layout, Memory values, Memory data, Memory sizes) {
    return new Storage(Type.BYTES, layout, 0, 0, values, data, sizes);
  }

  Storage withUnit(Unit unit) {
    return new Storage(type, layout, unit.code, width, values, data, sizes);
  }

  boolean isParquet() {
    return layout == Layout.PARQUET_RLE
        || layout == Layout.PARQUET_PLAIN
        || layout == Layout.PARQUET_DELTA_LENGTH;
  }

  /** Returns the bits that a row takes in {@link #values}, or 0 if rows have no place there. */
  long bitsPerRow() {
    switch (layout) {
      case FLAT:
        return type == Type.BYTES ? 8L * width : type.bits;
      case OFFSETS32:
      case SPANS32:
        return Integer.SIZE;
      case OFFSETS64:
        return Long.SIZE;
      default:
        return 0;
    }
  }

  /** Returns the storage of {@code rows} rows from row {@code from}, which is a multiple of 8. */
  Storage window(long from, long rows) {
    long start = from / 8 * bitsPerRow();
    // The offset layouts have an entry after their last row.
    long size = ((rows + 1) * bitsPerRow() + 7) / 8;
    Memory sizesKept = layout == Layout.SPANS32 ? sizes.window(start, size) : sizes;
    return new Storage(type, layout, unit, width, values.window(start, size), data, sizesKept);
  }
}
