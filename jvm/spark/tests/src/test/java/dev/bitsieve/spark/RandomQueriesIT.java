package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.logging.log4j.Level;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/**
 * Random queries give the same rows, or an error of the same class, with the extension on and off.
 * -Dqueries=N tries more of them, and -Dseed=N others.
 */
class RandomQueriesIT {
  static final int QUERIES = Integer.getInteger("queries", 75);

  static final long SEED = Long.getLong("seed", 0);

  private static final int QUERIES_FOR_EACH_FOLDER = 100;

  /** Tasks and stages race, so a query that can fail may end in several ways, in Spark too. */
  private static final int RERUNS = 4;

  @Test
  void overParquetOrcAndACache() {
    SparkSession spark = Sessions.open("parquet");
    Table.read(spark, "orc").createOrReplaceTempView("orc");
    // Through an RDD, so that Spark does not take the cache for other queries of the table.
    spark
        .createDataFrame(
            spark.table("t").selectExpr(RandomQueries.NUMBERS).javaRDD(),
            spark.table("t").selectExpr(RandomQueries.NUMBERS).schema())
        .cache()
        .createOrReplaceTempView(RandomQueries.CACHED);
    try {
      assertAgree(
          spark, SEED, QUERIES, "t", "t", "orc", RandomQueries.CACHED, RandomQueries.CACHED);
    } finally {
      spark.catalog().clearCache();
    }
  }

  /** Half of them read through another file system, where the scan reads ahead. */
  @Test
  void overRandomFiles() throws IOException, SQLException {
    SparkSession spark = Sessions.open("parquet", FarFileSystem.SETTING);
    int scanned = 0;
    for (int done = 0; done < QUERIES; done += QUERIES_FOR_EACH_FOLDER) {
      long seed = 1_000_003 * SEED + done;
      Path folder = Path.of(Sessions.folder("random"));
      StructType schema = new RandomFiles(seed).write(folder);
      spark.read().schema(schema).parquet(folder.toString()).createOrReplaceTempView("near");
      spark.read().schema(schema).parquet("far://" + folder).createOrReplaceTempView("far");
      int queries = Math.min(QUERIES_FOR_EACH_FOLDER, QUERIES - done);
      scanned += assertAgree(spark, seed, queries, "near", "far");
    }
    assertTrue(scanned >= QUERIES / 4, "only " + scanned + " queries ran in the scan");
  }

  /** Runs queries over the named views, and returns how many the native scan read files for. */
  static int assertAgree(SparkSession spark, long seed, int queries, String... tables) {
    Map<String, String[]> columns =
        List.of(tables).stream()
            .distinct()
            .collect(Collectors.toMap(Function.identity(), name -> spark.table(name).columns()));
    RandomQueries random =
        new RandomQueries(31 * seed + columns.keySet().hashCode(), List.of(tables), columns);
    List<String> differences = new ArrayList<>();
    int taken = 0;
    int scanned = 0;
    int failed = 0;
    for (int count = 0; count < queries; count++) {
      List<String> settings = random.settings();
      Sessions.set(spark, settings);
      String query = random.query();
      Outcome stock = new Outcome(spark, query, false);
      // Adaptive execution takes another course while a cache is yet to be filled.
      if (query.contains(RandomQueries.CACHED) && count % 3 != 0) {
        spark.catalog().refreshTable(RandomQueries.CACHED);
      }
      // Falling back gives the right rows too, and would hide a fault.
      try (Logs logs = new Logs(Level.WARN)) {
        Outcome outcome = new Outcome(spark, query, true);
        if (!agree(spark, query, stock, outcome) || !logs.lines().isEmpty()) {
          differences.add(
              String.format(
                  "%n%s%n  under %s%n  Spark: %s%n  bitsieve: %s %s",
                  query, settings, stock, outcome, logs.lines()));
        }
        taken += outcome.ours.isEmpty() ? 0 : 1;
        scanned += outcome.total("numNativeSplits") == 0 ? 0 : 1;
        failed += outcome.error == null ? 0 : 1;
      }
    }
    System.out.printf(
        "Spark %s, %s: of %d queries, %d ran on bitsieve, %d in its scan, %d failed, %d differ%n",
        spark.version(), columns.keySet(), queries, taken, scanned, failed, differences.size());
    assertEquals(List.of(), differences);
    assertTrue(taken >= queries / 3, "only " + taken + " queries ran on bitsieve");
    assertTrue(failed < queries / 3, failed + " queries failed");
    return scanned;
  }

  private static boolean agree(SparkSession spark, String query, Outcome stock, Outcome outcome) {
    Set<Object> inSpark = new HashSet<>(Set.of(stock.ending()));
    Set<Object> onBitsieve = new HashSet<>(Set.of(outcome.ending()));
    int reruns = stock.error == null && outcome.error == null ? 0 : RERUNS;
    for (; reruns > 0 && Collections.disjoint(inSpark, onBitsieve); reruns--) {
      inSpark.add(new Outcome(spark, query, false).ending());
      onBitsieve.add(new Outcome(spark, query, true).ending());
    }
    return !Collections.disjoint(inSpark, onBitsieve);
  }
}
