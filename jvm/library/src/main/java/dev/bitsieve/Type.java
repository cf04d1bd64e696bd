package dev.bitsieve;

/**
 * The type of a column's values, in the machine's byte order. Dates, times and decimals are the
 * integers that hold them, with a {@link Unit}.
 */
public enum Type {
  /** One bit a row, least significant first. */
  BOOL(Abi.BSV_TYPE_BOOL, 1),
  I8(Abi.BSV_TYPE_I8, 8),
  I16(Abi.BSV_TYPE_I16, 16),
  I32(Abi.BSV_TYPE_I32, 32),
  I64(Abi.BSV_TYPE_I64, 64),
  I128(Abi.BSV_TYPE_I128, 128),
  U8(Abi.BSV_TYPE_U8, 8),
  U16(Abi.BSV_TYPE_U16, 16),
  U32(Abi.BSV_TYPE_U32, 32),
  U64(Abi.BSV_TYPE_U64, 64),
  U128(Abi.BSV_TYPE_U128, 128),
  F32(Abi.BSV_TYPE_F32, 32),
  F64(Abi.BSV_TYPE_F64, 64),
  /** Text or binary strings. */
  BYTES(Abi.BSV_TYPE_BYTES, 0),
  /** Nothing but nulls. It goes with every other type. */
  NULL(Abi.BSV_TYPE_NULL, 0),
  /** For {@link Expr#column}: a column of any type, which allows only {@link Expr#isNull}. */
  ANY(Abi.BSV_TYPE_ANY, 0);

  final int code;

  /** The size of a value, or 0 where the type does not fix one. */
  final int bits;

  Type(int code, int bits) {
    this.code = code;
    this.bits = bits;
  }

  boolean isSigned() {
    return compareTo(I8) >= 0 && compareTo(I128) <= 0;
  }

  boolean isUnsigned() {
    return compareTo(U8) >= 0 && compareTo(U128) <= 0;
  }
}
