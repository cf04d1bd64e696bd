package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.apache.logging.log4j.Level;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is left to Spark, and the reason that {@code spark.bitsieve.explain} gives. */
class ExplainIT {
  private static final String EXPLAIN = "spark.bitsieve.explain=true";

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "i IS NOT NULL; a null test alone",
        "wide > 1; a decimal of over 18 digits",
        "int(digits) > 1; no cast from string to int",
        "reverse(text) = 'a'; no equivalent of reverse",
        "reverse(text) = 'a' AND i > 0; too cheap to gain",
        "text LIKE word; not a plain string literal",
        "text RLIKE '(a)\\\\1'; bitsieve refuses it",
        "text LIKE '%a%\ufffd%'; U+FFFD",
        "lower(text) LIKE '%A%'; a letter that lower changes",
        "lower(text) RLIKE '[^a]'; must be plain",
        "upper(text) = word; only directly under a test",
        "instr(text, 'a') = 3; absent, first, or further on",
        "substring(text, -2) = 'a'; counts from the start",
        "m / narrow > 1; decimal",
        "d IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11); a long list of floats",
        "from_json(text, 'a int').a = 1 AND text LIKE '%a%b%'; without whole-stage code",
        "(i = 0 OR 10 / i BETWEEN 1 AND 2) AND text LIKE '%a%b%'; a repeated expression"
      })
  void aConjunctIsLeftWithItsReason(String filter, String reason) {
    assertLeft(Sessions.open("parquet", EXPLAIN), "t WHERE " + filter, reason);
  }

  @Test
  void aScanOrASettingIsNamed() {
    assertLeft(Sessions.open("orc", EXPLAIN), "t WHERE m > 1", "ORC's reader");
    assertLeft(
        Sessions.open("parquet", EXPLAIN, "spark.sql.parquet.enableVectorizedReader=false"),
        "t WHERE i > 1",
        "gives rows, not batches");
    SparkSession spark =
        Sessions.open("parquet", EXPLAIN, "spark.sql.session.timeZone=Europe/Paris");
    assertLeft(spark, "t WHERE hour(instant) = 1", "time zone Europe/Paris");
    assertLeft(spark, "range(9) WHERE id > 1", "not of Parquet, ORC, Delta or Iceberg");
    assertLeft(spark, "(SELECT count(*) id FROM t) WHERE id > 1", "not directly over a scan");
    if (!spark.version().startsWith("3.")) {
      spark
          .read()
          .schema("id int, text string collate utf8_lcase")
          .parquet(Sessions.folder("parquet"))
          .createOrReplaceTempView("collated");
      assertLeft(spark, "collated WHERE contains(text, 'a') AND text < 'k'", "UTF8_LCASE");
    }
  }

  @Test
  void givesEachConjunctOnceInItsOrder() {
    String query =
        "SELECT count(*) FROM t WHERE hash(i) > 0 AND word LIKE '%secret%b%' AND hash(j) > 0";
    try (Logs logs = new Logs(Level.WARN)) {
      Sessions.open("parquet").sql(query).collect();
      assertEquals(List.of(), logs.lines());
      Sessions.open("parquet", EXPLAIN, "spark.sql.redaction.string.regex=secret")
          .sql(query)
          .collect();
      assertEquals(
          List.of(
              "The filter over Scan parquet runs as follows.",
              "  Spark     (hash(t.i) > 0): bitsieve has no equivalent of hash",
              "  bitsieve  (t.word IS NOT NULL)",
              "  bitsieve  t.word LIKE '%*********(redacted)%b%'",
              "  Spark     (hash(t.j) > 0): bitsieve has no equivalent of hash",
              "  Spark reads the files: bitsieve's scan would take no conjunct but null tests"),
          logs.lines());
    }
  }

  private static void assertLeft(SparkSession spark, String from, String reason) {
    try (Logs logs = new Logs(Level.WARN)) {
      String plan = spark.sql("SELECT id FROM " + from).queryExecution().executedPlan().toString();
      assertFalse(plan.contains("Bitsieve"), plan);
      assertTrue(
          logs.lines().stream().anyMatch(line -> line.contains(reason)), logs.lines().toString());
    }
  }
}
