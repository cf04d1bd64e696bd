package dev.bitsieve.spark

import dev.bitsieve.Column
import org.apache.spark.unsafe.types.UTF8String

/**
 * One vector as bitsieve reads it.
 *
 * @param text
 *   bytes that include those of every row, where testing them at once beats testing each row
 */
private[spark] final case class Readable(column: Column, text: Option[Text] = None)

/** Bytes that are tested at most once, however many batches share them as a dictionary. */
private[spark] final class Text(bytes: UTF8String) {
  lazy val isAscii: Boolean = Encoding.Ascii.holds(bytes)
}
