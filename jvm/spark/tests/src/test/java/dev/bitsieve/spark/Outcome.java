package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.logging.log4j.Level;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;

/** A query's rows or its error, and the filters of ours that ran for it. */
final class Outcome {
  final List<String> rows = new ArrayList<>();
  final List<SparkPlan> ours = new ArrayList<>();
  final SparkPlan plan;

  /** The class and message of the failure's root cause, or null. */
  final String error;

  Outcome(SparkSession spark, String query, boolean enabled) {
    spark.conf().set(Sessions.ENABLED, enabled);
    Dataset<Row> result = spark.sql(query);
    plan = result.queryExecution().executedPlan();
    error = run(result);
    collect(plan);
  }

  /** Runs a query with the extension off and on, checks that both end alike, and returns the on. */
  static Outcome endsAsInSpark(SparkSession spark, String query) {
    Outcome stock = new Outcome(spark, query, false);
    assertEquals(List.of(), stock.ours);
    // Falling back gives the right rows too, and would hide a fault.
    try (Logs logs = new Logs(Level.WARN)) {
      Outcome outcome = new Outcome(spark, query, true);
      assertEquals(List.of(), logs.lines(), query);
      assertEquals(stock.error, outcome.error, query);
      assertEquals(List.of(), without(stock.rows, outcome.rows), "rows lost by " + query);
      assertEquals(List.of(), without(outcome.rows, stock.rows), "rows gained by " + query);
      assertEquals(stock.rows, outcome.rows, query);
      assertEquals(stock.plan.schema(), outcome.plan.schema(), query);
      return outcome;
    }
  }

  /** The same for a query that must not fail. */
  static Outcome sameAsSpark(SparkSession spark, String query) {
    Outcome outcome = endsAsInSpark(spark, query);
    assertNull(outcome.error, query);
    return outcome;
  }

  /** The same for a filter of the test table. */
  static Outcome where(SparkSession spark, String filter) {
    return sameAsSpark(spark, "SELECT id FROM t WHERE " + filter);
  }

  long total(String metric) {
    return ours.stream()
        .filter(node -> node.metrics().contains(metric))
        .mapToLong(node -> node.metrics().apply(metric).value())
        .sum();
  }

  /** The rows, or else the class of the error, without the value that it was raised on. */
  Object ending() {
    return error == null ? rows : error.replaceAll("(?s)^([^:]*(: \\[[A-Z_]+)?).*", "$1");
  }

  @Override
  public String toString() {
    return error != null ? error : rows.size() + " rows, " + without(rows, List.of());
  }

  /** Whether bitsieve runs every conjunct but null tests. */
  boolean isAllNative() {
    String text = plan.toString().replaceAll("isnotnull\\([\\w#.]+\\)( AND )?|[()]", "");
    return !ours.isEmpty() && !text.matches("(?s).*(inSpark[^,\n]|\\d Filter [^\n]).*");
  }

  private String run(Dataset<Row> result) {
    try {
      result.collectAsList().stream().map(Row::toString).sorted().forEach(rows::add);
      return null;
    } catch (Exception failure) {
      Throwable cause = failure;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      return cause.toString();
    }
  }

  /** A few of the rows that are not among {@code others}. */
  private static List<String> without(List<String> rows, List<String> others) {
    return rows.stream()
        .filter(row -> Collections.binarySearch(others, row) < 0)
        .limit(5)
        .collect(Collectors.toList());
  }

  private void collect(SparkPlan node) {
    if (node.nodeName().equals("BitsieveFilter")) {
      ours.add(node);
    } else if (node instanceof AdaptiveSparkPlanExec) {
      collect(((AdaptiveSparkPlanExec) node).executedPlan());
    } else if (node instanceof QueryStageExec) {
      collect(((QueryStageExec) node).plan());
    }
    for (int i = 0; i < node.children().size(); i++) {
      collect(node.children().apply(i));
    }
  }
}
