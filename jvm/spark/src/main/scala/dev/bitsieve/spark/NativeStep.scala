package dev.bitsieve.spark

import java.lang.ref.Reference

import dev.bitsieve.Column
import org.apache.spark.sql.vectorized.ColumnarBatch

/** Runs one step on one task's batches. It stays usable after its translation is closed. */
private[spark] final class NativeStep(translation: Translation, readerOf: Input => InputReader) extends AutoCloseable {
  import NativeStep._

  private val answer = translation.answer.newEvaluator()
  private val doubt = translation.doubt.map(_.newEvaluator())
  private val readers = translation.needs.inputs.map(readerOf).toArray
  private val columns = new Array[Column](readers.length)
  private val dictionaryIds = new Array[Long](readers.length)
  private val certain = new RowSet
  private var batchesToSkip = 0

  /**
   * Adds each `live` row to `passed`, or to `undecided` for Spark to test, or to neither.
   *
   * @param isScanned
   *   whether the scan has dropped the rows that are sure to fail
   */
  def run(batch: ColumnarBatch, isScanned: Boolean, live: RowSet, passed: RowSet, undecided: RowSet): Unit =
    if (batchesToSkip > 0) {
      batchesToSkip -= 1
      undecided.copy(live)
    } else {
      val rows = batch.numRows
      for (index <- readers.indices) {
        val readable = readers(index).read(batch, live)
        columns(index) = readable.column
        dictionaryIds(index) = readable.dictionaryId
      }
      doubt.foreach(_.run(columns, dictionaryIds, rows, live.words, undecided.words, null))
      certain.copy(live)
      certain.removeAll(undecided)
      if (isScanned) passed.copy(certain) else answer.run(columns, dictionaryIds, rows, certain.words, passed.words, null)
      // The filters use memory that only the translation refers to.
      Reference.reachabilityFence(translation)
      val isMostlyInDoubt = undecided.size > math.max(FewestRowsToJudge, MostDoubtsPerCertainRow * certain.size)
      // The rows that a scan leaves say nothing of how many it decided.
      if (isMostlyInDoubt && !isScanned) batchesToSkip = SkippedBatches
    }

  override def close(): Unit = (answer :: doubt.toList).foreach(_.close())
}

private object NativeStep {

  // Where nearly all rows go to Spark anyway, looking at them first is wasted. So Spark gets the
  // next batches whole, and at most one batch in seventeen is done twice.
  private val FewestRowsToJudge = 64
  private val MostDoubtsPerCertainRow = 7
  private val SkippedBatches = 16
}
