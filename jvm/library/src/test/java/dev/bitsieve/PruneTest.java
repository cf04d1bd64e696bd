package dev.bitsieve;

import static dev.bitsieve.Expr.literal;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Zones as text: - where no row passes, + where all do, and ? where they must be read. */
class PruneTest {
  private static final Expr X = Expr.column(0, Type.I32);
  private static final Column TEN_ROWS = Column.constant(Type.I64, 10);
  private static final Statistics BOUNDS =
      Statistics.UNKNOWN.withBounds(
          Column.of(new int[] {0, 10, 20, 20}), Column.of(new int[] {9, 19, 29, 29}));

  @Test
  void boundsAndCountsDecideZones() {
    Statistics counted = BOUNDS.withCounts(TEN_ROWS, Column.of(new long[] {0, 0, 0, 3}));
    assertEquals("-???", prune(X.greaterThan(literal(15)), 4, BOUNDS));
    assertEquals("-?+?", prune(X.greaterThan(literal(15)), 4, counted));
    assertEquals("---?", prune(X.isNull(), 4, counted));
  }

  @Test
  void whatIsNotKnownMustBeRead() {
    assertEquals("??", prune(X.isNull(), 2, Statistics.UNKNOWN));
    assertEquals("??", prune(X.isNull(), 2, (Statistics) null));
    assertEquals("??", prune(X.isNull(), 2));
  }

  @Test
  void floatsMayHoldNaNsUnlessTheyAreCounted() {
    Expr above = Expr.column(0, Type.F64).greaterThan(literal(5.0));
    Column ones = Column.of(new double[] {1, 1});
    Statistics bounds = Statistics.UNKNOWN.withBounds(ones, ones);
    assertEquals("??", prune(above, 2, bounds));
    assertEquals("-?", prune(above, 2, bounds.withNaNs(Column.of(new long[] {0, 1}))));
  }

  @Test
  void aPrefixPrunesStrings() {
    Statistics text =
        Statistics.UNKNOWN.withBounds(Column.copyOf("a", "m", null), Column.copyOf("c", "z", null));
    try (TextPattern prefix = TextPattern.like("pro%")) {
      assertEquals("-??", prune(Expr.column(1, Type.BYTES).matches(prefix), 3, null, text));
    }
  }

  @Test
  void thereMayBeMoreZonesThanArePinnedAtOnce() {
    Column each = Column.of(IntStream.range(0, 40_000).toArray());
    String zones =
        prune(X.equalTo(literal(39_000)), 40_000, Statistics.UNKNOWN.withBounds(each, each));
    assertEquals("-".repeat(39_000) + "?" + "-".repeat(999), zones);
    assertThrows(IllegalArgumentException.class, () -> prune(X.isNull(), 5, BOUNDS));
  }

  private static String prune(Expr predicate, int zones, Statistics... columns) {
    long[] mayPass = Masks.allocate(zones);
    long[] allPass = Masks.allocate(zones);
    try (Filter filter = Filter.compile(predicate, FloatOrder.SQL)) {
      int toRead = filter.prune(columns, zones, mayPass, allPass);
      StringBuilder text = new StringBuilder();
      for (int zone = 0; zone < zones; zone++) {
        text.append(Masks.get(allPass, zone) ? '+' : Masks.get(mayPass, zone) ? '?' : '-');
      }
      assertEquals(text.chars().filter(zone -> zone != '-').count(), toRead);
      return text.toString();
    }
  }
}
