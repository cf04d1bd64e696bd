package dev.bitsieve.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;

/** A query's rows, and the filters of ours that ran for them. */
final class Outcome {
  final List<String> rows;
  final List<SparkPlan> ours = new ArrayList<>();
  final SparkPlan plan;

  Outcome(SparkSession spark, String query, boolean enabled) {
    spark.conf().set(Sessions.ENABLED, enabled);
    Dataset<Row> result = spark.sql(query);
    rows = result.collectAsList().stream().map(Row::toString).sorted().collect(Collectors.toList());
    plan = result.queryExecution().executedPlan();
    collect(plan);
  }

  /** Runs a query with the extension off and on, checks that the rows agree, and returns the on. */
  static Outcome sameAsSpark(SparkSession spark, String query) {
    Outcome stock = new Outcome(spark, query, false);
    Outcome outcome = new Outcome(spark, query, true);
    assertEquals(List.of(), stock.ours);
    assertEquals(stock.rows, outcome.rows, query);
    return outcome;
  }

  /** The same for many filters in one query, whose rows are each filter's number and a digest. */
  static Outcome sameAsSpark(SparkSession spark, List<String> filters) {
    List<String> selects = new ArrayList<>();
    for (String filter : filters) {
      selects.add(
          "\nSELECT " + selects.size() + " k, xxhash64(id, word, d) x FROM t WHERE " + filter);
    }
    String all = String.join(" UNION ALL", selects);
    return sameAsSpark(spark, "SELECT k, count(*), bit_xor(x) FROM (" + all + ") GROUP BY k");
  }

  long total(String metric) {
    return ours.stream().mapToLong(node -> metric(node, metric)).sum();
  }

  static long metric(SparkPlan node, String name) {
    return node.metrics().apply(name).value();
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
