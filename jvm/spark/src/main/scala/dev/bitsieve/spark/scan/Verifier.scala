package dev.bitsieve.spark.scan

import scala.util.control.NonFatal

import dev.bitsieve.spark.{ConjunctSplit, Place, Settings, Step}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Predicate, UnsafeProjection}
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.vectorized.ColumnarBatch

/**
 * Matches the scan's rows, in order, with those that Spark's reader and Spark's own tests give for the same split.
 *
 * @param decoded
 *   the ordinals of the columns that the scan fills
 */
private[scan] final class Verifier(
    file: PartitionedFile,
    request: ScanRequest,
    isSettled: Array[Boolean],
    decoded: Seq[Int],
    fromSpark: Iterator[ColumnarBatch]) {

  private val scanned = request.steps.zip(isSettled).filter(_._1.place == Place.InScan)
  private val passesAll = testOf(scanned.map(_._1))

  // The scan also passes on the rows that it is in doubt of.
  private val passesUnsettled = testOf(scanned.collect { case (step, false) => step })

  private val ourValues = UnsafeProjection.create(decoded.map(request.columns), request.columns)
  private val sparksValues = UnsafeProjection.create(decoded.map(request.columns), request.columns)

  private var batch: Option[ColumnarBatch] = None
  private var nextRow = 0
  private var matched = 0L

  def check(ours: ColumnarBatch): Unit =
    for (index <- 0 until ours.numRows if passesUnsettled(ours.getRow(index))) {
      val expected = nextFromSpark().getOrElse(fail("bitsieve has a row that Spark lacks"))
      if (ourValues(ours.getRow(index)) != sparksValues(expected)) fail("their next rows differ")
      matched += 1
    }

  def checkEnd(): Unit = if (nextFromSpark().isDefined) fail("Spark has a row that bitsieve lacks")

  /** Spark's batches from the first row that has not been matched. */
  def rest: Iterator[ColumnarBatch] = batch.iterator.map[ColumnarBatch](new ResumedBatch(_, nextRow)) ++ fromSpark

  private def nextFromSpark(): Option[InternalRow] = {
    var found: Option[InternalRow] = None
    while (found.isEmpty && hasRow) {
      found = Some(batch.get.getRow(nextRow)).filter(passesAll)
      nextRow += 1
    }
    found
  }

  private def hasRow: Boolean = {
    while (batch.forall(nextRow >= _.numRows) && fromSpark.hasNext) {
      batch = Some(fromSpark.next())
      nextRow = 0
    }
    batch.exists(nextRow < _.numRows)
  }

  /** A row on which a test fails passes, since the operator must get it to raise that error. */
  private def testOf(steps: Seq[Step]): InternalRow => Boolean = {
    val tests = steps.flatMap(step => ConjunctSplit.conjuncts(step.condition)).map(Predicate.create(_, request.columns)).toList
    row =>
      try tests.forall(_.eval(row))
      catch { case NonFatal(_) => true }
  }

  // It gives no values, which may be secret.
  private def fail(difference: String): Nothing = throw new IllegalStateException(
    s"bitsieve's scan and Spark's reader disagree on ${file.urlEncodedPath}, bytes ${file.start} to " +
      s"${file.start + file.length}: after $matched rows that pass, $difference. " +
      s"Set ${Settings.ScanEnabled}=false, and please report this.")
}
