package dev.bitsieve;

import static dev.bitsieve.Expr.literal;
import static dev.bitsieve.PredicateTest.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bitsieve.BitsieveException.Status;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Sets of a join's keys, and filters that arrive during a scan for {@code column 0 < 100}. */
class JoinTest {
  private static final int ROWS = 20_000;
  private static final int PIECE_ROWS = 3001;
  private static final Expr KEY = Expr.column(2, Type.I64);

  private final Random random = new Random(1);
  private final int[] numbers = random.ints(ROWS, 0, 200).toArray();
  private final long[] keys = random.longs(ROWS).toArray();
  private final Column[] batch = {Column.of(numbers), null, Column.of(keys)};
  private final long[] values = Masks.allocate(ROWS);
  private final Filter filter = Filter.compile(Expr.column(0, Type.I32).lessThan(literal(100)));
  private final Evaluator evaluator = filter.newEvaluator();

  /** The first half of the keys, in batches. */
  private final List<Column> buildSide = new ArrayList<>();

  JoinTest() {
    for (int first = 0; first < ROWS / 2; first += 100) {
      buildSide.add(Column.of(Arrays.copyOfRange(keys, first, first + 100)));
    }
  }

  @AfterEach
  void close() {
    evaluator.close();
    filter.close();
  }

  @Test
  void aSetOfManyColumns() {
    try (ValueSet set = ValueSet.compile(buildSide)) {
      assertKept(ROWS, row -> row < ROWS / 2, set.run(batch[2], values));
    }
    Column coded = Column.of(new int[] {1}).withDictionary(Column.copyOf("a", "b"));
    Column words = Column.copyOf("a", "b", "c");
    assertEquals("FTT", Answers.of(ValueSet.compile(List.of(coded, words.slice(2, 1))), words));
    assertEquals("FFF", Answers.of(ValueSet.compile(List.of()), words));
    assertFails(Status.TYPE, () -> ValueSet.compile(List.of(words, batch[2])));
  }

  @Test
  void anApproximateSetPassesItsMembersAndFewOthers() {
    try (ValueSet set = ValueSet.compileApproximate(buildSide)) {
      assertEquals(ROWS / 2, set.run(batch[2].slice(0, ROWS / 2), values));
      int others = set.run(Column.of(random.longs(ROWS).toArray()), values);
      assertTrue(others > 0 && others <= ROWS / 100, others + " others pass");
      BitsieveException refusal =
          assertThrows(BitsieveException.class, () -> Filter.compile(Expr.not(KEY.in(set))));
      assertTrue(refusal.getMessage().contains("approximate"), refusal.getMessage());
    }
    Column nan = Column.of(new double[] {Double.NaN});
    assertEquals("T", Answers.of(ValueSet.compileApproximate(List.of(nan), FloatOrder.SQL), nan));
  }

  @Test
  void filtersAreAttachedReplacedAndDetached() {
    attachKeysAbove(5, 0);
    assertKept(
        ROWS, row -> numbers[row] < 100 && keys[row] > 0, evaluator.run(batch, ROWS, values));
    Column[] withoutKeys = {batch[0]};
    assertThrows(IllegalArgumentException.class, () -> evaluator.run(withoutKeys, ROWS, values));

    attachKeysAbove(5, -1L << 62);
    attachKeysAbove(63, Long.MIN_VALUE);
    evaluator.detach(63);
    assertKept(
        ROWS,
        row -> numbers[row] < 100 && keys[row] > -1L << 62,
        evaluator.run(batch, ROWS, values));

    evaluator.detach(5);
    assertKept(ROWS, row -> numbers[row] < 100, evaluator.run(withoutKeys, ROWS, values));
  }

  @Test
  void anOptionalFilterKeepsEveryRowThatPassesIt() {
    try (ValueSet set = ValueSet.compile(buildSide);
        Filter isJoined = Filter.compile(KEY.in(set))) {
      evaluator.attachOptional(0, isJoined);
    }
    evaluator.run(batch, ROWS, values);
    assertKept(ROWS / 2, row -> numbers[row] < 100, BitSet.valueOf(values).get(0, ROWS / 2));
    assertTrue(evaluator.explain().contains("optional"), evaluator.explain());
  }

  @Test
  void aRefusedFilterLeavesTheEvaluatorAsItWas() {
    attachKeysAbove(0, 0);
    Expr otherType = Expr.column(0, Type.I64).lessThan(Expr.column(7, Type.I64));
    Filter disagrees = Filter.compile(otherType);
    assertFails(Status.TYPE, () -> evaluator.attach(0, disagrees));
    disagrees.close();
    assertThrows(IllegalStateException.class, () -> evaluator.attach(0, disagrees));
    assertThrows(NullPointerException.class, () -> evaluator.attach(0, null));
    assertThrows(IndexOutOfBoundsException.class, () -> evaluator.attach(64, filter));
    assertThrows(IndexOutOfBoundsException.class, () -> evaluator.detach(-1));
    assertKept(
        ROWS, row -> numbers[row] < 100 && keys[row] > 0, evaluator.run(batch, ROWS, values));
  }

  @Test
  void aScanGoesOnInThePiecesThatItHas() {
    List<String> fetched = new ArrayList<>();
    // Nothing but the evaluator refers to a piece: a heap array, or a direct buffer.
    Evaluator.Source<RuntimeException> source =
        (column, row) -> {
          int first = row / PIECE_ROWS * PIECE_ROWS;
          int rows = Math.min(PIECE_ROWS, ROWS - first);
          fetched.add(column + " from " + first);
          if (column == 0) {
            return Piece.of(Column.of(Arrays.copyOfRange(numbers, first, first + rows)), first);
          }
          ByteBuffer direct = ByteBuffer.allocateDirect(8 * rows).order(ByteOrder.nativeOrder());
          direct.asLongBuffer().put(keys, first, rows);
          return Piece.of(Column.parquetPlain(Type.I64, Memory.of(direct), rows), first);
        };
    assertKept(1000, row -> numbers[row] < 100, evaluator.scan(source, 1000, values));
    for (int step = 1; step < ROWS / 1000; step++) {
      int first = 1000 * step;
      long threshold = (long) step << 57;
      attachKeysAbove(0, threshold);
      if (step < 3) {
        System.gc();
      }
      assertKept(
          1000,
          row -> numbers[first + row] < 100 && keys[first + row] > threshold,
          evaluator.continueScan(source, 1000, values));
    }
    assertEquals(fetched.size(), fetched.stream().distinct().count(), fetched.toString());
  }

  @Test
  void aConstantPieceIsAskedForInEachCall() {
    Evaluator.Source<RuntimeException> rowNumber =
        (column, row) -> Piece.of(Column.constant(Type.I32, row), row);
    assertEquals(100, evaluator.scan(rowNumber, 100, values));
    assertEquals(0, evaluator.continueScan(rowNumber, 100, values));
  }

  @Test
  void onlyAScanThatSucceededIsContinued() {
    Evaluator.Source<RuntimeException> whole = (column, row) -> Piece.of(batch[column], 0);
    assertFails(Status.ARGUMENT, () -> evaluator.continueScan(whole, 10, values));
    evaluator.scan(whole, 10, values);
    assertThrows(
        NullPointerException.class, () -> evaluator.scan((column, row) -> null, 10, values));
    assertFails(Status.ARGUMENT, () -> evaluator.continueScan(whole, 10, values));
  }

  private void attachKeysAbove(int slot, long threshold) {
    try (Filter above = Filter.compile(KEY.greaterThan(literal(threshold)))) {
      evaluator.attach(slot, above);
    }
  }

  private void assertKept(int rows, IntPredicate passes, int count) {
    BitSet kept = BitSet.valueOf(values).get(0, rows);
    assertKept(rows, passes, kept);
    assertEquals(kept.cardinality(), count);
  }

  private static void assertKept(int rows, IntPredicate passes, BitSet kept) {
    BitSet expected = new BitSet();
    IntStream.range(0, rows).filter(passes).forEach(expected::set);
    assertEquals(expected, kept);
  }
}
