package dev.bitsieve.spark

import dev.bitsieve.{Column, Memory}
import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.types.UTF8String

/** Copies strings end to end. Starting again overwrites the last result. */
private[spark] final class StringsBuilder {
  private var offsets = Array.emptyIntArray
  private var data = Array.emptyByteArray
  private var rows = 0

  def start(expectedRows: Int): Unit = {
    if (offsets.length != expectedRows + 1) offsets = new Array(expectedRows + 1)
    rows = 0
  }

  def append(text: UTF8String): Unit = {
    val start = offsets(rows)
    val end = Math.addExact(start, text.numBytes)
    // Where doubling overflows, `end` is the larger.
    if (end > data.length) data = java.util.Arrays.copyOf(data, math.max(end, data.length * 2))
    text.writeToMemory(data, Platform.BYTE_ARRAY_OFFSET.toLong + start)
    rows += 1
    offsets(rows) = end
  }

  def appendEmpty(): Unit = {
    offsets(rows + 1) = offsets(rows)
    rows += 1
  }

  /** The column, once all the expected rows have been appended. */
  def result(): Readable = {
    val bytes = Memory.of(data).slice(0, offsets(rows).toLong)
    Readable(Column.offsets32(Memory.of(offsets), bytes, rows))
  }
}
