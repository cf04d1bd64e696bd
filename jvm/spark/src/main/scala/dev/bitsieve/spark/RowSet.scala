package dev.bitsieve.spark

import java.lang.Long.{bitCount, numberOfTrailingZeros}
import java.util.Arrays

import dev.bitsieve.Masks

/** Some of a batch's rows, as one of bitsieve's masks. It is reused from batch to batch. */
private[spark] final class RowSet {
  private var mask = Array.emptyLongArray
  private var batchSize = 0

  /** Every bit past the batch's last row is clear. */
  def words: Array[Long] = mask

  /** Makes this the empty set of a batch of `rows` rows. */
  def clear(rows: Int): Unit = {
    if (mask.length == (rows + 63) / 64) Arrays.fill(mask, 0L) else mask = Masks.allocate(rows)
    batchSize = rows
  }

  def fill(rows: Int): Unit = {
    clear(rows)
    Arrays.fill(mask, -1L)
    removeFrom(rows)
  }

  def size: Int = {
    var count = 0
    for (index <- mask.indices) count += bitCount(mask(index))
    count
  }

  def contains(row: Int): Boolean = Masks.get(mask, row)

  def add(row: Int): Unit = mask(row >> 6) |= 1L << row

  def addAll(other: RowSet): Unit = for (index <- mask.indices) mask(index) |= other.mask(index)

  def removeAll(other: RowSet): Unit = for (index <- mask.indices) mask(index) &= ~other.mask(index)

  def copy(other: RowSet): Unit = {
    clear(other.batchSize)
    addAll(other)
  }

  def removeBefore(row: Int): Unit = for (earlier <- 0 until row) mask(earlier >> 6) &= ~(1L << earlier)

  /** Removes `row` and all later rows. */
  def removeFrom(row: Int): Unit =
    if (row >> 6 < mask.length) {
      mask(row >> 6) &= (1L << row) - 1
      Arrays.fill(mask, (row >> 6) + 1, mask.length, 0L)
    }

  def foreach(visit: Int => Unit): Unit =
    for (index <- mask.indices) {
      var word = mask(index)
      while (word != 0) {
        visit(index * 64 + numberOfTrailingZeros(word))
        word &= word - 1
      }
    }

  /** Writes the rows in ascending order, and returns how many there are. */
  def toIndices(indices: Array[Int], natively: Boolean): Int =
    if (natively) Masks.toIndices(mask, batchSize, indices)
    else {
      var count = 0
      foreach { row =>
        indices(count) = row
        count += 1
      }
      count
    }
}
