package dev.bitsieve.spark.scan

import java.nio.{ByteBuffer, ByteOrder}

import dev.bitsieve.{FilterAddress, Type}
import dev.bitsieve.spark._
import dev.bitsieve.spark.Refusal.refuse
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.execution.vectorized._
import org.apache.spark.sql.types.{BinaryType, DateType, IntegerType, LongType, StringType, StructType}
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}
import org.apache.spark.unsafe.types.UTF8String

/**
 * One split under the native scan. Spark may end the task from another thread than the one that reads, so the methods
 * exclude each other.
 *
 * @param scan
 *   the native handle, or 0 once it is freed
 * @param filter
 *   kept, since the scan uses the memory that it refers to
 * @param columns
 *   those that the scan decodes
 */
private[scan] final class NativeSplit private (
    private var scan: Long,
    bytes: FileBytes,
    filter: PageFilter,
    columns: Layout.Struct,
    vectors: Array[ColumnVector],
    val isSettled: Array[Boolean],
    metrics: ScanMetrics)
    extends AutoCloseable {

  private val batch = new ScannedBatch(vectors, isSettled)

  def decoded: Seq[Int] = columns.present.map(_._1) ++ columns.missing

  /** The batch is good until the next call. */
  def next(): Option[ColumnarBatch] = synchronized {
    if (scan == 0) throw new IllegalStateException("the scan is closed")
    Option(bytes.withItsFailure(Natives.library.next(scan))).map { description =>
      val filler = new VectorFiller(description)
      for ((ordinal, layout) <- columns.present) {
        val vector = vectors(ordinal).asInstanceOf[WritableColumnVector]
        vector.reset()
        filler.fill(vector, layout)
      }
      batch.setNumRows(filler.batchRows)
      batch
    }
  }

  override def close(): Unit = synchronized {
    if (scan != 0) {
      val passedOver = Natives.library.free(scan)
      scan = 0
      java.lang.ref.Reference.reachabilityFence(filter)
      Seq(metrics.rowGroups, metrics.pages, metrics.bytes).zip(passedOver).foreach { case (metric, count) => metric += count }
      batch.close()
      bytes.close()
    }
  }
}

private[scan] object NativeSplit {

  /** Throws a `Refusal` if the file needs one of Spark's rules that we do not follow. */
  def open(file: PartitionedFile, request: ScanRequest, schema: StructType, partitions: StructType, settings: ScanSettings): NativeSplit = {
    val bytes = new FileBytes(file.toPath, file.fileSize, settings.hadoop.value.value)
    var scan = 0L
    try {
      val footer = new Footer(bytes, file, settings)
      val layout = new FileLayout(footer, settings.isCaseSensitive).of(schema)
      val scanned = request.steps.filter(_.place == Place.InScan).map(_.condition)
      withFilter(scanned, request, layout) { filter =>
        val settled = filter.hasDoubts.iterator.map(!_)
        val isSettled = request.steps.map(step => step.place == Place.InScan && settled.next()).toArray
        val stillRead = AttributeSet(request.steps.zip(isSettled).collect { case (step, false) => step.condition })
        val columns = layout.only(ordinal => !request.unused(ordinal) || stillRead.contains(request.columns(ordinal)))
        val inputs = filter.inputs.map(layout.leafOf(_).get.index)
        val leaves = columns.leaves
        bytes.expect(footer.chunksOf(inputs ++ leaves.map(_.index)))

        val keys = keysOf(scanned, request, layout).find { case (leaf, _) => footer.hasBloomFilter(leaf) }
        val batchRows = math.min(settings.batchRows.toLong, math.max(footer.rows, 1L)).toInt
        scan = FilterAddress.lend(filter.filter) { address =>
          bytes.withItsFailure(
            Natives.library.open(
              bytes,
              file.fileSize,
              address,
              inputs.map(_.toLong).toArray,
              footer.rowGroups.map(_.getColumns.get(0).getFirstDataPageOffset).toArray,
              leaves.map(_.index.toLong).toArray,
              leaves.flatMap(leaf => Seq(leaf.form.code, leaf.factor)).toArray,
              keys.fold(0)(_._1),
              keys.map(_._2).orNull,
              batchRows))
        }
        val vectors = dataVectors(schema, columns, batchRows, settings.isOffHeap) ++ partitionVectors(file, partitions, batchRows)
        new NativeSplit(scan, bytes, filter, columns, vectors.toArray, isSettled, request.metrics)
      }
    } catch {
      case failure: Throwable =>
        if (scan != 0) Natives.library.free(scan)
        bytes.close()
        throw failure
    }
  }

  /** Files that hold the filter's columns in the same way share one compiled filter. */
  private def withFilter[T](conditions: Seq[Expression], request: ScanRequest, layout: Layout.Struct)(use: PageFilter => T): T = {
    val tested = AttributeSet(conditions)
    val key = request.id -> layout.only(ordinal => tested.contains(request.columns(ordinal))).signature
    def compile = Translator.translateForPages(conditions, request.columns, layout.leafOf(_).map(_.stored))
    CompiledFilters.use(key, compile)(_.foreach(_.close()))(_.fold(refuse, use))
  }

  /** For each conjunct that allows only some values of a column: its leaf, and those values as they are stored. */
  private def keysOf(conditions: Seq[Expression], request: ScanRequest, layout: Layout.Struct): Iterator[(Int, Array[Array[Byte]])] = {
    val allowed = conditions.flatMap(ConjunctSplit.conjuncts).iterator.collect {
      case EqualTo(column: Attribute, value: Literal) => column -> Seq(value.value)
      case EqualTo(value: Literal, column: Attribute) => column -> Seq(value.value)
      case In(column: Attribute, list) if list.forall(_.isInstanceOf[Literal]) => column -> list.map(_.eval())
      case set: InSet if set.child.isInstanceOf[Attribute] && set.hset.size <= MostKeys =>
        set.child.asInstanceOf[Attribute] -> set.hset.toSeq
    }
    allowed.flatMap { case (column, values) =>
      val ordinal = request.columns.indexWhere(_.exprId == column.exprId)
      layout
        .leafOf(Input(ordinal, Nil, column.dataType))
        .filter(leaf => Stored.bySpark(column.dataType).contains(leaf.stored) && Keyed(column.dataType))
        .map(leaf => leaf.index -> values.filter(_ != null).map(plain(_, leaf.stored.kind)).toArray)
        .iterator
    }
  }

  /** With more keys than this, nearly every row group's Bloom filter lets one through. */
  private val MostKeys = 1000

  private val Keyed = Set[Any](IntegerType, LongType, DateType, StringType, BinaryType)

  private def plain(value: Any, kind: Type): Array[Byte] = value match {
    case text: UTF8String => text.getBytes
    case binary: Array[Byte] => binary
    case _ =>
      val word = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(value.asInstanceOf[Number].longValue)
      word.array.take(if (kind == Type.I32) 4 else 8)
  }

  /** The classes are those that `ParquetFileFormat.vectorTypes` promises. A column that is not decoded stays null. */
  private def dataVectors(schema: StructType, columns: Layout.Struct, rows: Int, isOffHeap: Boolean): Seq[ColumnVector] = {
    val present = columns.present.map(_._1).toSet
    schema.zipWithIndex.map { case (field, ordinal) =>
      val vector = if (isOffHeap) new OffHeapColumnVector(rows, field.dataType) else new OnHeapColumnVector(rows, field.dataType)
      if (!present(ordinal)) vector.putNulls(0, rows)
      vector
    }
  }

  private def partitionVectors(file: PartitionedFile, partitions: StructType, rows: Int): Seq[ColumnVector] =
    partitions.zipWithIndex.map { case (field, index) =>
      val vector = new ConstantColumnVector(rows, field.dataType)
      ColumnVectorUtils.populate(vector, file.partitionValues, index)
      vector
    }
}
