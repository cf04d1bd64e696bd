package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Random filters keep the same rows, or fail with the same error, with the extension on and off.
 * -Dfilters=N tries more of them, and -Dseed=N others.
 */
class RandomFiltersIT {
  private static final int FILTERS = Integer.getInteger("filters", 25);

  @ParameterizedTest
  @CsvSource({
    "parquet, true, UTC, spark.sql.columnVector.offheap.enabled=false",
    "parquet, false, +05:30, spark.sql.columnVector.offheap.enabled=true",
    "parquet, true, -08:00, spark.sql.sources.useV1SourceList=",
    "parquet, false, Europe/Paris, spark.bitsieve.scan.enabled=false",
    // Spark fails by itself when it pushes an IN list with a NULL into ORC.
    "orc, true, UTC, spark.sql.orc.filterPushdown=false",
  })
  void endAsInSpark(String format, boolean ansi, String zone, String setting) {
    SparkSession spark =
        Sessions.open(
            format,
            "spark.sql.ansi.enabled=" + ansi,
            "spark.sql.session.timeZone=" + zone,
            setting);
    RandomFilters random = new RandomFilters(31 * Long.getLong("seed", 0) + setting.hashCode());
    int taken = 0;
    int failed = 0;
    for (int count = 0; count < FILTERS; count++) {
      Outcome outcome =
          Outcome.endsAsInSpark(spark, "SELECT id FROM t WHERE " + random.conjunction());
      taken += outcome.ours.size();
      failed += outcome.error == null ? 0 : 1;
    }
    System.out.printf(
        "%s: of %d filters, %d ran on bitsieve and %d failed%n", setting, FILTERS, taken, failed);
    // Spark folds some filters away, and keeps others, such as those on ORC's decimals.
    assertTrue(taken >= FILTERS / 3, "only " + taken + " filters ran on bitsieve");
    assertTrue(failed < FILTERS / 2, failed + " filters failed");
  }

  @Test
  void theTableHasDictionariesThatOverflowMidFile() throws IOException {
    Sessions.open("parquet");
    Path file;
    try (Stream<Path> files = Files.walk(Path.of(Sessions.folder("parquet"), "part=1"))) {
      file = files.filter(path -> path.toString().endsWith(".parquet")).findFirst().orElseThrow();
    }
    HadoopInputFile input =
        HadoopInputFile.fromPath(new org.apache.hadoop.fs.Path(file.toUri()), new Configuration());
    try (ParquetFileReader reader = ParquetFileReader.open(input)) {
      List<String> mixed =
          reader.getRowGroups().get(0).getColumns().stream()
              .filter(RandomFiltersIT::overflowed)
              .map(column -> column.getPath().toDotString())
              .collect(Collectors.toList());
      assertTrue(mixed.containsAll(List.of("text", "l", "d")), mixed.toString());
    }
  }

  private static boolean overflowed(ColumnChunkMetaData column) {
    EncodingStats pages = column.getEncodingStats();
    return pages.hasDictionaryEncodedPages() && pages.hasNonDictionaryEncodedPages();
  }
}
