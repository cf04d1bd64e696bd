package dev.bitsieve.spark

import dev.bitsieve.Column
import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.types.UTF8String

/**
 * One vector as bitsieve reads it.
 *
 * @param text
 *   bytes that include those of every row, where testing them at once can beat testing each row
 * @param dictionaryId
 *   0, or the same for as long as the reader sees the same dictionary
 */
private[spark] final case class Readable(column: Column, text: Option[Text] = None, dictionaryId: Long = 0)

/**
 * Bytes that are tested at most once, however many batches share them as a dictionary.
 *
 * @param offsets
 *   where each string starts and the last ends, if that is known
 */
private[spark] final class Text(bytes: UTF8String, offsets: Option[Array[Int]] = None) {
  private lazy val isAscii = Encoding.Ascii.holds(bytes)

  private lazy val isUtf8 = offsets.exists(_.forall(startsCharacter)) && Encoding.Utf8.holds(bytes)

  def size: Int = bytes.numBytes

  /** Whether every string is sure to be in `encoding`. */
  def isAll(encoding: Encoding): Boolean = isAscii || (encoding == Encoding.Utf8 && isUtf8)

  private def startsCharacter(at: Int): Boolean =
    at == size || (Platform.getByte(bytes.getBaseObject, bytes.getBaseOffset + at) & 0xc0) != 0x80
}
