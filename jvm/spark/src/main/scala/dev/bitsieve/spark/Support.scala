package dev.bitsieve.spark

import java.util.concurrent.atomic.AtomicBoolean

import scala.util.Properties
import scala.util.control.NonFatal

import dev.bitsieve.{Bitsieve, Column, Masks, TextPattern}
import org.apache.spark.SPARK_VERSION
import org.apache.spark.sql.execution.vectorized._
import org.apache.spark.sql.types.StringType
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}
import org.slf4j.LoggerFactory

/** Whether bitsieve can run in this JVM. Where it cannot, Spark does the work, after one warning. */
private[spark] object Support {
  private val warned = new AtomicBoolean

  lazy val available: Boolean = attempt {
    val builtFor = if (Properties.versionNumberString.startsWith("2.12")) "3.5." else "4."
    require(SPARK_VERSION.startsWith(builtFor), s"this jar is for Spark ${builtFor}x, not $SPARK_VERSION")
    // On some CPUs AVX-512 lowers the clock for the whole task, of which the filter is a small part.
    if (Bitsieve.backend == "avx512" && sys.env.get("BSV_BACKEND").forall(_.isEmpty)) Bitsieve.useBackend("avx2")
    probe(new OnHeapColumnVector(3, StringType))
    probe(new OffHeapColumnVector(3, StringType))
  }.isDefined

  /** None if `work` meets something unexpected in Spark or in the native library. */
  def attempt[T](work: => T): Option[T] =
    try Some(work)
    catch {
      case failure @ (NonFatal(_) | _: LinkageError) =>
        if (!warned.getAndSet(true)) {
          val log = LoggerFactory.getLogger(classOf[BitsieveExtensions])
          log.warn(s"bitsieve is leaving filters to Spark: $failure")
          log.debug("The failure in full", failure)
        }
        None
    }

  /** Checks that the private fields still mean what they did, and that the library answers. */
  private def probe(vector: WritableColumnVector): Unit =
    try {
      vector.putByteArray(0, Array[Byte](1, 2))
      vector.putNull(1)
      vector.putByteArray(2, Array[Byte](3, 4, 5))
      val batch = new ColumnarBatch(Array[ColumnVector](vector), 3)
      check(new VectorReader(0, StringType).read(batch).column)
    } finally vector.close()

  private def check(column: Column): Unit = {
    val (values, validity) = (Masks.allocate(3), Masks.allocate(3))
    val pattern = TextPattern.compile(TextPattern.Kind.EXACT, Array[Byte](3, 4, 5), 0)
    try pattern.run(column, null, values, validity)
    finally pattern.close()
    require(values(0) == 4 && validity(0) == 5, "Spark's vectors have an unknown layout")
  }
}
