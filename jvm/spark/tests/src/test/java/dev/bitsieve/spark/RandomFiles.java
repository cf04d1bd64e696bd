package dev.bitsieve.spark;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Writes {@link Table}'s rows as Parquet files, each with a writer and a schema of its own. */
final class RandomFiles {
  private static final int FILES = 5;

  private static final String[] NESTED = {
    "if(j = 5, null, map(id % 3, word, 7, ascii)) pairs",
    "if(j = 6, null, array_repeat(if(i = 0, null, struct(m, array(word) words)), id % 3)) records"
  };

  /** Older forms of columns. Only Spark 4 reads those in other physical types. */
  private static final Map<String, String> OLDER =
      Map.of(
          "i", "smallint(i)",
          "h", "tinyint(h)",
          "record", "if(record IS NULL, null, struct(record.x, 1 unwanted))");

  private static final Map<String, String> NARROWER =
      Map.of(
          "l", "int(l)",
          "d", "float(d)",
          "e", "j",
          "m", "cast(m as decimal(5,1))",
          "narrow", "cast(narrow as decimal(4,2))",
          "wide", "i",
          "local", "date(local)");

  private final SparkSession spark;
  private final Random random;

  RandomFiles(long seed) {
    spark = Sessions.open("parquet", "spark.bitsieve.enabled=false");
    random = new Random(seed);
  }

  /** Replaces what the folder holds, and returns the schema to read it with. */
  StructType write(Path folder) throws IOException, SQLException {
    FileUtils.deleteQuietly(folder.toFile());
    List<String> all = new ArrayList<>(List.of("*"));
    all.addAll(List.of(NESTED));
    Dataset<Row> table = spark.table("t").selectExpr(all.toArray(String[]::new));
    for (int file = 0; file < FILES; file++) {
      Dataset<Row> rows = table.where("id div " + Table.ROWS / FILES + " = " + file).coalesce(1);
      Path partition = folder.resolve("batch=" + file);
      if (random.nextInt(5) == 0) {
        writeWithDuckDb(rows, partition);
      } else {
        writeWithSpark(changed(rows), partition);
      }
    }
    StructType schema = spark.table("t").schema();
    return schema.add(table.schema().apply("pairs")).add(table.schema().apply("records"));
  }

  private Dataset<Row> changed(Dataset<Row> rows) {
    boolean widens = !spark.version().startsWith("3.") && random.nextBoolean();
    List<String> columns = new ArrayList<>();
    for (String name : rows.drop("absent", "unsaid").columns()) {
      String value = random.nextInt(4) == 0 ? OLDER.getOrDefault(name, name) : name;
      if (widens && random.nextBoolean()) {
        value = NARROWER.getOrDefault(name, value);
      }
      String written = random.nextInt(10) == 0 ? name.toUpperCase(Locale.ROOT) : name;
      if (name.equals("id") || random.nextInt(15) > 0) {
        columns.add(random.nextInt(columns.size() + 1), value + " AS `" + written + "`");
      }
    }
    return rows.selectExpr(columns.toArray(String[]::new));
  }

  private void writeWithSpark(Dataset<Row> rows, Path folder) {
    String calendar = pick("CORRECTED", "CORRECTED", "CORRECTED", "LEGACY");
    Sessions.set(
        spark,
        List.of(
            "spark.sql.parquet.datetimeRebaseModeInWrite=" + calendar,
            "spark.sql.parquet.int96RebaseModeInWrite=" + calendar,
            "spark.sql.parquet.writeLegacyFormat=" + (random.nextInt(4) == 0),
            "spark.sql.parquet.outputTimestampType="
                + pick("INT96", "INT96", "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS")));
    String codec = pick("snappy", "snappy", "none", "gzip", "zstd");
    String version = pick("v1", "v2");
    rows.write()
        .option("compression", codec)
        // Spark 4.3's own reader gives garbage for the strings of uncompressed version 2 pages.
        .option("parquet.writer.version", codec.equals("none") ? "v1" : version)
        .option("parquet.enable.dictionary", random.nextInt(4) > 0)
        .option("parquet.dictionary.page.size", pick("300", "1000000"))
        .option("parquet.page.row.count.limit", pick("70", "300", "20000"))
        .option("parquet.page.size.row.check.min", 10)
        .option("parquet.block.size", pick("30000", "100000000"))
        .option("parquet.bloom.filter.enabled", random.nextInt(4) == 0)
        .option("parquet.bloom.filter.max.bytes", 1024)
        .parquet(folder.toString());
  }

  private void writeWithDuckDb(Dataset<Row> rows, Path folder) throws IOException, SQLException {
    // DuckDB takes only valid UTF-8, and Spark 3.5 no ancient date from another writer.
    Dataset<Row> valid = rows.drop("text", "word", "code", "record", "pairs", "records", "day");
    File source = new File(Sessions.folder("for-duckdb"));
    spark.conf().set("spark.sql.parquet.writeLegacyFormat", false);
    valid.write().mode("overwrite").parquet(source.toString());
    Files.createDirectories(folder);
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckDb.createStatement()) {
      statement.execute(
          String.format(
              "COPY (SELECT * REPLACE (local::TIMESTAMP AS local), MAP {id: ascii} AS pairs,"
                  + " {x: i, 'inner': {s: ascii}} AS record FROM '%s/*.parquet')"
                  + " TO '%s/rows.parquet' (COMPRESSION %s)",
              source, folder, pick("snappy", "zstd")));
    }
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
