package dev.bitsieve.spark

import scala.collection.mutable
import scala.util.control.NoStackTrace

import dev.bitsieve.{Column, Expr, Filter, TextPattern}
import dev.bitsieve.TextPattern.{Kind, Option => Flag}
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, GetStructField}
import org.apache.spark.sql.types.DataType

/** A column of the scan, or the field that `path` leads to within it. */
private[spark] final case class Input(ordinal: Int, path: List[Int], dataType: DataType)

/** The first `bytes` of an input's rows must be in `encoding`, for bitsieve's answer to be Spark's. */
private[spark] final case class Requirement(input: Int, encoding: Encoding, bytes: Int)

/**
 * What planning knows of a condition that bitsieve can run.
 *
 * @param searchesText
 *   whether it reads through whole strings, which is where Spark is slow
 * @param answersEveryRow
 *   whether no row goes back to Spark. Such a condition cannot fail
 */
private[spark] final case class Needs(
    inputs: Seq[Input],
    searchesText: Boolean,
    onlyTestsNulls: Boolean,
    answersEveryRow: Boolean)

/**
 * A condition compiled for bitsieve. A row is in doubt if it breaks one of the `requirements` or
 * passes `doubt`, and there Spark may fail or give another answer. Elsewhere `answer` is Spark's.
 */
private[spark] final case class Translation(
    answer: Filter,
    doubt: Option[Filter],
    requirements: Seq[Requirement],
    needs: Needs)
    extends AutoCloseable {

  override def close(): Unit = (answer :: doubt.toList).foreach(_.close())
}

/** bitsieve has no exact equivalent. The message tells a user why. */
private[spark] final class Refusal(reason: String) extends RuntimeException(reason) with NoStackTrace

private[spark] object Refusal {
  def refuse(reason: String): Nothing = throw new Refusal(reason)

  def refuseIf(condition: Boolean, reason: => String): Unit = if (condition) refuse(reason)
}

/** What gathers while one condition is translated. Closing it frees the patterns and sets. */
private[spark] final class TranslationState(columns: Seq[Attribute]) extends AutoCloseable {
  private val ordinals = columns.map(_.exprId).zipWithIndex.toMap
  private val indices = mutable.LinkedHashMap.empty[Input, Int]
  private val parts = mutable.ArrayBuffer.empty[AutoCloseable]

  val doubts = mutable.ArrayBuffer.empty[Expr]
  val requirements = mutable.LinkedHashSet.empty[Requirement]
  var searchesText = false

  def inputs: Seq[Input] = indices.keys.toList

  /** The index among `inputs` of a column or a field, or None for any other expression. */
  def indexOf(expression: Expression): Option[Int] = inputOf(expression).map(indices.getOrElseUpdate(_, indices.size))

  private def inputOf(expression: Expression): Option[Input] = expression match {
    case column: Attribute => Some(Input(ordinals(column.exprId), Nil, column.dataType))
    case field: GetStructField =>
      inputOf(field.child).map(struct => Input(struct.ordinal, struct.path :+ field.ordinal, field.dataType))
    case _ => None
  }

  def own[T <: AutoCloseable](part: T): T = {
    parts += part
    part
  }

  def containsAny(text: Expr, needles: Seq[String], flags: Seq[Flag]): Expr =
    text.matches(own(TextPattern.compileAny(Kind.CONTAINS, Column.copyOf(needles: _*), 0, flags: _*)))

  def disown(part: AutoCloseable): Unit = parts -= part

  override def close(): Unit = parts.foreach(_.close())
}
