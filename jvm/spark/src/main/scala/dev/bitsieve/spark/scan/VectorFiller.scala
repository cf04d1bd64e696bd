package dev.bitsieve.spark.scan

import dev.bitsieve.spark.Internals.fields
import org.apache.spark.sql.execution.vectorized.{OffHeapColumnVector, OnHeapColumnVector, WritableColumnVector}
import org.apache.spark.unsafe.Platform

/**
 * Copies one batch into Spark's vectors, a buffer at a time. The native crate has laid the buffers out as Spark does.
 *
 * @param description
 *   the number of rows, and then the words of the crate's `Vector` for each vector, parents before their children
 */
private[scan] final class VectorFiller(description: Array[Long]) {
  val batchRows: Int = description(0).toInt

  private var position = 1

  private def word(): Long = {
    position += 1
    description(position - 1)
  }

  /** Fills a vector that has been reset, and its children. */
  def fill(vector: WritableColumnVector, layout: Layout): Unit = {
    val rows = word().toInt
    val nulls = word()
    val nullCount = word()
    val starts = word()
    val lengths = word()
    val values = word()
    val size = word()

    vector.reserve(rows)
    putNulls(vector, nulls, nullCount)
    if (starts != 0) putSpans(vector, starts, lengths, rows)
    layout match {
      case leaf: Layout.Leaf if leaf.form.hasSpans =>
        val bytes = vector.arrayData
        bytes.reserve(Math.toIntExact(size))
        putValues(bytes, Form.Byte, values, size, size.toInt)
        bytes.addElementsAppended(size.toInt)
      case leaf: Layout.Leaf => putValues(vector, leaf.form, values, size, rows)
      case struct: Layout.Struct =>
        for ((ordinal, field) <- struct.present) fill(vector.getChild(ordinal), field)
        for (ordinal <- struct.missing) {
          vector.getChild(ordinal).reserve(rows)
          vector.getChild(ordinal).putNulls(0, rows)
        }
      case Layout.Repeated(parts) => for ((part, ordinal) <- parts.zipWithIndex) fill(vector.getChild(ordinal), part)
    }
  }

  private def putNulls(vector: WritableColumnVector, rows: Long, count: Long): Unit = {
    var index = 0L
    while (index < count) {
      vector.putNull(Platform.getInt(null, rows + 4 * index))
      index += 1
    }
  }

  private def putSpans(vector: WritableColumnVector, starts: Long, lengths: Long, rows: Int): Unit = {
    copy(starts, 4L * rows, vector, fields.heapStarts, Platform.INT_ARRAY_OFFSET, fields.offHeapStarts)
    copy(lengths, 4L * rows, vector, fields.heapLengths, Platform.INT_ARRAY_OFFSET, fields.offHeapLengths)
  }

  private def putValues(vector: WritableColumnVector, form: Form, values: Long, size: Long, rows: Int): Unit = {
    require(size == rows.toLong * form.width, "the native scan gave values of another width")
    def into(array: OnHeapColumnVector => AnyRef, base: Int) = copy(values, size, vector, array, base, fields.offHeapData)
    form match {
      case Form.Byte => into(fields.heapBytes, Platform.BYTE_ARRAY_OFFSET)
      case Form.Short => into(fields.heapShorts, Platform.SHORT_ARRAY_OFFSET)
      case Form.Int => into(fields.heapInts, Platform.INT_ARRAY_OFFSET)
      case Form.Long => into(fields.heapLongs, Platform.LONG_ARRAY_OFFSET)
      case Form.Float => into(fields.heapFloats, Platform.FLOAT_ARRAY_OFFSET)
      case _ => into(fields.heapDoubles, Platform.DOUBLE_ARRAY_OFFSET)
    }
  }

  /** Sound because the vector has reserved the rows that these bytes are of. */
  private def copy(
      from: Long,
      size: Long,
      vector: WritableColumnVector,
      array: OnHeapColumnVector => AnyRef,
      base: Int,
      address: OffHeapColumnVector => Long): Unit = vector match {
    case heap: OnHeapColumnVector =>
      // With a null array, the offset would be taken for an address.
      Platform.copyMemory(null, from, java.util.Objects.requireNonNull(array(heap)), base.toLong, size)
    case _ => Platform.copyMemory(null, from, null, address(vector.asInstanceOf[OffHeapColumnVector]), size)
  }
}
