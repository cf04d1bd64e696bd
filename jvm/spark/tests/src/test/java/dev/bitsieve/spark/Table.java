package dev.bitsieve.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The test table: every type that the extension reads, with the values that trouble filters. */
final class Table {
  static final int ROWS = 6000;

  /** The first row whose `digits` are no number. */
  static final int BAD_DIGITS_ROW = 2100;

  static final String[] WORDS = {
    "a", "b", "ab", "A", "B", "k", "K", "i", "s", "special", "SPECIAL", " ", "%", "_", "\\", "\n",
    "\0", "é", "É", "ß", "ſ", "İ", "\u212a", "Σ", "σ", "ς", "ı", "ﬁ", "Ж", "ж", "\u0085", "語", "😀",
    "😁", "\ufffd"
  };
  static final int ASCII_WORDS = 17;

  /** Cut short, stray, overlong, a surrogate, and past U+10FFFF. */
  private static final int[][] BAD_BYTES = {
    {0xc3},
    {0xe8, 0xaa},
    {0xf0, 0x9f, 0x98},
    {0x80},
    {0xff},
    {0xc0, 0xaf},
    {0xe0, 0x80, 0x80},
    {0xed, 0xa0, 0x80},
    {0xf4, 0x90, 0x80, 0x80}
  };

  private static final double[] REALS = {
    Double.NaN, 0.0, -0.0, 1.5, -1.5, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 3
  };

  private static final String SOURCE =
      "id int, flag boolean, i int, j int, l long, d double, e double, m decimal(15,2), day int,"
          + " text binary, word binary, ascii binary, big int, digits string, seconds long";

  private static final String[] COLUMNS = {
    "id",
    "flag",
    "cast(i as tinyint) y",
    "cast(j as smallint) h",
    "i",
    "j",
    "l",
    "cast(e as float) f",
    "d",
    "e",
    "m",
    "cast(m as decimal(7,2)) narrow",
    "cast(m as decimal(25,2)) wide",
    "date_from_unix_date(day) day",
    "timestamp_seconds(l) moment",
    "cast(text as string) text",
    "cast(word as string) word",
    "cast(ascii as string) ascii",
    "text bytes",
    "array(i, j) list",
    "if(j = 3, null, named_struct('x', i, 'inner', if(j = 4, null, named_struct('s', string(word))))) record",
    "big",
    "digits",
    "timestamp_seconds(seconds) instant",
    "cast(timestamp_seconds(seconds) as timestamp_ntz) local",
    "date(timestamp_seconds(seconds)) date",
    "if(id % 9 = 0, string(word), rpad(left(string(ascii), id % 4), 4)) code",
    "rpad(left(string(ascii), id % 3), 6) longer",
    "if(id < 5000, 1, null) part",
    "if(id < 5000, 'ab', 'É😀') label"
  };

  private static final Map<String, Integer> CHAR_WIDTHS = Map.of("code", 4, "longer", 6);

  private static StructType schema;

  private Table() {}

  static void writeOnce(SparkSession spark) {
    if (schema != null) {
      return;
    }
    Random random = new Random(1);
    List<Row> rows = new ArrayList<>();
    for (int id = 0; id < ROWS; id++) {
      rows.add(row(id, random));
    }
    Dataset<Row> table =
        spark.createDataFrame(rows, StructType.fromDDL(SOURCE)).selectExpr(COLUMNS).coalesce(1);
    for (String format : List.of("parquet", "orc")) {
      table
          .write()
          .mode("overwrite")
          .format(format)
          .partitionBy("part", "label")
          .option("parquet.page.row.count.limit", "500")
          .option("parquet.dictionary.page.size", "2000")
          .option("orc.row.index.stride", "1000")
          .save(Sessions.folder(format));
    }
    schema = new StructType();
    for (StructField field : table.schema().add("absent", "int").add("unsaid", "string").fields()) {
      Integer width = CHAR_WIDTHS.get(field.name());
      schema = width == null ? schema.add(field) : withChar(schema, field.name(), width);
    }
  }

  /** Adds a CHAR column as a catalog presents it. */
  private static StructType withChar(StructType schema, String name, int width) {
    StructType declared = new StructType().add(name, "char(" + width + ")");
    return schema.add(CharVarcharUtils.replaceCharVarcharWithStringInSchema(declared).fields()[0]);
  }

  /** Reads the table, with two more columns that no file has. */
  static Dataset<Row> read(SparkSession spark, String format) {
    return spark.read().schema(schema).format(format).load(Sessions.folder(format));
  }

  private static Row row(int id, Random random) {
    // The first rows repeat themselves, so a dictionary starts well and overflows mid-file.
    boolean varied = id >= 2000;
    Object[] values = {
      id,
      random.nextBoolean(),
      random.nextInt(21) - 10,
      random.nextInt(21) - 10,
      varied && id % 2 == 0 ? (long) random.nextInt() : random.nextInt(21) - 10L,
      varied && id % 2 == 0 ? random.nextGaussian() : REALS[random.nextInt(REALS.length)],
      REALS[random.nextInt(REALS.length)],
      BigDecimal.valueOf(25L * (random.nextInt(21) - 10), 2),
      random.nextInt(21) - (random.nextInt(4) == 0 ? 354_300 : 10),
      text(varied ? random : new Random(random.nextInt(40) * 7919L), 6, id / 1000 != 3),
      text(new Random(random.nextInt(60) * 104_729L), 3, true),
      text(random, 30, false),
      random.nextInt(100) > 0
          ? random.nextInt(21) - 10
          : random.nextBoolean() ? Integer.MAX_VALUE : Integer.MIN_VALUE,
      id == BAD_DIGITS_ROW
          ? "x"
          : random.nextInt(200) == 0 && id > BAD_DIGITS_ROW ? "x" + id : "" + random.nextInt(10),
      // About four months on either side of 1970.
      random.nextInt(20_000_000) - 10_000_000L
    };
    // Some batches have no nulls, and some nothing else.
    int nullsInTen = id / 700 == 1 ? 0 : id / 700 == 6 ? 10 : 1;
    for (int column = 1; column < values.length; column++) {
      if (random.nextInt(10) < (column % 2 == 0 ? nullsInTen : Math.min(nullsInTen, 1))) {
        values[column] = id == BAD_DIGITS_ROW ? values[column] : null;
      }
    }
    return RowFactory.create(values);
  }

  private static byte[] text(Random random, int mostWords, boolean beyondAscii) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    for (int words = random.nextInt(mostWords + 1); words > 0; words--) {
      if (beyondAscii && random.nextInt(12) == 0) {
        for (int bad : BAD_BYTES[random.nextInt(BAD_BYTES.length)]) {
          text.write(bad);
        }
      } else {
        String word = WORDS[random.nextInt(beyondAscii ? WORDS.length : ASCII_WORDS)];
        text.writeBytes(word.getBytes(UTF_8));
      }
    }
    return text.toByteArray();
  }
}
