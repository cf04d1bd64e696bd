package dev.bitsieve.spark

import java.util.UUID

import scala.collection.mutable

import dev.bitsieve.spark.scan.{ResumedBatch, ScannedBatch}
import org.apache.spark.{PartitionEvaluator, PartitionEvaluatorFactory}
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.vectorized.ColumnarBatch

private[spark] final case class FilterMetrics(
    inputRows: SQLMetric,
    outputRows: SQLMetric,
    sparkRows: SQLMetric,
    nanoseconds: SQLMetric)

/** Gives each partition a `Selection`, and hands it out once for each batch. */
private[spark] final class Selections(steps: Seq[Step], columns: Seq[Attribute], metrics: FilterMetrics)
    extends PartitionEvaluatorFactory[ColumnarBatch, Selection] {

  private val id = UUID.randomUUID()

  override def createEvaluator(): PartitionEvaluator[ColumnarBatch, Selection] =
    new PartitionEvaluator[ColumnarBatch, Selection] {
      override def eval(partition: Int, inputs: Iterator[ColumnarBatch]*): Iterator[Selection] = {
        val selection = new UntilTaskEnds(new Selection(id, steps, columns, metrics))
        inputs.head.filter(_.numRows > 0).map(batch => selection.get.load(batch)) ++ {
          selection.close()
          Iterator.empty
        }
      }
    }
}

/**
 * Narrows one batch at a time to the rows that pass. Whoever holds Spark's code for the conditions
 * drives it, in this order:
 *
 *   1. for each step, `startStep`, then Spark's test of the rows that it lists, then `endStep`;
 *   1. `finish`, then the use of the rows that it lists;
 *   1. `throwIfFailed`.
 *
 * If Spark's test fails on a row, stock Spark would first have handed on the earlier rows, and a
 * `LIMIT` might have ended the query there. So the failure waits until they have been used.
 */
private[spark] final class Selection(id: UUID, steps: Seq[Step], columns: Seq[Attribute], metrics: FilterMetrics)
    extends AutoCloseable {

  private val readers = mutable.Map.empty[Input, InputReader]
  private val places = steps.map(_.place).toArray

  // An executor may lack what the driver has, such as a library for its architecture.
  private val available = Support.available

  /** Each starts when a batch first needs it, which under bitsieve's scan may be never. None leaves it to Spark. */
  private val nativeSteps = mutable.Map.empty[Int, Option[NativeStep]]

  private val live = new RowSet
  private val passed = new RowSet
  private val undecided = new RowSet
  private var undecidedCount = 0
  private var current: ColumnarBatch = _
  private var indices = Array.emptyIntArray
  private var failure: Option[Throwable] = None
  private var startedAt = 0L

  def batch: ColumnarBatch = current

  /** The rows that the last `startStep` or `finish` listed, in ascending order. */
  def rows: Array[Int] = indices

  def load(batch: ColumnarBatch): Selection = {
    startedAt = System.nanoTime()
    current = batch
    if (indices.length < batch.numRows) indices = new Array(batch.numRows)
    live.fill(batch.numRows)
    Some(batch).collect { case resumed: ResumedBatch => resumed.firstRow }.foreach(live.removeBefore)
    readers.values.foreach(_.forgetBatch())
    this
  }

  /** Runs bitsieve's part of a step, lists the rows that Spark must test, and returns their number. */
  def startStep(step: Int): Int = {
    passed.clear(current.numRows)
    undecided.clear(current.numRows)
    if (isSettled(step)) passed.copy(live)
    else if (live.size > 0 && !runNatively(step)) {
      passed.clear(current.numRows)
      undecided.copy(live)
    }
    undecidedCount = if (undecided.size == 0) 0 else undecided.toIndices(indices, available)
    if (places(step) != Place.InSpark) metrics.sparkRows += undecidedCount.toLong
    undecidedCount
  }

  /** Spark's test threw on `row`, so that no later row is wanted. */
  def fail(row: Int, cause: Throwable): Unit = {
    passed.removeFrom(row)
    failure = Some(cause)
  }

  /** The rows that passed Spark's test are now the first `count` of `rows`. */
  def endStep(count: Int): Unit = {
    if (count == undecidedCount) passed.addAll(undecided)
    else for (index <- 0 until count) passed.add(indices(index))
    live.copy(passed)
  }

  /** Lists the rows that passed every step, and returns their number. */
  def finish(): Int = {
    val count = live.toIndices(indices, available)
    metrics.inputRows += current.numRows.toLong
    metrics.outputRows += count.toLong
    metrics.nanoseconds += System.nanoTime() - startedAt
    count
  }

  def throwIfFailed(): Unit = failure.foreach(throw _)

  private def isSettled(step: Int): Boolean = current match {
    case scanned: ScannedBatch => scanned.isSettled(step)
    case _ => false
  }

  /** After anything unexpected, Spark runs the step for the rest of the partition. */
  private def runNatively(step: Int): Boolean = nativeSteps.getOrElseUpdate(step, start(step)).exists { native =>
    val isScanned = places(step) == Place.InScan && current.isInstanceOf[ScannedBatch]
    val ran = Support.attempt(native.run(current, isScanned, live, passed, undecided)).isDefined
    if (!ran) {
      native.close()
      nativeSteps(step) = None
    }
    ran
  }

  private def start(step: Int): Option[NativeStep] = {
    def translate = {
      val translation = Translator.translate(steps(step).condition, columns)
      // The driver took each conjunct, but did not know its subqueries' values or this JVM's locale.
      translation.left.foreach(reason => Log.logger.info(s"Spark runs a step that was planned for bitsieve: $reason"))
      translation.toOption
    }
    def readerOf(input: Input) = readers.getOrElseUpdate(input, new InputReader(input))
    if (!available || places(step) == Place.InSpark) None
    else Support.attempt(CompiledFilters.use(id -> step, translate)(_.foreach(_.close()))(_.map(new NativeStep(_, readerOf)))).flatten
  }

  override def close(): Unit = nativeSteps.values.foreach(_.foreach(_.close()))
}
