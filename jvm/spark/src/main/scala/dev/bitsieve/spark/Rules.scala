package dev.bitsieve.spark

import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{ColumnarToRowExec, FilterExec, SparkPlan}

/** Gives bitsieve its share of each filter over a scan, and leaves the rest in a filter above. */
private[spark] object ReplaceFilters extends Rule[SparkPlan] {
  private val Enabled = "spark.bitsieve.enabled"

  override def apply(plan: SparkPlan): SparkPlan = plan.transformUp {
    case filter: FilterExec if filter.child.supportsColumnar && enabled && Support.available =>
      Support.attempt(replace(filter)).flatten.getOrElse(filter)
  }

  // Read only where it matters, so that a bad value does not also fail the SET that mends it.
  private def enabled: Boolean = conf.getConfString(Enabled, "true").trim match {
    case value if value.equalsIgnoreCase("true") => true
    case value if value.equalsIgnoreCase("false") => false
    case value => throw new IllegalArgumentException(s"$Enabled must be true or false, not '$value'")
  }

  private def replace(filter: FilterExec): Option[SparkPlan] =
    for {
      source <- Source.of(filter.child)
      division <- Division.of(filter, source)
    } yield {
      val ours = BitsieveFilterExec(division.ours, filter.child)
      ours.copyTagsFrom(filter)
      division.rest.fold[SparkPlan](ours)(FilterExec(_, ours))
    }
}

/**
 * Removes the transition to rows that Spark puts under our filter, which makes that transition
 * itself. It cannot say so by being a `ColumnarToRowTransition`: caching drops those from plans.
 */
private[spark] object ReadBatchesDirectly extends Rule[SparkPlan] {
  override def apply(plan: SparkPlan): SparkPlan = plan.transformUp {
    case ours: BitsieveFilterExec =>
      val scan = ours.child match {
        case transition: ColumnarToRowExec => transition.child
        case other => other
      }
      // Another extension may have replaced the scan meanwhile.
      if (Source.of(scan).isDefined) ours.copy(child = scan)
      else FilterExec(ours.condition, ours.child)
  }
}
