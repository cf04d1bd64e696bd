package dev.bitsieve.spark

import java.nio.ByteBuffer

import scala.collection.mutable
import scala.util.control.NoStackTrace

import dev.bitsieve.{Column, Expr, Filter, TextPattern}
import dev.bitsieve.TextPattern.{Kind, Option => Flag}
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, GetStructField}
import org.apache.spark.sql.types.DataType

/** A column of the scan, or the field that `path` leads to within it. */
private[spark] final case class Input(ordinal: Int, path: List[Int], dataType: DataType)

/**
 * What planning knows of a condition that bitsieve can run.
 *
 * @param isCostly
 *   whether it reads through whole strings or probes a Bloom filter, which is where Spark is slow
 * @param answersEveryRow
 *   whether no row goes back to Spark. Such a condition cannot fail
 */
private[spark] final case class Needs(
    inputs: Seq[Input],
    isCostly: Boolean,
    onlyTestsNulls: Boolean,
    answersEveryRow: Boolean)

/**
 * A condition compiled for bitsieve. On a row that passes `doubt`, Spark may fail or give another
 * answer. Elsewhere `answer` is Spark's.
 *
 * @param contexts
 *   memory that the filters use, and so must outlive
 */
private[spark] final case class Translation(answer: Filter, doubt: Option[Filter], needs: Needs, contexts: Seq[ByteBuffer])
    extends AutoCloseable {

  override def close(): Unit = (answer :: doubt.toList).foreach(_.close())
}

/**
 * Conditions compiled for one kind of Parquet file. A row passes if, for each of them, it is TRUE or in doubt.
 *
 * @param hasDoubts
 *   for each condition, whether any row can be in doubt
 */
private[spark] final case class PageFilter(filter: Filter, inputs: Seq[Input], hasDoubts: Seq[Boolean], contexts: Seq[ByteBuffer])
    extends AutoCloseable {

  override def close(): Unit = filter.close()
}

/** bitsieve has no exact equivalent. The message tells a user why. */
private[spark] final class Refusal(reason: String) extends RuntimeException(reason) with NoStackTrace

private[spark] object Refusal {
  def refuse(reason: String): Nothing = throw new Refusal(reason)

  def refuseIf(condition: Boolean, reason: => String): Unit = if (condition) refuse(reason)

  def caught[T](work: => T): Either[String, T] =
    try Right(work)
    catch { case refusal: Refusal => Left(refusal.getMessage) }
}

/**
 * What gathers while one filter is translated. Closing it frees the patterns and sets.
 *
 * @param file
 *   for a filter of Parquet pages, how the file holds each input, or None if it lacks it
 */
private[spark] final class TranslationState(columns: Seq[Attribute], val file: Option[Input => Option[Stored]])
    extends AutoCloseable {

  private val ordinals = columns.map(_.exprId).zipWithIndex.toMap
  private val indices = mutable.LinkedHashMap.empty[Input, Int]
  private val required = mutable.Set.empty[Any]
  private val parts = mutable.ArrayBuffer.empty[AutoCloseable]

  val doubts = mutable.ArrayBuffer.empty[Expr]
  val contexts = mutable.ArrayBuffer.empty[ByteBuffer]
  var isCostly = false

  def inputs: Seq[Input] = indices.keys.toList

  /** Its index among `inputs`, which it joins. */
  def indexOf(input: Input): Int = indices.getOrElseUpdate(input, indices.size)

  /** The rows in doubt of the condition that was translated last, if there can be any. */
  def takeDoubt(): Option[Expr] = {
    val doubt = Some(doubts.toList).filter(_.nonEmpty).map(Expr.or(_: _*))
    doubts.clear()
    required.clear()
    doubt
  }

  /** Puts in doubt the rows that fail `test`, unless a test for the same `purpose` does so already. */
  def require(purpose: Any, test: => Expr): Unit = if (required.add(purpose)) doubts += Expr.not(test)

  /** None for any expression but a column or a field. */
  def inputOf(expression: Expression): Option[Input] = expression match {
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
