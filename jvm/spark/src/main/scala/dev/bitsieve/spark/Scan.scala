package dev.bitsieve.spark

import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}
import org.apache.spark.sql.execution.{FilterExec, ProjectExec, SparkPlan}

/**
 * The scan that feeds a filter.
 *
 * @param projection
 *   what lies between the two. Spark builds `_metadata` there, which Delta's deletion vectors use
 */
private[spark] final case class Scan(plan: SparkPlan, source: Source, projection: Option[ProjectExec]) {

  private val aliases = projection.toSeq
    .flatMap(_.projectList)
    .collect { case alias: Alias => alias.exprId -> alias.child }
    .toMap

  /** Restates one of the filter's conjuncts over the scan's own columns. */
  def resolve(conjunct: Expression): Expression =
    if (aliases.isEmpty) conjunct
    else {
      conjunct.transformUp {
        case column: Attribute => aliases.getOrElse(column.exprId, column)
        case field: GetStructField =>
          field.child match {
            case struct: CreateNamedStruct => struct.valExprs(field.ordinal)
            case KnownNotNull(struct: CreateNamedStruct) => struct.valExprs(field.ordinal)
            case _ => field
          }
      }
    }
}

private[spark] object Scan {

  /** The filter's scan, or why bitsieve cannot work on it. */
  def under(filter: FilterExec): Either[String, Scan] = {
    val projection = Some(filter.child).collect { case project: ProjectExec => project }
    val plan = projection.fold(filter.child)(_.child)
    Source.of(plan).flatMap { source =>
      if (projection.exists(_.projectList.exists(Failures.possibleIn))) {
        Left("columns that are computed between the scan and the filter may fail or have effects")
      } else if (projection.isDefined && source == Source.Cache) {
        // Adaptive execution plans such a projection and its cache as one, and would lose a filter between them.
        Left("a projection lies between the cache and the filter")
      } else if (!Support.available) Left("bitsieve cannot run on the driver; an earlier warning says why")
      else Right(Scan(plan, source, projection))
    }
  }
}
