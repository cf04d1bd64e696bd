package dev.bitsieve;

import java.util.concurrent.TimeUnit;

/**
 * What the integers of a column count: hundredths, days, microseconds. Values of one kind compare
 * exactly across scales and resolutions, and values of different kinds do not compare.
 *
 * <p>A resolution is {@code SECONDS}, {@code MILLISECONDS}, {@code MICROSECONDS} or {@code
 * NANOSECONDS}.
 */
public final class Unit {
  // The kinds, which are the high 16 bits of the C API's BSV_UNIT_ constants.
  private static final int DECIMAL_KIND = 0x801;
  private static final int DATE_KIND = 0x802;
  private static final int TIME_KIND = 0x803;
  private static final int TIMESTAMP_KIND = 0x804;
  private static final int ZONED_KIND = 0x805;
  private static final int DURATION_KIND = 0x806;

  /** No unit. Beside a value of the same type, it is read in that value's unit. */
  public static final Unit RAW = new Unit(0, 0);

  /** Days since 1970. */
  public static final Unit DATE = new Unit(DATE_KIND, 0);

  /** Whole days as milliseconds since 1970, which is Arrow's {@code date64}. */
  public static final Unit DATE_MILLISECONDS = new Unit(DATE_KIND, 3);

  /** As {@code bsv_column.unit}. */
  final int code;

  private Unit(int kind, int parameter) {
    code = kind << 16 | parameter & 0xffff;
  }

  /** Returns the unit of a decimal with {@code scale} digits after the point. Integers have 0. */
  public static Unit decimal(int scale) {
    if (scale != (short) scale) {
      throw new IllegalArgumentException("scale does not fit in 16 bits: " + scale);
    }
    return new Unit(DECIMAL_KIND, scale);
  }

  /** Returns the unit of a time of day. */
  public static Unit time(TimeUnit resolution) {
    return new Unit(TIME_KIND, digits(resolution));
  }

  /** Returns the unit of a timestamp that has no zone. */
  public static Unit timestamp(TimeUnit resolution) {
    return new Unit(TIMESTAMP_KIND, digits(resolution));
  }

  /** Returns the unit of an instant, counted from 1970 in UTC. */
  public static Unit zonedTimestamp(TimeUnit resolution) {
    return new Unit(ZONED_KIND, digits(resolution));
  }

  /** Returns the unit of a length of time. */
  public static Unit duration(TimeUnit resolution) {
    return new Unit(DURATION_KIND, digits(resolution));
  }

  private static int digits(TimeUnit resolution) {
    switch (resolution) {
      case SECONDS:
        return 0;
      case MILLISECONDS:
        return 3;
      case MICROSECONDS:
        return 6;
      case NANOSECONDS:
        return 9;
      default:
        throw new IllegalArgumentException("resolution is coarser than seconds: " + resolution);
    }
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Unit && ((Unit) other).code == code;
  }

  @Override
  public int hashCode() {
    return code;
  }
}
