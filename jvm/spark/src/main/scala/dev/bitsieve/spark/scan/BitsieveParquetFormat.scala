package dev.bitsieve.spark.scan

import java.util.UUID

import dev.bitsieve.spark.{Settings, Step}
import org.apache.hadoop.conf.Configuration
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.{FileSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.datasources.{HadoopFsRelation, PartitionedFile}
import org.apache.spark.sql.execution.datasources.parquet.{ParquetFileFormat, ParquetOptions}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.types.StructType
import org.apache.spark.util.SerializableConfiguration

private[spark] final case class ScanMetrics(
    nativeSplits: SQLMetric,
    sparkSplits: SQLMetric,
    rowGroups: SQLMetric,
    pages: SQLMetric,
    bytes: SQLMetric)

/**
 * What the operator above asks of the scan.
 *
 * @param steps
 *   all of its own, with their subqueries' values
 * @param unused
 *   the ordinals of the columns that nothing above the operator reads
 */
private[spark] final case class ScanRequest(steps: Seq[Step], columns: Seq[Attribute], unused: Set[Int], metrics: ScanMetrics) {
  val id: UUID = UUID.randomUUID()
}

/** Spark's settings, as they were when the scan started. */
private[spark] final case class ScanSettings(
    hadoop: Broadcast[SerializableConfiguration],
    isCaseSensitive: Boolean,
    datetimeRebaseMode: String,
    int96RebaseMode: String,
    batchRows: Int,
    isOffHeap: Boolean,
    verifiedShare: Double,
    explains: Boolean)

/**
 * Reads each split with bitsieve's scan, or hands it to Spark's reader. The operator above keeps all of its conjuncts,
 * and skips those that a `ScannedBatch` says are done. So any other batch is filtered as if there were no such scan.
 */
private[spark] final class BitsieveParquetFormat extends ParquetFileFormat {

  /** The operator sets this just before it starts the scan, since only then have its subqueries run. */
  @transient @volatile var request: ScanRequest = _

  override def toString: String = "Parquet (bitsieve)"

  override def buildReaderWithPartitionValues(
      session: SparkSession,
      dataSchema: StructType,
      partitionSchema: StructType,
      requiredSchema: StructType,
      filters: Seq[Filter],
      options: Map[String, String],
      hadoop: Configuration): PartitionedFile => Iterator[InternalRow] = {
    val bySpark = super.buildReaderWithPartitionValues(session, dataSchema, partitionSchema, requiredSchema, filters, options, hadoop)
    Option(request).fold(bySpark) { request =>
      val conf = session.sessionState.conf
      val parquet = new ParquetOptions(options, conf)
      val settings = ScanSettings(
        session.sparkContext.broadcast(new SerializableConfiguration(hadoop)),
        conf.caseSensitiveAnalysis,
        parquet.datetimeRebaseModeInRead.toString,
        parquet.int96RebaseModeInRead.toString,
        conf.parquetVectorizedReaderBatchSize,
        conf.offHeapColumnVectorEnabled,
        Settings.verify(conf),
        Settings.explain(conf))
      new SplitReader(request, requiredSchema, partitionSchema, settings, bySpark)
    }
  }
}

private[spark] object BitsieveParquetFormat {

  /** Spark's format equals any subclass, so without this option Spark takes the new plan for the old, and keeps that. */
  private val Marker = "bitsieve.scan" -> "true"

  /** The same scan, in this format. The scan's constructor differs from one release of Spark to the next. */
  def swapInto(scan: SparkPlan): SparkPlan = scan.makeCopy(scan.productIterator.map {
    case relation: HadoopFsRelation =>
      relation.copy(fileFormat = new BitsieveParquetFormat, options = relation.options + Marker)(relation.sparkSession)
    case other => other.asInstanceOf[AnyRef]
  }.toArray)

  /** In whole-stage code, an adapter lies over the scan. */
  def under(plan: SparkPlan): Option[BitsieveParquetFormat] =
    plan.collectFirst { case scan: FileSourceScanExec => scan.relation.fileFormat }.collect {
      case ours: BitsieveParquetFormat => ours
    }
}
