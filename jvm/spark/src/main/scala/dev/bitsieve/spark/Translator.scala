package dev.bitsieve.spark

import scala.collection.mutable
import scala.util.control.NoStackTrace

import dev.bitsieve.{BitsieveException, Column, Expr, Filter, FloatOrder, TextPattern, Type, ValueSet}
import dev.bitsieve.TextPattern.{Kind, Option => Flag}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.StringUtils
import org.apache.spark.sql.types.{BooleanType, DoubleType, FloatType, IntegerType, StringType}
import org.apache.spark.unsafe.types.UTF8String

/**
 * A condition compiled for bitsieve.
 *
 * @param requires
 *   what the columns at these ordinals must hold in a row, for its answer to be Spark's
 */
private[spark] final case class Translation(filter: Filter, requires: Seq[(Int, Encoding)])

private[spark] object Translator {

  /** None if bitsieve has no equivalent, or the condition passes one of its limits. */
  def translate(condition: Expression, input: Seq[Attribute]): Option[Translation] = {
    val translator = new Translator(input)
    try {
      val filter = Filter.compile(translator.predicate(condition), FloatOrder.SQL)
      Some(Translation(filter, translator.requires.toList))
    } catch {
      case NoEquivalent => None
      // Spark reports a malformed pattern in its own words.
      case failure: BitsieveException if Refusals(failure.status) => None
    } finally translator.parts.foreach(_.close())
  }

  def accepts(condition: Expression, input: Seq[Attribute]): Boolean =
    translate(condition, input).map(_.filter.close()).isDefined

  private object NoEquivalent extends RuntimeException with NoStackTrace

  private val Refusals = Set(BitsieveException.Status.PATTERN, BitsieveException.Status.LIMIT)

  /** The longest length that is tested as a run of `_`. */
  private val MaxLength = 256

  /** Older releases of Spark split a character beyond U+FFFF in a pattern, which then fails. */
  private lazy val likeKnowsEmoji: Boolean = {
    val emoji = Character.toString(0x1f600)
    emoji.matches(StringUtils.escapeLikeRegex(emoji, '\\'))
  }
}

/** Matches by class, not by constructor, since Spark's releases add fields to expressions. */
private final class Translator(input: Seq[Attribute]) {
  import Translator._

  private val ordinals = input.map(_.exprId).zipWithIndex.toMap
  val parts = mutable.ArrayBuffer.empty[AutoCloseable]
  val requires = mutable.LinkedHashSet.empty[(Int, Encoding)]

  def predicate(expression: Expression): Expr = expression match {
    case e: And => Expr.and(predicate(e.left), predicate(e.right))
    case e: Or => Expr.or(predicate(e.left), predicate(e.right))
    case e: Not => Expr.not(predicate(e.child))
    case e: IsNull => column(e.child).isNull
    case e: IsNotNull => Expr.not(column(e.child).isNull)
    case e: IsNaN => Expr.and(Expr.not(column(e.child).isNull), column(e.child).isNaN)
    case e: BinaryComparison => comparison(e)
    case e: In => membership(e.value, e.list.map(literal))
    case e: InSet if hasPlainMembers(e) => membership(e.child, e.hset.toSeq)
    case e: Contains => search(Kind.CONTAINS, e.left, text(e.right))
    case e: StartsWith => search(Kind.PREFIX, e.left, text(e.right))
    case e: EndsWith => search(Kind.SUFFIX, e.left, text(e.right))
    case e: Like => likeAny(e.left, Seq(text(e.right)), e.escapeChar)
    case e: LikeAny => likeAny(e.child, e.patterns, '\\')
    case e: NotLikeAll => Expr.not(likeAny(e.child, e.patterns, '\\'))
    case e: LikeAll => likeAll(e.child, e.patterns)
    case e: NotLikeAny => Expr.not(likeAll(e.child, e.patterns))
    case Literal(null, BooleanType) => Expr.literal(Column.constantNull())
    case Literal(truth: Boolean, BooleanType) => Expr.literal(Column.constantBool(truth))
    case e: Attribute if e.dataType == BooleanType => column(e).equalTo(operand(Literal.TrueLiteral))
    case _ => throw NoEquivalent
  }

  private def comparison(e: BinaryComparison): Expr = (e, e.left, e.right) match {
    // These three are what Spark makes of `ILIKE 'a'` and of `LIKE 'a%b'`.
    case (_: EqualTo, lower: Lower, right) => search(Kind.EXACT, lower, text(right))
    case (_: GreaterThanOrEqual, length @ (_: Length | _: OctetLength), right) => atLeast(length, right)
    case (_: LessThan, length @ (_: Length | _: OctetLength), right) => Expr.not(atLeast(length, right))
    case (_, left, right) if left.dataType != right.dataType => throw NoEquivalent
    case (_: EqualTo, left, right) => operand(left).equalTo(operand(right))
    case (_: EqualNullSafe, left, right) => operand(left).isNotDistinctFrom(operand(right))
    case (_: LessThan, left, right) => operand(left).lessThan(operand(right))
    case (_: LessThanOrEqual, left, right) => operand(left).lessOrEqual(operand(right))
    case (_: GreaterThan, left, right) => operand(left).greaterThan(operand(right))
    case (_: GreaterThanOrEqual, left, right) => operand(left).greaterOrEqual(operand(right))
    case _ => throw NoEquivalent
  }

  private def membership(value: Expression, members: Seq[Any]): Expr = {
    // `NULL IN ()` depends on a setting.
    refuseIf(members.isEmpty)
    column(value).in(own(ValueSet.compile(Values.column(members, value.dataType), FloatOrder.SQL)))
  }

  /** `InSet` boxes floats, and its evaluators disagree on -0.0, and on a NaN beside a NULL. */
  private def hasPlainMembers(e: InSet): Boolean =
    (e.child.dataType != FloatType && e.child.dataType != DoubleType) ||
      e.hset.forall(member => member != null && member.asInstanceOf[Number].doubleValue != 0)

  private def search(kind: Kind, subject: Expression, needle: UTF8String): Expr =
    matches(subject, Seq(needle))(TextPattern.compile(kind, needle.getBytes, 0, _: _*))

  /**
   * Spark decodes a row before it runs `LIKE`, and bad bytes become U+FFFD. That changes no match of
   * other literals or of `%`, so only `_` needs valid rows.
   */
  private def likeAny(subject: Expression, patterns: Seq[UTF8String], escape: Char): Expr = {
    val texts = patterns.filter(_ != null).map(_.toString)
    refuseIf(patterns.isEmpty || escape == 0 || escape.isSurrogate)
    refuseIf(texts.exists(_.exists(c => c == 0xfffd || (c.isSurrogate && !likeKnowsEmoji))))
    if (texts.exists(_.contains('_'))) require(subject, Encoding.Utf8)
    matches(subject, patterns) { caseRule =>
      val flags = caseRule :+ Flag.STRICT_ESCAPE
      patterns match {
        case Seq(one) if one != null => TextPattern.compile(Kind.LIKE, one.getBytes, escape, flags: _*)
        case _ => TextPattern.compileAny(Kind.LIKE, Values.column(patterns, StringType), escape, flags: _*)
      }
    }
  }

  private def likeAll(subject: Expression, patterns: Seq[UTF8String]): Expr = {
    refuseIf(patterns.isEmpty)
    Expr.and(patterns.map(pattern => likeAny(subject, Seq(pattern), '\\')): _*)
  }

  private def atLeast(length: Expression, bound: Expression): Expr = bound match {
    case Literal(count: Int, IntegerType) if count >= 0 && count <= MaxLength =>
      val subject = length.children.head
      val unit = if (length.isInstanceOf[OctetLength]) Seq(Flag.BINARY) else Nil
      if (unit.isEmpty) require(subject, Encoding.Utf8)
      matches(subject, Nil)(_ => TextPattern.like("_" * count + "%", unit: _*))
    case _ => throw NoEquivalent
  }

  /** Tests a string column, or its lower case, with the pattern compiled for that case rule. */
  private def matches(subject: Expression, texts: Seq[UTF8String])(
      compile: Seq[Flag] => TextPattern): Expr = {
    refuseIf(subject.dataType != StringType)
    subject match {
      case lower: Lower =>
        // Ignoring case would let a capital match, which in a lower-cased row it cannot.
        refuseIf(texts.exists(text => text != null && text.getBytes.exists(b => b >= 'A' && b <= 'Z')))
        require(lower, Encoding.Ascii)
        column(lower.child).matches(own(compile(Seq(Flag.CASE_ASCII))))
      case _ => column(subject).matches(own(compile(Nil)))
    }
  }

  private def require(subject: Expression, encoding: Encoding): Unit = subject match {
    case lower: Lower => requires += ordinal(lower.child) -> Encoding.Ascii
    case _ => requires += ordinal(subject) -> encoding
  }

  private def operand(expression: Expression): Expr = expression match {
    case e: Literal =>
      refuseIf(Values.typeOf(e.dataType).isEmpty)
      Expr.literal(Values.constant(e.value, e.dataType))
    case _ => column(expression)
  }

  private def column(expression: Expression): Expr = {
    val kind: Type = Values.typeOf(expression.dataType).getOrElse(throw NoEquivalent)
    Expr.column(ordinal(expression), kind)
  }

  private def ordinal(expression: Expression): Int = expression match {
    case attribute: Attribute => ordinals(attribute.exprId)
    case _ => throw NoEquivalent
  }

  private def literal(expression: Expression): Any = expression match {
    case e: Literal => e.value
    case _ => throw NoEquivalent
  }

  private def text(expression: Expression): UTF8String = expression match {
    case Literal(text: UTF8String, StringType) => text
    case _ => throw NoEquivalent
  }

  private def refuseIf(condition: Boolean): Unit = if (condition) throw NoEquivalent

  private def own[T <: AutoCloseable](part: T): T = {
    parts += part
    part
  }
}
