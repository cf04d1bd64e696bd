package dev.bitsieve;

import static dev.bitsieve.PredicateTest.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.bitsieve.BitsieveException.Status;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.ArrowSchema;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.TinyIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.complex.RunEndEncodedVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryEncoder;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Arrays that Arrow's own Java library exports. */
class ArrowTest {
  private static final ArrowType INT32 = new ArrowType.Int(32, true);

  private final BufferAllocator allocator = new RootAllocator();
  private final ArrowSchema schema = ArrowSchema.allocateNew(allocator);
  private final ArrowArray array = ArrowArray.allocateNew(allocator);

  /** The allocator throws if a buffer leaked, and releasing twice would throw too. */
  @AfterEach
  void release() {
    schema.release();
    array.release();
    schema.close();
    array.close();
    allocator.close();
  }

  @Test
  void aRecordBatch() {
    DateDayVector days = new DateDayVector("day", allocator);
    ViewVarCharVector views = new ViewVarCharVector("text", allocator);
    days.setSafe(0, 10);
    days.setSafe(2, 30);
    views.allocateNew();
    views.setSafe(0, "a needle".getBytes(UTF_8));
    views.setSafe(1, "a row too long to be inline".getBytes(UTF_8));
    views.setSafe(2, "a needle in a row that is long".getBytes(UTF_8));
    try (VectorSchemaRoot batch = VectorSchemaRoot.of(days, views, new NullVector("nothing"))) {
      batch.setRowCount(3);
      Data.exportVectorSchemaRoot(allocator, batch, null, array, schema);
      assertEquals(
          "FNT", Answers.of(Expr.column(0, Type.I32).greaterThan(Expr.literal(20)), child(0)));
      assertEquals("TFT", Answers.of(TextPattern.contains("needle"), child(1)));
      assertEquals("FT", Answers.of(TextPattern.contains("needle"), child(1).slice(1, 2)));
      assertEquals("NNN", Answers.of(TextPattern.contains("needle"), child(2)));
      assertFails(Status.ARGUMENT, () -> child(3));
      assertFails(Status.UNSUPPORTED, this::whole);
    }
  }

  @Test
  void anIntegerBesideADecimalIsAWholeNumber() {
    DecimalVector prices = new DecimalVector("price", allocator, 15, 2);
    BigIntVector counts = new BigIntVector("count", allocator);
    prices.setSafe(0, new BigDecimal("1.50"));
    prices.setSafe(1, new BigDecimal("5.01"));
    counts.setSafe(0, 5);
    counts.setSafe(1, 5);
    try (VectorSchemaRoot batch = VectorSchemaRoot.of(prices, counts)) {
      batch.setRowCount(2);
      Data.exportVectorSchemaRoot(allocator, batch, null, array, schema);
      Expr isGreater = Expr.column(0, Type.I128).greaterThan(Expr.column(1, Type.I64));
      assertEquals("FT", Answers.of(isGreater, child(0), child(1)));
    }
  }

  @Test
  void aDictionary() {
    try (VarCharVector entries = strings("😀", "b");
        VarCharVector rows = strings("b", "😀", "b")) {
      Dictionary dictionary = new Dictionary(entries, new DictionaryEncoding(1, false, null));
      try (FieldVector codes = (FieldVector) DictionaryEncoder.encode(rows, dictionary)) {
        Data.exportVector(allocator, codes, new MapDictionaryProvider(dictionary), array, schema);
        assertEquals("FTF", Answers.of(TextPattern.contains("😀"), whole()));
      }
    }
  }

  @Test
  void anExtensionTypeIsReadByItsMeaning() {
    FieldType bool8 =
        new FieldType(
            true, new ArrowType.Int(8, true), null, Map.of("ARROW:extension:name", "arrow.bool8"));
    try (TinyIntVector bytes = new TinyIntVector("flags", bool8, allocator)) {
      bytes.setSafe(0, 2);
      bytes.setSafe(1, 0);
      bytes.setValueCount(3);
      Data.exportVector(allocator, bytes, null, array, schema);
      assertEquals("TFN", Answers.of(Expr.column(0, Type.BOOL), whole()));
    }
  }

  @Test
  void runEnds() {
    IntVector ends = new IntVector("run_ends", FieldType.notNullable(INT32), allocator);
    ends.setSafe(0, 2);
    ends.setSafe(1, 5);
    ends.setValueCount(2);
    VarCharVector values = strings("a", "b");
    Field field =
        new Field(
            "runs",
            FieldType.notNullable(ArrowType.RunEndEncoded.INSTANCE),
            List.of(ends.getField(), values.getField()));
    try (FieldVector runs = new RunEndEncodedVector(field, allocator, ends, values, null)) {
      runs.setValueCount(5);
      Data.exportVector(allocator, runs, null, array, schema);
      assertEquals("FFTTT", Answers.of(TextPattern.contains("b"), whole()));
      assertEquals("FT", Answers.of(TextPattern.contains("b"), whole().slice(1, 2)));
    }
  }

  @Test
  void aRawAddress() {
    try (IntVector ints = new IntVector("ints", allocator)) {
      ints.setSafe(0, 4);
      ints.setSafe(1, 5);
      ints.setValueCount(2);
      Data.exportVector(allocator, ints, null, array, schema);
      Column raw = Column.of(Type.I32, Memory.unsafeOf(ints.getDataBufferAddress(), 8), 2);
      Expr x = Expr.column(0, Type.I32);
      Expr both = Expr.and(x.equalTo(Expr.column(1, Type.I32)), x.equalTo(Expr.literal(5)));
      assertEquals("FT", Answers.of(both, raw, whole()));
      assertFails(Status.ARGUMENT, () -> Column.unsafeFromArrow(0, array.memoryAddress()));
    }
  }

  private Column whole() {
    return Column.unsafeFromArrow(schema.memoryAddress(), array.memoryAddress());
  }

  private Column child(int index) {
    return Column.unsafeFromArrow(schema.memoryAddress(), array.memoryAddress(), index);
  }

  private VarCharVector strings(String... values) {
    VarCharVector vector = new VarCharVector("strings", allocator);
    for (int row = 0; row < values.length; row++) {
      vector.setSafe(row, values[row].getBytes(UTF_8));
    }
    vector.setValueCount(values.length);
    return vector;
  }
}
