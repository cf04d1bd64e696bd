package dev.bitsieve;

import static dev.bitsieve.Expr.literal;
import static dev.bitsieve.PredicateTest.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bitsieve.BitsieveException.Status;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** An evaluator of {@code number < 100 AND word = 'b'}. */
class EvaluatorTest {
  /** More than the native half pins at once. */
  private static final int ROWS = 70_000;

  private static final Column WORDS = Column.copyOf("a", "b", null);

  private final Filter filter =
      Filter.compile(
          Expr.and(
              Expr.column(0, Type.I32).lessThan(literal(100)),
              Expr.column(1, Type.BYTES).equalTo(literal("b"))));
  private final Evaluator evaluator = filter.newEvaluator();
  private final Random random = new Random(1);
  private final int[] numbers = random.ints(ROWS, 0, 200).toArray();
  private final int[] codes = random.ints(ROWS, 0, 3).toArray();
  private final byte[] nullBytes = new byte[ROWS];
  private final Column[] batch = {
    Column.of(numbers).withNullBytes(Memory.of(nullBytes)), Column.of(codes).withDictionary(WORDS)
  };
  private final long[] values = Masks.allocate(ROWS);

  EvaluatorTest() {
    random.ints(ROWS / 10, 0, ROWS).forEach(row -> nullBytes[row] = 1);
  }

  @AfterEach
  void close() {
    evaluator.close();
    filter.close();
  }

  @Test
  void aRunFollowsTheDictionaryIds() {
    filter.close();
    assertPassing(1, evaluator.run(batch, new long[] {0, 7}, ROWS, null, values, null));
    batch[1] = Column.of(codes).withDictionary(Column.copyOf("a", "b", null));
    assertPassing(1, evaluator.run(batch, new long[] {0, 7}, ROWS, null, values, null));
    batch[1] = Column.of(codes).withDictionary(Column.copyOf("b", "a", null));
    assertPassing(0, evaluator.run(batch, new long[] {0, 8}, ROWS, null, values, null));
    batch[1] = Column.of(codes).withDictionary(Column.copyOf("a", null, "b"));
    assertPassing(2, evaluator.run(batch, ROWS, values));
    assertTrue(evaluator.explain().contains("100"), evaluator.explain());
  }

  @Test
  void aScanOfUnalignedPiecesEqualsARun() {
    long[] selection = random.longs(values.length).toArray();
    long[] validity = Masks.allocate(ROWS);
    long[] expectedValues = Masks.allocate(ROWS);
    long[] expectedValidity = Masks.allocate(ROWS);
    assertEquals(
        filter.run(batch, ROWS, selection, expectedValues, expectedValidity),
        evaluator.scan(this::piece, ROWS, selection, values, validity));
    assertArrayEquals(expectedValues, values);
    assertArrayEquals(expectedValidity, validity);
  }

  @Test
  void aScanReadsNativeMemoryAndSurvivesACollection() {
    ByteBuffer direct = ByteBuffer.allocateDirect(4 * ROWS).order(ByteOrder.nativeOrder());
    direct.asIntBuffer().put(codes);
    batch[1] = Column.of(Type.I32, Memory.of(direct), ROWS).withDictionary(WORDS);
    Evaluator.Source<RuntimeException> collecting =
        (column, row) -> {
          if (row < 1000) {
            System.gc();
          }
          return piece(column, row);
        };
    assertPassing(1, evaluator.scan(collecting, ROWS, values));
  }

  @Test
  void aScanAsksOnlyWhereRowsAreUndecided() {
    long[] selection = Masks.allocate(ROWS);
    // These 64 rows lie within one piece of each column.
    selection[400] = -1;
    List<Integer> asked = new ArrayList<>();
    Evaluator.Source<RuntimeException> counting =
        (column, row) -> {
          asked.add(row / 64);
          return piece(column, row);
        };
    evaluator.scan(counting, ROWS, selection, values, null);
    assertEquals(List.of(400, 400), asked);
  }

  @Test
  void aConstantPieceStandsForAllRemainingRows() {
    Column[] constants = {Column.constant(Type.I32, 5), Column.constantBytes(new byte[] {'b'})};
    assertEquals(
        ROWS, evaluator.scan((column, row) -> Piece.of(constants[column], 0), ROWS, values));
  }

  @Test
  void aSourceThatFailsLeavesTheEvaluatorUsable() {
    IOException failure = new IOException("the disk is gone");
    Evaluator.Source<IOException> failing =
        (column, row) -> {
          if (row > ROWS / 2) {
            throw failure;
          }
          return piece(column, row);
        };
    assertSame(
        failure, assertThrows(IOException.class, () -> evaluator.scan(failing, ROWS, values)));
    assertThrows(
        NullPointerException.class, () -> evaluator.scan((column, row) -> null, ROWS, values));
    assertFails(
        Status.ARGUMENT, () -> evaluator.scan((column, row) -> piece(column, 0), ROWS, values));
    assertFails(
        Status.TYPE, () -> evaluator.scan((column, row) -> piece(1 - column, row), ROWS, values));
    assertPassing(1, evaluator.scan(this::piece, ROWS, values));
  }

  @Test
  void aSourceCannotUseItsOwnEvaluatorButMayCloseIt() {
    Evaluator.Source<RuntimeException> meddling =
        (column, row) -> {
          assertThrows(IllegalStateException.class, evaluator::explain);
          evaluator.close();
          return piece(column, row);
        };
    assertPassing(1, evaluator.scan(meddling, ROWS, values));
    assertThrows(IllegalStateException.class, () -> evaluator.run(batch, ROWS, values));
  }

  private Piece piece(int column, int row) {
    int size = column == 0 ? 1001 : 4099;
    int first = row / size * size;
    return Piece.of(batch[column].slice(first, Math.min(size, ROWS - first)), first, column);
  }

  private void assertPassing(int codeOfB, int count) {
    BitSet expected = new BitSet();
    IntStream.range(0, ROWS)
        .filter(row -> nullBytes[row] == 0 && numbers[row] < 100 && codes[row] == codeOfB)
        .forEach(expected::set);
    assertEquals(expected, BitSet.valueOf(values));
    assertEquals(expected.cardinality(), count);
  }
}
