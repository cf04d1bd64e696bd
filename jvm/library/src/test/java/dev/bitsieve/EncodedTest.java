package dev.bitsieve;

import static dev.bitsieve.Expr.literal;
import static dev.bitsieve.PredicateTest.assertFails;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.bitsieve.BitsieveException.Status;
import java.util.BitSet;
import org.junit.jupiter.api.Test;

/** Parquet's pages and Arrow's runs, written out byte by byte. */
class EncodedTest {
  /** At two bits a value: a run of three 2s, and then the packed group 0, 1, 2, 0, 1, 2, 0, 1. */
  private static final Memory CODES = bytes(3 << 1, 2, 1 << 1 | 1, 0b00_10_01_00, 0b01_00_10_01);

  /** The PLAIN strings "a", "bb" and "". */
  private static final Memory STRINGS = bytes(1, 0, 0, 0, 'a', 2, 0, 0, 0, 'b', 'b', 0, 0, 0, 0);

  private static final Expr IS_BB = Expr.column(0, Type.BYTES).equalTo(literal("bb"));

  @Test
  void codesAreTestedAgainstADecodedDictionaryPage() {
    Column entries =
        Column.parquetPlain(Type.BYTES, STRINGS, 3).decodeSpans(null, new int[3], new int[3], null);
    Column page = Column.parquetRle(Type.U32, CODES, 2, 11).withDictionary(entries);
    assertEquals("FFFFTFFTFFT", Answers.of(IS_BB, page));
    assertEquals("TFFT", Answers.of(IS_BB, page.slice(4, 4)));

    int[] codes = new int[3];
    Column kept = page.decode(new long[] {0b10_0001_0001}, Memory.of(codes), null);
    assertArrayEquals(new int[] {2, 1, 0}, codes);
    assertEquals("FTF", Answers.of(IS_BB, kept));
  }

  @Test
  void definitionLevelsGiveValidityAndANullHasNoStoredValue() {
    Column levels = Column.parquetRle(Type.U32, bytes(1 << 1 | 1, 0b10101), 1, 5);
    long[] validity = Masks.allocate(5);
    Expr isDefined = Expr.column(0, Type.U32).equalTo(literal(Column.constant(Type.U32, 1)));
    try (Filter filter = Filter.compile(isDefined)) {
      assertEquals(3, filter.run(new Column[] {levels}, 5, validity));
    }
    Column page = Column.parquetPlain(Type.BYTES, STRINGS, 5).withValidity(Memory.of(validity), 0);
    assertEquals("FNTNF", Answers.of(IS_BB, page));
    assertEquals("TNF", Answers.of(IS_BB, page.slice(2, 3)));
    Column kept = page.decodeSpans(new long[] {0b00110}, new int[2], new int[2], new long[1]);
    assertEquals("NT", Answers.of(IS_BB, kept));
  }

  @Test
  void stringsBehindTheirDeltaLengths() {
    // Blocks of 128 in 4 parts, 3 lengths, the first 1. Then a block whose steps are all 1.
    Memory data = bytes(0x80, 1, 4, 3, 2, 2, 0, 0, 0, 0, 'a', 'b', 'b', 'c', 'c', 'c');
    Column page = Column.parquetDeltaLength(data, 4).withValidity(bytes(0b1101), 0);
    assertEquals("FNTF", Answers.of(IS_BB, page));
    assertEquals("TF", Answers.of(IS_BB, page.slice(2, 2)));
    Column kept = page.decodeSpans(new long[] {0b0101}, new int[2], new int[2], new long[1]);
    assertEquals("FT", Answers.of(IS_BB, kept));
  }

  @Test
  void plainNumbersAndBigEndianDecimals() {
    Column ints = Column.parquetPlain(Type.I32, Memory.of(new int[] {5, -7, 9}), 3);
    assertEquals("FTF", Answers.of(Expr.column(0, Type.I32).lessThan(literal(0)), ints));
    Column decimals = Column.parquetPlain(Type.I128, bytes(0x01, 0x00, 0xff, 0xff), 2, 2);
    Expr x = Expr.column(0, Type.I128);
    assertEquals("TF", Answers.of(x.equalTo(literal(256)), decimals));
    assertEquals("FT", Answers.of(x.equalTo(literal(-1)), decimals));
  }

  @Test
  void runsSpanTheRowsThatArePinnedAtOnce() {
    Memory ends = Memory.of(new int[] {10, 40_000, 40_002, 70_000});
    Column runs = Column.runEnds(Type.I32, ends, Column.copyOf("a", "bb", null, "a"), 70_000);
    long[] mask = Masks.allocate(70_000);
    BitSet expected = new BitSet();
    expected.set(10, 40_000);
    try (Filter filter = Filter.compile(IS_BB);
        Evaluator evaluator = filter.newEvaluator()) {
      filter.run(new Column[] {runs}, 70_000, mask);
      assertEquals(expected, BitSet.valueOf(mask));
      assertEquals(39_990, evaluator.scan((column, row) -> Piece.of(runs, 0), 70_000, mask));
    }
    assertEquals("TNNF", Answers.of(IS_BB, runs.slice(39_999, 4)));
    Column kept = runs.decode(new long[Masks.allocate(70_000).length], Memory.of(new int[0]), null);
    assertEquals(0, kept.rows());
    assertEquals(
        "FT", Answers.of(IS_BB, runs.slice(9, 2).decode(null, Memory.of(new int[2]), null)));
  }

  @Test
  void aMalformedPageIsRefused() {
    Column entries = Column.copyOf("a", "bb", "");
    Column[] pages = {
      Column.parquetRle(Type.U32, CODES.slice(0, 3), 2, 11).withDictionary(entries),
      Column.parquetRle(Type.U32, CODES, 2, 11).withDictionary(entries.slice(0, 2)),
      Column.parquetPlain(Type.BYTES, STRINGS.slice(0, 10), 3)
    };
    for (Column page : pages) {
      assertFails(Status.DATA, () -> Answers.of(IS_BB, page));
    }
  }

  @Test
  void anOutputMustHaveRoomAndLieApart() {
    int[] stored = {5, -7, 9};
    Column page = Column.parquetPlain(Type.I32, Memory.of(stored), 3);
    assertFails(Status.ARGUMENT, () -> page.decode(null, Memory.of(new int[2]), null));
    assertThrows(IllegalArgumentException.class, () -> page.decode(null, Memory.of(stored), null));
  }

  private static Memory bytes(int... values) {
    byte[] bytes = new byte[values.length];
    for (int index = 0; index < values.length; index++) {
      bytes[index] = (byte) values[index];
    }
    return Memory.of(bytes);
  }
}
