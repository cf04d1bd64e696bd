package dev.bitsieve.spark

import scala.util.control.NonFatal

import dev.bitsieve.{Bitsieve, Column, Masks, TextPattern}
import org.apache.spark.sql.execution.vectorized._
import org.apache.spark.sql.types.StringType
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}

/** Whether bitsieve can run in this JVM. Where it cannot, Spark does the work, after one warning. */
private[spark] object Support {

  lazy val available: Boolean = attempt {
    // A lower clock would slow the whole task, of which the filter is a small part.
    Bitsieve.avoidDownclocking()
    probe(new OnHeapColumnVector(3, StringType))
    probe(new OffHeapColumnVector(3, StringType))
  }.isDefined

  /** None if `work` meets something unexpected in Spark or in the native library. */
  def attempt[T](work: => T): Option[T] =
    try Some(work)
    catch {
      case failure @ (NonFatal(_) | _: LinkageError) =>
        Log.warnOnce(failure.toString)
        Log.logger.debug("The failure in full", failure)
        None
    }

  /** Checks that the private fields still mean what they did, and that the library answers. */
  private def probe(vector: WritableColumnVector): Unit =
    try {
      vector.putByteArray(0, Array[Byte](1, 2))
      vector.putNull(1)
      vector.putByteArray(2, Array[Byte](3, 4, 5))
      val batch = new ColumnarBatch(Array[ColumnVector](vector), 3)
      val rows = new RowSet
      rows.fill(3)
      check(new InputReader(Input(0, Nil, StringType)).read(batch, rows).column)
    } finally vector.close()

  private def check(column: Column): Unit = {
    val values = Masks.allocate(3)
    val validity = Masks.allocate(3)
    val pattern = TextPattern.compile(TextPattern.Kind.EXACT, Array[Byte](3, 4, 5), 0)
    try pattern.run(column, null, values, validity)
    finally pattern.close()
    require(values(0) == 4 && validity(0) == 5, "Spark's vectors have an unknown layout")
  }
}
