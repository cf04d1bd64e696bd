package dev.bitsieve;

/** How floats compare. Engines disagree, so there is no default. */
public enum FloatOrder {
  /** IEEE 754's total order: NaNs are equal only with the same bits, and -0 is below +0. */
  TOTAL(Abi.BSV_FLOAT_TOTAL),
  /** Spark's and DuckDB's: all NaNs are equal and above every number, and -0 equals +0. */
  SQL(Abi.BSV_FLOAT_SQL),
  /** Java's operators: NaN is unordered, and -0 equals +0. */
  IEEE(Abi.BSV_FLOAT_IEEE);

  final int code;

  FloatOrder(int code) {
    this.code = code;
  }
}
