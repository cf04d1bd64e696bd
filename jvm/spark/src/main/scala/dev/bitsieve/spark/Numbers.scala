package dev.bitsieve.spark

import java.math.BigInteger

import dev.bitsieve.{Column, Expr, Type, Unit => ValueUnit}
import dev.bitsieve.Expr.Arithmetic.{CHECK_DIVISOR, NULL_ON_ERROR, WRAP}
import dev.bitsieve.spark.Refusal.{refuse, refuseIf}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._

/**
 * Translates arithmetic and the casts between numbers. A decimal is its unscaled integer.
 *
 * bitsieve never raises an error here. Where Spark might, bitsieve computes NULL and puts the row in
 * doubt, so that Spark raises its own error, on the row where it would have.
 */
private[spark] final class Numbers(state: TranslationState, operand: Expression => Expr) {
  import Numbers._

  def arithmetic(expression: Expression): Option[Expr] = Some(expression).collect {
    case e @ (_: BinaryArithmetic | _: UnaryMinus | _: Abs) if state.file.isDefined && Narrow(e.dataType) =>
      refuse("a file holds these integers in 32 bits, where they would not overflow as in Spark")
    case e: BinaryArithmetic if e.left.dataType.isInstanceOf[DecimalType] => decimal(e)
    case e: Add => binary(e, e.evalMode)(_.add(_, _: _*))
    case e: Subtract => binary(e, e.evalMode)(_.subtract(_, _: _*))
    case e: Multiply => binary(e, e.evalMode)(_.multiply(_, _: _*))
    case e: Divide => binary(e, e.evalMode)(_.divide(_, _: _*))
    case e: IntegralDivide => binary(e, e.evalMode)(_.divide(_, _: _*))
    case e: Remainder => binary(e, e.evalMode)(_.remainder(_, _: _*))
    case e: BitwiseAnd => operand(e.left).bitAnd(operand(e.right))
    case e @ (_: UnaryMinus | _: Abs) if hasOver(NegatedDigits, e.dataType) =>
      refuse(s"Spark rounds a decimal to $NegatedDigits digits as it changes its sign")
    case e: UnaryMinus if e.dataType.isInstanceOf[NumericType] =>
      val number = operand(e.child)
      checked(operand(Literal.default(e.dataType)).subtract(number, NULL_ON_ERROR), number)
    case e: Abs if e.dataType.isInstanceOf[NumericType] =>
      val number = operand(e.child)
      checked(number.abs(NULL_ON_ERROR), number)
  }

  /** None unless the cast keeps every value, or rounds it to a double. */
  def cast(number: => Expr, from: DataType, to: DataType): Option[Expr] = Some((from, to)).collect {
    case (BooleanType | Integer(_), Integer(digits)) if Integer.unapply(from).forall(_ <= digits) =>
      widen(number, typeOf(from), typeOf(to))
    case (Integer(_) | FloatType, DoubleType) => number.cast(Type.F64, ValueUnit.RAW)
    case (Integer(digits), wide: DecimalType) if holds(wide, DecimalType(digits, 0)) =>
      rescale(number, typeOf(from), 0, wide)
    case (narrow: DecimalType, wide: DecimalType) if holds(wide, narrow) =>
      rescale(number, typeOf(from), narrow.scale, wide)
    // Both sides of the quotient are exact, so it is correctly rounded, as Spark's conversion is.
    case (exact: DecimalType, DoubleType) if exact.precision <= DoubleDigits && exact.scale >= 0 =>
      number.cast(Type.F64, ValueUnit.RAW).divide(Expr.literal(BigInteger.TEN.pow(exact.scale).doubleValue))
  }

  def widen(integer: Expr, from: Type, to: Type): Expr = if (from == to) integer else integer.cast(to, ValueUnit.RAW)

  /** Puts in doubt the rows where `result` is NULL though none of its `operands` is. */
  def checked(result: Expr, operands: Expr*): Expr = {
    state.doubts += Expr.and(operands.map(value => Expr.not(value.isNull)) :+ result.isNull: _*)
    result
  }

  private def binary(e: BinaryArithmetic, mode: EvalMode.Value)(
      compute: (Expr, Expr, Seq[Expr.Arithmetic]) => Expr): Expr = {
    val dataType = e.left.dataType
    refuseIf(!dataType.isInstanceOf[NumericType], s"bitsieve has no arithmetic on ${dataType.simpleString}")
    refuseIf(dataType != e.right.dataType || dataType != e.dataType, "its operands have different types")
    val left = operand(e.left)
    val right = operand(e.right)
    val divides = e.isInstanceOf[DivModLike]
    val isFloat = dataType == FloatType || dataType == DoubleType
    val options = if (divides) Seq(NULL_ON_ERROR, CHECK_DIVISOR) else Seq(NULL_ON_ERROR)
    if (isFloat && !divides) compute(left, right, Nil)
    else if (mode == EvalMode.LEGACY) compute(left, right, if (isFloat) options else options :+ WRAP)
    else checked(compute(left, right, options), left, right)
  }

  /** Below the highest precision, Spark's result type holds every exact result. */
  private def decimal(e: BinaryArithmetic): Expr = (e.left.dataType, e.right.dataType, e.dataType) match {
    case (left: DecimalType, right: DecimalType, result: DecimalType) if result.precision < DecimalType.MAX_PRECISION =>
      def rescaled(side: Expression) =
        cast(operand(side), side.dataType, result).getOrElse(refuse("Spark rounds this decimal result"))
      def widened(side: Expression) = widen(operand(side), typeOf(side.dataType), typeOf(result))
      e match {
        case _: Add => rescaled(e.left).add(rescaled(e.right), WRAP)
        case _: Subtract => rescaled(e.left).subtract(rescaled(e.right), WRAP)
        case _: Multiply if result.scale == left.scale + right.scale => widened(e.left).multiply(widened(e.right), WRAP)
        case _ => refuse("bitsieve only adds, subtracts and multiplies decimals")
      }
    case _ => refuse("Spark may round this decimal result")
  }

  /** It cannot overflow, and `WRAP` tells bitsieve that it cannot fail. */
  private def rescale(number: Expr, from: Type, scale: Int, to: DecimalType): Expr = {
    val wide = widen(number, from, typeOf(to))
    if (scale == to.scale) wide
    else wide.multiply(Expr.literal(Column.constant(typeOf(to), BigInteger.TEN.pow(to.scale - scale))), WRAP)
  }
}

private object Numbers {

  /** Every integer of this many digits is a double. */
  private val DoubleDigits = 15

  private val Narrow = Set[DataType](ByteType, ShortType)

  /** Spark negates a decimal through Scala's `BigDecimal`, which keeps this many digits. */
  private val NegatedDigits = 34

  private def hasOver(digits: Int, dataType: DataType): Boolean = dataType match {
    case decimal: DecimalType => decimal.precision > digits
    case _ => false
  }

  /** Matches an integer type, and gives the digits that Spark allows it as a decimal. */
  private object Integer {
    def unapply(dataType: DataType): Option[Int] = Some(dataType).collect {
      case ByteType => 3
      case ShortType => 5
      case IntegerType => 10
      case LongType => 20
    }
  }

  private def holds(wide: DecimalType, narrow: DecimalType): Boolean =
    narrow.scale >= 0 && wide.scale >= narrow.scale && wide.precision - wide.scale >= narrow.precision - narrow.scale

  private def typeOf(dataType: DataType): Type = Values.computedType(dataType).get
}
