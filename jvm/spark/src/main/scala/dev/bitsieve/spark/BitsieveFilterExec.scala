package dev.bitsieve.spark

import dev.bitsieve.spark.scan.{BitsieveParquetFormat, ScanMetrics, ScanRequest}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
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
 *
 * @param conditions
 *   those of the steps, in order. Spark finds and rewrites expressions only in fields of this shape
 * @param places
 *   who runs each step
 * @param unused
 *   the ordinals of the columns that nothing above reads, which bitsieve's scan need not decode
 */
private[spark] final case class BitsieveFilterExec(
    conditions: Seq[Expression],
    places: Seq[Place],
    unused: Seq[Int],
    child: SparkPlan)
    extends UnaryExecNode
    with CodegenSupport {

  def condition: Expression = ConjunctSplit.all(conditions)

  // With the nullability that Spark's filter would narrow.
  @transient override lazy val output: Seq[Attribute] = FilterExec(condition, child).output

  override def outputPartitioning: Partitioning = child.outputPartitioning

  override def outputOrdering: Seq[SortOrder] = child.outputOrdering

  def hasScan: Boolean = places.contains(Place.InScan)

  override protected def stringArgs: Iterator[Any] = conditions.zip(places).iterator.map {
    case (test, Place.InScan) => s"inScan($test)"
    case (test, Place.InOperator) => test
    case (test, Place.InSpark) => s"inSpark($test)"
  }

  override lazy val metrics: Map[String, SQLMetric] = {
    def ofScan = Map(
      "numNativeSplits" -> SQLMetrics.createMetric(sparkContext, "number of splits read by bitsieve"),
      "numSparkSplits" -> SQLMetrics.createMetric(sparkContext, "number of splits handed back to Spark"),
      "rowGroupsPassedOver" -> SQLMetrics.createMetric(sparkContext, "number of row groups passed over"),
      "pagesPassedOver" -> SQLMetrics.createMetric(sparkContext, "number of pages passed over"),
      "bytesPassedOver" -> SQLMetrics.createSizeMetric(sparkContext, "size of data passed over"))
    Map(
      "numInputRows" -> SQLMetrics.createMetric(sparkContext, "number of input rows"),
      "numOutputRows" -> SQLMetrics.createMetric(sparkContext, "number of output rows"),
      "numSparkRows" -> SQLMetrics.createMetric(sparkContext, "number of rows decided by Spark"),
      "filterTime" -> SQLMetrics.createNanoTimingMetric(sparkContext, "time spent filtering")) ++ (if (hasScan) ofScan else Nil)
  }

  private def scanMetrics = ScanMetrics(
    longMetric("numNativeSplits"),
    longMetric("numSparkSplits"),
    longMetric("rowGroupsPassedOver"),
    longMetric("pagesPassedOver"),
    longMetric("bytesPassedOver"))

  private def selections(): RDD[Selection] = {
    val steps = conditions.zip(places).toList.map { case (test, place) =>
      Step(Translator.withSubqueries(test)(subquery => Literal(subquery.eval(), subquery.dataType)), place)
    }
    BitsieveParquetFormat.under(child).foreach(_.request = ScanRequest(steps, child.output, unused.toSet, scanMetrics))
    val counts = FilterMetrics(
      longMetric("numInputRows"),
      longMetric("numOutputRows"),
      longMetric("numSparkRows"),
      longMetric("filterTime"))
    child.executeColumnar().mapPartitionsWithEvaluator(new Selections(steps, child.output, counts))
  }

  override protected def doExecute(): RDD[InternalRow] = {
    val columns = child.output
    val steps = conditions.toList
    selections().mapPartitions(new RowFilter(steps, columns).rowsOf(_))
  }

  // Generated code takes its input as an untyped iterator, as it does for Spark's own batches.
  // A union asks for this before anything has waited for our subqueries, which `executeQuery` does.
  override def inputRDDs(): Seq[RDD[InternalRow]] = Seq(executeQuery(selections()).asInstanceOf[RDD[InternalRow]])

  override def needCopyResult: Boolean = false

  override protected def canCheckLimitNotReached: Boolean = true

  override protected def doProduce(ctx: CodegenContext): String = {
    val input = ctx.addMutableState("scala.collection.Iterator", "input", name => s"$name = inputs[0];")
    val selectionClass = classOf[Selection].getName
    val selection = ctx.addMutableState(selectionClass, "selection")
    val count = ctx.addMutableState("int", "keptCount")
    val resumeAt = ctx.addMutableState("int", "resumeAt")

    // Fields of the exact class let the compiler inline the getters.
    val classes = child.vectorTypes.getOrElse(output.map(_ => classOf[ColumnVector].getName))
    val vectors = classes.map(ctx.addMutableState(_, "vector"))
    val assignments = vectors.zip(classes).zipWithIndex.map { case ((vector, name), ordinal) =>
      s"$vector = ($name) $selection.batch().column($ordinal);"
    }
    val steps = conditions.indices.map(step => s"${stepFunction(ctx, step, selection, vectors)}();")
    val advanceName = ctx.freshName("advance")
    val advance = ctx.addNewFunction(
      advanceName,
      s"""
         |private boolean $advanceName() {
         |  if (!$input.hasNext()) return false;
         |  $selection = ($selectionClass) $input.next();
         |  ${assignments.mkString("\n")}
         |  ${steps.mkString("\n")}
         |  $count = $selection.finish();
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
       |while ($limitNotReachedCond ($resumeAt > 0 || $advance())) {
       |  int[] $kept = $selection.rows();
       |  int $end = $count;
       |  for (int $i = $resumeAt; $i < $end; $i++) {
       |    int $row = $kept[$i];
       |    do {
       |      ${consume(ctx, values).trim}
       |    } while (false);
       |    $pause
       |  }
       |  $resumeAt = 0;
       |  $selection.throwIfFailed();
       |}""".stripMargin
  }

  /** Adds a function that runs one step, with Spark's own code for the rows that bitsieve leaves. */
  private def stepFunction(ctx: CodegenContext, step: Int, selection: String, vectors: Seq[String]): String = {
    val i = ctx.freshName("i")
    val end = ctx.freshName("end")
    val rows = ctx.freshName("rows")
    val row = ctx.freshName("row")
    val passed = ctx.freshName("passed")
    val failure = ctx.freshName("failure")
    val values = child.output.zip(vectors).map { case (attribute, vector) => valueAt(ctx, attribute, vector, row) }
    ctx.INPUT_ROW = null
    ctx.currentVars = values
    val tests = ConjunctSplit.conjuncts(conditions(step)).map { conjunct =>
      val reads = evaluateRequiredVariables(child.output, values, conjunct.references)
      val test = BindReferences.bindReference(conjunct, child.output).genCode(ctx)
      s"$reads\n${test.code}\nif (${test.isNull} || !${test.value}) continue;"
    }
    val name = ctx.freshName("step")
    ctx.addNewFunction(
      name,
      s"""
         |private void $name() {
         |  int $end = $selection.startStep($step);
         |  int[] $rows = $selection.rows();
         |  int $passed = 0;
         |  int $i = 0;
         |  try {
         |    for (; $i < $end; $i++) {
         |      int $row = $rows[$i];
         |      ${tests.mkString("\n")}
         |      $rows[$passed++] = $row;
         |    }
         |  } catch (Throwable $failure) {
         |    $selection.fail($rows[$i], $failure);
         |  }
         |  $selection.endStep($passed);
         |}""".stripMargin)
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
