package dev.bitsieve.spark.scan

import dev.bitsieve.spark._
import dev.bitsieve.spark.Refusal.{refuse, refuseIf}
import org.apache.spark.sql.catalyst.FileSourceOptions
import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap
import org.apache.spark.sql.execution.{ExecSubqueryExpression, FileSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.datasources.parquet.{ParquetFileFormat, ParquetUtils}

/**
 * Chooses the conjuncts that bitsieve's Parquet scan takes.
 *
 * The scan drops a row only if stock Spark would have dropped it before anything could fail on it. So it takes
 * conjuncts up to the first that can fail, and passes on the rows on which that one may. Spark's own reader skips pages
 * by the conjuncts that are pushed down to it, wherever they stand, which spares errors as well as time. Ours must
 * therefore take all of those, or leave the reading to Spark.
 */
private[spark] object Pushdown {

  /** With any of these off, someone has asked Spark not to trust a file's statistics or indexes. */
  private val ParquetSwitches = Seq("stats", "dictionary", "columnindex", "bloom").map(name => s"parquet.filter.$name.enabled")

  /** The same conjuncts with those that the scan takes marked, or why Spark's reader stays. */
  def of(plan: SparkPlan, conjuncts: Seq[Conjunct]): Either[String, Seq[Conjunct]] = Refusal.caught {
    val scan = plan match {
      // Delta's subclass counts rows for its deletion vectors.
      case files: FileSourceScanExec if files.relation.fileFormat.getClass == classOf[ParquetFileFormat] => files
      case _ => refuse("bitsieve's scan is for plain Parquet files, through Spark's first source API")
    }
    checkSettings(scan)
    checkColumns(scan)
    val firstFallible = conjuncts.indexWhere(_.canFail)
    val marked = conjuncts.zipWithIndex.map { case (conjunct, index) =>
      val isReachable = firstFallible < 0 || index <= firstFallible
      conjunct.copy(inScan = isReachable && conjunct.isNative && runsOnPages(conjunct.resolved, scan))
    }
    val taken = marked.filter(_.inScan).map(_.resolved)
    refuseIf(taken.forall(_.isInstanceOf[IsNotNull]), "bitsieve's scan would take no conjunct but null tests")
    // Null tests come last, since Spark infers them, and a reason should name what the user wrote.
    val filters = scan.dataFilters.sortBy(_.isInstanceOf[IsNotNull])
    for (pushed <- filters if mayBePushedDown(pushed) && !taken.exists(_.semanticEquals(pushed))) {
      refuseIf(!isHarmless(pushed, conjuncts), s"its reader may skip pages by ${pushed.sql}, which bitsieve's scan does not take")
    }
    marked
  }

  private def checkSettings(scan: FileSourceScanExec): Unit = {
    val conf = scan.conf
    val options = CaseInsensitiveMap(scan.relation.options)
    val hadoop = scan.relation.sparkSession.sparkContext.hadoopConfiguration
    def isOff(key: String) = options.getOrElse(key, conf.getConfString(key, hadoop.get(key, ""))).equalsIgnoreCase("false")
    refuseIf(!Settings.scanEnabled(conf), s"${Settings.ScanEnabled} is false")
    refuseIf(!Natives.available, Natives.WhyUnavailable)
    refuseIf(!conf.parquetFilterPushDown || ParquetSwitches.exists(isOff), "pushing filters down to Parquet is turned off")
    refuseIf(new FileSourceOptions(options).ignoreCorruptFiles, "ignoreCorruptFiles keeps the rows that Spark's own reader gets to")
    refuseIf(conf.parquetFieldIdReadEnabled && ParquetUtils.hasFieldIds(scan.requiredSchema), "columns are matched by field ids")
    refuseIf(
      conf.isParquetINT96TimestampConversion || !conf.isParquetINT96AsTimestamp,
      "the settings for INT96 timestamps are not the defaults")
  }

  private def checkColumns(scan: FileSourceScanExec): Unit = {
    val hasMetadata = scan.output.size != scan.requiredSchema.size + scan.relation.partitionSchema.size ||
      scan.requiredSchema.fieldNames.contains(ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME)
    refuseIf(hasMetadata, "the query reads _metadata")
    for (field <- scan.requiredSchema) {
      refuseIf(!FileLayout.supports(field.dataType), s"bitsieve's scan does not read ${field.dataType.simpleString}")
    }
  }

  /** Partition columns are not in the file. */
  private def runsOnPages(conjunct: Expression, scan: FileSourceScanExec): Boolean = {
    val stored = scan.output.take(scan.requiredSchema.size)
    conjunct.references.subsetOf(AttributeSet(stored)) && Translator.runsOnPages(conjunct, stored)
  }

  /** Errs toward yes. Spark pushes down tests of a column against constants, joined in any way. */
  private def mayBePushedDown(condition: Expression): Boolean = condition match {
    case _: And | _: Or | _: Not => condition.children.forall(mayBePushedDown)
    case _: IsNull | _: IsNotNull => condition.children.forall(side => isColumn(side) && FileLayout.isLeaf(side.dataType))
    case _: BinaryComparison | _: In | _: InSet | _: StringPredicate =>
      condition.children.filterNot(isConstant) match {
        case Seq(column) => isColumn(column)
        case _ => false
      }
    case _ => isColumn(condition)
  }

  private def isColumn(expression: Expression): Boolean = expression match {
    case field: GetStructField => isColumn(field.child)
    case _ => expression.isInstanceOf[Attribute]
  }

  private def isConstant(expression: Expression): Boolean = expression match {
    case field: GetStructField => isConstant(field.child)
    case _ => expression.foldable || expression.isInstanceOf[ExecSubqueryExpression]
  }

  /** A null test seldom skips a page, so it matters only if that could spare an error. */
  private def isHarmless(pushed: Expression, conjuncts: Seq[Conjunct]): Boolean =
    pushed.isInstanceOf[IsNotNull] && !conjuncts.exists(_.canFail)
}
