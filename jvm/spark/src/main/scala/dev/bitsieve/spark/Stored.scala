package dev.bitsieve.spark

import dev.bitsieve.Type
import org.apache.spark.sql.types._

/**
 * How a Parquet file holds a column, for a filter that runs on its pages.
 *
 * @param kind
 *   the type in which the scan gives its values. It may be wider than Spark's, as for a `TINYINT`
 * @param dataType
 *   what they mean, which Spark may widen as it reads
 * @param inMilliseconds
 *   whether they are timestamps that Spark multiplies by 1,000
 */
private[spark] final case class Stored(kind: Type, dataType: DataType, inMilliseconds: Boolean = false)

private[spark] object Stored {

  /** As Spark itself writes a type that bitsieve can test. */
  def bySpark(dataType: DataType): Option[Stored] = dataType match {
    case BooleanType => Some(Stored(Type.BOOL, dataType))
    case ByteType | ShortType => Some(Stored(Type.I32, dataType))
    case _ => Values.typeOf(dataType).map(Stored(_, dataType))
  }
}
