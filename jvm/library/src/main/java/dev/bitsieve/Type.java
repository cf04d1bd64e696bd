package dev.bitsieve;

/**
 * The type of a column's values, in the machine's byte order. Dates, times and decimals are the
 * integers that hold them, with a {@link Unit}.
 */
public enum Type {
  /** One bit a row, least significant first. */
  BOOL(1),
  I8(8),
  I16(16),
  I32(32),
  I64(64),
  I128(128),
  U8(8),
  U16(16),
  U32(32),
  U64(64),
  U128(128),
  F32(32),
  F64(64),
  /** Text or binary strings. */
  BYTES(0),
  /** Nothing but nulls. It goes with every other type. */
  NULL(0),
  /** For {@link Expr#column}: a column of any type, which allows only {@link Expr#isNull}. */
  ANY(0);

  /** The size of a value, or 0 where the type does not fix one. */
  final int bits;

  Type(int bits) {
    this.bits = bits;
  }

  boolean isSigned() {
    return compareTo(I8) >= 0 && compareTo(I128) <= 0;
  }

  boolean isUnsigned() {
    return compareTo(U8) >= 0 && compareTo(U128) <= 0;
  }
}
