package dev.bitsieve.spark

import dev.bitsieve.spark.scan.{BitsieveParquetFormat, Pushdown}
import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.catalyst.expressions.{And, Attribute, AttributeSet, IsNotNull}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution._

private[spark] object Rules {
  def inject(extensions: SparkSessionExtensions): Unit = {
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

/** Gives bitsieve its share of each filter over a scan, and leaves the rest in a filter above. */
private[spark] object ReplaceFilters extends Rule[SparkPlan] {

  /** Marks a filter that stays with Spark, since adaptive execution shows us each plan twice. */
  private val Examined = TreeNodeTag[Unit]("bitsieve.examined")

  override def apply(plan: SparkPlan): SparkPlan = {
    lazy val surroundings = new Surroundings(plan)
    plan.transformUp {
      case filter: FilterExec if filter.getTagValue(Examined).isEmpty && Settings.enabled(conf) =>
        val explains = Settings.explain(conf)
        // A bad value must fail the query, and not pass for something unexpected in Spark.
        if (Settings.scanEnabled(conf)) Settings.verify(conf)
        Support.attempt(replace(filter, surroundings, explains)).flatten.getOrElse(examined(filter))
      case projection: ProjectExec => projection.mapChildren(readingOnly(projection.references, _))
    }
  }

  /** Tells our operator, if it is `plan` or under a filter there, which of its columns are read above it. */
  private def readingOnly(read: AttributeSet, plan: SparkPlan): SparkPlan = plan match {
    case ours: BitsieveFilterExec if ours.hasScan =>
      val told = ours.copy(unused = ours.output.indices.filterNot(ordinal => read.contains(ours.output(ordinal))).toList)
      told.copyTagsFrom(ours)
      told
    case rest: FilterExec => rest.mapChildren(readingOnly(read ++ rest.references, _))
    case other => other
  }

  private def examined(filter: FilterExec): FilterExec = {
    filter.setTagValue(Examined, ())
    filter
  }

  private def replace(filter: FilterExec, surroundings: Surroundings, explains: Boolean): Option[SparkPlan] = {
    val split = Scan.under(filter).map(scan => scan -> withPushdown(scan, ConjunctSplit.of(filter, scan, surroundings)))
    if (explains) Log.logger.warn(Explanation.of(filter, split.map(_._2)))
    split.toOption.collect { case (scan, conjuncts) if conjuncts.steps.nonEmpty => rebuild(filter, scan, conjuncts) }
  }

  private def withPushdown(scan: Scan, split: ConjunctSplit): ConjunctSplit =
    if (scan.source != Source.Parquet || split.steps.isEmpty) split
    else {
      Pushdown.of(scan.plan, split.conjuncts) match {
        case Right(marked) => split.copy(conjuncts = marked)
        case Left(reason) => split.copy(whySparkReads = Some(reason))
      }
    }

  private def rebuild(filter: FilterExec, scan: Scan, split: ConjunctSplit): SparkPlan = {
    // Adaptive execution replaces the logical filter by the highest operator that links to it. Spark copies the link
    // only to an operator that has no tag yet, so each of ours gets it first.
    def linked[T <: SparkPlan](operator: T): T = {
      operator.copyTagsFrom(filter)
      operator
    }
    val reader = if (split.conjuncts.exists(_.inScan)) BitsieveParquetFormat.swapInto(scan.plan) else scan.plan
    val ours = linked(BitsieveFilterExec(split.steps.map(_.condition), split.steps.map(_.place), Nil, reader))
    val below = scan.projection.fold[SparkPlan](ours)(projection => linked(project(projection, ours)))
    // The operators above rely on the nulls that the filter promised to drop.
    val promised = filter.output.zip(below.output).collect {
      case (wanted, column) if column.nullable && !wanted.nullable => IsNotNull(column)
    }
    (split.rest ++ promised).distinct.reduceOption(And).fold(below)(rest => examined(linked(FilterExec(rest, below))))
  }

  private def project(projection: ProjectExec, ours: SparkPlan): SparkPlan = {
    val notNull = ours.output.filterNot(_.nullable).map(_.exprId).toSet
    val columns = projection.projectList.map {
      case column: Attribute if notNull(column.exprId) => column.withNullability(false)
      case other => other
    }
    ProjectExec(columns, ours)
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
      if (Source.of(scan).isRight) ours.copy(child = scan)
      else FilterExec(ours.condition, ours.child)
  }
}
