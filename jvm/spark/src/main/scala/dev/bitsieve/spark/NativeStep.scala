package dev.bitsieve.spark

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

  /** Adds each `live` row to `passed`, or to `undecided` for Spark to test, or to neither. */
  def run(batch: ColumnarBatch, live: RowSet, passed: RowSet, undecided: RowSet): Unit =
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
      translation.requirements.foreach(addBreaches(_, batch, live, undecided))
      certain.copy(live)
      certain.removeAll(undecided)
      answer.run(columns, dictionaryIds, rows, certain.words, passed.words, null)
      if (undecided.size > math.max(FewestRowsToJudge, MostDoubtsPerCertainRow * certain.size)) batchesToSkip = SkippedBatches
    }

  private def addBreaches(requirement: Requirement, batch: ColumnarBatch, live: RowSet, undecided: RowSet): Unit = {
    val reader = readers(requirement.input)
    val readable = reader.read(batch, live)
    def cheaperAtOnce(text: Text) = {
      val bytesOfRow = math.min(text.size / batch.numRows, requirement.bytes).toLong
      readable.dictionaryId != 0 || text.size <= live.size * (bytesOfRow + RowOverheadBytes)
    }
    if (!readable.text.exists(text => cheaperAtOnce(text) && text.isAll(requirement.encoding))) {
      live.foreach { row =>
        val text = reader.textAt(row)
        if (text != null && !requirement.encoding.holds(text, requirement.bytes)) undecided.add(row)
      }
    }
  }

  override def close(): Unit = (answer :: doubt.toList).foreach(_.close())
}

private object NativeStep {

  /** Fetching one row's string takes about as long as testing this many bytes for ASCII. */
  private val RowOverheadBytes = 256

  // Where nearly all rows go to Spark anyway, looking at them first is wasted. So Spark gets the
  // next batches whole, and at most one batch in seventeen is done twice.
  private val FewestRowsToJudge = 64
  private val MostDoubtsPerCertainRow = 7
  private val SkippedBatches = 16
}
