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
  /**
   * No unit. It counts that of a date or a time beside it, and is refused beside a decimal whose
   * scale is not 0.
   */
  public static final Unit RAW = new Unit(0, 0);

  /** An integer as SQL writes it: as {@link #RAW}, but a whole number beside a decimal. */
  public static final Unit LITERAL = new Unit(Abi.BSV_UNIT_LITERAL, 0);

  /** Days since 1970. */
  public static final Unit DATE = new Unit(Abi.BSV_UNIT_DATE, 0);

  /** Whole days as milliseconds since 1970, which is Arrow's {@code date64}. */
  public static final Unit DATE_MILLISECONDS = new Unit(Abi.BSV_UNIT_DATE, 3);

  /** As {@code bsv_column.unit}. */
  final int code;

  private Unit(int kind, int parameter) {
    code = kind | parameter & 0xffff;
  }

  /** Returns the unit of a decimal with {@code scale} digits after the point. Integers have 0. */
  public static Unit decimal(int scale) {
    if (scale != (short) scale) {
      throw new IllegalArgumentException("scale does not fit in 16 bits: " + scale);
    }
    return new Unit(Abi.BSV_UNIT_DECIMAL, scale);
  }

  /** Returns the unit of a time of day. */
  public static Unit time(TimeUnit resolution) {
    return new Unit(Abi.BSV_UNIT_TIME, digits(resolution));
  }

  /** Returns the unit of a timestamp that has no zone. */
  public static Unit timestamp(TimeUnit resolution) {
    return new Unit(Abi.BSV_UNIT_TIMESTAMP, digits(resolution));
  }

  /** Returns the unit of an instant, counted from 1970 in UTC. */
  public static Unit zonedTimestamp(TimeUnit resolution) {
    return new Unit(Abi.BSV_UNIT_TIMESTAMP_ZONED, digits(resolution));
  }

  /** Returns the unit of a length of time. */
  public static Unit duration(TimeUnit resolution) {
    return new Unit(Abi.BSV_UNIT_DURATION, digits(resolution));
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
