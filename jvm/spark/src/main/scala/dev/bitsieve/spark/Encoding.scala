package dev.bitsieve.spark

import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.types.UTF8String

/** What a row must be for bitsieve's answer to be Spark's. Spark decides the other rows. */
private[spark] sealed trait Encoding {
  def holds(text: UTF8String): Boolean
}

private[spark] object Encoding {

  /** For `lower`, which outside ASCII depends on context, the locale and the version of ICU. */
  case object Ascii extends Encoding {
    override def holds(text: UTF8String): Boolean = asciiPrefix(text) == text.numBytes
  }

  /** For counting characters, since Java counts some runs of bad bytes as one. */
  case object Utf8 extends Encoding {
    override def holds(text: UTF8String): Boolean = {
      var at = asciiPrefix(text)
      while (at >= 0 && at < text.numBytes) at = afterCharacter(text, at)
      at >= 0
    }
  }

  private final val HighBits = 0x8080808080808080L

  private def asciiPrefix(text: UTF8String): Int = {
    val base = text.getBaseObject
    val start = text.getBaseOffset
    val size = text.numBytes
    def word(at: Int) = Platform.getLong(base, start + at)
    var at = 0
    while (at <= size - 32 && ((word(at) | word(at + 8) | word(at + 16) | word(at + 24)) & HighBits) == 0) {
      at += 32
    }
    while (at <= size - 8 && (word(at) & HighBits) == 0) at += 8
    while (at < size && byte(text, at) < 0x80) at += 1
    at
  }

  /** The end of the character at `at`, or -1 if it is not in Unicode's table of valid sequences. */
  private def afterCharacter(text: UTF8String, at: Int): Int = {
    val lead = byte(text, at)
    if (lead < 0x80) at + 1
    else {
      val size = if (lead < 0xe0) 2 else if (lead < 0xf0) 3 else 4
      // The second byte rules out overlong forms, surrogates and what lies past U+10FFFF.
      val low = if (lead == 0xe0) 0xa0 else if (lead == 0xf0) 0x90 else 0x80
      val high = if (lead == 0xed) 0x9f else if (lead == 0xf4) 0x8f else 0xbf
      def continues(index: Int) = index >= size || (byte(text, at + index) & 0xc0) == 0x80
      val valid = lead >= 0xc2 && lead <= 0xf4 && size <= text.numBytes - at &&
        byte(text, at + 1) >= low && byte(text, at + 1) <= high && continues(2) && continues(3)
      if (valid) at + size else -1
    }
  }

  private def byte(text: UTF8String, at: Int): Int =
    Platform.getByte(text.getBaseObject, text.getBaseOffset + at) & 0xff
}
