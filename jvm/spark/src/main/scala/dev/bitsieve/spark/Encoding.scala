package dev.bitsieve.spark

import dev.bitsieve.Expr
import org.apache.spark.unsafe.types.UTF8String

/** What a row must be for bitsieve's answer to be Spark's. Spark decides the other rows. */
private[spark] sealed trait Encoding {
  def holds(literal: UTF8String): Boolean

  def holds(text: Expr): Expr
}

private[spark] object Encoding {
  case object Ascii extends Encoding {
    override def holds(literal: UTF8String): Boolean = literal.getBytes.forall(_ >= 0)

    override def holds(text: Expr): Expr = Expr.and(text.length.equalTo(text.byteLength), text.isUtf8)

    override def toString: String = "ASCII"
  }

  case object Utf8 extends Encoding {
    // Decoding replaces what is invalid.
    override def holds(literal: UTF8String): Boolean = UTF8String.fromString(literal.toString) == literal

    override def holds(text: Expr): Expr = text.isUtf8

    override def toString: String = "valid UTF-8"
  }
}
