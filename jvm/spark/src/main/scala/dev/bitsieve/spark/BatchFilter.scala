package dev.bitsieve.spark

import java.lang.Long.numberOfTrailingZeros

import dev.bitsieve.Column
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, Predicate}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.vectorized.ColumnarBatch

/**
 * Evaluates a condition on one task's batches. The conjuncts that bitsieve answers for any row run
 * first. The others run on the survivors, and Spark decides those whose text is in doubt.
 */
private[spark] final class BatchFilter(condition: Expression, input: Seq[Attribute], sparkRows: SQLMetric)
    extends AutoCloseable {

  private val (plain, guarded) = Division.conjuncts(condition).partition { conjunct =>
    val translation = Translator.translate(conjunct, input).get
    translation.filter.close()
    translation.requires.isEmpty
  }
  private val first = compile(plain)
  private val second = compile(guarded)
  private lazy val inSpark = Predicate.create(Division.all(guarded), input)

  private val readers = {
    val read = condition.references
    input.zipWithIndex.collect {
      case (attribute, ordinal) if read.contains(attribute) =>
        ordinal -> new VectorReader(ordinal, attribute.dataType)
    }.toArray
  }
  private val columns = new Array[Column](input.length)
  private val texts = new Array[Option[Text]](input.length)
  private var doubts = Array.emptyLongArray

  private def compile(conjuncts: Seq[Expression]): Option[Translation] =
    if (conjuncts.isEmpty) None else Some(Translator.translate(Division.all(conjuncts), input).get)

  /** Sets the bits of the rows to keep, and returns their number. */
  def run(batch: ColumnarBatch, mask: Array[Long]): Int = {
    for ((ordinal, reader) <- readers) {
      val readable = reader.read(batch)
      columns(ordinal) = readable.column
      texts(ordinal) = readable.text
    }
    val rows = batch.numRows
    val survivors = first.fold(selectAll(mask, rows))(_.filter.run(columns, rows, mask))
    second.filter(_ => survivors > 0).fold(survivors)(refine(_, batch, mask, survivors))
  }

  private def selectAll(mask: Array[Long], rows: Int): Int = {
    java.util.Arrays.fill(mask, 0, rows / 64, -1L)
    if (rows % 64 != 0) mask(rows / 64) = (1L << rows) - 1
    rows
  }

  private def refine(translation: Translation, batch: ColumnarBatch, mask: Array[Long], survivors: Int) = {
    val rows = batch.numRows
    // With few survivors, testing each beats testing all of the batch's bytes.
    val suspects = translation.requires.filterNot { case (ordinal, _) =>
      survivors > rows / 8 && texts(ordinal).exists(_.isAscii)
    }
    if (suspects.isEmpty) translation.filter.run(columns, rows, mask, mask, null)
    else {
      if (doubts.length != mask.length) doubts = new Array(mask.length)
      java.util.Arrays.fill(doubts, 0L)
      for ((ordinal, encoding) <- suspects) moveDoubts(batch, ordinal, encoding, mask)
      translation.filter.run(columns, rows, mask, mask, null) + askSpark(batch, mask)
    }
  }

  /** Moves the rows that are not in `encoding` from `mask` to `doubts`. */
  private def moveDoubts(batch: ColumnarBatch, ordinal: Int, encoding: Encoding, mask: Array[Long]): Unit = {
    val vector = batch.column(ordinal)
    foreachRow(mask, batch.numRows) { row =>
      if (!vector.isNullAt(row) && !encoding.holds(vector.getUTF8String(row))) {
        mask(row / 64) &= ~(1L << row)
        doubts(row / 64) |= 1L << row
      }
    }
  }

  private def askSpark(batch: ColumnarBatch, mask: Array[Long]): Int = {
    var asked, kept = 0
    foreachRow(doubts, batch.numRows) { row =>
      asked += 1
      if (inSpark.eval(batch.getRow(row))) {
        mask(row / 64) |= 1L << row
        kept += 1
      }
    }
    sparkRows += asked.toLong
    kept
  }

  private def foreachRow(mask: Array[Long], rows: Int)(visit: Int => Unit): Unit =
    for (index <- 0 until (rows + 63) / 64) {
      var word = mask(index)
      while (word != 0) {
        visit(index * 64 + numberOfTrailingZeros(word))
        word &= word - 1
      }
    }

  override def close(): Unit = (first.toList ++ second).foreach(_.filter.close())
}
