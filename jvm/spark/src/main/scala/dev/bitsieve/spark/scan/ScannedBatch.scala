package dev.bitsieve.spark.scan

import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}

/**
 * Rows that passed the scan's steps, or on which those steps are in doubt.
 *
 * @param isSettled
 *   for each step, whether every row is sure to pass it. A column that only such steps read may be all null
 */
private[spark] final class ScannedBatch(vectors: Array[ColumnVector], val isSettled: Array[Boolean])
    extends ColumnarBatch(vectors)

/** One of Spark's batches, of which the rows before `firstRow` have been dealt with. */
private[spark] final class ResumedBatch(whole: ColumnarBatch, val firstRow: Int)
    extends ColumnarBatch(Array.tabulate(whole.numCols)(whole.column), whole.numRows)
