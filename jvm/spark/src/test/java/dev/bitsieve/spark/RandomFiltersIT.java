package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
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
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random filters keep the same rows with the extension on and off. -Drounds=N tries more. */
class RandomFiltersIT {
  private static final int FILTERS = 16;

  @ParameterizedTest
  @CsvSource({
    "parquet, spark.sql.columnVector.offheap.enabled=false",
    "parquet, spark.sql.columnVector.offheap.enabled=true",
    "parquet, spark.sql.sources.useV1SourceList=",
    "orc, spark.sql.orc.filterPushdown=false",
  })
  void keepTheRowsThatSparkKeeps(String format, String setting) {
    SparkSession spark = Sessions.open(format, setting);
    int rounds = Integer.getInteger("rounds", 1);
    int ran = 0;
    for (int round = 0; round < rounds; round++) {
      RandomFilters random = new RandomFilters(31L * round + setting.hashCode());
      List<String> filters =
          Stream.generate(() -> random.filter(3)).limit(FILTERS).collect(Collectors.toList());
      for (SparkPlan ours : Outcome.sameAsSpark(spark, filters).ours) {
        ran++;
        if (!ours.expressions().toString().matches("(?is).*(like|lower|length).*")) {
          assertEquals(0, Outcome.metric(ours, "numSparkRows"), ours.toString());
        }
      }
    }
    // Spark folds some filters away, and keeps others, such as those on ORC's decimals.
    assertTrue(ran >= rounds * FILTERS / 3, "only " + ran + " filters ran on bitsieve");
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
