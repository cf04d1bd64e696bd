package dev.bitsieve.spark

import java.math.BigInteger
import java.util.concurrent.TimeUnit.MICROSECONDS

import dev.bitsieve.{Column, Memory, Type, Unit => ValueUnit}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

/** Spark's types and values as bitsieve's. */
private[spark] object Values {

  /** The type in which Spark's vectors hold `dataType`, if comparing that gives Spark's order. */
  def typeOf(dataType: DataType): Option[Type] = dataType match {
    case BooleanType | ByteType => Some(Type.I8)
    case ShortType => Some(Type.I16)
    case IntegerType | DateType | _: YearMonthIntervalType => Some(Type.I32)
    case LongType | TimestampType | TimestampNTZType | _: DayTimeIntervalType => Some(Type.I64)
    case decimal: DecimalType if decimal.precision <= Decimal.MAX_INT_DIGITS => Some(Type.I32)
    case decimal: DecimalType if decimal.precision <= Decimal.MAX_LONG_DIGITS => Some(Type.I64)
    case FloatType => Some(Type.F32)
    case DoubleType => Some(Type.F64)
    // A string type of another collation does not equal this one.
    case StringType | BinaryType => Some(Type.BYTES)
    case _ => None
  }

  /** As `typeOf`, for a value that bitsieve computes, which may be a wide decimal. */
  def computedType(dataType: DataType): Option[Type] =
    typeOf(dataType).orElse(Some(Type.I128).filter(_ => dataType.isInstanceOf[DecimalType]))

  def whyUnreadable(dataType: DataType): String = dataType match {
    case _: DecimalType => s"Spark keeps a decimal of over ${Decimal.MAX_LONG_DIGITS} digits as bytes"
    case _: StringType => s"bitsieve compares strings by their bytes, which ${dataType.simpleString} does not"
    case _ => s"bitsieve reads no ${dataType.typeName} values"
  }

  /** Only date parts need units. Spark casts before it compares, so one serves both timestamps. */
  def unitOf(dataType: DataType): ValueUnit = dataType match {
    case DateType => ValueUnit.DATE
    case TimestampType | TimestampNTZType => ValueUnit.timestamp(MICROSECONDS)
    case _ => ValueUnit.RAW
  }

  /** A constant from one of Catalyst's values, of a type that `computedType` knows. */
  def constant(value: Any, dataType: DataType): Column = value match {
    case null => Column.constantNull()
    case number: Float => Column.constantF32(number)
    case number: Double => Column.constantF64(number)
    case _: UTF8String | _: Array[Byte] => Column.constantBytes(bytes(value))
    case _ => Column.constant(computedType(dataType).get, integer(value, dataType)).withUnit(unitOf(dataType))
  }

  /** A column of Catalyst's values, nulls included. */
  def column(values: Seq[Any], dataType: DataType): Column = {
    val rows = values.toArray
    def orZero[T](zero: T)(convert: Any => T): Int => T =
      row => if (rows(row) == null) zero else convert(rows(row))
    val column = typeOf(dataType).get match {
      case Type.BYTES => strings(rows.length, orZero(Array.emptyByteArray)(bytes)).column
      case Type.F32 => floats(rows.length, orZero(0f)(_.asInstanceOf[Float]))
      case Type.F64 => doubles(rows.length, orZero(0d)(_.asInstanceOf[Double]))
      case kind => integers(kind, rows.length, orZero(0L)(integer(_, dataType).longValueExact)).withUnit(unitOf(dataType))
    }
    column.withNullBytes(Memory.of(rows.map(_ == null)))
  }

  /** Copies integers, each cut to the width of `kind`. */
  def integers(kind: Type, rows: Int, value: Int => Long): Column = {
    val memory = kind match {
      case Type.I8 => Memory.of(Array.tabulate(rows)(value(_).toByte))
      case Type.I16 => Memory.of(Array.tabulate(rows)(value(_).toShort))
      case Type.I32 => Memory.of(filled(new Array[Int](rows), value))
      case _ => Memory.of(filled(new Array[Long](rows), value))
    }
    Column.of(kind, memory, rows)
  }

  def floats(rows: Int, value: Int => Float): Column =
    Column.of(Type.F32, Memory.of(Array.tabulate(rows)(value)), rows)

  def doubles(rows: Int, value: Int => Double): Column = {
    val array = new Array[Double](rows)
    java.util.Arrays.setAll(array, (row: Int) => value(row))
    Column.of(array)
  }

  def strings(rows: Int, value: Int => Array[Byte]): Readable = {
    val builder = new StringsBuilder
    builder.start(rows)
    for (row <- 0 until rows) builder.append(UTF8String.fromBytes(value(row)))
    builder.result()
  }

  // `Array.tabulate` boxes, which shows on a dictionary of a hundred thousand entries.
  private def filled(array: Array[Int], value: Int => Long): Array[Int] = {
    java.util.Arrays.setAll(array, (row: Int) => value(row).toInt)
    array
  }

  private def filled(array: Array[Long], value: Int => Long): Array[Long] = {
    java.util.Arrays.setAll(array, (row: Int) => value(row))
    array
  }

  private def bytes(value: Any): Array[Byte] = value match {
    case text: UTF8String => text.getBytes
    case _ => value.asInstanceOf[Array[Byte]]
  }

  private def integer(value: Any, dataType: DataType): BigInteger = (value, dataType) match {
    case (truth: Boolean, _) => if (truth) BigInteger.ONE else BigInteger.ZERO
    case (decimal: Decimal, declared: DecimalType) =>
      decimal.toJavaBigDecimal.movePointRight(declared.scale).toBigIntegerExact
    case _ => BigInteger.valueOf(value.asInstanceOf[Number].longValue)
  }
}
