package dev.bitsieve.spark

import dev.bitsieve.{Column, Memory, Type}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.datasources.orc.OrcColumnVector
import org.apache.spark.sql.execution.vectorized.{ConstantColumnVector, WritableColumnVector}
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}
import org.apache.spark.unsafe.types.UTF8String

/**
 * Gives bitsieve one input of each batch: in place where we know the vector's memory, and otherwise
 * copied through Spark's interface. Of a type that bitsieve lacks, only the nulls mean anything.
 */
private[spark] final class InputReader(input: Input) {
  private val dataType = input.dataType
  private val nullsOnly = Values.typeOf(dataType).isEmpty
  private val kind = Values.typeOf(dataType).getOrElse(Type.I8)
  private val inPlace = new VectorReader(kind)
  private val orc = new OrcReader(kind, dataType)
  private val strings = new StringsBuilder
  private var nulls = Array.emptyBooleanArray

  // The batch's vector, the structs around it that have nulls, and what was read of it.
  private var vector: ColumnVector = _
  private var nullableParents = List.empty[ColumnVector]
  private var current: Option[Readable] = None

  /** Spark may reuse a batch's objects for the next, so it must be said when one ends. */
  def forgetBatch(): Unit = current = None

  /** Only the `live` rows are sure to be right. Later calls for the batch may only have fewer. */
  def read(batch: ColumnarBatch, live: RowSet): Readable = {
    if (current.isEmpty) {
      vector = batch.column(input.ordinal)
      nullableParents = Nil
      current = Some(descend(input.path, batch.numRows, live))
    }
    current.get
  }

  private def descend(path: List[Int], rows: Int, live: RowSet): Readable =
    if (isAllNull) Readable(Column.constantNull())
    else if (path.isEmpty) describe(rows, live)
    else {
      if (vector.hasNull) nullableParents ::= vector
      vector = vector.getChild(path.head)
      descend(path.tail, rows, live)
    }

  private def isAllNull: Boolean = vector match {
    // A column that is missing from the file has nulls, but no null bytes to count.
    case _: WritableColumnVector => vector.hasNull && vector.numNulls == 0
    case _ => isConstant && vector.isNullAt(0)
  }

  private def isConstant: Boolean = vector match {
    case orcVector: OrcColumnVector => Internals.fields.orcData(orcVector).isRepeating
    case _ => vector.isInstanceOf[ConstantColumnVector]
  }

  private def describe(rows: Int, live: RowSet): Readable = vector match {
    case _ if nullsOnly => Readable(presence(rows))
    case writable: WritableColumnVector if inPlace.canRead(writable) => withParentNulls(inPlace.read(writable, rows), rows)
    case orcVector: OrcColumnVector if !isConstant =>
      withParentNulls(orc.read(Internals.fields.orcData(orcVector), rows), rows)
    case _ if isConstant && nullableParents.isEmpty => constant()
    case _ => copy(rows, live)
  }

  private def presence(rows: Int): Column =
    if (!vector.hasNull && nullableParents.isEmpty) Column.constant(kind, 0L)
    else {
      val bytes = vector match {
        case writable: WritableColumnVector if nullableParents.isEmpty => inPlace.nulls(writable)
        case _ => nullBytes(rows)
      }
      Column.of(kind, bytes, rows).withNullBytes(bytes)
    }

  private def withParentNulls(values: Readable, rows: Int): Readable =
    if (nullableParents.isEmpty) values else values.copy(column = values.column.withNullBytes(nullBytes(rows)))

  private def nullBytes(rows: Int): Memory = {
    if (nulls.length < rows) nulls = new Array(rows)
    java.util.Arrays.fill(nulls, false)
    for (level <- vector :: nullableParents if level.hasNull) markNulls(level, nulls, rows)
    Memory.of(nulls)
  }

  private def markNulls(level: ColumnVector, marks: Array[Boolean], rows: Int): Unit = {
    var row = 0
    while (row < rows) {
      marks(row) |= level.isNullAt(row)
      row += 1
    }
  }

  private def constant(): Readable = {
    val value = InternalRow.getAccessor(dataType)(new ColumnarBatch(Array(vector), 1).getRow(0), 0)
    Readable(Values.constant(value, dataType))
  }

  private def copy(rows: Int, live: RowSet): Readable = {
    val bytes = nullBytes(rows)
    def wanted(row: Int) = live.contains(row) && !nulls(row)
    val values = kind match {
      case Type.BYTES =>
        strings.start(rows)
        for (row <- 0 until rows) if (wanted(row)) strings.append(bytesAt(row)) else strings.appendEmpty()
        strings.result()
      case Type.F32 => Readable(Values.floats(rows, row => if (wanted(row)) vector.getFloat(row) else 0f))
      case Type.F64 => Readable(Values.doubles(rows, row => if (wanted(row)) vector.getDouble(row) else 0d))
      case _ => Readable(Values.integers(kind, rows, row => if (wanted(row)) integerAt(row) else 0L))
    }
    values.copy(column = values.column.withNullBytes(bytes))
  }

  private def bytesAt(row: Int): UTF8String =
    if (dataType.isInstanceOf[BinaryType]) UTF8String.fromBytes(vector.getBinary(row)) else vector.getUTF8String(row)

  private def integerAt(row: Int): Long = dataType match {
    case _: BooleanType => if (vector.getBoolean(row)) 1 else 0
    case _: ByteType => vector.getByte(row).toLong
    case _: ShortType => vector.getShort(row).toLong
    case decimal: DecimalType => vector.getDecimal(row, decimal.precision, decimal.scale).toUnscaledLong
    case _ => if (kind == Type.I32) vector.getInt(row).toLong else vector.getLong(row)
  }
}
