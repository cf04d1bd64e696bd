package dev.bitsieve.spark

import org.apache.spark.sql.catalyst.expressions.{Expression, Literal, StringRPad}
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke
import org.apache.spark.sql.catalyst.util.CharVarcharCodegenUtils
import org.apache.spark.sql.types.{IntegerType, StringType}
import org.apache.spark.unsafe.types.UTF8String

/** Matches what Spark puts around a `CHAR(n)` column, and gives the bare text and the width. */
private[spark] object Padded {
  private val Space = UTF8String.fromString(" ")

  def unapply(expression: Expression): Option[(Expression, Int)] = {
    val padding = expression match {
      case call: StaticInvoke
          if call.staticObject == classOf[CharVarcharCodegenUtils] && call.functionName == "readSidePadding" =>
        Some(call.arguments.head -> call.arguments(1))
      case pad: StringRPad if pad.pad == Literal(Space, StringType) => Some(pad.str -> pad.len)
      case _ => None
    }
    padding.collect {
      case (text, Literal(width: Int, IntegerType)) if width > 0 && expression.dataType == StringType =>
        // To compare two widths, Spark pads the narrower again.
        unapply(text).filter(_._2 <= width).fold(text)(_._1) -> width
    }
  }
}
