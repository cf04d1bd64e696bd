package dev.bitsieve.spark

import org.apache.spark.sql.execution.{FileSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.adaptive.{QueryStageExec, TableCacheQueryStageExec}
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec
import org.apache.spark.sql.execution.datasources.v2.orc.OrcScan
import org.apache.spark.sql.execution.datasources.v2.parquet.ParquetScan
import org.apache.spark.sql.types.{DecimalType, StringType, TimestampType}

/** A kind of scan whose vectors we can read. Its reader owns them, so we never close a batch. */
private[spark] sealed trait Source {

  /** Why reaching a conjunct's columns would cost more than it saves, if it would. */
  def objection(needs: Needs): Option[String] = None

  /** Whether columns are copied, so that each should be read only for the rows that need it. */
  def copies: Boolean = false
}

private[spark] object Source {

  /** Delta's reader is Spark's Parquet reader. */
  case object Parquet extends Source

  case object Cache extends Source

  case object Orc extends Source {
    // Spark converts these only for the rows that it needs.
    override def objection(needs: Needs): Option[String] =
      needs.inputs.map(_.dataType).collectFirst { case kind @ (TimestampType | _: DecimalType) =>
        s"ORC's reader makes an object of each ${kind.simpleString}"
      }
  }

  /** Its vectors are private to its own copy of Arrow, so we read them through Spark's interface. */
  case object Iceberg extends Source {
    override def objection(needs: Needs): Option[String] =
      if (needs.inputs.forall(_.dataType == StringType) && (needs.isCostly || needs.onlyTestsNulls)) None
      else Some("Iceberg's columns must be copied, which pays only for a search of text")

    override def copies: Boolean = true
  }

  /** The kind of a plan, or why it is none that we read. */
  def of(plan: SparkPlan): Either[String, Source] = {
    val source = plan match {
      case scan: FileSourceScanExec => ofFormat(scan.relation.fileFormat)
      case scan: BatchScanExec => ofFormat(scan.scan)
      case _: InMemoryTableScanExec | _: TableCacheQueryStageExec => Some(Cache)
      case _ => None
    }
    source match {
      case Some(known) if plan.supportsColumnar => Right(known)
      case Some(_) => Left("the scan gives rows, not batches: its vectorised reader is off, or lacks these columns' types")
      case None if plan.children.isEmpty && !plan.isInstanceOf[QueryStageExec] =>
        Left("the scan is not of Parquet, ORC, Delta or Iceberg")
      case None => Left("the filter is not directly over a scan")
    }
  }

  private def ofFormat(format: AnyRef): Option[Source] = format match {
    case _: ParquetFileFormat | _: ParquetScan => Some(Parquet)
    case _: OrcFileFormat | _: OrcScan => Some(Orc)
    case _ if format.getClass.getName.startsWith("org.apache.iceberg.spark.source.") => Some(Iceberg)
    case _ => None
  }
}
