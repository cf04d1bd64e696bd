// Generated from bitsieve.h by `make header`.
package dev.bitsieve;

/** The functions of {@link Expr#call}, named as the C API's {@code BSV_FN_} constants are. */
public enum SqlFunction {
  YEAR(2305),
  MONTH(2306),
  DAY(2307),
  DAY_OF_WEEK(2308),
  HOUR(2309),
  MINUTE(2310),
  LENGTH(2311),
  ABS(2312),
  BIT_AND(2313),
  SUBSTRING(2314),
  TRIM(2315),
  LTRIM(2316),
  RTRIM(2317),
  COALESCE(2318),
  IF(2319),
  POSITION(2320);

  final int code;

  SqlFunction(int code) {
    this.code = code;
  }
}
