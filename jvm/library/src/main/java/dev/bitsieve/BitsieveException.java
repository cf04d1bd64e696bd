package dev.bitsieve;

import java.util.OptionalInt;

/** A failure that the native library reported. */
public final class BitsieveException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The kind of failure, named as in the C API. */
  public enum Status {
    ARGUMENT(Abi.BSV_ERROR_ARGUMENT),
    TYPE(Abi.BSV_ERROR_TYPE),
    DATA(Abi.BSV_ERROR_DATA),
    PATTERN(Abi.BSV_ERROR_PATTERN),
    OVERFLOW(Abi.BSV_ERROR_OVERFLOW),
    DIVIDE_BY_ZERO(Abi.BSV_ERROR_DIVIDE_BY_ZERO),
    LIMIT(Abi.BSV_ERROR_LIMIT),
    UNSUPPORTED(Abi.BSV_ERROR_UNSUPPORTED),
    MEMORY(Abi.BSV_ERROR_MEMORY),
    INTERNAL(Abi.BSV_ERROR_INTERNAL),
    IO(Abi.BSV_ERROR_IO);

    final int code;

    Status(int code) {
      this.code = code;
    }
  }

  private final Status status;
  private final int row;

  BitsieveException(Status status, int row, String message) {
    super(message);
    this.status = status;
    this.row = row;
  }

  /** Returns the kind of failure. */
  public Status status() {
    return status;
  }

  /** Returns the first row at fault, if the fault lies in a row. */
  public OptionalInt row() {
    return row < 0 ? OptionalInt.empty() : OptionalInt.of(row);
  }
}
