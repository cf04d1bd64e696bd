package dev.bitsieve.spark

import java.time.{Instant, ZoneId}
import java.util.concurrent.TimeUnit.{MICROSECONDS, SECONDS}

import dev.bitsieve.{Column, Expr, Type, Unit => ValueUnit}
import dev.bitsieve.Expr.Arithmetic.{NULL_ON_ERROR, WRAP}
import dev.bitsieve.spark.Refusal.refuseIf
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._

/**
 * Translates date parts, and the casts between dates and timestamps. bitsieve knows no time zones,
 * so an instant becomes a local time by adding the zone's offset, which must never change.
 */
private[spark] final class Dates(numbers: Numbers, operand: Expression => Expr) {

  def function(expression: Expression): Option[Expr] = Some(expression).collect {
    case e: Year => operand(e.child).year
    case e: Quarter => operand(e.child).month.add(Expr.literal(2), WRAP).divide(Expr.literal(3), NULL_ON_ERROR)
    case e: Month => operand(e.child).month
    case e: DayOfMonth => operand(e.child).day
    // bitsieve's Monday is 1. Spark's is 2 in `dayofweek` and 0 in `weekday`.
    case e: DayOfWeek => operand(e.child).dayOfWeek.remainder(Expr.literal(7), NULL_ON_ERROR).add(Expr.literal(1), WRAP)
    case e: WeekDay => operand(e.child).dayOfWeek.subtract(Expr.literal(1), WRAP)
    case e: Hour if isTimestamp(e.child.dataType) => localTime(e.child, e.zoneId).hour
    case e: Minute if isTimestamp(e.child.dataType) => localTime(e.child, e.zoneId).minute
  }

  def cast(e: Cast): Option[Expr] = Some((e.child.dataType, e.dataType)).collect {
    case (from, DateType) if isTimestamp(from) => localTime(e.child, e.zoneId).cast(Type.I32, Values.unitOf(DateType))
    case (from, to) if isTimestamp(to) && (from == DateType || isTimestamp(from)) =>
      val local = if (from == DateType) midnight(e.child) else localTime(e.child, e.zoneId)
      if (to == TimestampType) shift(local, -offsetSeconds(e.zoneId)) else local
  }

  private def isTimestamp(dataType: DataType): Boolean = dataType == TimestampType || dataType == TimestampNTZType

  private def midnight(date: Expression): Expr = {
    val days = operand(date)
    numbers.checked(days.cast(Type.I64, Values.unitOf(TimestampNTZType), NULL_ON_ERROR), days)
  }

  private def localTime(timestamp: Expression, zone: => ZoneId): Expr =
    if (timestamp.dataType == TimestampType) shift(operand(timestamp), offsetSeconds(zone)) else operand(timestamp)

  private def offsetSeconds(zone: ZoneId): Int = {
    refuseIf(!zone.getRules.isFixedOffset, s"the offset of the time zone $zone has changed over time")
    zone.getRules.getOffset(Instant.EPOCH).getTotalSeconds
  }

  private def shift(timestamp: Expr, seconds: Int): Expr =
    if (seconds == 0) timestamp
    else {
      val duration = Column.constant(Type.I64, SECONDS.toMicros(seconds.toLong)).withUnit(ValueUnit.duration(MICROSECONDS))
      numbers.checked(timestamp.add(Expr.literal(duration), NULL_ON_ERROR), timestamp)
    }
}
