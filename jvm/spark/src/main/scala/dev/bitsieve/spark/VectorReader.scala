package dev.bitsieve.spark

import dev.bitsieve.{Column, Memory, Type}
import org.apache.parquet.column.{Dictionary => ParquetEntries}
import org.apache.spark.sql.execution.datasources.parquet.ParquetDictionary
import org.apache.spark.sql.execution.vectorized._

/**
 * Describes Spark's own vectors in place. Spark reuses and regrows them, so a description is good
 * for one batch only.
 */
private[spark] final class VectorReader(kind: Type) {
  import Internals.fields

  // Spark wraps a row group's one dictionary anew for each batch, so the key is the inner one.
  private var copiedFrom: ParquetEntries = _
  private var copied: Readable = _
  private var dictionaries = 0L

  def canRead(vector: WritableColumnVector): Boolean =
    !vector.hasDictionary || fields.dictionary(vector).isInstanceOf[ParquetDictionary]

  def read(vector: WritableColumnVector, rows: Int): Readable = {
    val values =
      if (vector.hasDictionary) {
        val entries = dictionary(fields.dictionary(vector))
        val codes = numbers(vector.getDictionaryIds, Type.I32, rows)
        entries.copy(column = codes.withDictionary(entries.column), dictionaryId = dictionaries)
      } else if (kind == Type.BYTES) strings(vector, rows)
      else Readable(numbers(vector, kind, rows))
    if (vector.hasNull) values.copy(column = values.column.withNullBytes(nulls(vector))) else values
  }

  /** A byte for each row, which is not 0 for a null. */
  def nulls(vector: WritableColumnVector): Memory = vector match {
    case heap: OnHeapColumnVector => Memory.of(fields.heapNulls(heap))
    case _ => native(vector, fields.offHeapNulls, 1)
  }

  private def numbers(vector: WritableColumnVector, kind: Type, rows: Int): Column = {
    def memory(onHeap: OnHeapColumnVector => Memory, width: Int) = vector match {
      case heap: OnHeapColumnVector => onHeap(heap)
      case _ => native(vector, fields.offHeapData, width)
    }
    val values = kind match {
      case Type.I8 => memory(heap => Memory.of(fields.heapBytes(heap)), 1)
      case Type.I16 => memory(heap => Memory.of(fields.heapShorts(heap)), 2)
      case Type.I32 => memory(heap => Memory.of(fields.heapInts(heap)), 4)
      case Type.I64 => memory(heap => Memory.of(fields.heapLongs(heap)), 8)
      case Type.F32 => memory(heap => Memory.of(fields.heapFloats(heap)), 4)
      case _ => memory(heap => Memory.of(fields.heapDoubles(heap)), 8)
    }
    Column.of(kind, values, rows)
  }

  private def strings(vector: WritableColumnVector, rows: Int): Readable = {
    val size = vector.arrayData.getElementsAppended
    def spans(starts: Memory, lengths: Memory, data: Memory) = Readable(Column.spans(starts, lengths, data.slice(0, size), rows))
    (vector, vector.arrayData) match {
      case (heap: OnHeapColumnVector, child: OnHeapColumnVector) =>
        spans(Memory.of(fields.heapStarts(heap)), Memory.of(fields.heapLengths(heap)), Memory.of(fields.heapBytes(child)))
      case (_, child) =>
        spans(native(vector, fields.offHeapStarts, 4), native(vector, fields.offHeapLengths, 4), native(child, fields.offHeapData, 1))
    }
  }

  /** Sound because an off-heap vector allocates each of its buffers for `capacity` rows. */
  private def native(vector: WritableColumnVector, address: OffHeapColumnVector => Long, width: Int) =
    Memory.unsafeOf(address(offHeap(vector)), fields.capacity(vector).toLong * width)

  private def offHeap(vector: WritableColumnVector) = vector.asInstanceOf[OffHeapColumnVector]

  /** Decodes through Spark's wrapper, as the vector's getters do. Only the inner one has a size. */
  private def dictionary(dictionary: Dictionary): Readable = {
    val entries = fields.parquetEntries(dictionary.asInstanceOf[ParquetDictionary])
    if (entries ne copiedFrom) {
      val size = entries.getMaxId + 1
      copied = kind match {
        case Type.BYTES => Values.strings(size, dictionary.decodeToBinary)
        case Type.F32 => Readable(Values.floats(size, dictionary.decodeToFloat))
        case Type.F64 => Readable(Values.doubles(size, dictionary.decodeToDouble))
        case Type.I64 => Readable(Values.integers(kind, size, dictionary.decodeToLong))
        case _ => Readable(Values.integers(kind, size, dictionary.decodeToInt(_).toLong))
      }
      copiedFrom = entries
      dictionaries += 1
    }
    copied
  }
}
