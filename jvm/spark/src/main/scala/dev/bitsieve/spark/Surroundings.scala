package dev.bitsieve.spark

import java.util.IdentityHashMap

import org.apache.spark.sql.catalyst.expressions.{Attribute, LeafExpression}
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.execution._

/** What the rest of a plan means for the rows on which Spark evaluates a filter's conjuncts. */
private[spark] final class Surroundings(plan: SparkPlan) {
  import Surroundings._

  /** Whether the query may stop before it has read all of a batch. */
  val hasLimit: Boolean = plan.exists(_.isInstanceOf[LimitExec])

  /** For each operator, the expression nodes in it and in the operators above whose code is generated with its own. */
  private val stageSizes = new IdentityHashMap[SparkPlan, Int]
  measure(plan, 0)

  private def measure(operator: SparkPlan, above: Int): Unit = {
    val size = operator match {
      case _: CodegenSupport => above + nodesIn(operator)
      case _ => 0
    }
    stageSizes.put(operator, math.max(size, stageSizes.getOrDefault(operator, 0)))
    operator.children.foreach(measure(_, size))
  }

  /**
   * Whether stock Spark is sure to run `filter` as whole-stage code. Otherwise it takes the conjuncts in another
   * order, and the right of an AND also sees the rows whose left is NULL. Spark gives up its generated code as late
   * as when it runs, if a method has come out too long.
   */
  def runsAsGeneratedCode(filter: FilterExec): Boolean =
    filter.conf.wholeStageEnabled &&
      !filter.conf.getConfString("spark.sql.codegen.factoryMode", "FALLBACK").equalsIgnoreCase("NO_CODEGEN") &&
      !WholeStageCodegenExec.isTooManyFields(filter.conf, filter.schema) &&
      !filter.condition.exists(node => node.isInstanceOf[CodegenFallback] && !node.isInstanceOf[LeafExpression]) &&
      stageSizes.getOrDefault(filter, 0) <= (filter.conf.hugeMethodLimit - FixedBytes) / MostBytesPerNode
}

private object Surroundings {

  // Generous estimates of a generated method's bytecode. A node of a long CASE takes about 10 bytes.
  private val FixedBytes = 4000
  private val MostBytesPerNode = 150

  /** Columns that only pass through are left out, since Spark limits their number. */
  private def nodesIn(operator: SparkPlan): Int =
    operator.expressions.filterNot(_.isInstanceOf[Attribute]).map(_.collect { case node => node }.size).sum
}
