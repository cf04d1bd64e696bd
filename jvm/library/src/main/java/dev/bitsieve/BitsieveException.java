package dev.bitsieve;

import java.util.OptionalInt;

/** A failure that the native library reported. */
public final class BitsieveException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The kind of failure, named as in the C API. */
  public enum Status {
    ARGUMENT,
    TYPE,
    DATA,
    PATTERN,
    OVERFLOW,
    DIVIDE_BY_ZERO,
    LIMIT,
    UNSUPPORTED,
    MEMORY,
    INTERNAL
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
