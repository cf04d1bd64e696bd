package dev.bitsieve.spark

import org.apache.hadoop.hive.ql.exec.vector.{ColumnVector => HiveVector}
import org.apache.parquet.column.{Dictionary => ParquetEntries}
import org.apache.spark.sql.execution.datasources.orc.OrcColumnVector
import org.apache.spark.sql.execution.datasources.parquet.ParquetDictionary
import org.apache.spark.sql.execution.vectorized._

/** Every private field of Spark's that we read. The scan fills the buffers that they refer to. Making one fails if any is not as expected. */
private[spark] final class Internals {
  import Internals.field

  private val heap = classOf[OnHeapColumnVector]
  val heapNulls = field(heap, "nulls", classOf[Array[Byte]])
  val heapBytes = field(heap, "byteData", classOf[Array[Byte]])
  val heapShorts = field(heap, "shortData", classOf[Array[Short]])
  val heapInts = field(heap, "intData", classOf[Array[Int]])
  val heapLongs = field(heap, "longData", classOf[Array[Long]])
  val heapFloats = field(heap, "floatData", classOf[Array[Float]])
  val heapDoubles = field(heap, "doubleData", classOf[Array[Double]])
  val heapStarts = field(heap, "arrayOffsets", classOf[Array[Int]])
  val heapLengths = field(heap, "arrayLengths", classOf[Array[Int]])

  private val offHeap = classOf[OffHeapColumnVector]
  val offHeapNulls = field(offHeap, "nulls", classOf[Long])
  val offHeapData = field(offHeap, "data", classOf[Long])
  val offHeapStarts = field(offHeap, "offsetData", classOf[Long])
  val offHeapLengths = field(offHeap, "lengthData", classOf[Long])

  val capacity = field(classOf[WritableColumnVector], "capacity", classOf[Int])
  val dictionary = field(classOf[WritableColumnVector], "dictionary", classOf[Dictionary])
  val parquetEntries = field(classOf[ParquetDictionary], "dictionary", classOf[ParquetEntries])
  val orcData = field(classOf[OrcColumnVector], "baseData", classOf[HiveVector])
}

private[spark] object Internals {
  lazy val fields = new Internals

  private def field[Owner <: AnyRef, T](owner: Class[Owner], name: String, kind: Class[T]): Owner => T = {
    val field = owner.getDeclaredField(name)
    if (field.getType != kind) throw new NoSuchFieldException(s"$field is not a ${kind.getName}")
    field.setAccessible(true)
    field.get(_).asInstanceOf[T]
  }
}
