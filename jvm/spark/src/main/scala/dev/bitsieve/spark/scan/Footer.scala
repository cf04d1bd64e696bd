package dev.bitsieve.spark.scan

import java.io.ByteArrayInputStream
import java.nio.{ByteBuffer, ByteOrder}
import java.nio.charset.StandardCharsets.US_ASCII

import dev.bitsieve.spark.Refusal.refuseIf
import org.apache.parquet.HadoopReadOptions
import org.apache.parquet.column.Encoding
import org.apache.parquet.column.statistics.Statistics
import org.apache.parquet.format.converter.ParquetMetadataConverter
import org.apache.parquet.hadoop.metadata.{BlockMetaData, ColumnChunkMetaData}
import org.apache.parquet.hadoop.metadata.CompressionCodecName._
import org.apache.parquet.hadoop.metadata.FileMetaData.EncryptionType
import org.apache.parquet.schema.MessageType
import org.apache.spark.sql.catalyst.util.RebaseDateTime
import org.apache.spark.sql.execution.datasources.{DataSourceUtils, PartitionedFile}

/**
 * A file's footer as Spark sees it. Spark's own Parquet library chooses the split's row groups, so that no row is read
 * twice or lost where Spark reads the next split. The checks refuse what Spark would convert, or fail on.
 */
private[scan] final class Footer(bytes: FileBytes, file: PartitionedFile, settings: ScanSettings) {
  import Footer._

  private val metadata = {
    refuseIf(file.fileSize < TrailerBytes, "it is too short for a Parquet file")
    val trailer = ByteBuffer.wrap(bytes.last(TrailerBytes)).order(ByteOrder.LITTLE_ENDIAN)
    val size = trailer.getInt
    refuseIf(US_ASCII.decode(trailer).toString != "PAR1", "it does not end as a Parquet file with a plain footer does")
    refuseIf(size <= 0 || size > math.min(file.fileSize - TrailerBytes, MostFooterBytes), s"its footer claims $size bytes")
    new ParquetMetadataConverter(HadoopReadOptions.builder(settings.hadoop.value.value).build()).readParquetMetadata(
      new ByteArrayInputStream(bytes.last(size + TrailerBytes), 0, size),
      ParquetMetadataConverter.range(file.start, file.start + file.length))
  }
  refuseIf(metadata.getFileMetaData.getEncryptionType != EncryptionType.UNENCRYPTED, "it is encrypted")

  val schema: MessageType = metadata.getFileMetaData.getSchema

  val rowGroups: Seq[BlockMetaData] = List.tabulate(metadata.getBlocks.size)(metadata.getBlocks.get).filter(_.getRowCount > 0)

  def rows: Long = rowGroups.map(_.getRowCount).sum

  /** For each row group, where these leaves' chunks start and end. */
  def chunksOf(leaves: Seq[Int]): Seq[Seq[(Long, Long)]] = rowGroups.map { group =>
    leaves.distinct.map(group.getColumns.get(_)).map(chunk => chunk.getStartingPos -> (chunk.getStartingPos + chunk.getTotalSize))
  }

  def hasBloomFilter(leaf: Int): Boolean = chunks(leaf).exists(_.getBloomFilterOffset > 0)

  /** Not every Spark reads the others. */
  def checkChunks(leaf: Int): Unit = for (chunk <- chunks(leaf)) {
    refuseIf(!Codecs(chunk.getCodec), s"it is compressed with ${chunk.getCodec}")
    refuseIf(chunk.getEncodings.contains(Encoding.BYTE_STREAM_SPLIT), "it has the encoding BYTE_STREAM_SPLIT")
  }

  /** INT96 has no statistics to tell us that its values are recent. */
  def checkInt96(): Unit =
    refuseIf(!isGregorian(DataSourceUtils.int96RebaseSpec(property, settings.int96RebaseMode)), OldCalendar)

  def checkDates(leaf: Int, factor: Long): Unit = checkRange(leaf, factor, RebaseDateTime.lastSwitchJulianDay.toLong)

  def checkTimestamps(leaf: Int, factor: Long): Unit = checkRange(leaf, factor, RebaseDateTime.lastSwitchJulianTs / factor)

  /** @param firstModern the stored value from which the two calendars agree */
  private def checkRange(leaf: Int, factor: Long, firstModern: Long): Unit = {
    refuseIf(!datesAreGregorian && !isWithin(leaf, firstModern, Long.MaxValue), OldCalendar)
    refuseIf(factor > 1 && !isWithin(leaf, Long.MinValue / factor, Long.MaxValue / factor), "its times may overflow as microseconds")
  }

  private lazy val datesAreGregorian = isGregorian(DataSourceUtils.datetimeRebaseSpec(property, settings.datetimeRebaseMode))

  private def isWithin(leaf: Int, least: Long, greatest: Long): Boolean = chunks(leaf).forall { chunk =>
    val statistics: Statistics[_] = chunk.getStatistics
    def number(bound: Any) = bound.asInstanceOf[Number].longValue
    if (statistics == null) false
    else if (statistics.hasNonNullValue) number(statistics.genericGetMin) >= least && number(statistics.genericGetMax) <= greatest
    else statistics.isNumNullsSet && statistics.getNumNulls == chunk.getValueCount
  }

  private def chunks(leaf: Int): Seq[ColumnChunkMetaData] = rowGroups.map(_.getColumns.get(leaf))

  private def property(key: String): String = metadata.getFileMetaData.getKeyValueMetaData.get(key)
}

private object Footer {

  /** The footer's size, and the magic. */
  private val TrailerBytes = 8
  private val MostFooterBytes = 256L << 20

  private val Codecs = Set(UNCOMPRESSED, SNAPPY, GZIP, ZSTD, LZ4, LZ4_RAW)

  private val OldCalendar = "it may hold old dates or times that Spark would move to another calendar, or fail on"

  private def isGregorian(spec: RebaseDateTime.RebaseSpec): Boolean = spec.mode.toString == "CORRECTED"
}
