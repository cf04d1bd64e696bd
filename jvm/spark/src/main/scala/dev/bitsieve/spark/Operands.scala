package dev.bitsieve.spark

import java.util.concurrent.TimeUnit.MILLISECONDS

import dev.bitsieve.{Column, Expr, Type, Unit => ValueUnit}
import dev.bitsieve.Expr.Arithmetic.NULL_ON_ERROR
import dev.bitsieve.spark.Refusal.{refuse, refuseIf}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

/**
 * Translates the values that conditions test. Each has the type that `Values.computedType` gives,
 * so a boolean is a byte.
 *
 * @param predicate
 *   translates a condition
 */
private[spark] final class Operands(state: TranslationState, predicate: Expression => Expr) {

  /** No string has more characters. */
  private val Whole = Int.MaxValue.toLong

  private val numbers = new Numbers(state, apply)
  private val dates = new Dates(numbers, apply)

  def apply(expression: Expression): Expr = {
    refuseIf(Values.computedType(expression.dataType).isEmpty, Values.whyUnreadable(expression.dataType))
    expression match {
      case e: Literal => Expr.literal(Values.constant(e.value, e.dataType))
      case _: Attribute | _: GetStructField => column(expression)
      case e: If => Expr.ifElse(predicate(e.predicate), apply(e.trueValue), apply(e.falseValue))
      case e: CaseWhen =>
        val otherwise = apply(e.elseValue.getOrElse(Literal(null, e.dataType)))
        e.branches.foldRight(otherwise) { case ((when, value), rest) => Expr.ifElse(predicate(when), apply(value), rest) }
      case e: Coalesce => Expr.coalesce(e.children.map(apply): _*)
      case e: Cast => cast(e)
      case e: Substring => substring(e)
      case e: String2TrimExpression => trim(e)
      case Padded(bare, width) => padded(bare, width, width)
      case _: Lower | _: Upper | _: StringInstr | _: StringLocate | _: Length | _: OctetLength =>
        refuse(s"bitsieve runs ${expression.prettyName} only directly under a test against a literal")
      case _: Predicate | _: StringRegexExpression => truthValue(predicate(expression))
      case _ => numbers.arithmetic(expression).orElse(dates.function(expression)).getOrElse(unknown(expression))
    }
  }

  def unknown(expression: Expression): Nothing = expression match {
    case _: UserDefinedExpression => refuse("it calls a user's function")
    case _ => refuse(s"bitsieve has no equivalent of ${expression.prettyName}")
  }

  /** Of a vector whose values we cannot read, we can still read the nulls. */
  def isNull(expression: Expression): Expr =
    state.inputOf(expression) match {
      case Some(input) if Values.typeOf(input.dataType).isEmpty && state.file.isEmpty =>
        Expr.column(state.indexOf(input), Type.I8).isNull
      case _ => storedBits(expression).getOrElse(apply(expression)).isNull
    }

  /** A boolean value as a condition. */
  def isTrue(expression: Expression): Expr =
    storedBits(expression).getOrElse(apply(expression).equalTo(apply(Literal.TrueLiteral)))

  /** bitsieve's lengths have 64 bits and Spark's 32, so they can be compared but not computed with. */
  def isLength(expression: Expression): Boolean = expression.isInstanceOf[Length] || expression.isInstanceOf[OctetLength]

  /** A length, or an integer that is compared with one. */
  def asLong(expression: Expression): Expr = expression match {
    case e: Length if e.child.dataType != BinaryType => characters(e.child)
    case _ if isLength(expression) => apply(expression.children.head).byteLength
    case Literal(number: Int, IntegerType) => Expr.literal(number.toLong)
    case _ => numbers.widen(apply(expression), Type.I32, Type.I64)
  }

  /** A `CHAR(width)` without its trailing spaces. Spark decides the rows that are too long for it. */
  def withoutPadding(bare: Expression, width: Int): Expr = {
    state.doubts += characters(bare).greaterThan(Expr.literal(width.toLong))
    apply(bare).trimRight
  }

  /** Leaves to Spark the rows in which the first `characters` of `text` may not be in `encoding`. */
  def require(text: Expression, encoding: Encoding, characters: Long = Whole): Unit = text match {
    case Literal(null, _) =>
    case Literal(value: UTF8String, _) => refuseIf(!encoding.holds(value), s"a literal is not $encoding")
    case e: If => Seq(e.trueValue, e.falseValue).foreach(require(_, encoding, characters))
    case e: CaseWhen => (e.branches.map(_._2) ++ e.elseValue).foreach(require(_, encoding, characters))
    case e: Coalesce => e.children.foreach(require(_, encoding, characters))
    // `substring` has required as much already.
    case _: Substring if encoding == Encoding.Utf8 =>
    case e: Substring => require(e.str, encoding, Whole)
    case e: String2TrimExpression => require(e.children.head, encoding, Whole)
    case Padded(bare, _) => require(bare, encoding, Whole)
    case _ =>
      val input = state.inputOf(text).getOrElse(unknown(text))
      def part = if (characters >= Whole) column(text) else column(text).substring(1, characters)
      state.require((input, encoding, math.min(characters, Whole)), encoding.holds(part))
  }

  private def column(expression: Expression): Expr = {
    val dataType = expression.dataType
    val kind = Values.typeOf(dataType).getOrElse(refuse(Values.whyUnreadable(dataType)))
    val input = state.inputOf(expression).getOrElse(refuse("it reads a field of a computed value"))
    state.file.map(_(input)) match {
      case None => Expr.column(state.indexOf(input), kind, Values.unitOf(dataType))
      case Some(None) => Expr.literal(Column.constantNull())
      case Some(Some(stored)) => converted(state.indexOf(input), stored, dataType)
    }
  }

  /** A file's column, as Spark's reader would give it. */
  private def converted(index: Int, stored: Stored, dataType: DataType): Expr =
    if (stored.inMilliseconds) {
      // The file's statistics have shown that this cannot overflow.
      Expr.column(index, stored.kind, ValueUnit.timestamp(MILLISECONDS)).cast(Type.I64, Values.unitOf(dataType), NULL_ON_ERROR)
    } else {
      val column = Expr.column(index, stored.kind, Values.unitOf(stored.dataType))
      if (stored.kind == Type.BOOL) truthValue(column)
      else if (stored.dataType == dataType) column
      else {
        numbers
          .cast(column, stored.dataType, dataType)
          .getOrElse(refuse(s"bitsieve tests no ${stored.dataType.simpleString} as a ${dataType.simpleString}"))
      }
    }

  /** A file's column of booleans, which is a condition as it stands. */
  private def storedBits(expression: Expression): Option[Expr] =
    for (file <- state.file; input <- state.inputOf(expression) if file(input).exists(_.kind == Type.BOOL))
      yield Expr.column(state.indexOf(input), Type.BOOL)

  private def truthValue(condition: Expr): Expr = {
    val falseOrNull = Expr.ifElse(Expr.not(condition), apply(Literal.FalseLiteral), apply(Literal(null, BooleanType)))
    Expr.ifElse(condition, apply(Literal.TrueLiteral), falseOrNull)
  }

  private def cast(e: Cast): Expr = {
    val from = e.child.dataType
    val exact =
      if (from == e.dataType) Some(apply(e.child))
      else if (isLength(e.child)) numbers.cast(asLong(e.child), LongType, e.dataType)
      else numbers.cast(apply(e.child), from, e.dataType).orElse(dates.cast(e))
    exact.getOrElse(refuse(s"bitsieve has no cast from ${from.simpleString} to ${e.dataType.simpleString}"))
  }

  private def characters(text: Expression): Expr = CaseMapping.of(text) match {
    // Spark itself writes such a length for ILIKE 'a%b'.
    case Some(mapping) =>
      val unconverted = text.children.head
      state.doubts += state.containsAny(apply(unconverted), mapping.lengthening.map(Character.toString), Nil)
      characters(unconverted)
    case None =>
      val length = apply(text).length
      // Spark steps over invalid UTF-8 by its lead bytes, and bitsieve a byte at a time.
      require(text, Encoding.Utf8)
      length
  }

  private def substring(e: Substring): Expr = (e.pos, e.len) match {
    case (Literal(position: Int, IntegerType), Literal(length: Int, IntegerType)) if position >= 0 =>
      val start = math.max(position, 1).toLong
      val count = math.max(length, 0).toLong
      val end = start - 1 + count
      if (e.dataType == BinaryType) {
        refuseIf(end > Int.MaxValue, "Spark overflows at the end of such a binary substring")
        apply(e.str).byteSubstring(start, count)
      } else {
        val text = e.str match {
          case Padded(bare, width) => padded(bare, width, math.min(end, width.toLong).toInt)
          case other => apply(other)
        }
        require(e.str, Encoding.Utf8, end)
        text.substring(start, count)
      }
    case _ => refuse("a substring's position must be a literal that counts from the start, and its length a literal")
  }

  private def trim(e: String2TrimExpression): Expr = {
    refuseIf(e.children.size > 1, "bitsieve trims only spaces")
    val text = apply(e.children.head)
    e match {
      case _: StringTrim => text.trim
      case _: StringTrimLeft => text.trimLeft
      case _: StringTrimRight => text.trimRight
      case _ => unknown(e)
    }
  }

  /**
   * Spark pads as it writes, so padding again seldom changes a row, and Spark decides those that it
   * may. Only the first `read` characters matter.
   */
  private def padded(bare: Expression, width: Int, read: Int): Expr = {
    state.doubts += Expr.not(characters(bare).between(Expr.literal(read.toLong), Expr.literal(width.toLong)))
    apply(bare)
  }
}
