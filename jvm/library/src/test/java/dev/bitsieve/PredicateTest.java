package dev.bitsieve;

import static dev.bitsieve.Expr.literal;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bitsieve.BitsieveException.Status;
import dev.bitsieve.Expr.Arithmetic;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each operator, type and option reaches the kernel of the same name. */
class PredicateTest {
  private static final Memory LAST_IS_NULL = Memory.of(new byte[] {0, 0, 0, 1});
  private static final Column INTS = Column.of(new int[] {1, 2, 3, 4}).withNullBytes(LAST_IS_NULL);
  private static final Expr X = Expr.column(0, Type.I32);

  @Test
  void comparisons() {
    assertEquals("FTFN", Answers.of(X.equalTo(literal(2)), INTS));
    assertEquals("TFTN", Answers.of(X.notEqualTo(literal(2)), INTS));
    assertEquals("TFFN", Answers.of(X.lessThan(literal(2)), INTS));
    assertEquals("TTFN", Answers.of(X.lessOrEqual(literal(2)), INTS));
    assertEquals("FFTN", Answers.of(X.greaterThan(literal(2)), INTS));
    assertEquals("FTTN", Answers.of(X.greaterOrEqual(literal(2)), INTS));
    assertEquals("TFTT", Answers.of(X.isDistinctFrom(literal(2)), INTS));
    assertEquals("FFFT", Answers.of(X.isNotDistinctFrom(literal(Column.constantNull())), INTS));
    assertEquals("FTTN", Answers.of(X.between(literal(2), literal(3)), INTS));
    assertEquals("TTTN", Answers.of(X.equalTo(Expr.column(1, Type.I32)), INTS, INTS));
  }

  @ParameterizedTest
  @EnumSource(names = "[IU]\\d+", mode = EnumSource.Mode.MATCH_ALL)
  void integersHaveTheirWidthAndSign(Type type) {
    byte[] bytes = new byte[2 * type.bits / 8];
    Arrays.fill(bytes, 0, type.bits / 8, (byte) -1);
    Column onesThenZero = Column.of(type, Memory.of(bytes), 2);
    BigInteger limit = BigInteger.ONE.shiftLeft(type.bits);
    BigInteger ones = (type.isSigned() ? BigInteger.ZERO : limit).subtract(BigInteger.ONE);
    Expr x = Expr.column(0, type);
    assertEquals("TF", Answers.of(x.equalTo(literal(Column.constant(type, ones))), onesThenZero));
    assertEquals(
        type.isSigned() ? "TT" : "FT",
        Answers.of(x.lessThan(literal(Column.constant(type, 1))), onesThenZero));
    assertThrows(IllegalArgumentException.class, () -> Column.constant(type, limit));
  }

  @Test
  void floats() {
    Column doubles = Column.of(new double[] {Double.NaN, -0.0, 1, Double.NEGATIVE_INFINITY});
    Expr x = Expr.column(0, Type.F64);
    assertEquals("TFTF", Answers.of(x.greaterOrEqual(literal(0.0)), FloatOrder.TOTAL, doubles));
    assertEquals("TTTF", Answers.of(x.greaterOrEqual(literal(0.0)), FloatOrder.SQL, doubles));
    assertEquals("FTTF", Answers.of(x.greaterOrEqual(literal(0.0)), FloatOrder.IEEE, doubles));
    assertEquals("TFFF", Answers.of(x.isNaN(), doubles));
    assertEquals("FTTF", Answers.of(x.isFinite(), doubles));
    assertEquals("FFFT", Answers.of(x.isInfinite(), doubles));
    Column floats = Column.of(Type.F32, Memory.of(new float[] {1, 2}), 2);
    assertEquals("FT", Answers.of(Expr.column(0, Type.F32).equalTo(literal(2f)), floats));
    assertFails(Status.ARGUMENT, () -> Filter.compile(x.lessThan(literal(1.0))));
  }

  @Test
  void logic() {
    Column bits =
        Column.of(Type.BOOL, Memory.of(new byte[] {0b1101}), 4).withNullBytes(LAST_IS_NULL);
    Expr flag = Expr.column(0, Type.BOOL);
    Expr big = Expr.column(1, Type.I32).greaterThan(literal(1));
    assertEquals("TFTF", Answers.of(flag.isTrue(), bits));
    assertEquals("FTFF", Answers.of(flag.isFalse(), bits));
    assertEquals("FFFT", Answers.of(flag.isNull(), bits));
    assertEquals("FTFN", Answers.of(Expr.not(flag), bits));
    assertEquals("FFTN", Answers.of(Expr.and(flag, big), bits, INTS));
    assertEquals("TTTN", Answers.of(Expr.or(flag, big), bits, INTS));
    assertEquals("TTTT", Answers.of(Expr.or(flag, literal(Column.constantBool(true))), bits));
    assertEquals("TTTT", Answers.of(Expr.and(), bits));
  }

  @Test
  void arithmetic() {
    assertEquals("TFFN", Answers.of(X.add(literal(2)).equalTo(literal(3)), INTS));
    assertEquals("FFTN", Answers.of(X.subtract(literal(2)).equalTo(literal(1)), INTS));
    assertEquals("FTFN", Answers.of(X.multiply(literal(3)).equalTo(literal(6)), INTS));
    assertEquals("FTTN", Answers.of(X.divide(literal(2)).equalTo(literal(1)), INTS));
    assertEquals("TFTN", Answers.of(X.remainder(literal(2)).equalTo(literal(1)), INTS));

    Expr nearMax = literal(Integer.MAX_VALUE - 1);
    assertEquals("FTTN", Answers.of(X.add(nearMax, Arithmetic.WRAP).lessThan(literal(0)), INTS));
    assertEquals("FTTT", Answers.of(X.add(nearMax, Arithmetic.NULL_ON_ERROR).isNull(), INTS));
    Expr overflows = X.add(nearMax).lessThan(literal(0));
    assertEquals(
        OptionalInt.of(1), assertFails(Status.OVERFLOW, () -> Answers.of(overflows, INTS)).row());
    Expr quotient = literal(1.0).divide(Expr.column(0, Type.F64), Arithmetic.CHECK_DIVISOR);
    assertFails(
        Status.DIVIDE_BY_ZERO, () -> Answers.of(quotient.isNaN(), Column.of(new double[] {0})));
  }

  @Test
  void sets() {
    assertEquals("TFTN", Answers.of(ValueSet.compile(Column.of(new int[] {3, 1, 9})), INTS));
    Column words = Column.copyOf("😀", "a", "");
    assertEquals("TNT", Answers.of(ValueSet.compile(Column.copyOf("", null, "😀")), words));
    Column nan = Column.of(new double[] {Double.NaN});
    assertEquals("T", Answers.of(ValueSet.compile(nan, FloatOrder.SQL), nan));
    assertEquals("F", Answers.of(ValueSet.compile(nan, FloatOrder.IEEE), nan));
  }

  @Test
  void listsBecomeSets() {
    assertEquals("TFTN", Answers.of(X.in(3, 1, 1L << 40), INTS));
    Expr cents = Expr.column(0, Type.I32, Unit.decimal(2));
    assertEquals("FTF", Answers.of(cents.in(1, 3), Column.of(new int[] {1, 100, 200})));
    Column words = Column.copyOf("😀", "a", "");
    assertEquals("TNT", Answers.of(Expr.column(0, Type.BYTES).in("", null, "😀"), words));
  }

  @Test
  void utf8AndFunctionsByName() {
    Column pairs =
        Column.fixedWidth(Memory.of(new byte[] {'a', 'b', (byte) 0xc3, (byte) 0xa9, -1, 0}), 2, 3);
    Expr text = Expr.column(0, Type.BYTES);
    assertEquals("TTF", Answers.of(text.isUtf8(), pairs));
    Expr hasOneLetter = Expr.call(SqlFunction.LENGTH, text).equalTo(literal(1));
    assertEquals("FT", Answers.of(hasOneLetter, pairs.slice(0, 2)));
  }

  @Test
  void aNumberWithNoUnitIsRefusedBesideADecimal() {
    Expr cents = Expr.column(0, Type.I64, Unit.decimal(2));
    assertFails(Status.TYPE, () -> Filter.compile(cents.lessThan(literal(24))));
  }

  @Test
  void aChainOfTenThousandTermsCompiles() {
    Expr chain = X.equalTo(literal(3));
    for (int term = 1; term < 10_000; term++) {
      chain = Expr.or(chain, X.equalTo(literal(-term)));
    }
    assertEquals("FFTN", Answers.of(chain, INTS));
  }

  @Test
  void aTreePastTheLimitsIsRefused() {
    Expr tree = X.isNull();
    for (int level = 0; level < 50_000; level++) {
      tree = level % 2 == 0 ? Expr.and(tree, X.isNull()) : Expr.or(tree, X.isNull());
    }
    Expr deep = tree;
    assertFails(Status.LIMIT, () -> Filter.compile(deep));
  }

  @Test
  void typesMustAgree() {
    assertEquals(
        OptionalInt.empty(),
        assertFails(Status.TYPE, () -> Filter.compile(X.equalTo(literal("1")))).row());
    assertFails(Status.TYPE, () -> Answers.of(X.lessThan(literal(1)), Column.of(new long[1])));
  }

  @Test
  void aFilterExplainsItself() {
    try (Filter filter = Filter.compile(Expr.column(17, Type.I32).lessThan(literal(1)))) {
      assertTrue(filter.explain().contains("17"), filter.explain());
    }
  }

  static BitsieveException assertFails(Status status, Runnable call) {
    BitsieveException failure = assertThrows(BitsieveException.class, call::run);
    assertEquals(status, failure.status(), failure.getMessage());
    return failure;
  }
}
