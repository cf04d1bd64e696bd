package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which predicates and rows bitsieve takes, and which it leaves to Spark. */
class PredicatesIT {
  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void decidesEveryRowOfThese(String format) {
    List<String> filters =
        List.of(
            "y < 3 AND h >= -3 AND i <> j AND flag",
            "l IN (1, 2, 3, NULL) OR j IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)",
            "d > 1 OR f = float('NaN') OR isnan(e)",
            "day < date_from_unix_date(-354290)",
            "text IS NULL OR absent = 1 OR contains(unsaid, 'a')",
            "contains(text, '😀') OR startswith(word, 'a') OR endswith(ascii, 'b')",
            "text NOT LIKE '%a%b%' AND text > word",
            "ascii LIKE '%spec_al%' AND ascii NOT LIKE 'a%b'",
            "ascii ILIKE '%SPECIAL%k%'",
            "text LIKE ANY ('%a%b%', '%é%', '%k%i') OR (part = 1 AND label < word)");
    // Spark fails by itself when it pushes an IN list with a NULL into ORC.
    SparkSession spark = Sessions.open(format, "spark.sql.orc.filterPushdown=false");
    Outcome outcome = Outcome.sameAsSpark(spark, filters);
    assertEquals(filters.size(), outcome.ours.size());
    assertEquals(filters.size(), outcome.rows.size(), "each filter keeps some rows");
    assertEquals(0, outcome.total("numSparkRows"));
  }

  @Test
  void sparkDecidesTheRowsInDoubt() {
    List<String> filters =
        List.of("text ILIKE '%k%'", "word ILIKE 'i%'", "text LIKE '__'", "word LIKE '%_a%'");
    Outcome outcome = Outcome.sameAsSpark(Sessions.open("parquet"), filters);
    assertEquals(filters.size(), outcome.ours.size());
    for (SparkPlan ours : outcome.ours) {
      long doubts = Outcome.metric(ours, "numSparkRows");
      assertTrue(doubts > 0 && doubts < Table.ROWS, doubts + " rows in " + ours);
    }
  }

  @Test
  void leavesTheseToSpark() {
    SparkSession spark = Sessions.open("parquet");
    List<String> filters =
        new ArrayList<>(
            List.of(
                "i IS NOT NULL",
                "wide > 1",
                "record.x = 1",
                "i + j > 1",
                "length(text) >= 3",
                "text LIKE word",
                "text RLIKE 'a+b'",
                "text LIKE '%a%\ufffd%'",
                "lower(text) LIKE '%A%'",
                "d IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)"));
    if (!spark.version().startsWith("3.")) {
      spark
          .read()
          .schema("text string collate utf8_lcase")
          .parquet(Sessions.folder("parquet"))
          .createOrReplaceTempView("collated");
      assertFalse(
          plan(spark, "collated WHERE contains(text, 'a') AND text < 'k'").contains("Bitsieve"));
    }
    for (String filter : filters) {
      assertFalse(plan(spark, "t WHERE " + filter).contains("Bitsieve"), filter);
    }
    assertTrue(plan(spark, "t WHERE m > 1 AND moment < timestamp'2000'").contains("Bitsieve"));
    assertFalse(plan(Sessions.open("orc"), "t WHERE m > 1").contains("Bitsieve"));
  }

  @Test
  void aConjunctThatCanFailSeesTheRowsItWouldHaveSeen() {
    SparkSession spark = Sessions.open("parquet");
    Outcome guarded =
        Outcome.sameAsSpark(
            spark, List.of("i <> 0 AND 10 / i > 2", "length(word) < 3 AND i <> 0 AND 10 / i > j"));
    assertEquals(2, guarded.ours.size());

    for (String filter : List.of("10 / i > 2 AND i <> 0", "j > 0 AND 10 / i > 2 AND absent > 0")) {
      // Without this, Parquet would skip every row for the column that is absent.
      spark.conf().set("spark.sql.parquet.filterPushdown", false);
      assertBothFail(spark, "SELECT id FROM t WHERE " + filter, "DIVIDE_BY_ZERO");
    }
  }

  @Test
  void aMalformedPatternFailsInSparksWords() {
    String query = "SELECT id FROM t WHERE text LIKE '%a#b_' ESCAPE '#'";
    assertBothFail(Sessions.open("parquet"), query, "INVALID_FORMAT");
  }

  private static void assertBothFail(SparkSession spark, String query, String cause) {
    for (boolean enabled : List.of(false, true)) {
      Exception failure = assertThrows(Exception.class, () -> new Outcome(spark, query, enabled));
      assertTrue(failure.getMessage().contains(cause), failure.getMessage());
    }
  }

  private static String plan(SparkSession spark, String from) {
    return spark.sql("SELECT * FROM " + from).queryExecution().executedPlan().toString();
  }
}
