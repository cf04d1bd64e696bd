package dev.bitsieve.spark

import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.types.UTF8String

/** What a row must be for bitsieve's answer to be Spark's. Spark decides the other rows. */
private[spark] sealed trait Encoding {

  /** Tests the first `bytes` of `text`, which may end within a character. */
  def holds(text: UTF8String, bytes: Int = Int.MaxValue): Boolean
}

private[spark] object Encoding {
  val MaxBytesPerCharacter = 4

  case object Ascii extends Encoding {
    override def holds(text: UTF8String, bytes: Int): Boolean = {
      val size = math.min(text.numBytes, bytes)
      asciiPrefix(text, size) == size
    }

    override def toString: String = "ASCII"
  }

  /**
   * Runs an automaton over Unicode's table of valid sequences. A state is a shift: the six bits
   * there in a byte's entry of `Transitions` are the next state, so a step is one dependent shift.
   */
  case object Utf8 extends Encoding {
    private final val StateBits = 6
    private final val StateMask = (1 << StateBits) - 1

    // Invalid is 0, so that every transition that is not listed leads there and stays.
    private final val Invalid = 0
    private final val Between = 1 * StateBits
    private final val OneMore = 2 * StateBits
    private final val TwoMore = 3 * StateBits
    private final val ThreeMore = 4 * StateBits
    private final val AfterE0 = 5 * StateBits
    private final val AfterED = 6 * StateBits
    private final val AfterF0 = 7 * StateBits
    private final val AfterF4 = 8 * StateBits

    private val Transitions: Array[Long] = {
      val table = new Array[Long](256)
      def allow(from: Int, bytes: Seq[Int], to: Int): Unit = bytes.foreach(table(_) |= to.toLong << from)
      allow(Between, 0x00 to 0x7f, Between)
      allow(Between, 0xc2 to 0xdf, OneMore)
      allow(Between, Seq(0xe0), AfterE0)
      allow(Between, (0xe1 to 0xec) ++ (0xee to 0xef), TwoMore)
      allow(Between, Seq(0xed), AfterED)
      allow(Between, Seq(0xf0), AfterF0)
      allow(Between, 0xf1 to 0xf3, ThreeMore)
      allow(Between, Seq(0xf4), AfterF4)
      allow(OneMore, 0x80 to 0xbf, Between)
      allow(TwoMore, 0x80 to 0xbf, OneMore)
      allow(ThreeMore, 0x80 to 0xbf, TwoMore)
      // These rule out overlong forms, surrogates and what lies past U+10FFFF.
      allow(AfterE0, 0xa0 to 0xbf, OneMore)
      allow(AfterED, 0x80 to 0x9f, OneMore)
      allow(AfterF0, 0x90 to 0xbf, TwoMore)
      allow(AfterF4, 0x80 to 0x8f, TwoMore)
      table
    }

    override def holds(text: UTF8String, bytes: Int): Boolean = {
      val base = text.getBaseObject
      val start = text.getBaseOffset
      val size = math.min(text.numBytes, bytes)
      val transitions = Transitions
      var at = asciiPrefix(text, size)
      var state = Between.toLong
      while (at < size) {
        // A shift reads only the low six bits of its distance.
        state = transitions(Platform.getByte(base, start + at) & 0xff) >>> state.toInt
        at += 1
      }
      if (size < text.numBytes) (state & StateMask) != Invalid else (state & StateMask) == Between
    }

    override def toString: String = "valid UTF-8"
  }

  private final val HighBits = 0x8080808080808080L

  /** How many of the first `size` bytes are ASCII, before one that is not. */
  private def asciiPrefix(text: UTF8String, size: Int): Int = {
    val base = text.getBaseObject
    val start = text.getBaseOffset
    def word(at: Int) = Platform.getLong(base, start + at)
    var at = 0
    while (at <= size - 32 && ((word(at) | word(at + 8) | word(at + 16) | word(at + 24)) & HighBits) == 0) {
      at += 32
    }
    while (at <= size - 8 && (word(at) & HighBits) == 0) at += 8
    while (at < size && Platform.getByte(base, start + at) >= 0) at += 1
    at
  }
}
