package dev.bitsieve.spark

import dev.bitsieve.Column

/**
 * One vector as bitsieve reads it.
 *
 * @param dictionaryId
 *   0, or the same for as long as the reader sees the same dictionary
 */
private[spark] final case class Readable(column: Column, dictionaryId: Long = 0)
