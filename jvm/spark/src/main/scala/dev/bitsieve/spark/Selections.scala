package dev.bitsieve.spark

import dev.bitsieve.Masks
import org.apache.spark.{PartitionEvaluator, PartitionEvaluatorFactory, TaskContext}
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, Predicate}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.vectorized.ColumnarBatch

/** A batch and the first `count` of `rows`, which are kept. Good until the next one is asked for. */
private[spark] final class Selection(val batch: ColumnarBatch, val rows: Array[Int], val count: Int)

/** Turns each partition's batches into selections. */
private[spark] final class Selections(
    condition: Expression,
    input: Seq[Attribute],
    inputRows: SQLMetric,
    outputRows: SQLMetric,
    sparkRows: SQLMetric)
    extends PartitionEvaluatorFactory[ColumnarBatch, Selection] {

  override def createEvaluator(): PartitionEvaluator[ColumnarBatch, Selection] = new Evaluator

  private final class Evaluator extends PartitionEvaluator[ColumnarBatch, Selection] {
    // An executor may lack what the driver has, such as a library for its architecture.
    private var filter =
      if (Support.available) Support.attempt(new BatchFilter(condition, input, sparkRows)) else None
    private lazy val inSpark = Predicate.create(condition, input)

    private var mask = Array.emptyLongArray
    private var indices = Array.emptyIntArray
    private var everyRow = Array.emptyIntArray

    override def eval(partition: Int, inputs: Iterator[ColumnarBatch]*): Iterator[Selection] = {
      filter.foreach(open => TaskContext.get().addTaskCompletionListener[Unit](_ => open.close()))
      inputs.head.filter(_.numRows > 0).map(select)
    }

    private def select(batch: ColumnarBatch): Selection = {
      val rows = batch.numRows
      if (indices.length < rows) {
        mask = Masks.allocate(rows)
        indices = new Array(rows)
        everyRow = Array.range(0, rows)
      }
      val selection = filter.flatMap(f => Support.attempt(f.run(batch, mask))) match {
        case Some(kept) if kept == 0 || kept == rows => new Selection(batch, everyRow, kept)
        case Some(_) => new Selection(batch, indices, Masks.toIndices(mask, rows, indices))
        case None =>
          filter = None
          selectInSpark(batch)
      }
      inputRows += rows.toLong
      outputRows += selection.count.toLong
      selection
    }

    private def selectInSpark(batch: ColumnarBatch): Selection = {
      var kept = 0
      for (row <- 0 until batch.numRows) {
        indices(kept) = row
        if (inSpark.eval(batch.getRow(row))) kept += 1
      }
      sparkRows += batch.numRows.toLong
      new Selection(batch, indices, kept)
    }
  }
}
