package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries on which Spark does something that is easy to miss. */
class FaultsIT {
  @Test
  void adaptiveExecutionKeepsSparksPartOfAFilterOverACache() {
    SparkSession spark = Sessions.open("parquet");
    Sessions.parquet(spark, "c", "SELECT id FROM range(100)");
    spark.table("c").cache();
    try {
      Outcome sum =
          Outcome.sameAsSpark(spark, "SELECT sum(id) FROM c WHERE id > 10 AND sqrt(id) < 4");
      assertEquals(List.of("[65]"), sum.rows);
      assertEquals(1, sum.ours.size());
      String fails = "SELECT sum(id) FROM c WHERE id > 10 AND pmod(7, id - 50) < 4";
      assertNotNull(Outcome.endsAsInSpark(spark, fails).error);
    } finally {
      spark.catalog().clearCache();
    }
  }

  @Test
  void aUnionWaitsForASubquery() {
    SparkSession spark = Sessions.open("parquet");
    Sessions.parquet(spark, "n", "SELECT id FROM range(100)");
    Outcome outcome =
        Outcome.sameAsSpark(
            spark,
            "SELECT id FROM n WHERE id = (SELECT max(id) FROM n)"
                + " UNION ALL SELECT id FROM n WHERE id < 3");
    assertEquals(List.of("[0]", "[1]", "[2]", "[99]"), outcome.rows);
    assertEquals(2, outcome.ours.size());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void memoryStaysLevelOverATaskOfManyPartitions(boolean scan) {
    int files = 40;
    int megabytes = 2;
    SparkSession spark =
        Sessions.open(
            "parquet",
            "spark.bitsieve.scan.enabled=" + scan,
            "spark.sql.parquet.compression.codec=gzip",
            "spark.sql.files.maxPartitionBytes=1MB");
    Sessions.parquet(
        spark,
        "wide",
        String.format(
            "SELECT id, concat(id, repeat('ab', %d)) s FROM range(0, %d, 1, %d)",
            megabytes * 5000, 100 * files, files));
    spark.udf().register("heap", (UDF1<Long, Long>) id -> liveMegabytes(), DataTypes.LongType);
    String query =
        "SELECT max(m) - min(m) FROM (SELECT if(id % 700 = 0, heap(id), NULL) m FROM"
            + " (SELECT /*+ COALESCE(1) */ * FROM wide WHERE s LIKE '%a%b%'))";
    Outcome outcome = new Outcome(spark, query, true);
    assertEquals(100 * files, outcome.total("numOutputRows"));
    long growth = Long.parseLong(outcome.rows.get(0).replaceAll("\\D", ""));
    assertTrue(growth < files * megabytes / 4, "the heap grew by " + growth + " MB");
  }

  private static long liveMegabytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 20;
  }

  @Test
  void rpadAlsoCuts() {
    SparkSession spark = Sessions.open("parquet");
    Sessions.parquet(spark, "p", "SELECT * FROM VALUES ('abc'), ('ab'), ('a'), ('b') v(s)");
    for (String filter :
        List.of(
            "rpad(rpad(s, 2), 5) = 'ab   '",
            "rpad(rpad(rpad(s, 2), 3), 5) IN ('ab   ', 'x    ')",
            "substring(rpad(rpad(s, 2), 3), 1, 3) = 'ab '",
            "rpad(s, 2) LIKE '%a%b'")) {
      Outcome outcome = Outcome.sameAsSpark(spark, "SELECT s FROM p WHERE " + filter);
      assertEquals(List.of("[ab]", "[abc]"), outcome.rows, filter);
    }
  }

  @Test
  void aChangeOfSignRoundsAWideDecimal() {
    SparkSession spark = Sessions.open("parquet");
    Sessions.parquet(spark, "d", "SELECT 123456789012345678BD a, 987654321987654321BD b");
    for (String filter : List.of("-(a * b) = -a * b", "abs(-a * b) = a * b")) {
      Outcome outcome = Outcome.sameAsSpark(spark, "SELECT a FROM d WHERE " + filter);
      assertEquals(List.of(), outcome.ours);
      // Spark 3.5 keeps the row.
      assertTrue(outcome.rows.isEmpty() || spark.version().startsWith("3."), filter);
    }
    assertTrue(Outcome.sameAsSpark(spark, "SELECT a FROM d WHERE -a < abs(b)").isAllNative());
  }

  /**
   * Spark then tests for nulls first, and shows the right of an AND the rows whose left is NULL.
   */
  @Test
  void whereSparkGivesUpItsGeneratedCodeTheSameRowsFail() {
    SparkSession spark = Sessions.open("parquet");
    Sessions.parquet(
        spark, "g", "SELECT /*+ COALESCE(1) */ * FROM VALUES (0, NULL), (5, 'a1b') v(x, s)");
    String select =
        IntStream.range(0, 1600)
            .mapToObj(branch -> " WHEN x = " + branch + " THEN 'v" + branch + "'")
            .collect(Collectors.joining("", "SELECT CASE", " END FROM g WHERE "));
    Outcome spared = Outcome.sameAsSpark(spark, select + "10 / x > 1 AND s LIKE '%a%b%'");
    assertEquals(List.of("[v5]"), spared.rows);
    assertNotNull(Outcome.endsAsInSpark(spark, select + "(s > 'a' OR x > 9) AND 10 / x > 1").error);
    String cannotFail = select + "s LIKE '%a%b%'";
    assertTrue(
        spark.sql(cannotFail).queryExecution().executedPlan().toString().contains("Bitsieve"));
  }

  @Test
  void aLimitSparesTheRowThatWouldOverflowTheStack() {
    SparkSession spark = Sessions.open("parquet");
    Sessions.parquet(
        spark, "r", "SELECT repeat('ab', if(id = 0, 1, 50000)) s FROM range(0, 2, 1, 1)");
    // The second is tested by bitsieve, which hands back rows that are not ASCII.
    Sessions.parquet(spark, "e", "SELECT concat('é', s) s FROM r");
    for (String from :
        List.of(
            "r WHERE regexp_extract(s, '^(a|b)*$', 0) <> '' AND s LIKE '%a%b%'",
            "e WHERE s RLIKE '^\\\\p{L}(a|b)*$' AND s LIKE '%a%b%'")) {
      Outcome outcome = Outcome.sameAsSpark(spark, "SELECT right(s, 9) FROM " + from + " LIMIT 1");
      assertEquals(List.of(from.startsWith("r") ? "[ab]" : "[éab]"), outcome.rows);
    }
  }

  @Test
  void aCacheWithADecimalGivesNoBatches() {
    SparkSession spark = Sessions.open("parquet");
    spark.table("t").select("id", "m").cache().createOrReplaceTempView("money");
    try {
      assertEquals(List.of(), Outcome.sameAsSpark(spark, "SELECT id FROM money WHERE m > 1").ours);
    } finally {
      spark.catalog().clearCache();
    }
  }
}
