package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.logging.log4j.Level;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What bitsieve's Parquet scan takes, what it leaves to Spark's reader, and what it reports. */
class ScanIT {
  private static final String EVERY_COLUMN = "SELECT hash(string(struct(*))) FROM t WHERE ";

  @ParameterizedTest
  @Tag("functions")
  @ValueSource(booleans = {false, true})
  void readsEveryTypeThatSparkWrites(boolean offHeap) {
    SparkSession spark =
        Sessions.open(
            "parquet",
            "spark.sql.columnVector.offheap.enabled=" + offHeap,
            "spark.bitsieve.verify=1");
    for (String filter :
        List.of(
            "flag AND y < 3 AND h IN (1, 2, 3) AND m > 0.5 AND narrow < 2",
            "instant > timestamp'1970-01-05' AND day < date'2000-01-01' AND local < date",
            "record.inner.s LIKE '%a%' AND (absent = 1 OR d > f)",
            "text ILIKE '%k_%' AND i + j > 0")) {
      Outcome outcome = Outcome.sameAsSpark(spark, EVERY_COLUMN + filter);
      assertEquals(2, outcome.total("numNativeSplits"), outcome.plan.toString());
      assertEquals(0, outcome.total("numSparkSplits"), filter);
      assertTrue(outcome.total("numInputRows") < Table.ROWS / 2, filter);
    }
  }

  @Test
  void showsInThePlanAndCountsWhatItPassesOver() throws TimeoutException {
    SparkSession spark = Sessions.open("parquet");
    String query = "SELECT max(ascii) FROM t WHERE id = 777";
    String plan = spark.sql("EXPLAIN " + query).first().getString(0);
    assertTrue(plan.contains("inScan(") && plan.contains("Parquet (bitsieve)"), plan);

    Outcome outcome = Outcome.sameAsSpark(spark, query);
    assertEquals(1, outcome.total("numInputRows"));
    assertEquals(1, outcome.total("rowGroupsPassedOver"));
    assertTrue(outcome.total("pagesPassedOver") >= 9);
    assertTrue(outcome.total("bytesPassedOver") > 100_000);

    long all = bytesRead(spark, "SELECT max(ascii) FROM t WHERE id >= 0");
    assertTrue(all > outcome.total("bytesPassedOver"), all + " bytes");
    assertTrue(bytesRead(spark, query) < all - 100_000);
  }

  /** By Spark's own metric. */
  private static long bytesRead(SparkSession spark, String query) throws TimeoutException {
    AtomicLong bytes = new AtomicLong();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            bytes.addAndGet(end.taskMetrics().inputMetrics().bytesRead());
          }
        };
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().addSparkListener(listener);
    spark.sql(query).collect();
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().removeSparkListener(listener);
    return bytes.get();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "i > 0; spark.bitsieve.scan.enabled=false; scan.enabled is false",
        "i > 0; spark.sql.parquet.filterPushdown=false; is turned off",
        "i > 0; parquet.filter.stats.enabled=false; is turned off",
        "i > 0; spark.sql.files.ignoreCorruptFiles=true; ignoreCorruptFiles",
        "i > 0; spark.sql.sources.useV1SourceList=; first source API",
        "i > 0; spark.sql.parquet.int96TimestampConversion=true; INT96",
        "y * y > 3; spark.sql.ansi.enabled=false; no conjunct but null tests",
        // Spark's reader skips the page with the bad digits, and so never fails.
        "i > 0 AND int(digits) > 3 AND id < 1000; spark.sql.ansi.enabled=true; may skip pages by"
      })
  void leavesTheReadingToSparkAndSaysWhy(String filter, String setting, String reason) {
    SparkSession spark = Sessions.open("parquet", setting);
    assertFalse(Outcome.where(spark, filter).plan.toString().contains("inScan"));
    String said = explained(spark, "SELECT id FROM t WHERE " + filter);
    assertTrue(said.contains("Spark reads the files: ") && said.contains(reason), said);
  }

  private static String explained(SparkSession spark, String query) {
    spark.conf().set("spark.bitsieve.explain", true);
    try (Logs logs = new Logs(Level.WARN)) {
      new Outcome(spark, query, true);
      return String.join("\n", logs.lines());
    } finally {
      spark.conf().set("spark.bitsieve.explain", false);
    }
  }

  @Test
  void passesOnTheRowsOnWhichSparkFails() {
    SparkSession spark = Sessions.open("parquet");
    Outcome outcome = Outcome.endsAsInSpark(spark, "SELECT id FROM t WHERE j > 0 AND 10 / i > 99");
    assertTrue(outcome.error.contains("DIVIDE_BY_ZERO"), outcome.error);
    assertTrue(outcome.plan.toString().matches("(?s).*inScan\\(+10.*"), outcome.plan.toString());
  }

  @Test
  void decidesForEachFile() {
    SparkSession spark = Sessions.open("parquet");
    String folder = Sessions.folder("calendars");
    String mode = "overwrite";
    for (String file : List.of("CORRECTED 1000", "LEGACY 2000", "LEGACY 1000")) {
      spark.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", file.split(" ")[0]);
      String day = "date'" + file.split(" ")[1] + "-01-01' + int(id) day";
      spark.range(0, 9, 1, 1).selectExpr("id", day).write().mode(mode).parquet(folder);
      mode = "append";
    }
    String query = "SELECT id, string(day) FROM parquet.`" + folder + "` WHERE ";
    Outcome outcome = Outcome.sameAsSpark(spark, query + "day > date'1000-01-06'");
    assertEquals(3 + 9 + 3, outcome.rows.size());
    assertEquals(2, outcome.total("numNativeSplits"));
    assertEquals(1, outcome.total("numSparkSplits"));
    assertTrue(explained(spark, query + "id > 3").contains("another calendar"));
  }

  @Test
  void widensWhereSparkDoesAndFailsWhereItDoes() {
    SparkSession spark = Sessions.open("parquet");
    Sessions.parquet(spark, "w", "SELECT int(id) a, cast(id / 4 as decimal(4,2)) b FROM range(99)");
    spark
        .read()
        .schema("a long, b decimal(12,4)")
        .parquet(Sessions.folder("w"))
        .createOrReplaceTempView("w");
    Outcome outcome = Outcome.endsAsInSpark(spark, "SELECT * FROM w WHERE a > 9 AND b < 2.7501");
    if (spark.version().startsWith("3.")) {
      assertNotNull(outcome.error);
    } else {
      assertEquals(List.of("[10,2.5000]", "[11,2.7500]"), outcome.rows);
      assertEquals(0, outcome.total("numSparkSplits"));
    }
  }

  @Test
  void aParquetBloomFilterRulesOutARowGroup() {
    SparkSession spark =
        Sessions.open(
            "parquet",
            "parquet.bloom.filter.enabled=true",
            "parquet.bloom.filter.max.bytes=4096",
            "parquet.enable.dictionary=false");
    Sessions.parquet(spark, "b", "SELECT 2 * id n, string(2 * id) s FROM range(0, 999, 1, 1)");
    for (String filter : List.of("n = 77", "s IN ('77', '79')")) {
      Outcome absent = Outcome.sameAsSpark(spark, "SELECT * FROM b WHERE " + filter);
      assertEquals(1, absent.total("rowGroupsPassedOver"), filter);
      String present = "SELECT * FROM b WHERE " + filter.replace("77", "78");
      assertEquals(List.of("[78,78]"), Outcome.sameAsSpark(spark, present).rows);
    }
  }

  @Test
  void aBadShareToVerifyIsNamed() {
    SparkSession spark = Sessions.open("parquet", "spark.bitsieve.verify=2");
    Exception failure =
        assertThrows(Exception.class, () -> spark.sql("SELECT id FROM t WHERE i > 0").count());
    assertTrue(failure.getMessage().contains("spark.bitsieve.verify must be from 0 to 1"));
  }
}
