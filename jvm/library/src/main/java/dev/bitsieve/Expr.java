package dev.bitsieve;

import static dev.bitsieve.FilterCompiler.holding;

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
    WRAP(Abi.BSV_WRAP),
    /** What would fail gives NULL. */
    NULL_ON_ERROR(Abi.BSV_NULL_ON_ERROR),
    /** A float divisor of 0 fails too. */
    CHECK_DIVISOR(Abi.BSV_CHECK_DIVISOR);

    final int code;

    Arithmetic(int code) {
      this.code = code;
    }
  }

  /** One call of the native builder, which settles literals, units and widths. */
  interface Binding {
    int add(FilterCompiler to, int[] operands);
  }

  final Binding binding;
  final List<Expr> operands;

  private Expr(Binding binding, Expr... operands) {
    this.binding = binding;
    this.operands = List.of(operands);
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
    Objects.requireNonNull(type, "type");
    Objects.requireNonNull(unit, "unit");
    return new Expr((to, none) -> to.column(index, type, unit));
  }

  /** Returns an {@link Type#I32} literal. Like the next, it has {@link Unit#RAW}. */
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
    Batch batch = new Batch(constant);
    return new Expr((to, none) -> Native.literal(to.builder, batch.fields, batch.arrays));
  }

  /** {@code AND}, which is TRUE with no terms. */
  public static Expr and(Expr... terms) {
    return new Expr((to, of) -> Native.and(to.builder, of), terms);
  }

  /** {@code OR}, which is FALSE with no terms. */
  public static Expr or(Expr... terms) {
    return new Expr((to, of) -> Native.or(to.builder, of), terms);
  }

  /** {@code NOT}. */
  public static Expr not(Expr term) {
    return new Expr((to, of) -> Native.not(to.builder, of[0]), term);
  }

  /** Any function. Most have a method of their own too. */
  public static Expr call(SqlFunction function, Expr... arguments) {
    return call(function, 0, arguments);
  }

  /** As {@link #call(SqlFunction, Expr...)}, for a function of text that is to count bytes. */
  public static Expr callOnBytes(SqlFunction function, Expr... arguments) {
    return call(function, Abi.BSV_BINARY, arguments);
  }

  /** {@code COALESCE}: the first value that is not null. Each is computed only where needed. */
  public static Expr coalesce(Expr... values) {
    return call(SqlFunction.COALESCE, values);
  }

  /** {@code IF}. A branch is computed only for its rows, and NULL takes {@code otherwise}. */
  public static Expr ifElse(Expr condition, Expr then, Expr otherwise) {
    return call(SqlFunction.IF, condition, then, otherwise);
  }

  /** {@code this = other}. */
  public Expr equalTo(Expr other) {
    return compare(Abi.BSV_EQ, other);
  }

  /** {@code this <> other}. */
  public Expr notEqualTo(Expr other) {
    return compare(Abi.BSV_NE, other);
  }

  /** {@code this < other}. */
  public Expr lessThan(Expr other) {
    return compare(Abi.BSV_LT, other);
  }

  /** {@code this <= other}. */
  public Expr lessOrEqual(Expr other) {
    return compare(Abi.BSV_LE, other);
  }

  /** {@code this > other}. */
  public Expr greaterThan(Expr other) {
    return compare(Abi.BSV_GT, other);
  }

  /** {@code this >= other}. */
  public Expr greaterOrEqual(Expr other) {
    return compare(Abi.BSV_GE, other);
  }

  /** {@code this IS DISTINCT FROM other}. */
  public Expr isDistinctFrom(Expr other) {
    return compare(Abi.BSV_DISTINCT, other);
  }

  /** {@code this IS NOT DISTINCT FROM other}. */
  public Expr isNotDistinctFrom(Expr other) {
    return compare(Abi.BSV_NOT_DISTINCT, other);
  }

  /** {@code this BETWEEN low AND high}, bounds included. */
  public Expr between(Expr low, Expr high) {
    return new Expr(
        (to, of) -> Native.between(to.builder, of[0], of[1], of[2], to.order), this, low, high);
  }

  /** {@code this IS NULL}. */
  public Expr isNull() {
    return is(Abi.BSV_IS_NULL);
  }

  /** {@code this IS TRUE}. */
  public Expr isTrue() {
    return is(Abi.BSV_IS_TRUE);
  }

  /** {@code this IS FALSE}. */
  public Expr isFalse() {
    return is(Abi.BSV_IS_FALSE);
  }

  /** Whether a float is NaN; NULL for a null. */
  public Expr isNaN() {
    return is(Abi.BSV_IS_NAN);
  }

  /** Whether a float is neither NaN nor infinite; NULL for a null. */
  public Expr isFinite() {
    return is(Abi.BSV_IS_FINITE);
  }

  /** Whether a float is infinite; NULL for a null. */
  public Expr isInfinite() {
    return is(Abi.BSV_IS_INFINITE);
  }

  /** Whether a string is valid UTF-8; NULL for a null. */
  public Expr isUtf8() {
    return is(Abi.BSV_IS_UTF8);
  }

  /** Whether a string matches. The pattern must be open when the filter is compiled. */
  public Expr matches(TextPattern pattern) {
    Handle handle = pattern.handle;
    return new Expr(
        (to, of) -> holding(handle, at -> Native.match(to.builder, of[0], at, 0)), this);
  }

  /** {@code this IN (set)}. The set must be open when the filter is compiled. */
  public Expr in(ValueSet set) {
    Handle handle = set.handle;
    return new Expr((to, of) -> holding(handle, at -> Native.in(to.builder, of[0], at, 0)), this);
  }

  /** {@code this IN (members)}, which have {@link Unit#LITERAL}. They become one set. */
  public Expr in(long... members) {
    return inList(Column.of(members.clone()).withUnit(Unit.LITERAL));
  }

  /** {@code this IN (members)}, which may be null. They become one set. */
  public Expr in(String... members) {
    return inList(Column.copyOf(members));
  }

  private Expr inList(Column members) {
    Binding binding =
        (to, of) -> {
          try (ValueSet set = ValueSet.compile(members)) {
            return in(set).binding.add(to, of);
          }
        };
    return new Expr(binding, this);
  }

  /**
   * Whether a value passes a native {@code bsv_test}. <b>Unsafe:</b> unless {@code test} is the
   * address of one, and {@code context} outlives every filter made of this, the JVM may crash.
   */
  public Expr unsafeTest(long test, long context) {
    return new Expr((to, of) -> Native.test(to.builder, of[0], test, context, 0), this);
  }

  /** {@code this + other}. */
  public Expr add(Expr other, Arithmetic... options) {
    return arithmetic(Abi.BSV_ADD, other, options);
  }

  /** {@code this - other}. */
  public Expr subtract(Expr other, Arithmetic... options) {
    return arithmetic(Abi.BSV_SUBTRACT, other, options);
  }

  /** {@code this * other}. */
  public Expr multiply(Expr other, Arithmetic... options) {
    return arithmetic(Abi.BSV_MULTIPLY, other, options);
  }

  /**
   * {@code this / other}. Whole numbers truncate toward zero. A quotient of decimals or durations
   * can only be compared, which is exact.
   */
  public Expr divide(Expr other, Arithmetic... options) {
    return arithmetic(Abi.BSV_DIVIDE, other, options);
  }

  /** {@code this % other}. */
  public Expr remainder(Expr other, Arithmetic... options) {
    return arithmetic(Abi.BSV_REMAINDER, other, options);
  }

  /** {@code ABS(this)}, which overflows for an integer type's lowest value. */
  public Expr abs(Arithmetic... options) {
    return call(SqlFunction.ABS, flags(options), this);
  }

  /** {@code this & other}, for integers. */
  public Expr bitAnd(Expr other) {
    return call(SqlFunction.BIT_AND, this, other);
  }

  /**
   * {@code CAST}: to its own type, to a wider integer, to a finer scale or resolution, to a float,
   * or between a date and a timestamp with no zone. Compiling refuses any other as {@code
   * UNSUPPORTED}.
   */
  public Expr cast(Type type, Unit unit, Arithmetic... options) {
    int code = type.code;
    int unitCode = unit.code;
    int flags = flags(options);
    return new Expr((to, of) -> Native.cast(to.builder, of[0], code, unitCode, flags), this);
  }

  /** The year of a date or of a timestamp with no zone. Like each date part, it is an I32. */
  public Expr year() {
    return call(SqlFunction.YEAR, this);
  }

  /** The month, from 1 to 12. */
  public Expr month() {
    return call(SqlFunction.MONTH, this);
  }

  /** The day of the month, from 1. */
  public Expr day() {
    return call(SqlFunction.DAY, this);
  }

  /** The day of the week: Monday is 1 and Sunday 7. */
  public Expr dayOfWeek() {
    return call(SqlFunction.DAY_OF_WEEK, this);
  }

  /** The hour, from 0 to 23. */
  public Expr hour() {
    return call(SqlFunction.HOUR, this);
  }

  /** The minute, from 0 to 59. */
  public Expr minute() {
    return call(SqlFunction.MINUTE, this);
  }

  /** The number of code points, as an I64. */
  public Expr length() {
    return call(SqlFunction.LENGTH, this);
  }

  /** The number of bytes, as an I64. */
  public Expr byteLength() {
    return callOnBytes(SqlFunction.LENGTH, this);
  }

  /** The code points from {@code start} on. The first is 1, as in SQL. */
  public Expr substring(long start) {
    return call(SqlFunction.SUBSTRING, this, literal(start));
  }

  /** At most {@code count} code points from {@code start} on. */
  public Expr substring(long start, long count) {
    return call(SqlFunction.SUBSTRING, this, literal(start), literal(count));
  }

  /** As {@link #substring(long)}, in bytes. */
  public Expr byteSubstring(long start) {
    return callOnBytes(SqlFunction.SUBSTRING, this, literal(start));
  }

  /** As {@link #substring(long, long)}, in bytes. */
  public Expr byteSubstring(long start, long count) {
    return callOnBytes(SqlFunction.SUBSTRING, this, literal(start), literal(count));
  }

  /** Removes U+0020, and no other space, from both ends. */
  public Expr trim() {
    return call(SqlFunction.TRIM, this);
  }

  /** Removes U+0020 from the start. */
  public Expr trimLeft() {
    return call(SqlFunction.LTRIM, this);
  }

  /** Removes U+0020 from the end. */
  public Expr trimRight() {
    return call(SqlFunction.RTRIM, this);
  }

  private Expr compare(int op, Expr other) {
    return new Expr(
        (to, of) -> Native.compare(to.builder, of[0], op, of[1], to.order), this, other);
  }

  private Expr is(int test) {
    return new Expr((to, of) -> Native.is(to.builder, of[0], test, 0), this);
  }

  private Expr arithmetic(int op, Expr other, Arithmetic[] options) {
    int flags = flags(options);
    return new Expr(
        (to, of) -> Native.arithmetic(to.builder, of[0], op, of[1], flags), this, other);
  }

  private static Expr call(SqlFunction function, int flags, Expr... arguments) {
    int code = function.code;
    return new Expr((to, of) -> Native.call(to.builder, code, of, flags), arguments);
  }

  private static int flags(Arithmetic[] options) {
    return Native.flags(options, option -> option.code);
  }
}
