package dev.bitsieve.spark.scan

import java.util.Locale

import dev.bitsieve.Type
import dev.bitsieve.spark.Refusal.{refuse, refuseIf}
import dev.bitsieve.spark.Stored
import org.apache.parquet.schema.{GroupType, PrimitiveType, Type => Node}
import org.apache.parquet.schema.LogicalTypeAnnotation._
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName._
import org.apache.parquet.schema.Type.Repetition.REPEATED
import org.apache.spark.SPARK_VERSION
import org.apache.spark.sql.types._

/**
 * Matches Spark's schema with one file's. It follows those of Spark's rules that ordinary files need, and refuses
 * whatever else Spark would convert or fail on.
 */
private[scan] final class FileLayout(footer: Footer, isCaseSensitive: Boolean) {
  import FileLayout._

  def of(schema: StructType): Layout.Struct = struct(schema, footer.schema, 0)

  private def struct(wanted: StructType, group: GroupType, firstLeaf: Int): Layout.Struct = {
    val nodes = childrenOf(group)
    val firstLeaves = nodes.scanLeft(firstLeaf)(_ + countLeaves(_))
    val positions = nodes.indices.groupBy(position => folded(nodes(position).getName))
    val matches = wanted.zipWithIndex.map { case (field, ordinal) => ordinal -> positions.getOrElse(folded(field.name), Nil) }
    refuseIf(matches.exists(_._2.size > 1), "two of its columns have one name")
    val found = matches.collect { case (ordinal, Seq(position)) => ordinal -> position }.sortBy(_._2)
    refuseIf(found.map(_._2).distinct.size < found.size, "one of its columns is asked for twice")
    val missing = matches.collect { case (ordinal, Seq()) => ordinal }
    for (field <- missing.map(wanted(_))) {
      refuseIf(field.metadata.contains(DefaultValueKey), s"it lacks ${field.name}, which has a default value")
    }
    val present = found.map { case (ordinal, position) =>
      ordinal -> layout(wanted(ordinal).dataType, nodes(position), firstLeaves(position))
    }
    Layout.Struct(present, missing)
  }

  private def folded(name: String): String = if (isCaseSensitive) name else name.toLowerCase(Locale.ROOT)

  private def layout(wanted: DataType, node: Node, firstLeaf: Int): Layout = {
    def mismatch = refuse(s"it holds the ${wanted.simpleString} ${node.getName} in a way that bitsieve leaves to Spark")
    if (node.isRepetition(REPEATED)) mismatch
    else if (node.isPrimitive) leaf(wanted, node.asPrimitiveType, firstLeaf).getOrElse(mismatch)
    else {
      (wanted, node.getLogicalTypeAnnotation, repeatedParts(node.asGroupType)) match {
        case (fields: StructType, null, _) =>
          val matched = struct(fields, node.asGroupType, firstLeaf)
          refuseIf(matched.present.isEmpty, s"it has none of the fields of ${node.getName} that the query reads")
          matched
        case (array: ArrayType, _: ListLogicalTypeAnnotation, Seq(element)) =>
          Layout.Repeated(Seq(layout(array.elementType, element, firstLeaf)))
        case (map: MapType, _: MapLogicalTypeAnnotation, Seq(key, value)) =>
          Layout.Repeated(Seq(layout(map.keyType, key, firstLeaf), layout(map.valueType, value, firstLeaf + countLeaves(key))))
        case _ => mismatch
      }
    }
  }

  private def leaf(wanted: DataType, node: PrimitiveType, index: Int): Option[Layout.Leaf] =
    for {
      form <- Form.of(wanted)
      stored <- storedAs(node, wanted)
      factor <- if (stored.dataType == wanted) Some(if (stored.inMilliseconds) 1000L else 1L) else widening(stored.dataType, wanted)
    } yield {
      footer.checkChunks(index)
      if (node.getPrimitiveTypeName == INT96) footer.checkInt96()
      else if (stored.dataType == DateType) footer.checkDates(index, factor)
      else if (wanted == TimestampType || wanted == TimestampNTZType) footer.checkTimestamps(index, factor)
      Layout.Leaf(index, stored, form, factor)
    }
}

private[spark] object FileLayout {
  private val DefaultValueKey = "EXISTS_DEFAULT"
  private val MicrosPerDay = 86400L * 1000 * 1000

  def isLeaf(dataType: DataType): Boolean = dataType match {
    case _: StructType | _: ArrayType | _: MapType => false
    case _ => true
  }

  def supports(dataType: DataType): Boolean = dataType match {
    case struct: StructType => struct.forall(field => supports(field.dataType))
    case array: ArrayType => supports(array.elementType)
    case map: MapType => supports(map.keyType) && supports(map.valueType)
    case _ => Form.of(dataType).isDefined
  }

  private def childrenOf(group: GroupType): IndexedSeq[Node] = (0 until group.getFieldCount).map(group.getType)

  private def countLeaves(node: Node): Int = if (node.isPrimitive) 1 else childrenOf(node.asGroupType).map(countLeaves).sum

  /** What a list or a map of three levels repeats. Old writers' lists of two levels go by these two names. */
  private def repeatedParts(group: GroupType): Seq[Node] = childrenOf(group) match {
    case Seq(only: GroupType) if only.isRepetition(REPEATED) && only.getName != "array" && !only.getName.endsWith("_tuple") =>
      childrenOf(only)
    case _ => Nil
  }

  /** The values' own type. Where they can be read as `wanted` unchanged, that is it. */
  private def storedAs(node: PrimitiveType, wanted: DataType): Option[Stored] = {
    val physical = node.getPrimitiveTypeName
    val annotation = node.getLogicalTypeAnnotation
    val signedBits = annotation match {
      case null => if (physical == INT32) 32 else 64
      case integer: IntLogicalTypeAnnotation if integer.isSigned => integer.getBitWidth
      case _ => 0
    }
    Some((physical, annotation, wanted)).collect {
      case (BOOLEAN, null, _) => Stored(Type.BOOL, BooleanType)
      case (INT32, _, ByteType) if signedBits == 8 => Stored(Type.I32, wanted)
      case (INT32, _, ShortType) if signedBits == 8 || signedBits == 16 => Stored(Type.I32, wanted)
      case (INT32, _, _: YearMonthIntervalType) if signedBits == 32 => Stored(Type.I32, wanted)
      case (INT32, _, _) if signedBits > 0 => Stored(Type.I32, IntegerType)
      case (INT32, _: DateLogicalTypeAnnotation, _) => Stored(Type.I32, DateType)
      case (INT64, _, _: DayTimeIntervalType) if signedBits > 0 => Stored(Type.I64, wanted)
      case (INT64, _, _) if signedBits > 0 => Stored(Type.I64, LongType)
      case (INT64, time: TimestampLogicalTypeAnnotation, _)
          if time.getUnit != TimeUnit.NANOS && (wanted == TimestampType || (wanted == TimestampNTZType && !time.isAdjustedToUTC)) =>
        Stored(Type.I64, wanted, inMilliseconds = time.getUnit == TimeUnit.MILLIS)
      case (INT96, null, TimestampType) => Stored(Type.I64, wanted)
      case (FLOAT, null, _) => Stored(Type.F32, FloatType)
      case (DOUBLE, null, _) => Stored(Type.F64, DoubleType)
      case (BINARY, null | _: StringLogicalTypeAnnotation | _: EnumLogicalTypeAnnotation | _: JsonLogicalTypeAnnotation, _)
          if Form.of(wanted).contains(Form.Bytes) =>
        Stored(Type.BYTES, wanted)
      case (INT32 | INT64 | FIXED_LEN_BYTE_ARRAY, decimal: DecimalLogicalTypeAnnotation, _) if node.getTypeLength <= 16 =>
        val kind = if (physical == INT32) Type.I32 else if (physical == INT64) Type.I64 else Type.I128
        Stored(kind, DecimalType(decimal.getPrecision, decimal.getScale))
    }
  }

  /** The factor from one type to a wider, if Spark's vectorised reader converts so. That began with Spark 4. */
  private def widening(from: DataType, to: DataType): Option[Long] = {
    def rescaling(narrow: DecimalType, wide: DecimalType) = {
      val digits = wide.scale - narrow.scale
      Some(digits).filter(_ >= 0 && wide.precision - narrow.precision >= digits && digits <= Decimal.MAX_LONG_DIGITS)
        .map(BigInt(10).pow(_).toLong)
    }
    (from, to) match {
      case _ if SPARK_VERSION.startsWith("3.") => None
      case (IntegerType, LongType | DoubleType) | (FloatType, DoubleType) => Some(1L)
      case (DateType, TimestampNTZType) => Some(MicrosPerDay)
      case (IntegerType, wide: DecimalType) => rescaling(DecimalType(10, 0), wide)
      case (LongType, wide: DecimalType) => rescaling(DecimalType(20, 0), wide)
      case (narrow: DecimalType, wide: DecimalType) => rescaling(narrow, wide)
      case _ => None
    }
  }
}
