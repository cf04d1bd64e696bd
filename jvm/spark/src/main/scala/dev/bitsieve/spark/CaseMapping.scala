package dev.bitsieve.spark

import java.nio.charset.StandardCharsets.UTF_8
import java.util.{BitSet, Locale}

import scala.collection.concurrent.TrieMap

import dev.bitsieve.{Column, Masks, TextPattern}
import dev.bitsieve.TextPattern.{Kind, Option => Flag}
import dev.bitsieve.spark.Refusal.refuseIf
import org.apache.spark.sql.catalyst.expressions.{Expression, Literal, Lower, Upper}
import org.apache.spark.sql.internal.SQLConf

/**
 * How Spark's `lower` or `upper` differs from bitsieve's case rules.
 *
 * Spark converts the row and then searches it. bitsieve compares each character of the row with one
 * of the pattern, ignoring case. The two agree on a row unless it holds a character that is disputed
 * for one of the pattern's: `upper` turns `ß` into `SS`, so `ß` is disputed for `S`, and for nothing
 * else. Spark's tables are the JDK's or ICU's, of whatever Unicode version they have, so both sides
 * are asked rather than tabulated here.
 *
 * @param contextual
 *   what a character can also become, depending on its neighbours
 */
private[spark] final class CaseMapping private (
    val name: String,
    inSpark: Expression => Expression,
    inJdk: String => String,
    unicodeRule: Flag,
    contextual: Map[Int, String]) {
  import CaseMapping._

  /** All that each character can become, for those that can change. */
  private val images: Map[Int, Set[String]] = {
    val withIcu = new SQLConf
    withIcu.setConfString("spark.sql.icu.caseMappings.enabled", "true")
    def converted(text: String) = SQLConf.withExistingConf(withIcu)(inSpark(Literal(text)).eval().toString)
    Blocks.flatMap { block =>
      val text = separated(block)
      val results = Seq(converted(text), inJdk(text))
      if (results.forall(_ == text)) Nil
      else {
        val parts = results.map(_.split(Separator.toString, -1))
        block.zipWithIndex
          .map { case (character, at) => character -> (parts.map(_(at)).toSet ++ contextual.get(character)) }
          .filter { case (character, image) => image != Set(Character.toString(character)) }
      }
    }.toMap
  }

  /** The characters that do not always become the same one character. */
  val irregular: Set[Int] = images.filter { case (_, image) => image.size > 1 || image.head.codePoints.count > 1 }.keySet

  /** Those of them that can become several characters. */
  val lengthening: Seq[Int] = irregular.filter(images(_).exists(_.codePoints.count > 1)).toList

  /** For each character, the others that can become it, or a text that holds it. */
  private val origins: Map[Int, Set[Int]] = {
    val pairs = for ((from, image) <- images.toSeq; text <- image; to <- text.codePoints.toArray) yield to -> from
    pairs.groupBy(_._1).map { case (to, group) => to -> group.map(_._2).toSet }.withDefaultValue(Set.empty)
  }

  private val nativeClasses = TrieMap.empty[Int, Set[Int]]

  def changes(character: Int): Boolean = images.contains(character)

  /** The cheapest rule that equates these characters with their other cases. */
  def ruleFor(characters: Set[Int]): Flag =
    if (characters.forall(c => c < 0x80 || origins(c).isEmpty)) Flag.CASE_ASCII else unicodeRule

  /** The characters of a row on which Spark and `rule` may disagree, where a pattern has `character`. */
  def disputed(character: Int, rule: Flag): Set[Int] = {
    val bySpark = origins(character) + character
    val byRule = if (rule == Flag.CASE_ASCII) asciiClass(character) else nativeClass(character)
    (bySpark | byRule) -- ((bySpark & byRule) -- irregular)
  }

  /** As `disputed`, for an ASCII expression that may count characters and match any letter. */
  def disputedUnderRegex: Seq[Int] =
    ((0 until 0x80).filterNot(changes).flatMap(disputed(_, Flag.CASE_ASCII)) ++ irregular).distinct

  private def asciiClass(character: Int): Set[Int] =
    if (character < 0x80) Set(Character.toLowerCase(character), Character.toUpperCase(character)) else Set(character)

  private def nativeClass(character: Int): Set[Int] =
    if (!mayHaveCase(character)) Set(character)
    else nativeClasses.getOrElseUpdate(character, askLibrary(character))

  private def askLibrary(character: Int): Set[Int] = {
    val matched = Masks.allocate(Candidates.length)
    val pattern = TextPattern.compile(Kind.EXACT, Character.toString(character).getBytes(UTF_8), 0, unicodeRule)
    try pattern.run(candidateColumn, matched)
    finally pattern.close()
    BitSet.valueOf(matched).stream.toArray.map(Candidates(_)).toSet
  }
}

private[spark] object CaseMapping {

  /** The mapping that `subject` applies, if it is a `lower` or an `upper`. */
  def of(subject: Expression): Option[CaseMapping] = Some(subject).collect {
    case _: Lower => unlessTailored(lower)
    case _: Upper => unlessTailored(upper)
  }

  // A capital sigma has another lower case at the end of a word.
  private lazy val lower = new CaseMapping("lower", Lower(_), _.toLowerCase(Locale.ROOT), Flag.CASE_LOWER, Map(0x3a3 -> "\u03c2"))
  private lazy val upper = new CaseMapping("upper", Upper(_), _.toUpperCase(Locale.ROOT), Flag.CASE_FOLD, Map.empty)

  /** Spark converts in the JVM's default locale, and these languages have rules of their own. */
  private val Tailored = Set("az", "el", "hy", "lt", "tr")

  private def unlessTailored(mapping: => CaseMapping): CaseMapping = {
    refuseIf(Tailored(Locale.getDefault.getLanguage), s"the JVM's locale ${Locale.getDefault} has its own rules of case")
    mapping
  }

  /** It has no case, and keeps a character from being another's context. */
  private val Separator = '\n'

  /** The first two planes, less the ideographs, Hangul, the surrogates and private use. */
  private def mayHaveCase(c: Int): Boolean =
    c != Separator && c < 0x20000 && !(c >= 0x3400 && c < 0xa000) && !(c >= 0xac00 && c < 0xf900)

  private val Candidates: Array[Int] = java.util.stream.IntStream.range(0, 0x20000).filter(mayHaveCase(_)).toArray

  /** Most blocks have no case at all, which one comparison shows. */
  private val Blocks: Seq[Array[Int]] = Candidates.grouped(256).toList

  private lazy val candidateColumn = Column.copyOf(Candidates.map(Character.toString(_)).toIndexedSeq: _*)

  private def separated(characters: Array[Int]): String = {
    val text = new java.lang.StringBuilder
    characters.foreach(text.appendCodePoint(_).append(Separator))
    text.toString
  }
}
