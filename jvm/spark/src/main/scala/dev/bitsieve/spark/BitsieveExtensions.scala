package dev.bitsieve.spark

import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{ColumnarRule, SparkPlan}

/**
 * Runs filters over Parquet and ORC scans on bitsieve. Name this class in `spark.sql.extensions`;
 * `spark.bitsieve.enabled=false` then turns it off for a query. Nothing else here is public API.
 */
class BitsieveExtensions extends (SparkSessionExtensions => Unit) {
  override def apply(extensions: SparkSessionExtensions): Unit = {
    // Adaptive execution runs columnar rules only as each stage starts, too late for EXPLAIN.
    extensions.injectQueryStagePrepRule(_ => ReplaceFilters)
    extensions.injectColumnar { _ =>
      new ColumnarRule {
        override def preColumnarTransitions: Rule[SparkPlan] = ReplaceFilters
        override def postColumnarTransitions: Rule[SparkPlan] = ReadBatchesDirectly
      }
    }
  }
}
