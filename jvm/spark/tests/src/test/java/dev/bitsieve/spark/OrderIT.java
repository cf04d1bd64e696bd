package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each conjunct sees the rows that it would in stock Spark, so the same queries fail. */
class OrderIT {
  private static final List<Integer> SEEN = Collections.synchronizedList(new ArrayList<>());

  @ParameterizedTest
  @ValueSource(
      strings = {
        "i <> 0 AND 10 / i > 2",
        "length(word) < 3 AND i <> 0 AND 10 / i > j",
        "i = 0 OR 10 / i > 2",
        "CASE WHEN j = 0 THEN 0 ELSE i % j END > 2",
        "id < 2000 AND int(digits) BETWEEN 2 AND 7 AND text LIKE '%a%b%'",
        "digits RLIKE '^[0-9]$' AND int(digits) > 3 AND text LIKE '%a%b%' AND wide > 0",
        "try_add(big, 9) IS NULL"
      })
  void aGuardStillGuards(String filter) {
    Outcome outcome = Outcome.where(Sessions.open("parquet"), filter);
    assertEquals(1, outcome.ours.size());
    assertFalse(outcome.rows.isEmpty());
    assertFalse(
        outcome.plan.toString().matches("(?s).*\\) Filter [^\n]*LIKE.*"), outcome.plan.toString());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "10 / i > 2 AND i <> 0; DIVIDE_BY_ZERO",
        "j > 0 AND 10 / i > 2 AND absent > 0; DIVIDE_BY_ZERO",
        "big + 1 > 0 AND text LIKE '%never%'; overflow",
        "abs(big) > 0; overflow",
        "y * y * y > 0; overflow",
        "int(digits) > 3 AND text LIKE '%never%'; CAST_INVALID_INPUT",
        // The later conjunct fails on an earlier row.
        "int(digits) > 3 AND text LIKE '%a%' AND int(concat(id, if(id > 2000, 'y', ''))) > 0; y'",
        "i > 0 AND text LIKE '%a#b_' ESCAPE '#'; INVALID_FORMAT",
        "i > 0 AND text RLIKE '(a'; Unclosed group"
      })
  void theSameErrorIsRaised(String filter, String cause) {
    // Without this, Parquet would skip every row for the column that is absent.
    SparkSession spark = Sessions.open("parquet", "spark.sql.parquet.filterPushdown=false");
    Outcome outcome = Outcome.endsAsInSpark(spark, "SELECT id FROM t WHERE " + filter);
    assertEquals(1, outcome.ours.size());
    assertNotNull(outcome.error);
    assertTrue(outcome.error.contains(cause), outcome.error);
  }

  /** Newer releases compute the quotient first and fail, and older ones do not. */
  @Test
  void aRepeatedExpressionFailsOnlyWhereSparkSharesIt() {
    Outcome.endsAsInSpark(
        Sessions.open("parquet"),
        "SELECT id FROM t WHERE j > 0 AND (i = 0 OR 10 / i BETWEEN 2 AND 4) AND text LIKE '%a%b%'");
  }

  @Test
  void aLimitEndsTheQueryBeforeALaterRowOfTheBatchFails() {
    SparkSession spark = Sessions.open("parquet");
    String query = "SELECT id FROM t WHERE id >= 2000 AND int(digits) > 3 AND ascii LIKE '%a%b%'";
    Outcome outcome = Outcome.sameAsSpark(spark, query + " LIMIT 3");
    assertEquals(3, outcome.rows.size());
    assertTrue(outcome.ours.get(0).toString().contains("LIKE"));
    assertNotNull(Outcome.endsAsInSpark(spark, query + " LIMIT 100").error);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " LIMIT 3"})
  void aUsersFunctionSeesTheSameRows(String limit) {
    SparkSession spark = Sessions.open("parquet");
    spark
        .udf()
        .register("seen", (UDF1<Integer, Boolean>) id -> SEEN.add(id), DataTypes.BooleanType);
    String query = "SELECT id FROM t WHERE i > 0 AND seen(id) AND text LIKE '%a%b%'" + limit;
    SEEN.clear();
    new Outcome(spark, query, false);
    List<Integer> inStock = List.copyOf(SEEN);
    SEEN.clear();
    Outcome outcome = new Outcome(spark, query, true);
    assertFalse(inStock.isEmpty());
    assertEquals(inStock, SEEN);
    String ours = outcome.ours.get(0).simpleString(100);
    assertEquals(limit.isEmpty(), ours.contains("LIKE"), ours);
  }

  @Test
  void aSearchSeesOnlyTheRowsThatPassSparksEarlierConjunct() {
    SparkSession spark = Sessions.open("parquet");
    long alone = Outcome.where(spark, "text LIKE '%a_'").total("numSparkRows");
    long after = Outcome.where(spark, "pmod(id, 20) = 7 AND text LIKE '%a_'").total("numSparkRows");
    assertTrue(after > 0 && after < alone / 10, after + " of " + alone + " invalid rows");
  }
}
