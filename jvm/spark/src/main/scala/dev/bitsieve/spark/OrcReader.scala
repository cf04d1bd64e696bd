package dev.bitsieve.spark

import dev.bitsieve.{Column, Memory, Type}
import org.apache.hadoop.hive.ql.exec.vector._
import org.apache.spark.sql.catalyst.util.RebaseDateTime
import org.apache.spark.sql.types.{DataType, DateType}

/**
 * Describes the Hive vectors under Spark's ORC vectors. They hold every number in 64 bits, so
 * narrower ones are copied as Spark's getters convert them; the rest is read in place.
 */
private[spark] final class OrcReader(kind: Type, dataType: DataType) {
  private var bytes = Array.emptyByteArray
  private var shorts = Array.emptyShortArray
  private var ints = Array.emptyIntArray
  private var floats = Array.emptyFloatArray

  def read(vector: ColumnVector, rows: Int): Readable = {
    val values = vector match {
      case longs: LongColumnVector => Readable(Column.of(kind, integers(longs, rows), rows))
      case doubles: DoubleColumnVector => Readable(Column.of(kind, reals(doubles.vector, rows), rows))
      case strings: BytesColumnVector if kind == Type.BYTES => text(strings, rows)
      case _ => throw new UnsupportedOperationException(s"unknown vector ${vector.getClass}")
    }
    if (vector.noNulls) values
    else values.copy(column = values.column.withNullBytes(Memory.of(vector.isNull)))
  }

  private def integers(vector: LongColumnVector, rows: Int): Memory = {
    val longs = vector.vector
    var row = 0
    kind match {
      case Type.I8 =>
        if (bytes.length < rows) bytes = new Array(rows)
        while (row < rows) { bytes(row) = longs(row).toByte; row += 1 }
        Memory.of(bytes)
      case Type.I16 =>
        if (shorts.length < rows) shorts = new Array(rows)
        while (row < rows) { shorts(row) = longs(row).toShort; row += 1 }
        Memory.of(shorts)
      case Type.I32 =>
        if (ints.length < rows) ints = new Array(rows)
        while (row < rows) { ints(row) = longs(row).toInt; row += 1 }
        if (dataType == DateType) rebaseDates(vector.isNull, rows)
        Memory.of(ints)
      case _ => Memory.of(longs)
    }
  }

  /** ORC counts days in the Julian calendar before 1582, and Spark in the Gregorian. */
  private def rebaseDates(nulls: Array[Boolean], rows: Int): Unit = {
    val switchDay = RebaseDateTime.lastSwitchJulianDay
    var row = 0
    while (row < rows) {
      if (ints(row) < switchDay && !nulls(row)) {
        ints(row) = RebaseDateTime.rebaseJulianToGregorianDays(ints(row))
      }
      row += 1
    }
  }

  private def reals(doubles: Array[Double], rows: Int): Memory =
    if (kind == Type.F64) Memory.of(doubles)
    else {
      if (floats.length < rows) floats = new Array(rows)
      var row = 0
      while (row < rows) { floats(row) = doubles(row).toFloat; row += 1 }
      Memory.of(floats)
    }

  /** Each row names its own array. Nearly always that is one array: the batch's or the stripe's. */
  private def text(vector: BytesColumnVector, rows: Int): Readable = {
    var data = Array.emptyByteArray
    var shared = true
    var row = 0
    while (row < rows && shared) {
      if (!vector.isNull(row) && (vector.length(row) != 0 || vector.start(row) != 0)) {
        if (data.length == 0) data = vector.vector(row)
        shared = vector.vector(row) eq data
      }
      row += 1
    }
    if (shared) Readable(Column.spans(Memory.of(vector.start), Memory.of(vector.length), Memory.of(data), rows))
    else Values.strings(rows, copyOf(vector, _))
  }

  private def copyOf(vector: BytesColumnVector, row: Int): Array[Byte] =
    if (vector.isNull(row) || vector.length(row) == 0) Array.emptyByteArray
    else vector.vector(row).slice(vector.start(row), vector.start(row) + vector.length(row))
}
