package dev.bitsieve;

import static dev.bitsieve.Expr.literal;
import static dev.bitsieve.PredicateTest.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bitsieve.BitsieveException.Status;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of memory, layout and null is read where it lies. */
class ColumnTest {
  private static final Expr X = Expr.column(0, Type.I32);

  @Test
  void buffersAreBorrowedFromPositionToLimit() {
    ByteBuffer heap = ByteBuffer.wrap(new byte[40], 3, 30).slice();
    for (ByteBuffer buffer : List.of(heap, ByteBuffer.allocateDirect(30))) {
      buffer.order(ByteOrder.nativeOrder()).putInt(5, 7).position(1).limit(13);
      assertEquals(12, Memory.of(buffer).size());
      Column column = Column.of(Type.I32, Memory.of(buffer), 3);
      assertEquals("FTF", Answers.of(X.equalTo(literal(7)), column));
      buffer.putInt(9, 7);
      assertEquals("FTT", Answers.of(X.equalTo(literal(7)), column));
    }
  }

  @Test
  void stringLayouts() {
    Memory data = Memory.of("..abcbcd".getBytes(UTF_8)).slice(2, 6);
    Column entries = Column.copyOf("cd", "ab", "cb");
    for (Column column :
        List.of(
            Column.offsets32(Memory.of(new int[] {0, 2, 4, 6}), data, 3),
            Column.offsets64(Memory.of(new long[] {0, 2, 4, 6}), data, 3),
            Column.spans(Memory.of(new int[] {3, 1, 4}), Memory.of(new int[] {1, 3, 0}), data, 3),
            Column.fixedWidth(data, 2, 3),
            Column.of(Type.I16, Memory.of(new short[] {1, 2, 0}), 3).withDictionary(entries))) {
      assertEquals(Type.BYTES, column.type());
      assertEquals("TTF", Answers.of(TextPattern.contains("b"), column));
      assertEquals("TF", Answers.of(TextPattern.contains("b"), column.slice(1, 2)));
      assertEquals("", Answers.of(TextPattern.contains("b"), column.slice(3, 0)));
    }
  }

  @Test
  void garbageUnderSparksNullsIsNotFollowed() {
    Memory garbage = Memory.of(new int[] {0, 1 << 30});
    Column spans = Column.spans(garbage, garbage, Memory.of(new byte[0]), 2);
    Memory nulls = Memory.of(new byte[] {0, 1});
    assertEquals("FN", Answers.of(TextPattern.contains("a"), spans.withNullBytes(nulls)));
    BitsieveException failure =
        assertFails(Status.DATA, () -> Answers.of(TextPattern.contains("a"), spans));
    assertEquals(OptionalInt.of(1), failure.row());
  }

  @Test
  void constantsStandForEveryRow() {
    Expr equal = X.equalTo(Expr.column(1, Type.I32));
    Column ints = Column.of(new int[] {1, 2});
    assertEquals("FT", Answers.of(equal, ints, Column.constant(Type.I32, 2)));
    assertEquals("NN", Answers.of(equal, ints, Column.constantNull()));
    assertEquals("FT", Answers.of(X.equalTo(literal(2)), ints, null));
  }

  /** The larger sizes take several runs, between which the arrays are released. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 64, 4097, 32_768, 100_001})
  void slicesNullsAndSelectionsLineUp(int rows) {
    Random random = new Random(rows);
    int skip = 5;
    int[] values = random.ints(skip + rows, 0, 10).toArray();
    long[] validity = random.longs(rows / 64 + 2).toArray();
    int[] codes = random.ints(skip + rows, 0, 3).toArray();
    boolean[] nulls = new boolean[skip + rows];
    random.ints(rows / 10, 0, skip + rows).forEach(row -> nulls[row] = true);
    int[] entries = {7, 3, 9};
    Column[] columns = {
      Column.of(values).withValidity(Memory.of(validity), 3).slice(skip, rows),
      Column.of(codes)
          .withNullBytes(Memory.of(nulls))
          .withDictionary(Column.of(entries))
          .slice(skip, rows)
    };
    long[] mask = random.longs((rows + 63) / 64).toArray();
    BitSet expected = new BitSet();
    for (int row = 0, at = skip; row < rows; row++, at++) {
      boolean live = Masks.get(mask, row) && Masks.get(validity, 3 + at) && !nulls[at];
      expected.set(row, live && values[at] < entries[codes[at]]);
    }

    try (Filter filter = Filter.compile(X.lessThan(Expr.column(1, Type.I32)))) {
      assertEquals(expected.cardinality(), filter.run(columns, rows, mask, mask, null));
    }
    assertEquals(expected, BitSet.valueOf(mask));
    int[] indices = new int[expected.cardinality()];
    assertEquals(indices.length, Masks.toIndices(mask, rows, indices));
    assertArrayEquals(expected.stream().toArray(), indices);
  }

  @Test
  void aLateFailureNamesItsRowInTheBatch() {
    int[] values = new int[100_000];
    values[70_001] = Integer.MAX_VALUE;
    Expr overflows = X.add(literal(1)).greaterThan(literal(0));
    BitsieveException failure =
        assertFails(Status.OVERFLOW, () -> Answers.of(overflows, Column.of(values)));
    assertEquals(OptionalInt.of(70_001), failure.row());
    assertTrue(failure.getMessage().contains("row 70001"), failure.getMessage());
  }
}
