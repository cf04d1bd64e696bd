package dev.bitsieve.spark

import org.apache.spark.sql.execution.{FileSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec
import org.apache.spark.sql.execution.datasources.v2.orc.OrcScan
import org.apache.spark.sql.execution.datasources.v2.parquet.ParquetScan
import org.apache.spark.sql.types.{DataType, DecimalType, TimestampType}

/** A kind of scan whose vectors we can read. Its reader owns them, so we never close a batch. */
private[spark] sealed trait Source {

  /** Whether a whole vector of this type is cheap to reach. */
  def lends(dataType: DataType): Boolean
}

private[spark] object Source {
  case object Parquet extends Source {
    override def lends(dataType: DataType): Boolean = true
  }

  case object Orc extends Source {
    // Each of these values is converted through objects, which Spark does only for rows it needs.
    override def lends(dataType: DataType): Boolean =
      dataType != TimestampType && !dataType.isInstanceOf[DecimalType]
  }

  def of(plan: SparkPlan): Option[Source] = {
    val format = plan match {
      case scan: FileSourceScanExec if scan.supportsColumnar => Some(scan.relation.fileFormat)
      case scan: BatchScanExec if scan.supportsColumnar => Some(scan.scan)
      case _ => None
    }
    format.collect {
      case _: ParquetFileFormat | _: ParquetScan => Parquet
      case _: OrcFileFormat | _: OrcScan => Orc
    }
  }
}
