package dev.bitsieve;

import static dev.bitsieve.Expr.literal;
import static dev.bitsieve.PredicateTest.assertFails;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.bitsieve.BitsieveException.Status;
import dev.bitsieve.Expr.Arithmetic;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Each unit, cast and function reaches the node of the same name. */
class FunctionTest {
  private static final Expr X = Expr.column(0, Type.I32);
  private static final Expr TEXT = Expr.column(0, Type.BYTES);

  @Test
  void mixedTypesAndScalesCompareByValue() {
    assertEquals("TT", Answers.of(X.lessThan(literal(1L << 40)), Column.of(new int[] {-1, 1})));
    Column cents = Column.of(new long[] {149, 150, 151}).withUnit(Unit.decimal(2));
    Expr oneAndAHalf = literal(Column.constant(Type.I32, 15).withUnit(Unit.decimal(1)));
    assertEquals("FFT", Answers.of(Expr.column(0, Type.I64).greaterThan(oneAndAHalf), cents));
    Expr declared = Expr.column(0, Type.I64, Unit.decimal(3));
    assertFails(Status.TYPE, () -> Answers.of(declared.greaterThan(oneAndAHalf), cents));
  }

  @Test
  void eachKindOfTimeComparesAcrossResolutionsAndWithNoOtherKind() {
    Unit[][] kinds = {
      {Unit.time(SECONDS), Unit.time(MILLISECONDS)},
      {Unit.timestamp(SECONDS), Unit.timestamp(MILLISECONDS)},
      {Unit.zonedTimestamp(SECONDS), Unit.zonedTimestamp(MILLISECONDS)},
      {Unit.duration(SECONDS), Unit.duration(MILLISECONDS)}
    };
    Column seconds = Column.of(new long[] {1, 2});
    for (int kind = 0; kind < kinds.length; kind++) {
      Expr twoSeconds = literal(Column.constant(Type.I64, 2000).withUnit(kinds[kind][1]));
      Expr same = Expr.column(0, Type.I64, kinds[kind][0]);
      Expr other = Expr.column(0, Type.I64, kinds[(kind + 1) % kinds.length][0]);
      assertEquals("FT", Answers.of(same.equalTo(twoSeconds), seconds));
      // A zoned timestamp beside a naive one has a meaning, which needs a time zone.
      Status refusal = kind == 1 ? Status.UNSUPPORTED : Status.TYPE;
      assertFails(refusal, () -> Filter.compile(other.equalTo(twoSeconds)));
    }
  }

  @Test
  void casts() {
    Column ints = Column.of(new int[] {1, 2});
    assertEquals("FT", Answers.of(X.cast(Type.F64, Unit.RAW).greaterThan(literal(1.5)), ints));
    Expr day = Expr.column(0, Type.I64, Unit.timestamp(SECONDS)).cast(Type.I32, Unit.DATE);
    assertEquals("TF", Answers.of(day.equalTo(literal(-1)), Column.of(new long[] {-1, 0})));
    assertFails(Status.UNSUPPORTED, () -> Filter.compile(TEXT.cast(Type.I32, Unit.RAW).isNull()));
  }

  @Test
  void datePartsAgreeWithJavaTime() {
    LocalDateTime moment = LocalDateTime.of(1969, 7, 19, 20, 17);
    Column micros = Column.of(new long[] {moment.toEpochSecond(ZoneOffset.UTC) * 1_000_000, 0});
    Map<Function<Expr, Expr>, Integer> parts =
        Map.of(
            Expr::year, moment.getYear(),
            Expr::month, moment.getMonthValue(),
            Expr::day, moment.getDayOfMonth(),
            Expr::dayOfWeek, moment.getDayOfWeek().getValue(),
            Expr::hour, moment.getHour(),
            Expr::minute, moment.getMinute());
    Expr time = Expr.column(0, Type.I64, Unit.timestamp(MICROSECONDS));
    parts.forEach(
        (part, value) ->
            assertEquals("TF", Answers.of(part.apply(time).equalTo(literal(value)), micros)));
  }

  @Test
  void numbers() {
    Column ints = Column.of(new int[] {-6, 5, Integer.MIN_VALUE});
    assertEquals("TFN", Answers.of(X.abs(Arithmetic.NULL_ON_ERROR).equalTo(literal(6)), ints));
    assertFails(Status.OVERFLOW, () -> Answers.of(X.abs().equalTo(X), ints));
    assertEquals("FTF", Answers.of(X.bitAnd(literal(4)).equalTo(literal(4)), ints));
  }

  @Test
  void text() {
    Column words = Column.copyOf(" né ", "abcde", null);
    assertEquals("TFN", Answers.of(TEXT.length().equalTo(literal(4L)), words));
    assertEquals("TTN", Answers.of(TEXT.byteLength().equalTo(literal(5L)), words));
    assertEquals("TFN", Answers.of(TEXT.substring(3).equalTo(literal("é ")), words));
    assertEquals("TFN", Answers.of(TEXT.substring(2, 2).equalTo(literal("né")), words));
    assertEquals("TFN", Answers.of(TEXT.byteSubstring(5).equalTo(literal(" ")), words));
    assertEquals("TFN", Answers.of(TEXT.byteSubstring(3, 2).equalTo(literal("é")), words));
    assertEquals("TFN", Answers.of(TEXT.trim().equalTo(literal("né")), words));
    assertEquals("TFN", Answers.of(TEXT.trimLeft().equalTo(literal("né ")), words));
    assertEquals("TFN", Answers.of(TEXT.trimRight().equalTo(literal(" né")), words));
    Expr position = Expr.call(SqlFunction.POSITION, TEXT, literal("é "));
    assertEquals("TFN", Answers.of(position.equalTo(literal(3L)), words));
  }

  @Test
  void choices() {
    Column ints = Column.of(new int[] {0, 2, 9}).withNullBytes(Memory.of(new byte[] {0, 0, 1}));
    assertEquals("FTT", Answers.of(Expr.coalesce(X, literal(2)).equalTo(literal(2)), ints));
    Expr guarded = Expr.ifElse(X.notEqualTo(literal(0)), literal(6).divide(X), literal(-1));
    assertEquals("TFT", Answers.of(guarded.lessThan(literal(0)), ints));
  }

  @Test
  void anyTypeAllowsOnlyTheNullTest() {
    Expr any = Expr.column(0, Type.ANY);
    assertEquals("FT", Answers.of(any.isNull(), Column.copyOf("a", null)));
    assertFails(Status.TYPE, () -> Filter.compile(any.equalTo(any)));
  }
}
