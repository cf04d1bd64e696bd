package dev.bitsieve.spark

import java.util.regex.{Pattern, PatternSyntaxException}

import dev.bitsieve.{Expr, TextPattern}
import dev.bitsieve.TextPattern.{Kind, Option => Flag}
import dev.bitsieve.spark.Refusal.{refuse, refuseIf}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.StringUtils
import org.apache.spark.sql.types.{IntegerType, StringType}
import org.apache.spark.unsafe.types.UTF8String

/**
 * Translates the tests of text that become patterns. `lower` and `upper` of the subject become a
 * case rule of the pattern, so no string is converted.
 */
private[spark] final class TextTests(state: TranslationState, operands: Operands) {
  import TextTests._

  def search(expression: Expression): Expr = expression match {
    case e: Contains => matches(Kind.CONTAINS, e.left, Seq(literal(e.right)))
    case e: StartsWith => matches(Kind.PREFIX, e.left, Seq(literal(e.right)))
    case e: EndsWith => matches(Kind.SUFFIX, e.left, Seq(literal(e.right)))
    case e: Like => likeAny(e.left, Seq(literal(e.right)), e.escapeChar)
    case e: LikeAny => likeAny(e.child, e.patterns, '\\')
    case e: NotLikeAll => Expr.not(likeAny(e.child, e.patterns, '\\'))
    case e: LikeAll => likeAll(e.child, e.patterns)
    case e: NotLikeAny => Expr.not(likeAll(e.child, e.patterns))
    case e: RLike => regex(e.left, literal(e.right))
    case _ => operands.unknown(expression)
  }

  /** The comparisons that are searches: of a converted string, and of a needle's position. */
  def comparison(e: BinaryComparison): Option[Expr] =
    Seq(e.left -> e.right, e.right -> e.left).collectFirst {
      case (converted @ (_: Lower | _: Upper), other: Literal) if e.isInstanceOf[EqualTo] =>
        equalsAny(converted, Seq(literal(other)))
      case (found @ Position(subject, needle), Literal(bound: Int, IntegerType)) =>
        def holdsAt(position: Int) = {
          val sides = if (found eq e.left) Seq(position, bound) else Seq(bound, position)
          e.withNewChildren(sides.map(Literal(_))).eval() == true
        }
        refuseIf(bound > 2 || e.isInstanceOf[EqualNullSafe], OnlyPresence)
        refuseIf(holdsAt(2) != holdsAt(3), OnlyPresence)
        position(subject, literal(needle), ifAbsent = holdsAt(0), ifFirst = holdsAt(1), ifLater = holdsAt(2))
    }

  def equalsAny(subject: Expression, texts: Seq[UTF8String]): Expr = matches(Kind.EXACT, subject, texts)

  private def position(subject: Expression, needle: UTF8String, ifAbsent: Boolean, ifFirst: Boolean, ifLater: Boolean) = {
    refuseIf(needle.numBytes == 0 || !Encoding.Utf8.holds(needle), "the needle is empty or not valid UTF-8")
    refuseIf(ifAbsent == ifFirst && ifFirst == ifLater, OnlyPresence)
    def startsWith = matches(Kind.PREFIX, subject, Seq(needle))
    def contains = {
      // Spark steps by lead bytes, so an invalid one can make it skip a match.
      operands.require(unconverted(subject), Encoding.Utf8)
      matches(Kind.CONTAINS, subject, Seq(needle))
    }
    val differsFromAbsent =
      if (ifFirst == ifLater) contains
      else if (ifLater == ifAbsent) startsWith
      else Expr.and(contains, Expr.not(startsWith))
    if (ifAbsent) Expr.not(differsFromAbsent) else differsFromAbsent
  }

  /**
   * Spark decodes a row before it runs `LIKE`, and bad bytes become U+FFFD. That changes no match of
   * other literals or of `%`, so only `_` needs valid rows.
   */
  private def likeAny(subject: Expression, patterns: Seq[UTF8String], escape: Char): Expr = {
    refuseIf(patterns.isEmpty, "the list of patterns is empty")
    refuseIf(escape == 0 || escape.isSurrogate, "bitsieve cannot use this escape character")
    val texts = decoded(patterns)
    refuseIf(texts.exists(_.exists(_.isSurrogate)) && !likeKnowsEmoji, "this Spark misreads characters past U+FFFF in LIKE")
    val test = matches(Kind.LIKE, subject, patterns, escape)
    if (texts.exists(countsCharacters(_, escape))) operands.require(unconverted(subject), Encoding.Utf8)
    test
  }

  private def likeAll(subject: Expression, patterns: Seq[UTF8String]): Expr = {
    refuseIf(patterns.isEmpty, "the list of patterns is empty")
    Expr.and(patterns.map(pattern => likeAny(subject, Seq(pattern), '\\')): _*)
  }

  private def regex(subject: Expression, expression: UTF8String): Expr = {
    val source = decoded(Seq(expression)).head
    try Pattern.compile(source)
    catch { case failure: PatternSyntaxException => refuse(s"the expression is malformed: ${failure.getDescription}") }
    val text = operand(subject)
    if (DependsOnJdk.matcher(source).find()) operands.require(unconverted(subject), Encoding.Ascii)
    state.isCostly = true
    val flags = CaseMapping.of(subject).fold("") { mapping =>
      refuseIf(!ignoringCaseEquals(mapping, source), s"under ${subject.prettyName}, an expression must be plain and in that case")
      // bitsieve counts bad bytes as Java's decoder does, which is not always how a conversion does.
      operands.require(unconverted(subject), Encoding.Utf8)
      state.doubts += state.containsAny(text, mapping.disputedUnderRegex.map(Character.toString), Nil)
      "(?i)"
    }
    text.matches(state.own(TextPattern.regex(flags + source)))
  }

  private def matches(kind: Kind, subject: Expression, texts: Seq[UTF8String], escape: Char = 0): Expr = {
    val text = operand(subject)
    val mapping = CaseMapping.of(subject)
    state.isCostly ||= kind == Kind.CONTAINS || kind == Kind.LIKE || mapping.isDefined
    val flags = mapping.map(caseRule(_, text, kind, decoded(texts), escape)).toList ++
      Seq(Flag.STRICT_ESCAPE).filter(_ => kind == Kind.LIKE)
    text.matches(state.own(texts match {
      case Seq(one) if one != null => TextPattern.compile(kind, one.getBytes, escape.toInt, flags: _*)
      case _ => TextPattern.compileAny(kind, Values.column(texts, StringType), escape.toInt, flags: _*)
    }))
  }

  /** Picks the rule that stands for `mapping`, and puts in doubt the rows where the two may differ. */
  private def caseRule(mapping: CaseMapping, text: Expr, kind: Kind, patterns: Seq[String], escape: Char): Flag = {
    val characters = patterns.flatMap(_.codePoints.toArray).toSet
    refuseIf(characters.exists(mapping.changes), s"the text has a letter that ${mapping.name} changes")
    val rule = mapping.ruleFor(characters)
    val disputed = characters.map(character => character -> mapping.disputed(character, rule)).toMap
    val counts = kind == Kind.LIKE && patterns.exists(countsCharacters(_, escape))
    val suspects = disputed.values.flatten.toSet ++ (if (counts) mapping.irregular else Nil)
    if (suspects.nonEmpty) {
      // Neither side can match a row that lacks the longest undisputed part of every pattern.
      def breaksRun(c: Int) = disputed(c).nonEmpty || (kind == Kind.LIKE && (c == '%' || c == '_' || c == escape))
      val mayMatch = state.containsAny(text, patterns.map(longestRun(_, breaksRun)), Seq(rule))
      state.doubts += Expr.and(state.containsAny(text, suspects.toSeq.map(Character.toString), Nil), mayMatch)
    }
    rule
  }

  private def operand(subject: Expression): Expr = {
    val text = operands(unconverted(subject))
    refuseIf(subject.dataType != StringType, s"bitsieve searches no ${subject.dataType.simpleString}")
    text
  }
}

private object TextTests {
  private val OnlyPresence = "bitsieve can tell only whether the needle is absent, first, or further on"

  /** Outside ASCII, the edges of words and the named classes change from one JDK to the next. */
  private val DependsOnJdk = Pattern.compile("""\\[bBpP]""")

  /** The escapes and groups whose meaning does not depend on case. */
  private val CaselessSyntax = Pattern.compile("""\\[dsw\p{Punct}]|\(\?:""")

  /** Older releases of Spark split a character beyond U+FFFF in a pattern, which then fails. */
  private lazy val likeKnowsEmoji: Boolean = {
    val emoji = Character.toString(0x1f600)
    emoji.matches(StringUtils.escapeLikeRegex(emoji, '\\'))
  }

  /** Matches `instr`, and `locate` or `position` from the start. Gives the subject and the needle. */
  private object Position {
    def unapply(expression: Expression): Option[(Expression, Expression)] = Some(expression).collect {
      case e: StringInstr => e.str -> e.substr
      case e: StringLocate if e.start == Literal(1) => e.str -> e.substr
    }
  }

  private def unconverted(subject: Expression): Expression = subject match {
    case _: Lower | _: Upper => subject.children.head
    case _ => subject
  }

  private def literal(expression: Expression): UTF8String = expression match {
    case Literal(text: UTF8String, StringType) => text
    case _ => refuse("the pattern is not a plain string literal")
  }

  /** The patterns that are not null, as Java reads them. */
  private def decoded(patterns: Seq[UTF8String]): Seq[String] = {
    val texts = patterns.filter(_ != null).map(_.toString)
    refuseIf(texts.exists(_.contains('\ufffd')), "the pattern holds U+FFFD, which Spark also reads invalid bytes as")
    texts
  }

  /** Whether a `LIKE` pattern has a `_` that is not escaped. */
  private def countsCharacters(pattern: String, escape: Char): Boolean =
    pattern.replaceAll("(?s)" + Pattern.quote(escape.toString) + ".", "").contains('_')

  /** Whether ignoring ASCII case equals converting the subject: no class, flag or letter of the other case. */
  private def ignoringCaseEquals(mapping: CaseMapping, expression: String): Boolean = {
    val rest = CaselessSyntax.matcher(expression).replaceAll(" ")
    !rest.contains("(?") && rest.forall(c => c < 0x80 && c != '\\' && c != '[' && !mapping.changes(c.toInt))
  }

  private def longestRun(pattern: String, breaksRun: Int => Boolean): String = {
    val characters = pattern.codePoints.toArray
    val breaks = -1 +: characters.indices.filter(at => breaksRun(characters(at))) :+ characters.length
    val (before, end) = breaks.zip(breaks.tail).maxBy { case (from, to) => to - from }
    new String(characters, before + 1, end - before - 1)
  }
}
