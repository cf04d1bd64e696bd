package dev.bitsieve;

import java.util.List;
import java.util.Objects;

/**
 * An immutable expression with SQL's three-valued logic, for {@link Filter#compile}.
 *
 * <p>Comparisons go by exact value across integer types, decimal scales and resolutions of time. An
 * integer against a float, or a date against a timestamp, needs a {@link #cast}. The terms of
 * {@link #and}, {@link #or} and {@link #not} are predicates or {@link Type#BOOL} operands. Types
 * are checked when the filter is compiled.
 */
public final class Expr {
  /** Options of arithmetic, which without them fails on an overflow or an integer divisor of 0. */
  public enum Arithmetic {
    /** Integers wrap on overflow. */
    WRAP,
    /** What would fail gives NULL. */
    NULL_ON_ERROR,
    /** A float divisor of 0 fails too. */
    CHECK_DIVISOR
  }

  enum Op {
    COLUMN,
    EQ,
    NE,
    LT,
    LE,
    GT,
    GE,
    DISTINCT,
    NOT_DISTINCT,
    BETWEEN,
    IS_NULL,
    IS_TRUE,
    IS_FALSE,
    IS_NAN,
    IS_FINITE,
    IS_INFINITE,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    MATCH,
    IN,
    AND,
    OR,
    NOT,
    CAST,
    YEAR,
    MONTH,
    DAY,
    DAY_OF_WEEK,
    HOUR,
    MINUTE,
    LENGTH,
    BYTE_LENGTH,
    ABS,
    BIT_AND,
    SUBSTRING,
    BYTE_SUBSTRING,
    TRIM,
    TRIM_LEFT,
    TRIM_RIGHT,
    COALESCE,
    IF,
    LITERAL
  }

  final Op op;
  final List<Expr> operands;

  /** A column's index, a literal's {@link Column}, or the {@link Handle} of a pattern or set. */
  final Object subject;

  /** The {@link Arithmetic} options, as bits. */
  final int options;

  // Those of a column or a cast, or else null.
  final Type type;
  final Unit unit;

  private Expr(Op op, Object subject, int options, Expr... operands) {
    this(op, subject, null, null, options, operands);
  }

  private Expr(Op op, Object subject, Type type, Unit unit, int options, Expr... operands) {
    this.op = op;
    this.subject = subject;
    this.type = type;
    this.unit = unit;
    this.options = options;
    this.operands = List.of(operands);
  }

  private static Expr node(Op op, Expr... operands) {
    return new Expr(op, null, 0, operands);
  }

  /** Refers to each batch's column at {@code index}, whose {@link Column#type} is {@code type}. */
  public static Expr column(int index, Type type) {
    return column(index, type, Unit.RAW);
  }

  /**
   * As {@link #column(int, Type)}, with the unit known now, as casts and date parts need it. A
   * batch whose column has another unit is refused.
   */
  public static Expr column(int index, Type type, Unit unit) {
    if (index < 0) {
      throw new IllegalArgumentException("index is negative: " + index);
    }
    return new Expr(
        Op.COLUMN,
        index,
        Objects.requireNonNull(type, "type"),
        Objects.requireNonNull(unit, "unit"),
        0);
  }

  /** Returns an {@link Type#I32} literal. */
  public static Expr literal(int value) {
    return literal(Column.constant(Type.I32, value));
  }

  /** Returns an {@link Type#I64} literal. */
  public static Expr literal(long value) {
    return literal(Column.constant(Type.I64, value));
  }

  /** Returns an {@link Type#F32} literal. */
  public static Expr literal(float value) {
    return literal(Column.constantF32(value));
  }

  /** Returns an {@link Type#F64} literal. */
  public static Expr literal(double value) {
    return literal(Column.constantF64(value));
  }

  /** Returns a {@link Type#BYTES} literal, in UTF-8. */
  public static Expr literal(String value) {
    return literal(Column.constantBytes(Encoding.utf8(value)));
  }

  /** Returns a literal of any type, from one of {@link Column}'s constants. */
  public static Expr literal(Column constant) {
    if (!Objects.requireNonNull(constant, "constant").isConstant()) {
      throw new IllegalArgumentException("a literal needs a constant column");
    }
    return new Expr(Op.LITERAL, constant, 0);
  }

  /** {@code AND}, which is TRUE with no terms. */
  public static Expr and(Expr... terms) {
    return node(Op.AND, terms);
  }

  /** {@code OR}, which is FALSE with no terms. */
  public static Expr or(Expr... terms) {
    return node(Op.OR, terms);
  }

  /** {@code NOT}. */
  public static Expr not(Expr term) {
    return node(Op.NOT, term);
  }

  /** {@code COALESCE}: the first value that is not null. Each is computed only where needed. */
  public static Expr coalesce(Expr... values) {
    return node(Op.COALESCE, values);
  }

  /** {@code IF}. A branch is computed only for its rows, and NULL takes {@code otherwise}. */
  public static Expr ifElse(Expr condition, Expr then, Expr otherwise) {
    return node(Op.IF, condition, then, otherwise);
  }

  /** {@code this = other}. */
  public Expr equalTo(Expr other) {
    return node(Op.EQ, this, other);
  }

  /** {@code this <> other}. */
  public Expr notEqualTo(Expr other) {
    return node(Op.NE, this, other);
  }

  /** {@code this < other}. */
  public Expr lessThan(Expr other) {
    return node(Op.LT, this, other);
  }

  /** {@code this <= other}. */
  public Expr lessOrEqual(Expr other) {
    return node(Op.LE, this, other);
  }

  /** {@code this > other}. */
  public Expr greaterThan(Expr other) {
    return node(Op.GT, this, other);
  }

  /** {@code this >= other}. */
  public Expr greaterOrEqual(Expr other) {
    return node(Op.GE, this, other);
  }

  /** {@code this IS DISTINCT FROM other}. */
  public Expr isDistinctFrom(Expr other) {
    return node(Op.DISTINCT, this, other);
  }

  /** {@code this IS NOT DISTINCT FROM other}. */
  public Expr isNotDistinctFrom(Expr other) {
    return node(Op.NOT_DISTINCT, this, other);
  }

  /** {@code this BETWEEN low AND high}, bounds included. */
  public Expr between(Expr low, Expr high) {
    return node(Op.BETWEEN, this, low, high);
  }

  /** {@code this IS NULL}. */
  public Expr isNull() {
    return node(Op.IS_NULL, this);
  }

  /** {@code this IS TRUE}, for a {@link Type#BOOL} operand. */
  public Expr isTrue() {
    return node(Op.IS_TRUE, this);
  }

  /** {@code this IS FALSE}, for a {@link Type#BOOL} operand. */
  public Expr isFalse() {
    return node(Op.IS_FALSE, this);
  }

  /** Whether a float is NaN; NULL for a null. */
  public Expr isNaN() {
    return node(Op.IS_NAN, this);
  }

  /** Whether a float is neither NaN nor infinite; NULL for a null. */
  public Expr isFinite() {
    return node(Op.IS_FINITE, this);
  }

  /** Whether a float is infinite; NULL for a null. */
  public Expr isInfinite() {
    return node(Op.IS_INFINITE, this);
  }

  /** Whether a string matches. The pattern must be open when the filter is compiled. */
  public Expr matches(TextPattern pattern) {
    return new Expr(Op.MATCH, pattern.handle, 0, this);
  }

  /** {@code this IN (set)}. The set must be open when the filter is compiled. */
  public Expr in(ValueSet set) {
    return new Expr(Op.IN, set.handle, 0, this);
  }

  /** {@code this + other}. */
  public Expr add(Expr other, Arithmetic... options) {
    return new Expr(Op.ADD, null, Native.bits(options), this, other);
  }

  /** {@code this - other}. */
  public Expr subtract(Expr other, Arithmetic... options) {
    return new Expr(Op.SUBTRACT, null, Native.bits(options), this, other);
  }

  /** {@code this * other}. */
  public Expr multiply(Expr other, Arithmetic... options) {
    return new Expr(Op.MULTIPLY, null, Native.bits(options), this, other);
  }

  /** {@code this / other}, truncated toward zero for integers. */
  public Expr divide(Expr other, Arithmetic... options) {
    return new Expr(Op.DIVIDE, null, Native.bits(options), this, other);
  }

  /** {@code this % other}. */
  public Expr remainder(Expr other, Arithmetic... options) {
    return new Expr(Op.REMAINDER, null, Native.bits(options), this, other);
  }

  /** {@code ABS(this)}, which overflows for an integer type's lowest value. */
  public Expr abs(Arithmetic... options) {
    return new Expr(Op.ABS, null, Native.bits(options), this);
  }

  /** {@code this & other}, for integers. */
  public Expr bitAnd(Expr other) {
    return node(Op.BIT_AND, this, other);
  }

  /**
   * {@code CAST}: to a wider integer, to a finer scale or resolution, to {@link Type#F64}, or
   * between a date and a timestamp with no zone. Compiling refuses any other as {@code
   * UNSUPPORTED}.
   */
  public Expr cast(Type type, Unit unit, Arithmetic... options) {
    return new Expr(
        Op.CAST,
        null,
        Objects.requireNonNull(type, "type"),
        Objects.requireNonNull(unit, "unit"),
        Native.bits(options),
        this);
  }

  /** The year of a date or of a timestamp with no zone. Like each date part, it is an I32. */
  public Expr year() {
    return node(Op.YEAR, this);
  }

  /** The month, from 1 to 12. */
  public Expr month() {
    return node(Op.MONTH, this);
  }

  /** The day of the month, from 1. */
  public Expr day() {
    return node(Op.DAY, this);
  }

  /** The day of the week: Monday is 1 and Sunday 7. */
  public Expr dayOfWeek() {
    return node(Op.DAY_OF_WEEK, this);
  }

  /** The hour, from 0 to 23. */
  public Expr hour() {
    return node(Op.HOUR, this);
  }

  /** The minute, from 0 to 59. */
  public Expr minute() {
    return node(Op.MINUTE, this);
  }

  /** The number of code points, as an I64. */
  public Expr length() {
    return node(Op.LENGTH, this);
  }

  /** The number of bytes, as an I64. */
  public Expr byteLength() {
    return node(Op.BYTE_LENGTH, this);
  }

  /** The code points from {@code start} on. The first is 1, as in SQL. */
  public Expr substring(long start) {
    return node(Op.SUBSTRING, this, literal(start));
  }

  /** At most {@code count} code points from {@code start} on. */
  public Expr substring(long start, long count) {
    return node(Op.SUBSTRING, this, literal(start), literal(count));
  }

  /** As {@link #substring(long)}, in bytes. */
  public Expr byteSubstring(long start) {
    return node(Op.BYTE_SUBSTRING, this, literal(start));
  }

  /** As {@link #substring(long, long)}, in bytes. */
  public Expr byteSubstring(long start, long count) {
    return node(Op.BYTE_SUBSTRING, this, literal(start), literal(count));
  }

  /** Removes U+0020, and no other space, from both ends. */
  public Expr trim() {
    return node(Op.TRIM, this);
  }

  /** Removes U+0020 from the start. */
  public Expr trimLeft() {
    return node(Op.TRIM_LEFT, this);
  }

  /** Removes U+0020 from the end. */
  public Expr trimRight() {
    return node(Op.TRIM_RIGHT, this);
  }
}
