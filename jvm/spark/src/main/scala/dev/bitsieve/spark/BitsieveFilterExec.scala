package dev.bitsieve.spark

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, SortOrder, UnsafeProjection}
import org.apache.spark.sql.catalyst.expressions.codegen._
import org.apache.spark.sql.catalyst.expressions.codegen.Block._
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{CodegenSupport, FilterExec, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.vectorized.ColumnVector

/**
 * Takes batches and gives the rows that pass. It stands for both a filter and the transition to rows
 * under it: the generated loop visits the kept rows of the scan's own vectors, so nothing is copied
 * or wrapped, however wide the rows are.
 */
private[spark] final case class BitsieveFilterExec(condition: Expression, child: SparkPlan)
    extends UnaryExecNode
    with CodegenSupport {

  // With the nullability that Spark's filter would narrow.
  @transient override lazy val output: Seq[Attribute] = FilterExec(condition, child).output

  override def outputPartitioning: Partitioning = child.outputPartitioning

  override def outputOrdering: Seq[SortOrder] = child.outputOrdering

  override lazy val metrics: Map[String, SQLMetric] = Map(
    "numInputRows" -> SQLMetrics.createMetric(sparkContext, "number of input rows"),
    "numOutputRows" -> SQLMetrics.createMetric(sparkContext, "number of output rows"),
    "numSparkRows" -> SQLMetrics.createMetric(sparkContext, "number of rows decided by Spark"))

  private def selections(): RDD[Selection] =
    child.executeColumnar().mapPartitionsWithEvaluator(
      new Selections(
        condition,
        child.output,
        longMetric("numInputRows"),
        longMetric("numOutputRows"),
        longMetric("numSparkRows")))

  override protected def doExecute(): RDD[InternalRow] = {
    val columns = child.output
    selections().mapPartitions { selections =>
      val toUnsafe = UnsafeProjection.create(columns, columns)
      selections.flatMap { selection =>
        Iterator.tabulate(selection.count)(i => toUnsafe(selection.batch.getRow(selection.rows(i))))
      }
    }
  }

  // Generated code takes its input as an untyped iterator, as it does for Spark's own batches.
  override def inputRDDs(): Seq[RDD[InternalRow]] = Seq(selections().asInstanceOf[RDD[InternalRow]])

  override def needCopyResult: Boolean = false

  override protected def canCheckLimitNotReached: Boolean = true

  override protected def doProduce(ctx: CodegenContext): String = {
    val input = ctx.addMutableState("scala.collection.Iterator", "input", name => s"$name = inputs[0];")
    val rows = ctx.addMutableState("int[]", "keptRows")
    val count = ctx.addMutableState("int", "keptCount")
    val resumeAt = ctx.addMutableState("int", "resumeAt")

    // Fields of the exact class let the compiler inline the getters.
    val classes = child.vectorTypes.getOrElse(output.map(_ => classOf[ColumnVector].getName))
    val vectors = classes.map(ctx.addMutableState(_, "vector"))
    val assignments = vectors.zip(classes).zipWithIndex.map { case ((vector, name), ordinal) =>
      s"$vector = ($name) selection.batch().column($ordinal);"
    }
    val selectionClass = classOf[Selection].getName
    val advanceName = ctx.freshName("advance")
    val advance = ctx.addNewFunction(
      advanceName,
      s"""
         |private boolean $advanceName() {
         |  if (!$input.hasNext()) return false;
         |  $selectionClass selection = ($selectionClass) $input.next();
         |  $rows = selection.rows();
         |  $count = selection.count();
         |  $resumeAt = 0;
         |  ${assignments.mkString("\n")}
         |  return true;
         |}""".stripMargin)

    val i = ctx.freshName("i")
    val end = ctx.freshName("end")
    val kept = ctx.freshName("kept")
    val row = ctx.freshName("row")
    ctx.currentVars = null
    val values = output.zip(vectors).map { case (attribute, vector) => valueAt(ctx, attribute, vector, row) }
    val pause = if (parent.needStopCheck) s"if (shouldStop()) { $resumeAt = $i + 1; return; }" else ""
    // The do-while catches a consumer's `continue`.
    s"""
       |while ($limitNotReachedCond ($resumeAt < $count || $advance())) {
       |  int[] $kept = $rows;
       |  int $end = $count;
       |  for (int $i = $resumeAt; $i < $end; $i++) {
       |    int $row = $kept[$i];
       |    do {
       |      ${consume(ctx, values).trim}
       |    } while (false);
       |    $pause
       |  }
       |  $resumeAt = $end;
       |}""".stripMargin
  }

  /** Code that reads one value, which the consumer places only where it needs the value. */
  private def valueAt(ctx: CodegenContext, attribute: Attribute, vector: String, row: String): ExprCode = {
    val dataType = attribute.dataType
    val javaType = CodeGenerator.javaType(dataType)
    val value = JavaCode.variable(ctx.freshName("value"), dataType)
    val read = CodeGenerator.getValueFromVector(vector, dataType, row)
    if (attribute.nullable) {
      val isNull = JavaCode.isNullVariable(ctx.freshName("isNull"))
      val block = code"""
        boolean $isNull = $vector.isNullAt($row);
        $javaType $value = $isNull ? ${CodeGenerator.defaultValue(dataType)} : ($read);"""
      ExprCode(block, isNull, value)
    } else ExprCode(code"$javaType $value = $read;", FalseLiteral, value)
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}
