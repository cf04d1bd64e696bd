package dev.bitsieve.spark.scan

import dev.bitsieve.spark.{Input, Stored}
import org.apache.spark.sql.types._

/**
 * How Spark's vectors hold a type.
 *
 * @param code
 *   as the native crate's `Form` has it
 * @param width
 *   the bytes of a value, or 0 if they vary
 */
private[scan] sealed abstract class Form(val code: Long, val width: Int) {
  def hasSpans: Boolean = width == 0
}

private[scan] object Form {
  case object Byte extends Form(0, 1)
  case object Short extends Form(1, 2)
  case object Int extends Form(2, 4)
  case object Long extends Form(3, 8)
  case object Float extends Form(4, 4)
  case object Double extends Form(5, 8)
  case object Bytes extends Form(6, 0)
  case object WideDecimal extends Form(7, 0)

  def of(dataType: DataType): Option[Form] = Some(dataType).collect {
    case BooleanType | ByteType => Byte
    case ShortType => Short
    case IntegerType | DateType | _: YearMonthIntervalType => Int
    case LongType | TimestampType | TimestampNTZType | _: DayTimeIntervalType => Long
    case decimal: DecimalType if decimal.precision <= Decimal.MAX_INT_DIGITS => Int
    case decimal: DecimalType if decimal.precision <= Decimal.MAX_LONG_DIGITS => Long
    case _: DecimalType => WideDecimal
    case FloatType => Float
    case DoubleType => Double
    case _: StringType | BinaryType => Bytes
  }
}

/** Where one file has the values of a column that Spark asks for. */
private[scan] sealed trait Layout {

  /** In the file's order. */
  def leaves: Seq[Layout.Leaf]
}

private[scan] object Layout {

  /**
   * @param index
   *   among the file's leaves
   * @param factor
   *   what its values are multiplied by, to a decimal's scale or to microseconds
   */
  final case class Leaf(index: Int, stored: Stored, form: Form, factor: Long) extends Layout {
    override def leaves: Seq[Leaf] = Seq(this)
  }

  /** An array's element, or a map's key and value. */
  final case class Repeated(parts: Seq[Layout]) extends Layout {
    override def leaves: Seq[Leaf] = parts.flatMap(_.leaves)
  }

  /**
   * @param present
   *   in the file's order, each with its ordinal in Spark's schema
   * @param missing
   *   the ordinals of the fields that the file lacks
   */
  final case class Struct(present: Seq[(Int, Layout)], missing: Seq[Int]) extends Layout {
    override def leaves: Seq[Leaf] = present.flatMap(_._2.leaves)

    def only(wanted: Int => Boolean): Struct = Struct(present.filter(field => wanted(field._1)), missing.filter(wanted))

    /** None if the file lacks it. */
    def leafOf(input: Input): Option[Leaf] = find(input.ordinal :: input.path)

    private def find(path: List[Int]): Option[Leaf] = present.find(_._1 == path.head).flatMap {
      case (_, struct: Struct) => struct.find(path.tail)
      case (_, other) => Some(other.asInstanceOf[Leaf])
    }

    /** All that a filter's translation depends on. */
    def signature: Map[Int, Any] = present.map {
      case (ordinal, struct: Struct) => ordinal -> struct.signature
      case (ordinal, other) => ordinal -> other.leaves.map(_.stored)
    }.toMap
  }
}
