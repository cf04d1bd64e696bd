package dev.bitsieve.spark

import org.apache.spark.sql.catalyst.expressions.{Expression, Literal, StringRPad}
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke
import org.apache.spark.sql.catalyst.util.CharVarcharCodegenUtils
import org.apache.spark.sql.types.{IntegerType, StringType}
import org.apache.spark.unsafe.types.UTF8String

/** Matches what Spark puts around a `CHAR(n)` column, and gives the bare text and the width. */
private[spark] object Padded {
  private val Space = UTF8String.fromString(" ")

  def unapply(expression: Expression): Option[(Expression, Int)] = expression match {
    case OnReading(text, width) => Some(text -> width)
    case pad: StringRPad if pad.pad == Literal(Space, StringType) =>
      widthOf(pad, pad.len).map { width =>
        pad.str match {
          // To compare two widths, Spark pads the narrower again. An inner `rpad` would have to stay, since it also cuts.
          case OnReading(text, narrower) if narrower <= width => text -> width
          case text => text -> width
        }
      }
    case _ => None
  }

  /** Matches the padding that Spark adds as it reads, which never shortens a string. */
  private object OnReading {
    def unapply(expression: Expression): Option[(Expression, Int)] = expression match {
      case call: StaticInvoke
          if call.staticObject == classOf[CharVarcharCodegenUtils] && call.functionName == "readSidePadding" =>
        widthOf(call, call.arguments(1)).map(call.arguments.head -> _)
      case _ => None
    }
  }

  private def widthOf(padded: Expression, width: Expression): Option[Int] = Some(width).collect {
    case Literal(characters: Int, IntegerType) if characters > 0 && padded.dataType == StringType => characters
  }
}
