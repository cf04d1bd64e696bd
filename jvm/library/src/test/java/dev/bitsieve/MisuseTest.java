package dev.bitsieve;

import static dev.bitsieve.PredicateTest.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bitsieve.BitsieveException.Status;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;

/** Mistakes throw, and never reach memory. */
class MisuseTest {
  private static final Memory EIGHT_BYTES = Memory.of(new byte[8]);
  private static final Expr X = Expr.column(0, Type.I64);
  private static final Column[] LONGS = {Column.of(new long[65])};

  @Test
  void memoryMustHoldTheRows() {
    Column nine = Column.of(new int[9]);
    assertAllThrow(
        IndexOutOfBoundsException.class,
        () -> EIGHT_BYTES.slice(1, 8),
        () -> EIGHT_BYTES.slice(-1, 1),
        () -> EIGHT_BYTES.slice(Long.MAX_VALUE, 2),
        () -> Column.of(Type.I32, EIGHT_BYTES, 3),
        () -> Column.of(Type.BOOL, EIGHT_BYTES, 65),
        () -> Column.of(Type.I128, EIGHT_BYTES, Integer.MAX_VALUE),
        () -> Column.of(Type.I64, Memory.of(ByteBuffer.allocateDirect(7)), 1),
        () -> Column.offsets32(EIGHT_BYTES, EIGHT_BYTES, 2),
        () -> Column.offsets64(EIGHT_BYTES, EIGHT_BYTES, 1),
        () -> Column.spans(EIGHT_BYTES, EIGHT_BYTES.slice(0, 7), EIGHT_BYTES, 2),
        () -> Column.spans(EIGHT_BYTES.slice(0, 7), EIGHT_BYTES, EIGHT_BYTES, 2),
        () -> Column.fixedWidth(EIGHT_BYTES, 1 << 16, 1 << 16),
        () -> nine.withNullBytes(EIGHT_BYTES),
        () -> nine.withValidity(EIGHT_BYTES, 56),
        () -> nine.withValidity(EIGHT_BYTES, -1),
        () -> nine.withValidity(EIGHT_BYTES, Long.MAX_VALUE - 9),
        () -> nine.slice(1, 9));
  }

  @Test
  void descriptionsMustMakeSense() {
    Column codes = Column.of(new int[1]);
    assertAllThrow(
        IllegalArgumentException.class,
        () -> Memory.unsafeOf(0, 1),
        () -> Memory.of(ByteBuffer.allocate(1).asReadOnlyBuffer()),
        () -> Column.of(Type.I32, EIGHT_BYTES, -1),
        () -> Column.of(Type.BYTES, EIGHT_BYTES, 1),
        () -> Column.constant(Type.U8, -1),
        () -> Column.constant(Type.F64, 1),
        () -> Column.constantF64(1).withNullBytes(EIGHT_BYTES),
        () -> codes.withDictionary(codes.withDictionary(codes)),
        () -> Expr.column(-1, Type.I32),
        () -> Expr.literal(codes));
  }

  @Test
  void offsetsAndCodesMustStayInTheirMemory() {
    Column offsets = Column.offsets32(Memory.of(new int[] {0, 9}), EIGHT_BYTES, 1);
    Column codes = Column.of(new int[] {0, 1}).withDictionary(Column.copyOf("a"));
    assertFails(Status.DATA, () -> Answers.of(TextPattern.contains("a"), offsets));
    assertFails(Status.DATA, () -> Answers.of(TextPattern.contains("a"), codes));
  }

  @Test
  void aRunChecksItsColumnsAndMasks() {
    long[] mask = new long[65];
    try (Filter filter = Filter.compile(X.isNull())) {
      assertAllThrow(
          IndexOutOfBoundsException.class,
          () -> filter.run(LONGS, 65, new long[1]),
          () -> filter.run(LONGS, 65, new long[1], mask, null),
          () -> filter.run(LONGS, 65, null, mask, new long[1]),
          () -> Masks.toIndices(new long[1], 65, new int[65]));
      assertAllThrow(
          IllegalArgumentException.class,
          () -> filter.run(LONGS, 66, mask),
          () -> filter.run(new Column[] {Column.constantNull()}, -1, mask),
          () -> filter.run(new Column[0], 65, mask),
          () -> filter.run(new Column[1], 65, mask),
          () -> filter.run(new Column[] {Column.of(mask)}, 65, mask),
          () -> filter.run(LONGS, 65, null, mask, mask));
      assertThrows(NullPointerException.class, () -> filter.run(LONGS, 65, null));
    }
    assertFails(Status.ARGUMENT, () -> Masks.toIndices(new long[] {7}, 3, new int[2]));
  }

  @Test
  void aPanicInTheGlueIsAnException() {
    NativeLibrary.require();
    int noSuchKind = Handle.Kind.values().length;
    String message = assertFails(Status.INTERNAL, () -> Native.free(noSuchKind, 0)).getMessage();
    assertTrue(message.contains("no handle has the kind"), message);

    // This one panics while an array is pinned. A pin that leaked would stop the collector.
    Batch input = new Batch(LONGS[0]);
    Batch noOutput = new Batch();
    assertFails(
        Status.INTERNAL,
        () -> Native.decode(input.fields, input.arrays, null, noOutput.fields, noOutput.arrays));
    System.gc();
    assertEquals("F".repeat(65), Answers.of(X.isNull(), LONGS));
  }

  @Test
  void aClosedHandleThrowsButItsFiltersLiveOn() {
    TextPattern pattern = TextPattern.contains("a");
    ValueSet set = ValueSet.compile(Column.copyOf("ab"));
    Expr text = Expr.column(0, Type.BYTES);
    Expr both = Expr.and(text.matches(pattern), text.in(set));
    Filter filter = Filter.compile(both);
    Column[] rows = {Column.copyOf("a", "ab")};
    long[] mask = new long[1];
    pattern.close();
    set.close();
    assertEquals(1, filter.run(rows, 2, mask));
    filter.close();
    filter.close();
    assertAllThrow(
        IllegalStateException.class,
        () -> pattern.run(rows[0], mask),
        () -> set.run(rows[0], mask),
        () -> filter.run(rows, 2, mask),
        filter::explain,
        () -> Filter.compile(both));
  }

  @Test
  @Timeout(120)
  void aCloseThatRacesCallsLetsEachFinishOrThrow() throws Exception {
    Column members = Column.of(LongStream.range(0, 20_000).map(n -> n * 1_000_003).toArray());
    ExecutorService threads = Executors.newFixedThreadPool(4);
    for (int round = 0; round < 30; round++) {
      ValueSet set = ValueSet.compile(members);
      CountDownLatch running = new CountDownLatch(4);
      List<Future<IllegalStateException>> ends = new ArrayList<>();
      for (int thread = 0; thread < 4; thread++) {
        ends.add(threads.submit(() -> runUntilClosed(set, members, running)));
      }
      running.await();
      set.close();
      for (Future<IllegalStateException> end : ends) {
        assertTrue(end.get().getMessage().contains("closed"));
      }
    }
    threads.shutdown();
  }

  private static IllegalStateException runUntilClosed(
      ValueSet set, Column members, CountDownLatch running) {
    long[] mask = Masks.allocate(members.rows());
    running.countDown();
    return assertThrows(
        IllegalStateException.class,
        () -> {
          while (true) {
            assertEquals(members.rows(), set.run(members, mask));
          }
        });
  }

  private static void assertAllThrow(Class<? extends Throwable> expected, Executable... calls) {
    for (int i = 0; i < calls.length; i++) {
      assertThrows(expected, calls[i], "call " + i);
    }
  }
}
