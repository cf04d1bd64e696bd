package dev.bitsieve;

/** How a column's values lie in memory: the part of a {@code bsv_column} that slices share. */
final class Storage {
  enum Layout {
    FLAT,
    CONSTANT,
    OFFSETS32,
    OFFSETS64,
    SPANS32,
    ARROW_VIEW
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
}
