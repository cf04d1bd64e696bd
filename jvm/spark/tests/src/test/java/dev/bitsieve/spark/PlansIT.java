package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.apache.logging.log4j.Level;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The filter among Spark's other operators and settings. */
class PlansIT {
  private static final String FILTERED = " FROM t WHERE contains(ascii, 'special') AND i > 0";

  @Test
  void showsInExplainAndCountsRows() {
    SparkSession spark = Sessions.open("parquet");
    String query = "SELECT count(*)" + FILTERED;
    for (String explain : List.of("EXPLAIN ", "EXPLAIN FORMATTED ")) {
      String text = spark.sql(explain + query).first().getString(0);
      assertTrue(text.contains("AdaptiveSparkPlan") && text.contains("BitsieveFilter"), text);
    }
    spark.conf().set("spark.sql.parquet.filterPushdown", false);
    Outcome outcome = Outcome.sameAsSpark(spark, query);
    assertEquals(Table.ROWS, outcome.total("numInputRows"));
    assertEquals(List.of("[" + outcome.total("numOutputRows") + "]"), outcome.rows);
    assertTrue(outcome.total("filterTime") > 0);
    assertFalse(outcome.plan.toString().contains("ColumnarToRow"), outcome.plan.toString());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spark.sql.adaptive.enabled=false",
        "spark.sql.columnVector.offheap.enabled=true",
        // Spark then gives up the generated code, and asks each operator for its rows.
        "spark.sql.codegen.hugeMethodLimit=1"
      })
  void givesWholeRows(String setting) {
    SparkSession spark = Sessions.open("parquet", setting);
    // A byte array prints as its identity.
    String columns = String.join(", ", spark.table("t").drop("bytes").columns());
    Outcome outcome = Outcome.sameAsSpark(spark, "SELECT input_file_name(), " + columns + FILTERED);
    assertEquals(outcome.rows.size(), outcome.total("numOutputRows"));
    assertTrue(outcome.rows.size() > 1000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void takesAScanThatGivesMetadata(String format) {
    SparkSession spark = Sessions.open(format);
    // A view hides the column.
    String select =
        "SELECT id, _metadata.file_name FROM " + format + ".`" + Sessions.folder(format) + "`";
    for (String filter :
        List.of(
            "ascii LIKE '%a%b%'", "_metadata.file_size > i AND ascii RLIKE 'a.b' AND wide > 0")) {
      Outcome outcome = Outcome.sameAsSpark(spark, select + " WHERE " + filter);
      assertEquals(1, outcome.ours.size(), outcome.plan.toString());
      assertFalse(outcome.rows.isEmpty());
    }
  }

  @Test
  void compilesOnceForAllTasks() {
    SparkSession spark = Sessions.open("parquet", "spark.sql.files.maxPartitionBytes=50000");
    try (Logs logs = new Logs(Level.DEBUG)) {
      Dataset<Row> result = spark.sql("SELECT id" + FILTERED);
      assertTrue(result.rdd().count() > 1000);
      assertTrue(result.rdd().getNumPartitions() > 3);
      assertEquals(List.of("Compiling a filter"), logs.lines());
    }
  }

  @Test
  void aLimitStopsTheScan() {
    String query = "SELECT sum(id) FROM (SELECT id" + FILTERED + " LIMIT 5)";
    Outcome outcome = Outcome.sameAsSpark(Sessions.open("parquet"), query);
    assertTrue(outcome.total("numInputRows") <= 333);
  }

  @Test
  void joinsStillPrunePartitions() {
    String query =
        "SELECT /*+ BROADCAST(b) */ count(*) FROM t a JOIN t b ON a.part = b.i"
            + " WHERE a.word LIKE '%a%b%' AND b.ascii LIKE 'k%b%'";
    Outcome outcome = Outcome.sameAsSpark(Sessions.open("parquet"), query);
    assertEquals(2, outcome.ours.size());
    String plan = outcome.plan.toString();
    assertTrue(plan.contains("dynamicpruning") && !plan.contains("pruningexpression(true)"), plan);
  }

  @Test
  void aCachedResultStaysFiltered() {
    SparkSession spark = Sessions.open("parquet");
    String query = "SELECT id FROM t WHERE id < 70";
    Dataset<Row> cached = spark.sql(query).cache();
    assertTrue(cached.queryExecution().executedPlan().toString().contains("BitsieveFilter"));
    assertEquals(70, cached.count());
    cached.unpersist();
  }

  @Test
  void takesACachedTableOfNumbers() {
    SparkSession spark = Sessions.open("parquet");
    Dataset<Row> cached = spark.table("t").select("id", "i", "d", "flag").cache();
    cached.createOrReplaceTempView("t");
    for (String adaptive : List.of("true", "false")) {
      spark.conf().set("spark.sql.adaptive.enabled", adaptive);
      Outcome outcome = Outcome.where(spark, "i + 1 > 3 AND (d < 1 OR flag)");
      assertFalse(outcome.rows.isEmpty());
      assertEquals(outcome.rows.size(), outcome.total("numOutputRows"), outcome.plan.toString());
    }
    cached.unpersist();
  }

  @Test
  void aBadSettingIsNamedAndCanBeMended() {
    SparkSession spark = Sessions.open("parquet", Sessions.ENABLED + "=maybe");
    Exception failure =
        assertThrows(Exception.class, () -> spark.sql("SELECT id" + FILTERED).count());
    assertTrue(failure.getMessage().contains(Sessions.ENABLED + " must be true or false"));
    spark.sql("SET " + Sessions.ENABLED + "=TRUE");
    assertTrue(spark.sql("SELECT id" + FILTERED).count() > 0);
  }
}
