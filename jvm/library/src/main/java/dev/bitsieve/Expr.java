package dev.bitsieve;

import java.util.List;
import java.util.Objects;

/**
 * An immutable expression with SQL's three-valued logic, for {@link Filter#compile}.
 *
 * <p>Operands are columns, literals or arithmetic, and have the same type: there are no casts. The
 * terms of {@link #and}, {@link #or} and {@link #not} are predicates or {@link Type#BOOL} operands.
 * Types are checked when the filter is compiled.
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
    LITERAL
  }

  final Op op;
  final List<Expr> operands;

  /** A column's index, a literal's {@link Column}, or the {@link Handle} of a pattern or set. */
  final Object subject;

  /** A column's type, or the options of arithmetic. */
  final int options;

  private Expr(Op op, Object subject, int options, Expr... operands) {
    this.op = op;
    this.subject = subject;
    this.options = options;
    this.operands = List.of(operands);
  }

  private static Expr node(Op op, Expr... operands) {
    return new Expr(op, null, 0, operands);
  }

  /** Refers to each batch's column at {@code index}, whose {@link Column#type} is {@code type}. */
  public static Expr column(int index, Type type) {
    if (index < 0) {
      throw new IllegalArgumentException("index is negative: " + index);
    }
    return new Expr(Op.COLUMN, index, type.ordinal());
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
}
